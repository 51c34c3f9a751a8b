"""Several groups, compared by ranks."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats import enumeration
from nofluke.stats.counting import how_obtained, within_budget
from nofluke.stats.enumeration import EXACT_BUDGET, EXACT_LIMIT, Tail
from nofluke.stats.method import listed
from nofluke.stats.numerics import ROUND_OFF, chi2_sf, f_sf, normal_sf, quiet, ratio, subtract
from nofluke.stats.ranks import (
    BlockRanks,
    PooledRanks,
    block_ranks,
    by_pattern,
    midranks,
    pooled_ranks,
    rank_squares,
)
from nofluke.stats.results import Array, TestResult, Values
from nofluke.stats.samples import as_table


def _exact_where_cheap(
    pvalue: Values,
    observed: Values,
    scores: Callable[[], Array],
    work: Callable[[bool], float],
    tail: Callable[[Array], Tail],
    exact: bool | None,
) -> tuple[Values, Values]:
    """The p-values with counted ones in their place, and how each was obtained.

    `scores()` gives each slice's doubled ranks in a standard order, `tail` their null distribution, and
    `work(halves)` its cost, where `halves` says whether ties have made some ranks half numbers.
    """
    shape = np.shape(pvalue)
    if not (np.size(pvalue) and within_budget(work(False), exact, EXACT_BUDGET, EXACT_LIMIT)):
        return pvalue, "approximate"
    pvalue, patterns = np.array(pvalue), scores().astype(np.int64, order="C")
    patterns = patterns.reshape(-1, *patterns.shape[len(shape) :])
    flat = patterns.reshape(len(patterns), -1)
    counted = within_budget(
        np.where(np.ptp(flat % 2, 1), work(True), work(False)), exact, EXACT_BUDGET, EXACT_LIMIT
    )
    for example, rows in by_pattern(flat.view(f"S{flat[0].nbytes}")[:, 0], among=counted):
        pvalue.reshape(-1)[rows] = tail(patterns[example]).at(np.ravel(observed)[rows])
    return pvalue, how_obtained(counted.reshape(shape))


@listed("omnibus", "independent", "H", "kruskal1952", ranks=True, follow_up="dunn")
@quiet
def kruskal_wallis(*groups: ArrayLike | PooledRanks, exact: bool | None = None) -> TestResult:
    """Do some of the independent groups tend to lie above others? H is corrected for ties."""
    ranks, sums, sizes = found = pooled_ranks(*groups)
    between, total = (sums**2 / sizes).sum(-1), ranks.shape[-1]
    h, ascending = (total - 1) * ratio(between, np.vecdot(ranks, ranks)), tuple(sorted(sizes.tolist()))
    pvalue, obtained = _exact_where_cheap(
        chi2_sf(h, len(sizes) - 1),
        4 * between,
        lambda: np.sort(2 * ranks, -1),
        lambda halves: enumeration.group_work(ascending, halves),
        lambda scores: enumeration.group_tail(tuple(scores.tolist()), ascending),
        exact,
    )
    return TestResult(h, pvalue, (len(sizes) - 1,), obtained, extras={"mean_ranks": found.means})


def _block_scores(ranks: Array) -> Array:
    """Each block's doubled ranks, ascending, as (..., block, group)."""
    return np.sort(2 * ranks.swapaxes(-2, -1), -1)


def _as_key(blocks: Array) -> tuple[tuple[int, ...], ...]:
    return tuple(sorted(map(tuple, blocks.tolist())))


def _friedman(ranks: Array, tie_correction: bool, exact: bool | None) -> TestResult:
    k, n = ranks.shape[-2:]
    sums = ranks.sum(-1)
    between = np.vecdot(sums, sums)
    chi2 = ratio((k - 1) * between, rank_squares(ranks, tie_correction))
    pvalue, obtained = _exact_where_cheap(
        chi2_sf(chi2, k - 1),
        4 * between,
        lambda: _block_scores(ranks),
        lambda halves: enumeration.block_work(k, n, halves),
        lambda blocks: enumeration.block_tail(_as_key(blocks)),
        exact,
    )
    return TestResult(chi2, pvalue, (k - 1,), obtained, extras={"mean_ranks": sums / n + (k + 1) / 2})


@listed("omnibus", "paired", "χ²", "friedman1937", ranks=True, follow_up="nemenyi_friedman")
@quiet
def friedman(
    *groups: ArrayLike | BlockRanks, exact: bool | None = None, tie_correction: bool = True
) -> TestResult:
    """Do some groups tend to rank above others within the blocks (positions on the last axis)?"""
    return _friedman(block_ranks(*groups).ranks, tie_correction, exact)


