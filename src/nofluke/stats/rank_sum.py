"""Two independent samples, compared by ranks."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.counting import how_obtained, tidy, within_budget
from nofluke.stats.method import listed
from nofluke.stats.numerics import directed, normal_sf, quiet, ratio, sides, t_pvalue
from nofluke.stats.placements import Placements, placements
from nofluke.stats.rank_sum_null import rank_sum_null
from nofluke.stats.ranks import by_pattern
from nofluke.stats.results import Alternative, Array, TestResult, Values

# Additions spent on counting one distribution: unasked (100 v 100 with any ties), and at most.
EXACT_BUDGET = 8e7
EXACT_LIMIT = 3e9


@listed("two_sample", "independent", "U", "wilcoxon1945 mann1947", ranks=True)
@quiet
def mann_whitney(
    x: ArrayLike | Placements,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    exact: bool | None = None,
    continuity: bool = True,
) -> TestResult:
    """The Wilcoxon rank-sum test: does x tend to lie above or below y?

    The statistic is U of x, and the estimate is P(x > y) + P(x = y) / 2. The exact p-value conditions on the
    ties. `exact=False` gives the textbook normal approximation, to which `continuity` applies.
    """
    n, m, excess, squares, *_ = found = placements(x, y, spreads=False)
    sd = np.sqrt(squares * (n * m / ((n + m) * (n + m - 1))))
    z = (directed(excess, alternative) - (continuity or exact is None)) / sd
    pvalue, counted = np.where(sd > 0, np.minimum(sides(alternative) * normal_sf(z), 1), 1.0), False
    if exact is not False:
        pvalue, counted = _conditional(found, pvalue, alternative, exact)
    u = (excess + n * m) / 2
    return TestResult(
        u,
        pvalue,
        obtained=how_obtained(counted),
        direction=np.sign(excess),
        estimate=u / (n * m),
        extras={"z": ratio(excess, sd)},
    )


def _conditional(
    found: Placements, normal: Array, alternative: Alternative, exact: bool | None
) -> tuple[Array, Values]:
    """The `normal` p-values, with better ones where the ties allow; and which of them are counted."""
    n, m, excess, squares, ties = map(np.ravel, found[:5])
    pvalues, counted = normal.flatten(), squares == 0
    # Counting is cheaper for the smaller sample, whose excess mirrors that of the larger.
    fewer, size, toward = np.minimum(n, m), n + m, np.where((n > m) & (alternative != "two-sided"), -1, 1)
    # Long rows with too many distinct values to count, none of which a quarter of the runs share.
    varied = (size**2 > 4 * EXACT_BUDGET) & (squares > size**3 * (63 / 64 / 3)) & (exact is None)
    for example, rows in by_pattern(ties, fewer, size, toward, among=~counted & ~varied):
        null = rank_sum_null(bytes(ties[example]), int(size[example]), int(fewer[example]))
        counted[rows] = countable = within_budget(null.work, exact, EXACT_BUDGET, EXACT_LIMIT)
        if countable or null.mostly_tied:
            tail = null.tail if countable else null.approximate_tail
            pvalues[rows] = _tail_pvalues(tail, null.mean, excess[rows], int(toward[example]), alternative)
    return tidy(pvalues).reshape(normal.shape), counted.reshape(normal.shape)


def _tail_pvalues(
    tail: Callable[[Array, bool], Array], mean: int, excess: Array, toward: int, alternative: Alternative
) -> Array:
    wanted, places = directed(excess, alternative).astype(np.int64), slice(None)
    if len(wanted) > 8:
        wanted, places = np.unique(wanted, return_inverse=True)  # type: ignore[assignment]
    if alternative == "two-sided":
        return (tail(mean + wanted, True) + tail(mean - wanted, False))[places]
    upper = (alternative == "greater") == (toward > 0)
    return tail(mean + wanted if upper else mean - wanted, upper)[places]


@listed("two_sample", "independent", "t", "brunner2000", ranks=True)
@quiet
def brunner_munzel(
    x: ArrayLike | Placements, y: ArrayLike | None = None, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """Is P(x > y) + P(x = y) / 2, the estimate, other than 1/2? The spreads may differ.

    The statistic is positive where x lies above y. It is undefined for samples that do not overlap.
    """
    found = placements(x, y)
    error, df = found.error
    t = ratio(found.balance, error)
    pvalue = np.where((error == 0) & (t == 0), 1.0, t_pvalue(t, df, alternative))
    return TestResult(t, pvalue, (df,), "approximate", np.sign(found.excess), (found.balance + 1) / 2)
