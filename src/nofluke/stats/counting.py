"""Exact null distributions of two-sample rank tests, conditional on the ties.

Doubled mid-ranks are whole numbers, so sums of them can be counted. Counts are only ever added, which keeps
the smallest tail as accurate as the largest. Work is measured in additions, before any is done.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate

import numpy as np
import scipy

from nofluke.stats.numerics import normal_isf, sides
from nofluke.stats.results import Alternative, Array, Unsuitable, Values

_WORTH_HALVING = 4000  # sums; below this, a call to NumPy costs more than its additions


def within_budget(work: Values, exact: bool | None, budget: float, limit: float) -> Values:
    """Whether to count. Unasked, up to `budget`; when asked, up to `limit`, past which it is an error."""
    if exact and np.any(work > limit):
        raise Unsuitable("too_large", "the samples are too large for an exact p-value; leave `exact` unset")
    return work <= (budget if exact is None else limit if exact else -1)


def how_obtained(counted: Values) -> Values:
    if np.all(counted):
        return "exact"
    return np.where(counted, "exact", "approximate") if np.any(counted) else "approximate"


def tidy(p: Values) -> Values:
    """An exact 1/20 must compare as 0.05 does, whatever the order in which it was summed."""
    short = np.rint(p * 1e6) / 1e6
    return np.minimum(np.where(np.abs(p - short) < 1e-11 * p, short, p), 1)


def subset_sums(weights: list[int], length: int) -> Array:
    """How many subsets of `weights` sum to 0, 1, ..., length - 1."""
    weights = [weight for weight in weights if weight < length]
    start = max(weights, default=0)  # zeros stand before the counts, so that every shift finds something
    counts, spare = np.zeros((2, start + length))
    counts[start], reach = 1, 1
    halves = [weight // 2 for weight in weights if not weight % 2]
    if length > _WORTH_HALVING and len(halves) > 4:  # even weights make even sums: count them at half length
        counts[start::2] = subset_sums(halves, (length + 1) // 2)
        weights, reach = [weight for weight in weights if weight % 2], 2 * sum(halves) + 1
    end = start + length
    for weight, top in zip(weights, list(accumulate(weights, initial=start + reach))[1:], strict=True):
        top = top if top < end else end
        np.add(counts[start:top], counts[start - weight : top - weight], spare[start:top])
        counts, spare = spare, counts
    return counts[start:]


@lru_cache(maxsize=32)
def sign_flip_cdf(weights: tuple[int, ...]) -> Array:
    """P(T <= t) up to the centre, where T sums each of the weights with chance one half."""
    return subset_sums(list(weights), sum(weights) // 2 + 1).cumsum() * 0.5 ** len(weights)


def quantile(mean: float, variance: float, area: float, cdf: Callable[[int], float] | None) -> int:
    """The least t with P(T <= t) >= area: by the normal approximation, corrected by any exact `cdf`."""
    t = max(int(np.ceil(mean - 0.5 - normal_isf(area) * np.sqrt(variance))), 0)
    if cdf:
        while t < int(mean) and cdf(t) < area * (1 - 1e-12):
            t += 1
        while t and cdf(min(t - 1, int(mean))) >= area * (1 - 1e-12):
            t -= 1
    return t


def smallest_pvalue(n: Values, m: Values, paired: bool, alternative: Alternative = "two-sided") -> Values:
    """The least that an exact rank test can give with so many runs."""
    log_orders = n * np.log(2) if paired else -np.log1p(n + m) - scipy.special.betaln(n + 1, m + 1)
    return tidy(np.where(paired | np.equal(n, m), sides(alternative), 1) * np.exp(-log_orders))
