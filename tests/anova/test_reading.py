"""Which column is what, and how bad input is refused."""

import numpy as np
import pytest

import nofluke as nf

A, B = np.indices((3, 2, 2)).reshape(3, -1)[:2]
Y = np.array([3.1, 2.9, 4.2, 4.0, 5.3, 5.0, 6.1, 6.6, 4.4, 4.1, 9.2, 9.9])
DATA = {"A": A, "B": B, "y": Y}


def figures(report):
    return [(row["ss"], row["df"]) for row in report.to_dict()["terms"].values()]


@pytest.mark.parametrize(
    "factors", ["A,B,A:B", "A*B", "A:B", "A×B", "a, b, a:b", "A+B+A:B", ["A", "B", "B:A"], None]
)
def test_spellings_of_an_interaction(factors):
    assert figures(nf.anova(DATA, factors=factors)) == pytest.approx(
        np.array(figures(nf.anova(DATA, factors="A*B")))
    )
    assert len(figures(nf.anova(DATA, factors="A,B"))) == 3


@pytest.mark.parametrize(
    "name", ["温度 (℃)", "learning rate", "a:b", "x*y", "C++", "w,h", "__import__('os').getcwd()"]
)
def test_any_column_name_is_only_a_name(name):
    result = nf.anova({name: A, "B": B, "y": Y}, factors=f"{name},B,{name}:B").to_dict()
    assert list(result["terms"]) == [name, "B", f"{name}:B", "residual"]


def test_guesses_pass_over_bookkeeping_and_are_stated():
    extra = {"No.": np.arange(1, 13), "rep": [1, 2] * 6, "site": ["x"] * 12}
    report = nf.anova({**extra, "A": A, "B": B, "yield": Y, "weight": Y[::-1], "remark": ["", "late"] * 6})
    assert figures(report) == figures(nf.anova(DATA))
    assert "guessed" in str(report)
    assert "weight was not analysed" in str(report)


def test_a_settings_number_is_no_factor():
    assert figures(nf.anova({"试验号": 2 * A + B, **DATA})) == figures(nf.anova(DATA))


@pytest.mark.parametrize(("slip", "words"), [("lwo", "only once"), ("Low", "spell them alike")])
def test_a_mistyped_level_raises_a_doubt(slip, words):
    levels = [slip, *np.array(["low", "mid", "high"])[A[1:]]]
    assert any(words in each["text"] for each in nf.anova({"A": levels, "y": Y}).to_dict()["notices"])


def test_levels_that_differ_only_in_case_stay_apart():
    result = nf.anova({"gene": ["AA"] * 2 + ["Aa"] * 7 + ["aa"] * 3, "y": Y}).to_dict()
    assert result["counts"]["gene"] == {"AA": 2, "Aa": 7, "aa": 3}


def test_a_problem_is_a_block_and_not_a_setting_to_choose():
    result = nf.anova({"solver": A, "problem": B, "y": Y}, better="low").to_dict()
    assert (list(result["terms"]), result["best"]) == (["problem", "solver", "residual"], {"solver": "0"})


def test_numeric_levels_are_categories_in_numeric_order():
    result = nf.anova({"size": np.array([100, 20, 0.5])[A], "y": Y}).to_dict()
    assert (list(result["levels"]["size"]), result["terms"]["size"]["df"]) == (["0.5", "20", "100"], 2)


def test_numbers_that_never_repeat_are_regressed_on():
    x = np.arange(12) ** 1.5
    result = nf.anova({"x": x, "y": Y}).to_dict()
    assert list(result["regression"]["coefficients"].values()) == pytest.approx(np.polyfit(x, Y, 1)[::-1])


@pytest.mark.parametrize(("names", "value"), [(("y1", "y2"), "y1,y2"), (("重复1", "重复2"), None)])
def test_repeats_side_by_side(names, value):
    wide = {"A": A[::2], "B": B[::2], names[0]: Y[::2], names[1]: Y[1::2], "mean": (Y[::2] + Y[1::2]) / 2}
    assert figures(nf.anova(wide, value=value)) == pytest.approx(np.array(figures(nf.anova(DATA))))


def test_a_textbook_array_with_interaction_and_empty_columns():
    a, b, c = np.indices((2, 2, 2)).reshape(3, -1)
    array = {"试验号": np.arange(1, 9), "A": a, "B": b, "A×B": a ^ b, "C": c, "空列": a ^ c}
    result = nf.anova({**array, "产率": Y[:8]}).to_dict()
    assert list(result["terms"]) == ["A", "B", "C", "A:B", "residual"]
    assert result["terms"]["A:B"]["ss"] == pytest.approx(2 * result["ranges"]["A×B"] ** 2)
    assert "空列" not in result["factor_order"]


def test_thousands_of_subjects_become_a_block():
    who, method = np.indices((6000, 2)).reshape(2, -1)
    y = np.random.default_rng(0).normal(size=12000) + who
    found = nf.anova({"who": who, "method": method, "y": y}, factors="who,method").to_dict()["terms"][
        "method"
    ]
    gaps = y[1::2] - y[::2]
    assert found["statistic"] == pytest.approx(6000 * gaps.mean() ** 2 / gaps.var(ddof=1))


@pytest.mark.parametrize(
    ("data", "keywords", "words"),
    [
        (DATA, {"factors": "A,Z"}, "Z"),
        (DATA, {"factors": "A,y", "value": "y"}, "both the value"),
        (DATA, {"factors": "A*B", "pool": "A"}, "Pool both"),
        (DATA, {"pool": "Q"}, "names no term"),
        (DATA, {"factors": "A", "pool": "A"}, "Keep at least one"),
        ({**DATA, "y": Y - 4}, {"transform": "log"}, "positive"),
        ({**DATA, "y": Y - 4}, {"sn": "larger"}, "not negative"),
        ({"A": A[::2], "B": B[::2], "y": Y[::2]}, {"sn": "nominal"}, "A = 0, B = 0"),
        ({**DATA, "y": ["oops", *Y[1:]]}, {}, "oops"),
        ({**DATA, "y": [None] * 12}, {"value": "y"}, "no results yet"),
        ({**DATA, "B": [1] * 12}, {"factors": "A,B"}, "only one level"),
        ({**DATA, "day": A}, {"factors": "A", "block": "day"}, "within the blocks"),
        ({"A": A, "B": B, "y": [None] * 12}, {}, "no column of numbers"),
        ({"DE": Y, "PSO": Y[::-1]}, {}, "--value"),
        ({"A": np.arange(20000) // 2, "y": np.arange(20000.0)}, {"factors": "A"}, "limit"),
    ],
)
def test_bad_input_is_explained(data, keywords, words):
    with pytest.raises(nf.InputError, match=words):
        nf.anova(data, **keywords)


def test_a_model_regresses_on_columns_to_the_right_of_the_result():
    u, v = np.random.default_rng(0).normal(size=(2, 12))
    result = nf.anova({"sales": 1 + 2 * u - 3 * v, "u": u, "v": v}, value="sales", model="linear").to_dict()
    assert result["regression"]["coefficients"] == pytest.approx({"intercept": 1, "u": 2, "v": -3})
