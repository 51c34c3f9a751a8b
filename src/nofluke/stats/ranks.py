"""Mid-ranks and runs of ties."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.numerics import LONG_ROW, ascending, gather, row_offsets, run_starts, scatter, sort_order
from nofluke.stats.results import Array, Values
from nofluke.stats.samples import as_groups, as_table

_FEW_GROUPS = 8  # which are quicker compared with each other than sorted


def midranks(x: ArrayLike, axis: int = -1, *, slack: Array | None = None) -> Array:
    """Ranks from 1, tied values sharing their mean. Values within their `slack` of each other tie."""
    values = np.asarray(x, dtype=float).swapaxes(axis, -1)
    if np.isnan(values).any():
        raise ValueError("NaN has no rank; drop the missing runs first")
    if not values.size:
        return np.empty(values.shape).swapaxes(axis, -1)
    order = sort_order(values)
    slack = None if slack is None else gather(slack.swapaxes(axis, -1), order)
    return scatter(doubled_ranks(run_starts(gather(values, order), slack)) * 0.5, order).swapaxes(axis, -1)


def doubled_ranks(starts: Array) -> Array:
    """Twice the mid-rank of each sorted position, from where ties start. Without ties, one row serves all."""
    n = starts.shape[-1]
    if starts.all():
        return np.arange(2, 2 * n + 1, 2)
    (first,) = starts.ravel().nonzero()
    lengths = run_lengths(first, starts.size)
    ranks = (2 * first + lengths).repeat(lengths).reshape(starts.shape)
    ranks -= 2 * row_offsets(starts) - 1 if starts.ndim > 1 else -1
    return ranks


def run_lengths(first: Array, size: int) -> Array:
    lengths = np.empty_like(first)
    np.subtract(first[1:], first[:-1], out=lengths[:-1])
    lengths[-1:] = size - first[-1:]
    return lengths


def tie_patterns(starts: Array) -> Array:
    """Each row's ties as one string of bytes, with a bit for every value that equals the one before."""
    bits = np.packbits(~starts, -1)
    return bits.view(f"S{bits.shape[-1]}")[..., 0]


def tie_starts(pattern: bytes, count: int) -> Array:
    """Undo `tie_patterns`, for one row of `count` values."""
    return np.unpackbits(np.frombuffer(pattern + b"\0", np.uint8), count=count) == 0


def by_pattern(*columns: Array, among: Array) -> Iterator[tuple[int, Array]]:
    """For each distinct row of the columns, of those in `among`: one place where it stands, and all."""
    (chosen,) = among.nonzero()
    columns = tuple(column[chosen] for column in columns)
    if chosen.size and all((column == column[0]).all() for column in columns):
        yield chosen[0], chosen
        return
    places: dict[tuple[Any, ...], list[int]] = {}
    distinct = zip(*(column.tolist() for column in columns), strict=True)
    for place, row in zip(chosen.tolist(), distinct, strict=True):
        places.setdefault(row, []).append(place)
    for rows in places.values():
        yield rows[0], np.array(rows)


def pooled(groups: list[Array]) -> Array:
    """The groups end to end. Long ones are sorted first, which is quicker than ordering the whole."""
    if sum(group.shape[-1] for group in groups) > LONG_ROW:
        groups = list(map(ascending, groups))
    return np.concatenate(groups, -1)


class PooledRanks(NamedTuple):
    """Independent groups, ranked together. Tests on such ranks take one in place of the groups."""

    ranks: Array  # less their mean, group after group, in any order within a group
    sums: Array
    sizes: Array

    @property
    def means(self) -> Array:
        return self.sums / self.sizes + (self.ranks.shape[-1] + 1) / 2


def pooled_ranks(*groups: ArrayLike | PooledRanks) -> PooledRanks:
    if groups and isinstance(groups[0], PooledRanks):
        return groups[0]
    arrays = as_groups(groups)
    sizes = np.array([group.shape[-1] for group in arrays])
    ranks = midranks(pooled(arrays))
    ranks -= (sizes.sum() + 1) / 2
    return PooledRanks(ranks, np.add.reduceat(ranks, sizes.cumsum() - sizes, -1), sizes)


class BlockRanks(NamedTuple):
    """Paired groups, ranked within each block. Tests on such ranks take one in place of the groups."""

    ranks: Array  # (..., group, block), less their mean

    @property
    def means(self) -> Array:
        return self.ranks.mean(-1) + (self.ranks.shape[-2] + 1) / 2


def block_ranks(*groups: ArrayLike | BlockRanks) -> BlockRanks:
    if groups and isinstance(groups[0], BlockRanks):
        return groups[0]
    table = as_table(groups)
    if table.shape[-2] > _FEW_GROUPS:
        return BlockRanks(midranks(table, -2) - (table.shape[-2] + 1) / 2)
    lead = np.zeros(table.shape, dtype=np.int8)
    for group in range(table.shape[-2]):
        lead += (table > table[..., group, None, :]).view(np.int8) - (table < table[..., group, None, :])
    return BlockRanks(lead / 2)


def rank_squares(ranks: Array, tie_correction: bool) -> Values:
    """The sum of squared `BlockRanks.ranks`, or what it would be without ties."""
    k, n = ranks.shape[-2:]
    return (ranks**2).sum((-2, -1)) if tie_correction else np.full(ranks.shape[:-2], n * (k**3 - k) / 12)
