"""Each factor's level means, their ranges, and Tukey's comparisons between them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import isnan, sqrt

import numpy as np

from nofluke.analysis.anova.fitting import Fit
from nofluke.analysis.anova.result import LevelPair, Levels, Source
from nofluke.analysis.verdicts import differing, verdict
from nofluke.model.design import Term
from nofluke.model.experiment import Floats
from nofluke.model.observations import Variable
from nofluke.stats.letters import compact_letters
from nofluke.stats.linear_guards import Guard
from nofluke.stats.linear_model import Means
from nofluke.stats.numerics import quiet
from nofluke.stats.samples import pair_indices
from nofluke.stats.studentized import studentized_range_isf, studentized_range_sf

MAX_COMPARED = 100  # levels
# One over the root mean square range of 2, 3, ... 10 standard normal values, as textbooks round it.
_RANGE_COEFFICIENTS = (0.71, 0.52, 0.45, 0.40, 0.37, 0.35, 0.34, 0.32, 0.31)


def observed_levels(fit: Fit, variable: Variable) -> Levels:
    counts = np.bincount(variable.codes)
    standardised = np.bincount(variable.codes, fit.model.y) / counts
    means = fit.in_units(standardised)
    return Levels(
        variable.levels, counts, means, means, np.full(len(counts), np.nan), *_ranges(fit, standardised)
    )


def fitted_levels(
    fit: Fit, name: str, rows: Mapping[Term, Source], guard: Guard | None, alpha: float
) -> Levels:
    """Least-squares means, where the design allows them."""
    levels = observed_levels(fit, fit.variables[name])
    means = fit.means({name: fit.bases[name]})
    if not means.estimable.all():
        return levels
    observed = np.bincount(fit.variables[name].codes, fit.model.y) / levels.counts
    if np.abs(means.values - observed).max() > 1e-11:
        spread, converted = _ranges(fit, means.values)
        levels = replace(levels, adjusted=fit.in_units(means.values), range=spread, converted_range=converted)
    levels = replace(levels, margins=fit.margins(means, alpha))
    if isnan(rows[name,].pvalue) or len(levels.names) > MAX_COMPARED:
        return levels
    pairs = _compare(fit, name, means, rows, guard, alpha)
    badness = means.values if fit.data.better == "low" else -means.values
    return replace(levels, pairs=pairs, letters=_letters(levels.names, pairs, badness))


def cell_means(fit: Fit, term: Term) -> Floats:
    """Two factors' (level, level) means: fitted if the model has their interaction, else as observed."""
    first, second = (fit.data.factors[name] for name in term)
    shape = len(first), len(second)
    if term in fit.terms:
        grid = np.indices(shape).reshape(2, -1)
        means = fit.means({name: fit.bases[name][codes] for name, codes in zip(term, grid, strict=True)})
        if means.estimable.any():
            return fit.in_units(np.where(means.estimable, means.values, np.nan)).reshape(shape)
    cells = first.codes * len(second) + second.codes
    sums, counts = (np.bincount(cells, weights, shape[0] * shape[1]) for weights in (fit.model.y, None))
    return fit.in_units(sums / np.where(counts, counts, np.nan)).reshape(shape)


def _ranges(fit: Fit, means: Floats) -> tuple[float, float]:
    spread = round(float(means.max() - means.min()), 15) * fit.model.scale
    coefficient = _RANGE_COEFFICIENTS[min(len(means), 10) - 2]
    return spread, coefficient * spread * sqrt(len(fit.model.y) / len(means))


@quiet
def _compare(
    fit: Fit, name: str, means: Means, rows: Mapping[Term, Source], guard: Guard | None, alpha: float
) -> tuple[LevelPair, ...]:
    """Tukey-Kramer. With a guard, no pair is surer than its factor, and a difference is tested again."""
    model, names = fit.model, fit.variables[name].levels
    a, b = pair_indices(len(names))
    differences = means.values[a] - means.values[b]
    covariance = model.variance * means.weights @ means.weights.T
    errors = np.sqrt((covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]) / 2)
    ranges = np.abs(differences) / errors
    deciding = tukey = studentized_range_sf(ranges, len(names), model.df)
    if guard:
        deciding = np.maximum(tukey, rows[name,].pvalue_adjusted)
        if (claimed := deciding <= alpha).any():
            found = [t for t in fit.terms if t != (name,) and (t not in rows or rows[t].verdict == "differs")]
            pairs = np.where(differences > 0, [a, b], [b, a]).T[claimed]
            deciding[claimed] = np.fmax(deciding[claimed], guard.pairs(name, means.weights, pairs, found))
    margins = studentized_range_isf(alpha, len(names), model.df) * errors
    in_units = model.scale * np.array([differences, differences - margins, differences + margins])
    figures = np.vstack([in_units, ranges, tukey, deciding]).T.tolist()
    return tuple(
        LevelPair._make([*pair, *own, verdict(own[-1], alpha), _lower(*pair, own[0])])
        for pair, own in zip(combinations(names, 2), figures, strict=True)
    )


def _lower(first: str, second: str, difference: float) -> str | None:
    return first if difference < 0 else second if difference > 0 else None


def _letters(names: Sequence[str], pairs: Sequence[LevelPair], badness: Floats) -> tuple[str, ...]:
    """The best level, or the highest, gets "a"."""
    ordered = [names[at] for at in np.argsort(badness, kind="stable")]
    letters = dict(zip(ordered, compact_letters(differing(ordered, pairs)), strict=True))
    return tuple(letters[name] for name in names)
