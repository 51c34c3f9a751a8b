"""A linear model of named factors: which terms it has, and what it predicts."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from nofluke.model.design import Codes, Term
from nofluke.model.errors import InputError
from nofluke.model.experiment import Floats
from nofluke.model.observations import Observations, Variable
from nofluke.stats.linear_model import LinearModel, Means
from nofluke.stats.model_terms import (
    SPARE_DF,
    coded,
    contrasts,
    count_columns,
    crossed,
    model_matrix,
    number_cells,
    term_columns,
)
from nofluke.stats.numerics import t_isf

_MAX_COEFFICIENTS = 4000
_MAX_ENTRIES = 10**8  # distinct settings x coefficients
_MAX_WORK = 8e12  # terms x coefficients cubed, since each term's test solves the model again
_GUESSED_COEFFICIENTS = 1000


def usual_terms(data: Observations) -> list[Term]:
    """Main effects; and interactions, where nearly all combinations were run and an error remains."""
    names = list(data.factors)
    cells = len(number_cells((factor.codes for factor in data.factors.values()), len(data.values))[1])
    if not data.numeric and 4 * cells >= 3 * prod(map(len, data.factors.values())):
        free = len(data.values) - sum(len(block) - 1 for block in data.blocks.values())
        for order in (3, 2) if len(names) == 3 else (2,):
            size = 1 + count_columns(_widths(data.factors), crossed(names, order))
            if min(size, cells) + SPARE_DF <= free and size <= _GUESSED_COEFFICIENTS:
                return crossed(names, order)
    return crossed(names, 1)


class Fit:
    """One block is swept out (the seeds, or the one with most levels); others enter before the treatments."""

    def __init__(self, data: Observations, terms: Sequence[Term]) -> None:
        self.data = data
        self.swept = max(
            data.blocks, key=lambda name: (name in data.seeds, len(data.blocks[name])), default=None
        )
        self.blocks = [name for name in data.blocks if name != self.swept]
        self.terms = [*((name,) for name in self.blocks), *terms]
        known = {**data.blocks, **data.factors}
        self.variables = {name: known[name] for term in self.terms for name in term}
        cells, self.examples = number_cells(
            (each.codes for each in self.variables.values()), len(data.values)
        )
        self.widths = _widths(self.variables)
        self._check_size()
        self.bases = {
            name: contrasts(len(each)) if each.numbers is None else coded(each.numbers)
            for name, each in self.variables.items()
        }
        at_cells = {name: self.cell_codes(name) for name in self.variables}
        blocks = None if self.swept is None else data.blocks[self.swept].codes
        self.model = LinearModel(data.values, cells, *model_matrix(self.bases, at_cells, self.terms), blocks)

    @property
    def treatments(self) -> list[Term]:
        return [term for term in self.terms if term[0] not in self.data.blocks]

    def cell_codes(self, name: str) -> Codes:
        return self.variables[name].codes[self.examples]

    def means(self, settings: Mapping[str, Floats]) -> Means:
        """At these rows of the factors' bases. Other categories are averaged over, other numbers centred."""
        rows = np.zeros((len(next(iter(settings.values()))), self.model.rows.shape[1]))
        for term in self.terms:
            if settings.keys() >= set(term):
                rows[:, self.model.places[term]] = term_columns(settings, term)
        return self.model.means(rows)

    def in_units(self, standardised: Floats) -> Floats:
        return self.model.centre + self.model.scale * standardised

    def errors(self, means: Means) -> Floats:
        return self.model.scale * np.sqrt(
            self.model.variance * (np.sum(means.weights**2, axis=1) + means.shared)
        )

    def margins(self, means: Means, alpha: float) -> Floats:
        return self.errors(means) * t_isf(alpha / 2, self.model.df)

    def _check_size(self) -> None:
        size = count_columns(self.widths, self.terms)
        rows = len(self.examples) + max(
            map(len, [*self.data.blocks.values(), *self.data.seeds.values()]), default=0
        )
        limit = min(_MAX_COEFFICIENTS, _MAX_ENTRIES // rows, int((_MAX_WORK / len(self.terms)) ** (1 / 3)))
        if size > limit:
            widest = max(self.widths, key=self.widths.__getitem__)
            raise InputError(
                "anova.error.large_model",
                size=size,
                limit=limit,
                name=widest,
                levels=len(self.variables[widest]),
            )


def _widths(variables: Mapping[str, Variable]) -> dict[str, int]:
    return {name: len(each) - 1 if each.numbers is None else 1 for name, each in variables.items()}
