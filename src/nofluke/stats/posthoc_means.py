"""Which means differ? Each function compares all pairs, or each group with the one at index `control`."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.anova import Term, anova_oneway, fit_blocks, within_groups
from nofluke.stats.means import welch_error
from nofluke.stats.method import listed
from nofluke.stats.numerics import (
    directed,
    f_isf,
    f_sf,
    gather,
    interval,
    quiet,
    ratio,
    row_offsets,
    sides,
    t_isf,
    t_pvalue,
    tail_area,
)
from nofluke.stats.results import Alternative, Array, PairsResult, Unsuitable, Values
from nofluke.stats.samples import Moments, Sample, as_table, group_moments, pair_indices
from nofluke.stats.studentized import (
    control_distribution,
    critical_value,
    range_distribution,
    range_quantiles,
    studentized_range_sf,
    trend_distribution,
)

_ROOT_2 = np.sqrt(2)
_MOST_DOSES = 20


class _Contrasts(NamedTuple):
    """Differences of means, on the last axis."""

    k: int
    a: Array
    b: Array
    estimate: Array
    error: Array
    df: Values

    @property
    def t(self) -> Array:
        return ratio(self.estimate, self.error)

    def result(
        self, adjusted: Array, critical: Values, alternative: Alternative = "two-sided", scale: float = 1
    ) -> PairsResult:
        """`critical` is the t at which the intervals end, and the statistic is `scale` times t."""
        t = self.t
        equal = (self.error == 0) & (t == 0)
        own = np.where(equal, 1.0, t_pvalue(t, self.df, alternative))
        low, high = interval(self.estimate, np.where(np.isnan(t), np.nan, critical * self.error), alternative)
        adjusted = np.where(equal, 1.0, np.minimum(adjusted, 1))
        df, direction = self.df + np.zeros(t.shape), np.sign(self.estimate)
        return PairsResult(
            self.a, self.b, t * scale, own, adjusted, direction, df, "distribution", self.estimate, low, high
        )


def _pooled(groups: Moments, control: int | None, residual: Term | None = None) -> _Contrasts:
    k, residual = groups.mean.shape[-1], residual or within_groups(groups)
    a, b = pair_indices(k, control)
    first, second = groups.pick(a), groups.pick(b)
    error = residual.sd[..., None] * np.sqrt(1 / first.n + 1 / second.n)
    return _Contrasts(k, a, b, first.minus(second), error, np.asarray(residual.df, dtype=float)[..., None])


def _by_range(pairs: _Contrasts, conf_level: float) -> PairsResult:
    null, area = range_distribution(pairs.k), 2 * tail_area(conf_level)
    one_df = pairs.df.size == 1
    critical = (
        critical_value(null, area, pairs.df.item())
        if one_df
        else range_quantiles(area, pairs.k, pairs.df) / _ROOT_2
    )
    return pairs.result(null.sf(np.abs(pairs.t), pairs.df), critical, scale=_ROOT_2)


@listed("posthoc", "independent", "q", "tukey1949 kramer1956", follow_up="anova_oneway", key="tukey_kramer")
@listed("posthoc", "independent", "q", "tukey1949", follow_up="anova_oneway")
@quiet
def tukey(*groups: Sample, control: int | None = None, conf_level: float = 0.95) -> PairsResult:
    """Tukey's honestly significant difference, in Kramer's form where sizes differ. The statistic is q."""
    return _by_range(_pooled(group_moments(groups), control), conf_level)


@listed("posthoc", "paired", "q", "tukey1949", follow_up="anova_blocks")
@quiet
def tukey_blocks(*groups: ArrayLike, control: int | None = None, conf_level: float = 0.95) -> PairsResult:
    """Tukey's test on the residual error of the blocked ANOVA."""
    table = as_table(groups)
    means, _, residual = fit_blocks(table)
    return _by_range(
        _pooled(group_moments((Moments(means, 0, table.shape[-1]),)), control, residual), conf_level
    )


@listed("posthoc", "independent", "q", "games1976", follow_up="welch_anova")
@quiet
def games_howell(*groups: Sample, control: int | None = None, conf_level: float = 0.95) -> PairsResult:
    """Tukey's test with Welch's error and degrees of freedom for each pair. The statistic is q."""
    found = group_moments(groups)
    k = found.mean.shape[-1]
    a, b = pair_indices(k, control)
    first, second = found.pick(a), found.pick(b)
    return _by_range(_Contrasts(k, a, b, first.minus(second), *welch_error(first, second)), conf_level)


