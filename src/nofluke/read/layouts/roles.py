"""Guessing the role of each column: from the options, then the headers, then the contents."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nofluke.model.errors import InputError
from nofluke.options.base import flag
from nofluke.options.reading import ROLE_OPTIONS, ExperimentOptions
from nofluke.read.layouts import clues
from nofluke.read.layouts.headers import find_series
from nofluke.read.layouts.layout import CELL_ROLES, Layout
from nofluke.read.layouts.leftovers import place_leftovers
from nofluke.read.layouts.measures import choose_measures
from nofluke.read.tidy.table import Column, Table
from nofluke.read.words import (
    RUN_KINDS,
    are_functions,
    are_metrics,
    axis_of,
    metric_of,
    role_of,
    role_of_series,
    statistics_in,
)

_TIME = re.compile(r"t|x|(wall_?)?time.*|seconds|时间.*|時間.*", re.IGNORECASE)
_EVALUATIONS = re.compile(r"eval|fev|^n?fes?$|budget|评[估价]|評価", re.IGNORECASE)


def find_layout(table: Table, options: ExperimentOptions, traces: bool) -> Layout:
    if table.sections:
        table = replace(table, columns=(table.sections, *table.columns))
    layout = Layout(table, list(table.columns))
    _assign_given(layout, options)
    _assign_by_header(layout, options.metric)
    if traces and "step" not in layout.keys:
        _assign_time(layout)
    _assign_by_content(layout)
    choose_measures(layout, options, traces)
    _settle_step(layout, traces)
    place_leftovers(layout)
    _settle_run(layout)
    return layout


def run_kind(column: Column) -> str:
    """Whether a run column holds seeds, folds, subjects or bare run numbers."""
    role = role_of(column.name)
    if role not in RUN_KINDS and not column.is_numeric:
        role = role_of_series(column.cells.labels.names)
    return role if role in RUN_KINDS else "run"


def _named(table: Table, names: str | Sequence[str], role: str) -> list[Column]:
    return table.listed([names] if isinstance(names, str) else names, flag(role))


def _assign_given(layout: Layout, options: ExperimentOptions) -> None:
    """The user's options come first; then those that the source fixes, for columns that are still free."""
    table = layout.table
    for role in ROLE_OPTIONS:
        if names := getattr(options, role):
            columns = _named(table, names, role)
            if taken := [column.name for column in columns if column not in layout.free]:
                raise InputError("read.error.two_roles", column=taken[0], option=flag(role))
            layout.assign(role, *columns)
            layout.given.add(role)
    for role in ROLE_OPTIONS:
        fixed = table.settings.get(role) if role not in layout.given or role == "ignore" else None
        if fixed and (columns := [column for column in _named(table, fixed, role) if column in layout.free]):
            layout.assign(role, *columns)
            layout.given.add(role)


def _assign_by_header(layout: Layout, metric: str | None) -> None:
    if not layout.table.has_header:
        candidates = [column for column in layout.free if column.is_file_name]
    else:
        candidates = sorted(layout.free, key=lambda column: column.is_numeric)  # names before numbers
    for column in candidates:
        role = axis_of(role_of(column.name))
        if role not in ("group", "problem", "run", "step", "order", "metric", "by") or role in layout.given:
            continue
        if column.blank.all() or column.name == metric or not _suits(column, role, layout):
            continue
        if role_of(column.name) == "fold" and not (column.is_numeric or role_of_series(column.filled.names)):
            role = "by"  # "split" holds train and test
        if role == "metric" and statistics_in(column.filled.names):
            layout.assign("statistic", column)
        elif role == "step" and "step" in layout.keys:
            _choose_step(layout, column)
        elif role not in layout.keys or (role != "order" and _adds_to(layout, role, column)):
            layout.assign(role, column)


