"""Surrogates of past runs."""

import csv
import itertools
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVR
from support import ROOT

import nofluke as nf
from nofluke.stats.sensitivity import gmdh, svr

WORKED = json.loads((ROOT / "tests/reference/indicators.json").read_text(encoding="utf-8"))


def ishigami_runs(count, seed=0):
    a, b, c = np.random.default_rng(seed).uniform(-np.pi, np.pi, (3, count))
    return {
        "run": np.arange(count),
        "a": a,
        "b": b,
        "c": c,
        "y": np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2,
    }


def plane_runs(count=40):
    a, b = np.random.default_rng(0).random((2, count))
    return {"a": a, "b": b, "y": 2 * a + b}


def kinds(report):
    return {notice.kind for notice in report.notices}


def test_gmdh_first_layer():
    x = np.array(list(itertools.product([-1.0, 0.0, 1.0], repeat=3)))
    layer = gmdh.neurons(x, 1 + 2 * x[:, 0] + x[:, 0] * x[:, 2] + 0.5 * x[:, 2] ** 2 + 0.25 * x[:, 1])
    expected = WORKED["gmdh_first_layer"]["neurons"]
    assert (layer.pairs + 1).tolist() == [neuron["inputs"] for neuron in expected]
    assert_allclose(layer.coefficients, [n["coefficients_1_u_v_uv_uu_vv"] for n in expected], atol=1e-9)
    assert_allclose(layer.press, [neuron["press"] for neuron in expected])


def test_gmdh_needs_later_layers_for_three_inputs():
    x = np.random.default_rng(0).normal(size=(200, 4))
    y = x[:, 0] * x[:, 1] + x[:, 2] ** 2
    assert np.std(gmdh.fit_gmdh(x[:150], y[:150])(x[150:]) - y[150:]) < 0.25 * y.std()


def test_the_tuning_gradient_is_the_likelihood_s():
    rng = np.random.default_rng(0)
    x, y, at = rng.normal(size=(20, 2)), rng.normal(size=20), np.array([-0.5, 0.2, -2])
    slopes = [
        (svr._surprise(at + h, x, y)[0] - svr._surprise(at - h, x, y)[0]) / 2e-6 for h in 1e-6 * np.eye(3)
    ]
    assert_allclose(svr._surprise(at, x, y)[1], slopes, atol=1e-7)


def test_svr_predicts_no_worse_than_scikit_learn_s_best():
    *inputs, y = (column / column.std() for column in list(ishigami_runs(600).values())[1:])
    x = np.column_stack(inputs)
    rivals = [SVR(C=c, gamma=gamma).fit(x[:150], y[:150]).predict for c in (10, 100) for gamma in (0.3, 1, 3)]
    ours, *theirs = (np.std(f(x[150:]) - y[150:]) for f in [svr.fit_svr(x[:150], y[:150]), *rivals])
    assert ours < min(theirs)


def test_tuning_finds_an_input_that_only_interacts_among_25():
    """With this seed, the first fits all write the third input off."""
    x = np.random.default_rng(4).uniform(-np.pi, np.pi, (900, 25))
    y = np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2
    x, y = x * np.sqrt(3) / np.pi, (y - y.mean()) / y.std()
    assert np.var(svr.fit_svr(x[:300], y[:300])(x[300:]) - y[300:]) < 0.05