@listed("posthoc", "independent", "t", "fisher1935", family_wise=False, follow_up="anova_oneway")
@quiet
def fisher_lsd(
    *groups: Sample,
    control: int | None = None,
    alternative: Alternative = "two-sided",
    conf_level: float = 0.95,
) -> PairsResult:
    """Fisher's protected least significant difference: plain t tests, which count only if ANOVA rejects.

    It does not control the family-wise error beyond three groups, and its intervals are not simultaneous.
    """
    found = group_moments(groups)
    pairs = _pooled(found, control)
    adjusted = np.maximum(t_pvalue(pairs.t, pairs.df, alternative), anova_oneway(found).pvalue[..., None])
    return pairs.result(adjusted, t_isf(tail_area(conf_level, alternative), pairs.df), alternative)


@listed("posthoc", "independent", "t", "dunn1961", follow_up="anova_oneway")
@quiet
def bonferroni_dunn(
    *groups: Sample,
    control: int | None = None,
    alternative: Alternative = "two-sided",
    conf_level: float = 0.95,
) -> PairsResult:
    """t tests on the pooled error, with Bonferroni's correction."""
    pairs = _pooled(group_moments(groups), control)
    critical = t_isf(tail_area(conf_level, alternative) / len(pairs.a), pairs.df)
    return pairs.result(len(pairs.a) * t_pvalue(pairs.t, pairs.df, alternative), critical, alternative)


@listed("posthoc", "independent", "t", "scheffe1953", follow_up="anova_oneway")
@quiet
def scheffe(*groups: Sample, control: int | None = None, conf_level: float = 0.95) -> PairsResult:
    """Scheffé's test, which holds for every contrast at once and so is conservative for pairs."""
    pairs = _pooled(group_moments(groups), control)
    df1 = pairs.k - 1
    critical = np.sqrt(df1 * f_isf(2 * tail_area(conf_level), df1, pairs.df))
    return pairs.result(f_sf(pairs.t**2 / df1, df1, pairs.df), critical)


def _shared_sizes(groups: Moments) -> Array:
    sizes = groups.n.reshape(-1, groups.n.shape[-1])
    if (sizes != sizes[0]).any():
        raise ValueError("every slice of the batch needs the same group sizes")
    return sizes[0]


@listed("posthoc", "independent", "t", "dunnett1955", follow_up="anova_oneway")
@quiet
def dunnett(
    *groups: Sample, control: int | None = 0, alternative: Alternative = "two-sided", conf_level: float = 0.95
) -> PairsResult:
    """Dunnett's test of each group against a control, by default the first. Nothing in it is random."""
    found = group_moments(groups)
    pairs, sizes = _pooled(found, control or 0), _shared_sizes(found)
    loadings = np.sqrt(sizes[pairs.a] / (sizes[pairs.a] + sizes[pairs.b]))
    null = control_distribution(tuple(sorted(loadings.tolist())), alternative == "two-sided")
    critical = critical_value(null, 2 * tail_area(conf_level), float(sizes.sum() - pairs.k))
    return pairs.result(null.sf(directed(pairs.t, alternative), pairs.df), critical, alternative)


def _rising_fit(x: Array) -> Array:
    """The least-squares fit that never falls: at i, max over u <= i of min over v >= i of mean(x[u..v])."""
    fit = np.full(x.shape, -np.inf)
    for u in range(x.shape[-1]):
        means = x[..., u:].cumsum(-1) / np.arange(1, x.shape[-1] - u + 1)
        fit[..., u:] = np.maximum(fit[..., u:], np.minimum.accumulate(means[..., ::-1], -1)[..., ::-1])
    return fit


