"""Who leads when: rank tests at every step of a curve, with one error rate for all steps and pairs.

The null distribution of the largest statistic comes from relabelling whole runs, which keeps the
dependence between steps (Westfall and Young, 1993). Relabelling assumes that the groups are alike
in spread too, so an observed statistic is first scaled down by any variance that the relabelled
ones lack. docs/guides/convergence.md gives the measured error rates.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from nofluke.stats.curve_ranks import Runs
from nofluke.stats.results import Array

_WORK = 10**8  # multiplications for one family's draws, which set their number within these bounds:
_MOST_DRAWS = 1999
_DRAWS_BEYOND = 20  # at least this many lie beyond the critical value
_DRAW_LIMIT = 199_999
_CHUNK = 2**17  # statistics held at once: few enough to stay in the processor's cache
_SLACK = 1e-5  # single-precision sums of equal ranks may differ by this much


@dataclass(frozen=True)
class Leads:
    statistic: Array  # (pair, step), like a z score: positive where the first is higher; NaN if untested
    pvalue_adjusted: Array  # (pair, step)
    smallest_pvalue: Array  # (pair,): what runs that do not overlap at all would get
    draws: int


@dataclass(frozen=True)
class _Pair:
    statistic: Array  # (step,)
    ranks: Array  # (run, step), whole numbers: a weighted sum of rows, over `scale`, is a null statistic
    scale: Array
    smaller_size: int  # of the two groups; 0 where runs are paired
    attainable: float


def leads(
    groups: Sequence[Array],
    pairs: Sequence[tuple[int, int]],
    *,
    following: Sequence[Array] | None = None,
    paired: bool = False,
    overlapping: bool = False,
    round_off: float = 0.0,
    alpha: float = 0.05,
    seed: int = 0,
) -> Leads:
    """Test `pairs` of `groups` at every step. Each group is shaped (run, step).

    A run that is all NaN is absent. A step is tested once every other run of the pair has a value.
    Paired runs share a row; `overlapping` says that they are cross-validation folds. Values tie if
    they differ by less than `round_off` times their size. `alpha` only sets the number of draws.
    Where values lie between two records, `following` has the later ones, and the weakest case counts.
    """
    runs = [Runs.of(group, round_off) for group in groups]
    later = [] if following is None else [Runs.of(group, round_off) for group in following]
    test = partial(_paired, overlapping=overlapping) if paired else _independent
    steps = groups[0].shape[1]
    draws = _draw_count(steps * sum(len(runs[a]) + len(runs[b]) for a, b in pairs), alpha)
    statistic, attainable = np.full((len(pairs), steps), np.nan), np.zeros(len(pairs))
    maxima = np.zeros(draws, np.float32)
    for index, (a, b) in enumerate(pairs):
        x, y, tested = runs[a].beside(runs[b], paired)
        if tested.any() and min(len(x), len(y)) > 1:
            pair = test(x, y)
            _raise_maxima(maxima, pair, seed)
            found = pair.statistic
            for first, second in ((later[a], runs[b]), (runs[a], later[b])) if later else ():
                found = _weaker(found, test(*first.beside(second, paired)[:2]).statistic)
            statistic[index, tested], attainable[index] = found, pair.attainable
    maxima.sort()
    return Leads(statistic, _tail(maxima, statistic), _tail(maxima, attainable), draws)


def _weaker(first: Array, second: Array) -> Array:
    """The statistic that is nearer to 0, or 0 where they point different ways."""
    return np.clip(0, np.minimum(first, second), np.maximum(first, second))


def _draw_count(values: int, alpha: float) -> int:
    fewest = min(math.ceil(_DRAWS_BEYOND / alpha) - 1, _DRAW_LIMIT)
    affordable = _WORK // max(values, 1) // 200 * 200 - 1  # few distinct counts, so that draws are reused
    return max(fewest, min(_MOST_DRAWS, affordable))


def _independent(x: Runs, y: Runs) -> _Pair:
    """The standardised rank sum of `x` at each step."""
    n, m = len(x), len(y)
    x_among_y, y_among_x = x.balances(y)
    ranks = np.concatenate([x_among_y + x.own_balances, y_among_x + y.own_balances])
    excess = (np.ones(n, x_among_y.dtype) @ x_among_y).astype(float)
    variance = _squares(ranks) * (n * m / ((n + m) * (n + m - 1)))
    # Brunner and Munzel's variance, which holds at any spread.
    of_x, of_y = _variance(x_among_y, excess), _variance(y_among_x, -excess)
    actual = n * of_x + m * of_y
    # It shrinks as the groups part, and so must its yardstick: in proportion to θ(1 − θ).
    expected = variance * (1 - (excess / (n * m)) ** 2)
    corrected = np.maximum(np.abs(excess) - _continuity(of_x / m**2, of_y / n**2, n, m), 0)
    statistic = _ratio(np.copysign(corrected, excess), np.sqrt(variance * _inflation(actual, expected)))
    return _Pair(statistic, ranks, np.sqrt(variance), min(n, m), math.sqrt(3 * n * m / (n + m + 1)))


def _continuity(of_x: Array, of_y: Array, n: int, m: int) -> Array:
    """What to take off the excess, given the variances of the two groups' placements.

    A run of a much wider group passes all of the narrow group at once, so the excess moves in jumps
    that relabelled runs do not make. This is a quarter of a jump, times the square of the imbalance.
    """
    imbalance = _ratio_nearby(of_x - of_y, of_x + of_y)
    return np.where(imbalance > 0, m / 2, n / 2) * imbalance**2


def _paired(x: Runs, y: Runs, overlapping: bool) -> _Pair:
    """The sum of the differences between paired runs' pooled ranks, over its standard error."""
    n = len(x)
    x_among_y, y_among_x = x.balances(y)
    differences = x_among_y + x.own_balances - y_among_x - y.own_balances
    excess = differences.sum(axis=0, dtype=float)
    # How much of the excess goes when a pair of runs is left out: its variance holds at any spread.
    influence = 2 * (x_among_y - y_among_x - np.sign(differences))
    variance = _variance(differences, excess)
    variance *= _inflation(_variance(influence, influence.sum(axis=0, dtype=float)), variance)
    if overlapping:  # Nadeau and Bengio's correction
        variance *= 1 + n / (n - 1)
    statistic = _ratio(excess, np.sqrt((n - 1) * variance + excess**2 / n))
    # With unequal spread the influences vary more from step to step, so the draws cover both.
    both = np.hstack([differences, influence])
    return _Pair(statistic, both, np.sqrt(_squares(both)), 0, math.sqrt(n))


