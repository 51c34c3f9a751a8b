"""Where the runs of two independent samples fall among each other's: all that their rank tests need."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.numerics import gather, in_chunks, quiet, run_starts, sort_order
from nofluke.stats.ranks import pooled, run_lengths, tie_patterns
from nofluke.stats.results import Array, Values
from nofluke.stats.samples import as_runs

_SHORT, _MANY = 400, 10_000  # runs in a test, and in a batch
_FEW = 11  # runs, up to which `dissent` is found


class Placements(NamedTuple):
    """A summary of samples x and y. Their rank tests and effect sizes take one in place of the runs."""

    n: Values
    m: Values
    excess: Values  # twice U less its mean: the wins of x less its losses
    squares: Values  # of the doubled ranks about their mean
    ties: Values  # see `tie_patterns`
    of_x: Values = None  # the variance, over n, of each run's share of wins less losses
    of_y: Values = None
    dissent: Values = None  # that share, for the smaller sample's run that most opposes `balance`; or 0

    @property
    def balance(self) -> Values:
        """P(x > y) - P(x < y)."""
        return self.excess / (self.n * self.m)

    @property
    @quiet
    def error(self) -> tuple[Values, Values]:
        """The standard error of `balance` and its degrees of freedom, whatever the two spreads."""
        from_x, from_y = self.of_x / (self.n - 1), self.of_y / (self.m - 1)
        variance = from_x + from_y
        df = variance**2 / (from_x**2 / (self.n - 1) + from_y**2 / (self.m - 1))
        return np.sqrt(variance), np.where(variance == 0, self.n + self.m - 2, df)[()]


def placements(
    x: ArrayLike | Placements, y: ArrayLike | None = None, *, gaps: bool = False, spreads: bool = True
) -> Placements:
    """With `gaps`, NaN pads samples of unequal sizes. Without `spreads`, the last fields stay None."""
    if isinstance(x, Placements):
        return x
    x, y = as_runs(x, gaps=gaps), as_runs(y, gaps=gaps)
    if not (gaps or spreads) and _worth_a_quick_pass(x, y):
        found = in_chunks(_quickly, x, y)
    else:
        found = in_chunks(partial(_in_full, gaps=gaps, spreads=spreads), x, y)
    return Placements(*found)


class _Tally:
    """The distinct values in the pool of two samples, in ascending order, row after row."""

    def __init__(self, x: Array, y: Array, gaps: bool) -> None:
        self.n, self.m = np.full(len(x), x.shape[-1]), np.full(len(x), y.shape[-1])
        if gaps:  # which rank last, and are then taken out of the count
            self.n, self.m = self.n - np.isnan(x).sum(-1), self.m - np.isnan(y).sum(-1)
            x, y = np.fmin(x, np.inf), np.fmin(y, np.inf)
        pool = pooled([x, y])
        order = sort_order(pool)
        self.starts, from_x = run_starts(gather(pool, order)), (order < x.shape[-1]).ravel()
        self.untied = not gaps and self.starts.all()
        # Where each row's values begin, and how many runs of x and of y have each value.
        self.rows, self.in_x, self.in_y = np.arange(0, pool.size, pool.shape[-1]), from_x, ~from_x
        if not self.untied:
            first = np.flatnonzero(self.starts)
            self.rows = first.searchsorted(self.rows)
            self.in_x = run_lengths(from_x.cumsum()[first] - from_x[first], x.size)
            self.in_y = run_lengths(first, pool.size) - self.in_x
        self._counts = run_lengths(self.rows, len(self.in_x))
        if gaps:
            self.in_x[self.rows + self._counts - 1] -= x.shape[-1] - self.n
            self.in_y[self.rows + self._counts - 1] -= y.shape[-1] - self.m
            self.starts |= np.arange(pool.shape[-1]) >= (self.n + self.m)[:, None]

    def by_row(self, values: Array) -> Array:
        return np.add.reduceat(values, self.rows)

    def by_value(self, values: Array) -> Array:
        return values if len(values) == 1 else values.repeat(self._counts)

    def wins(self, others: Array, size: Array) -> Array:
        """For each value, twice the number of the `size` runs of `others` below it, and once those at it."""
        steps = np.multiply(others, 2, dtype=np.int64)
        steps[self.rows[1:]] -= 2 * size[:-1]
        return np.subtract(steps.cumsum(out=steps), others, out=steps)

    def squares(self, own: Array, wins: Array, mean: Array) -> Array:
        deviations = wins - self.by_value(mean)
        deviations *= deviations
        deviations *= own
        return self.by_row(deviations)


def _in_full(x: Array, y: Array, gaps: bool = False, spreads: bool = False) -> tuple[Array, ...]:
    tally = _Tally(x, y, gaps)
    n, m, x_wins = 1.0 * tally.n, 1.0 * tally.m, tally.wins(tally.in_y, tally.m)
    excess, squares = tally.by_row(tally.in_x * x_wins) - n * m, ((n + m) ** 3 - (n + m)) / 3
    if not tally.untied:
        tied = np.add(tally.in_x, tally.in_y, dtype=float)
        squares = tally.by_row(tied * (tally.by_value((n + m) ** 2) - tied**2)) / 3
    found = n, m, excess, squares, tie_patterns(tally.starts)
    if not spreads:
        return found
    of_x = tally.squares(tally.in_x, x_wins, m + excess / n) / (n * m * m)
    of_y = tally.squares(tally.in_y, tally.wins(tally.in_x, tally.n), n - excess / m) / (m * n * n)
    dissent = np.zeros(len(x))
    if (few := (np.minimum(n, m) <= _FEW) & (n != m)).any():
        dissent = few * np.where(n < m, _dissent(x, y, excess) / m, _dissent(y, x, -excess) / n)
    return *found, of_x, of_y, dissent


def _dissent(x: Array, y: Array, excess: Array) -> Array:
    """Where x leads, the losses less the wins of its lowest run, if it has more losses; and the reverse."""
    run = np.where(excess[:, None] > 0, *(end.reduce(x, -1, keepdims=True) for end in (np.fmin, np.fmax)))
    return np.maximum(np.sign(excess) * ((run < y).sum(-1) - (run > y).sum(-1)), 0)


def _quickly(x: Array, y: Array) -> tuple[Array, ...]:
    """For many short samples: one sort in single precision, whose last bit marks x.

    Rows in which that leaves two values equal, or any infinite, are done again in full.
    """
    n, size = x.shape[-1], x.shape[-1] + y.shape[-1]
    with np.errstate(all="ignore"):
        pool = np.concatenate((x, y), -1, dtype=np.float32)
        bits = pool.view(np.int32)
        bits &= ~1
        bits |= np.arange(size, dtype=np.int32) < n
        pool.sort(-1)
        excess = (bits & 1).astype(np.float32) @ np.arange(1 - size, size, 2, dtype=np.float32)
        bits &= ~1
        doubtful = ~np.isfinite(pool[:, 0] - pool[:, -1])
    doubtful[np.flatnonzero(~run_starts(pool)) // size] = True
    sizes, ties = np.full((len(pool), 2), (n, size - n), float).T, np.zeros(len(pool), f"S{-(-size // 8)}")
    found = *sizes, excess.astype(float), np.full(len(pool), (size**3 - size) / 3), ties
    if doubtful.any():
        for column, redone in zip(found, _in_full(x[doubtful], y[doubtful]), strict=True):
            column[doubtful] = redone
    return found


@quiet
def _worth_a_quick_pass(x: Array, y: Array) -> bool:
    """Judged by whether the first slices are free of ties."""
    if x.shape[-1] + y.shape[-1] > _SHORT or max(x.size, y.size) < _MANY:
        return False
    first = np.concatenate([each[(0,) * (each.ndim - 1)] for each in (x, y)])
    return len(np.unique(first.astype(np.float32))) == len(first)
