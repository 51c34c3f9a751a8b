"""From a table to the runs of an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.model.design import Note, Term
from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Better, Floats
from nofluke.model.observations import Observations, Variable
from nofluke.options.anova import AnovaOptions
from nofluke.read.factorial.looks import is_continuous
from nofluke.read.factorial.roles import Roles, find_roles
from nofluke.read.factorial.variables import as_categories, as_numbers, slips
from nofluke.read.penalty import penalty
from nofluke.read.plans import find_note
from nofluke.read.tables import Column, Table, read_table
from nofluke.read.tidy.table import measured
from nofluke.read.words import numbered, role_of
from nofluke.wording import say_plain

_LARGEST = 1e301  # beyond, a result is a program's stand-in for failure
_MAX_LEVELS = 200  # a factor with more, and in no interaction, is taken as a block


def read_observations(data: Any, options: AnovaOptions) -> Observations:
    table = read_table(data, options)
    note = find_note(table)
    roles = find_roles(table, note, options)
    columns = [table.column(name) for name in roles.values]
    runs = _rows(table, note, roles, options)
    values, gaps = _values(columns, runs.better)
    if len(columns) > 1:
        runs = _stacked(runs, roles.values, options)
    notices = (*table.notices, *roles.notices, *runs.notices, *gaps)
    runs = replace(runs, values=values.T.ravel(), notices=notices)
    if not np.isfinite(values).any():
        raise InputError("anova.error.not_filled", source=table.name)
    if not np.isfinite(values).all():
        runs = runs.take(np.flatnonzero(np.isfinite(runs.values)))
    return _checked(runs, table)


def _rows(table: Table, note: Note | None, roles: Roles, options: AnovaOptions) -> Observations:
    """Everything about the table's rows except their values."""
    points = next((table.column(name).numbers() for name in note.named("point")), None) if note else None

    def categories(names: Sequence[str]) -> dict[str, Variable]:
        return {name: as_categories(table.column(name), points) for name in names}

    numeric = [name for name in roles.factors if _is_for_regression(table.column(name), note, roles, options)]
    factors = categories([name for name in roles.factors if name not in numeric])
    factors |= {name: as_numbers(table.column(name)) for name in numeric}
    fitted = [name for name, term in roles.crossed.items() if set(term) in map(set, roles.terms)]
    runs = Observations(
        name=roles.values[0],
        values=np.zeros(len(table)),
        factors={name: factors[name] for name in roles.factors},
        terms=tuple(roles.terms),
        blocks=categories(roles.blocks),
        crossed=categories(fitted),
        empty=categories([*roles.empty, *(name for name in roles.crossed if name not in fitted)]),
        order=_order(table, note, roles),
        kind=note.kind if note else "",
        array=note.array if note else "",
        better=options.better or table.settings.get("better") or (note.better if note else None),
        notices=tuple(slips(factors)),
        sources=table.sources,
    )
    if note and note.named("noise") and not set(note.named("noise")) & set(roles.factors):
        inner = [as_categories(table.column(name), None).codes for name in note.named("level")]
        runs = replace(runs, points=np.unique(inner, axis=1, return_inverse=True)[1].ravel())
    return _with_seeds(runs, table, roles, options)


def _is_for_regression(column: Column, note: Note | None, roles: Roles, options: AnovaOptions) -> bool:
    """Numbers are categories, unless a model is asked for or they hardly ever repeat."""
    if any(term.count(column.name) > 1 for term in roles.terms):
        return True
    if not column.is_numeric or (note and not options.model):
        return bool(note and column.name in note.named("number"))
    return bool(options.model) or (len(roles.values) == 1 and is_continuous(column))


def _order(table: Table, note: Note | None, roles: Roles) -> Floats | None:
    planned = note.named("order") if note else ()
    for column in table.columns:
        if (column.name in planned or role_of(column.name) == "order") and column.name not in roles.factors:
            return column.cells.values if np.isfinite(column.cells.values).all() else None
    return None


