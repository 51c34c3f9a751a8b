"""Ways to tell how far a linear model's estimates may be off, by what is taken to be independent.

Each gives `scores` (estimate, unit): the signed standard deviation that each independent unit adds to each
estimate. Box's approximation then divides a term's sum of squares by the sum of the squared scores, and
shrinks the degrees of freedom as the scores are uneven.
"""

from typing import Any, Protocol

import numpy as np

from nofluke.stats.linear_model import LinearModel, totals
from nofluke.stats.model_terms import Codes
from nofluke.stats.results import Floats


class Spread(Protocol):
    def scores(self, directions: Floats) -> Floats: ...

    def term_df(self, scores: Floats) -> tuple[float, float]:
        """Of the F ratio that tests all the estimates together."""

    def contrast_df(self, scores: Floats) -> Floats:
        """Of each estimate's own t."""


class OneSpread:
    """The classical assumption. Where repeats are mere copies, `df` is what the error has without them."""

    def __init__(self, model: LinearModel, df: int) -> None:
        self._model, self._df = model, df

    def scores(self, directions: Floats) -> Floats:
        return self._model.whitened(directions) * np.sqrt(self._model.ss / self._df)

    def term_df(self, scores: Floats) -> tuple[float, float]:
        return len(scores), self._df

    def contrast_df(self, scores: Floats) -> Floats:
        return np.full(len(scores), float(self._df))


class CellSpread:
    """Each cell has its own variance. With one factor of two levels this is Welch's t test."""

    def __init__(self, model: LinearModel) -> None:
        self._model = model
        df = model.counts - model.leverages
        known = df > 1e-6
        self._df = np.where(known, df, model.df)
        self._total_sd = np.sqrt(np.where(known, model.cell_squares, model.ss) / self._df * model.counts)

    def scores(self, directions: Floats) -> Floats:
        return self._model.loads(directions) * self._total_sd

    def term_df(self, scores: Floats) -> tuple[float, float]:
        shares = np.einsum("ij,ij->j", scores, scores)
        # Estimated variances scatter even where the true ones are equal: take that part out.
        unevenness = _unevenness(scores) - 2 * np.sum(shares**2 / (self._df + 2))
        return min(shares.sum() ** 2 / unevenness, len(scores)), float(self._satterthwaite(shares))

    def contrast_df(self, scores: Floats) -> Floats:
        return self._satterthwaite(scores**2)

    def _satterthwaite(self, shares: Floats) -> Floats:
        return np.fmax(shares.sum(axis=-1) ** 2 / (shares**2 @ (1 / self._df)), 1)


class BlockSpread:
    """An effect is judged by how it varies from block to block, with Huynh and Feldt's correction.

    `strata` are the groups within which blocks are nested.
    """

    def __init__(self, model: LinearModel, blocks: Codes, strata: int = 1) -> None:
        scores = totals(model.rows, model.cells, blocks, model.residuals)
        scores -= totals(model.block_rows, model.blocks, blocks, model.residuals)
        self._df = len(scores) - strata
        self._scores = scores * np.sqrt(len(scores) / self._df)

    def scores(self, directions: Floats) -> Floats:
        return (self._scores @ directions).T

    def term_df(self, scores: Floats) -> tuple[float, float]:
        seen = np.sum(scores**2) ** 2 / _unevenness(scores)
        corrected = ((self._df + 1) * seen - 2) / np.maximum(self._df - seen, 0)
        width = np.fmin(corrected, len(scores)) if self._df > 1 else seen
        return width, width * self._df

    def contrast_df(self, scores: Floats) -> Floats:
        return np.full(len(scores), float(self._df))


def _unevenness(scores: Floats) -> Any:
    """The sum of squares of the estimates' covariances."""
    covariances = scores @ scores.T
    return np.vdot(covariances, covariances)
