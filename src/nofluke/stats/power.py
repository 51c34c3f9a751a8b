"""The chance that a test finds a true effect in normal data, and the sizes that make it likely.

`n` counts the runs of each group, or the pairs or blocks. `d` is a difference of means in standard deviations
(of the differences, for pairs), and `f` the standard deviation of the group means, in those of a run.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from nofluke.stats.numerics import directed, f_isf, find_root, normal_isf, quiet, sides, t_isf
from nofluke.stats.rank_anova import friedman, kruskal_wallis
from nofluke.stats.rank_sum_null import rank_sum_quantile
from nofluke.stats.results import Alternative, Array, Values
from nofluke.stats.signed_rank import signed_rank_quantile

LARGEST_SIZE = 10**8
LARGEST_EFFECT = 100.0
_EXACT_SIZE = 30  # beyond, rank tests are taken to reject at their normal approximation
_SIMULATED_RUNS, _TRIALS = 300, 2000


class SampleSize(NamedTuple):
    n: int | None  # None where not even LARGEST_SIZE is enough
    power: float


def _either_side(
    one_side: Callable[[Values, float], Values], d: Values, alternative: Alternative, alpha: float
) -> Values:
    """`one_side(d, level)` is the power of the test that looks for a positive d."""
    toward, level = directed(d, alternative), alpha / sides(alternative)
    return one_side(toward, level) + (one_side(-toward, level) if alternative == "two-sided" else 0)


def _t_power(shift: Values, df: Values, alternative: Alternative, alpha: float) -> Values:
    def one_side(shift: Values, level: float) -> Values:
        # SciPy gives NaN where the chance is beyond its reach of 0 or of 1.
        chance = special.nctdtr(df, -shift, -t_isf(level, df))
        return np.where(np.isnan(chance) & (df > 0), np.heaviside(shift, 0), chance)[()]

    return _either_side(one_side, shift, alternative, alpha)


@quiet
def power_t(
    n: Values, d: Values, *, paired: bool = False, alternative: Alternative = "two-sided", alpha: float = 0.05
) -> Values:
    """The exact power of Student's or the paired t test."""
    if paired:
        return _t_power(d * np.sqrt(n), n - 1.0, alternative, alpha)
    return power_t_unequal(n, n, d, alternative=alternative, alpha=alpha)


@quiet
def power_t_unequal(
    n1: Values, n2: Values, d: Values, *, alternative: Alternative = "two-sided", alpha: float = 0.05
) -> Values:
    return _t_power(d / np.sqrt(1 / n1 + 1 / n2), n1 + n2 - 2.0, alternative, alpha)


@quiet
def power_anova(k: int, n: Values, f: Values, *, paired: bool = False, alpha: float = 0.05) -> Values:
    """The exact power of one-way or, if `paired`, blocked ANOVA on k groups."""
    df2, noncentrality = (k - paired) * (n - 1.0), np.minimum(k * n * f**2, 1e6)
    missed = special.ncfdtr(k - 1, df2, noncentrality, f_isf(alpha, k - 1, df2))
    return 1 - np.where(np.isnan(missed) & (noncentrality > 0) & (df2 > 0), 0, missed)


def _both_below(h: float, correlation: float) -> float:
    """P(Z1 < h and Z2 < h) for two standard normals."""
    return special.ndtr(h) - 2 * special.owens_t(h, np.sqrt((1 - correlation) / (1 + correlation)))


def _at_most(critical: int, largest: float, mean: float, variance: float) -> float:
    """P(T <= critical) for a count from 0 to `largest`, by the beta distribution of its mean and variance."""
    if critical < 0:
        return 0.0
    share = mean / largest
    if not 1e-9 < share < 1 - 1e-9:
        return float(share < 0.5)
    size = max(mean * (largest - mean) / variance - 1, 1e-9)
    return special.betainc(share * size, (1 - share) * size, (critical + 0.5) / largest)


@quiet
def power_rank_sum(n: int, d: float, *, alternative: Alternative = "two-sided", alpha: float = 0.05) -> float:
    """The power of the exact rank-sum test, from its critical value and the exact moments of U."""

    def one_side(d: float, level: float) -> float:
        loss, two_losses = special.ndtr(-d / np.sqrt(2)), _both_below(-d / np.sqrt(2), 0.5)
        variance = n * n * (loss * (1 - loss) + 2 * (n - 1) * (two_losses - loss**2))
        critical = rank_sum_quantile(n, n, level * (1 + 1e-9), exact=n <= _EXACT_SIZE) - 1
        return _at_most(critical, n * n, n * n * loss, variance)

    return _either_side(one_side, d, alternative, alpha)


