"""Composite scores from principal components, with signs that no linear-algebra library decides.

The anchor is a system's mean z-score. Each component is turned to correlate positively with it.
"""

from dataclasses import dataclass

import numpy as np

from nofluke.stats.indicators.screening import leading_share
from nofluke.stats.multivariate import median_distance, positive_spectrum, rbf, spectrum
from nofluke.stats.results import Floats

LANDMARKS = 1_000  # kernel components are exact up to this many rows
_MEDIAN_ROWS = 2_000  # enough to fix the median distance
_NO_DIRECTION = 1e-8  # a component that correlates less with the anchor has no better end
_SAME_EIGENVALUE = 1e-9


@dataclass(frozen=True)
class Retention:
    share: float = 0.85  # keep the fewest components that explain this much
    count: int | None = None  # or this many
    of_all: bool = False  # weights are shares of all the variance, not of the retained variance


@dataclass(frozen=True)
class Composite:
    """Leading axes are those of the covariance matrix."""

    eigenvalues: Floats  # (component,)
    total: Floats  # the variance of the whole spectrum
    vectors: Floats  # (feature, component), turned towards the anchor
    anchor_correlation: Floats
    retained: Floats  # how many
    weights: Floats  # (component,); zero unless retained and with a better end

    @property
    def effective_weights(self) -> Floats:
        return np.einsum("...fc,...c->...f", self.vectors, self.weights)


def composite(
    covariance: Floats, with_anchor: Floats, anchor_variance: Floats, retention: Retention, unseen: float = 0
) -> Composite:
    """The features' components, weighted by their variance. `unseen` is variance that the features omit."""
    values, vectors = spectrum(covariance)
    total = values.sum(axis=-1, keepdims=True) + unseen
    alignment = np.einsum("...f,...fc->...c", with_anchor, vectors)
    spread = np.sqrt(values * np.maximum(anchor_variance, 0)[..., None])
    usable = (values > 1e-10 * total) & (anchor_variance[..., None] > 1e-14)
    correlation = np.abs(alignment) / np.where(usable, spread, np.inf)
    retained = _retained(values, total, retention)
    # Equal eigenvalues leave their axes free to rotate, so they count as one axis: that nearest the anchor.
    joint, members = _over_ties(values, correlation**2), _over_ties(values, np.ones_like(values))
    directed = retained & (joint > _NO_DIRECTION**2)
    weights = np.where(directed, values * correlation / np.sqrt(np.where(directed, joint, 1)), 0)
    scale = total if retention.of_all else np.sum(directed * values / members, axis=-1, keepdims=True)
    vectors *= np.where(alignment < 0, -1, 1)[..., None, :]
    weights /= np.where(scale > 0, scale, 1)
    return Composite(values, total[..., 0], vectors, correlation, retained.sum(axis=-1), weights)


def linear_composite(correlation: Floats, retention: Retention) -> Composite:
    with_anchor = correlation.mean(axis=-1)
    return composite(correlation, with_anchor, with_anchor.mean(axis=-1), retention)


@dataclass(frozen=True)
class KernelMap:
    """From z-scores to coordinates in the space of a Gaussian kernel."""

    landmarks: Floats
    sigma: float
    projection: Floats  # (landmark, feature)

    @classmethod
    def fitted(cls, z: Floats, width: float = 1) -> "KernelMap":
        """With sigma `width` times the median distance. Exact when every row is a landmark (else Nyström)."""
        landmarks = z[spread_over(len(z), LANDMARKS)]
        sigma = width * median_distance(z[spread_over(len(z), _MEDIAN_ROWS)])
        values, vectors = positive_spectrum(rbf(landmarks, landmarks, 0.5 / sigma**2))
        return cls(landmarks, sigma, vectors / np.sqrt(values))

    def similarities(self, z: Floats) -> Floats:
        return rbf(z, self.landmarks, 0.5 / self.sigma**2)


def spread_over(rows: int, count: int) -> np.ndarray:
    """At most `count` evenly spaced row numbers."""
    count = min(rows, count)
    return (2 * np.arange(count) + 1) * rows // (2 * count)


def _retained(values: Floats, total: Floats, retention: Retention) -> np.ndarray:
    if retention.count:
        return values >= values[..., : retention.count][..., -1:] * (1 - _SAME_EIGENVALUE)
    seen = np.maximum(values.sum(axis=-1, keepdims=True), 1e-300)
    return leading_share(values, np.minimum(retention.share * total / seen, 1))


def _over_ties(values: Floats, quantity: Floats) -> Floats:
    """For each component, the sum of `quantity` over the components with its eigenvalue."""
    starts = -np.diff(values, prepend=np.inf) > _SAME_EIGENVALUE * values
    ties = starts.cumsum() - 1
    return np.bincount(ties, quantity.ravel())[ties].reshape(values.shape)
