"""Orienting indicators, and weights that the data determine."""

from functools import cached_property
from typing import Any

import numpy as np

from nofluke.stats.results import Floats

_ROUND_OFF = 1e-13
_BLOCK_CELLS = 4_000_000  # the room for the blocks' cross products
_FEWEST_BLOCKS = 20
_WIDE = 200  # wider tables are resampled in single precision, which errs far less than sampling does


def oriented(x: Floats, low: Floats, high: Floats) -> Floats:
    """Each column from 0 (worst) to 1 (best), given that values from `low` to `high` are best.

    A benefit has both limits at +inf, a cost at -inf, and a target both at the target. A column in which
    no system is better than another comes back as NaN.
    """
    unit = np.where(np.isinf(low), np.sign(low), 0) * x
    banded = np.isfinite(low)
    distance = np.maximum(np.maximum(low[banded] - x[:, banded], x[:, banded] - high[banded]), 0)
    unit[:, banded] = -distance
    worst, best = unit.min(axis=0), unit.max(axis=0)
    varies = best - worst > _ROUND_OFF * np.abs(x[0])
    unit -= worst
    unit /= np.where(varies, np.where(banded, 0, best) - worst, np.nan)
    return unit


class Sample:
    """Moments of a table's rows, or of each bootstrap resample of them along a first axis.

    A table too large to keep every row's cross products is resampled in random blocks of rows. For
    independent rows that estimates the same variance, at the cost of one pass over the table.
    """

    def __init__(self, values: Floats, resamples: int = 0, rng: np.random.Generator | None = None) -> None:
        rows, width = values.shape
        blocks = min(rows, max(_FEWEST_BLOCKS, _BLOCK_CELLS // max(width**2, 10 * resamples))) if rng else 1
        self.values = values if rng is None or blocks == rows else rng.permutation(values)
        self._precision: Any = np.float32 if rng and width > _WIDE else np.float64
        self._edges = np.arange(blocks + 1) * rows // blocks
        counts = rng.multinomial(blocks, np.full(blocks, 1 / blocks), resamples) if rng else np.ones(1)
        self._shares = counts / (counts @ np.diff(self._edges))[..., None]

    def average(self, values: Floats) -> Floats:
        if len(self._edges) <= len(values):
            values = np.array([np.ones(len(block)) @ block for block in np.split(values, self._edges[1:-1])])
        return self._shares @ values

    @cached_property
    def mean(self) -> Floats:
        return self.average(self.values)

    @cached_property
    def variance(self) -> Floats:
        """Divided by the number of rows. Exactly zero for a column that a resample leaves constant."""
        squares = self.average(self._centred**2)
        variance = squares - self._shift**2
        return np.where(variance > _ROUND_OFF * np.maximum(squares, 1e-9), variance, 0)

    @cached_property
    def covariance(self) -> Floats:
        width = self.values.shape[1]
        products = np.empty((len(self._edges) - 1, width, width), self._precision)
        centred, shares, shift = (
            each.astype(self._precision, copy=False) for each in (self._centred, self._shares, self._shift)
        )
        for product, block in zip(products, np.split(centred, self._edges[1:-1]), strict=True):
            np.matmul(block.T, block, out=product)
        covariance = np.tensordot(shares, products, 1)
        covariance -= shift[..., :, None] * shift[..., None, :]
        return covariance

    @cached_property
    def correlation(self) -> Floats:
        scale = _ratio(np.ones(1), np.sqrt(self.variance)).astype(self._precision)
        correlation = self.covariance * scale[..., :, None]
        correlation *= scale[..., None, :]
        return correlation

    @cached_property
    def _centred(self) -> Floats:
        return self.values - self.values.mean(axis=0)

    @cached_property
    def _shift(self) -> Floats:
        return self.average(self._centred)


def entropy(sample: Sample) -> Floats:
    """Proportional to one minus the normalised Shannon entropy of each column's shares."""
    unit = sample.values
    spread = _ratio(sample.average(unit * _log(unit)), sample.mean) - _log(sample.mean)
    return normalized(np.where(sample.variance > 0, np.maximum(spread, 0), 0))


def critic(sample: Sample) -> Floats:
    """Contrast times conflict with the other columns (Diakoulaki, Mavrotas and Papayannakis, 1995)."""
    conflict = (1 - sample.correlation).sum(axis=-1)
    return normalized(np.sqrt(sample.variance) * np.where(conflict > 1e-9, conflict, 0))


def cv(sample: Sample) -> Floats:
    return normalized(_ratio(np.sqrt(sample.variance), sample.mean))


FROM_DATA = {"entropy": entropy, "critic": critic, "cv": cv}


def normalized(weights: Floats) -> Floats:
    """Summing to 1; equal where all are zero."""
    weights = np.where(weights.any(axis=-1, keepdims=True), weights, 1)
    return weights / weights.sum(axis=-1, keepdims=True)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.inf)


def _log(values: Floats) -> Floats:
    """Finite at 0, so that 0 log 0 is 0."""
    return np.log(np.maximum(values, 1e-300))
