"""Least squares from cell totals, so that the cost of the algebra does not grow with the rows.

One block factor is swept out and never becomes columns, so it may have any number of levels.
Everything is in units in which the values lie within ±1, so that squares neither overflow nor cancel.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from nofluke.stats.model_terms import Codes, Term
from nofluke.stats.numerics import f_sf
from nofluke.stats.results import Floats

_COLLINEAR = 1e-10  # a direction with less information than this per row is not estimable
_ARITHMETIC = 1e-14  # what rounding can add to a standardised residual
_CHUNK = 20_000  # cells handled at once, where all at once would copy the model matrix


@dataclass(frozen=True)
class Means:
    """Least-squares means: covariance = error variance x (`weights` @ `weights`.T + `shared`)."""

    values: Floats
    weights: Floats  # (mean, rank), in the coordinates of `LinearModel.basis`
    shared: float
    estimable: np.ndarray


def _standardise(values: Floats) -> tuple[Floats, float, float]:
    """`values` = centre + scale x the result, which lies within ±1. The scale is a power of two."""
    low, high = float(values.min()), float(values.max())
    centre = low / 2 + high / 2
    scale = math.ldexp(1.0, min(math.frexp(high / 2 - low / 2)[1], 1023))
    return (values - centre) / scale, centre, scale


class LinearModel:
    """`rows` and `places` are a `model_matrix` of the cells; `cells` and `blocks` number every run from 0.

    A term that adds nothing to the blocks and the terms before it is left out of `terms`.
    """

    def __init__(
        self,
        values: Floats,
        cells: Codes,
        rows: Floats,
        places: Mapping[Term, slice],
        blocks: Codes | None = None,
    ) -> None:
        self.rows, self.places = rows, places
        self.cells, self.counts = cells, np.bincount(cells)
        self.blocks = np.zeros(len(cells), np.intp) if blocks is None else blocks
        self.block_sizes = np.bincount(self.blocks)
        self.block_rows = totals(self.rows, cells, self.blocks) / self.block_sizes[:, None]
        self._information = _gram(self.rows, self.counts) - _gram(self.block_rows, self.block_sizes)
        balanced = len(cells) * np.eye(len(self._information))
        self.orthogonal = bool(np.abs(self._information - balanced).max() < _ARITHMETIC * 10 * len(cells))
        self._steps = self._sequence()
        self.terms = [term for term, step in self._steps.items() if step.size]
        self.basis = np.hstack(list(self._steps.values()))  # whitens: basis.T @ information @ basis = I
        self.full_rank = self.basis.shape[1] == len(self.basis)
        self.df = len(cells) - len(self.block_sizes) - self.basis.shape[1]
        self._fit(values)

    def refitted(self, values: Floats) -> "LinearModel":
        """The same model of other values."""
        other = copy(self)
        other._fit(values)
        return other

    def hypothesis(self, term: Term, ss_type: int) -> Floats:
        """Orthonormal directions (column, df) in which the term is tested."""
        if ss_type == 1 or self.orthogonal:
            return self._steps[term]
        others = [t for t in self.terms if t != term and (ss_type == 3 or not set(term) < set(t))]
        given = np.r_[(slice(0), *(self.places[t] for t in others))]
        return self._extend(self._extend(self.basis[:, :0], given), self.places[term])

    def estimates(self, directions: Floats) -> Floats:
        """How far the data go in each direction."""
        return self._score @ directions

    def loads(self, directions: Floats) -> Floats:
        """(direction, cell): the weight that each of a cell's runs has in the estimate."""
        loads = directions.T @ self.rows.T
        loads -= (loads @ self.counts)[:, None] / len(self.cells)
        return loads

    def whitened(self, directions: Floats) -> Floats:
        """(direction, rank): the estimates as sums of independent ones, each with the error's variance."""
        return directions.T @ self._information @ self.basis

    def without(self, terms: Collection[Term]) -> Floats:
        """The values less the blocks and these terms. Rounding restores the ties that arithmetic broke."""
        kept = self.coefficients.copy()
        for term in terms:
            kept[self.places[term]] = 0
        return np.round(self.residuals + (self.rows @ kept)[self.cells], 12)

    def sum_of_squares(self, directions: Floats) -> float:
        return self._tidy(float(np.sum(self.estimates(directions) ** 2)))

    def effect(self, term: Term, ss_type: int) -> tuple[float, int]:
        """A term's sum of squares and df."""
        directions = self.hypothesis(term, ss_type)
        return self.sum_of_squares(directions), directions.shape[1]

    def block_effect(self, ss_type: int) -> tuple[float, int]:
        """The swept-out factor's sum of squares and df. Type I enters it first."""
        if ss_type == 1:
            gain, df = self.y - self._within_blocks(self.y) - self.y.mean(), len(self.block_sizes) - 1
        else:
            unblocked = LinearModel(self.y, self.cells, self.rows, self.places)
            gain, df = unblocked.residuals * unblocked.scale - self.residuals, unblocked.df - self.df
        return self._tidy(float(gain @ gain)), df

    def in_squared_units(self, ss: float) -> float:
        return ss * self.scale * self.scale

    def f_test(self, ss: float, df: int) -> tuple[float, float]:
        statistic = ss / df / self.variance if df else math.nan
        return statistic, float(f_sf(statistic, df, self.df))

    def means(self, rows: Floats) -> Means:
        """The fitted values at model rows, averaged over the blocks."""
        away = rows - self.block_rows.mean(axis=0)
        weights = away / math.sqrt(len(self.cells)) if self.orthogonal else away @ self.basis
        estimable = np.ones(len(rows), bool)
        if not self.full_rank:
            estimable = np.abs(away - weights @ (self.basis.T @ self._information)).max(axis=1) < 1e-4
        shared = float(np.mean(1 / self.block_sizes)) / len(self.block_sizes)
        return Means(self._level + away @ self.coefficients, weights, shared, estimable)

    @cached_property
    def leverages(self) -> Floats:
        """How many of the model's degrees of freedom each cell bears."""
        if self.basis.shape[1] + 1 == len(self.rows) and len(self.block_sizes) == 1:
            return np.ones(len(self.rows))  # every cell is fitted exactly
        centre = self.counts @ self.rows / len(self.cells)
        distances = [
            np.sum(((self.rows[part] - centre) @ self.basis) ** 2, axis=1) for part in _chunks(self.rows)
        ]
        return self.counts * (np.concatenate(distances) + len(self.block_sizes) / len(self.cells))

    def _fit(self, values: Floats) -> None:
        self.y, self.centre, self.scale = _standardise(values)
        self.total = float(self.y.var()) * len(values)
        self._level = np.mean(np.bincount(self.blocks, self.y) / self.block_sizes)
        self._score = self._cell_score(self._within_blocks(self.y))
        self.coefficients, self.residuals = self._solve()
        last_digit = min(math.ulp(abs(self.centre) + self.scale / 2) / self.scale, 1)
        self._round_off = len(values) * (2 * last_digit + _ARITHMETIC) ** 2
        self.cell_squares = np.bincount(self.cells, self.residuals * self.residuals)
        self.ss = float(self.residuals @ self.residuals)
        if self.df == 0 or self.ss <= self._round_off:
            self.ss = 0.0
        self.variance = self.ss / self.df if self.ss else math.nan  # NaN: nothing to test against

    def _sequence(self) -> dict[Term, Floats]:
        """What each term adds to those before it."""
        if self.orthogonal:
            axes = np.eye(len(self._information)) / math.sqrt(len(self.cells))
            return {term: axes[:, places] for term, places in self.places.items()}
        basis, rank, steps = np.empty_like(self._information), 0, {}
        for term, places in self.places.items():
            step = steps[term] = self._extend(basis[:, :rank], places)
            basis[:, rank : rank + step.shape[1]] = step
            rank += step.shape[1]
        return steps

    def _extend(self, basis: Floats, places: Codes | slice) -> Floats:
        """Orthonormal directions that the columns at `places` add to `basis`."""
        columns = self._information[:, places]
        shared = basis.T @ columns
        sizes, axes = np.linalg.eigh(columns[places] - shared.T @ shared)
        kept = sizes > _COLLINEAR * len(self.cells)
        directions = -basis @ shared
        directions[places] += np.eye(len(sizes))
        return directions @ (axes[:, kept] / np.sqrt(sizes[kept]))

    def _solve(self) -> tuple[Floats, Floats]:
        """The second pass regains the digits that normal equations lose."""
        coefficients, residuals = np.zeros(self.rows.shape[1]), self._within_blocks(self.y)
        for _ in range(2):
            step = self.basis @ (self._cell_score(residuals) @ self.basis)
            coefficients += step
            residuals = self._within_blocks(residuals - (self.rows @ step)[self.cells])
        return coefficients, residuals

    def _within_blocks(self, values: Floats) -> Floats:
        if len(self.block_sizes) == 1:
            return values - values.mean()
        return values - (np.bincount(self.blocks, values) / self.block_sizes)[self.blocks]

    def _cell_score(self, values: Floats) -> Floats:
        return np.bincount(self.cells, values) @ self.rows

    def _tidy(self, ss: float) -> float:
        """Round-off is no effect."""
        return ss if ss > (len(self.cells) * _ARITHMETIC**2 if self.ss else self._round_off) else 0.0


def totals(rows: Floats, index: Codes, groups: Codes, weights: Floats | None = None) -> Floats:
    """The weighted sum of `rows[index]` in each group, without forming `rows[index]`."""
    shape = (int(groups.max()) + 1, len(rows))
    if math.prod(shape) <= 8 * len(index):
        return np.bincount(groups * len(rows) + index, weights, math.prod(shape)).reshape(shape) @ rows
    factor = 1.0 if weights is None else weights
    return np.stack([np.bincount(groups, column[index] * factor) for column in rows.T], axis=1)


def _gram(rows: Floats, counts: Codes) -> Floats:
    weighted = (rows[part] * np.sqrt(counts[part])[:, None] for part in _chunks(rows))
    return reduce(np.add, (part.T @ part for part in weighted))


def _chunks(rows: Floats) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, len(rows), _CHUNK))