@listed("posthoc", "independent", "t", "williams1971", follow_up="anova_oneway")
@quiet
def williams(
    *groups: Sample, control: int | None = 0, alternative: Alternative = "greater", alpha: float = 0.05
) -> PairsResult:
    """Williams's test of doses against a control, for a response that only rises or only falls with dose.

    The groups have equal sizes, and those besides the control come in order of dose. `pvalue` is each
    step's, from the highest dose down; `extras["critical"]` is each step's critical value at `alpha`.
    """
    found = group_moments(groups)
    pairs, sizes = _pooled(found, control or 0), _shared_sizes(found)
    if np.ptp(sizes):
        raise Unsuitable("unequal_sizes", "williams needs groups of equal size; use dunnett")
    if pairs.k - 1 > _MOST_DOSES:
        raise Unsuitable(
            "many_doses", f"williams takes up to {_MOST_DOSES} doses; use dunnett", most=_MOST_DOSES
        )
    rising, falling = _rising_fit(pairs.estimate), -_rising_fit(-pairs.estimate)
    up = (
        rising[..., -1:] >= -falling[..., -1:] if alternative == "two-sided" else directed(1, alternative) > 0
    )
    fit = np.where(up, rising, falling)
    t = ratio(fit, pairs.error)
    nulls = [trend_distribution(doses) for doses in range(1, pairs.k)]
    df, toward = float(sizes.sum() - pairs.k), np.where(up, t, -t)
    own = sides(alternative) * np.stack([null.sf(toward[..., i], df) for i, null in enumerate(nulls)], -1)
    own = np.where((pairs.error == 0) & (t == 0), 1.0, np.minimum(own, 1))
    adjusted = np.maximum.accumulate(own[..., ::-1], -1)[..., ::-1]
    critical = np.array([critical_value(null, alpha / sides(alternative), df) for null in nulls])
    return PairsResult(
        pairs.a,
        pairs.b,
        t,
        own,
        adjusted,
        np.sign(fit),
        df + 0 * own,
        estimate=fit,
        extras={"critical": critical},
    )


def _multiple_range(groups: Moments, unequal_n: str, duncan: bool) -> PairsResult:
    if unequal_n not in ("pair", "harmonic"):
        raise ValueError(f"unequal_n must be 'pair' or 'harmonic', not {unequal_n!r}")
    residual, k = within_groups(groups), groups.mean.shape[-1]
    if unequal_n == "harmonic":
        groups = groups._replace(n=k / (1 / groups.n).sum(-1, keepdims=True) + 0 * groups.n)
    pairs = _pooled(groups, None, residual)
    # Equal means share their places, so that the order in which they were given does not matter.
    means = groups.mean[..., None]
    first, last = (means > means.swapaxes(-2, -1)).sum(-1), (means >= means.swapaxes(-2, -1)).sum(-1) - 1
    low = np.minimum(first[..., pairs.a], first[..., pairs.b])
    high = np.maximum(np.maximum(last[..., pairs.a], last[..., pairs.b]), low + 1).clip(max=k - 1)
    own = studentized_range_sf(
        _ROOT_2 * np.abs(pairs.t), np.maximum(high - low + 1, 2), np.maximum(pairs.df, 1)
    )
    if duncan:
        own = -np.expm1(np.log1p(-own) / np.maximum(high - low, 1))
    result = pairs.result(_largest_enclosing(own, low * k + high, k), np.nan, scale=_ROOT_2)
    return replace(result, pvalue=own, ci_low=None, ci_high=None)


def _largest_enclosing(pvalues: Array, cells: Array, k: int) -> Array:
    """No pair differs inside a range that does not. `cells` is k times its lower place plus its higher."""
    grid = np.zeros((*pvalues.shape[:-1], k, k))
    flat = grid.reshape(*pvalues.shape[:-1], k * k)
    np.maximum.at(grid.reshape(-1), cells + row_offsets(flat), pvalues)
    grid = np.maximum.accumulate(np.maximum.accumulate(grid, -2)[..., ::-1], -1)[..., ::-1]
    return gather(grid.reshape(flat.shape), cells)


@listed("posthoc", "independent", "q", "newman1939 keuls1952", family_wise=False, follow_up="anova_oneway")
@quiet
def snk(*groups: Sample, unequal_n: Literal["pair", "harmonic"] = "pair") -> PairsResult:
    """The Student-Newman-Keuls test. It does not control the family-wise error beyond three groups.

    `pvalue` is for the pair's own range of means, and the adjusted one is the largest of any range around it.
    Unequal sizes count as the harmonic mean of each `pair`, or of all groups.
    """
    return _multiple_range(group_moments(groups), unequal_n, duncan=False)


@listed("posthoc", "independent", "q", "duncan1955", family_wise=False, follow_up="anova_oneway")
@quiet
def duncan(*groups: Sample, unequal_n: Literal["pair", "harmonic"] = "harmonic") -> PairsResult:
    """Duncan's multiple range test: `snk` with a laxer level for longer ranges. No family-wise control."""
    return _multiple_range(group_moments(groups), unequal_n, duncan=True)
