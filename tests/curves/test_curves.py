"""The verb, from data to JSON and documents."""

import numpy as np
import pandas as pd
import pytest

import nofluke as nf
from nofluke.analysis.curves.result import quartiles
from nofluke.wording.inline import plain

STEPS = np.arange(1, 201)


def crossing(runs=10, seed=0):
    """The hare starts faster; the two curves meet at step 100."""
    rng = np.random.default_rng(seed)
    lines = {"hare": -1 - 0.01 * STEPS, "tortoise": -0.02 * STEPS}
    return {name: np.exp(line + rng.normal(0, 0.1, (runs, 1))) for name, line in lines.items()}


def long_form(data, **constants):
    return pd.DataFrame(
        {"algorithm": name, **constants, "run": run, "generation": step, "error": value}
        for name, runs in data.items()
        for run, curve in enumerate(runs)
        for step, value in enumerate(curve, 1)
        if not np.isnan(value)
    )


def first_pair(data, **keywords):
    return nf.curves(data, **keywords).to_dict()["problems"][0]["pairs"][0]


def kinds(report):
    return {notice.kind for notice in report.notices if notice.doubt}


@pytest.mark.parametrize("runs", [10, 25, 51])
def test_crossing_curves_show_both_leads(runs):
    early, late = first_pair(crossing(runs))["leads"]
    assert (early["lower"], early["from"], late["lower"], late["to"]) == ("hare", 1, "tortoise", 200)
    assert 70 < early["to"] < 105 and 95 < late["from"] < 130


def test_rows_in_any_order_give_the_arrays_result():
    shuffled = long_form(crossing()).sample(frac=1, random_state=1)
    assert first_pair(shuffled)["leads"] == first_pair(crossing())["leads"]


def test_ten_separated_runs_lead_among_ten_algorithms():
    rng = np.random.default_rng(0)
    data = {f"A{i}": rng.normal(size=(10, 200)).cumsum(axis=1) + 500 * i for i in range(10)}
    pairs = nf.curves(data).to_dict()["problems"][0]["pairs"]
    assert [[(lead["from"], lead["to"]) for lead in pair["leads"]] for pair in pairs] == [[(1, 200)]] * 45


def test_a_lead_ends_once_everyone_is_at_zero():
    data = crossing()
    for runs in data.values():
        runs[:, 50:] = 0
    assert [(lead["from"], lead["to"]) for lead in first_pair(data)["leads"]] == [(1, 50)]
    pair = first_pair({"a": np.zeros((10, 5)), "b": np.zeros((10, 5))})
    assert (pair["verdict"], pair["pvalue_adjusted"], pair["leads"]) == ("not_shown", 1, [])


def test_pairing_finds_what_the_seeds_hide():
    rng = np.random.default_rng(0)
    base = rng.normal(0, 100, (15, 1)) - STEPS
    data = {"a": base, "b": base + 1}
    assert not first_pair(data)["leads"]
    assert [(lead["lower"], lead["from"], lead["to"]) for lead in first_pair(data, paired=True)["leads"]] == [
        ("a", 1, 200)
    ]


def test_control_and_at():
    data = crossing() | {"snail": crossing(seed=1)["tortoise"] * 9}
    (problem,) = nf.curves(data, control="hare", at=60).to_dict()["problems"]
    assert [(pair["a"], pair["b"], pair["leads"][-1]["to"]) for pair in problem["pairs"]] == [
        ("tortoise", "hare", 60),
        ("snail", "hare", 60),
    ]
    with pytest.raises(nf.InputError, match=r"rabbit.*hare"):
        nf.curves(data, control="rabbit")


def test_dimensions_are_never_pooled():
    swapped = dict(zip(["hare", "tortoise"], reversed(crossing().values()), strict=True))
    frame = pd.concat([long_form(crossing(), problem="f", dim=10), long_form(swapped, problem="f", dim=30)])
    report = nf.curves(frame, by="dim")
    firsts = [part["problems"][0]["pairs"][0]["leads"][0]["lower"] for part in report.to_dict()["parts"]]
    assert firsts == ["hare", "tortoise"]
    assert {"marks_1", "marks_2"} <= {table.name for table in report.document.tables()}


@pytest.mark.parametrize(
    ("better", "start", "end"), [("low", "+", "−"), ("high", "−", "+"), (None, "−", "+")]
)
def test_marks_follow_the_direction(better, start, end):
    suite = {name: np.stack([runs, runs * 1000]) for name, runs in crossing().items()}
    report = nf.curves(suite, better=better, control="tortoise")
    table = next(table for table in report.document.tables() if table.name == "marks_1")
    assert [plain(column.header) for column in table.columns[1:]] == [
        str(step) for step in range(20, 201, 20)
    ]
    assert [(row[1], row[5], row[10]) for row in table.rows] == [(start, "≈", end)] * 2
    assert plain(table.note).startswith(f"+, hare is significantly {'better' if better else 'higher'}")


def test_nothing_is_called_better_without_a_direction():
    report = nf.curves(crossing())
    assert "tortoise is significantly lower than hare" in " ".join(str(report).split())
    assert "better" not in " ".join(plain(figure.caption) for figure in report.document.figures())