@quiet
def power_signed_rank(
    n: int, d: float, *, alternative: Alternative = "two-sided", alpha: float = 0.05
) -> float:
    """The power of the exact signed-rank test, from its critical value and the statistic's exact moments."""

    def one_side(d: float, level: float) -> float:
        # The negative rank sum counts the differences, and the sums of two, that fall below 0.
        one, two, pairs = special.ndtr(-d), special.ndtr(-d * np.sqrt(2)), n * (n - 1) / 2
        variance = n * one * (1 - one) + pairs * (2 * (one - two) ** 2 + 3 * two * (1 - two))
        variance += 2 * pairs * (n - 2) * (_both_below(-d * np.sqrt(2), 0.5) - two**2)
        critical = signed_rank_quantile(n, level * (1 + 1e-9), exact=n <= _EXACT_SIZE) - 1
        return _at_most(critical, n + pairs, n * one + pairs * two, variance)

    return _either_side(one_side, d, alternative, alpha)


@quiet
def power_sign(n: int, d: float, *, alternative: Alternative = "two-sided", alpha: float = 0.05) -> float:
    """The exact power of the sign test."""

    def one_side(d: float, level: float) -> float:
        near = int(n / 2 - normal_isf(level) * np.sqrt(n) / 2)
        losses = np.arange(max(near - 20, 0), min(max(near, 0) + 20, n))
        significant = losses[special.betainc(n - losses, losses + 1, 0.5) <= level * (1 + 1e-9)]
        return (
            special.betainc(n - significant[-1], significant[-1] + 1, special.ndtr(d))
            if significant.size
            else 0.0
        )

    return _either_side(one_side, d, alternative, alpha)


def _evenly_spaced(k: int, f: float) -> Array:
    return np.arange(k) * f / np.sqrt((k * k - 1) / 12)


def rank_share(k: int, f: float, paired: bool) -> float:
    """The share of the ranks' variance that lies between k groups with evenly spaced means."""
    beats = special.ndtr(_evenly_spaced(k, f) / np.sqrt(2)) - 0.5
    below = beats.cumsum()  # each group's expected wins over those below it, less a half each
    return ((below - below[::-1]) ** 2).mean() / ((k * k - paired) / 12)


@quiet
def power_rank_anova(
    k: int, n: int, f: float, *, paired: bool = False, alpha: float = 0.05, seed: int = 0
) -> float:
    """The power of the Kruskal-Wallis or, if `paired`, Friedman test, for evenly spaced means.

    Small designs are simulated. For larger ones it is the power of ANOVA on the ranks.
    """
    if k == 2:
        return power_sign(n, f * np.sqrt(2), alpha=alpha) if paired else power_rank_sum(n, 2 * f, alpha=alpha)
    if n <= _EXACT_SIZE and k * n <= _SIMULATED_RUNS:
        noise = np.random.default_rng(seed).standard_normal((n, k, _TRIALS)).T
        test = friedman if paired else kruskal_wallis
        return float((test(noise + _evenly_spaced(k, f)[:, None]).pvalue <= alpha).mean())
    share = rank_share(k, f, paired)
    return power_anova(
        k, n, np.sqrt(share / max(1 - share, 1e-12) * (1 - paired / k)), paired=paired, alpha=alpha
    )


def smallest_size(power_at: Callable[[int], float], target: float) -> SampleSize:
    """The least n that reaches the target. Exact tests gain power in a sawtooth, so n + 1 may fall short."""
    low, high = 1, 2
    while not power_at(high) >= target:
        if high >= LARGEST_SIZE:
            return SampleSize(None, float(power_at(high)))
        low, high = high, min(2 * high, LARGEST_SIZE)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if power_at(middle) >= target else (middle, high)
    least = next(n for n in range(max(high - 8, 2), high + 1) if power_at(n) >= target)
    return SampleSize(least, float(power_at(least)))


def smallest_effect(power_at: Callable[[float], float], target: float) -> float:
    """The effect at which the power reaches the target; infinite where none is large enough."""
    high = 1.0
    while high > 1e-9 and power_at(high / 2) >= target:
        high /= 2
    while not power_at(high) >= target:
        if high > LARGEST_EFFECT:
            return np.inf
        high *= 2
    return float(find_root(lambda effect: np.asarray(power_at(float(effect))) - target, high / 2, high, 1e-9))


def sample_size_t(
    d: float,
    power: float = 0.8,
    *,
    paired: bool = False,
    alternative: Alternative = "two-sided",
    alpha: float = 0.05,
) -> SampleSize:
    return smallest_size(partial(power_t, d=d, paired=paired, alternative=alternative, alpha=alpha), power)


def sample_size_anova(
    k: int, f: float, power: float = 0.8, *, paired: bool = False, alpha: float = 0.05
) -> SampleSize:
    return smallest_size(partial(power_anova, k, f=f, paired=paired, alpha=alpha), power)
