"""Counted p-values against brute force, and the approximations that take over from them."""

from collections import Counter
from itertools import combinations, permutations, product
from math import comb

import numpy as np
import pytest
from scipy import stats as scipy_stats

from nofluke import stats
from nofluke.stats.paired_ranks import without_each_pair

ALTERNATIVES = ("two-sided", "less", "greater")


def share_as_extreme(null, observed, alternative):
    """The null values are centred on 0."""
    turn = {"two-sided": np.abs, "less": np.negative, "greater": np.positive}[alternative]
    return np.mean(turn(null) >= turn(observed) - 1e-9)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_rank_sum_against_all_splits(alternative):
    rng = np.random.default_rng(0)
    for _ in range(150):
        n, m = rng.integers(1, 7, 2)
        pool = rng.integers(0, rng.choice([2, 4, 50]), n + m) * (rng.random(n + m) < rng.choice([0.4, 1]))
        ranks = scipy_stats.rankdata(pool) - (n + m + 1) / 2
        null = ranks[list(combinations(range(n + m), n))].sum(1)
        found = stats.mann_whitney(pool[:n], pool[n:], alternative=alternative)
        expected = share_as_extreme(null, null[0], alternative)
        assert found.pvalue == pytest.approx(expected)


@pytest.mark.parametrize("zeros", [0, 0.2, 0.6])
@pytest.mark.parametrize("levels", [5, 60, 10**9])
def test_rank_sum_of_middling_sizes_against_counting_in_integers(zeros, levels):
    rng = np.random.default_rng(levels)
    pool = rng.integers(1, levels, 47) * (rng.random(47) >= zeros)
    scores, ways = (2 * scipy_stats.rankdata(pool)).astype(int) - 48, Counter({(0, 0): 1})
    for score in scores.tolist():
        ways += Counter({(size + 1, total + score): n for (size, total), n in ways.items() if size < 20})
    orders = [np.argsort(pool + spread * pool.max() * rng.random(47)) for spread in (0, 0.5, 2, 50)] * 10
    batch = stats.mann_whitney(pool[orders][:, :20], pool[orders][:, 20:]).pvalue
    for order, together in zip(orders[:4], batch, strict=False):
        observed = abs(scores[order[:20]].sum())
        exact = sum(n for (size, total), n in ways.items() if size == 20 and abs(total) >= observed) / comb(
            47, 20
        )
        alone = stats.mann_whitney(pool[order[20:]], pool[order[:20]]).pvalue
        assert (alone, together) == pytest.approx((exact, exact), rel=1e-11, abs=0)


@pytest.mark.parametrize("zeros", ["drop", "pratt", "split"])
def test_leaving_each_pair_out_equals_testing_without_it(zeros):
    x, y = np.random.default_rng(0).integers(0, 6, (2, 20, 13)) / 10
    found = stats.wilcoxon_signed_rank(without_each_pair(x, y), zeros=zeros)
    for run in range(13):
        afresh = stats.wilcoxon_signed_rank(np.delete(x, run, 1), np.delete(y, run, 1), zeros=zeros)
        np.testing.assert_allclose(found.pvalue[:, run], afresh.pvalue)
        np.testing.assert_allclose(found.extras["z"][:, run], afresh.extras["z"])


@pytest.mark.parametrize("zeros", ["drop", "pratt"])
@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_signed_rank_against_all_signs(alternative, zeros):
    rng = np.random.default_rng(0)
    for _ in range(60):
        d = rng.integers(-3, 5, rng.integers(1, 10))
        kept = d[d != 0] if zeros == "drop" else d
        ranks = scipy_stats.rankdata(np.abs(kept)) * np.sign(kept)
        null = np.array(list(product((1, -1), repeat=len(kept)))) @ ranks
        found = stats.wilcoxon_signed_rank(d, 0 * d, alternative=alternative, zeros=zeros)
        expected = share_as_extreme(null, null[0], alternative)
        assert found.pvalue == pytest.approx(expected)


