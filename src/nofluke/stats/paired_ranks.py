"""The signs and ranks of paired differences: all that their rank tests need."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.numerics import (
    LONG_ROW,
    gather,
    in_chunks,
    row_offsets,
    run_starts,
    sort_order,
    subtract,
)
from nofluke.stats.ranks import doubled_ranks, tie_patterns
from nofluke.stats.results import Array, Values
from nofluke.stats.samples import as_pair

Zeros: TypeAlias = Literal["drop", "pratt", "split"]


class SignedRanks(NamedTuple):
    """A summary of paired samples. Their rank tests and effect size take one in place of the runs."""

    wins: Values  # pairs in which x is above y
    losses: Values
    level: Values
    excess: Values  # the doubled ranks of the sizes of the wins, less those of the losses
    squares: Values  # of those doubled ranks
    ties: Values  # from the largest size down; see `tie_patterns`

    def sums(self, zeros: Zeros) -> tuple[Values, Values, Values]:
        """The excess, the total and the squares of the doubled ranks, with level pairs treated as asked."""
        if zeros not in ("drop", "pratt", "split"):
            raise ValueError(f"zeros must be 'drop', 'pratt' or 'split', not {zeros!r}")
        pairs = self.wins + self.losses
        total, lift, shared = pairs * (pairs + 1.0), 2.0 * self.level * (zeros != "drop"), zeros == "split"
        return (
            self.excess + lift * (self.wins - self.losses),
            total + lift * pairs + shared * self.level * (self.level + 1.0),
            self.squares + lift * (2 * total + lift * pairs) + shared * self.level * (self.level + 1.0) ** 2,
        )


def signed_ranks(x: ArrayLike | SignedRanks, y: ArrayLike | None = None) -> SignedRanks:
    return x if isinstance(x, SignedRanks) else SignedRanks(*in_chunks(_of_rows, *as_pair(x, y)))


def _of_rows(x: Array, y: Array) -> SignedRanks:
    count = x.shape[-1]
    if count > LONG_ROW and 0 < (differ := (x != y).any(0)).mean() < 0.5:
        x, y = x.compress(differ, -1), y.compress(differ, -1)
    return _summary(*_by_size(x, y)[1:], count)


def _by_size(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """From the largest difference down: its place among all values, its sign, and whether its size is new."""
    difference, slack = subtract(x, y)
    order = sort_order(np.abs(difference))[:, ::-1] + row_offsets(difference)
    difference = difference.take(order)
    return order, np.sign(difference), run_starts(-np.abs(difference), slack.take(order))


def _summary(signs: Array, starts: Array, count: int) -> SignedRanks:
    from_top, pairs, lead = doubled_ranks(starts) * signs, np.vecdot(signs, signs), signs.sum(-1)
    wins, excess = (pairs + lead) / 2, 2 * (pairs + 1) * lead - from_top.sum(-1)
    ties = tie_patterns(starts | (signs == 0))
    return SignedRanks(wins, pairs - wins, count - pairs, excess, np.vecdot(from_top, from_top), ties)


def without_each_pair(x: Array, y: Array) -> SignedRanks:
    """For rows of paired runs, the summaries (row, run) that leaving each run out in turn would give."""
    (order, signs, starts), places = _by_size(x, y), np.arange(x.shape[-1])
    whole = SignedRanks(*(field[:, None] for field in _summary(signs, starts, len(places))))
    first = np.maximum.accumulate(np.where(starts, places, 0), -1)
    last, pairs = doubled_ranks(starts) - 2 - first, whole.wins + whole.losses
    # Each larger difference falls by a rank, and each one that tied by half a rank.
    running = np.concatenate((0 * signs[:, :1], signs.cumsum(-1)), -1)
    fall = gather(running, first) + gather(running, last + 1) + signs * (2 * pairs - first - last - 1)
    counted, starts = signs != 0, starts | (signs == 0)
    found = (
        whole.wins - (signs > 0),
        whole.losses - (signs < 0),
        whole.level - ~counted,
        whole.excess - counted * fall,
        whole.squares - counted * (4 * pairs**2 - (last - first + 1) * (last - first)),
        tie_patterns(np.where(places[:-1] < last[..., None], starts[:, None, :-1], starts[:, None, 1:])),
    )
    as_given = order.argsort(-1)
    return SignedRanks(*(gather(field, as_given) for field in found))
