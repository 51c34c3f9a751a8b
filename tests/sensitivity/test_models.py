"""Functions and commands, against closed forms."""

import json
import math
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import ROOT

import nofluke as nf
from nofluke.stats.sensitivity.distributions import quantile

WORKED = json.loads((ROOT / "tests/reference/indicators.json").read_text(encoding="utf-8"))
CIRCLE = dict.fromkeys("abc", (-math.pi, math.pi))
UNIT = {"a": (0, 1), "b": (0, 1)}


def ishigami(a, b, c):
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


def column(report, part, key):
    return [row[key] for row in report.to_dict()[part]]


def kinds(report):
    return {notice.kind for notice in report.notices}


def test_one_at_a_time_coefficients():
    case = WORKED["oat_sensitivity"]
    result = nf.sensitivity(lambda arrival, service: 1 / (service - arrival), inputs=case["base"]).to_dict()
    for row in result["oat"]:
        expected = case["results"][row["name"]]
        assert result["base_output"] == expected["I1"]
        for key in ("absolute", "relative", "absolute_forward", "relative_forward", "arc"):
            assert row[key] == pytest.approx(expected.get(key) or expected[f"{key}_central"])
    assert list(result["importance"]) == ["service", "arrival"]


def test_steps_at_zero_at_a_bound_and_on_whole_numbers():
    def model(a, b, n):
        return 3 * a + b**2 + len(range(n))

    inputs = {"a": (-1, 1), "b": (0, 2), "n": "integer(2,6)"}
    report = nf.sensitivity(model, inputs=inputs, base={"b": 2}, method="oat")
    assert column(report, "oat", "absolute") == pytest.approx([3, (4 - 1.9**2) / 0.1, 1])
    assert column(report, "oat", "relative")[0] is None
    assert "no_relative" in kinds(report)


@pytest.mark.parametrize("seed", range(5))
def test_ishigami_within_two_hundredths(seed):
    report = nf.sensitivity(ishigami, inputs=CIRCLE, vectorized=seed > 0, seed=seed)
    assert_allclose(column(report, "indices", "first"), [0.3139, 0.4424, 0], atol=0.02)
    assert_allclose(column(report, "indices", "total"), [0.5576, 0.4424, 0.2437], atol=0.02)
    assert (report.propagation.mean, report.propagation.sd**2) == pytest.approx((3.5, 13.8446), rel=0.01)


def test_intervals_hold_the_true_indices():
    held = []
    for seed in range(60):
        report = nf.sensitivity(
            ishigami, inputs=CIRCLE, vectorized=True, samples=256, method="sobol", seed=seed
        )
        total = report.indices["total"]
        held.append((total.ci_low <= [0.5576, 0.4424, 0.2437]) & (total.ci_high >= [0.5576, 0.4424, 0.2437]))
    assert np.mean(held) > 0.93
    assert "wide" in kinds(report)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_sum_shares_out_its_variances(scale):
    inputs = "a=normal(5,2),b=0:6,c=triangular(0,3,6),d=9"
    report = nf.sensitivity(lambda x: scale * x.sum(axis=1), inputs=inputs, vectorized=True)
    assert_allclose(column(report, "indices", "total"), np.array([4, 3, 1.5]) / 8.5, atol=0.005)
    assert report.propagation.sd == pytest.approx(scale * 8.5**0.5, rel=0.005)
    assert "held_fixed" in kinds(report)


@pytest.mark.parametrize(
    ("name", "parameters", "reference"),
    [
        ("lognormal", (1, 0.5), stats.lognorm(0.5, scale=math.e)),
        ("triangular", (1, 2, 5), stats.triang(0.25, 1, 4)),
        ("integer", (2, 5), stats.randint(2, 6)),
    ],
)
def test_quantiles(name, parameters, reference):
    u = np.linspace(0.01, 0.99, 20)
    assert_allclose(quantile(name, parameters, u), reference.ppf(u))


def test_morris_on_a_plane():
    report = nf.sensitivity(
        lambda a, b, c: 2 * a - b, inputs={"a": (0, 1), "b": (0, 5), "c": (0, 1)}, method="morris"
    )
    assert column(report, "morris", "mu") == pytest.approx([2, -5, 0])
    assert column(report, "morris", "sigma") == pytest.approx([0, 0, 0], abs=1e-9)
    assert list(report.importance) == ["b", "a", "c"]


def test_morris_on_a_product_whose_effects_are_the_other_input_s_levels():
    found = nf.sensitivity(lambda a, b: a * b, inputs=UNIT, method="morris", trajectories=4000).morris
    sd = np.std([0, 1 / 3, 2 / 3, 1])
    assert_allclose(
        [found.mu, found.mu_star.estimate, found.sigma], [[0.5] * 2, [0.5] * 2, [sd] * 2], atol=0.02
    )
    assert_allclose(found.mu_star.ci_high - found.mu, 1.96 * sd / 4000**0.5, rtol=0.03)


