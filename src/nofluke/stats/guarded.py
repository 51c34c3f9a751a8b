"""Tests that keep their level under unequal spread and skew, where the textbook ones do not."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.stats.means import paired_t
from nofluke.stats.method import listed
from nofluke.stats.numerics import centred, norm, quiet, subtract, t_pvalue
from nofluke.stats.paired_ranks import Zeros
from nofluke.stats.placements import Placements, placements
from nofluke.stats.rank_sum import brunner_munzel, mann_whitney
from nofluke.stats.ranks import midranks
from nofluke.stats.results import Alternative, TestResult, Values
from nofluke.stats.samples import as_pair
from nofluke.stats.signed_rank import sign_test, wilcoxon_signed_rank


def _weaker(textbook: TestResult, guard: TestResult) -> TestResult:
    """The textbook result with the larger of the two p-values, where the guard is defined."""
    opposed = textbook.direction * guard.direction < 0
    pvalue = np.where(opposed, 1.0, np.fmax(textbook.pvalue, guard.pvalue))[()]
    return replace(textbook, pvalue=pvalue, extras={**textbook.extras, "textbook_pvalue": textbook.pvalue})


@listed("two_sample", "independent", "U", "wilcoxon1945 mann1947 brunner2000", ranks=True)
def guarded_rank_sum(
    x: ArrayLike | Placements,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    exact: bool | None = None,
) -> TestResult:
    """The rank-sum test, with the Brunner-Munzel p-value where that is larger."""
    found = placements(x, y)
    return _weaker(
        mann_whitney(found, alternative=alternative, exact=exact),
        brunner_munzel(found, alternative=alternative),
    )


@listed("two_sample", "paired", "W", "wilcoxon1945", ranks=True)
def guarded_signed_rank(
    x: ArrayLike,
    y: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    exact: bool | None = None,
    zeros: Zeros = "drop",
) -> TestResult:
    """The signed-rank test, with the p-value of a paired t test on the pooled ranks where that is larger."""
    pooled = midranks(np.concatenate(np.broadcast_arrays(*as_pair(x, y)), -1))
    return _weaker(
        wilcoxon_signed_rank(x, y, alternative=alternative, exact=exact, zeros=zeros),
        paired_t(*np.split(pooled, 2, -1), alternative=alternative),
    )


@quiet
def spread_guard(x: ArrayLike | Placements, y: ArrayLike | None = None) -> TestResult:
    """Brunner-Munzel, made stricter as one sample's spread dwarfs the other's.

    In that limit each wide run only falls above or below the narrow sample, and a variance taken about
    the observed share is too small: 7 runs of 8 on one side would pass. So the variance moves toward
    the one about a share of 1/2, by the square of the imbalance between the two samples' placements.
    A few runs in two clusters are such coin tosses too, against any much larger sample. Their sign is a
    dissenting run that lies as far out as the others.
    """
    found = placements(x, y)
    delta, (error, df) = found.balance, found.error
    imbalance = (found.of_x - found.of_y) / (1 - delta**2)
    fewer, unequal = np.minimum(found.n, found.m), np.abs(found.n - found.m) / (found.n + found.m)
    far_out = found.dissent**2 / (np.where(found.n < found.m, found.of_x, found.of_y) + delta**2)
    clustered = np.minimum(3 * unequal, 1) * np.fmin(0.7 * far_out, 1) ** 2 / fewer
    wide = imbalance**2 / np.where(imbalance > 0, found.n, found.m)
    t = delta / np.sqrt(error**2 + np.maximum(wide, clustered) * delta**2)
    return TestResult(t, t_pvalue(t, df), (df,), "approximate", np.sign(delta))


def _shape(x: ArrayLike, y: ArrayLike) -> tuple[Values, Values, int]:
    """The mean of the differences in standard deviations, their skewness, and their number."""
    difference, _ = subtract(*as_pair(x, y))
    n = difference.shape[-1]
    deviations, shift = centred(difference)
    sd = norm(deviations) / np.sqrt(n - 1)
    standard = deviations / sd[..., None]
    skewness = np.vecdot(standard * standard, standard) * n / np.float64((n - 1) * (n - 2))
    return (difference[..., 0] + shift) / sd, skewness, n


@quiet
def skew_guard(x: ArrayLike, y: ArrayLike) -> TestResult:
    """The paired t test, less the pull of a tail on the mean: a sixth of the skewness, in SDs."""
    mean, skewness, n = _shape(x, y)
    direction = np.sign(mean)
    t = direction * np.maximum(np.abs(mean) - np.maximum(direction * skewness, 0) / 6, 0) * np.sqrt(n)
    return TestResult(t, t_pvalue(t, n - 1), (n - 1,), "approximate", direction)


@quiet
def sign_guard(x: ArrayLike, y: ArrayLike) -> TestResult:
    """The mid-p sign test, where the differences trail toward the larger sample. Elsewhere it is NaN.

    Such a tail can win the signed-rank test although each sample wins half of the pairs.
    """
    mean, skewness, n = _shape(x, y)
    error = np.sqrt(6 * n * (n - 1) / np.float64((n - 2) * (n + 1) * (n + 3)))
    signs = sign_test(x, y)
    wins, decided = signs.statistic, signs.extras["n"]
    as_observed = np.exp(
        -np.log1p(decided) - special.betaln(wins + 1, decided - wins + 1) - decided * np.log(2)
    )
    trailing = np.sign(mean) * skewness > error
    return replace(signs, pvalue=np.where(trailing, np.maximum(signs.pvalue - as_observed, 0), np.nan)[()])
