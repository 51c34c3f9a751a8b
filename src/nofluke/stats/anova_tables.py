"""Analyses of variance of arrays. Runs lie on the last axis of `y`; NaN is a missing run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.linear_model import LinearModel
from nofluke.stats.model_terms import Term, contrasts, crossed, model_matrix, number_cells
from nofluke.stats.results import Floats, TestResult


def anova_twoway(
    y: ArrayLike, a: ArrayLike, b: ArrayLike, *, interaction: bool = True, ss_type: int = 2
) -> TestResult:
    """Two crossed factors, given as one label per run. The test returned is that of `a`.

    `extras["terms"]` has "ss", "df", "statistic" and "pvalue" for "A", "B" and "A:B", and the "residual".
    Type III sums of squares use contrasts that sum to zero, and need every cell to be filled.

    >>> result = anova_twoway([1, 2, 4, 5, 2, 4, 7, 9], list("aabbaabb"), list("xxxxyyyy"))
    >>> round(float(result.extras["terms"]["A"]["ss"]), 6)
    32.0
    """
    return _table(y, {"A": a, "B": b}, crossed("AB", 2 if interaction else 1), ss_type)


def anova_latin_square(y: ArrayLike, row: ArrayLike, column: ArrayLike, treatment: ArrayLike) -> TestResult:
    """The test of the treatments in a Latin square. `extras["terms"]` also has the "row" and the "column"."""
    factors = {"treatment": treatment, "row": row, "column": column}
    return _table(y, factors, crossed(list(factors), 1), 2)


def _table(y: ArrayLike, factors: Mapping[str, Any], terms: Sequence[Term], ss_type: int) -> TestResult:
    values = np.asarray(y, float)
    labels = {name: np.asarray(column) for name, column in factors.items()}
    if any(column.shape != values.shape[-1:] for column in labels.values()):
        raise ValueError("each factor needs one label per run")
    if ss_type not in (1, 2, 3):
        raise ValueError("ss_type must be 1, 2 or 3")
    if np.isinf(values).any():
        raise ValueError("an analysis of variance needs finite values")
    figures = np.apply_along_axis(_figures, -1, values, labels, terms, ss_type)  # (..., row, figure)
    names = [*(":".join(term) for term in terms), "residual"]
    keys = ("ss", "df", "statistic", "pvalue")
    table = {
        name: dict(zip(keys, np.moveaxis(figures[..., at, :], -1, 0), strict=True))
        for at, name in enumerate(names)
    }
    first = table[names[0]]
    table["residual"] = {key: table["residual"][key] for key in keys[:2]}
    return TestResult(
        first["statistic"], first["pvalue"], (first["df"], table["residual"]["df"]), extras={"terms": table}
    )


def _figures(values: Floats, labels: Mapping[str, Any], terms: Sequence[Term], ss_type: int) -> Floats:
    present = ~np.isnan(values)
    codes = {name: np.unique(column[present], return_inverse=True)[1] for name, column in labels.items()}
    if not all(column.any() for column in codes.values()):
        raise ValueError("each factor needs two levels or more")
    cells, examples = number_cells(codes.values(), int(present.sum()))
    bases = {name: contrasts(int(column.max()) + 1) for name, column in codes.items()}
    at_cells = {name: column[examples] for name, column in codes.items()}
    model = LinearModel(values[present], cells, *model_matrix(bases, at_cells, terms))
    if ss_type == 3 and not model.full_rank:
        raise ValueError("type III sums of squares need every cell to be filled; use ss_type=2")
    rows = []
    for term in terms:
        ss, df = model.effect(term, ss_type)
        rows.append([model.in_squared_units(ss), df, *model.f_test(ss, df)])
    return np.array([*rows, [model.in_squared_units(model.ss), model.df, np.nan, np.nan]])
