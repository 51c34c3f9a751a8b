"""How large is the difference? Each function gives an estimate with its confidence interval."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.stats.anova import anova_blocks, anova_oneway
from nofluke.stats.means import difference_moments, pooled_sd
from nofluke.stats.method import listed
from nofluke.stats.numerics import f_sf, find_root, normal_isf, quiet, ratio, t_isf, tail_area
from nofluke.stats.paired_ranks import SignedRanks, Zeros, signed_ranks
from nofluke.stats.placements import Placements, placements
from nofluke.stats.rank_anova import friedman, kruskal_wallis
from nofluke.stats.ranks import BlockRanks, PooledRanks, block_ranks, pooled_ranks
from nofluke.stats.results import Array, Estimate, TestResult, Values
from nofluke.stats.samples import Sample, moments

# Past these, the noncentral distributions are slow to sum and their large-sample forms are good to 5 digits.
_LARGE_T = 1e3
_LARGE_NONCENTRALITY = 1e6


def _both_ends(like: Values, low: float, high: float) -> Array:
    return np.array([low, high]).reshape(2, *[1] * np.ndim(like))


def _noncentral_guess(t: Values, df: Values, below: Array) -> Array:
    """t times a quantile of the scale estimate, widened by the noise of the numerator."""
    middle, end = (np.sqrt(special.chdtri(df, p) / df) for p in (0.5, below))
    z = special.ndtri(below)
    return t * middle - np.copysign(np.hypot(t * (end - middle), z), z)


def _noncentral_t_limits(t: Values, df: Values, area: float) -> Array:
    """The noncentralities that leave `area` above t and below it."""
    below = _both_ends(t, 1 - area, area)
    size, z = np.abs(t), special.ndtri(below)
    guess = _noncentral_guess(size, df, below)
    start = np.where(size < _LARGE_T, guess, np.nan)
    reach = 0.05 * np.sqrt(1 + size**2 / (2 * df))
    root = find_root(
        lambda x: special.ndtri(special.nctdtr(df, x, size)) - z, start - reach, start + reach, 1e-10
    )
    limits = np.where(size < _LARGE_T, root, guess)
    return np.where(t < 0, -limits[::-1], limits)


def standardised(d: Values, size: Values, df: Values, conf_level: float, unbiased: bool) -> Estimate:
    """An effect with its noncentral t interval, where `d` times the root of `size` is a t statistic."""
    low, high = _noncentral_t_limits(d * np.sqrt(size), df, tail_area(conf_level)) / np.sqrt(size)
    factor = np.where(df > 1, special.poch((df - 1) / 2, 0.5) / np.sqrt(df / 2), np.nan) if unbiased else 1
    return Estimate(factor * d, factor * low, factor * high)


def _independent(x: Sample, y: Sample, conf_level: float, unbiased: bool) -> Estimate:
    x, y = moments(x), moments(y)
    d = ratio(x.minus(y), pooled_sd(x, y))
    return standardised(d, 1 / (1 / x.n + 1 / y.n), x.n + y.n - 2, conf_level, unbiased)


def _paired(x: ArrayLike, y: ArrayLike, conf_level: float, unbiased: bool) -> Estimate:
    found = difference_moments(x, y)
    return standardised(ratio(found.mean, found.sd), found.n, found.n - 1, conf_level, unbiased)


@listed("effect", "independent", "d", "cohen1988")
@quiet
def cohens_d(x: Sample, y: Sample, *, conf_level: float = 0.95) -> Estimate:
    """The difference of means, x - y, in pooled standard deviations."""
    return _independent(x, y, conf_level, unbiased=False)


@listed("effect", "independent", "g", "hedges1981")
@quiet
def hedges_g(x: Sample, y: Sample, *, conf_level: float = 0.95) -> Estimate:
    """Cohen's d without its small-sample bias."""
    return _independent(x, y, conf_level, unbiased=True)


