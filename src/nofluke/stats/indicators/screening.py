"""Choosing indicators: by multiple correlation, and by their share of some measure of information."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.multivariate import (
    adjusted_r2,
    inverse_correlation,
    involved,
    r_from_inflation,
    standardized,
)
from nofluke.stats.results import Floats

_TIE = 1e-9
_CANCELLATION = 1e4  # invert afresh once updating has shrunk the inverse by this factor


@dataclass(frozen=True)
class CyclicScreening:
    """A dropped column's figures are those of the step that dropped it; a survivor's are the last step's."""

    dropped: list[int]  # in order
    r: Floats
    adjusted_r2: Floats


def cyclic_screening(x: Floats, threshold: float, pinned: NDArray[np.bool_]) -> CyclicScreening:
    """Drop the column that the others predict best, until no multiple correlation exceeds `threshold`.

    Of tied columns the later goes. Pinned columns stay.
    """
    z = standardized(x)
    rows, width = z.shape
    alive = np.ones(width, bool)
    r, adjusted = np.ones((2, width))
    dropped: list[int] = []
    inverse = _Inverse(z, alive, pinned)
    while True:
        r[alive] = inverse.r()[alive]
        adjusted[alive] = adjusted_r2(r[alive], rows, width - len(dropped))
        candidates = np.where(alive & ~pinned, r, 0)
        if candidates.max() <= threshold + _TIE:
            return CyclicScreening(dropped, r, adjusted)
        worst = int(np.flatnonzero(candidates >= candidates.max() - _TIE)[-1])
        dropped.append(worst)
        alive[worst] = False
        if not inverse.drop(worst):
            inverse = _Inverse(z, alive, pinned)


class _Inverse:
    """The inverse correlation matrix of the surviving columns.

    Dropping a column subtracts one outer product. Only the diagonal and the dropped column are ever
    needed, so the products are kept as their factors.
    """

    def __init__(self, z: Floats, alive: NDArray[np.bool_], pinned: NDArray[np.bool_]) -> None:
        width = len(alive)
        self._pinned = pinned
        inverse, null_space = inverse_correlation(z if alive.all() else z[:, alive])
        self._matrix = np.zeros((width, width))
        self._matrix[np.ix_(alive, alive)] = inverse
        self._null_space = np.zeros((len(null_space), width))
        self._null_space[:, alive] = null_space
        self._inflation = self._matrix.diagonal().copy()
        self._trusted_down_to = self._inflation.max() / _CANCELLATION
        self._factors = np.empty((width, width))
        self._steps = 0

    def r(self) -> Floats:
        r = r_from_inflation(self._inflation)
        return np.where(involved(self._null_space), 1.0, r) if len(self._null_space) else r

    def drop(self, column: int) -> bool:
        """Update for one column less. False means that the matrix must be inverted afresh."""
        if involved(self._null_space[:, [column]]).item():
            self._leave_null_space(column)
            return bool((involved(self._null_space) & ~self._pinned).any())
        done = self._factors[: self._steps]
        factor = (self._matrix[column] - done[:, column] @ done) / np.sqrt(self._inflation[column])
        self._factors[self._steps] = factor
        self._steps += 1
        self._inflation -= factor**2
        return bool(self._inflation.max() > self._trusted_down_to)

    def _leave_null_space(self, column: int) -> None:
        """Keep the exact relations that hold without `column`."""
        pivot = np.abs(self._null_space[:, column]).argmax()
        relation = self._null_space[pivot] / self._null_space[pivot, column]
        others = np.delete(self._null_space, pivot, axis=0)
        self._null_space = others - np.outer(others[:, column], relation)


def variation(x: Floats) -> Floats:
    """Each column's coefficient of variation; NaN for a column of mixed signs, where it means nothing."""
    low, high = x.min(axis=0), x.max(axis=0)
    scaled = x / np.maximum(high, -low)
    mean = scaled.mean(axis=0)
    scaled -= mean
    sd = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / (len(x) - 1))
    return sd / np.where((low < 0) & (high > 0), np.nan, np.abs(mean))


def leading_share(values: Floats, share: float | Floats) -> NDArray[np.bool_]:
    """The fewest largest values that make up `share` of the total, and any tied with the last of them.

    Leading axes are a batch.
    """
    descending = np.sort(values, axis=-1)[..., ::-1]
    cumulative = descending.cumsum(axis=-1)
    last = np.argmax(cumulative >= (share - _TIE) * cumulative[..., -1:], axis=-1, keepdims=True)
    return values >= np.take_along_axis(descending, last, axis=-1) * (1 - _TIE)
