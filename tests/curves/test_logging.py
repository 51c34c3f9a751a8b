"""How a run was logged must not make a lead."""

import runpy

import numpy as np
import polars as pl
import pytest
from support import ROOT

import nofluke as nf

SIMULATION = runpy.run_path(str(ROOT / "benchmarks" / "error_rates_curves.py"))
LOGS = SIMULATION["LOGS"]
UNEVEN = [name for name in LOGS if "improvements" not in name and "both" not in name]


def logged(every, seed=0):
    """The same algorithm twice, written down at different intervals."""
    rng = np.random.default_rng(seed)
    rows = [
        (name, run, step // interval, step, np.exp(-step / 300 + luck))
        for name, interval in zip("AB", every, strict=True)
        for run, luck in enumerate(rng.normal(0, 0.1, 20))
        for step in range(interval, 1001, interval)
    ]
    return pl.DataFrame(rows, ["algorithm", "run", "generation", "evaluations", "error"], orient="row")


def doubts(report):
    return [notice.kind for notice in report.notices if notice.doubt]


def test_groups_are_compared_at_the_evaluations_that_both_logged():
    report = nf.curves(logged((10, 100)), better="low", target=0.5)
    problem = report.problems[0]
    assert (problem.steps[problem.steps >= 100].tolist(), problem.pairs[0].leads) == (
        list(range(100, 1001, 100)),
        (),
    )
    assert "thinned" in {notice.kind for notice in report.notices}
    assert set(problem.target.groups[0].times % 100) != {0}  # running times still use every record


def simulated(logs, process="smooth", problems=10, factor=1):
    return SIMULATION["logged"](
        SIMULATION[process], LOGS[logs], problems, np.random.default_rng(0), 12, factor
    )


def differ(families):
    return SIMULATION["share_that_differ"](families)


@pytest.mark.parametrize("logs", UNEVEN)
def test_logging_makes_no_lead_and_wins_no_race(logs):
    # Carried forward, each of these logs gives a false lead or a false race on nearly every problem.
    problems = nf.curves(simulated(logs), better="low", target=0.1).problems
    assert differ(problem.pairs for problem in problems) <= 0.2
    assert differ(problem.target.pairs for problem in problems) <= 0.2


@pytest.mark.parametrize("logs", UNEVEN)
@pytest.mark.parametrize(("factor", "winner"), [(0.4, "A"), (2.5, "B")])
def test_a_real_lead_survives_any_logging(logs, factor, winner):
    frame = simulated(logs, problems=1, factor=factor)
    (problem,) = nf.curves(frame, better="low", target=0.15).problems
    assert [(lead.lower, lead.end) for lead in problem.pairs[0].leads] == [(winner, problem.steps[-1])]
    for pair in (problem.target.pairs[0], *nf.compare(frame).pairs, *nf.compare(frame, at=590).pairs):
        assert (pair.verdict, pair.lower) == ("differs", winner)


def test_a_log_of_improvements_tells_as_much_as_every_step():
    sparse = simulated("both improvements", "jumping", 1, 0.5)
    every_step = [SIMULATION["every"](1)] * 2
    full = SIMULATION["logged"](SIMULATION["jumping"], every_step, 1, np.random.default_rng(0), 12, 0.5)
    first, second = (nf.curves(frame, better="low", target=0.1).problems[0] for frame in (sparse, full))
    at_its_steps = np.isin(second.steps, first.steps)
    assert np.mean(first.pairs[0].signs == second.pairs[0].signs[at_its_steps]) > 0.95  # the draws differ
    assert first.pairs[0].leads and first.target.pairs == second.target.pairs
    assert nf.compare(sparse, at=590).pairs == nf.compare(full, at=590).pairs


def test_the_rule_for_staggered_logs_is_stated():
    assert "staggered" in {notice.kind for notice in nf.curves(logged((37, 101))).notices}
    said = [{notice.kind for notice in nf.compare(logged((10, 100)), at=at).notices} for at in (150, 200)]
    assert ["staggered" in kinds for kinds in said] == [True, False]


def test_many_runs_cut_short_are_doubted():
    falling = np.random.default_rng(0).exponential(size=(2, 20, 50)).cumsum(axis=-1)[..., ::-1].copy()
    falling[0, :19, 20:] = np.nan
    assert "cut_short" in doubts(nf.curves({"a": falling[0], "b": falling[1]}))


@pytest.mark.parametrize("shape", [(20, 16), (14, 25), (20, 25)])
def test_matrices_that_rise_are_maximised(tmp_path, shape):
    rng = np.random.default_rng(0)
    for name, scale in (("good", 9), ("bad", 1)):
        for dimension in (10, 30):
            np.savetxt(tmp_path / f"{name}_1_{dimension}.txt", np.sort(rng.uniform(0, scale, shape), axis=0))
    report = nf.compare(tmp_path, part=30)
    assert (report.groups[0].name, report.groups[0].n) == ("good", shape[1])
    assert report.groups[0].mean == pytest.approx(np.loadtxt(tmp_path / "good_1_30.txt")[-1].mean())
    with pytest.raises(nf.InputError, match="D = 10 or D = 30"):
        nf.compare(tmp_path, part=50)


@pytest.mark.parametrize("logs", UNEVEN)
def test_compare_finds_no_winner_in_the_logging(logs):
    for at in (None, 590, 160):
        report = nf.compare(simulated(logs), at=at)
        assert differ(problem.pairs for problem in report.problems) <= 0.2
        assert report.pairs[0].verdict != "differs"