@listed("effect", "paired", "d_z", "cohen1988")
@quiet
def cohens_dz(x: ArrayLike, y: ArrayLike, *, conf_level: float = 0.95) -> Estimate:
    """The mean of the paired differences, in their standard deviations."""
    return _paired(x, y, conf_level, unbiased=False)


@listed("effect", "paired", "g_z", "hedges1981")
@quiet
def hedges_gz(x: ArrayLike, y: ArrayLike, *, conf_level: float = 0.95) -> Estimate:
    """Cohen's dz without its small-sample bias."""
    return _paired(x, y, conf_level, unbiased=True)


def _score_interval(balance: Values, trials: Values, critical: Values) -> Estimate:
    """Wilson's interval for wins less losses, as a share of `trials`. It stays within -1 and 1."""
    weight = critical**2 / trials
    half = np.sqrt(weight * (1 - balance**2 + weight))
    return Estimate(
        balance,
        np.maximum((balance - half) / (1 + weight), -1),
        np.minimum((balance + half) / (1 + weight), 1),
    )


@listed("effect", "independent", "r", "cureton1956", ranks=True, key="rank_biserial")
@listed("effect", "independent", "δ", "cliff1993", ranks=True)
@quiet
def cliffs_delta(
    x: ArrayLike | Placements, y: ArrayLike | None = None, *, conf_level: float = 0.95
) -> Estimate:
    """P(x > y) - P(x < y), which is also the rank-biserial correlation, with Cliff's asymmetric interval."""
    found = placements(x, y)
    delta, (error, df) = found.balance, found.error
    trials = np.where(error > 0, (1 - delta**2) / error**2, np.minimum(found.n, found.m))
    area = tail_area(conf_level)
    return _score_interval(delta, trials, np.where(error > 0, t_isf(area, df), normal_isf(area)))


@listed("effect", "independent", "A_12", "vargha2000", ranks=True)
def a12(x: ArrayLike | Placements, y: ArrayLike | None = None, *, conf_level: float = 0.95) -> Estimate:
    """Vargha and Delaney's A12: P(x > y) + P(x = y) / 2."""
    delta = cliffs_delta(x, y, conf_level=conf_level)
    return Estimate((delta.estimate + 1) / 2, (delta.ci_low + 1) / 2, (delta.ci_high + 1) / 2)


@listed("effect", "paired", "r", "kerby2014", ranks=True)
@quiet
def rank_biserial_paired(
    x: ArrayLike | SignedRanks, y: ArrayLike | None = None, *, zeros: Zeros = "drop", conf_level: float = 0.95
) -> Estimate:
    """The positive less the negative signed ranks of x - y, as a share of all; with a score interval."""
    excess, total, squares = signed_ranks(x, y).sums(zeros)
    trials = np.where(total > 0, total**2 / squares, 1e-30)
    return _score_interval(ratio(excess, total), trials, normal_isf(tail_area(conf_level)))


def _explained(estimate: Values, f: Values, df1: Values, df2: Values, conf_level: float) -> Estimate:
    """A share of variance, with the interval from the noncentral F distribution, widened to hold it."""
    area = tail_area(conf_level)
    below = _both_ends(f, 1 - area, area)
    z, large, positive = special.ndtri(below), f * df1 > _LARGE_NONCENTRALITY, f_sf(f, df1, df2) < 1 - below

    def miss(x: Array) -> Array:
        """Nearly linear in x, the root of the noncentrality plus df1, and continued so below 0."""
        past = np.maximum(x, np.sqrt(df1))
        return special.ndtri(special.ncfdtr(df1, df2, np.abs(past**2 - df1), f)) + (past - x) - z

    guess = _noncentral_guess(np.sqrt(f * df1), df2, below)
    start = np.where(positive & ~large, guess, np.nan)
    root = np.where(large, guess, find_root(miss, start - 0.1, start + 0.1, 1e-8))
    noncentrality = np.where(positive, np.maximum(root**2 - df1, 0), 0 * f)
    low, high = 1 / (1 + (df1 + df2 + 1) / noncentrality)
    return Estimate(
        estimate, np.where(np.isinf(f), np.nan, np.minimum(low, estimate)), np.maximum(high, estimate)
    )


