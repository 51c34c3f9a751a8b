"""The analysis of an experiment with factors, step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from math import prod

import numpy as np

from nofluke.analysis.anova import table
from nofluke.analysis.anova.checks import check_residuals, doubts, omissions
from nofluke.analysis.anova.fitting import Fit, usual_terms
from nofluke.analysis.anova.levels import MAX_COMPARED, cell_means, fitted_levels, observed_levels
from nofluke.analysis.anova.result import AnovaResult, Levels, Ratios, Source
from nofluke.analysis.anova.surface import best_levels, regression
from nofluke.model.design import Alias, Codes, Term, parse_term, term_label
from nofluke.model.errors import InputError, doubt
from nofluke.model.experiment import Floats
from nofluke.model.observations import Observations
from nofluke.options.anova import AnovaOptions
from nofluke.stats.linear_guards import Guard
from nofluke.stats.model_terms import confounding, crossed, is_orthogonal, number_cells, polynomial
from nofluke.stats.signal_to_noise import signal_to_noise

_GOALS = {"low": "smaller", "high": "larger", None: "nominal"}
_MAX_ARRAY_POINTS = 1024


def analyse(data: Observations, options: AnovaOptions) -> AnovaResult:
    if options.transform:
        data = _logarithms(data)
    if options.model:
        data = _with_polynomial(data, options.model)
    if data.points is None and not options.sn:
        return _analyse(data, options)
    return _with_ratios(data, options)


def _with_ratios(data: Observations, options: AnovaOptions) -> AnovaResult:
    """In a robust design the noise conditions are no repeats, so the means too count once a point."""
    settings = [factor.codes for factor in data.factors.values()] if data.points is None else [data.points]
    points, examples = number_cells(settings, len(data.values))
    means = np.bincount(points, data.values) / np.bincount(points)
    per_point = replace(data.take(examples), values=means, blocks={}, seeds={}, order=None)
    ratios = _ratios(data, points, per_point, options)
    result = _analyse(data if data.points is None else per_point, options)
    notices = [*data.notices, *ratios.analysis.notices]
    if data.points is not None and np.ptp(np.bincount(points)):
        notices.append(doubt("anova.notice.uneven_noise"))
    raised = {each.key for each in notices}
    notices += [
        doubt("anova.notice.of_the_mean", doubt=each)
        for each in result.notices
        if each.doubt and each.key not in raised
    ]
    return replace(result, signal_to_noise=ratios, notices=tuple(notices))


def _analyse(data: Observations, options: AnovaOptions) -> AnovaResult:
    ss_type = options.ss_type or (3 if data.numeric and len(data.numeric) == len(data.factors) else 2)
    whole, dropped = _estimable_fit(data, data.terms or usual_terms(data))
    pooled = _pooled_terms(whole, options.pool)
    fit = Fit(data, [term for term in whole.treatments if term not in pooled]) if pooled else whole
    model = fit.model
    if options.ss_type == 3 and not model.full_rank:
        raise InputError("anova.error.type_three")
    guard = None if options.textbook else table.choose_guard(fit)
    rows = table.treatment_rows(fit, ss_type, guard, options.alpha)
    levels = _levels(fit, rows, guard, options)
    orthogonal = _is_array(fit)
    spare = {**data.crossed, **data.empty} if orthogonal else {}
    result = AnovaResult(
        value=data.name,
        runs=len(data.values),
        kind=data.kind,
        array=data.array,
        is_array=bool(levels) and (orthogonal or bool(data.array)),
        balanced=all(each.adjusted is each.means for each in levels.values()),
        ss_type=ss_type,
        alpha=options.alpha,
        better=data.better,
        guard=guard.kind if guard else None,
        textbook=options.textbook,
        blocks=table.block_rows(fit, ss_type, options.alpha),
        terms=rows,
        pooled={term: table.untested(whole.model, *whole.model.effect(term, ss_type)) for term in pooled},
        residual=table.untested(model, model.ss, model.df),
        total=table.untested(model, model.total, len(data.values) - 1),
        levels=levels,
        columns={name: observed_levels(fit, column) for name, column in spare.items()},
        empty=tuple(name for name in data.empty if name in spare),
        cell_means=_cell_means(fit, rows),
        best=best_levels(fit, rows, levels, options.alpha) if data.better and model.total else None,
        regression=regression(fit, options.alpha) if data.numeric else None,
        residuals=check_residuals(fit),
        aliases=_aliases(fit) if orthogonal else (),
        notices=data.notices,
        sources=data.sources,
    )
    return replace(result, notices=(*data.notices, *doubts(result), *omissions(fit, result, dropped)))


def _estimable_fit(data: Observations, terms: Sequence[Term]) -> tuple[Fit, list[Term]]:
    """The fit without the terms that repeat earlier ones, and those terms."""
    fit = Fit(data, terms)
    dropped = [term for term in terms if term not in fit.model.terms]
    if len(dropped) == len(terms):
        raise InputError("anova.error.all_confounded", blocks=list(data.blocks))
    return Fit(data, [term for term in terms if term not in dropped]) if dropped else fit, dropped


def _pooled_terms(fit: Fit, names: Sequence[str]) -> list[Term]:
    known = {tuple(sorted(term)): term for term in fit.treatments}
    pooled = []
    for name in names:
        term = known.get(tuple(sorted(parse_term(name, fit.data.factors) or ())))
        if term is None:
            raise InputError(
                "anova.error.unknown_pool", name=name, terms=[term_label(t) for t in fit.treatments]
            )
        pooled.append(term)
    remaining = [term for term in fit.treatments if term not in pooled]
    if not remaining:
        raise InputError("anova.error.all_pooled")
    for term, other in product(pooled, remaining):
        if set(term) <= set(other) and len(term) < len(other):
            raise InputError("anova.error.pool_inside", term=term_label(term), other=term_label(other))
    return pooled


def _levels(
    fit: Fit, rows: Mapping[Term, Source], guard: Guard | None, options: AnovaOptions
) -> dict[str, Levels]:
    """With an empty cell a level has no mean over all cells, so the main effects alone give the means."""
    mains = [term for term in fit.treatments if len(term) == 1]
    if not fit.model.full_rank and mains != fit.treatments:
        fit = Fit(fit.data, mains)
        guard = guard and table.choose_guard(fit)
    return {
        name: fitted_levels(fit, name, rows, guard, options.alpha)
        if (name,) in rows
        else observed_levels(fit, factor)
        for name, factor in fit.data.factors.items()
        if factor.numbers is None
    }


def _cell_means(fit: Fit, rows: Mapping[Term, Source]) -> dict[Term, Floats]:
    """Of the fitted interactions; or of the only two factors, to show what the model assumes away."""
    factors = fit.data.factors
    pairs = [term for term in rows if len(term) == 2] if len(factors) > 2 else combinations(factors, 2)
    plain = [pair for pair in pairs if all(1 < len(factors[name].levels) <= MAX_COMPARED for name in pair)]
    return {pair: cell_means(fit, pair) for pair in plain}


def _is_array(fit: Fit) -> bool:
    """Whether the runs form an orthogonal array: planned as one, or a balanced part of all combinations."""
    data = fit.data
    if data.numeric or len(fit.examples) > _MAX_ARRAY_POINTS:
        return False
    codes = [factor.codes for factor in data.factors.values()]
    partial = len(number_cells(codes, len(data.values))[1]) < prod(map(len, data.factors.values()))
    columns = codes + [column.codes for column in (*data.crossed.values(), *data.empty.values())]
    return bool(partial or data.array or data.empty or data.crossed) and is_orthogonal(columns)


def _aliases(fit: Fit) -> tuple[Alias, ...]:
    codes = {name: factor.codes for name, factor in fit.data.factors.items()}
    rows = number_cells(codes.values(), len(fit.data.values))[1]
    return tuple(
        Alias(*found) for found in confounding({n: c[rows] for n, c in codes.items()}, fit.treatments)
    )


def _with_polynomial(data: Observations, model: str) -> Observations:
    curved = [name for name in data.numeric if len(data.factors[name]) > 2]
    return replace(data, terms=tuple(polynomial(list(data.factors), model, curved)))


def _logarithms(data: Observations) -> Observations:
    values = data.values
    if values.min() <= 0:
        raise InputError("anova.error.log", name=data.name, value=float(values.min()))
    return replace(data, name=f"log10({data.name})", values=np.log10(values))


def _ratios(data: Observations, points: Codes, per_point: Observations, options: AnovaOptions) -> Ratios:
    goal = options.sn or _GOALS[data.better]
    values = data.values
    ratios = signal_to_noise(values, points, goal)
    settings = {name: factor.labels() for name, factor in per_point.factors.items()}
    if goal != "nominal" and values.min() < 0:
        raise InputError("anova.error.ratio_negative", goal=goal, value=float(values.min()))
    if not np.isfinite(ratios).all():
        point = np.isfinite(ratios).argmin()
        place = ", ".join(f"{name} = {levels[point]}" for name, levels in settings.items())
        raise InputError(f"anova.error.ratio_{goal}", place=place)
    terms = data.terms or tuple(crossed(list(data.factors), 1))
    of_ratios = replace(per_point, name="S/N", values=ratios, terms=terms, better="high", notices=())
    return Ratios(goal, settings, per_point.values, ratios, _analyse(of_ratios, options))
