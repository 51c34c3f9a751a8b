"""Which groups differ in rank? Each function compares all pairs, or each group with the one at `control`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats import adjustments
from nofluke.stats.method import listed
from nofluke.stats.numerics import directed, normal_isf, normal_pvalue, quiet, ratio, sides, t_pvalue
from nofluke.stats.rank_sum import mann_whitney
from nofluke.stats.ranks import block_ranks, pooled_ranks, rank_squares
from nofluke.stats.results import Alternative, Array, PairsResult, Unsuitable, Values
from nofluke.stats.samples import as_groups, pair_indices
from nofluke.stats.studentized import control_distribution, critical_value, range_distribution

_ROOT_2 = np.sqrt(2)


class _RankGaps(NamedTuple):
    """Differences of mean ranks and their null standard errors, on the last axis."""

    a: Array
    b: Array
    gap: Array
    error: Array
    mean_ranks: Array
    df: int = 0  # of the ranks' residual, and
    unexplained: Values = None  # its mean square, as a share of the null variance

    def result(
        self, statistic: Array, own: Array, adjusted: Array, df: Values = None, **extras: Values
    ) -> PairsResult:
        extras["mean_ranks"] = self.mean_ranks
        return PairsResult(
            self.a,
            self.b,
            statistic,
            own,
            adjusted,
            np.sign(self.gap),
            df,
            "approximate",
            self.gap,
            extras=extras,
        )

    def by_normal(self, alternative: Alternative, adjust: str, **extras: Values) -> PairsResult:
        z = ratio(self.gap, self.error)
        own = np.where(self.error == 0, 1.0, normal_pvalue(z, alternative))
        return self.result(z, own, self.adjusted(own, adjust), **extras)

    def by_t(self, alternative: Alternative, adjust: str) -> PairsResult:
        t = ratio(self.gap, self.error * np.sqrt(self.unexplained)[..., None])
        own = np.where(self.error == 0, 1.0, t_pvalue(t, self.df, alternative))
        return self.result(t, own, self.adjusted(own, adjust), np.full(t.shape, self.df))

    def by_range(self, **extras: Values) -> PairsResult:
        z = ratio(self.gap, self.error)
        adjusted = range_distribution(self.mean_ranks.shape[-1]).sf(np.abs(z), np.inf)
        return self.result(_ROOT_2 * z, normal_pvalue(z), adjusted, **extras)

    def adjusted(self, own: Array, adjust: str) -> Array:
        k = self.mean_ranks.shape[-1]
        if adjust in ("shaffer", "bergmann_hommel") and len(self.a) < k * (k - 1) // 2:
            raise Unsuitable("some_pairs", f"{adjust} needs all pairs, not a control")
        return adjustments.adjust(own, adjust)


def _among_all(groups: tuple[ArrayLike, ...], control: int | None, tie_correction: bool) -> _RankGaps:
    ranks, sums, sizes = pooled_ranks(*groups)
    total, k, means = ranks.shape[-1], len(sizes), sums / sizes
    a, b = pair_indices(k, control)
    squares = np.vecdot(ranks, ranks) if tie_correction else np.full(sums.shape[:-1], (total**3 - total) / 12)
    error = np.sqrt(squares[..., None] / (total - 1) * (1 / sizes[a] + 1 / sizes[b]))
    residuals = ranks - means.repeat(sizes, -1)
    unexplained = ratio(np.vecdot(residuals, residuals) * (total - 1), squares * (total - k))
    return _RankGaps(
        a, b, means[..., a] - means[..., b], error, means + (total + 1) / 2, total - k, unexplained
    )


def _within_blocks(groups: tuple[ArrayLike, ...], control: int | None, tie_correction: bool) -> _RankGaps:
    ranks = block_ranks(*groups).ranks
    k, n = ranks.shape[-2:]
    a, b = pair_indices(k, control)
    sums, squares = ranks.sum(-1), rank_squares(ranks, tie_correction)
    error = np.sqrt(2 * squares[..., None] / (k - 1)) / n + np.zeros(len(a))
    unexplained = ratio(n * squares - np.vecdot(sums, sums), squares * (n - 1))
    gap = (sums[..., a] - sums[..., b]) / n
    return _RankGaps(a, b, gap, error, sums / n + (k + 1) / 2, (k - 1) * (n - 1), unexplained)


@listed("posthoc", "independent", "q", "nemenyi1963", ranks=True, follow_up="kruskal_wallis")
@quiet
def nemenyi_kruskal(
    *groups: ArrayLike, control: int | None = None, tie_correction: bool = False
) -> PairsResult:
    """Nemenyi's test on mean ranks among all runs, by the studentized range. The statistic is q."""
    return _among_all(groups, control, tie_correction).by_range()


@listed("posthoc", "independent", "z", "dunn1964", ranks=True, follow_up="kruskal_wallis")
@quiet
def dunn(
    *groups: ArrayLike,
    control: int | None = None,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
) -> PairsResult:
    """Dunn's z test on mean ranks among all runs, corrected for ties."""
    return _among_all(groups, control, True).by_normal(alternative, adjust)


