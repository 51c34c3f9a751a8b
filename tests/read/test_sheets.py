"""One table, saved in the ways that people save it, always gives the same numbers."""

import io
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from nofluke.model.errors import InputError
from nofluke.options.reading import TableOptions
from nofluke.read.tables import read_table

ROWS = "1.5,2.25,31.5 / 1.25,2.5,33.75 / 1.75,2.125,32.5 / 1.125,2.875,30.25"
NUMBERED = "1,1.5,2.25,31.5 / 2,1.25,2.5,33.75 / 3,1.75,2.125,32.5 / 4,1.125,2.875,30.25"
CLEAN = f"DE,GA,ES / {ROWS}"
VALUES = np.array([row.split(",") for row in ROWS.split(" / ")], float).T[None]
MEANS, SDS = "1.40625,2.4375,32", "0.277,0.331,1.486"

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "full-width commas": CLEAN.replace(",", "，"),
    "markdown": f"|DE|GA|ES| / |---|---|---| / |{ROWS.replace(',', '|').replace(' / ', '| / |')}|",
    "declared separator": "sep=; / " + CLEAN.replace(",", ";"),
    "old Mac line ends": CLEAN.replace(" / ", "\r"),
    "padded": CLEAN.replace(",", " ,\u3000"),
    "full-width": CLEAN.translate(str.maketrans("DEGA125", "ＤＥＧＡ１２５")),
    "trailing separators": CLEAN.replace(" / ", ", / ") + ",",
    "title and note": f"Table 1: final errors /  / {CLEAN} /  / Note: 4 runs, each of 1000 steps",
    "title with commas": f"Errors, by method, 2024 /  / {CLEAN}",
    "settings above": f"Author,Li / Runs,4 / {CLEAN}",
    "comments": f"# made on 2024-05-01, by run.py / DE,GA,ES / # warm start / {ROWS}",
    "header as a comment": "# " + CLEAN.replace(",", " "),
    "starts at B3": ",,, / ,,, / ," + CLEAN.replace(" / ", " / ,"),
    "blank rows": CLEAN.replace(" / ", " / ,, / "),
    "blank column": CLEAN.replace(",", ",,"),
    "units row": f"DE,GA,ES / (ms),(ms),(ms) / {ROWS}",
    "spanning header": f"Run,Algorithm,, / ,DE,GA,ES / {NUMBERED}",
    "header repeated": CLEAN.replace("33.75", "33.75 / DE,GA,ES"),
    "run numbers": f"序号,DE,GA,ES / {NUMBERED}",
    "run numbers under #": f"#,DE,GA,ES / {NUMBERED}",
    "run numbers under any word": f"Versuch,DE,GA,ES / {NUMBERED}",
    "pandas index": f",DE,GA,ES / {NUMBERED}",
    "R row names": f"DE,GA,ES / {NUMBERED}".replace(",", "\t"),
    "mean and SD rows": f"run,DE,GA,ES / {NUMBERED} / Avg.,{MEANS} / SD,{SDS} / my score,1,2,3",
    "Chinese summary rows": f"次数,DE,GA,ES / {NUMBERED} /  / 平均值,{MEANS} / 标准差,{SDS}",
    "summary row first": f"run,DE,GA,ES / mean,{MEANS} / {NUMBERED}",
    "labels only beside summaries": f",DE,GA,ES / ,{ROWS.replace(' / ', ' / ,')} / mean,{MEANS} / std,{SDS}",
    "unlabelled summary rows": f"{CLEAN} / {MEANS} / {SDS}",
    "summary rows in other words": f"run,DE,GA,ES / {NUMBERED} / Mittelwert,{MEANS}",
    "summary column": "DE,GA,ES,Mean / " + ROWS.replace(" / ", ",11.5 / ") + ",11.4",
    "jotting beside": CLEAN.replace("33.75", "33.75,,check this"),
    "units in cells": "DE,GA,ES / " + ROWS.replace(",", " ms,").replace(" / ", " ms / ") + " ms",
    "groups in rows": "method,Run 1,Run 2,Run 3,Run 4,Mean / DE,1.5,1.25,1.75,1.125,1.4"
    " / GA,2.25,2.5,2.125,2.875,2.4 / ES,31.5,33.75,32.5,30.25,32",
    "groups in rows without a header": "DE,1.5,1.25,1.75,1.125 / GA,2.25,2.5,2.125,2.875"
    " / ES,31.5,33.75,32.5,30.25",
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_clean_values(read, form):
    experiment = read(SAVED[form])
    assert experiment.groups == ("DE", "GA", "ES")
    assert_array_equal(experiment.values, VALUES)


