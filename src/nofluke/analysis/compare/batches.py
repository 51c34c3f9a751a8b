"""Handing many pairs of groups to an array function in few calls."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, Literal, TypeAlias

import numpy as np

from nofluke.stats.results import Array
from nofluke.stats.threads import in_threads

# Which runs of a pair to hand over: those that both groups have, or each group's own. None leaves NaN in.
Gaps: TypeAlias = Literal["shared", "own"] | None
_BATCH = 2**17  # values of each side


def in_batches(
    call: Callable[[Any, Any], Sequence[Any]],
    values: Array,
    pairs: tuple[Array, Array],
    gaps: Gaps = None,
    ends: Array | None = None,
) -> list[Any]:
    """Call `call(x, y)` on pairs of rows of (..., group, run), and join what it returns, pair by pair.

    Past its place in `ends`, a group holds only NaN, which is cut off: one long group must not slow the rest.
    """
    a, b = pairs
    widths = np.full(len(a), values.shape[-1]) if ends is None else np.maximum(ends[a], ends[b])

    def batch(positions: Array) -> list[tuple[Array, list[Array]]]:
        rows = values[..., : widths[positions[0]]]
        if len(positions) == 1:  # long rows are not copied
            x, y = rows[..., a[positions[0]], None, :], rows[..., b[positions[0]], None, :]
        else:
            x, y = (np.ascontiguousarray(rows[..., side[positions], :]) for side in pairs)
        parts = _by_size(positions, x, y, gaps) if gaps else [(positions, x, y)]
        return [(places, [filled(found, x.shape[:-1]) for found in call(x, y)]) for places, x, y in parts]

    lots = list(_widest_first(widths * math.prod(values.shape[:-2])))
    batches = in_threads(batch, lots) if len(lots) > 2 else map(batch, lots)
    places, outputs = zip(*chain.from_iterable(batches), strict=True)
    if len(outputs) == 1 and ends is None:
        return outputs[0]
    order = np.argsort(np.concatenate(places))
    return [np.concatenate(parts, -1)[..., order] for parts in zip(*outputs, strict=True)]


def _widest_first(widths: Array) -> Iterator[Array]:
    """The positions of the pairs, so many at a time that they hold about `_BATCH` values."""
    left = np.argsort(-widths, kind="stable")
    while left.size:
        count = max(1, _BATCH // widths[left[0]])
        yield left[:count]
        left = left[count:]


def filled(found: Any, shape: tuple[int, ...]) -> Array:
    """One value for each pair, where a method gave fewer or none."""
    return found if np.shape(found) == shape else np.full(shape, np.nan if found is None else found)


def _by_size(positions: Array, x: Array, y: Array, gaps: Gaps) -> Iterator[tuple[Array, Array, Array]]:
    """The pairs without their gaps, those of like sizes together. Zeros stand in for fewer than two runs."""
    leading = x.shape[:-2]
    has_x, has_y = (~np.isnan(each[(0,) * len(leading)]) for each in (x, y))
    if gaps == "shared":
        has_x = has_y = has_x & has_y
    n, m = has_x.sum(axis=1), has_y.sum(axis=1)
    kinds = np.where(np.minimum(n, m) < 2, 0, n * (x.shape[-1] + 1) + m)
    for kind in set(kinds.tolist()):
        (alike,) = (kinds == kind).nonzero()
        shape = *leading, len(alike), -1
        if kind:
            own_x, own_y = x[..., alike, :][..., has_x[alike]], y[..., alike, :][..., has_y[alike]]
            yield positions[alike], own_x.reshape(shape), own_y.reshape(shape)
        else:
            yield positions[alike], np.zeros((*shape[:-1], 2)), np.zeros((*shape[:-1], 2))
