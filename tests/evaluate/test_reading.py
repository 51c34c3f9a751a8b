"""The layouts that users keep all give one table."""

import numpy as np
import pandas as pd
import pytest

import nofluke as nf
from nofluke.model.indicators import BENEFIT, COST, Direction
from nofluke.options.evaluate import EvaluateOptions
from nofluke.read.indicators.system import read_indicators

NAMES = ["size", "price", "ph"]
VALUES = [[5, 40, 7.1], [7, 30, 6.2], [6, 35, 8.5]]
BODY = "A,5,40,7.1\nB,7,30,6.2\nC,6,35,8.5\n"
DIRECTED = {
    "direction row": f"who,size,price,ph\ndirection,benefit,cost,target 7\n{BODY}",
    "signs, unlabelled": f"who,size,price,ph\n,+,-,=7\n{BODY}",
    "numbers": f"who,size,price,ph\ndirection,1,-1,=7\n{BODY}",
    "last row": f"who,size,price,ph\n{BODY}type,max,min,7~7\n",
    "above the header": f"指标属性,正向,负向,目标值 7\n单位,size,price,ph\n{BODY}",
    "title and units": f"Table 1\n\n单位,size,price,ph\n单位,kg,yuan,1\n类型,效益型,成本型,中间型7\n{BODY}",
    "in rows": "Indicator,Unit,Type,A,B,C\nsize,kg,Positive,5,7,6\n"
    "price,yuan,Negative,40,30,35\nph,,=7,7.1,6.2,8.5\n",
    "in rows, by signs": "序号,,,A,B,C\n1,size,+,5,7,6\n2,price,-,40,30,35\n3,ph,=7,7.1,6.2,8.5\n",
}
LAYERED = {
    "merged header": f",big,,small\nwho,size,price,ph\n{BODY}",
    "labelled row": f"准则层,big,,small\n指标,size,price,ph\n方向,+,+,+\n{BODY}",
    "row below": f"who,size,price,ph\nlayer,big,big,small\n{BODY}",
    "column": "一级指标,二级指标,A,B,C\nbig,size,5,7,6\n,price,40,30,35\nsmall,ph,7.1,6.2,8.5\n",
    "unnamed column": "area,indicator,A,B,C\nbig,size,5,7,6\nbig,price,40,30,35\nsmall,ph,7.1,6.2,8.5\n",
}


@pytest.fixture
def read(tmp_path):
    def reading(text, **keywords):
        path = tmp_path / "table.csv"
        path.write_text(text, encoding="utf-8")
        return read_indicators(path, EvaluateOptions(**keywords))

    return reading


def attribute(table, name):
    return [getattr(each, name) for each in table.indicators]


def assert_is_the_table(table):
    assert (table.systems, attribute(table, "name")) == (("A", "B", "C"), NAMES)
    assert table.values.tolist() == VALUES


@pytest.mark.parametrize("layout", DIRECTED)
def test_directions_in_the_file(read, layout):
    table = read(DIRECTED[layout])
    assert_is_the_table(table)
    assert attribute(table, "direction") == [BENEFIT, COST, Direction(7, 7)]
    assert attribute(read(DIRECTED[layout], benefit="price"), "direction")[1] == BENEFIT


@pytest.mark.parametrize("layout", LAYERED)
def test_layers_in_the_file(read, layout):
    table = read(LAYERED[layout])
    assert_is_the_table(table)
    assert attribute(table, "layer") == ["big", "big", "small"]


def test_a_frame_with_a_direction_row():
    frame = pd.DataFrame([["+", "-", "=7"], *VALUES], ["type", *"ABC"], ["size", "price", "ph"])
    table = read_indicators(frame, EvaluateOptions())
    assert_is_the_table(table)
    assert attribute(table, "direction") == [BENEFIT, COST, Direction(7, 7)]


def test_directions_and_units_in_headers(read):
    assert attribute(read(f"who,a (+),b (-),c ↓\n{BODY}"), "direction") == [BENEFIT, COST, COST]
    table = read(f"who,yield (-),time (min),价格（元）\n{BODY}", cost="价格")
    assert attribute(table, "direction") == [BENEFIT, BENEFIT, COST]


@pytest.mark.parametrize("row", [",-,-,%", "-,min,-,kg", "unit,min,min,min"])
def test_units_are_no_directions(read, row):
    table = read(f"who,size,price,ph\n{row}\n{BODY}")
    assert_is_the_table(table)
    assert attribute(table, "direction") == [BENEFIT] * 3
    assert attribute(table, "unit") == row.split(",")[1:]


