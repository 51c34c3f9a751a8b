"""Hodges-Lehmann estimates: the shift that the rank tests measure, in the data's own units."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.method import listed
from nofluke.stats.numerics import ascending, chunks, in_chunks, quiet, subtract, tail_area
from nofluke.stats.rank_sum_null import rank_sum_quantile
from nofluke.stats.results import Array, Estimate
from nofluke.stats.samples import as_pair, as_runs
from nofluke.stats.signed_rank import signed_rank_quantile

_EXACT_RUNS = 200  # in all; beyond, the limits are cut at the normal approximation
_LISTED_SUMS = 200_000  # beyond, sums are selected without listing them


def _add(a: Array, b: Array) -> Array:
    """Opposite infinities cancel: two failed runs tie."""
    sums = a + b
    sums[np.isnan(sums)] = 0
    return sums


def _select(a: Array, b: Array, low: Array, high: Array, ranks: Array) -> Array:
    """The sums at `ranks` (from 0) among a[i] + b[j] for low[i] <= j < high[i]; `a` falls and `b` rises.

    A sample of the sums gives cuts that closely bracket each rank, and the search goes on between them.
    """
    a, low, high = (each[high > low] for each in (a, low, high))
    ends = (high - low).cumsum()
    count, shifts = int(ends[-1]), high - ends
    if count <= max(_LISTED_SUMS, len(b)):
        sums = _add(a.repeat(high - low), b[shifts.repeat(high - low) + np.arange(count)])
        return np.sort(sums)[ranks]
    size = max(_LISTED_SUMS, len(b)) // 4
    # One pick from each of `size` equal stretches. Chance affects only the speed.
    picks = ((np.arange(size) + np.random.default_rng(0).random(size)) * ((count - 1) / size)).astype(int)
    rows = ends.searchsorted(picks, "right")
    sample = np.sort(_add(a[rows], b[shifts[rows] + picks]))
    found, start, floor = np.empty(len(ranks)), low, -np.inf
    for cut in [*_cuts(sample, (ranks / count * size).astype(int)), np.inf]:
        stop = high if cut == np.inf else _edge(a, b, start, high, cut)
        inside = (ranks >= 0) & (ranks < (passed := (stop - start).sum()))
        if inside.any():
            found[inside] = cut if cut == floor else _select(a, b, start, stop, ranks[inside])
        start, ranks, floor = stop, ranks - passed, np.nextafter(cut, np.inf)
    return found


def _cuts(sample: Array, places: Array) -> list[float]:
    """Values a little below and above each cluster of places. One that many sums share is fenced off."""
    margin = int(1.25 * np.sqrt(len(sample)))
    places = np.sort(places)
    apart = np.diff(places) > 2 * margin
    ends = np.r_[places[np.r_[True, apart]] - margin, places[np.r_[apart, True]] + margin]
    values = sample.take(ends, mode="clip")
    shared = values[sample.searchsorted(values, "right") - sample.searchsorted(values) > 1]
    return sorted({*values.tolist(), *np.nextafter(shared, -np.inf).tolist()} - {np.inf})


def _edge(a: Array, b: Array, low: Array, high: Array, cut: float) -> Array:
    """For each i, the first j within low[i] and high[i] whose sum is past the cut."""
    edge = np.empty_like(low)
    for rows in chunks(len(a), 8):
        edge[rows] = _search(a[rows], b, low[rows], high[rows], cut)
    return edge


def _search(a: Array, b: Array, low: Array, high: Array, cut: float) -> Array:
    first, last = np.sort(b.searchsorted(cut - a[[0, -1]], "right"))
    edge = (first + b[first:last].searchsorted(cut - a, "right")).clip(low, high)
    # Rounding and infinities can mislead that search; bisect the rows where they did.
    early = (edge < high) & (_add(a, b.take(edge, mode="clip")) <= cut)
    late = (edge > low) & (_add(a, b[edge - 1]) > cut)
    rows = np.flatnonzero(early | late)
    start, stop = np.where(early, edge, low)[rows], np.where(early, high, edge)[rows]
    while (start < stop).any():
        middle = (start + stop) // 2
        onward = (start < stop) & (_add(a[rows], b.take(middle, mode="clip")) <= cut)
        start, stop = np.where(onward, middle + 1, start), np.where(onward, stop, middle)
    edge[rows] = start
    return edge


def _median_and_limits(a: Array, b: Array, *, triangle: bool, cut: int) -> tuple[Array, Array, Array]:
    """Of all a[i] + b[j] in each row, or of those with i <= j."""
    n, m = a.shape[-1], b.shape[-1]
    count = n * (n + 1) // 2 if triangle else n * m
    ranks = [(count - 1) // 2, count // 2, max(cut, 1) - 1, count - max(cut, 1)]
    found = np.empty((len(a), 4))
    if count > _LISTED_SUMS:
        first = np.arange(n)[::-1] if triangle else np.zeros(n, dtype=int)
        for row, (left, right) in enumerate(zip(ascending(a)[:, ::-1], ascending(b), strict=True)):
            found[row] = _select(left, right, first, np.full(n, m), np.array(ranks))
    else:
        i, j = np.triu_indices(n) if triangle else np.divmod(np.arange(count), m)
        for rows in chunks(len(a), count):
            found[rows] = np.sort(_add(a[rows].take(i, 1), b[rows].take(j, 1)))[:, ranks]
    unbounded = np.full(len(a), np.inf)
    median = _add(found[:, 0] / 2, found[:, 1] / 2)
    return (median, found[:, 2], found[:, 3]) if cut else (median, -unbounded, unbounded)


@listed("effect", "independent", "Δ", "hodges1963", ranks=True)
@quiet
def hodges_lehmann(x: ArrayLike, y: ArrayLike, *, conf_level: float = 0.95) -> Estimate:
    """The median of all differences between a run of x and a run of y.

    The limits are order statistics, conservative under ties, and infinite where the runs are too few.
    """
    x, y = as_runs(x), as_runs(y)
    n, m = sorted((x.shape[-1], y.shape[-1]))
    cut = rank_sum_quantile(n, m, tail_area(conf_level), exact=n + m <= _EXACT_RUNS)
    return Estimate(*in_chunks(partial(_median_and_limits, triangle=False, cut=cut), x, -y))


@listed("effect", "paired", "Δ", "hodges1963", ranks=True)
@quiet
def hodges_lehmann_paired(x: ArrayLike, y: ArrayLike, *, conf_level: float = 0.95) -> Estimate:
    """The median of the means of every two paired differences x - y, zeros included."""
    halves = subtract(*as_pair(x, y))[0] / 2
    n = halves.shape[-1]
    cut = signed_rank_quantile(n, tail_area(conf_level), exact=n <= _EXACT_RUNS)
    return Estimate(*in_chunks(partial(_median_and_limits, triangle=True, cut=cut), halves, halves))
