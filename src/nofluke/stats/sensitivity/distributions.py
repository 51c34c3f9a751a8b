"""The distributions of inputs."""

import numpy as np
from scipy.special import ndtri

from nofluke.stats.multivariate import multiple_correlation, squared_distances, standardized
from nofluke.stats.numerics import f_sf
from nofluke.stats.ranks import midranks
from nofluke.stats.results import Floats

UNBOUNDED = ("normal", "lognormal")
_KOLMOGOROV_0001 = 1.95  # the critical value at the 0.001 level
_NOTABLE_R2 = 0.04
_FAR = 2.5  # times the distance between neighbouring runs


def quantile(distribution: str, parameters: tuple[float, ...], u: Floats) -> Floats:
    match distribution, parameters:
        case "uniform", (low, high):
            return np.clip(low + u * (high - low), low, high)
        case "integer", (low, high):
            return np.minimum(np.floor(low + u * (high - low + 1)), high)
        case "normal", (mean, sd):
            return mean + sd * ndtri(np.clip(u, 1e-12, 1 - 1e-12))
        case "lognormal", _:
            return np.exp(quantile("normal", parameters, u))
        case "triangular", (low, mode, high):
            rising, falling = (
                np.sqrt(u * (high - low) * (mode - low)),
                np.sqrt((1 - u) * (high - low) * (high - mode)),
            )
            return np.clip(np.where(u * (high - low) < mode - low, low + rising, high - falling), low, high)
    return np.array(parameters)[np.minimum(u * len(parameters), len(parameters) - 1).astype(int)]


def looks_uniform(ascending: Floats) -> bool:
    """Whether the values could be draws from a continuous uniform distribution over their range."""
    count = len(ascending)
    fraction = (ascending - ascending[0]) / np.ptp(ascending)
    return np.abs(fraction - np.linspace(0, 1, count)).max() < _KOLMOGOROV_0001 / np.sqrt(count)


def normal_scores(x: Floats) -> Floats:
    return standardized(ndtri((midranks(x, axis=0) - 0.5) / len(x)))


def dependent(scores: Floats) -> np.ndarray:
    """Which columns the others predict, both beyond chance and by enough to matter."""
    rows, columns = scores.shape
    if not 1 < columns < rows:
        return np.zeros(columns, bool)
    fit = multiple_correlation(scores)
    f = fit.r**2 / np.maximum(1 - fit.r**2, 1e-12) * (rows - columns) / (columns - 1)
    return (fit.adjusted_r2 > _NOTABLE_R2) & (f_sf(f, columns - 1, rows - columns) < 0.002 / columns)


def fills_space(x: Floats, rng: np.random.Generator) -> bool:
    """Whether new combinations of the inputs' values lie about as near to the runs as these do to each other.

    They do not when inputs were varied one at a time, or are tied by a curve that correlation misses.
    """
    ranks = midranks(x, axis=0) / len(x)
    runs = np.unique(ranks, axis=0)
    if _curved_relation(runs):
        return False
    between = squared_distances(runs, runs)
    np.fill_diagonal(between, np.inf)
    recombined = squared_distances(rng.permuted(ranks, axis=0), runs)
    return recombined.min(axis=1).mean() <= _FAR**2 * between.min(axis=1).mean()


def _curved_relation(ranks: Floats) -> bool:
    """Whether one input rises, beyond doubt, with another's distance from its middle."""
    folded = np.abs(ranks - 0.5)
    folding, varying = (np.flatnonzero(np.ptp(each, axis=0) > 1e-9) for each in (folded, ranks))
    r = standardized(folded[:, folding]).T @ standardized(ranks[:, varying]) / (len(ranks) - 1)
    return bool(np.any((np.abs(r) > max(0.4, 4.5 / np.sqrt(len(ranks)))) & (folding[:, None] != varying)))
