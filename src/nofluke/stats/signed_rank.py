"""Two paired samples, compared by the signs and ranks of their differences."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.stats.counting import how_obtained, quantile, sign_flip_cdf, tidy, within_budget
from nofluke.stats.method import listed
from nofluke.stats.numerics import (
    directed,
    normal_sf,
    quiet,
    ratio,
    sides,
    subtract,
)
from nofluke.stats.paired_ranks import SignedRanks, Zeros, signed_ranks
from nofluke.stats.ranks import by_pattern, doubled_ranks, tie_starts
from nofluke.stats.results import Alternative, TestResult, Values
from nofluke.stats.samples import as_pair

# Additions spent on counting one distribution: unasked (250 pairs with any ties), and at most.
EXACT_BUDGET = 8e6
EXACT_LIMIT = 6e8
_MOST_PAIRS = 1000  # 2 ** pairs must fit a float


@listed("two_sample", "paired", "W", "wilcoxon1945", ranks=True)
@quiet
def wilcoxon_signed_rank(
    x: ArrayLike | SignedRanks,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    exact: bool | None = None,
    zeros: Zeros = "drop",
    continuity: bool = True,
) -> TestResult:
    """Do the paired differences x - y lean to one side of 0?

    The statistic is the sum of the positive ranks. Differences tie as decimals do. Zeros are dropped, ranked
    and then dropped (`pratt`), or have their ranks `split` between the two sums. The exact p-value conditions
    on ties and zeros. `exact=False` gives the textbook normal approximation, to which `continuity` applies.
    """
    found = signed_ranks(x, y)
    excess, total, squares = found.sums(zeros)
    pairs, toward, sd = found.wins + found.losses, directed(excess, alternative), np.sqrt(squares)
    counted, step = np.nan, 2 * (continuity or exact is None)
    if exact is not False:
        counted, step = _counted(found, toward, zeros, exact)
    tail = np.where(np.isnan(counted), normal_sf((toward - step) / sd), counted)
    return TestResult(
        (total + excess) / 4,
        np.where(pairs > 0, np.minimum(sides(alternative) * tail, 1), 1.0),
        obtained=how_obtained(~np.isnan(counted)),
        direction=np.sign(excess),
        extras={"n": pairs.astype(int), "negative_sum": (total - excess) / 4, "z": ratio(excess, sd)},
    )


def _counted(found: SignedRanks, toward: Values, zeros: Zeros, exact: bool | None) -> tuple[Values, Values]:
    """The chance of an excess of at least `toward`, or NaN if too costly to count; and the ranks' spacing."""
    wins, losses, level, _, squares, ties = map(np.ravel, found)
    pairs, lift = (wins + losses).astype(int), (2 * level * (zeros != "drop")).astype(int)
    tails, steps, excess = np.where(pairs > 0, np.nan, 1.0), np.full(len(pairs), 2), np.ravel(toward)
    # Many differences can only be counted, and are only spaced wider than whole ranks, if most of them tie.
    few = (pairs**3.0 <= 4 * EXACT_BUDGET) | (squares < 1.332 * pairs**3.0) | bool(exact)
    for example, rows in by_pattern(ties, pairs, lift, among=few & (pairs > 0)):
        count = int(pairs[example])
        weights = (2 * count + 2 + lift[example] - doubled_ranks(tie_starts(ties[example], count)))[::-1]
        steps[rows] = step = int(np.gcd.reduce(weights))
        total = count * (count + 1 + int(lift[example])) // step
        if within_budget(
            count * total / 2 if count <= _MOST_PAIRS else np.inf, exact, EXACT_BUDGET, EXACT_LIMIT
        ):
            cdf = sign_flip_cdf(tuple((weights // step).tolist()))
            # The weights that stand against x sum to at most this. Past the centre, use the mirror image.
            against = (total - excess[rows].astype(int) // step) // 2
            if against.max() < len(cdf):
                tails[rows] = cdf[against]
            else:
                past = against >= len(cdf)
                below = np.append(cdf, 0)[np.where(past, total - against - 1, against)]
                tails[rows] = np.where(past, 1 - below, below)
    return tails.reshape(np.shape(toward)), steps.reshape(np.shape(toward))


@lru_cache(maxsize=256)
def signed_rank_quantile(n: int, area: float, *, exact: bool) -> int:
    """Of the positive rank sum without ties, in its lower tail."""
    cdf = sign_flip_cdf(tuple(range(1, n + 1))).item if exact else None
    return quantile(n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24, area, cdf)


@listed("two_sample", "paired", "S", "mcnemar1947", ranks=True)
@quiet
def mcnemar_exact(
    only_a: ArrayLike, only_b: ArrayLike, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """The sign test from counts: the cases that only A got right and that only B did, or wins and losses."""
    wins, losses = np.asarray(only_a, dtype=float), np.asarray(only_b, dtype=float)
    if not all(np.all((count >= 0) & (count % 1 == 0)) for count in (wins, losses)):
        raise ValueError("counts must be whole numbers of at least 0")
    n = wins + losses
    most = (n + directed(wins - losses, alternative)) / 2
    return TestResult(
        wins + 0 * n,
        tidy(sides(alternative) * np.where(most > 0, special.betainc(most, n - most + 1, 0.5), 1)),
        obtained="exact",
        direction=np.sign(wins - losses),
        estimate=np.where(n > 0, wins / n, 0.5),
        extras={"n": n},
    )


sign_test_counts = mcnemar_exact


@listed("two_sample", "paired", "S", "dixon1946", ranks=True)
def sign_test(
    x: ArrayLike | SignedRanks,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    zeros: Literal["drop", "split"] = "drop",
) -> TestResult:
    """Is x above y in more or fewer than half of the pairs? The statistic counts x > y.

    Equal pairs are dropped, or `split` evenly between wins and losses (less one, if they are odd).
    """
    if zeros not in ("drop", "split"):
        raise ValueError(f"zeros must be 'drop' or 'split', not {zeros!r}")
    if isinstance(x, SignedRanks):
        wins, losses, level = x.wins, x.losses, x.level
    else:
        difference, _ = subtract(*as_pair(x, y))
        wins, losses, level = (side.sum(-1) for side in (difference > 0, difference < 0, difference == 0))
    shared = level // 2 if zeros == "split" else 0
    return sign_test_counts(wins + shared, losses + shared, alternative=alternative)