def test_what_was_skipped_is_stated(read, said):
    text = said(read(f"Results /  / run,DE,GA,ES / {NUMBERED} / mean,{MEANS} / SD,{SDS}"))
    assert "Skipped row 1 (titles or notes) and rows 8–9 (mean and SD)." in text


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        *(
            (name, "遗传算法,粒子群,差分进化")
            for name in ("gbk", "utf-8", "utf-8-sig", "utf-16", "utf-16-be")
        ),
        ("cp932", "提案手法,従来手法,ランダム"),
        ("utf-8", "A→B,α,β"),
    ],
)
def test_encodings(read, write, encoding, header):
    assert read(write(f"{header} / {ROWS}", encoding=encoding)).groups == tuple(header.split(","))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("gbk", "结果"), ("cp932", "結果"), ("utf-8", "Größe"), ("cp1252", "Größe"), ("cp1252", "1 ± 2")],
)
def test_one_foreign_word_among_much_english(write, encoding, name):
    path = write(f"algorithm,problem,{name}" + " / evolution,sphere,0.3" * 40, encoding=encoding)
    assert read_table(path, TableOptions()).header[2] == name


def test_another_encoding_is_named(write, said):
    path = write("algorithm,Ошибка / evolution,0.3", encoding="cp1251")
    assert "--encoding" in said(read_table(path, TableOptions()))
    assert read_table(path, TableOptions(encoding="cp1251")).header[1] == "Ошибка"


def test_a_foreign_word_far_down_a_file(write):
    path = write("algorithm,value" + " / evolution,0.3" * 20_000 + " / 遗传算法,0.5", encoding="gbk")
    assert read_table(path, TableOptions()).columns[0].texts()[-1] == "遗传算法"


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.replace(" / ", "\r\n").encode()), "utf-8")
    )
    assert_array_equal(read("-").values, VALUES)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1,234.5;12,000;7", [1234.5, 12000, 7]),
        ("1.234,5;12.000;0,5", [1234.5, 12000, 0.5]),
        ("1 234,5;1\u00a0000;1,250", [1234.5, 1000, 1.25]),
        ("1'234.5;−3;–4", [1234.5, -3, -4]),
        ("85%;7.1 %;0.5", [0.85, 0.071, 0.5]),
        ("1.2E+003;1.5D-02;3×10^-4", [1200, 0.015, 0.0003]),
        ("Inf;-1.#INF;∞", [np.inf, -np.inf, np.inf]),
        ("#DIV/0!;NA;2", [np.nan, np.nan, 2]),
        ("0.93*;1e-300;.5", [0.93, 1e-300, 0.5]),
    ],
)
def test_numbers_as_people_write_them(write, cells, numbers):
    rows = " / ".join(f"{run};{cell}" for run, cell in enumerate(cells.split(";")))
    assert_array_equal(
        read_table(write(f"run;value / {rows}"), TableOptions()).column("Value").numbers(), numbers
    )


@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_spaces_between_thousands_do_not_separate_cells(read, space):
    assert read("A,B / 4_374,4_212 / 5_100,6_200".replace("_", space)).values.tolist() == [
        [[4374, 5100], [4212, 6200]]
    ]


def test_points_in_a_column_of_counts_among_decimal_commas_are_thousands(read):
    assert read("A;B / 987;0,5 / 1.042;2,25").values.tolist() == [[[987, 1042], [0.5, 2.25]]]