def test_kruskal_wallis_against_all_orders():
    rng = np.random.default_rng(0)
    for cuts in ([2, 4], [1, 4], [2, 4, 6], [1, 2, 4]):
        pool = rng.integers(0, 5, 7)
        null = scipy_stats.kruskal(*np.split(pool[list(permutations(range(7)))], cuts, 1), axis=1).statistic
        found = stats.kruskal_wallis(np.split(pool, cuts))
        assert found.pvalue == pytest.approx(np.mean(null >= null[0] - 1e-9))


def test_friedman_and_page_against_all_orders():
    rng = np.random.default_rng(0)
    for _ in range(10):
        blocks = rng.integers(0, 4, (4, 3))
        ranks = scipy_stats.rankdata(blocks, axis=1) - 2
        sums = np.array(list(product(*(permutations(block) for block in ranks)))).sum(1)
        spread, trend = (sums**2).sum(1), sums @ [1, 2, 3]
        assert stats.friedman(blocks.T).pvalue == pytest.approx(np.mean(spread >= spread[0]))
        assert stats.page(blocks.T, alternative="decreasing").pvalue == pytest.approx(
            np.mean(trend <= trend[0])
        )


def test_far_tails_keep_their_digits():
    x = np.arange(100.0)
    assert stats.mann_whitney(x, x + 100).pvalue == pytest.approx(2 / comb(200, 100), rel=1e-10, abs=0)
    assert stats.wilcoxon_signed_rank(x + 1, 0 * x).pvalue == 2.0**-99


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_a_batch_of_every_sign_pattern_against_all_flips(alternative):
    differences = np.array(list(product((-1, 1), repeat=7))) * np.arange(1, 8)
    sums = differences.sum(1)
    found = stats.wilcoxon_signed_rank(differences, np.zeros(7), alternative=alternative)
    np.testing.assert_allclose(found.pvalue, [share_as_extreme(sums, each, alternative) for each in sums])


def test_a_pvalue_of_exactly_one_twentieth_is_not_above_it():
    assert stats.mann_whitney([4, 5, 6], [1, 2, 3], alternative="greater").pvalue == 0.05


def test_usual_sizes_are_exact_and_each_slice_says_so():
    rng = np.random.default_rng(0)
    assert stats.mann_whitney(*rng.normal(size=(2, 100)).round(2)).obtained == "exact"
    assert stats.wilcoxon_signed_rank(*rng.normal(size=(2, 250)).round(2)).obtained == "exact"
    x, y = rng.normal(size=(2, 2, 1000))
    x[0, 5:] = y[0, 3:] = 0
    assert stats.mann_whitney(x, y).obtained.tolist() == ["exact", "approximate"]
    assert stats.wilcoxon_signed_rank(x, y).obtained.tolist() == ["exact", "approximate"]


@pytest.mark.parametrize(
    "test", [stats.mann_whitney, stats.wilcoxon_signed_rank, stats.kruskal_wallis, stats.friedman, stats.page]
)
def test_exact_is_refused_past_the_limit(test):
    with pytest.raises(ValueError, match="too large"):
        test(*np.random.default_rng(0).normal(size=(2, 100_000)), exact=True)


@pytest.mark.parametrize(
    ("n", "m", "ones"), [(1000, 1000, (1, 7)), (20, 5000, (3, 150)), (3000, 3000, (900, 1000))]
)
def test_rank_sum_on_two_values_is_fishers_test(n, m, ones):
    x, y = np.arange(n) < ones[0], np.arange(m) < ones[1]
    fisher = scipy_stats.fisher_exact([[ones[0], n - ones[0]], [ones[1], m - ones[1]]], "less").pvalue
    assert stats.mann_whitney(x, y, alternative="less").pvalue == pytest.approx(fisher)


