"""Tests of the scale values: with one common error, or with an error of each pair's own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nofluke import stats
from nofluke.stats.numerics import f_sf, t_isf, t_pvalue
from nofluke.stats.preference.fits import difference_variances, equations
from nofluke.stats.results import Floats, PairsResult, TestResult

NEGLIGIBLE = 1e-12  # a sum of squares below this share of the total is zero
SMALL_PANEL = 12
_UNEQUAL = 0.05  # the level at which variances are taken to differ


@dataclass(frozen=True)
class Inference:
    scale: Floats
    test: TestResult
    pairs: PairsResult  # in the order of `np.triu_indices`
    yardsticks: dict[float, float]  # by significance level: 0.05, 0.01 and the one asked for
    order: TestResult | None  # the advantage of going first, in the ordered forms
    raised: int = 0  # pairs whose variance was too small to trust
    overruled: tuple[str, ...] = ()  # "test" and "pairs", where their p-values are those of sign flips


def range_tests(
    scale: Floats, variances: Floats, df: int, alpha: float
) -> tuple[PairsResult, dict[float, float]]:
    """Scheffé's yardstick, from each difference's variance. Where those differ, this is Tukey-Kramer."""
    a, b = np.triu_indices(len(scale), 1)
    difference, error = scale[a] - scale[b], np.sqrt(variances / 2)
    critical = _critical_ranges(len(scale), df, alpha)
    ranges, margin = np.abs(difference) / error, critical[alpha] * error
    testable = np.isfinite(ranges).all()
    pairs = PairsResult(
        a,
        b,
        statistic=ranges,
        pvalue=t_pvalue(ranges / np.sqrt(2), df),
        pvalue_adjusted=stats.studentized_range_sf(ranges, len(scale), df) if testable else ranges,
        direction=np.sign(difference),
        estimate=difference,
        ci_low=difference - margin,
        ci_high=difference + margin,
    )
    return pairs, {level: q * np.sqrt(variances.mean() / 2) for level, q in critical.items()}


def population_tests(
    estimates: Floats, objects: int, alpha: float, *, coarse: bool = False, effective: Floats | None = None
) -> Inference:
    """Treat each subject's estimates (subject, scale values and any order effect) as one observation.

    `effective` is the number of subjects behind each difference, if they do not count equally.
    In a small panel with `coarse` grades, a pair's variance is too often tiny by accident, and gets a floor.
    """
    subjects, mean = len(estimates), estimates.mean(axis=0)
    deviations = estimates - mean
    covariance = deviations.T @ deviations / (subjects * max(subjects - 1, 1))
    df = np.full(1, subjects - 1.0) if effective is None else effective - 1
    floor = 0.5 if coarse and subjects <= SMALL_PANEL else 0
    return _own_error_tests(mean, covariance, df, objects, alpha, floor)


def divisive_objects(counts: Floats, within: Floats) -> NDArray[np.intp]:
    """The objects whose scores vary more than the rest, from each cell's count and squared deviations."""
    df = np.maximum(counts - 1, 0)
    own_ss, own_df = (each.sum(axis=0) + each.sum(axis=1) for each in (within, df))
    other_ss, other_df = within.sum() - own_ss, df.sum() - own_df
    with np.errstate(all="ignore"):
        pvalues = f_sf(own_ss / own_df / (other_ss / other_df), own_df, other_df)
    return np.flatnonzero(pvalues * len(counts) < _UNEQUAL)


def unpooled_tests(sums: Floats, counts: Floats, within: Floats, ordered: bool, alpha: float) -> Inference:
    """For a new judge each time, with each cell's own variance in place of the common error."""
    df = np.maximum(counts - 1, 0)
    variances = np.divide(within, df, out=np.full_like(within, within.sum() / df.sum()), where=df > 0)
    estimates, inverse = equations(sums, counts, ordered).solve()
    covariance = inverse @ equations(sums, counts * variances, ordered).matrix @ inverse
    own_df, (a, b) = np.maximum(df.sum(axis=0) + df.sum(axis=1), 1), np.triu_indices(len(sums), 1)
    return _own_error_tests(estimates, covariance, np.minimum(own_df[a], own_df[b]), len(sums), alpha, 0)


def _own_error_tests(
    estimates: Floats, covariance: Floats, df: Floats, objects: int, alpha: float, floor: float
) -> Inference:
    """An F test with the Greenhouse-Geisser correction, and a t test for each pair; undefined without error.

    A pair's variance is at least `floor` times the average, and is the average if all agree on the pair.
    """
    scale, tastes = estimates[:objects], covariance[:objects, :objects]
    noise = NEGLIGIBLE * (np.mean(estimates**2) + np.trace(covariance))
    common = _unless_noise(np.trace(tastes), noise) / (objects - 1)
    epsilon = (objects - 1) * common**2 / (np.sum(tastes**2) or np.nan)
    statistic, error_df = scale @ scale / (objects - 1) / common, (objects - 1) * df.mean()
    corrected = (epsilon * (objects - 1), epsilon * error_df)
    overall = TestResult(statistic, f_sf(statistic, *corrected), corrected, extras={"epsilon": epsilon})
    own = difference_variances(tastes, objects)
    variances = np.where(own > noise, np.maximum(own, floor * 2 * common), 2 * common)
    yardsticks = {
        level: q * np.sqrt(common) for level, q in _critical_ranges(objects, error_df, alpha).items()
    }
    order = None
    if len(estimates) > objects:
        ratio = estimates[-1] ** 2 / _unless_noise(covariance[-1, -1], noise)
        order = TestResult(ratio, f_sf(ratio, 1, df.mean()), (1, df.mean()), estimate=estimates[-1])
    pairs = _paired_tests(scale, variances, df, alpha)
    return Inference(scale, overall, pairs, yardsticks, order, int(np.sum(variances > own + noise)))


def _paired_tests(scale: Floats, variances: Floats, df: Floats, alpha: float) -> PairsResult:
    """Paired t tests with Holm's adjustment, and Bonferroni's intervals."""
    a, b = np.triu_indices(len(scale), 1)
    difference, error = scale[a] - scale[b], np.sqrt(variances)
    pvalue = t_pvalue(difference / error, df)
    margin = t_isf(alpha / (2 * len(a)), df) * error
    return PairsResult(
        a,
        b,
        statistic=difference / error,
        pvalue=pvalue,
        pvalue_adjusted=stats.adjust(pvalue, "holm"),
        direction=np.sign(difference),
        estimate=difference,
        ci_low=difference - margin,
        ci_high=difference + margin,
    )


def _critical_ranges(objects: int, df: float, alpha: float) -> dict[float, float]:
    levels = sorted({0.05, 0.01, alpha}, reverse=True)
    ranges = stats.studentized_range_isf(np.array(levels), objects, df) if df >= 1 else [np.nan] * len(levels)
    return dict(zip(levels, ranges, strict=True))


def _unless_noise(variance: float, noise: float) -> float:
    return variance if variance > noise else np.nan
