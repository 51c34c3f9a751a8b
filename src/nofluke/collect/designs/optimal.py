"""D-optimal designs: the runs that maximise det(X'X), by exchange from random starts."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from nofluke.collect.designs.factors import spaced
from nofluke.collect.designs.irregular import factorial_codes
from nofluke.collect.designs.layout import Layout, verify
from nofluke.collect.designs.regression import Polynomial
from nofluke.model.design import Codes, Factor, Level
from nofluke.model.errors import InputError
from nofluke.model.progress import track
from nofluke.options.design import DesignOptions
from nofluke.stats.results import Floats
from nofluke.wording import message

_MAX_RUNS = 1000
_WHOLE_GRID = 1000  # up to this many candidates, a run may move anywhere; beyond, one factor at a time
_SPARE_RUNS = 4  # by default, beyond the coefficients


def optimal(factors: Sequence[Factor], options: DesignOptions) -> Layout:
    model = Polynomial(factors, options.model or "linear")
    runs = options.runs or model.size + _SPARE_RUNS
    model.check(runs)
    if runs > _MAX_RUNS:
        raise InputError("design.error.search_limit", runs=runs, limit=_MAX_RUNS)
    steps = 3 if model.name == "quadratic" else 2
    grids = [
        spaced(float(f.levels[0]), float(f.levels[1]), steps) if f.continuous else f.levels for f in factors
    ]
    search = _Search(model, grids, np.random.default_rng([options.seed, 1]))
    starts = int(np.clip(40_000 / (runs * model.size), 2, 40))
    found = [search.climb(runs) for _ in track(range(starts), starts, message("design.searching"))]
    log_determinant, codes = max(found, key=lambda design: round(design[0], 9))
    verify(model.is_estimable(grids, codes), "able to estimate its model")
    with np.errstate(over="ignore"):
        determinant = float(np.exp(log_determinant))
    efficiency = float(np.exp(log_determinant / model.size)) / runs
    facts = {"model": model.name, "determinant": determinant, "d_efficiency": efficiency, "starts": starts}
    return Layout(codes[np.lexsort(codes.T[::-1])], facts, model.terms, grids)


class _Search:
    def __init__(self, model: Polynomial, grids: Sequence[Sequence[Level]], rng: np.random.Generator) -> None:
        self._model, self._grids, self._rng = model, grids, rng
        self._levels = [len(grid) for grid in grids]
        self._grid = None
        if prod(self._levels) <= _WHOLE_GRID:
            points = factorial_codes(*self._levels)
            self._grid = points, model.matrix(grids, points)

    def climb(self, runs: int) -> tuple[float, Codes]:
        """Fedorov's exchange, run by run, until a whole pass gains nothing."""
        codes = np.column_stack(
            [self._rng.permutation(max(runs, count))[:runs] % count for count in self._levels]
        )
        rows = self._model.matrix(self._grids, codes)
        for _ in range(60):
            # The ridge lets a singular start climb out.
            inverse: Any = np.linalg.inv(rows.T @ rows + 1e-7 * np.eye(self._model.size))
            moved = False
            for run, (points, offered) in enumerate(self._offers(codes)):
                old = inverse @ rows[run]
                leverages = np.einsum("ij,ij->i", offered @ inverse, offered)
                gains = (1 + leverages) * (1 - rows[run] @ old) + (offered @ old) ** 2
                best = gains.argmax()
                if gains[best] > 1 + 1e-5:
                    inverse = _updated(_updated(inverse, offered[best], 1), rows[run], -1)
                    codes[run], rows[run], moved = points[best], offered[best], True
            if not moved:
                break
        return float(np.linalg.slogdet(rows.T @ rows)[1]), codes

    def _offers(self, codes: Codes) -> Iterator[tuple[Codes, Floats]]:
        """For each run, the points that may replace it, and their model rows."""
        if self._grid:
            yield from [self._grid] * len(codes)
            return
        factor = np.repeat(np.arange(len(self._levels)), self._levels)
        level = np.concatenate([np.arange(count) for count in self._levels])
        batch = max(1, 500_000 // (len(factor) * self._model.size))
        for start in range(0, len(codes), batch):
            points = np.repeat(codes[start : start + batch, None], len(factor), axis=1)
            points[:, np.arange(len(factor)), factor] = level
            rows = self._model.matrix(self._grids, points.reshape(-1, len(self._levels)))
            yield from zip(points, rows.reshape(len(points), len(factor), -1), strict=True)


def _updated(inverse: Floats, row: Floats, sign: int) -> Floats:
    """The inverse of X'X with a row added or removed (Sherman and Morrison)."""
    image = inverse @ row
    return inverse - np.outer(image, image / (sign + row @ image))
