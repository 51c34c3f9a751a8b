"""Leaving out the points that print could not show, so that a million draw as fast as a thousand."""

import numpy as np
from numpy.typing import NDArray

from nofluke.model.experiment import Floats

_FINEST = 0.5  # points
_MOST_DOTS = 4000


def visible_dots(x: Floats, y: Floats) -> NDArray[np.intp]:
    """One dot from each small square of the paper, so that outliers always stay."""
    kept = np.flatnonzero(np.isfinite(x + y))
    cell = _FINEST
    while len(kept) > _MOST_DOTS:
        squares = np.floor(x[kept] / cell) * 1e6 + np.floor(y[kept] / cell)
        kept = kept[np.unique(squares, return_index=True)[1]]
        cell *= 1.5
    return kept


def visible_vertices(x: Floats, *curves: Floats) -> NDArray[np.intp]:
    """The first, last, lowest and highest vertex in each thin column of the paper, and the ends of gaps."""
    if len(x) < 100:
        return np.arange(len(x))
    begins = np.diff(np.floor(x / _FINEST), prepend=np.nan) != 0
    for y in curves:
        begins[1:] |= np.diff(np.isnan(y))
    starts, column = np.flatnonzero(begins), np.cumsum(begins) - 1
    kept = begins | np.roll(begins, -1)
    for y in curves:
        for extreme in (np.minimum, np.maximum):
            reaching = np.flatnonzero(y == extreme.reduceat(y, starts)[column])
            kept[reaching[np.diff(column[reaching], prepend=-1) != 0]] = True
    return np.flatnonzero(kept)
