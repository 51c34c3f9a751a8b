"""Do groups spread equally, and which power would make them?"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.stats.anova import anova_oneway, within_groups
from nofluke.stats.method import listed
from nofluke.stats.numerics import ascending, centred, chi2_sf, find_root, quiet, tail_area
from nofluke.stats.results import Array, Estimate, TestResult, Values
from nofluke.stats.samples import Sample, as_groups, as_table, group_moments

_LARGEST_POWER = 10


def _from_median(x: Array) -> Array:
    ordered, n = ascending(x), x.shape[-1]
    deviations = ordered - ordered[..., n // 2, None]
    deviations -= deviations[..., (n - 1) // 2, None] / 2
    return deviations


@listed("assumption", "independent", "F", "brown1974")
@quiet
def levene(*groups: ArrayLike, center: Literal["median", "mean"] = "median") -> TestResult:
    """ANOVA of each run's distance from its group's centre. The median is Brown and Forsythe's choice."""
    if center not in ("median", "mean"):
        raise ValueError(f"center must be 'median' or 'mean', not {center!r}")

    def distances(x: Array) -> Array:
        away = _from_median(x) if center == "median" else centred(x)[0]
        return np.fmin(np.abs(away, out=away), np.inf, out=away)  # infinite values leave NaN

    is_table = len(groups) == 1 and isinstance(groups[0], np.ndarray)
    found = group_moments(
        (distances(as_table(groups)) if is_table else [*map(distances, as_groups(groups))],)
    )
    result = anova_oneway(found._replace(sd=np.where(found.sd < 1e-14 * found.mean, 0, found.sd)))
    return TestResult(result.statistic, result.pvalue, result.df, "approximate")


@listed("assumption", "independent", "χ²", "bartlett1937")
@quiet
def bartlett(*groups: Sample) -> TestResult:
    """Bartlett's test of equal variances, which needs normal data. Undefined where one group is constant."""
    found = group_moments(groups)
    k, df, pooled = found.mean.shape[-1], found.n - 1, within_groups(found)
    correction = 1 + ((1 / df).sum(-1) - 1 / pooled.df) / (3 * (k - 1))
    chi2 = 2 * np.vecdot(df, np.log(pooled.sd[..., None]) - np.log(found.sd)) / correction
    chi2 = np.where(pooled.sd == 0, 0.0, np.where(np.isinf(chi2), np.nan, np.maximum(chi2, 0)))
    return TestResult(chi2, chi2_sf(chi2, k - 1), (k - 1,), "approximate")


@listed("assumption", "independent", "λ", "box1964")
@quiet
def box_cox(*groups: ArrayLike, conf_level: float = 0.95) -> Estimate:
    """The power that makes positive values most nearly normal, with one spread and a mean for each group.

    The estimate lies within -10 and 10, and a limit of its likelihood-ratio interval beyond is infinite.
    `scipy.special.boxcox(x, power)` applies it.
    """
    arrays = as_groups(groups)
    if not all(np.all((x > 0) & (x < np.inf)) for x in arrays):
        raise ValueError("the Box-Cox transform needs finite values above 0")
    logs = [np.log(x) for x in arrays]
    pool = np.concatenate(logs, -1)
    logs = [each - pool.mean(-1, keepdims=True) for each in logs]

    def deviance(power: Values) -> Values:
        """Twice the negative profile log-likelihood, which is convex."""
        power = np.asarray(power)[..., None]
        log_squares = []
        for each in logs:
            # Measured from the term that the power makes largest, nothing overflows.
            top = np.where(power > 0, each.max(-1, keepdims=True), each.min(-1, keepdims=True))
            deviations, _ = centred((each - top) * special.exprel(power * (each - top)))
            log_squares.append(np.log(np.vecdot(deviations, deviations)) + 2 * (power * top)[..., 0])
        return pool.shape[-1] * np.logaddexp.reduce(log_squares)

    def slope(power: Values) -> Values:
        return (deviance(power + 1e-4) - deviance(power - 1e-4)) / (2e-4 * pool.shape[-1])

    ends = np.multiply.outer((-1, 1), np.full(pool.shape[:-1], _LARGEST_POWER))
    at_ends = slope(ends[0]), slope(ends[1])
    inside = np.where(at_ends[0] * at_ends[1] < 0, 1, np.nan)
    best = np.where(at_ends[0] >= 0, ends[0], find_root(slope, ends[0] * inside, ends[1] * inside, 1e-10))
    best = np.where(at_ends[1] <= 0, ends[1], best)
    level = deviance(best) + special.chdtri(1, 2 * tail_area(conf_level))
    limits = []
    for end in ends * 4:
        bounded = deviance(end) > level
        limit = find_root(lambda power: deviance(power) - level, best, np.where(bounded, end, np.nan), 1e-8)
        limits.append(np.where(bounded, limit, end * np.inf + 0 * best))
    return Estimate(best, *limits)