def test_a_header_of_direction_words_is_still_the_header(read):
    table = read("project,benefit,cost\nA,1,2\nB,3,5\n")
    assert attribute(table, "name") == ["benefit", "cost"]
    assert [notice.kind for notice in table.notices] == ["sounds_like_cost"]


def test_a_column_of_grades_is_no_column_of_directions(read):
    rows = zip(BODY.split(), ["high,north", "low,south", "low,west"], strict=True)
    assert_is_the_table(read("who,size,price,ph,risk,direction\n" + "\n".join(map(",".join, rows))))


def test_weights_in_the_file(read):
    table = read(f"who,size,price,ph\nweight,50%,30%,20%\n{BODY}")
    assert_is_the_table(table)
    assert attribute(table, "weight") == [0.5, 0.3, 0.2]


@pytest.mark.parametrize(
    "header", ["ID", "序号", "supplier_id", "行政区划代码", "Unnamed: 0", "排名", "总分"]
)
def test_identifiers_are_no_indicators(read, header):
    assert_is_the_table(
        read(
            f"{header},who,size,price,ph\n"
            + "".join(f"{9 - n},{row}\n" for n, row in enumerate(BODY.split()))
        )
    )


def test_consecutive_numbers_are_an_identifier_unless_given_a_direction():
    data = {"a": np.arange(10) ** 2, "plot": np.random.default_rng(0).permutation(10) + 101}
    assert nf.evaluate(data).winners == [str(data["plot"][-1])]
    assert nf.evaluate(data, benefit="plot", screen="none").kept == ["a", "plot"]


def test_a_panel_is_named_by_place_and_year(read):
    table = read("no,city,year,a\n1,X,2020,5\n2,,2021,7\n3,Y,2020,4\n4,,2021,9\n")
    assert (table.systems, attribute(table, "name")) == (("X 2020", "X 2021", "Y 2020", "Y 2021"), ["a"])


def long_form(header, line):
    pairs = [
        (who, name, value)
        for who, row in zip("ABC", VALUES, strict=True)
        for name, value in zip(NAMES, row, strict=True)
    ]
    return "\n".join([header, *(line.format(*pair, row=row) for row, pair in enumerate(pairs))])


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("who,indicator,value", "{},{},{}"),
        (",who,variable,value", "{row},{},{},{}"),
        ("指标,城市,年份,数值,单位", "{1},{0},2020,{2},kg"),
        ("item,city,amount", "{1},{0},{2}"),
        ("who,what,amount", "{},{},{}"),
    ],
)
def test_a_row_for_each_value(read, header, line):
    assert_is_the_table(read(long_form(header, line)))
    assert read(long_form(header, line), ignore="price").values.tolist() == np.delete(VALUES, 1, 1).tolist()


def test_a_long_panel_with_directions(read):
    rows = "X,2020,a,-,1\nX,2020,b,+,2\nX,2021,b,+,4\nX,2021,a,-,3"
    table = read(f"city,year,metric,direction,value\n{rows}")
    assert (table.systems, table.values.tolist()) == (("X 2020", "X 2021"), [[1, 2], [3, 4]])
    assert attribute(table, "direction") == [COST, BENEFIT]


@pytest.mark.parametrize("first", [[0, 1, 2], [10, 20, 30]])
def test_an_array_s_first_row_is_a_system(first):
    rows = [first, *VALUES]
    for data in (rows, np.array(rows)):
        assert read_indicators(data, EvaluateOptions()).values.tolist() == rows


def test_years_may_head_the_columns(read):
    table = read("指标,2019,2020\ngdp,5,3\nco2,6,2\n")
    assert (table.systems, attribute(table, "name")) == (("2019", "2020"), ["gdp", "co2"])


def test_means_targets_and_weights_are_no_systems(read):
    rows = "size,50,9,5,7,6,6\nprice,30,9,40,30,35,35\nph,20,9,7.1,6.2,8.5,7.3"
    table = read(f"指标,权重（%）,目标值,A,B,C,平均值\n{rows}")
    assert_is_the_table(table)
    assert attribute(table, "weight") == [50, 30, 20]


