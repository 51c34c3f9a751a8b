"""The exact null distribution of a rank sum, conditional on the ties.

The scores are split in two parts, each counted on its own by how many are drawn from it: its two halves,
which takes an eighth of the work of counting the whole, or the longest run of ties and the rest.
"""

from functools import cached_property, lru_cache
from math import lgamma

import numpy as np
from scipy import special

from nofluke.stats.counting import quantile, subset_sums
from nofluke.stats.numerics import normal_sf, quiet
from nofluke.stats.ranks import doubled_ranks, run_lengths, tie_starts
from nofluke.stats.results import Array

_LOG_LARGEST_COUNT = 700  # of a float
_KEPT = 125  # scores without ties come up again and again, so the counts of up to so many are kept


def _windows(values: Array, width: int) -> Array:
    """Every stretch of `width` values, as a view."""
    return np.ndarray((values.size - width + 1, width), float, values, 0, (values.itemsize,) * 2)


@lru_cache(maxsize=64)
def _untied_sums(size: int, stride: int, length: int) -> Array:
    return subset_sums(list(range(stride, stride + size)), length)


class _Part:
    """Ascending scores as `base + step * units`. Subsets of up to half of them are counted."""

    def __init__(self, scores: Array, drawn: int, step: int = 0) -> None:
        self.size, self.base = len(scores), int(scores[0])
        self.half = min(drawn, self.size // 2)
        self.step, self.width, self.work, self.kept = step or 1, 1, 0.0, False
        if scores[-1] == self.base:
            return
        if (
            lgamma(self.size + 1) - lgamma(self.half + 1) - lgamma(self.size - self.half + 1)
            > _LOG_LARGEST_COUNT
        ):
            self.work = np.inf
            return
        above = scores - self.base
        self.step = step or int(np.gcd.reduce(above))
        self.units = above // self.step
        self.below = np.concatenate(((0,), self.units.cumsum()))
        self.kept = self.size <= _KEPT and self.units.tolist() == list(range(self.size))
        if self.kept:
            self.half = self.size // 2
        self.width += int(self.below[-1] - self.below[self.size - self.half] - self.below[self.half])
        self.work = 0.0 if self.kept else self.size * (self.half + 1.0) * self.width

    def rows(self, drawn: Array) -> tuple[Array, Array]:
        """For each number drawn, the counts of its sums from the least up, and that least sum."""
        if self.width == 1:
            return np.ones((len(drawn), 1)), self.base * drawn
        width, below = self.width, self.below
        # Adding a stride to each unit lays the sums of j units apart from those of j + 1, in one flat array.
        # Even weights are cheaper to count.
        stride = width + (width + int(2 * np.count_nonzero(self.units % 2) > self.size)) % 2
        length = int(below[self.half]) + stride * (self.half + 1)
        if self.kept:
            counts = _untied_sums(self.size, stride, length)
        else:
            counts = subset_sums((self.units + stride).tolist(), length)
        fewer = np.minimum(drawn, self.size - drawn)
        rows, mirrored = _windows(counts, width)[below[fewer] + stride * fewer], drawn > fewer
        rows[mirrored] = rows[mirrored, ::-1]  # drawing the others mirrors the sums
        least = np.where(mirrored, below[-1] - below[fewer] - (width - 1), below[fewer])
        return rows, self.base * drawn + self.step * least


def _shares(size: int, rest: int, drawn: int) -> tuple[Array, Array]:
    """How many of the draws may fall among `size` scores, not the `rest`; and the chance of each number."""
    inside = np.arange(max(0, drawn - rest), min(drawn, size) + 1)
    log_ways = -special.gammaln(
        [inside + 1, size + 1 - inside, drawn + 1 - inside, rest - drawn + 1 + inside]
    ).sum(0)
    chance = np.exp(log_ways - log_ways.max())
    return inside, chance / chance.sum()


class _RunAndRest:
    """Draws from a run of ties only shift the sum. With an empty run, this counts the whole."""

    def __init__(self, scores: Array, start: int, length: int, drawn: int) -> None:
        self._score, self._length, self._drawn = int(scores[start]), length, drawn
        self._scores = np.concatenate((scores[:start], scores[start + length :]))
        self._rest = _Part(self._scores, drawn)
        self.work = self._rest.work
        self.work_per_bound = self._rest.width * min(length + 1, drawn + 1)

    @cached_property
    def _table(self) -> tuple[Array, Array, Array]:
        inside, chance = _shares(self._rest.size, self._length, self._drawn)
        rows, least = self._rest.rows(inside)
        return np.append(rows, 0), least + self._score * (self._drawn - inside), chance / rows.sum(1)

    def tail(self, bounds: Array, upper: bool) -> Array:
        (counts, least, weights), step, width = self._table, self._rest.step, self._rest.width
        room = least + step * (width - 1) - bounds[:, None] if upper else bounds[:, None] - least
        taken = np.minimum(np.maximum(room // step + 1, 0), width)
        ends = np.empty((*taken.shape, 2), dtype=np.intp)
        ends[..., 0] = width * np.arange(len(least)) + (width - taken) * upper
        ends[..., 1] = ends[..., 0] + taken
        return (np.add.reduceat(counts, ends.ravel())[::2].reshape(taken.shape) * (taken > 0)) @ weights

    @quiet
    def approximate_tail(self, bounds: Array, upper: bool) -> Array:
        """Exact in how many draws fall in the run of ties, and normal in the sum of the others."""
        size = self._rest.size
        inside, chance = _shares(size, self._length, self._drawn)
        mean = inside * self._scores.mean() + (self._drawn - inside) * self._score
        sd = np.sqrt(self._scores.var() * inside * (size - inside) / max(size - 1, 1))
        gaps = (bound - mean if upper else mean - bound for bound in bounds)
        return np.array([chance @ normal_sf((gap - 0.5) / sd) for gap in gaps])


class _Halves:
    def __init__(self, scores: Array, drawn: int) -> None:
        step = int(np.gcd.reduce(scores - scores[0])) if len(scores) < 10_000 else 1
        middle, self._drawn = len(scores) // 2, drawn
        self._low, self._high = _Part(scores[:middle], drawn, step), _Part(scores[middle:], drawn, step)
        self.work = self._low.work + self._high.work
        self.work_per_bound = 10 * (self._low.half + 1) * (self._low.width + self._high.width) + 200_000

    @cached_property
    def _table(self) -> tuple[Array, Array, Array, Array]:
        inside, chance = _shares(self._low.size, self._high.size, self._drawn)
        (low, least), (high, more) = self._low.rows(inside), self._high.rows(self._drawn - inside)
        return low, high, least + more, chance

    def tail(self, bounds: Array, upper: bool) -> Array:
        return np.array([self._tail(bound, upper) for bound in bounds.tolist()])

    def _tail(self, bound: int, upper: bool) -> float:
        (low, high, least, chance), step = self._table, self._low.step
        width, span = low.shape[1], low.shape[1] + high.shape[1] - 2
        room = (least + step * span - bound if upper else bound - least) // step
        (straddling,) = ((room >= 0) & (room < span)).nonzero()
        if not straddling.size:
            return chance[room >= span].sum()
        # For each sum of the low half, from the far end inward: how many of the high half's keep the bound.
        inward = -1 if upper else 1
        low, running = low[straddling, ::-inward], np.zeros((len(straddling), span + width + 1))
        high[straddling, ::inward].cumsum(1, out=running[:, width : span + 2])
        running[:, span + 2 :] = running[:, span + 1, None]
        starts = room[straddling] + 1 + running.shape[1] * np.arange(len(straddling))
        within = np.vecdot(low, _windows(running, width)[starts]) / low.sum(1) / running[:, -1]
        return chance[room >= span].sum() + chance[straddling] @ within


class RankSumNull:
    """The sum of `drawn` doubled mid-ranks, taken at random from sorted runs whose ties begin at `starts`."""

    def __init__(self, starts: Array, drawn: int) -> None:
        (before,), scores = starts.nonzero(), doubled_ranks(starts)
        lengths = run_lengths(before, len(starts))
        longest = lengths.argmax()
        self.mean = drawn * (len(scores) + 1)
        self.mostly_tied = 4 * lengths[longest] > len(scores)
        self._run = _RunAndRest(scores, before[longest], lengths[longest] * (lengths[longest] > 1), drawn)
        self.halves = _Halves(scores, drawn)
        self.work = min(self._run.work, self.halves.work)
        self.approximate_tail = self._run.approximate_tail

    def tail(self, bounds: Array, upper: bool) -> Array:
        """For each bound, P(sum >= bound) if `upper`, else P(sum <= bound)."""
        splits: tuple[_RunAndRest, _Halves] = self._run, self.halves
        costs = [split.work + 2 * len(bounds) * split.work_per_bound for split in splits]
        return splits[int(costs[1] < costs[0])].tail(bounds, upper)


@lru_cache(maxsize=1024)
def _untied_null(size: int, drawn: int) -> RankSumNull:
    return RankSumNull(np.ones(size, dtype=bool), drawn)


def rank_sum_null(ties: bytes, size: int, drawn: int) -> RankSumNull:
    """For `size` runs that tie as `tie_patterns` describes."""
    return RankSumNull(tie_starts(ties, size), drawn) if ties or size > _KEPT else _untied_null(size, drawn)


@lru_cache(maxsize=4096)
def rank_sum_quantile(n: int, m: int, area: float, *, exact: bool) -> int:
    """Of U without ties, in its lower tail."""
    null = RankSumNull(np.ones(n + m, dtype=bool), n) if exact else None
    cdf = (lambda u: null.halves.tail(np.array([2 * u + n * (n + 1)]), upper=False)[0]) if null else None
    return quantile(n * m / 2, n * m * (n + m + 1) / 12, area, cdf)
