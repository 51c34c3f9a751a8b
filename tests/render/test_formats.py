"""One document with every kind of node, read back from each format by another program."""

import csv
import io
import re
import subprocess
from importlib.util import find_spec

import docx
import openpyxl
import pytest
from browser import PHONE, chromium, open_page  # noqa: F401
from lxml.html import fromstring
from markdown_it import MarkdownIt
from render_samples import ARTICLE, HOSTILE, document, edition, numbers_table, source, wide_table
from support import program, require

from nofluke.render import bibliography, excel, files, html, records, saving, tex_text, word
from nofluke.render.csv import table_file
from nofluke.render.page import MARGIN, TEXT_WIDTH
from nofluke.report.document import Column, Table
from nofluke.wording.inline import Interval, Number

LONG_TEXTS = Table(
    "texts",
    ("Long names and texts.",),
    [Column("Name"), Column("A header of several words"), Column("Reason")],
    [
        ["N" * 90, Number(1.5), "many words " * 30],
        ["(a)\u3000\u200b😀ŧ", None, "很长的说明" * 20],
        ["*", 3, "\x00<r>a</r>"],
    ],
)
NO_ROWS = Table("no_rows", ("No rows.",), [Column("Name")], [])


@pytest.fixture(scope="module", params=["en", "zh"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper") / request.param
    report = document(request.param, tables=[wide_table(), LONG_TEXTS, NO_ROWS], figures=["boxes"])
    saving.write_files(files.everything(source(report), folder))
    return folder


def run(*command, folder):
    done = subprocess.run([program(command[0]), *command[1:]], cwd=folder, capture_output=True, timeout=300)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, output[-2000:]
    return output


def check_pages(pdf, names):
    """All text lies within the margins, and every page of the wide table has its header."""
    boxes = run("pdftotext", "-bbox", pdf.name, "-", folder=pdf.parent)
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < MARGIN + TEXT_WIDTH + 6
    assert max(map(float, re.findall(r'yMax="([\d.]+)"', boxes))) < 825
    text = run("pdftotext", "-layout", pdf.name, "-", folder=pdf.parent)
    assert [name for name in names if name.replace(" ", "") not in text.replace(" ", "")] == []
    assert all(f"Algorithm{at:02}" in text for at in range(15))
    assert all("Algorithm" in page for page in text.split("\f") if re.search(r"^ *F\d+ ", page, re.MULTILINE))
    assert len({len(re.findall(rf"^ *F{at} ", text, re.MULTILINE)) for at in range(1, 61)}) == 1


def test_a_folder_holds_everything(folder):
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert names | {"report.pdf"} == {
        *(f"report.{suffix}" for suffix in ("html", "md", "docx", "tex", "pdf", "xlsx", "json")),
        *(
            f"tables/{name}.{kind}"
            for name in ("numbers", "wide", "texts", "no_rows")
            for kind in ("tex", "csv")
        ),
        *(f"figures/boxes.{suffix}" for suffix in ("pdf", "svg", "png")),
        "preamble.tex",
        "references.bib",
    }


def test_the_same_document_gives_the_same_bytes(tmp_path):
    first, second = (files.everything(source(document(figures=[])), tmp_path) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_pages_keep_names_literal(folder, name):
    text = (folder / name).read_text(encoding="utf-8")
    page = fromstring(text if name == "report.html" else MarkdownIt().enable("table").render(text))
    assert [row[0].text_content() for row in page.xpath("(//tbody)[1]/tr")] == [*HOSTILE, "Total"]
    assert "\n".join(["", *HOSTILE, ""]) in "\n".join(item.text_content() for item in page.xpath("//p"))
    assert "χ² ≈ −1.234×10−7, A12 = 25.6%, η² ≥ ∞, p < 1×10−300; use --better low." in page.text_content()
    assert all(link.startswith(("data:", "#", "figures/")) for link in page.xpath("//@src | //@href"))


def test_a_notebook_keeps_its_own_styles():
    styles = fromstring(f"<div>{html.fragment(edition(figures=[]))}</div>").xpath("//style")[0].text
    selectors = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/|@media[^{]+\{", "", styles))
    assert all(one.strip().startswith(".nofluke") for group in selectors for one in group.split(","))


def test_html_fits_a_phone_and_shows_its_figures(folder, open_page):  # noqa: F811
    page = open_page((folder / "report.html").as_uri(), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert page.evaluate("document.images[0].naturalWidth") > 0


def test_latex_compiles(folder):
    engine = {"en": "pdflatex", "zh": "xelatex"}[folder.name]
    run(engine, "-interaction=nonstopmode", "-jobname=latex", "report.tex", folder=folder)
    log = (folder / "latex.log").read_text(encoding="utf-8", errors="replace")
    assert re.findall("^(?:Overfull|Missing character).*", log, re.MULTILINE) == []
    check_pages(folder / "latex.pdf", [name for name in HOSTILE if name.isascii()])


def test_fragments_fit_a_two_column_paper(folder):
    engine, kind = {"en": ("pdflatex", "article"), "zh": ("xelatex", "ctexart")}[folder.name]
    (folder / "paper.tex").write_text(
        rf"\documentclass[twocolumn]{{{kind}}}\input{{preamble}}\begin{{document}}"
        r"\input{tables/numbers}\input{tables/wide}\input{tables/texts}\clearpage\typeout{tables: \thetable}"
        r"\end{document}",
        encoding="utf-8",
    )
    output = run(engine, "-interaction=nonstopmode", "paper.tex", folder=folder)
    assert "tables: 3" in output
    assert re.findall("Overfull.*|Float too large.*", output) == []


def test_latex_escapes():
    assert [tex_text.escape(name) for name in ("DE_best", "top5%", "A&B#2", "差分進化", "a--b")] == [
        r"DE\_best",
        r"top5\%",
        r"A\&B\#2",
        "差分進化",
        "a-{}-b",
    ]


def test_libreoffice_converts_the_word_file(folder):
    profile = f"-env:UserInstallation={(folder.parent.parent / 'office').as_uri()}"
    run(
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "pdf",
        "--outdir",
        "word",
        "report.docx",
        folder=folder,
    )
    check_pages(folder / "word" / "report.pdf", HOSTILE)


def test_word_tables_are_native_with_three_lines():
    table = docx.Document(io.BytesIO(word.render(edition(figures=[])))).tables[0]
    assert [cell.text for cell in table.columns[0].cells] == ["", "Name", *HOSTILE, "Total"]
    assert [rule.tag.split("}")[1] for rule in table._tbl.xpath("w:tblPr/w:tblBorders/*")] == [
        "top",
        "bottom",
    ]
    assert len(table._tbl.xpath("w:tr/w:trPr/w:tblHeader")) == 2


def test_pdf(folder):
    require(find_spec("typst"), "typst")
    check_pages(folder / "report.pdf", HOSTILE)


def test_excel_has_real_numbers_and_no_formulas():
    book = openpyxl.load_workbook(io.BytesIO(excel.render(edition(names=[*HOSTILE, "<r>a</r>"], figures=[]))))
    rows = list(book["numbers"].values)
    assert [row[0].strip() for row in rows[1:11]] == [*HOSTILE, "<r>a</r>", "Total"]
    assert rows[2][1:] == pytest.approx((30, 12.3456 / 40, 15, 0.25, "−", -1.25, 20.5, 0.04 / 30))
    assert [book["numbers"][cell].number_format for cell in ("C2", "C6")] == ["0.00", "0.000E+00"]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_csv_is_safe_to_open_in_excel():
    text = table_file(numbers_table(HOSTILE), "en")
    assert text.startswith("\ufeff")
    _, *rows, total = csv.reader(io.StringIO(text))
    assert [row[0] for row in rows] == ["'=1+1", *HOSTILE[1:]]
    assert [float(rows[1][2]), float(rows[1][6])] == [12.3456 / 40, -1.25]
    assert "'3/3/2" in total


def test_a_frame_keeps_words_apart_from_numbers():
    rows = [["a", (Number(1.23456789), "*")], ["b", "failed"], ["c", Number(float("nan"))], ["d", 2]]
    frame = records.frame(Table("t", (), [Column("x"), Column("x")], rows), "en")
    assert frame.to_dict(as_series=False) == {
        "x": ["a", "b", "c", "d"],
        "x_": [1.23456789, None, None, 2.0],
        "x (mark)": ["*", "failed", None, None],
    }


def test_a_recurring_header_is_named_after_its_estimate():
    columns = [Column(header) for header in ("Rank", "CI", "Score", "CI")]
    frame = records.frame(Table("t", (), columns, [[1, Interval(Number(0), Number(2))] * 2]), "en")
    assert frame.columns == [
        "Rank",
        "Rank CI (low)",
        "Rank CI (high)",
        "Score",
        "Score CI (low)",
        "Score CI (high)",
    ]


def test_references():
    assert bibliography.cited(ARTICLE) == (
        "Demšar, Janez (2006). Statistical comparisons of classifiers over multiple data sets. "
        "Journal of Machine Learning Research, 7, 1–30."
    )
    assert bibliography.bibtex([ARTICLE]).startswith("@article{demsar2006,\n  author = {Demšar, Janez},\n")


def test_every_reference_passes_bibtex_and_pdflatex(tmp_path):
    from nofluke.report.citations import library

    (tmp_path / "all.bib").write_text(bibliography.bibtex(list(library().values())), encoding="utf-8")
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\begin{document}\nocite{*}\bibliographystyle{plain}\bibliography{all}"
        r"\end{document}",
        encoding="utf-8",
    )
    run("pdflatex", "-interaction=nonstopmode", "a", folder=tmp_path)
    run("bibtex", "a", folder=tmp_path)
    run("pdflatex", "-interaction=nonstopmode", "a", folder=tmp_path)
    assert (tmp_path / "a.bbl").read_text(encoding="utf-8").count(r"\bibitem") == len(library())
