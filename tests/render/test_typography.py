"""What a copy editor would mark: spacing, captions, alignment and page breaks."""

import re
import subprocess
from dataclasses import replace
from importlib.util import find_spec

import pytest
from render_samples import document, edition, source, wide_table
from support import program, require

from nofluke import wording
from nofluke.render import latex, pdf, tex_tables, tex_text
from nofluke.render.edition import Edition
from nofluke.render.layout import set_columns
from nofluke.render.page import PAGE, lay_out
from nofluke.render.text_runs import runs
from nofluke.report.document import Column, Paragraph, Section, Table
from nofluke.wording.inline import Measure, Number, PValue, plain


@pytest.mark.parametrize(
    ("template", "a", "b", "expected"),
    [
        ("以{a}及其{b}表示", "Hedges g", "区间", "以 Hedges g 及其区间表示"),
        ("{a} 和 {b}", "组别（x）", "数值（y）", "组别（x）和数值（y）"),
        ("{a} 优于 {b}。", "甲", "DE", "甲优于 DE。"),
        ("{a}{b}", "双侧", "Welch 检验", "双侧 Welch 检验"),
        ("{a} {b}", "甲", "乙", "甲 乙"),
        ("“{a}”（{b}）", "DE", "5%", "“DE”（5%）"),
        ("有 {a}的{b}", "5%", "", "有 5% 的"),
        ("空列{a}", 4, "", "空列4"),
    ],
)
def test_chinese_is_spaced_to_suit_what_fills_it(monkeypatch, template, a, b, expected):
    monkeypatch.setattr(wording, "template", lambda key, lang: template)
    assert wording.say_plain("any", "zh", a=a, b=b) == expected


@pytest.mark.parametrize(
    ("lang", "given", "expected"),
    [("en", "Means", "Means."), ("en", "Means.", "Means."), ("zh", "均值。", "均值"), ("zh", "均值", "均值")],
)
def test_captions_end_as_the_language_asks(lang, given, expected):
    assert plain(edition(lang).title(Table("t", (given,), [], []))) == expected


def test_a_table_of_powers_has_no_small_superscripts():
    assert [run.text for run in runs(Number(-1.234e-7, 3, "scientific"))] == ["−1.23E−07"]


def test_a_suite_of_ten_takes_two_parts_that_each_stay_on_a_page():
    layout = lay_out(set_columns(wide_table(10, 30), PAGE), 1)
    assert [(len(part), layout.unbroken(part)) for part in layout.parts] == [(6, [range(30)])] * 2


def test_a_p_value_stays_on_one_line():
    assert tex_text.typeset(PValue(0.03, labelled=True)) == r"\textit{p}~=~0.030"


def test_totals_and_narrow_numbers_are_centred():
    rows = [[Measure(Number(1.5), Number(0.25)), 7]]
    table = Table("t", (), [Column("A"), Column("Runs needed")], rows, [["3/3/2"], [Number(2.5)]])
    measures, counts = set_columns(table, PAGE)
    assert [entry.width + 2 * entry.padding for entry in measures.entries] == pytest.approx(
        [measures.width] * 3
    )
    assert counts.entries[0].width + 2 * counts.inset() == pytest.approx(counts.header.width)


def test_no_page_of_a_pdf_holds_only_a_row_or_two(tmp_path):
    """Tables of every length from 40 to 69 rows end, and so start, all over the page."""
    require(find_spec("typst"), "typst")
    tables = [Table(f"t{n}", ("Rows",), [Column("Head")], [["row"]] * n) for n in range(40, 70)]
    tall = Table("tall", ("Texts",), [Column("Text")], [[f"{'word ' * 150}end{n}"] for n in range(20)])
    report = replace(
        document(figures=[]), sections=[Section(("All",), [*tables, tall, Paragraph(("Last",))])]
    )
    (tmp_path / "a.pdf").write_bytes(pdf.render(Edition(source(report))))
    text = subprocess.check_output([program("pdftotext"), "-layout", tmp_path / "a.pdf", "-"]).decode()
    assert min(piece.count("row") for piece in text.split("Head")[1:]) >= 4
    assert len(re.findall(r"end\d+", text)) == 20


def test_fragments_need_only_their_preamble_and_fit_a_plain_article(tmp_path):
    letters = [c for c in map(chr, range(33, 0x2300)) if tex_text.is_standard(c) and c.isprintable()]
    tables = [
        Table("letters", ("Letters",), [Column("All")], [[" ".join(letters)]]),
        replace(wide_table(4, 47), note=("A long note. " * 40,)),
    ]
    body = "".join(tex_tables.fragment(table, edition()) for table in tables)
    paper = rf"\documentclass{{article}}{latex.preamble(body, 'en')}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "a.tex").write_text(paper, encoding="utf-8")
    done = subprocess.run(
        [program("pdflatex"), "-interaction=nonstopmode", "a"], cwd=tmp_path, capture_output=True
    )
    assert re.findall(rb"^!.*|Overfull.*|Float too large.*", done.stdout, re.MULTILINE) == []
