"""From factors to the columns of a linear model, and which terms a design confounds.

A term is a tuple of factor names: ("A",), the interaction ("A", "B"), or the square ("A", "A").
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import combinations
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.results import Floats

Codes: TypeAlias = NDArray[np.intp]
Term: TypeAlias = tuple[str, ...]

SPARE_DF = 3  # that terms which nobody asked for must leave to the error
_MAX_ALIASED_DF = 63


def contrasts(levels: int) -> Floats:
    """Helmert's contrasts (level, df): they sum to zero, are orthogonal, and have mean square 1."""
    step = np.arange(1.0, levels)
    level = np.arange(levels)[:, None]
    return (step * (level == step) - (level < step)) * np.sqrt(levels / (step * (step + 1)))


def coded(values: Any) -> Floats:
    """A numeric factor's one column (level, 1), running from -1 to 1."""
    values = np.asarray(values, float)
    low, high = values.min(), values.max()
    return (2 * (values - low) / (high - low) - 1)[:, None]


def term_columns(factors: Mapping[str, Floats], term: Term) -> Floats:
    """Every product of one column from each of the term's factors."""
    return reduce(
        lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(len(a), -1), map(factors.__getitem__, term)
    )


def count_columns(widths: Mapping[str, int], terms: Iterable[Term]) -> int:
    """The terms' degrees of freedom if nothing is missing or confounded, from those of their factors."""
    return sum(prod(widths[name] for name in term) for term in terms)


def model_matrix(
    bases: Mapping[str, Floats], codes: Mapping[str, Codes], terms: Sequence[Term]
) -> tuple[Floats, dict[Term, slice]]:
    """The terms' columns side by side, and where each term stands. `codes` pick rows of the `bases`."""
    places, width = {}, 0
    for term in terms:
        places[term] = slice(width, width := width + prod(bases[name].shape[1] for name in term))
    matrix = np.empty((len(next(iter(codes.values()))), width), order="F")
    for term, place in places.items():
        matrix[:, place] = term_columns({name: bases[name][codes[name]] for name in term}, term)
    return matrix, places


def crossed(names: Sequence[str], order: int) -> list[Term]:
    """The main effects and interactions of up to `order` factors."""
    return [term for size in range(1, order + 1) for term in combinations(names, size)]


def polynomial(names: Sequence[str], model: str, curved: Iterable[str]) -> list[Term]:
    """The terms of a "linear", "interactions" or "quadratic" model. Only `curved` factors get squares."""
    squares = [(name, name) for name in curved] if model == "quadratic" else []
    return crossed(names, 1 if model == "linear" else 2) + squares


def number_cells(codes: Iterable[Codes], rows: int) -> tuple[Codes, Codes]:
    """Each row's cell, numbering the combinations that occur, and one row of each cell."""
    cells, size = np.zeros(rows, np.intp), 1
    for column in codes:
        levels = int(column.max()) + 1
        if size * levels > 2**62:
            cells, size = _renumber(cells, size)
        cells, size = cells * levels + column, size * levels
    cells, size = _renumber(cells, size)
    examples = np.empty(size, np.intp)
    examples[cells] = np.arange(rows)
    return cells, examples


def _renumber(cells: Codes, size: int) -> tuple[Codes, int]:
    if size > 4 * len(cells):
        found, cells = np.unique(cells, return_inverse=True)
        return cells, len(found)
    numbers = np.cumsum(np.bincount(cells) > 0) - 1
    return numbers[cells], int(numbers[-1]) + 1


def is_orthogonal(columns: Sequence[Codes]) -> bool:
    """Whether each level, and each pair of levels of any two columns, occurs equally often."""
    sized = [(column, int(column.max()) + 1) for column in columns]
    return all(_is_even(column, size) for column, size in sized) and all(
        _is_even(a * size_b + b, size_a * size_b) for (a, size_a), (b, size_b) in combinations(sized, 2)
    )


def _is_even(codes: Codes, size: int) -> bool:
    return len(codes) % size == 0 and np.bincount(codes).max() == len(codes) // size


def confounding(codes: Mapping[str, Codes], terms: Sequence[Term]) -> list[tuple[Term, Term, float]]:
    """In an orthogonal design: (term, a two-factor interaction, the share of the term that it overlaps).

    Empty where the interactions are too many to list.
    """
    if len(codes) < 3 or sum(int(column.max()) for column in codes.values()) > _MAX_ALIASED_DF:
        return []
    factors = {name: contrasts(int(column.max()) + 1)[column] for name, column in codes.items()}
    rivals = list(combinations(codes, 2))
    ours, theirs = ([term_columns(factors, term) for term in group] for group in (terms, rivals))
    overlaps = (np.hstack(ours).T @ np.hstack(theirs) / len(ours[0])) ** 2
    for axis, group in enumerate((ours, theirs)):
        starts = np.cumsum([0] + [columns.shape[1] for columns in group[:-1]])
        overlaps = np.add.reduceat(overlaps, starts, axis)
    return [
        (terms[i], rivals[j], round(float(overlaps[i, j]) / ours[i].shape[1], 9))
        for i, j in np.argwhere(overlaps > 1e-9)
        if set(terms[i]) != set(rivals[j])
    ]
