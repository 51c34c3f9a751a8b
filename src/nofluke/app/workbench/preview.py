"""The top of a table, with the role that the verb's reader gives each column."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nofluke.app.workbench.forms import FORMS
from nofluke.model.errors import InputError
from nofluke.model.indicators import Indicators
from nofluke.options.reading import TableOptions
from nofluke.read.formats import ARRAY_READERS, TABLE_READERS, load
from nofluke.read.indicators.system import read_indicators
from nofluke.read.layouts.roles import find_layout
from nofluke.read.tables import Table, read_table

_ROWS, _COLUMNS = 6, 60


def preview(verb: str, paths: list[Path], options: Any) -> dict[str, Any] | None:
    """None for anything but one table. The analysis itself reports whatever is wrong with it."""
    if len(paths) != 1 or paths[0].suffix.lower() in ARRAY_READERS:
        return None
    try:
        table = read_table(paths[0], options)
    except InputError:
        return None
    try:
        if verb == "evaluate":
            found = read_indicators(paths[0], options)
            table = _with_indicators_in_columns(table, found)
            roles = _of_indicators(table, found, options)
        else:
            roles = _ROLES[verb](table, paths[0], options)
    except InputError:
        roles = _stated(verb, options)
    columns = [
        {
            "name": column.title,
            "role": roles.get(column.name, ""),
            "numeric": column.is_numeric,
            "cells": [column.cells.text(row)[:40] for row in range(min(_ROWS, len(table)))],
        }
        for column in table.columns[:_COLUMNS]
    ]
    return {"columns": columns, "rows": len(table), "width": len(table.columns)}


def _stated(verb: str, options: Any) -> dict[str, str]:
    """Until the reader can make sense of a table, its roles are those given so far."""
    given = {role: getattr(options, role) or () for role in FORMS[verb].roles.replace("+", "").split()}
    return {
        name: role for role, names in given.items() for name in ([names] if isinstance(names, str) else names)
    }


def _with_indicators_in_columns(table: Table, found: Indicators) -> Table:
    """A sheet with an indicator to a row is shown turned, so that each has a label to click."""
    if any(indicator.name in table.header for indicator in found.indicators):
        return table
    columns = {each.name: values for each, values in zip(found.indicators, found.values.T, strict=True)}
    return read_table({"#": list(found.systems), **columns}, TableOptions())


def _of_results(table: Table, path: Path, options: Any, traces: bool = False) -> dict[str, str]:
    if any(load(reader)(table, options) is not None for reader in TABLE_READERS):
        return {}  # the format fixes them
    layout = find_layout(table, options, traces)
    roles = {**layout.keys, "value": layout.measures}
    return {column.name: role for role, columns in roles.items() for column in columns}


def _of_factors(table: Table, path: Path, options: Any) -> dict[str, str]:
    from nofluke.read.factorial.observations import read_observations

    runs = read_observations(path, options)
    values = dict.fromkeys((runs.name, *options.value), "value")
    planned = dict.fromkeys(table.header if runs.kind else (), "plan")
    return planned | dict.fromkeys(runs.factors, "factors") | dict.fromkeys(runs.blocks, "block") | values


def _of_judgements(table: Table, path: Path, options: Any) -> dict[str, str]:
    from nofluke.read.ratings.layouts import find_entries

    entries = find_entries(table, options)
    labels = {"first": entries.first, "second": entries.second, "subject": entries.subject}
    roles = dict.fromkeys((column.name for column in entries.values), "score")
    for column in entries.keys:
        cells = column.texts()
        alike = (
            role
            for role, names in labels.items()
            if names and set(cells) == set(names.names) and cells[0] == names.tolist()[0]
        )
        roles[column.name] = next(alike, "pair")
    return roles


def _of_indicators(table: Table, found: Indicators, options: Any) -> dict[str, str]:
    naming = [column.name for column in table.columns if column.cells.text(0) == found.systems[0]]
    roles = dict.fromkeys(options.name or naming[:1], "name") | dict.fromkeys(options.ignore, "ignore")
    return roles | {indicator.name: indicator.direction.kind for indicator in found.indicators}


def _of_past_runs(table: Table, path: Path, options: Any) -> dict[str, str]:
    from nofluke.read.runs import read_runs

    runs = read_runs(path, options)
    return {each.name: "inputs" for each in runs.inputs} | {runs.output: "value"}


_ROLES: dict[str, Callable[[Table, Path, Any], dict[str, str]]] = {
    "compare": _of_results,
    "power": _of_results,
    "curves": partial(_of_results, traces=True),
    "anova": _of_factors,
    "pairs": _of_judgements,
    "sensitivity": _of_past_runs,
}
