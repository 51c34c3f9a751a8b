"""Scores fitted to a table of oriented indicators, which run from 0 to 1."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from nofluke.stats.indicators.components import (
    Composite,
    KernelMap,
    Retention,
    composite,
    linear_composite,
    spread_over,
)
from nofluke.stats.indicators.weights import Sample
from nofluke.stats.multivariate import standardized
from nofluke.stats.results import Floats

Weighting: TypeAlias = Callable[[Sample], Floats]

_RESAMPLED_COMPONENTS = 100  # kernel components, beyond the retained ones, that a resample may draw on
_INFLUENCE_ROWS = 200


class Score(ABC):
    unit: Floats  # (system, indicator)
    terms: Floats  # (system, weight): what the weights multiply
    weights: Floats

    @cached_property
    def scores(self) -> Floats:
        return self.under(self.weights)

    def under(self, weights: Floats) -> Floats:
        """The scores (..., system) under other weights (..., weight)."""
        return weights @ self.terms.T

    @abstractmethod
    def resampled_weights(self, resamples: int, rng: np.random.Generator) -> Floats:
        """The weights fitted again to bootstrap resamples of the systems, with scales held fixed."""

    @abstractmethod
    def influence(self) -> Floats:
        """How far the score moves, on average, when one indicator is set to its mean."""


class WeightedSum(Score):
    def __init__(self, unit: Floats, weighting: Weighting) -> None:
        self.unit = self.terms = unit
        self._weighting = weighting
        self.weights = weighting(Sample(unit))

    def resampled_weights(self, resamples: int, rng: np.random.Generator) -> Floats:
        return self._weighting(Sample(self.unit, resamples, rng))

    def influence(self) -> Floats:
        return np.abs(self.weights) * np.abs(self.terms - self.terms.mean(axis=0)).mean(axis=0)


class Topsis(WeightedSum):
    """Closeness to the best value of every indicator, against the worst (Hwang and Yoon, 1981)."""

    def under(self, weights: Floats) -> Floats:
        to_best, to_worst = self._gaps(self.unit)
        return _closeness(weights**2 @ to_best.T, weights**2 @ to_worst.T)

    def influence(self) -> Floats:
        squares = self.weights**2
        moved = [
            np.maximum((gaps @ squares)[:, None] + squares * (at_mean - gaps), 0)
            for gaps, at_mean in zip(self._gaps(self.unit), self._gaps(self.unit.mean(axis=0)), strict=True)
        ]
        return np.abs(_closeness(*moved) - self.scores[:, None]).mean(axis=0)

    def _gaps(self, unit: Floats) -> tuple[Floats, Floats]:
        return (self.unit.max(axis=0) - unit) ** 2, unit**2


class PrincipalComponents(WeightedSum):
    """A weighted sum of z-scores. Unless `textbook`, a negative effective weight counts by its size."""

    def __init__(self, unit: Floats, retention: Retention, textbook: bool = False) -> None:
        self.unit, self.terms = unit, standardized(unit)
        self._retention, self._textbook = retention, textbook
        self.correlation = self.terms.T @ self.terms / (len(unit) - 1)
        self.composite = linear_composite(self.correlation, retention)
        self.weights = self._weights_of(self.composite)

    def _weighting(self, sample: Sample) -> Floats:
        return self._weights_of(linear_composite(sample.correlation, self._retention))

    def _weights_of(self, fitted: Composite) -> Floats:
        directed = fitted.weights.any(axis=-1, keepdims=True)
        weights = np.where(directed, fitted.effective_weights, 1 / self.unit.shape[1])
        return weights if self._textbook else np.abs(weights)


class KernelComponents(Score):
    """A weighted sum of Gaussian-kernel components. The last weight is the anchor's, used if no other is."""

    def __init__(self, unit: Floats, retention: Retention, width: float = 1) -> None:
        self.unit, self._retention = unit, retention
        self._z = standardized(unit)
        self.map = KernelMap.fitted(self._z, width)
        features = self.map.similarities(self._z) @ self.map.projection
        centre = features.mean(axis=0)
        features -= centre
        anchor, rows = self._z.mean(axis=1), len(unit)
        covariance = features.T @ features / (rows - 1)
        total = (1 - centre @ centre) * rows / (rows - 1)  # each row is at distance 1 from the origin
        unseen = max(total - np.trace(covariance), 0)
        fitted = composite(covariance, anchor @ features / (rows - 1), anchor.var(ddof=1), retention, unseen)
        count = min(int(fitted.retained) + _RESAMPLED_COMPONENTS, len(covariance))
        self.composite = fitted
        self.terms = np.column_stack([features @ fitted.vectors[:, :count], anchor])
        self.weights = np.append(fitted.weights[:count], not fitted.weights.any())

    def resampled_weights(self, resamples: int, rng: np.random.Generator) -> Floats:
        joint = Sample(self.terms, resamples, rng).covariance
        unseen = max(self.composite.total - self.composite.eigenvalues[: len(self.weights) - 1].sum(), 0)
        fitted = composite(joint[:, :-1, :-1], joint[:, -1, :-1], joint[:, -1, -1], self._retention, unseen)
        return np.column_stack([fitted.effective_weights, ~fitted.weights.any(axis=-1)])

    def influence(self) -> Floats:
        z = self._z[spread_over(len(self._z), _INFLUENCE_ROWS)]
        landmark_weights = self.map.projection @ self.composite.effective_weights

        def score(rows: Floats) -> Floats:
            return self.map.similarities(rows) @ landmark_weights + self.weights[-1] * rows.mean(axis=1)

        before = score(z)
        return np.array([np.abs(score(z * others) - before).mean() for others in 1 - np.eye(z.shape[1])])


def _closeness(to_best: Floats, to_worst: Floats) -> Floats:
    """From squared distances."""
    return np.sqrt(to_worst) / (np.sqrt(to_best) + np.sqrt(to_worst))