def _inflation(actual: Array, expected: Array) -> Array:
    """Their ratio: at the step, near it or over the whole curve, whichever is largest, and at least 1.

    Few runs show little at one step, and nothing where the groups do not overlap.
    """
    total = expected.sum()
    local = np.maximum(_ratio(actual, expected), _ratio_nearby(actual, expected))
    return np.maximum(local, max(1.0, actual.sum() / total if total else 1.0))


def _ratio_nearby(top: Array, bottom: Array) -> Array:
    """The ratio of their sums over the steps within an eighth of the curve on either side."""
    steps, reach = len(top), math.ceil(len(top) / 8)
    padded = np.zeros((2, steps + 2 * reach + 1))
    padded[:, reach + 1 : -reach] = top, bottom
    sums = padded.cumsum(axis=1)
    return _ratio(*(sums[:, -steps:] - sums[:, :steps]))


def _raise_maxima(maxima: Array, pair: _Pair, seed: int) -> None:
    """Raise each draw's maximum to the largest statistic that it gives this pair."""
    scores = _scores(pair)
    weights = _weights(len(scores), pair.smaller_size, len(maxima), seed)
    width = max(16, _CHUNK // len(maxima))
    for start in range(0, scores.shape[1], width):
        statistics = scores[:, start : start + width].T @ weights
        np.maximum(maxima, np.abs(statistics, out=statistics).max(axis=0), out=maxima)


def _scores(pair: _Pair) -> Array:
    """Scaled ranks, with the runs ordered by a hash of their own.

    The seeded draws then meet the same runs, whatever the order of rows and groups and whichever
    way the values point. Different pairs get unrelated orders, so one set of draws serves them all.
    """
    ranks, scale = pair.ranks, pair.scale
    changed = (ranks[:, 1:] != ranks[:, :-1]).any(axis=0)
    if 4 * np.count_nonzero(changed) < 3 * len(changed):  # a repeated step cannot raise a maximum
        kept = np.append(0, np.flatnonzero(changed) + 1)
        ranks, scale = ranks.take(kept, axis=1), scale[kept]
    weights = _hash_weights(len(pair.scale))[: len(scale)]
    hashes = np.einsum("ij,j->i", ranks.astype(np.int32), weights).astype(float)
    if pair.smaller_size:  # negating the ranks negates the hashes
        ranks = ranks[np.argsort(hashes * np.copysign(1, math.fsum(hashes**3)))]
    else:
        ranks = np.where(hashes[:, None] < 0, -ranks, ranks)[np.argsort(np.abs(hashes))]
    return np.multiply(ranks, _ratio(np.ones_like(scale), scale), dtype=np.float32)


@lru_cache(maxsize=8)
def _hash_weights(count: int) -> Array:
    return np.random.PCG64(0).random_raw(count).astype(np.int32)


@lru_cache(maxsize=16)
def _weights(runs: int, chosen: int, draws: int, seed: int) -> Array:
    """(run, draw): 1 for `chosen` runs picked at random, or a random sign for every run."""
    rng = np.random.default_rng(seed)
    if chosen:
        return rng.permuted(np.tile(np.arange(runs)[:, None] < chosen, draws), axis=0).astype(np.float32)
    return rng.choice(np.array([-1, 1], np.float32), (runs, draws))


def _tail(maxima: Array, statistic: Array) -> Array:
    beyond = len(maxima) - np.searchsorted(maxima.astype(float), np.abs(statistic) - _SLACK)
    return np.where(np.isnan(statistic), np.nan, (beyond + 1) / (len(maxima) + 1))


def _squares(values: Array) -> Array:
    return np.einsum("ij,ij->j", values, values).astype(float)


def _variance(values: Array, total: Array) -> Array:
    return (_squares(values) - total**2 / len(values)) / (len(values) - 1)


def _ratio(top: Array, bottom: Array) -> Array:
    """0 where there is nothing to divide by: all runs tie, or none overlaps."""
    return top / np.where(bottom > 0, bottom, np.inf)
