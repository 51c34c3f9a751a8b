"""The group method of data handling (Ivakhnenko, 1971): layers of quadratic neurons with two inputs each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.results import Floats

_MOST_LAYERS = 5
_LEAST_GAIN = 0.01
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Layer:
    pairs: NDArray[np.intp]  # (neuron, 2): its inputs
    coefficients: Floats  # (neuron, 6): of 1, u, v, uv, u², v²
    press: Floats  # the sum of squared leave-one-out errors

    def __call__(self, x: Floats) -> Floats:
        u, v = x[:, self.pairs[:, 0]], x[:, self.pairs[:, 1]]
        one, by_u, by_v, by_uv, by_uu, by_vv = self.coefficients.T
        return one + u * (by_u + by_uv * v + by_uu * u) + v * (by_v + by_vv * v)

    def best(self, count: int) -> "Layer":
        order = np.argsort(self.press, kind="stable")[:count]
        return Layer(self.pairs[order], self.coefficients[order], self.press[order])


@dataclass(frozen=True)
class Network:
    layers: list[Layer]
    limits: tuple[float, float]

    def __call__(self, x: Floats) -> Floats:
        signals = x
        for layer in self.layers:
            signals = _onward(layer, signals, x, self.limits)
        return signals[:, 0]


def fit_gmdh(x: Floats, y: Floats) -> Network:
    """Add layers while the best neuron's leave-one-out error keeps falling. The data is standardised."""
    margin = np.ptp(y) / 2
    limits = (y.min() - margin, y.max() + margin)
    layers: list[Layer] = []
    signals = x
    while len(layers) < _MOST_LAYERS:
        layer = neurons(signals, y).best(max(x.shape[1], 3))
        if layers and not layer.press[0] < (1 - _LEAST_GAIN) * layers[-1].press[0]:
            break
        layers.append(layer)
        signals = _onward(layer, signals, x, limits)
    return Network(layers, limits)


def neurons(x: Floats, y: Floats) -> Layer:
    """One neuron for every pair of columns."""
    pairs = np.column_stack(np.triu_indices(x.shape[1], k=int(x.shape[1] > 1)))
    chunks = np.array_split(pairs, min(len(pairs), len(pairs) * len(y) // _CELLS_AT_ONCE + 1))
    fits = [_least_squares(x.T[chunk[:, 0]], x.T[chunk[:, 1]], y) for chunk in chunks]
    return Layer(pairs, *map(np.concatenate, zip(*fits, strict=True)))


def _least_squares(u: Floats, v: Floats, y: Floats) -> tuple[Floats, Floats]:
    terms = np.stack([np.ones_like(u), u, v, u * v, u * u, v * v], axis=1)
    solver = np.linalg.pinv(terms @ terms.swapaxes(1, 2), rtol=1e-11, hermitian=True) @ terms
    coefficients = solver @ y
    errors = y - np.einsum("nt,ntr->nr", coefficients, terms)
    leverages = np.einsum("ntr,ntr->nr", solver, terms)
    return coefficients, np.sum((errors / np.maximum(1 - leverages, 1e-9)) ** 2, axis=1)


def _onward(layer: Layer, signals: Floats, x: Floats, limits: tuple[float, float]) -> Floats:
    """The next layer's inputs. The degree doubles with each layer, so outputs are kept near the data's."""
    return np.column_stack([np.clip(layer(signals), *limits), x])