def _choose_step(layout: Layout, second: Column) -> None:
    """Of two columns that count along a run, evaluations are the fair axis, and the other is no result."""
    both = [*layout.keys["step"], second]
    if all(each.is_numeric and clues.mostly_rises(each.cells.values, layout.cells()) for each in both):
        layout.release("step")
        axis = next((each for each in both if _EVALUATIONS.search(each.name)), both[0])
        layout.assign("step", axis)
        layout.assign("ignore", *(each for each in both if each is not axis))


def _adds_to(layout: Layout, role: str, column: Column) -> bool:
    """A second column of one role counts unless it merely renames the first."""
    return role == "run" or layout.count((role,), column) > layout.count((role,))


def _suits(column: Column, role: str, layout: Layout) -> bool:
    """A header is not enough: in a wide table, "Treatment" or "D" heads measurements."""
    columns = layout.table.columns
    later = columns[columns.index(column) + 1 :]
    if column.is_file_name:
        return True
    if _heads_the_headers(column, role, later):
        return False
    if not column.is_numeric:
        is_one = len(set(column.cells.labels.names) - {""}) == 1 and len(layout.table) > 1
        return role != "step" and not (role in ("group", "by", "run") and is_one)
    if role == "metric" or (column.name == "D" and layout.table.find("C")):
        return False
    has_value = any(c.is_numeric and (metric_of(c.name) or role_of(c.name) == "value") for c in columns)
    if role in ("group", "step") and not (has_value or any(other.is_numeric for other in later)):
        return False  # the last number is the result, even if it is called "Evaluations"
    if role == "group" and find_series([c for c in later if c.is_numeric])[0] in ("run", "step", "number"):
        return True  # a row for each parameter value
    if role in ("group", "by"):
        has_key = has_value or "group" in layout.keys or "problem" in layout.keys
        repeats = clues.is_planned(column) or (has_key and clues.has_few_values(column))
        return (repeats or (column is columns[0] and column.is_counter)) and not clues.is_constant(column)
    return clues.is_whole(column) or (role != "run" and clues.has_few_values(column))


def _heads_the_headers(column: Column, role: str, later: Sequence[Column]) -> bool:
    """A corner cell may speak of its row: "Algorithm" before DE and PSO, and above F1 and F2."""
    headers = [other.name for other in later if other.is_numeric and not other.is_summary]
    if role == "run":
        return not column.is_numeric and clues.counts_up(headers)
    if role not in ("group", "problem") or len(headers) < 2:
        return False
    across = role_of_series(headers)
    if across != role and (across in (*RUN_KINDS, "step") or any(map(metric_of, headers))):
        return False
    down = axis_of(role_of_series(column.filled.names))
    if role == "problem":
        return down == "group" != across or (are_functions(headers) and down != "problem")
    if across not in (None, "number") or clues.counts_up(headers):
        return across == "group" != down
    is_long_series = down in ("run", "number") and len(column.filled.names) == len(column.cells) >= 10
    return is_long_series or are_functions(column.filled.names)


def _assign_time(layout: Layout) -> None:
    """Curves need steps, and time will serve if it rises and results stand beside it."""
    numeric = [column for column in layout.free if column.is_numeric]
    if not numeric or len(numeric) + len(layout.measures) < 2 or not _TIME.fullmatch(numeric[0].name):
        return
    if clues.mostly_rises(numeric[0].cells.values, layout.cells()):
        layout.assign("step", numeric[0])