def test_a_named_model_is_its_own_folder_s_and_prints_nothing_into_the_json(tmp_path, cli):
    path = list(sys.path)
    for name, slope in (("one", 2), ("two", 5)):
        (folder := tmp_path / name).mkdir()
        files = {
            "spec.toml": 'call = "twin:f"\n[inputs]\na = 1',
            "twin.py": "def f(a):\n    from part import k\n    print('solving')\n    return k * a",
            "part.py": f"with open('k.txt') as file:\n    k = {slope} * float(file.read())",
            "k.txt": "10",
        }
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        found = cli("sensitivity", folder / "spec.toml", "--json").json()
        assert found["oat"][0]["absolute"] == pytest.approx(10 * slope)
    assert sys.path == path


def test_a_random_model_shares_its_seeds():
    def model(a, b, seed):
        return 2 * a + np.random.default_rng(seed).normal()

    report = nf.sensitivity(model, inputs=UNIT, samples=1024)
    assert column(report, "oat", "absolute_low") == pytest.approx([2, 0], abs=1e-9)
    assert column(report, "indices", "total") == pytest.approx([0.25, 0], abs=0.03)


def test_unseeded_noise_is_a_doubt():
    rng = np.random.default_rng(0)
    report = nf.sensitivity(lambda a, b: a + rng.normal(), inputs=UNIT, method="oat")
    assert "unseeded" in kinds(report)
    assert column(report, "oat", "absolute_low")[1] < 0 < column(report, "oat", "absolute_high")[1]


def test_every_way_to_give_a_model(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    source = "def area(w):\n    return {'y': w * w, 'z': 0}\nif __name__ == '__main__':\n"
    source += "    import sys\n    print(area(float(sys.argv[1]))['y'])\n"
    (tmp_path / "square_plot.py").write_text(source, encoding="utf-8")
    (tmp_path / "spec.toml").write_text('call = "square_plot:area"\n[inputs]\nw = 3', encoding="utf-8")
    for arguments in (
        ["square_plot:area", "--inputs", "w=3"],
        ["square_plot.py:area", "--inputs", "w=3", "--workers", "2"],
        [f'"{sys.executable}" -S square_plot.py {{w}}', "--inputs", "w=3"],
        ["spec.toml"],
    ):
        assert cli("sensitivity", *arguments, "--value", "y", "--json").json()["oat"][0][
            "absolute"
        ] == pytest.approx(6)
    assert "y or z" in cli("sensitivity", "spec.toml").err


@pytest.mark.parametrize("model", ["marker:f", "spec.toml", f"{sys.executable} marker.py {{a}}", print])
def test_tables_only_runs_nothing(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "marker.py").write_text("open('ran', 'w').close()", encoding="utf-8")
    (tmp_path / "spec.toml").write_text('call = "marker:f"\n[inputs]\na = 1', encoding="utf-8")
    with pytest.raises(nf.InputError):
        nf.sensitivity(model, inputs={"a": 1}, tables_only=True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("model", "keywords", "cause"),
    [
        (ishigami, {}, "range or a base value"),
        (ishigami, {"inputs": "a=2:1"}, '"a" cannot be "2:1"'),
        (ishigami, {"inputs": "a=1,b=1,c=1", "method": "sobol"}, "need ranges"),
        (ishigami, {"inputs": "a=0,b=1,c=1"}, "is zero"),
        (ishigami, {"inputs": CIRCLE, "base": "a=9"}, "outside its range"),
        (ishigami, {"inputs": CIRCLE, "samples": 10**8}, "limit"),
        (ishigami, {"inputs": UNIT}, "missing 1 required"),
        (lambda a, b: math.log(a), {"inputs": UNIT}, "at a = 0 and b = 0.5.*ValueError"),
        (lambda a, b: math.nan, {"inputs": UNIT}, "failed at"),
        (lambda a, b: "text", {"inputs": UNIT}, "failed at"),
        (lambda a, b: 1.0, {"inputs": UNIT, "samples": 64}, "never changes"),
        (lambda a, b: 1.0, {"inputs": UNIT, "vectorized": True}, "cannot take arrays"),
        ("no_such_module:f", {"inputs": UNIT}, "no_such_module"),
        ("solve {a}", {"inputs": UNIT}, "never receives b"),
    ],
)
def test_bad_input_names_its_cause(model, keywords, cause):
    with pytest.raises(nf.InputError, match=cause):
        nf.sensitivity(model, **keywords)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_report(lang):
    methods = "oat,morris,sobol,monte-carlo"
    report = nf.sensitivity(ishigami, inputs=CIRCLE, vectorized=True, method=methods, lang=lang)
    assert len(str(report).splitlines()) <= 40
    assert report.tables.keys() == {"indices", "morris", "coefficients", "propagation", "inputs"}
    assert {"tornado", "response_curves"} <= set(report.figures)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_morris_effects_follow_the_output_s_unit(unit):
    def effects(scale):
        found = nf.sensitivity(lambda a, b: scale * a * b, inputs="a=0:1,b=0:2", method="morris").morris
        return np.array([found.mu_star.estimate, found.sigma]) / scale

    assert_allclose(effects(unit), effects(1.0))