def _from_anova(
    test: TestResult, share: Callable[..., Values], conf_level: float, floor: bool = True
) -> Estimate:
    f, (df1, df2) = test.statistic, test.df
    estimate = share(f, df1, df2)
    return _explained(np.maximum(estimate, 0) if floor else estimate, f, df1, df2, conf_level)


def _eta(f: Values, df1: Values, df2: Values) -> Values:
    return 1 / (1 + df2 / (f * df1))


@listed("effect", "independent", "η²", "cohen1988")
@quiet
def eta_squared(*groups: Sample, conf_level: float = 0.95, floor_at_zero: bool = True) -> Estimate:
    """The share of the sample's variance that lies between groups. It overstates the population's."""
    return _from_anova(anova_oneway(*groups), _eta, conf_level, floor_at_zero)


@listed("effect", "independent", "ω²", "hays1963")
@quiet
def omega_squared(*groups: Sample, conf_level: float = 0.95, floor_at_zero: bool = True) -> Estimate:
    """Hays's estimate of the share of variance between groups, with less bias than eta squared."""
    test = anova_oneway(*groups)
    return _from_anova(test, lambda f, df1, df2: (f - 1) / (f + (df2 + 1) / df1), conf_level, floor_at_zero)


@listed("effect", "independent", "ε²", "kelley1935")
@quiet
def epsilon_squared(*groups: Sample, conf_level: float = 0.95, floor_at_zero: bool = True) -> Estimate:
    """Kelley's estimate of the share of variance between groups: the adjusted R squared."""
    test = anova_oneway(*groups)
    return _from_anova(test, lambda f, df1, df2: (f - 1) / (f + df2 / df1), conf_level, floor_at_zero)


@listed("effect", "paired", "η²_p", "cohen1988")
@quiet
def partial_eta_squared(*groups: ArrayLike, conf_level: float = 0.95) -> Estimate:
    """The share of the variance within blocks that lies between groups."""
    return _from_anova(anova_blocks(*groups), _eta, conf_level)


def _from_ranks(share: Values, df1: int, df2: int, conf_level: float) -> Estimate:
    """The interval treats the ranks as normal data, so it is approximate."""
    share = np.minimum(share, 1)
    return _explained(share, share * df2 / ((1 - share) * df1), df1, df2, conf_level)


@listed("effect", "independent", "ε²", "kelley1935", ranks=True)
@quiet
def rank_epsilon_squared(*groups: ArrayLike | PooledRanks, conf_level: float = 0.95) -> Estimate:
    """The share of the variance of the ranks that lies between groups: H / (N - 1)."""
    ranked = pooled_ranks(*groups)
    k, total = len(ranked.sizes), int(ranked.sizes.sum())
    return _from_ranks(
        kruskal_wallis(ranked, exact=False).statistic / (total - 1), k - 1, total - k, conf_level
    )


@listed("effect", "paired", "W", "kendall1939", ranks=True)
@quiet
def kendalls_w(
    *groups: ArrayLike | BlockRanks, tie_correction: bool = True, conf_level: float = 0.95
) -> Estimate:
    """How far the blocks agree on the order of the groups, from 0 to 1."""
    ranked = block_ranks(*groups)
    k, n = ranked.ranks.shape[-2:]
    chi2 = friedman(ranked, exact=False, tie_correction=tie_correction).statistic
    found = _from_ranks(chi2 / (n * (k - 1)), k - 1, (k - 1) * (n - 1), conf_level)
    # Within blocks the total is fixed, so the limits are measured against the residual that was observed.
    w = found.estimate
    low, high = (
        limit / (1 - limit) * (1 - w) * np.divide(n, n - 1) for limit in (found.ci_low, found.ci_high)
    )
    return Estimate(w, np.minimum(low, w), np.fmin(np.maximum(high, w), 1))
