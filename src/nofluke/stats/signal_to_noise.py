"""Taguchi's signal-to-noise ratios, in decibels. Higher is always better."""

import numpy as np

from nofluke.stats.model_terms import Codes
from nofluke.stats.numerics import quiet
from nofluke.stats.results import Floats


@quiet
def signal_to_noise(values: Floats, points: Codes, goal: str) -> Floats:
    """One ratio per point, for the goal "smaller", "larger" or "nominal". Not finite where undefined."""
    values = 1 / values if goal == "larger" else values
    counts = np.bincount(points)
    sizes = np.zeros(len(counts))
    np.maximum.at(sizes, points, np.abs(values))
    scaled = values / sizes[points]  # so that no square overflows, and equal values have no variance
    if goal != "nominal":
        return -10 * np.log10(np.bincount(points, scaled**2) / counts) - 20 * np.log10(sizes)
    means = np.bincount(points, scaled) / counts
    return 10 * np.log10(means**2 * (counts - 1) / np.bincount(points, (scaled - means[points]) ** 2))
