"""What analyses make of a study's file."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from studies import query, results, write_study
from support import ROOT

import nofluke as nf
from nofluke.options.curves import CurvesOptions
from nofluke.options.reading import ExperimentOptions
from nofluke.read.experiments import read_experiments

VERSION_1 = Path(__file__).with_name("study_v1.sql")
# The solver and the settings that made it.
FIRST_SOLVER = """
def solve(algorithm, problem, seed):
    if (algorithm, problem) == ("pso", "函数 2") and seed % 2:
        raise ValueError("diverged")
    last = seed % 10 + len(algorithm)
    return {"error": [(10, 50), (20, last)], "trace": [3, 2, 1], "accuracy": 1 / last}
"""
FIRST_SETTINGS = {
    "factors": {"algorithm": ["de", "pso"], "problem": ["f1", "函数 2"]},
    "problem": ["problem"],
}


def read(path, **options):
    return read_experiments(path, ExperimentOptions(**options))


def kinds(notices):
    return {notice.kind for notice in notices}


@pytest.fixture
def first(tmp_path):
    with closing(sqlite3.connect(tmp_path / "study.db")) as db:
        db.executescript(VERSION_1.read_text(encoding="utf-8"))
    return tmp_path / "study.db"


def expected_errors(path):
    """(problem, algorithm, run), worked out from the seeds."""
    seeds = np.reshape(query(path, "SELECT seed FROM runs ORDER BY point, run"), (2, 2, 3)).swapaxes(0, 1)
    errors = seeds % 10 + np.array([2.0, 3.0])[:, None]
    errors[1, 1, seeds[1, 1] % 2 == 1] = np.inf
    assert np.isinf(errors).any()
    return errors


def test_a_version_1_study_opens_whole(first):
    (experiment,) = read(first)
    assert (experiment.groups, experiment.problems) == (("de", "pso"), ("f1", "函数 2"))
    assert (experiment.metric, experiment.better, experiment.pairing) == ("error", "low", "paired")
    np.testing.assert_array_equal(experiment.values, expected_errors(first))
    assert sorted(experiment.order.ravel()) == list(range(1, 13))
    assert (np.ceil(experiment.order / 4) == [1, 2, 3]).all()
    assert kinds(experiment.notices) >= {"failed", "other_metrics"}
    assert nf.run(first).failures[0].cause == "ValueError: diverged (solver.py, line 4)"
    (accuracy,) = read(first, value="accuracy", better="high")
    errors = expected_errors(first)
    np.testing.assert_array_equal(accuracy.values, np.where(np.isinf(errors), -np.inf, 1 / errors))


def test_a_version_1_study_resumes_with_the_same_seeds(first, tmp_path):
    assert nf.run(write_study(tmp_path, FIRST_SOLVER, runs=4, **FIRST_SETTINGS)).new == 4
    fresh = write_study(tmp_path / "fresh", FIRST_SOLVER, runs=4, **FIRST_SETTINGS)
    nf.run(fresh)
    assert results(first) == results(fresh)


def test_curves_keep_their_steps_and_a_failed_run_is_worst_throughout(first):
    (experiment,) = read_experiments(first, CurvesOptions(), traces=True)
    errors, trace = expected_errors(first)[1], experiment.traces[1]
    assert trace.steps.tolist() == [10, 20]
    np.testing.assert_array_equal(
        trace.values, np.stack([np.where(np.isinf(errors), np.inf, 50), errors], -1)
    )
    assert read(first, metric="trace", at=2)[0].values[0].tolist() == [[2] * 3] * 2
    with pytest.raises(nf.InputError, match="accuracy"):
        read_experiments(first, CurvesOptions(metric="accuracy"), traces=True)


def test_anova_puts_a_failure_one_range_beyond_the_worst_of_its_problem(first):
    errors = expected_errors(first)
    seen = errors[1][np.isfinite(errors[1])]
    errors[np.isinf(errors)] = seen.max() + np.ptp(seen)
    report = nf.anova(first, factors="algorithm,problem")
    assert report.to_dict()["levels"]["algorithm"] == pytest.approx(
        {"de": errors[:, 0].mean(), "pso": errors[:, 1].mean()}
    )
    assert "penalised" in kinds(report.notices)


def test_an_unfinished_study_is_doubted(first):
    with closing(sqlite3.connect(first)) as db, db:
        db.execute("DELETE FROM runs WHERE position > 9")
    assert "unfinished" in kinds(read(first)[0].notices) & kinds(nf.anova(first).notices)


def test_a_damaged_study_never_gives_a_traceback(first):
    content, rng = first.read_bytes(), random.Random(0)
    used = [place for place, byte in enumerate(content) if byte]
    refused = 0
    for _ in range(400):
        damaged = bytearray(content)
        damaged[rng.choice(used)] = rng.randrange(256)
        first.write_bytes(damaged)
        try:
            with np.errstate(all="ignore"):
                read_experiments(first, CurvesOptions(), traces=True)
        except nf.InputError:
            refused += 1
    assert refused > 50


@pytest.fixture(scope="module")
def tuning(tmp_path_factory):
    """Levels named like a table's summary rows, which they are not."""
    factors = {
        "fill": ["low", "high", "mean"],
        "size": [1, 2],
        "problem": ["a", "b"],
        "dim": [5, 10],
        "budget": 9,
    }

    def solve(fill, size, problem, dim, budget, seed):
        return {"low": 0, "high": 2, "mean": 1}[fill] + size + dim + seed % 100

    return nf.run(solve, factors=factors, runs=2, path=tmp_path_factory.mktemp("tuning") / "s.db").path


