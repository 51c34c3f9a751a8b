"""The test at every step: against SciPy, against enumeration, and by simulation."""

import runpy
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats
from support import ROOT

from nofluke.stats.curve_ranks import Runs
from nofluke.stats.leads import leads

SIMULATION = runpy.run_path(str(ROOT / "benchmarks" / "error_rates_curves.py"))
Setting, lead_rate = SIMULATION["Setting"], SIMULATION["lead_rate"]


def walks(seed, *sizes, steps=40):
    rng = np.random.default_rng(seed)
    return [rng.normal(0.15 * index, 1, (n, steps)).cumsum(axis=1).round() for index, n in enumerate(sizes)]


@pytest.mark.parametrize("sizes", [(5, 9), (80, 80), (81, 4), (150, 120)])
def test_balances_are_centred_midranks(sizes):
    x, y = walks(0, *sizes)
    x[0, 5:], x[1, 9:], y[0, 7:], y[1] = np.inf, np.inf, np.inf, -np.inf
    first, second = Runs.of(x, 1e-14), Runs.of(y, 1e-14)
    among = first.balances(second)
    pooled = np.vstack([among[0] + first.own_balances, among[1] + second.own_balances])
    assert np.array_equal(pooled, 2 * stats.rankdata(np.vstack([x, y]), axis=0) - (sum(sizes) + 1))


@pytest.mark.parametrize("runs", [12, 100])
def test_round_off_is_a_tie(runs):
    groups = [np.full((runs, 3), 0.3), np.full((runs, 3), 0.1 + 0.2)]
    assert (leads(groups, [(0, 1)], round_off=1e-14).pvalue_adjusted == 1).all()
    assert (leads(groups, [(0, 1)]).pvalue_adjusted < 0.001).all()


def test_no_step_is_more_significant_than_by_its_own_rank_sum_test():
    x, y = walks(1, 14, 19)
    plain = stats.mannwhitneyu(x, y, use_continuity=False, method="asymptotic")
    z = stats.norm.isf(plain.pvalue / 2) * np.sign(plain.statistic - 14 * 19 / 2)
    ours = leads([x, y], [(0, 1)]).statistic[0]
    assert np.all(np.abs(ours) <= np.abs(z) + 1e-9) and np.all(ours * z >= 0)
    assert np.abs(ours).max() > 0.9 * np.abs(z).max()


def test_pvalues_are_those_of_all_relabellings():
    x, y = walks(2, 6, 7, steps=8)
    ranks = stats.zscore(stats.rankdata(np.vstack([x, y]), axis=0), ddof=1) / np.sqrt(6 * 7 / 13)
    maxima = np.array([np.abs(ranks[list(rows)].sum(axis=0)).max() for rows in combinations(range(13), 6)])
    result = leads([x, y], [(0, 1)])
    exact = (maxima[:, None] >= np.abs(result.statistic[0]) - 1e-9).mean(axis=0)
    assert result.pvalue_adjusted[0] == pytest.approx(exact, abs=0.025)


def test_paired_pvalues_are_those_of_all_swaps():
    x, y = walks(3, 10, 10, steps=8)
    differences = np.subtract(*np.split(stats.rankdata(np.vstack([x, y]), axis=0), 2))
    wins = np.sign(x[:, None] - y)
    influences = wins.sum(axis=0) + wins.sum(axis=1) - np.sign(x - y)  # of leaving a pair of runs out
    scores = np.hstack([differences, influences])
    signs = np.array(list(product([-1, 1], repeat=10)))
    maxima = np.abs(signs @ scores / np.linalg.norm(scores, axis=0)).max(axis=1)
    result = leads([x, y], [(0, 1)], paired=True)
    exact = (maxima[:, None] >= np.abs(result.statistic[0]) - 1e-9).mean(axis=0)
    assert result.pvalue_adjusted[0] == pytest.approx(exact, abs=0.025)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_order_sign_and_scale_change_nothing(seed, paired):
    groups = walks(seed, *([12] * 3 if paired else [9, 12, 12]))
    rng = np.random.default_rng(seed)
    shared = rng.permutation(12)
    changed = [-1e-200 * group[shared if paired else rng.permutation(len(group))] for group in groups[::-1]]
    before = leads(groups, [(0, 1), (0, 2), (1, 2)], paired=paired)
    after = leads(changed, [(0, 1), (0, 2), (1, 2)], paired=paired)
    assert np.array_equal(before.pvalue_adjusted, after.pvalue_adjusted[::-1])


def test_absent_runs_and_late_starts():
    x, y = walks(4, 10, 10)
    padded = np.vstack([np.full((2, 40), np.nan), x])
    padded[5, :6] = np.nan
    result, complete = leads([padded, y], [(0, 1)]), leads([x[:, 6:], y[:, 6:]], [(0, 1)])
    assert np.isnan(result.pvalue_adjusted[0, :6]).all()
    assert np.array_equal(result.pvalue_adjusted[:, 6:], complete.pvalue_adjusted)


def test_a_gap_does_not_shift_the_pairs():
    x, y = walks(5, 12, 12)
    kept = np.delete(np.arange(12), [2, 9])
    expected = leads([x[kept], y[kept]], [(0, 1)], paired=True)
    x[2], y[9] = np.nan, np.nan
    assert np.array_equal(leads([x, y], [(0, 1)], paired=True).statistic, expected.statistic)


def test_overlapping_folds_count_for_less():
    groups = walks(6, 10, 10)
    plain, folds = (leads(groups, [(0, 1)], paired=True, overlapping=flag) for flag in (False, True))
    t_plain, t_folds = (z * np.sqrt(9 / (10 - z**2)) for z in (plain.statistic, folds.statistic))
    assert t_folds == pytest.approx(t_plain * np.sqrt((1 / 10) / (1 / 10 + 1 / 9)))


@pytest.mark.parametrize(
    ("setting", "shape"),
    [
        (Setting((10, 10)), "random walk"),
        (Setting((10, 10), 4), "white noise"),
        (Setting((25, 25), 4), "random search"),
        (Setting((51, 51), 4), "ties"),
        (Setting((10, 30), 4), "skewed, falling"),
        (Setting((10,) * 4, 4), "random walk"),
        (Setting((25, 25), 4, paired=True), "white noise"),
    ],
    ids=str,
)
def test_false_leads_are_rare(setting, shape):
    # 6% and two standard errors. With fourfold spread, the plain permutation test gives over 10%.
    assert lead_rate(setting, shape, 400, np.random.default_rng(0)) <= 0.084


@pytest.mark.parametrize(
    ("sizes", "shape", "turns"),
    [((8, 8), "few values", False), ((8, 30), "steady order", False), ((8, 30), "random walk", True)],
)
def test_a_constant_group_makes_no_false_leads(sizes, shape, turns):
    # Without the continuity correction and the variances of nearby steps, 7% or more.
    assert lead_rate(Setting(sizes, np.inf, turns=turns), shape, 600, np.random.default_rng(0)) <= 0.05


@pytest.mark.parametrize("setting", [Setting((8, 8), np.inf), Setting((25, 25), 4, paired=True)], ids=str)
def test_false_races_are_rare(setting):
    assert SIMULATION["race_rate"](setting, "skewed", 200, np.random.default_rng(0)) <= 0.09


def test_ten_runs_find_a_real_difference():
    assert lead_rate(Setting((10, 10), shift=1.5), "random walk", 200, np.random.default_rng(0)) > 0.9