def _with_seeds(runs: Observations, table: Table, roles: Roles, options: AnovaOptions) -> Observations:
    """Runs that share a seed are not independent. Unless the terms were named, the seed becomes a block."""
    column = next(
        (c for c in table.columns if role_of(c.name) == "seed" and c.name not in roles.factors), None
    )
    if column is None or column.blank.any():
        return runs
    if not 1 < len(column.cells.labels.names) <= len(table) * len(roles.values) / 2:  # not shared
        return runs
    seeds = {column.name: as_categories(column, None)}
    others = (*runs.factors.values(), *runs.blocks.values())
    is_nested = any(other.is_constant_within(seeds[column.name]) for other in others)
    return replace(
        runs, seeds=seeds, blocks=runs.blocks if options.factors or is_nested else {**runs.blocks, **seeds}
    )


def _stacked(runs: Observations, names: Sequence[str], options: AnovaOptions) -> Observations:
    """Columns such as y1, y2 are repeats. Columns with names of their own are the levels of a factor."""
    rows = len(runs.values)
    runs = runs.take(np.tile(np.arange(rows), len(names)))
    stems = {parts[0] if parts else name for name, parts in zip(names, map(numbered, names), strict=True)}
    if len(stems) == 1 and runs.factors:
        told = notice("anova.notice.repeats", names=list(names))
        return replace(runs, name=f"{names[0]}…{names[-1]}", notices=(*runs.notices, told))
    name = say_plain("anova.column_factor", options.lang)
    while name in (*runs.factors, *runs.blocks):
        name += "_"
    return replace(
        runs,
        name=say_plain("anova.stacked_value", options.lang),
        factors={**runs.factors, name: Variable(np.repeat(np.arange(len(names)), rows), tuple(names))},
        terms=(*runs.terms, (name,)) if runs.terms else (),
        notices=(*runs.notices, notice("anova.notice.columns_as_levels", names=list(names), factor=name)),
    )


def _values(columns: Sequence[Column], better: Better | None) -> tuple[Floats, list[Notice]]:
    """(row, column), with NaN for what is left out. Left out, a failure would flatter its setting."""
    read = measured(columns)
    values = np.where(np.abs(read.values) > _LARGEST, np.nan, read.values)
    if np.isfinite(values).all() or np.isnan(values).all():
        return values, []
    failed = np.zeros(values.shape, bool)
    if better:
        failed = read.failed | (read.values > _LARGEST if better == "low" else read.values < -_LARGEST)
        values[failed] = penalty(np.nanmin(values), np.nanmax(values), better)
    notices = []
    for key, marked in (("penalised", failed), ("left_out", np.isnan(values))):
        if len(places := np.argwhere(marked)):
            cells = [columns[column].address(row) for row, column in places[:3].tolist()]
            notices.append(doubt(f"anova.notice.{key}", count=len(places), total=values.size, cells=cells))
    return values, notices


def _checked(runs: Observations, table: Table) -> Observations:
    if not runs.factors:
        raise InputError("anova.error.no_factors", source=table.name)
    if "residual" in (*runs.factors, *runs.blocks):
        raise InputError("anova.error.reserved", source=table.name)
    for name, factor in runs.factors.items():
        if len(factor) < 2:
            raise InputError("anova.error.one_level", source=table.name, name=name)
    interacting = {name for term in runs.terms if term[1:] for name in term}
    many = {n: f for n, f in runs.factors.items() if len(f.levels) > _MAX_LEVELS and n not in interacting}
    if many and len(many) < len(runs.factors):
        terms: tuple[Term, ...] = tuple(term for term in runs.terms if term[0] not in many)
        factors = {name: factor for name, factor in runs.factors.items() if name not in many}
        runs = replace(runs, factors=factors, terms=terms, blocks={**runs.blocks, **many})

    def varying(variables: Mapping[str, Variable]) -> dict[str, Variable]:
        return {name: variable for name, variable in variables.items() if len(variable) > 1}

    return replace(runs, blocks=varying(runs.blocks), seeds=varying(runs.seeds))