def test_class_numbers_are_doubted_since_they_may_be_ratings():
    data = dict(zip("ab", np.random.default_rng(0).random((2, 12)), strict=True)) | {"s": [1, 2, 3] * 4}

    def doubted(**keywords):
        return "class_codes" in {notice.kind for notice in nf.evaluate(data, **keywords).notices}

    assert (doubted(), doubted(benefit="s"), doubted(ignore="s")) == (True, False, False)
    data["s"][4] = None
    with pytest.raises(nf.InputError, match="no value here"):
        nf.evaluate(data)
    data["s"] = [1] * 5 + [2] * 5 + [None] * 2
    assert attribute(nf.evaluate(data), "name") == ["a", "b"]


def test_gaps_are_dropped_or_filled_only_on_request(read):
    text = "who,a,b\nA,1,2\nB,,3\nC,5,4\n"
    with pytest.raises(nf.InputError, match=r"cell B3.*--missing"):
        read(text)
    assert read(text, missing="drop").systems == ("A", "C")
    assert read(text, missing="mean").values[1, 0] == 3


def test_a_spec_file_lies_under_the_flags(tmp_path):
    (tmp_path / "spec.toml").write_text('cost = ["a"]\nscore = "topsis"\nscreen = ["cv"]', encoding="utf-8")
    data = {"a": [1, 2, 4], "b": [3, 1, 2], "c": [5, 6, 9]}
    report = nf.evaluate(data, spec=tmp_path / "spec.toml", cost="b", screen="none")
    assert attribute(report, "direction") == [COST, COST, BENEFIT]
    assert (report.method.score, report.screening.steps) == ("topsis", ())
    assert "cost=('b',)" in report.command


@pytest.mark.parametrize(
    ("text", "keywords", "cause"),
    [
        (f"who,a,b,c\n{BODY}", {"cost": "z"}, '"z", which is not'),
        (f"who,a,b,c\n{BODY}", {"cost": "a", "target": "a=1"}, "second, different"),
        (f"who,a,b,c\n{BODY}", {"interval": "a=9:1"}, "lower limit first"),
        (f"who,a,b,c\n{BODY}", {"weight": "a=1,b=-1"}, "no usable weight for b and c"),
        (f"who,a,b,c\n{BODY}", {"ignore": "a,b,c"}, "no numbers left"),
        (f"who,a,a,c\n{BODY}", {}, 'more than one "a"'),
        (f"who,a,b,c\n{BODY}A,1,2,3\n", {}, 'cell A5: "A" names more than one row'),
        (f"who,a,b,c\n{BODY}D,1,2,good\n", {}, "cell D5"),
        (f"who,a,b,c\n{BODY}D,inf,2,3\n", {}, "cell B5 is infinite"),
        (f"who,a,b,c\ndirection,+,-,适中\n{BODY}", {}, '"c" the direction "适中"'),
        (f"who,a,b,c\n,benefit,cost,csot\n{BODY}", {}, '"c" the direction "csot"'),
        ("who,metric,seed,value\nA,a,1,2\nA,a,2,3\nB,a,1,4\n", {}, 'cell D3 is a second value of "a" for A'),
        ("who,metric,value\nA,a,1\nA,b,2\nB,a,3\n", {}, 'for B: "b" has no value'),
        ("who,a,b\nA,1,2\n", {}, "fewer than two"),
        ("indicator,A,B\na,1,2\nb,3,\nc,1,5\n", {}, "cell C3"),
    ],
)
def test_bad_input_names_its_cause(read, text, keywords, cause):
    with pytest.raises(nf.InputError, match=cause):
        read(text, **keywords)


def test_a_column_of_row_means_is_no_indicator_but_a_measured_mean_is():
    columns = {"city": list("abcd"), "x": [1.5, 2.5, 6.5, 4.0], "y": [3.5, 8.5, 1.5, 7.0]}
    for means, expected in (([2.5, 5.5, 4.0, 5.5], ["x", "y"]), ([9.1, 2.2, 7.3, 1.4], ["x", "y", "Mean"])):
        assert nf.evaluate({**columns, "Mean": means}, screen="none").to_dict()["kept"] == expected


def test_numbers_over_ratings_are_a_header_or_are_refused(read):
    ratings = "x,3,4,1\ny,2,5,5\nz,1,2,4\n"
    assert read(f"supplier,1,2,3\n{ratings}").systems == ("x", "y", "z")
    assert read(f"Indicator,1,2,3\n{ratings}").systems == ("1", "2", "3")
    with pytest.raises(nf.InputError, match="--header"):
        read(f"wine,1,2,3\n{ratings}")
