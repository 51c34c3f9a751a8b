import hashlib
import json
import shlex
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas
import polars
import pytest
from support import ROOT, program, require

import nofluke as nf
from nofluke.render import excel, files
from nofluke.render.saving import write_files
from nofluke.render.text_runs import unstyled

RUNS = {"DE": [1.0, 2.5, 3.0, 4.5, 2.0], "GA": [6.0, 7.5, 9.0, 8.0, 5.0]}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path.as_posix(): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def record(report):
    return {unstyled(label): unstyled(value) for label, value in report.document.record}


def test_files_are_replaced_without_leftovers():
    Path("a").write_bytes(b"old")
    write_files({Path("a"): "新", Path("deep/b"): b"2"})
    assert contents() == {"a": "新".encode(), "deep": False, "deep/b": b"2"}


@pytest.mark.parametrize("locked", ["a", "b", "c"])
def test_one_locked_file_leaves_all_as_they_were(monkeypatch, locked):
    for name in "abc":
        Path(name).write_bytes(b"old")
    before, replace = contents(), Path.replace

    def as_if_open_in_word(path, target):
        if locked in (path.name, target.name):
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_if_open_in_word)
    with pytest.raises(nf.InputError, match=f"^{locked} cannot be written"):
        write_files({Path(name): b"new" for name in ("new/x", "a", "b", "c")})
    assert contents() == before


def test_a_failure_in_one_format_leaves_a_folder_whole(monkeypatch):
    write_files({Path("paper/report.html"): b"old"})
    before = contents()
    monkeypatch.setattr(excel, "render", lambda edition: 1 / 0)
    monkeypatch.setattr("nofluke.report.document.Document.figures", lambda document: [])
    monkeypatch.setattr(
        "nofluke.render.files.FORMATS", {".json": "nofluke.render.json", ".xlsx": excel.__name__}
    )
    with pytest.raises(ZeroDivisionError):
        nf.compare(RUNS).save("paper")
    assert contents() == before


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_overwritten(cli, link):
    polars.DataFrame(RUNS).write_excel("report.xlsx")
    if link:
        with suppress(OSError):  # Windows lets only some users make symbolic links
            link(Path("other.xlsx"), "report.xlsx")
        require(Path("other.xlsx").exists(), "the right to make links")
    before = contents()
    done = cli("compare", "report.xlsx", "-o", "other.xlsx" if link else "./report.xlsx", "--lang", "zh")
    assert (done.status, "输入文件" in done.err) == (2, True)
    assert contents() == before


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("a.doc", r"\.html, \.md, \.docx"),
        ("file/a.json", "cannot be written"),
        ("", "empty"),
        ("x" * 300 + ".json", "written"),
    ],
)
def test_a_path_that_cannot_be_used(path, cause):
    Path("file").touch()
    with pytest.raises(nf.InputError, match=cause):
        nf.compare(RUNS).save(path)
    assert list(contents()) == ["file"]


def test_an_output_can_be_checked_before_the_analysis(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    for path, cause in (("a.doc", "not a known format"), ("a.PDF", "typst")):
        with pytest.raises(nf.InputError, match=cause):
            files.check(path)
    files.check("a.docx")
    files.check("paper/")
    assert contents() == {}


def test_without_typst_a_folder_has_the_rest_and_says_so(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    polars.DataFrame(RUNS).write_csv("runs.csv")
    assert "report.pdf is left out" in cli("compare", "runs.csv", "-o", "v1.2/").err
    assert json.loads(Path("v1.2/report.json").read_bytes()) == nf.compare("runs.csv").to_dict()
    assert ".[pdf]" in cli("compare", "runs.csv", "-o", "report.pdf").err


def test_a_single_latex_file_brings_its_figures_and_compiles_with_any_names():
    saved = nf.compare(ROOT / "tests/cases/latex_names.csv").save("out/100% mine.tex")
    text = saved.rename("out/mine.tex").read_text(encoding="utf-8")
    assert all(name in text for name in (r"DE\_best", r"top5\%", r"A\&B\#2", "差分進化"))
    command = [program("pdflatex"), "-interaction=nonstopmode", "mine.tex"]
    assert subprocess.run(command, cwd="out", capture_output=True).returncode == 0


def test_tables_and_figures_in_python():
    report = nf.compare(RUNS)
    means = next(table["Mean"] for table in report.tables.values() if "Mean" in table.columns)
    assert sorted(means) == pytest.approx([2.6, 7.1])
    assert report.figure(report.figures[0]).axes
    assert repr(report).startswith("Read    ")
    with pytest.raises(nf.InputError, match="本报告中没有"):
        nf.compare(RUNS, lang="zh").figure("none")


def test_the_checksum_is_that_of_the_file_as_read():
    polars.DataFrame(RUNS).write_csv("runs.csv")
    expected = hashlib.sha256(Path("runs.csv").read_bytes()).hexdigest()
    report = nf.compare("runs.csv", seed=7)
    Path("runs.csv").unlink()
    assert record(report)["Input"] == f"runs.csv, SHA-256 {expected}"
    assert record(report)["Seed"] == "7"


def test_data_in_memory_has_one_checksum_which_later_changes_do_not_reach():
    arrays, frame = {name: np.array(runs) for name, runs in RUNS.items()}, pandas.DataFrame(RUNS)
    reports = [nf.compare(data) for data in (RUNS, arrays, frame, polars.DataFrame(RUNS))]
    arrays["DE"][0] = frame.loc[0, "DE"] = 1.5
    assert len({record(report)["Input"] for report in reports}) == 1
    assert record(nf.compare(arrays))["Input"] != record(reports[0])["Input"]


def test_many_files_share_one_checksum():
    Path("runs").mkdir()
    for at in range(6):
        Path(f"runs/a{at}.csv").write_bytes(f"algorithm,value\nA{at},{at}\nA{at},9\nA{at},4.5\n".encode())
    digests = sorted(hashlib.sha256(path.read_bytes()).hexdigest() + "\n" for path in Path("runs").iterdir())
    joint = hashlib.sha256("".join(digests).encode()).hexdigest()
    assert record(nf.compare("runs"))["Input"] == f"6 files in runs, joint SHA-256 {joint}"


def test_the_command_makes_the_report_again(cli):
    polars.DataFrame({"-DE 1": RUNS["DE"], "GA": RUNS["GA"]}).write_csv("my runs.csv")
    report = nf.compare("my runs.csv", better="low", paired=False, alpha=0.01, control="-DE 1")
    assert cli(*shlex.split(report.command)[1:], "--json").json() == report.to_dict()
    assert nf.compare(RUNS, better="low").command == "nf.compare(data, better='low')"


def test_a_chinese_pdf_without_figures_also_asks_for_a_missing_font(tmp_path, monkeypatch):
    require(find_spec("typst"), "typst")
    monkeypatch.setattr("nofluke.render.figures.fonts.font_for", lambda character: None)
    with pytest.warns(UserWarning, match="fonts-noto-cjk"):
        nf.methods(lang="zh").save(tmp_path / "methods.pdf")
