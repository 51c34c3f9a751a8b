"""Finding the systems and the indicators in a table whose rows are systems, indicators or single values."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Floats
from nofluke.options.evaluate import EvaluateOptions
from nofluke.read.grids.grid import letters
from nofluke.read.indicators import describing, naming, words
from nofluke.read.indicators.naming import is_distinct, matching, title, without
from nofluke.read.labels import Labels, combine, count_distinct, occurrence
from nofluke.read.openings import tidy_by_words
from nofluke.read.tables import Column, Grid, Table, numbers, read_grid
from nofluke.wording import Message, message

_MOST_INDICATORS = 2_000
_MOST_CELLS = 50_000_000


class Entry(NamedTuple):
    """An indicator as the file has it."""

    name: str
    about: dict[str, str]  # whichever of direction, unit, weight and layer it gives


@dataclass(frozen=True)
class Sheet:
    table: Table
    systems: list[str]
    entries: list[Entry]
    values: Floats  # (system, indicator), with NaN for gaps
    place: Callable[[int, int], Message]  # of a value
    notices: list[Notice]


def read_sheet(data: Any, options: EvaluateOptions) -> Sheet:
    grid = read_grid(data, options)
    rows = {} if options.rows == "indicators" else describing.describing_rows(grid)
    table = _tidy(describing.blanked(grid, list(rows.values())), options)
    if options.rows != "systems" and "direction" not in rows:
        whole = _tidy(grid, options) if rows else table
        if not options.rows and (sheet := _values_in_rows(whole, options)):
            return sheet
        if options.rows or (not options.name and _has_indicator_rows(table)):
            return _indicators_in_rows(whole, options)
    keys = [letters(grid.left + index) for index in range(len(grid.columns))]
    if grid.header is not None:  # a frame's columns have no letters
        keys = table.header
    described = {
        kind: dict(zip(keys, describing.spread(grid.row(row), kind), strict=False))
        for kind, row in rows.items()
    }
    return _systems_in_rows(table, described, options)


def _tidy(grid: Grid, options: EvaluateOptions) -> Table:
    return tidy_by_words(
        grid, options.header, lambda text: words.names_indicators(text) or words.names_identifiers(text)
    )


def _systems_in_rows(table: Table, described: dict[str, dict[str, str]], options: EvaluateOptions) -> Sheet:
    named = [_column(table, name, "--name") for name in options.name]
    columns = without(table.columns, [*named, *(_column(table, name, "--ignore") for name in options.ignore)])
    asked = [*options.benefit, *options.cost, *options.target, *options.interval, *options.weight]
    insisted = [table.columns[index] for name in asked for index in matching(name, table.header)]
    texts = without([column for column in columns if not column.is_numeric], insisted)
    numeric = without(columns, texts)
    numbered = without(naming.identifiers(numeric), insisted)
    outcomes = without(naming.outcomes(without(numeric, numbered)), insisted)
    coded = without(naming.class_codes(without(numeric, [*numbered, *outcomes])), insisted)
    classes = list(filter(naming.classifies_some, coded))
    measured = without(numeric, [*numbered, *outcomes, *classes])
    _check_size(table, len(table), len(measured))
    named = named or naming.naming_columns(texts, numbered)
    notices = []
    if unused := [*numbered, *classes, *outcomes, *without(texts, named)]:
        notices.append(notice("evaluate.notice.not_indicators", names=list(map(title, unused))))
    notices += [doubt("evaluate.doubt.class_codes", name=title(each)) for each in without(coded, classes)]
    entries = [
        Entry(title(each), about | {kind: row[each.letter or each.name] for kind, row in described.items()})
        for each, about in zip(measured, describing.header_attributes(measured), strict=True)
    ]
    systems = naming.row_names(named, len(table))
    return Sheet(table, systems, entries, numbers(measured), lambda row, at: measured[at].place(row), notices)


def _indicators_in_rows(table: Table, options: EvaluateOptions) -> Sheet:
    about = _describing_columns(table)
    texts = without([column for column in table.columns if not column.is_numeric], list(about.values()))
    headed = [column for column in texts if words.names_indicators(column.name)]
    named = [_column(table, name, "--name") for name in options.name]
    named = named or headed[-1:] or list(filter(is_distinct, texts))[:1]
    names = naming.row_names(named, len(table))
    groupings = [each for each in takewhile(lambda c: without([c], named), texts) if not is_distinct(each)]
    if layer := about.get("layer") or (groupings[-1] if groupings else table.sections):
        about["layer"] = layer
    cells = {kind: describing.spread(column.texts(), kind) for kind, column in about.items()}

    rows, ignored = _unignored(table, names, options)
    others = without(table.columns, [*named, *about.values(), *ignored])
    systems = [c for c in others if c.is_numeric and not c.is_index and not words.names_yardstick(c.name)]
    _check_size(table, len(systems), len(rows))
    notices = [notice("evaluate.notice.indicator_rows")]
    if unused := [title(column) for column in without(others, systems)]:
        notices.append(notice("evaluate.notice.not_systems", names=unused))
    kept = Table(table.name, tuple(systems)).take(np.array(rows)).columns
    entries = [Entry(names[row], {kind: column[row] for kind, column in cells.items()}) for row in rows]
    values = numbers(kept).T
    return Sheet(table, list(map(title, kept)), entries, values, lambda at, row: kept[at].place(row), notices)


def _values_in_rows(table: Table, options: EvaluateOptions) -> Sheet | None:
    """The long form, with a row for each system and indicator. None for any other layout."""
    if all(column.is_numeric for column in table.columns):
        return None
    about = _describing_columns(table)
    ignored = [table.columns[index] for name in options.ignore for index in matching(name, table.header)]
    named = [_column(table, name, "--name") for name in options.name]
    roles = naming.long_form_columns(without(table.columns, [*about.values(), *ignored, *named]), bool(named))
    if roles is None:
        return None
    naming_indicators, value, candidates = roles
    indicators = naming_indicators.labels()
    systems = _systems_of_values(named, candidates, indicators)
    for row in np.flatnonzero(occurrence(combine([systems, indicators], len(table)))).tolist():
        raise value.error("evaluate.error.same_value", row, system=systems[row], name=indicators[row])
    kept, _ = _unignored(table, list(indicators.names), options)
    _check_size(table, len(systems.names), len(kept))
    rows = np.full((len(systems.names), len(indicators.names)), -1)
    rows[systems.codes, indicators.codes] = np.arange(len(table))
    rows = rows[:, kept]

    def place(system: int, at: int) -> Message:
        absent = message("evaluate.read.system_of", source=table.name, system=systems.names[system])
        return absent if rows[system, at] < 0 else value.place(rows[system, at])

    firsts = np.unique(indicators.codes, return_index=True)[1][kept]
    cells = {kind: describing.spread(column.texts(), kind) for kind, column in about.items()}
    entries = [Entry(indicators[row], {kind: texts[row] for kind, texts in cells.items()}) for row in firsts]
    said = notice("evaluate.notice.value_rows", value=title(value), indicator=title(naming_indicators))
    return Sheet(table, list(systems.names), entries, np.append(value.numbers(), np.nan)[rows], place, [said])


def _systems_of_values(named: list[Column], candidates: list[Column], indicators: Labels) -> Labels:
    """Unless `named`, by the fewest candidates that leave a system one value of each indicator."""
    choices = [named] if named else [candidates[: count + 1] for count in range(len(candidates))]
    for columns in choices:
        if count_distinct([indicators, *(each.labels() for each in columns)], len(indicators)) == len(
            indicators
        ):
            break
    return Labels.of(naming.joined(columns))


def _has_indicator_rows(table: Table) -> bool:
    """A column is headed "indicator", or holds directions other than grades such as "high" and "low"."""
    for column in (column for column in table.columns if not column.is_numeric):
        cells = column.cells.labels.names
        directed = describing.attribute_in("", cells) and not any(map(words.may_be_grade, cells))
        if directed or words.names_indicators(column.name):
            return True
    return False


def _describing_columns(table: Table) -> dict[str, Column]:
    """By attribute."""

    def attribute(column: Column) -> str | None:
        if column.is_numeric:
            return words.attribute_of(column.name)
        return describing.attribute_in(column.name, column.cells.labels.names)

    return {kind: column for column in table.columns if (kind := attribute(column))}


def _unignored(
    table: Table, indicators: list[str], options: EvaluateOptions
) -> tuple[list[int], list[Column]]:
    """The indicators that `--ignore` leaves, and the columns that it names."""
    found = {name: matching(name, indicators) for name in options.ignore}
    columns = [_column(table, name, "--ignore") for name, places in found.items() if not places]
    return sorted(set(range(len(indicators))).difference(*found.values())), columns


def _check_size(table: Table, systems: int, indicators: int) -> None:
    if not systems or not indicators:
        raise InputError("evaluate.error.no_indicators", source=table.name)
    if indicators > _MOST_INDICATORS or systems * indicators > _MOST_CELLS:
        limits = {"most": _MOST_INDICATORS, "cells": _MOST_CELLS}
        raise InputError(
            "evaluate.error.too_large", source=table.name, systems=systems, indicators=indicators, **limits
        )


def _column(table: Table, name: str, flag: str) -> Column:
    found = matching(name, table.header)
    return table.columns[found[0]] if len(found) == 1 else table.column(name, flag)