def test_roles_of_several_factors(tuning):
    experiments = read(tuning)
    assert [experiment.part for experiment in experiments] == ["dim = 5", "dim = 10"]
    assert experiments[0].groups[:2] == ("low, size=1", "low, size=2")
    assert experiments[0].problems == ("a", "b")
    assert (experiments[0].values - experiments[0].values[:, :1] == np.c_[[0, 1, 2, 3, 1, 2]]).all()
    chosen = read(tuning, group="Size", problem="problem,dim")
    assert (len(chosen), chosen[0].groups, chosen[0].problems[0]) == (3, ("1", "2"), "a, dim=5")
    assert read(tuning, group="problem")[0].pairing == "independent"
    with pytest.raises(nf.InputError, match="no factor sise"):
        read(tuning, group="sise")


def test_anova_reads_every_run_and_only_the_varied_factors(tuning):
    levels = nf.anova(tuning).to_dict()["levels"]
    assert set(levels) >= {"fill", "size"} and "budget" not in levels
    assert levels["fill"]["mean"] - levels["fill"]["low"] == pytest.approx(1)


def test_no_run_is_taken_for_a_summary_row(tmp_path):
    factors = {"problem": ["sort", "sum", "total"], "strategy": ["rand", "best"]}
    study = nf.run(lambda problem, strategy, seed: seed % 97, factors=factors, runs=2, path=tmp_path / "s.db")
    levels = nf.anova(study.path, factors="problem,strategy").to_dict()["levels"]
    assert {name: list(means) for name, means in levels.items()} == factors


def noisy(algorithm, seed):
    shared, own = random.Random(seed), random.Random(f"{algorithm}{seed}")
    return {
        "error": shared.gauss(0, 50) + own.gauss(algorithm == "b", 0.5),
        "cost": len(algorithm) + own.random(),
    }


def test_compare_pairs_by_seed(tmp_path):
    study = nf.run(noisy, factors={"algorithm": ["a", "b"]}, runs=20, better="low", path=tmp_path / "s.db")
    expected = stats.ttest_rel(*study.columns()["error"].reshape(2, 20)).pvalue
    assert nf.compare(study.path, test="paired_t").to_dict()["test"]["pvalue"] == pytest.approx(expected)
    assert nf.compare(study.path).to_dict()["pairs"][0]["verdict"] == "differs"
    assert read(study.path, value="seconds")[0].better == "low"


def test_two_studies_are_compared_under_their_names(tmp_path):
    paths = [tmp_path / f"{name}.db" for name in ("before", "after", "other")]
    for shift, (path, seed) in enumerate(zip(paths, (1, 1, 2), strict=True)):
        nf.run(lambda seed, shift=shift: seed % 100 + shift, runs=4, seed=seed, path=path)
    (experiment,) = read(paths[:2])
    assert (experiment.groups, experiment.pairing) == (("before", "after"), "paired")
    assert np.diff(experiment.values[0], axis=0).tolist() == [[1] * 4]
    assert read(paths[1:])[0].pairing == "independent"


