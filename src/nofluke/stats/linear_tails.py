"""What a long tail in a linear model's noise can do to a contrast.

A contrast is given by its `loads` (contrast, cell): the weight of each of a cell's runs, signed so that
the estimate is positive. The constants were set by simulation: see benchmarks/error_rates_anova.py.
"""

from functools import cached_property

import numpy as np

from nofluke.stats.linear_model import LinearModel
from nofluke.stats.model_terms import Codes
from nofluke.stats.numerics import quiet
from nofluke.stats.results import Floats

_SMALLEST_BLOCK = 4  # in a smaller one, residuals keep too little of their own cell's shape
_FEW_RUNS = 8  # so few can miss a tail altogether
_SUSPECT = 2.15  # the evidence, in standard errors, from which they are suspected of it
_SLIGHT_SKEW = 0.14  # the L-skewness that counts for one standard error at most
_SPREAD_EVIDENCE = 0.9  # what each unit of the log of a ratio of SDs adds to that evidence
_MISSED_TAIL = 2.0  # standard errors added for it
_SKEW_WIDENING = 9.0  # and for each unit of L-skewness that the estimate has against it


class Tails:
    def __init__(self, model: LinearModel) -> None:
        self._model = model
        self._variances = model.cell_squares / np.maximum(model.counts - 1, 1)

    def lean(self, loads: Floats) -> Floats:
        """How far the residuals trail in the direction of each estimate, in standard errors."""
        model, squares = self._model, loads * loads
        variance = squares @ model.cell_squares / (squares @ model.counts)
        cubes = squares * loads
        return cubes @ self._cell_cubes / np.sqrt(6 * (cubes * cubes) @ model.counts * variance**3)

    def widening(self, loads: Floats) -> Floats:
        """The factor by which each estimate's standard error must grow, since runs may have missed a tail.

        Runs that miss their upper tail have too low a mean and too small a spread, both of which raise t.
        """
        counts = self._model.counts
        skewness, error = self._skewness
        sds = loads * np.sqrt(self._variances * counts)
        shares = sds * sds
        against = -skewness * ((shares * sds) @ counts**-0.5) / shares.sum(axis=1) ** 1.5
        usual = _SKEW_WIDENING * np.fmax(against, 0) * min(max(abs(skewness) / error - 1, 0), 1)
        block_size = len(self._model.cells) / len(self._model.block_sizes)
        if block_size < _SMALLEST_BLOCK:
            return 1 + usual
        # Small blocks leave less skew in the residuals. A slight one misleads nobody, however sure it is.
        unit = max(error * np.sqrt(1 - 1 / block_size), _SLIGHT_SKEW * (1 - 3 / block_size))
        return 1 + np.maximum(usual, _MISSED_TAIL * self._suspicion(loads, skewness / unit))

    def _suspicion(self, loads: Floats, evidence: float) -> Floats:
        """From 0 to 1: that the lower side missed an upper tail, or the higher side a lower one.

        It grows as the noise is skewed that way and as that side is the noisier, and fades with its runs.
        """
        counts = self._model.counts
        weights = (
            np.stack([np.minimum(loads, 0), np.maximum(loads, 0)]) ** 2 * counts
        )  # (side, contrast, cell)
        shares = weights * self._variances
        variance = shares.sum(axis=-1)
        runs = variance**2 / (shares**2 @ (1 / counts))
        log_sd = np.log(variance / weights.sum(axis=-1)) / 2
        noisier = (log_sd - log_sd[::-1]) * np.sqrt(np.minimum((runs - 1) / (_FEW_RUNS - 1), 1))
        skewed = np.minimum([[evidence], [-evidence]], _SUSPECT + 1)
        suspected = np.clip(4 * (skewed + _SPREAD_EVIDENCE * noisier - _SUSPECT), 0, 1)
        return np.fmax.reduce(suspected * np.minimum(_FEW_RUNS / runs, 1) ** 4, initial=0)

    @cached_property
    def _cell_cubes(self) -> Floats:
        residuals = self._model.residuals
        return np.bincount(self._model.cells, residuals * residuals * residuals).astype(float)

    @cached_property
    def _skewness(self) -> tuple[float, float]:
        """The cells' mean L-skewness, and its standard error under normal noise."""
        model, noise = self._model, self._model.residuals
        if len(model.block_sizes) > 1:
            # A noisy cell leaks into the others' residuals through its blocks' means, unless it counts less.
            trust = 1 / (self._variances + 1e-6 * self._variances.mean())[model.cells]
            leaks = np.bincount(model.blocks, trust * noise) / np.bincount(model.blocks, trust)
            noise = noise - leaks[model.blocks]
        skewness = _l_skewness(noise, model.cells, model.counts)
        usable = np.isfinite(skewness)
        if not usable.any():
            return 0.0, np.inf
        n = model.counts[usable]
        return skewness[usable] @ n / n.sum(), np.sqrt(n**2 @ (0.21 / (n - 2.5))) / n.sum()


@quiet
def _l_skewness(values: Floats, cells: Codes, counts: Codes) -> Floats:
    """Of each cell, if it has three runs that are not all equal. In few runs it beats the third moment."""
    cell, starts = np.repeat(np.arange(len(counts)), counts), np.cumsum(counts) - counts
    ordered = np.sort(values / (4 * np.abs(values).max()) + cells) - cell  # one sort orders every cell
    place = np.arange(len(values)) - (starts + (counts - 1) / 2)[cell]
    moments = ordered * place
    level, slope, bend = (np.add.reduceat(each, starts) for each in (ordered, moments, moments * place))
    skewness = 3 * (bend - level * (counts**2 - 1) / 12) / (counts - 2) / slope
    return np.where((counts > 2) & (slope > 1e-9 * counts**2), skewness, np.nan)