def test_an_unclear_decimal_mark_is_asked_for(read):
    text = "A;B / 1,234;2,345 / 1,456;2,567"
    with pytest.raises(InputError, match=r"cell A2.*--decimal"):
        read(text)
    assert read(text, decimal="comma").values[0, 0, 0] == 1.234
    assert read(text, decimal="point").values[0, 0, 0] == 1234


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no data"),
        ("algorithm,run,value", "no rows"),
        ('{"A": [1, 2, 3], "B": [4, 5, 6]}', "JSON"),
        ("<html><table><tr><td>1,5</td></tr></table></html>", "web page"),
        ("A;B / 1,25;0,5 / 1.234;2,5", r"cell A3.*--decimal"),
        (CLEAN.replace("2.5", "2.5x"), 'cell B3: "2.5x" is not a number'),
        (CLEAN.replace("1.5,", "l.5,", 1), 'cell A2: "l.5"'),
        ("algorithm,value / A,oops / A,2 / B,3 / B,4", 'cell B2: "oops"'),
        ("A,B,C / 1,<0.1,5 / 2.5,<0.1,6 / 3,0.4,8", 'cell B2: "<0.1"'),
        ("algorithm,run,value / A,1,0,5 / A,2,0,7 / B,1,1,5 / B,2,1,6", "decimal comma"),
        ("algorithm,value / A,1 / A,2 / ,3 / B,4 / B,5", "cell A4 is empty"),
        ('algorithm,value / A,1 / A,2 / B,3 / "B,4 / B,5 / B,6', "quotation mark"),
        ("A,B / 1 ms,2 ms / 3 ms,4 s", "same unit"),
        ("A,B / 85%,86 / 84%,83", "same unit"),
        ("A,B,A / 1.5,2,3 / 4,5,6", 'more than one column called "A"'),
        (f"{CLEAN} /  / X,Y,Z / {ROWS}", "--range"),
    ],
)
def test_a_fault_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_range_and_header_settle_the_rest(read):
    assert read(f"{CLEAN} /  / X,Y,Z / {ROWS}", range="B7:C11").groups == ("Y", "Z")
    assert read(f"0.1,0.5,0.9 / {ROWS}", header=True).groups == ("0.1", "0.5", "0.9")


def _workbook(path, *cells):
    book = openpyxl.Workbook()
    book.active.append(["Results of May", 2024])
    sheet = book.create_sheet("数据")
    sheet["B2"] = "Final errors"
    sheet.merge_cells("B2:D2")
    for row, line in enumerate([["DE", "GA", "ES"], *VALUES[0].T.tolist()], 3):
        for column, cell in enumerate(line, 2):
            sheet.cell(row, column, cell)
    for address, cell in cells:
        sheet[address] = cell
    book.save(path)
    return path


def test_a_workbook_under_a_misleading_name(read, said, tmp_path):
    experiment = read(_workbook(tmp_path / "results.csv", ("C5", "2.5"), ("B8", "#DIV/0!"), ("C8", 1.23e-12)))
    assert_array_equal(experiment.values[..., :4], VALUES)
    assert experiment.values[0, 1, 4] == 1.23e-12
    assert "Read sheet 数据" in said(experiment)
    assert "B8" in said(experiment)


def test_a_missing_sheet_lists_the_others(read, tmp_path):
    with pytest.raises(InputError, match="Sheet or 数据"):
        read(_workbook(tmp_path / "results.xlsx"), sheet="data")


def test_small_workbooks_that_would_fill_the_memory_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"spans 17,179,869,184 cells"):
        read(_workbook(tmp_path / "far.xlsx", ("XFD1048576", 1)))
    path = _workbook(tmp_path / "packed.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2_000_000)
    monkeypatch.setitem(sys.modules["nofluke.read.limits"].LIMITS, "unpacked", 1_000_000)
    with pytest.raises(InputError, match="unpacks to"):
        read(path)


def test_an_open_document_of_endless_repeats_is_refused(read, tmp_path):
    row = '<table:table-row table:number-rows-repeated="90000">'
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value="1"/>'
    with zipfile.ZipFile(tmp_path / "repeats.ods", "w") as archive:
        archive.writestr("content.xml", row + cell)
    with pytest.raises(InputError, match="spans 90,000,000 cells"):
        read(tmp_path / "repeats.ods")


def test_a_damaged_workbook(read, tmp_path):
    path = _workbook(tmp_path / "results.xlsx")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        read(path)


@pytest.mark.parametrize("form", [name for name in SAVED if "space" not in name])
def test_large_files_take_another_path_to_the_same_table(read, monkeypatch, form):
    monkeypatch.setattr("nofluke.read.grids.delimited._LARGE", 0)
    assert_array_equal(read(SAVED[form]).values, VALUES)
