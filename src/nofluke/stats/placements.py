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


class Placements(NamedTuple):
    """A summary of samples x and y. Their rank tests and effect sizes take one in place of the runs."""

    n: Values
    m: Values
    excess: Values  # twice U less its mean: the wins of x less its losses
    squares: Values  # of the doubled ranks about their mean
    ties: Values  # see `tie_patterns`
    of_x: Values = None  # the variance, over n, of each run's share of wins less losses
    of_y: Values = None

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
    """With `gaps`, NaN pads samples of unequal sizes. Without `spreads`, `of_x` and `of_y` are left out."""
    if isinstance(x, Placements):
        return x
    x, y = as_runs(x, gaps=gaps), as_runs(y, gaps=gaps)
    if not (gaps or spreads) and _worth_a_quick_pass(x, y):
        found = in_chunks(_quickly, x, y)
    else:
        found = in_chunks(partial(_in_full, gaps=gaps, spreads=spreads), x, y)
    return Placements(*found)


def _in_full(x: Array, y: Array, gaps: bool = False, spreads: bool = False) -> tuple[Array, ...]:
    n, m = np.full(len(x), x.shape[-1]), np.full(len(x), y.shape[-1])
    if gaps:  # which rank last, and are then taken out of the count
        n, m = n - np.isnan(x).sum(-1), m - np.isnan(y).sum(-1)
        x, y = np.fmin(x, np.inf), np.fmin(y, np.inf)
    pool = pooled([x, y])
    order = sort_order(pool)
    starts, in_x = run_starts(gather(pool, order)), (order < x.shape[-1]).ravel()
    # For each distinct value, row after row: how many runs of x have it, and how many of y.
    rows, in_y, untied = np.arange(0, pool.size, pool.shape[-1]), ~in_x, not gaps and starts.all()
    if not untied:
        first = np.flatnonzero(starts)
        rows, in_x = first.searchsorted(rows), run_lengths(in_x.cumsum()[first] - in_x[first], x.size)
        in_y = run_lengths(first, pool.size) - in_x
    counts = run_lengths(rows, len(in_x))
    if gaps:
        in_x[rows + counts - 1] -= x.shape[-1] - n
        in_y[rows + counts - 1] -= y.shape[-1] - m
        starts |= np.arange(pool.shape[-1]) >= (n + m)[:, None]

    def wins(others: Array, size: Array) -> Array:
        """For each value, twice the number of `others` below it, and once those at it."""
        steps = np.multiply(others, 2, dtype=np.int64)
        steps[rows[1:]] -= 2 * size[:-1]
        return np.subtract(steps.cumsum(out=steps), others, out=steps)

    def spread(own: Array, placed: Array, mean: Array) -> Array:
        deviations = placed - (mean if len(mean) == 1 else mean.repeat(counts))
        deviations *= deviations
        deviations *= own
        return np.add.reduceat(deviations, rows)

    x_wins, sizes = wins(in_y, m), (n * 1.0, m * 1.0)
    n_, m_ = sizes
    excess, size = np.add.reduceat(in_x * x_wins, rows) - n_ * m_, n_ + m_
    if untied:
        squares = (size**3 - size) / 3
    else:
        tied = np.add(in_x, in_y, dtype=float)
        squares = np.add.reduceat(tied * ((size**2).repeat(counts) - tied**2), rows) / 3
    if not spreads:
        return *sizes, excess, squares, tie_patterns(starts)
    of_x = spread(in_x, x_wins, excess / n_ + m_) / (n_ * m_ * m_)
    of_y = spread(in_y, wins(in_x, n), n_ - excess / m_) / (m_ * n_ * n_)
    return *sizes, excess, squares, tie_patterns(starts), of_x, of_y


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
