"""What must hold on any data."""

import importlib.util
import itertools

import numpy as np
import polars as pl
import pytest
from support import ROOT

import nofluke as nf


def study(seed):
    """A long table of a random shape, with ties, gaps and differences near the edge of significance."""
    rng = np.random.default_rng(seed)
    groups, runs = rng.integers(2, 6), rng.choice([1, 9, 20])
    problems = 12 if runs == 1 else rng.choice([1, 1, 9])
    values = rng.normal(
        np.arange(groups)[:, None] * 0.5, rng.choice([0.5, 1], (groups, 1)), (problems, groups, runs)
    )
    values = np.round([values, np.exp(values), np.maximum(values, 0)][seed % 3], rng.choice([1, 4]))
    keys = itertools.product(range(problems), range(groups), range(runs))
    rows = [(f"f{p}", f"g{g}", r, values[p, g, r]) for p, g, r in keys if rng.random() > 0.01]
    return pl.DataFrame(rows, ["problem", "algorithm", "seed" if seed % 2 else "run", "value"], orient="row")


def winners(frame, better="low", renamed=None):
    report, name = nf.compare(frame, better=better), lambda each: (renamed or {}).get(each, each)
    return {
        (level, frozenset(map(name, (pair.a, pair.b)))): (pair.verdict, name(pair.winner(better)))
        for level, pairs in [("", report.pairs), *((each.name, each.pairs) for each in report.problems)]
        for pair in pairs
    }


@pytest.mark.parametrize("seed", range(36))
def test_no_verdict_depends_on_order_names_scale_or_sign(seed):
    frame = study(seed)
    expected = winners(frame)
    names = {f"g{index}": name for index, name in enumerate(["z", "NA", "1.10", "粒子群", "a b"])}
    assert winners(frame.sample(fraction=1, shuffle=True, seed=seed)) == expected
    renamed = frame.with_columns(pl.col("algorithm").replace(names))
    assert winners(renamed, renamed={new: old for old, new in names.items()}) == expected
    for factor in (1e-200, 0.37, 1e150):
        assert winners(frame.with_columns(pl.col("value") * factor)) == expected
    assert winners(frame.with_columns(-pl.col("value")), "high") == expected


@pytest.mark.parametrize("seed", range(36))
def test_letters_and_bars_never_join_a_pair_that_differs(seed):
    report = nf.compare(study(seed))
    letters = {group.name: set(group.letters) for group in report.groups}
    differing = {frozenset((pair.a, pair.b)) for pair in report.pairs if pair.verdict == "differs"}
    for a, b in itertools.combinations(letters, 2):
        assert bool(letters[a] & letters[b]) != ({a, b} in differing)
    for figure in report.document.figures():
        for clique in getattr(figure.panels[0], "cliques", ()):
            joined = {figure.panels[0].names[index] for index in clique}
            assert not any(pair <= joined for pair in differing)


@pytest.fixture(scope="module")
def simulation():
    spec = importlib.util.spec_from_file_location("error_rates", ROOT / "benchmarks" / "error_rates.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("index", [4, 6, 8, 21, 27, 34])
def test_false_winners_stay_rare_where_the_textbook_fails(simulation, index):
    # Two standard errors above the promised 6%, at this number of trials.
    assert simulation.rate(simulation.by_default, simulation.NULLS[index], 600) <= 0.079


@pytest.mark.parametrize("index", [3, 8])
def test_power_is_near_the_t_tests(simulation, index):
    ours, theirs = (
        simulation.rate(f, simulation.POWERS[index], 400)
        for f in (simulation.by_default, simulation.by_t_test)
    )
    assert ours >= 0.95 * theirs


@pytest.mark.parametrize("gap", [1.0, 1.2, "ends"])
def test_seven_of_eight_runs_in_one_cluster_is_no_win(gap):
    # The two clusters are equally likely, so this happens by chance 7% of the time.
    many = np.random.default_rng(0).normal(size=100)
    few = np.r_[[1.0] * 7, -1] * (9 if gap == "ends" else gap) + np.arange(8) / 1000
    data = {"few": few, "many": many} if gap != "ends" else {"few": few.clip(-1, 1), "many": many.clip(-1, 1)}
    assert nf.compare(data, test="mann_whitney").pairs[0].verdict == "differs"
    assert nf.compare(data).pairs[0].verdict == "not_shown"