def test_failures_need_a_direction_and_omissions_are_stated(tmp_path):
    def solve(x, run):
        return {"y": None if run == 1 else x + run, **({"extra": 1} if run > 2 else {}), "z": 0}

    path = nf.run(solve, factors={"x": [1, 2]}, runs=4, path=tmp_path / "s.db").path
    with pytest.raises(nf.InputError, match="--better low"):
        read(path)
    assert read(path, better="high")[0].values.tolist() == [[[-np.inf, 3, 4, 5], [-np.inf, 4, 5, 6]]]
    assert "omitted" in kinds(read(path, value="extra")[0].notices)


def test_evaluate_ranks_groups_by_their_means(tmp_path):
    path = nf.run(
        lambda system, problem, run: {"error": system * problem + run, "speed": 10 - system},
        factors={"system": [2, 1, 3], "problem": [1, 100]},
        runs=2,
        better={"error": "low", "speed": "high"},
        path=tmp_path / "s.db",
    ).path
    ranking = nf.evaluate(path, screen="none", score="sum").to_dict()["ranking"]
    assert [entry["name"] for entry in ranking] == ["1", "2", "3"]


def test_a_plan_is_run_row_by_row_and_analysed_as_designed(tmp_path, cli):
    solver = """
    import random
    def solve(A, B, C, method, seed):
        return 10 * A - B + (method == "y") + random.Random(seed).gauss(0, 0.01)
    """
    study = write_study(tmp_path, solver, {"method": ["x", "y"]}, plan="plan.csv", runs=1)
    design = ("orthogonal", "--factors", "A=1,2,3,B=1,2,3,C=1,2,3", "--replicates", 2)
    assert cli("design", *design, "-o", tmp_path / "plan.csv").status == 0
    columns = nf.run(study).columns()
    assert (len(columns["seed"]), len(set(columns["seed"]))) == (36, 18)
    result = nf.anova(study.with_suffix(".db")).to_dict()
    assert {name: result["best"][name] for name in ("A", "B", "method")} == {
        "A": "1",
        "B": "3",
        "method": "x",
    }
    (experiment,) = read(study.with_suffix(".db"))
    assert experiment.values.shape == (9, 2, 2)
    np.testing.assert_allclose(np.diff(experiment.values, axis=1), 1)


def test_a_plans_blocks_pair_its_treatments(tmp_path, cli):
    study = write_study(tmp_path, "def solve(**given): return given['seed']", {}, plan="plan.csv", runs=1)
    cli("design", "block", "--treatments", "a,b,c", "--blocks", 4, "-o", tmp_path / "plan.csv")
    columns = nf.run(study).columns()
    (experiment,) = read(study.with_suffix(".db"))
    assert (experiment.values.shape, experiment.pairing) == ((1, 3, 4), "paired")
    blocks = {frozenset(columns["value"][columns["block"] == block]) for block in columns["block"]}
    assert set(map(frozenset, experiment.values[0].T)) == blocks


def test_sensitivity_takes_the_factors_as_inputs(tmp_path):
    path = nf.run(
        lambda a, b: {"y": 10 * a + b, "twice": 20 * a + 2 * b},
        factors={"a": range(7), "b": range(7)},
        path=tmp_path / "s.db",
    ).path
    assert list(nf.sensitivity(path).importance) == ["a", "b"]


def test_the_example_goes_from_settings_to_word_in_two_commands(tmp_path, cli):
    folder = shutil.copytree(
        ROOT / "examples" / "study", tmp_path / "study", ignore=shutil.ignore_patterns("*.db")
    )
    assert cli("run", folder / "study.toml", "--workers", 2, "--json").json()["ok"] == 300
    assert cli("compare", folder / "study.db", "-o", folder / "report.docx").status == 0
    from docx import Document

    assert any(
        "dual annealing" in paragraph.text for paragraph in Document(folder / "report.docx").paragraphs
    )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_runs_own_report(first, cli, lang):
    assert "diverged" in cli("run", first, "--lang", lang, "-o", first.with_suffix(".md")).out
    assert "solver.py" in first.with_suffix(".md").read_text(encoding="utf-8")


def test_studies_with_opposite_directions_are_not_joined_silently(tmp_path):
    none, low, high = (
        nf.run(lambda seed: seed % 7, runs=3, better=better, path=tmp_path / f"{better}.db").path
        for better in (None, "low", "high")
    )
    with pytest.raises(nf.InputError, match="disagree"):
        read([low, high])
    assert read([low, high], better="high")[0].better == read([none, high])[0].better == "high"
