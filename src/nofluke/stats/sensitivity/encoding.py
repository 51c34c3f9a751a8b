"""Inputs as a surrogate sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.numerics import mean_sd
from nofluke.stats.results import Floats

_SKEWED = 1.3  # mean over median


@dataclass(frozen=True)
class Encoding:
    """Z-scores of the quantities, and a column for each category.

    A skewed positive quantity, such as a learning rate, comes with its logarithm too: the fit chooses.
    """

    categories: Sequence[int]  # how many each input has; 0 for a quantity
    skewed: NDArray[np.bool_]
    floor: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def fitted(cls, x: Floats, categories: Sequence[int]) -> "Encoding":
        floor = x.min(axis=0)
        skewed = (floor > 0) & (x.mean(axis=0) > _SKEWED * np.median(x, axis=0))
        centre, scale = mean_sd(np.hstack([x, np.log(x[:, skewed])]).T)
        return cls(categories, skewed, floor[skewed], centre, np.where(scale > 0, scale, 1))

    def __call__(self, x: Floats) -> Floats:
        z = (np.hstack([x, np.log(np.maximum(x[:, self.skewed], self.floor))]) - self.centre) / self.scale
        coded = [index for index, count in enumerate(self.categories) if count]
        dummies = [x[:, [index]] == np.arange(self.categories[index]) for index in coded]
        return np.hstack([np.delete(z, coded, axis=1), *dummies])