def _rank_f_test(f: Values, unanimous: Values, ranks: Array, extras: dict[str, Values]) -> TestResult:
    """Where all blocks agree F is infinite, and p is the exact chance of such agreement."""
    k, n = ranks.shape[-2:]
    f = np.where(unanimous, np.inf, f) if n > 1 else np.full(np.shape(f), np.nan)
    pvalue = np.array(f_sf(f, k - 1, (k - 1) * (n - 1)))
    for index in map(tuple, np.argwhere(np.isinf(f))):
        orders = enumeration.count_orderings(tuple(ranks[index][:, 0].tolist()))
        pvalue[index] = (1 / orders) ** (n - 1)
    return TestResult(f, pvalue, (k - 1, (k - 1) * (n - 1)), how_obtained(np.isinf(f)), extras=extras)


@listed("omnibus", "paired", "F", "friedman1937 iman1980", ranks=True, follow_up="nemenyi_friedman")
@quiet
def iman_davenport(*groups: ArrayLike | BlockRanks, tie_correction: bool = True) -> TestResult:
    """Friedman's statistic, `extras["chi2"]`, turned into an F, which is less conservative."""
    ranks = block_ranks(*groups).ranks
    k, n = ranks.shape[-2:]
    plain = _friedman(ranks, tie_correction, exact=False)
    left = n * (k - 1) - plain.statistic
    extras = {"chi2": plain.statistic, "mean_ranks": plain.extras["mean_ranks"]}
    return _rank_f_test((n - 1) * plain.statistic / left, left <= 0, ranks, extras)


@listed("omnibus", "paired", "F", "quade1979", ranks=True, follow_up="wilcoxon_signed_rank")
@quiet
def quade(*groups: ArrayLike) -> TestResult:
    """Like Friedman's test, with each block weighted by the rank of its range. Blocks need one scale."""
    table = as_table(groups)
    ranges, slack = subtract(table.max(-2), table.min(-2))
    ranks = block_ranks(table).ranks
    scores = ranks * midranks(ranges, slack=slack)[..., None, :]
    n, sums = table.shape[-1], scores.sum(-1)
    between = np.vecdot(sums, sums) / n
    left = ((scores - sums[..., None] / n) ** 2).sum((-2, -1))
    return _rank_f_test(ratio((n - 1) * between, left), (left == 0) & (between > 0), ranks, {})


@listed("omnibus", "paired", "χ²", "hodges1962", ranks=True, follow_up="wilcoxon_signed_rank")
@quiet
def aligned_ranks(*groups: ArrayLike) -> TestResult:
    """Ranks all values together, after taking away each block's mean. Blocks need one scale.

    Undefined where a value is infinite.
    """
    table = as_table(groups)
    k, n = table.shape[-2:]
    finite = np.asarray(np.isfinite(table).all((-2, -1)))
    table = np.where(finite[..., None, None], table, 0)
    within, _ = subtract(table, table[..., :1, :])
    aligned = (within - within.mean(-2, keepdims=True)).reshape(*finite.shape, k * n)
    slack = ROUND_OFF * np.abs(table).max(-2) * within.any(-2)
    ranks = midranks(aligned, slack=np.tile(slack, k)).reshape(table.shape)
    ranks -= ranks.mean(-2, keepdims=True)
    sums = ranks.sum(-1)
    chi2 = np.where(finite, (k - 1) * ratio(np.vecdot(sums, sums), (ranks**2).sum((-2, -1))), np.nan)
    return TestResult(chi2, chi2_sf(chi2, k - 1), (k - 1,), "approximate")


@listed("omnibus", "paired", "L", "page1963", ranks=True, follow_up="wilcoxon_signed_rank")
@quiet
def page(
    *groups: ArrayLike,
    alternative: Literal["increasing", "decreasing", "two-sided", "greater", "less"] = "increasing",
    exact: bool | None = None,
    continuity: bool = False,
    tie_correction: bool = True,
) -> TestResult:
    """Do the groups rise (`increasing`, `greater`) or fall in the order given, within the blocks?"""
    signs = {"increasing": 1, "greater": 1, "decreasing": -1, "less": -1, "two-sided": 0}
    if alternative not in signs:
        raise ValueError(f"alternative must be one of {', '.join(signs)}")
    ranks = block_ranks(*groups).ranks
    k, n = ranks.shape[-2:]
    excess = ranks.sum(-1) @ np.arange(k)
    toward = signs[alternative] * excess if signs[alternative] else np.abs(excess)
    sd = np.sqrt(rank_squares(ranks, tie_correction) * k * (k + 1) / 12)
    z = np.where(sd > 0, (toward - continuity / 2) / sd, 0.0)
    pvalue, obtained = _exact_where_cheap(
        np.where(ranks.any((-2, -1)), normal_sf(z), 1.0),
        2 * toward,
        lambda: _block_scores(ranks),
        lambda _: enumeration.trend_work(k, n),
        lambda blocks: enumeration.trend_tail(_as_key(blocks)),
        exact,
    )
    pvalue = np.minimum(pvalue * (1 if signs[alternative] else 2), 1)
    statistic = excess + n * k * (k + 1) ** 2 / 4
    return TestResult(statistic, pvalue, (), obtained, np.sign(excess), extras={"z": z})