def _assign_by_content(layout: Layout) -> None:
    numeric = [column for column in layout.free if column.is_numeric]
    for column in [column for column in layout.free if not column.is_numeric]:
        if role_of(column.name) != "remark" and len(column.cells.labels.names) > 1:
            names = list(filter(None, column.cells.labels.names[:50]))
            role = axis_of(role_of_series(names))
            if role in ("group", "problem", "run") and not layout.has(role):
                layout.assign(role, column)
            elif not (layout.has("group") or len(numeric) + len(layout.measures) > 1):
                continue  # methods may be called mean and std, or mse and mae
            elif (statistics_in(names) or (None, None))[1]:
                layout.assign("statistic", column)
            elif are_metrics(names) and not any(metric_of(c.name) for c in (column, *numeric)):
                layout.assign("metric", column)
    if len(numeric) > 1 and "run" not in layout.keys and _is_row_number(numeric, layout):
        layout.assign("run", numeric[0])
    for column in numeric[1:-1]:  # "No." after a parameter
        if "run" not in layout.keys and column.is_index and clues.has_few_values(column):
            layout.assign("run", column)


def _is_row_number(numeric: list[Column], layout: Layout) -> bool:
    """Whether the first numbers count rows, under a header that says so, or none, or one unlike the next."""
    column, following = numeric[:2]
    if role_of(column.name) == "index" or (not column.name and not clues.has_few_values(column)):
        return clues.is_whole(column)
    if not clues.counts_rows(column) or metric_of(column.name):
        return False
    if not column.name or not layout.table.has_header:
        could_be_chance = len(layout.table) < 5 < len(numeric) and not layout.table.has_header
        return not could_be_chance and (column.is_counter or not clues.counts_rows(following))
    if column is not layout.first_column:
        counts_from_one = np.nanmin(column.cells.values) in (0, 1) and clues.is_whole(column)
        return counts_from_one and clues.has_few_values(column) and not layout.has("problem")
    alike = clues.are_alike(column.name, following.name) or clues.counts_rows(following)
    could_be_data = clues.is_whole(following) and len(layout.table) < (5 if column.is_counter else 10)
    has_labels = any(not other.is_numeric for other in layout.table.columns)
    return not (alike or could_be_data) and (len(numeric) > 2 or has_labels)


def _settle_step(layout: Layout, traces: bool) -> None:
    """Without a run column, "iteration" may count repeats, and "evaluations" may be one more result."""
    if "step" not in layout.keys:
        return
    column, cells = layout.keys["step"][0], layout.cells()
    if layout.has_row_numbers() and clues.mostly_rises(column.cells.values, cells):
        layout.release("run")  # a frame's index beside curves
    if "step" in layout.across:
        layout.release("step")
    elif "step" in layout.given or layout.has("run") or traces:
        return
    elif clues.is_constant(column) or not _is_axis(column, layout):
        layout.release("step")
    elif role_of(column.name) == "iteration" and layout.count(CELL_ROLES, column) == len(layout.table):
        order = np.argsort(column.cells.values, kind="stable")
        if not any(clues.trends(m.cells.values[order], cells[order]) for m in layout.measures[:3]):
            layout.keys["run"] = layout.keys.pop("step")


def _is_axis(column: Column, layout: Layout) -> bool:
    """Steps rise from row to row or, if the rows are shuffled, are the same for every group."""
    rises = clues.mostly_rises(column.cells.values, layout.cells())
    return rises or "group" not in layout.keys or clues.is_shared(column.cells.labels, layout.groups())


def _settle_run(layout: Layout) -> None:
    """Of several run columns, those that pair are enough if they tell the runs apart."""
    columns = layout.keys.get("run", [])
    if "run" in layout.given:
        return
    pairing = [column for column in columns if run_kind(column) != "run"]
    if pairing and layout.count(CELL_ROLES, *pairing) == layout.count(CELL_ROLES, *columns):
        layout.keys["run"] = columns = pairing
    subjects = [column for column in columns if run_kind(column) == "subject"]
    if not subjects or layout.has("problem") or "step" in layout.keys:
        return
    # A subject's several trials are not several people.
    if 1.5 * layout.count(CELL_ROLES, *subjects) <= len(layout.table) or "run" in layout.across:
        layout.release("run")
        layout.assign("problem", *subjects)
        if trials := [column for column in columns if column not in subjects]:
            layout.assign("run", *trials)
