"""What designs for regression share: their model and its matrix."""

from collections.abc import Sequence

import numpy as np

from nofluke.model.design import Codes, Factor, Level, Term
from nofluke.model.errors import InputError
from nofluke.stats.model_terms import coded, contrasts, count_columns, model_matrix, polynomial
from nofluke.stats.results import Floats

MAX_COEFFICIENTS = 300


class Polynomial:
    """A polynomial in the numeric factors, with contrasts for the others."""

    def __init__(self, factors: Sequence[Factor], name: str) -> None:
        self.name, self._factors = name, factors
        curved = [f.name for f in factors if f.numeric and (f.continuous or len(f.levels) > 2)]
        self.terms: list[Term] = polynomial([factor.name for factor in factors], name, curved)
        widths = {factor.name: 1 if factor.numeric else len(factor.levels) - 1 for factor in factors}
        self.size = 1 + count_columns(widths, self.terms)

    def check(self, runs: int) -> None:
        if self.size > MAX_COEFFICIENTS:
            raise InputError("design.error.large_model", size=self.size, limit=MAX_COEFFICIENTS)
        if runs < self.size:
            raise InputError("design.error.too_few_runs", runs=runs, model=self.name, size=self.size)

    def matrix(self, grids: Sequence[Sequence[Level]], codes: Codes) -> Floats:
        bases = {
            factor.name: coded(grid) if factor.numeric else contrasts(len(grid))
            for factor, grid in zip(self._factors, grids, strict=True)
        }
        columns, _ = model_matrix(bases, dict(zip(bases, codes.T, strict=True)), self.terms)
        return np.hstack([np.ones((len(codes), 1)), columns])

    def is_estimable(self, grids: Sequence[Sequence[Level]], codes: Codes) -> bool:
        matrix = self.matrix(grids, codes[: 20 * self.size])
        return np.linalg.matrix_rank(matrix, 1e-4) == self.size
