"""Least-squares support vector regression (Suykens and Vandewalle, 1999).

Unlike the ε-insensitive form it has a likelihood with a cheap gradient, so that every input can be given its
own kernel width: inputs that do not matter then stop blurring those that do. The kernel is Gaussian plus
linear; the linear part carries a trend on to outlying runs, where the Gaussian part fades.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from nofluke.stats.multivariate import rbf
from nofluke.stats.results import Floats

_LINEAR = 25  # the linear kernel's weight
_FADED, _REVIVED = 0.03, 0.5  # scales of an input
_TUNING_ROWS = 300
_POINTS_AT_ONCE = 256  # keeps the kernel block in the processor's cache


@dataclass(frozen=True)
class SupportVectors:
    scales: Floats  # of each input
    vectors: Floats  # the scaled training rows
    coefficients: Floats
    bias: float

    def __call__(self, x: Floats) -> Floats:
        scaled = x * self.scales
        chunks = np.array_split(scaled, len(x) // _POINTS_AT_ONCE + 1)
        curved = np.concatenate([rbf(chunk, self.vectors, 1) @ self.coefficients for chunk in chunks])
        return curved + _LINEAR * scaled @ (self.coefficients @ self.vectors) + self.bias


def fit_svr(x: Floats, y: Floats) -> SupportVectors:
    """Tune and fit, on standardised data in random order."""
    parameters = _tuned(x[:_TUNING_ROWS], y[:_TUNING_ROWS])
    scales, ridge = np.exp(parameters[:-1]), float(np.exp(parameters[-1]))
    vectors = x * scales
    kernel = rbf(vectors, vectors, 1) + _LINEAR * vectors @ vectors.T + ridge * np.eye(len(x))
    for_y, for_ones = np.linalg.solve(kernel, np.column_stack([y, np.ones(len(y))])).T
    bias = for_y.sum() / for_ones.sum()
    return SupportVectors(scales, vectors, for_y - bias * for_ones, bias)


def _tuned(x: Floats, y: Floats) -> Floats:
    """The logarithms of the scales and of the ridge that maximise the marginal likelihood."""
    inputs = x.shape[1]
    alike = np.full(inputs, 1 / np.sqrt(inputs))
    starts = [(0.3 * alike, 0.01), (1.2 * alike, 0.1), (_main_effects(x, y) + 0.5 * alike, 0.02)]
    settings = {
        "jac": True,
        "bounds": [(-7, 2)] * inputs + [(-16, 3)],
        "options": {"maxiter": 60, "ftol": 1e-5},
    }
    fits = [minimize(_surprise, np.log([*scales, ridge]), (x, y), **settings) for scales, ridge in starts]
    best = min(fits, key=lambda fit: fit.fun)
    # An input that acts only through an interaction may have faded early, and then has no gradient left.
    faded = np.flatnonzero(best.x[:-1] < np.log(_FADED))
    trials = [np.where(np.arange(inputs + 1) == index, np.log(_REVIVED), best.x) for index in faded]
    surprises = [_surprise(trial, x, y)[0] for trial in trials]
    if trials and min(surprises) < best.fun:
        best = minimize(_surprise, trials[np.argmin(surprises)], (x, y), **settings)
    return best.x


def _main_effects(x: Floats, y: Floats) -> Floats:
    """A first guess at the scales: how much the mean output differs between slices of each input."""
    slices = np.array_split(y[np.argsort(x, axis=0, kind="stable")], min(10, len(y) // 2))
    spread = np.var([part.mean(axis=0) for part in slices], axis=0) + 1e-3
    return spread / np.linalg.norm(spread)


def _surprise(parameters: Floats, x: Floats, y: Floats) -> tuple[float, Floats]:
    """Minus the log marginal likelihood per row, at the best output scale, and its gradient."""
    rows = len(y)
    scaled, ridge = x * np.exp(parameters[:-1]), np.exp(parameters[-1])
    kernel = rbf(scaled, scaled, 1)
    root, _ = lapack.dpotrf(kernel + _LINEAR * scaled @ scaled.T + ridge * np.eye(rows), lower=True)
    lower, _ = lapack.dpotri(root, lower=True)
    inverse = lower + lower.T
    inverse[np.diag_indices(rows)] /= 2
    solved = inverse @ y
    fit = solved @ y + 1e-300
    slope = inverse - np.outer(solved, solved) * (rows / fit)  # twice the derivative by each kernel entry
    for_ridge = ridge * np.trace(slope) / 2
    curved = slope * kernel
    for_scales = np.einsum("ij,ij->j", scaled, 2 * (curved @ scaled) + _LINEAR * (slope @ scaled))
    for_scales -= 2 * curved.sum(axis=0) @ scaled**2
    return np.log(fit) / 2 + np.log(root.diagonal()).mean(), np.append(for_scales, for_ridge) / rows
