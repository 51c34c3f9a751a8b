// The workbench keeps the files and the choices; each change sends them to nofluke and shows what comes back.

import { byId, element, field, preview } from "./elements.js";
import { chosen, dropped, save, upload } from "./files.js";

let setup; // the words and the analyses, in the page's language
let analysis;
let request; // the one whose answer is awaited
const desks = {}; // for each verb: its files, its settings, and the table last shown
const desk = () => (desks[analysis.verb] ??= { files: [], settings: {}, table: null });

async function speak(lang) {
  setup = await (await fetch(`setup?lang=${lang}`)).json();
  document.documentElement.lang = setup.lang;
  for (const place of document.querySelectorAll("[data-word]")) place.textContent = setup.words[place.dataset.word];
  byId("report").title = setup.words.step_report;
  open();
}

function open() {
  analysis = setup.analyses.find(({ verb }) => location.hash === `#${verb}`) ?? setup.analyses[0];
  const link = (each) => element("a", { href: `#${each.verb}`, ariaCurrent: each === analysis ? "page" : null }, each.name);
  byId("analyses").replaceChildren(...setup.analyses.map(link));
  byId("question").textContent = analysis.question;
  byId("hint").textContent = analysis.hint;
  byId("data").hidden = analysis.data === "none";
  byId("data").className = analysis.data;
  byId("result").hidden = true;
  drawChoices();
  analyse();
}

function drawChoices() {
  const draw = (input) =>
    field(input, String(desk().settings[input.name] ?? ""), setup.words[`unset_${input.name}`] ?? setup.words.unset, (value) => {
      desk().settings[input.name] = value;
      analyse();
    });
  const first = analysis.first.map((name) => analysis.inputs.find((input) => input.name === name));
  byId("first").replaceChildren(...first.map(draw));
  byId("others").replaceChildren(...analysis.inputs.filter((input) => !first.includes(input)).map(draw));
}

function drawData() {
  const { files, table } = desk();
  const tops = [...new Set(files.map(({ name }) => name.split("/")[0]))];
  byId("drop").hidden = files.length > 0;
  byId("loaded").hidden = !files.length;
  byId("names").textContent = tops.slice(0, 4).join(", ") + (tops.length > 4 ? ", …" : "");
  const count = files.length > 1 ? `${files.length} ${setup.words.files}` : "";
  byId("size").textContent = table ? `${table.rows} ${setup.words.rows} × ${table.width} ${setup.words.columns}` : count;
  byId("table").replaceChildren(...(table ? [preview(table, analysis.roles, setup.words, assign)] : []));
  byId("table").hidden = byId("roles-hint").hidden = !table;
}

// Give a column a role. The roles that it joins and leaves are then stated, no longer guessed.
function assign(column, name) {
  const { settings, table } = desk();
  const holders = (role) => table.columns.filter((each) => each.role === role && each !== column).map((each) => each.name);
  for (const role of analysis.roles) {
    if (role.name === name) settings[name] = [...(role.several ? holders(name) : []), column.name];
    else if (role.name === column.role && (role.several || settings[role.name])) settings[role.name] = holders(role.name);
  }
  drawChoices();
  analyse();
}

function take(files, settings) {
  // Which way is better outlives a change of file; the names of columns and groups do not.
  Object.assign(desk(), { files, table: null, settings: settings ?? { better: desk().settings.better } });
  byId("result").hidden = true;
  drawChoices();
  analyse();
}

async function analyse() {
  request?.abort();
  const mine = (request = new AbortController());
  const { files, settings } = desk();
  const ready = files.length || (analysis.data !== "needed" && Object.values(settings).some(Boolean));
  drawData();
  byId("outcome").hidden = !ready;
  if (!ready) return;
  byId("busy").hidden = false;
  const body = upload({ ...settings, lang: setup.lang }, files);
  const { response, error } = await ask(`analyses/${analysis.verb}`, { method: "POST", body, signal: mine.signal });
  const answer = await response?.json().catch(() => null);
  if (mine !== request) return;
  desk().table = answer?.table ?? (error && desk().table);
  drawData();
  complain(error);
  byId("result").hidden = Boolean(error);
  if (error) byId("busy").hidden = true;
  else show(answer);
}

async function ask(address, options) {
  try {
    const response = await fetch(address, options);
    if (response.ok) return { response };
    const known = { 404: setup.words.expired, 413: setup.words.too_large };
    const error = response.status === 422 ? (await response.clone().json()).error : known[response.status];
    return { response, error: error ?? setup.words.failed };
  } catch {
    return { error: setup.words.unreachable };
  }
}

function complain(error) {
  byId("error").hidden = !error;
  byId("error").textContent = error ?? "";
}

function show({ report, command, groups = [] }) {
  byId("command").textContent = command;
  byId("list-control")?.replaceChildren(...groups.map((name) => new Option(name)));
  const buttons = analysis.downloads.map(([suffix, label], index) => {
    const button = element("button", { type: "button", className: index ? "" : "primary", value: suffix }, label);
    button.onclick = async () => {
      button.disabled = true;
      const { response, error } = await ask(report + suffix);
      complain(error);
      if (!error) await save(response);
      button.disabled = false;
    };
    return button;
  });
  byId("downloads").replaceChildren(...buttons);
  byId("report").contentWindow.location.replace(`${report}.html`);
}

byId("report").onload = ({ target: frame }) => {
  const page = frame.contentDocument?.body;
  if (!page?.childElementCount) return;
  byId("busy").hidden = true;
  byId("verdict-text").replaceChildren(...(page.querySelector(".nf-result p")?.cloneNode(true).childNodes ?? []));
  new ResizeObserver(() => (frame.style.height = `${page.scrollHeight + 24}px`)).observe(page);
};
// While the report is below the fold, its first sentence floats in view.
new IntersectionObserver(([seen]) => (byId("verdict").hidden = seen.isIntersecting), { rootMargin: "0px 0px -300px" }).observe(byId("report"));
byId("verdict").onclick = () => byId("outcome").scrollIntoView({ behavior: "smooth" });
byId("example").onclick = async () => {
  const name = analysis.exampleFile;
  take(name ? [{ name, blob: await (await fetch(`examples/${name}`)).blob() }] : [], { ...analysis.example });
};
for (const input of [byId("files"), byId("folder")]) {
  input.onchange = () => {
    take(chosen(input.files));
    input.value = "";
  };
}
byId("clear").onclick = () => take([]);
byId("copy").onclick = () => navigator.clipboard.writeText(byId("command").textContent);
byId("language").onclick = () => speak(setup.lang === "zh" ? "en" : "zh");
onhashchange = open;
ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
ondragleave = () => document.body.classList.remove("dragging");
ondrop = async (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  const files = await dropped(event.dataTransfer);
  if (files.length && analysis.data !== "none") take(files);
};
document.onpaste = ({ target, clipboardData }) => {
  if (target.closest?.("input") || analysis.data === "none") return;
  const cells = clipboardData.getData("text/plain"); // Excel also puts a picture of the cells on the clipboard
  if (cells.trim()) take([{ name: "pasted.tsv", blob: new Blob([cells]) }]);
  else if (clipboardData.files.length) take(chosen(clipboardData.files));
};

speak(navigator.language.startsWith("zh") ? "zh" : "");