def test_the_approximation_stays_right_when_nearly_all_runs_are_zero():
    rng = np.random.default_rng(0)
    pool = np.concatenate((np.zeros(19_000), rng.random(1000)))
    x, y = pool[[*range(12), -1, -2, -3]], pool[12:-3]
    ranks = scipy_stats.rankdata(pool) - 10_000.5
    null = ranks[rng.integers(0, 20_000, (200_000, 15))].sum(1)
    expected = share_as_extreme(null, ranks[[*range(12), -1, -2, -3]].sum(), "two-sided")
    assert stats.mann_whitney(x, y).obtained == "approximate"
    assert stats.mann_whitney(x, y).pvalue == pytest.approx(expected, rel=0.06)
    assert stats.mann_whitney(x, y, exact=False).pvalue < expected / 2


def test_large_batches_agree_with_scipy():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(3000, 12)), rng.normal(size=(3000, 17))
    x[6::7], y[6::7] = x[6::7].round(), y[6::7].round()
    x[1], y[1, 0], y[2, :2], x[2, 0] = 1 + 1e-12 * x[1], 1, (np.inf, -np.inf), np.inf
    x[3], y[3], x[4, 0], y[4, 0] = x[3] * 1e300, y[3] * 1e300, 0.0, -0.0
    theirs = scipy_stats.mannwhitneyu(x, y, axis=-1, method="asymptotic")
    ours = stats.mann_whitney(x, y, exact=False)
    np.testing.assert_array_equal(ours.statistic, theirs.statistic)
    np.testing.assert_allclose(ours.pvalue, theirs.pvalue, rtol=1e-12)


def test_long_rows_of_mostly_one_value_rank_as_in_scipy():
    runs = np.maximum(np.random.default_rng(0).normal(size=(2, 5000)) - 1.5, 0).round(2)
    np.testing.assert_array_equal(stats.midranks(runs), scipy_stats.rankdata(runs, axis=-1))


def test_unanimous_blocks_get_their_exact_chance():
    table = np.arange(3)[:, None] + np.arange(6) * 10
    for test in (stats.friedman, stats.iman_davenport):
        assert (test(table).pvalue, test(table).obtained) == (pytest.approx(1 / 7776), "exact")


def test_differences_tie_as_decimals_and_failures_tie_with_failures():
    found = stats.wilcoxon_signed_rank([1.6, 35.3, 1e-20, np.inf, np.inf], [1.5, 35.4, 0, np.inf, 1])
    assert (found.statistic, found.extras["negative_sum"], found.extras["n"]) == (1 + 2.5 + 4, 2.5, 4)
    assert np.isnan(stats.paired_t([0.3, 0.5, 1.3], [0.1, 0.3, 1.1]).pvalue)


@pytest.mark.parametrize("places", [0, 2, 12])
@pytest.mark.parametrize("arrange", [np.array, np.sort])
def test_long_samples_agree_with_scipy_sorted_or_not(places, arrange):
    x, y = (arrange(runs.round(places)) for runs in np.random.default_rng(0).normal(size=(2, 12_000)))
    ours, theirs = stats.mann_whitney(x, y), scipy_stats.mannwhitneyu(x, y)
    assert (ours.statistic, ours.pvalue) == (theirs.statistic, pytest.approx(theirs.pvalue, rel=0.01))
    assert stats.brunner_munzel(x, y).pvalue == pytest.approx(scipy_stats.brunnermunzel(x, y).pvalue)
    assert stats.kruskal_wallis(x, y).pvalue == pytest.approx(scipy_stats.kruskal(x, y).pvalue)


def test_long_pairs_that_mostly_tie_agree_with_scipy():
    x, y = np.maximum(np.random.default_rng(0).normal(size=(2, 3, 9000)) * 10 - 17, 0).round()
    theirs = scipy_stats.wilcoxon(x, y, axis=-1, correction=True).pvalue
    assert stats.wilcoxon_signed_rank(x, y, exact=False).pvalue == pytest.approx(theirs)
