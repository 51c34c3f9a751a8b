"""Ranks from scores, and checks on them."""

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.results import Floats

_TIE = 1e-11  # scores are of order 1, so a smaller gap is round-off
_PAIRS_AT_ONCE = 2_000_000


def ranks(scores: Floats) -> NDArray[np.intp]:
    """1 for the highest score along the last axis. Ties share the best of their ranks."""
    order = np.argsort(-scores, axis=-1)
    gaps = -np.diff(np.take_along_axis(scores, order, axis=-1), prepend=np.inf)
    shared = np.maximum.accumulate(np.where(gaps > _TIE, np.arange(1, scores.shape[-1] + 1), 0), axis=-1)
    result = np.empty_like(shared)
    np.put_along_axis(result, order, shared, axis=-1)
    return result


def canonical_order(x: Floats, unit: Floats) -> NDArray[np.intp]:
    """An order of the rows that depends on their values alone: by total merit, then by their bytes."""
    rows = np.ascontiguousarray(x).view(f"V{x.itemsize * x.shape[1]}").ravel()
    order = np.argsort(rows, kind="stable")
    return order[np.argsort(-unit.sum(axis=1, where=~np.isnan(unit[0])).round(9)[order], kind="stable")]


def dominance_violation(unit: Floats, rank: NDArray[np.intp]) -> tuple[int, int] | None:
    """A system and one that ranks above it, although the first is at least as good in every column."""
    columns = np.ascontiguousarray(unit.T)
    step = max(1, _PAIRS_AT_ONCE // len(rank))
    for start in range(0, len(rank), step):
        chunk = slice(start, start + step)
        suspects = rank[chunk, None] > rank
        for column in columns[:8]:
            suspects &= column[chunk, None] >= column
        lower, higher = np.nonzero(suspects)
        lower += start
        for column in columns[8:]:  # few pairs are left by now
            holds = column[lower] >= column[higher]
            lower, higher = lower[holds], higher[holds]
        if len(lower):
            return int(lower[0]), int(higher[0])
    return None