def test_the_figure_shows_medians_quartiles_and_leads():
    data = crossing()
    (panel,) = (
        nf.curves({name: runs**3 for name, runs in data.items()}, better="high").document.figures()[0].panels
    )
    hare = panel.series[0]
    assert np.allclose([hare.low, hare.y, hare.high], np.percentile(data["hare"] ** 3, [25, 50, 75], axis=0))
    assert panel.y.log and not panel.x.log
    assert [name for _, _, name in panel.strips[0].stretches] == ["tortoise", "hare"]


def test_quartiles_with_failed_runs():
    assert quartiles(np.array([[1.0], [2], [3], [np.inf], [np.inf]]))[:, 0].tolist() == [2, 3, np.inf]


def test_success_rate_and_expected_running_time():
    hits = {"a": [3, 5, 10, None], "b": [None] * 4}
    data = {
        name: [[float(t is None or step < t) for step in range(1, 11)] for t in own]
        for name, own in hits.items()
    }
    report = nf.curves(data, target=0.5, better="low")
    a, b = report.to_dict()["problems"][0]["target"]["groups"]
    assert (a["success_rate"], a["running_times"]) == (0.75, [3, 5, 10, None])
    assert a["expected_running_time"] == pytest.approx((3 + 5 + 10 + 10) / 3)
    assert (b["successes"], b["expected_running_time"]) == (0, None)
    ecdf = report.document.figures()[1].panels[0].series[0]
    assert dict(zip(ecdf.x, ecdf.y, strict=True)) == {1: 0, 3: 0.25, 5: 0.5, 10: 0.75}
    mirrored = nf.curves({name: -np.array(runs) for name, runs in data.items()}, target=-0.5, better="high")
    assert mirrored.to_dict()["problems"][0]["target"]["groups"] == [a, b]
    with pytest.raises(nf.InputError, match="--better"):
        nf.curves(data, target=0.5)


@pytest.mark.parametrize("at", [None, 400_000])
def test_running_times_are_exact_on_a_thinned_grid(at):
    rng = np.random.default_rng(0)
    steps = np.sort([rng.choice(10**6, 300, replace=False) + 2 for _ in range(20)])
    steps[:, 0] = 1
    rows = {"algorithm": np.repeat(["a", "b"], 3000), "run": np.repeat(range(20), 300)}
    frame = pd.DataFrame({**rows, "evaluations": steps.ravel(), "error": np.tile(np.arange(300, 0, -1), 20)})
    (problem,) = nf.curves(frame, target=180, better="low", at=at).to_dict()["problems"]
    assert problem["steps"]["count"] <= 1001
    times = [time for group in problem["target"]["groups"] for time in group["running_times"]]
    assert times == [step if step <= (at or 10**7) else None for step in steps[:, 120]]


def test_a_larger_budget_does_not_win_the_race():
    data = {"short": np.ones((10, 50)), "long": np.tile(1.0 * (STEPS < 150), (10, 1))}
    report = nf.curves(data, target=0, better="low")
    assert report.to_dict()["problems"][0]["target"]["pairs"][0]["verdict"] == "not_shown"
    assert "unequal_budgets" in kinds(report)
    (race,) = nf.curves(crossing(), target=0.08, better="low").problems[0].target.pairs
    assert (race.verdict, race.lower) == ("differs", "tortoise")


def test_three_runs_cannot_win_the_race():
    (race,) = nf.curves(crossing(3), target=0.08, better="low").problems[0].target.pairs
    assert (race.verdict, race.pvalue) == ("untestable", pytest.approx(2 / 20))


def test_each_doubt_appears_only_when_it_applies():
    def doubts_after(rows, steps, value):
        data = crossing()
        data["hare"][rows, steps] = value
        return kinds(nf.curves(data, better="low"))

    assert kinds(nf.curves(crossing())) == set()
    assert kinds(nf.curves(crossing(3))) == {"too_few_runs"}
    assert "failed_runs" in doubts_after(0, slice(90, None), np.inf)
    assert doubts_after(0, slice(90), np.nan) == {"late_start"}
    assert "cut_short" in doubts_after(0, slice(90, None), np.nan)
    noise = {name: runs**20 for name, runs in crossing().items()} | {"hare": np.outer(np.ones(10), STEPS < 9)}
    assert "round_off" in kinds(nf.curves(noise))
    assert "round_off" not in kinds(nf.curves({name: runs * 1e-30 for name, runs in crossing().items()}))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_awkward_data_makes_a_whole_report(lang):
    rng = np.random.default_rng(0)
    data = crossing()
    suite = {name: np.stack([runs, runs]) for name, runs in data.items()}
    suite["hare"][1], suite["tortoise"][0, :6, 150:] = np.nan, np.inf
    cases = [
        (data, {"paired": True}),
        ({"alone": data["hare"]}, {}),
        ({"a": data["hare"][:1], "b": data["tortoise"][:1]}, {}),
        ({f"A{i}": rng.normal(i, 1, (2, 12, 30)) for i in range(13)}, {}),
        (suite, {}),
    ]
    for arrays, keywords in cases:
        report = nf.curves(arrays, lang=lang, better="low", target=0.1, **keywords)
        assert len(str(report).splitlines()) <= 40
        assert report.document.figures()[0].panels and report.to_dict()["problems"]


def test_the_command_prints_the_same_json(cli, tmp_path):
    path = tmp_path / "runs.csv"
    long_form(crossing()).to_csv(path, index=False)
    result = cli("curves", path, "--json", "-o", tmp_path / "report.html")
    assert result.json() == nf.curves(path).to_dict()
    assert "<svg" in (page := (tmp_path / "report.html").read_text(encoding="utf-8")) or "<img" in page
