"""Handing many pairs of groups to an array function in few calls."""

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
    (a, b), step = pairs, max(1, _BATCH * values.shape[-2] // values.size)
    values = np.ascontiguousarray(values)  # or `take` would copy the whole for each batch

    def batch(start: int) -> list[tuple[Array, list[Array]]]:
        positions = np.arange(start, min(start + step, len(a)))
        if step == 1:  # long rows are not copied
            x, y = values[..., a[start], None, :], values[..., b[start], None, :]
        else:
            x, y = values.take(a[positions], -2), values.take(b[positions], -2)
        if ends is not None:
            end = np.maximum(ends[a[positions]], ends[b[positions]]).max()
            x, y = x[..., :end], y[..., :end]
        parts = _by_size(positions, x, y, gaps) if gaps else [(positions, x, y)]
        return [(places, [filled(found, x.shape[:-1]) for found in call(x, y)]) for places, x, y in parts]

    starts = range(0, len(a), step)
    batches = in_threads(batch, starts) if len(starts) > 2 else map(batch, starts)
    places, outputs = zip(*chain.from_iterable(batches), strict=True)
    if len(outputs) == 1:
        return outputs[0]
    order = np.argsort(np.concatenate(places))
    return [np.concatenate(parts, -1)[..., order] for parts in zip(*outputs, strict=True)]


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
