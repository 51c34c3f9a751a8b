import io
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from render_samples import HOSTILE, document, wide_table

import nofluke as nf
from nofluke.model.errors import doubt
from nofluke.render import terminal
from nofluke.render.text_runs import unstyled
from nofluke.report.compose.shared import screen_of_parts
from nofluke.report.document import Column, Paragraph, Section, Summary, Table
from nofluke.wording.inline import Number, PValue, Strong


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def cells(text):
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def shown(*result, lang="en", **keywords):
    return terminal.text(Summary([("3 groups.",)], result, []), (), lang, **keywords)


def test_the_first_screen():
    rows = [["粒子群", Number(12.5, 3), PValue(0.00018)], ["DE", Number(-0.125, 3), PValue(0.3)]]
    table = Table("t", ("Not shown here.",), [Column("Name"), Column("Mean"), Column("p")], rows)
    assert shown(Paragraph(("DE is best.",)), table).splitlines() == [
        "Read    3 groups.",
        "Result  DE is best.",
        "",
        "        Name      Mean        p",
        "        粒子群  12.5    0.00018",
        "        DE      -0.125  0.30",
        "",
        "Doubts  None.",
    ]


@pytest.mark.parametrize("width", [50, 80, 120])
def test_wide_tables_are_divided_and_lose_nothing(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    table = wide_table(15, 4)
    report = document("zh", tables=[table])
    text = terminal.text(report.summary, report.sections, "zh")
    assert max(map(cells, text.splitlines())) <= width
    assert all(name in text for name in HOSTILE)
    assert all(unstyled(cell) in text for row in table.rows for cell in row)


def test_chinese_wraps_without_leading_punctuation_or_split_numbers():
    sentence = ("差异显著，", PValue(0.00018, labelled=True), "（见表）。")
    lines = shown(Paragraph(sentence * 20), lang="zh").splitlines()
    assert max(map(cells, lines)) <= 80
    assert not any(line.strip()[0] in "，。）" or line.endswith("（") for line in lines)
    assert sum(line.count("p = 0.00018") for line in lines) == 20


def test_a_name_wider_than_the_terminal_stays_whole():
    assert "x" * 100 in shown(Table("t", (), [Column("Name"), Column("n")], [["x" * 100, 1]]))


def test_control_codes_in_names_are_spelled_out():
    text = shown(Paragraph(("\x1b[31m[bold]a\nb\u202e", Strong(("c",)))), styled=True)
    assert "\\x1b[31m[bold]a b\\u202e\x1b[1mc" in text


def test_showing_loads_no_drawing_or_office_library():
    code = (
        "import sys, nofluke; nofluke.compare({'a': [1, 2, 4], 'b': [3, 5, 9]}).show(full=True);"
        "sys.exit(sorted({'matplotlib', 'docx', 'jinja2', 'xlsxwriter'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


def print_to(encoding, report, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        print(report, flush=True)
        report.show(full=True)
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp936", "cp932", "cp437", "utf-16"])
def test_a_report_prints_in_any_encoding(encoding, lang, monkeypatch):
    runs = np.random.default_rng(1).normal(size=(3, 8, 5))
    report = nf.compare(dict(zip(["粒子群", "Ørsted", "🙂"], runs, strict=True)), control="🙂", lang=lang)
    text = print_to(encoding, report, monkeypatch)
    assert all(
        name.encode(encoding, "backslashreplace").decode(encoding) in text for name in ("粒子群", "Ørsted")
    )


def test_a_windowed_program_without_standard_output_can_show_a_report(monkeypatch):
    report = nf.compare({"A": [1, 2, 3], "B": [4, 5, 7]})
    monkeypatch.setattr(sys, "stdout", None)
    report.show()
    assert "Welch" in str(report)


def test_signs_that_a_stream_lacks_are_spelled_out_and_columns_stay_straight(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    table = Table("t", (), [Column("χ²"), Column("n")], [["1 ± 2", 3], ["≈", 4]])
    assert [line[8:] for line in shown(table).splitlines()[1:4]] == ["chi^2    n", "1 +/- 2  3", "~        4"]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("count", [2, 9, 60])
def test_a_screen_of_many_parts_is_shortened_and_says_so(count, lang):
    parts = [(f"m{at}", [(f"Verdict {at}. " * 8,), ("Details. " * 12,)]) for at in range(count)]
    doubts = [doubt("run.read.omitted", count=at, metric=f"x{at}") for at in range(count)]
    summary = screen_of_parts(("Read.",), parts, [*doubts, doubt("run.timeout_changed")], lang)
    screen = terminal.text(summary, (), lang)
    assert len(screen.splitlines()) <= 40
    assert "--retry" in screen  # no kind of doubt is left out
    assert ("Details" in screen, screen.count("--full")) == {2: (True, 0), 9: (False, 1), 60: (False, 2)}[
        count
    ]
    full = terminal.text(summary, [Section(("All",), [])], lang)
    assert all(f"Verdict {at}." in full and f"x{at}" in full for at in range(count))
