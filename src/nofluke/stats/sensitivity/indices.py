"""Global sensitivity: Sobol indices, Morris screening and Shapley effects.

Each function draws its own points in the unit cube and calls the model on them, so that outputs can never
be matched with another plan. A model takes (point, input) and, per point, a number for its random stream.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from nofluke.stats.numerics import mean_sd, t_isf, tail_area
from nofluke.stats.results import Estimate, Floats

CubeModel: TypeAlias = Callable[[Floats, NDArray[np.intp]], Floats]

BATCHES = 16  # the spread between this many batches of points gives an interval
_PER_ORDER = 4  # points for each order of the inputs


class ConstantOutputError(ValueError):
    """There is no variance to share out."""


def cube_points(count: int, inputs: int, rng: np.random.Generator) -> Floats:
    """A scrambled Sobol sequence. `count` is a power of two."""
    from scipy.stats import qmc

    return qmc.Sobol(inputs, rng=rng).random(count)


def sobol(
    model: CubeModel, inputs: int, samples: int, conf_level: float, rng: np.random.Generator
) -> tuple[Estimate, Estimate, Floats]:
    """First-order and total indices (Saltelli et al., 2010), and the outputs at independent points.

    Each batch of the sequence is balanced by itself. The whole is more accurate than their spread
    implies, so the intervals are conservative, although narrower than a bootstrap's.
    """
    a, b = np.hsplit(cube_points(samples, 2 * inputs, rng), 2)
    points = np.stack([a, b, *(np.where(swapped, b, a) for swapped in np.eye(inputs, dtype=bool))])
    streams = np.tile(np.arange(samples), (inputs + 2, 1))
    streams[1] += samples  # chance is then one more input, which only B has drawn afresh
    outputs = model(points.reshape(-1, inputs), streams.ravel()).reshape(inputs + 2, samples)
    independent = outputs[:2].ravel()
    scaled = _standard(outputs, independent)
    whole, batches = _shares(scaled), _shares(scaled.reshape(inputs + 2, BATCHES, -1))
    first, total = (_with_interval(whole[kind], batches[kind].T, conf_level) for kind in (0, 1))
    return first, total, independent


def _shares(outputs: Floats) -> Floats:
    """Both indices, from the outputs at A, B, and A with each input from B. Samples are the last axis."""
    at_a, at_b, changes = outputs[0], outputs[1], outputs[2:] - outputs[0]
    variance = np.concatenate([at_a, at_b], axis=-1).var(axis=-1)
    parts = np.array([np.vecdot(changes, at_b), np.vecdot(changes, changes) / 2])
    return parts / np.where(variance > 0, variance * at_a.shape[-1], np.inf)


def morris(
    model: CubeModel, inputs: int, trajectories: int, conf_level: float, rng: np.random.Generator
) -> tuple[Estimate, Floats, Floats]:
    """The mean size, the mean and the SD of elementary effects, per whole range of an input (Morris, 1991).

    A trajectory starts on a grid of four levels, and moves each input once, by two levels, in a random order.
    """
    start = rng.integers(0, 4, (trajectories, inputs))
    end = (start + 2) % 4
    turn = rng.permuted(np.tile(np.arange(inputs), (trajectories, 1)), axis=1)  # the step at which each moves
    points = np.where(turn[:, None] < np.arange(inputs + 1)[:, None], end[:, None], start[:, None]) / 3
    outputs = model(points.reshape(-1, inputs), np.repeat(np.arange(trajectories), inputs + 1))
    changes = np.take_along_axis(np.diff(outputs.reshape(trajectories, -1)), turn, axis=1)
    effects = (changes / ((end - start) / 3)).T
    (mean, size), (sd, size_sd) = mean_sd([effects, np.abs(effects)])
    margin = t_isf(tail_area(conf_level), trajectories - 1) * size_sd / np.sqrt(trajectories)
    return Estimate(size, np.maximum(size - margin, 0), size + margin), mean, sd * (sd > 1e-12 * size)


def shapley(
    model: CubeModel, correlation: Floats, samples: int, conf_level: float, rng: np.random.Generator
) -> tuple[Estimate, Floats]:
    """Shapley effects under a Gaussian copula, and the outputs at independent points.

    The inputs are drawn afresh one by one, in a random order, each given those not yet redrawn; an input
    is credited with the variance that redrawing it adds (Song, Nelson and Staum, 2016).
    """
    inputs = len(correlation)
    orders = rng.permuted(np.tile(np.arange(inputs), (samples // _PER_ORDER, 1)), axis=1)
    regular = (1 - 1e-9) * correlation + 1e-9 * np.eye(inputs)
    roots = np.linalg.cholesky(regular[orders[:, :, None], orders[:, None, :]])
    back = orders.argsort(axis=1)
    to_inputs = np.take_along_axis(roots, back[:, :, None], axis=1).swapaxes(1, 2)
    noise, fresh = rng.standard_normal((2, len(orders), _PER_ORDER, inputs))
    outputs = np.empty((inputs + 1, samples))
    for kept in range(inputs + 1):
        points = ndtr(np.where(np.arange(inputs) < kept, noise, fresh) @ to_inputs).reshape(-1, inputs)
        outputs[kept] = model(points, np.arange(samples))
    scaled = _standard(outputs, outputs[0]).reshape(inputs + 1, len(orders), _PER_ORDER)
    left_over = ((scaled - scaled[-1]) ** 2).mean(axis=-1).T  # (order, inputs kept)
    credit = np.take_along_axis(-np.diff(left_over), back, axis=1).reshape(BATCHES, -1, inputs).mean(axis=1)
    shares = credit / credit.sum(axis=1, keepdims=True)
    return _with_interval(credit.sum(axis=0) / credit.sum(), shares, conf_level), outputs[[0, -1]].ravel()


def _standard(outputs: Floats, reference: Floats) -> Floats:
    reach = np.ptp(reference)
    if not reach:
        raise ConstantOutputError
    return (outputs - reference.mean()) / reach / (reference / reach).std()


def _with_interval(whole: Floats, batches: Floats, conf_level: float) -> Estimate:
    margin = t_isf(tail_area(conf_level), BATCHES - 1) * batches.std(axis=0, ddof=1) / np.sqrt(BATCHES)
    return Estimate(whole, whole - margin, whole + margin)