def test_ishigami_from_500_runs_within_five_hundredths():
    report = nf.sensitivity(ishigami_runs(500))
    assert report.varied == ["a", "b", "c"]
    assert_allclose(report.indices["first"].estimate, [0.3139, 0.4424, 0], atol=0.05)
    assert_allclose(report.indices["total"].estimate, [0.5576, 0.4424, 0.2437], atol=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_30_runs_are_refused_with_the_fit(seed):
    with pytest.raises(nf.InputError, match=r"No indices.*30 runs.*R² is -?\d+\.\d\d for support vector"):
        nf.sensitivity(ishigami_runs(30, seed))


def test_repeated_runs_do_not_vouch_for_each_other():
    with pytest.raises(nf.InputError, match="No indices"):
        nf.sensitivity({name: np.repeat(column, 5) for name, column in ishigami_runs(30).items()})


def test_correlated_inputs_get_shapley_effects():
    """For Gaussian inputs and a linear model the effects have a closed form."""
    x = np.random.default_rng(1).normal(size=(200, 3))
    x = np.linalg.qr(x - x.mean(axis=0))[0] @ np.linalg.cholesky([[1, 0, 0], [0, 1, 0.9], [0, 0.9, 1]]).T
    report = nf.sensitivity(dict(zip("abc", x.T, strict=True)) | {"y": x @ [1, 1, 2]})
    assert (report.indices.keys(), report.local) == ({"shapley"}, None)
    assert "correlated" in kinds(report)
    assert_allclose(report.indices["shapley"].estimate, np.array([1, 4.015, 4.585]) / 9.6, atol=0.04)


def test_runs_that_move_one_input_at_a_time_give_only_slopes():
    a, b = np.kron(np.eye(2), np.linspace(-1, 1, 30)) + 2
    runs = {"a": a, "b": b, "y": a * b}
    with pytest.raises(nf.InputError, match="whole combinations"):
        nf.sensitivity(runs)
    assert_allclose(nf.sensitivity(runs, method="oat").local.coefficients["absolute"], 2, atol=0.01)


def test_an_input_computed_from_another_is_refused():
    a, c = np.random.default_rng(0).uniform(-1, 1, (2, 80))
    with pytest.raises(nf.InputError, match="computed from another"):
        nf.sensitivity({"a": a, "b": a**2, "c": c, "y": a + c})


@pytest.mark.parametrize("shape", [np.log, np.positive])
def test_skewed_inputs_are_fitted_on_the_scale_that_suits(shape):
    a, b = np.random.default_rng(0).lognormal(0, 1.5, (2, 100))
    terms = np.array([shape(a), 2 * shape(b)])
    report = nf.sensitivity({"a": a, "b": b, "y": terms.sum(axis=0)})
    assert_allclose(report.indices["total"].estimate, terms.var(axis=1) / terms.var(axis=1).sum(), atol=0.02)


def test_the_order_of_rows_and_columns_changes_nothing():
    runs = plane_runs()
    backwards = {name: column[::-1] for name, column in reversed(runs.items())}
    assert nf.sensitivity(runs, samples=256).importance == nf.sensitivity(backwards, samples=256).importance


def test_given_ranges_replace_those_of_the_runs_but_cannot_exceed_them():
    report = nf.sensitivity(plane_runs(), inputs={"a": (0.25, 0.75), "b": (0, 1)})
    assert report.importance == pytest.approx({"a": 0.5, "b": 0.5}, abs=0.01)
    with pytest.raises(nf.InputError, match='cover "a" only'):
        nf.sensitivity(plane_runs(), inputs="a=0:2,b=0:1")


def test_failed_runs_and_constant_inputs_are_named():
    runs = {"fixed": np.ones(40)} | plane_runs()
    runs["y"][[3, 7]] = np.nan, np.inf
    report = nf.sensitivity(runs)
    assert {"incomplete", "constant"} <= kinds(report)
    assert (len(report.surrogate.observed), report.varied) == (38, ["a", "b"])


def test_a_study_with_a_category(tmp_path):
    (tmp_path / "kiln.py").write_text(
        "def fire(fuel, heat, seed):\n    return heat + 2 * (fuel == 'gas')", encoding="utf-8"
    )
    study = 'call = "kiln:fire"\nruns = 3\n[factors]\nfuel = ["gas", "wood"]\nheat = [0, 2, 4]'
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    nf.run(tmp_path / "study.toml", workers=1)
    report = nf.sensitivity(tmp_path / "study.db", tables_only=True)
    assert report.importance == pytest.approx({"heat": 8 / 11, "fuel": 3 / 11}, abs=0.01)
    assert report.tables["inputs"].height == 2


@pytest.mark.parametrize(
    ("runs", "keywords", "cause"),
    [
        (plane_runs(6), {}, "at least 10"),
        (plane_runs(), {"inputs": "a,y", "value": "y"}, "both the output and an input"),
        (plane_runs(), {"inputs": "a,z"}, "z"),
        (plane_runs() | {"y": np.ones(40)}, {}, "never changes"),
        (plane_runs() | {"z": np.arange(40)}, {}, "--value"),
        ({"y": np.arange(40)}, {}, "No input varies"),
    ],
)
def test_bad_tables_name_their_cause(runs, keywords, cause):
    with pytest.raises(nf.InputError, match=cause):
        nf.sensitivity(runs, **keywords)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_report(lang):
    report = nf.sensitivity(ROOT / "examples/desk_runs.csv", lang=lang, samples=512)
    assert (report.output, next(iter(report.importance))) == ("minutes", "service")
    assert report.to_dict()["metric"] == "minutes"
    assert "last_column" in kinds(report)
    assert "fit" in report.figures
    assert report.tables["surrogates"].height == 2


def test_a_design_sheet_s_factors_are_the_inputs(tmp_path):
    path = nf.design("factorial", factors={"a": [1, 2, 3, 4], "b": [1, 2, 3]}, replicates=3).save(
        tmp_path / "p.csv"
    )
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"y": int(row["a"]) + 3 * int(row["b"]) ** 2} for row in csv.DictReader(file)]
    between = np.var([1, 2, 3, 4]), np.var([3, 12, 27])
    expected = {"a": between[0] / sum(between), "b": between[1] / sum(between)}
    assert nf.sensitivity(rows).importance == pytest.approx(expected, abs=0.01)