@listed("posthoc", "independent", "t", "conover1999", ranks=True, follow_up="kruskal_wallis")
@quiet
def conover_kruskal(
    *groups: ArrayLike,
    control: int | None = None,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
) -> PairsResult:
    """Conover and Iman's t test on mean ranks among all runs."""
    return _among_all(groups, control, True).by_t(alternative, adjust)


@listed("posthoc", "paired", "q", "nemenyi1963 demsar2006", ranks=True, follow_up="friedman")
@quiet
def nemenyi_friedman(
    *groups: ArrayLike, control: int | None = None, tie_correction: bool = False, alpha: float = 0.05
) -> PairsResult:
    """Nemenyi's test on mean ranks within blocks; `extras["critical_difference"]` is at level `alpha`."""
    gaps = _within_blocks(groups, control, tie_correction)
    critical = critical_value(range_distribution(gaps.mean_ranks.shape[-1]), alpha, np.inf)
    return gaps.by_range(critical_difference=critical * gaps.error[..., 0])


@listed("posthoc", "paired", "z", "demsar2006 garcia2008", ranks=True, follow_up="friedman")
@quiet
def friedman_z(
    *groups: ArrayLike,
    control: int | None = None,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
    tie_correction: bool = False,
) -> PairsResult:
    """The z test on mean ranks within blocks, with any adjustment, as García and Herrera use it."""
    return _within_blocks(groups, control, tie_correction).by_normal(alternative, adjust)


@listed("posthoc", "paired", "z", "dunn1961 demsar2006", ranks=True, follow_up="friedman")
@quiet
def bonferroni_dunn_friedman(
    *groups: ArrayLike,
    control: int | None = 0,
    alternative: Alternative = "two-sided",
    tie_correction: bool = False,
    alpha: float = 0.05,
) -> PairsResult:
    """`friedman_z` against a control with Bonferroni's correction, and a critical difference."""
    gaps = _within_blocks(groups, control or 0, tie_correction)
    critical = normal_isf(alpha / sides(alternative) / len(gaps.a))
    return gaps.by_normal(alternative, "bonferroni", critical_difference=critical * gaps.error[..., 0])


@listed("posthoc", "paired", "t", "conover1999", ranks=True, follow_up="friedman")
@quiet
def conover_friedman(
    *groups: ArrayLike,
    control: int | None = None,
    alternative: Alternative = "two-sided",
    adjust: str = "holm",
) -> PairsResult:
    """Conover's t test on mean ranks within blocks. Undefined where all blocks agree."""
    return _within_blocks(groups, control, True).by_t(alternative, adjust)


def _rank_sum_scores(groups: list[Array], a: Array, b: Array, continuity: bool) -> Array:
    """The z of each pair's own rank-sum test, from one batch for each pair of sizes."""
    sizes = np.array([group.shape[-1] for group in groups])
    z = np.empty((*groups[0].shape[:-1], len(a)))
    for first in np.unique(a):
        for size in np.unique(sizes[b[a == first]]):
            chosen = (a == first) & (sizes[b] == size)
            others = np.stack([groups[index] for index in b[chosen]], -2)
            test = mann_whitney(groups[first][..., None, :], others, exact=False)
            excess = np.abs(test.statistic - sizes[first] * size / 2)
            z[..., chosen] = test.extras["z"] * (1 - continuity * 0.5 / np.maximum(excess, 0.5))
    return z


@listed("posthoc", "independent", "z", "steel1959", ranks=True, follow_up="kruskal_wallis")
@quiet
def steel(
    *groups: ArrayLike,
    control: int | None = 0,
    alternative: Alternative = "two-sided",
    continuity: bool = False,
) -> PairsResult:
    """Steel's test: rank-sum tests against a control, allowing for their correlation."""
    arrays = as_groups(groups)
    a, b = pair_indices(len(arrays), control or 0)
    sizes = np.array([group.shape[-1] for group in arrays])
    loadings = np.sqrt(sizes[a] / (sizes[a] + sizes[b] + 1))
    null = control_distribution(tuple(sorted(loadings.tolist())), alternative == "two-sided")
    z = _rank_sum_scores(arrays, a, b, continuity)
    adjusted = null.sf(directed(z, alternative), np.inf)
    return PairsResult(a, b, z, normal_pvalue(z, alternative), adjusted, np.sign(z), obtained="approximate")


@listed("posthoc", "independent", "q", "steel1960", ranks=True, follow_up="kruskal_wallis")
@quiet
def steel_dwass(*groups: ArrayLike, control: int | None = None, continuity: bool = False) -> PairsResult:
    """The Steel-Dwass test: each pair's own rank-sum test, by the studentized range. The statistic is q."""
    arrays = as_groups(groups)
    a, b = pair_indices(len(arrays), control)
    z = _rank_sum_scores(arrays, a, b, continuity)
    adjusted = range_distribution(len(arrays)).sf(np.abs(z), np.inf)
    return PairsResult(a, b, _ROOT_2 * z, normal_pvalue(z), adjusted, np.sign(z), obtained="approximate")
