"""Which columns hold results, and whether the table is long or has a column for each group."""

from collections import Counter
from itertools import takewhile

import numpy as np

from nofluke.model.errors import InputError
from nofluke.options.reading import ExperimentOptions
from nofluke.read.grids.numbers import FAILED, TEXT
from nofluke.read.layouts import clues
from nofluke.read.layouts.headers import (
    assign_headers,
    find_series,
    has_groups_in_rows,
    header_levels,
)
from nofluke.read.layouts.layout import CELL_ROLES, Layout
from nofluke.read.tidy.closing import ends_in_summary
from nofluke.read.tidy.table import Column
from nofluke.read.words import (
    are_metrics,
    could_be_name,
    fold,
    metric_of,
    numbered,
    role_of,
    role_of_series,
    summary_of,
)

FILE_NAME = "{name}"  # the column that stands for file names of unknown meaning


def choose_measures(layout: Layout, options: ExperimentOptions, traces: bool) -> None:
    """Settle `layout.measures` and `layout.across`, and with them the group."""
    chosen = bool(layout.measures)
    numeric = layout.measures or _numeric_columns(layout)
    if "group" not in layout.keys and (column := _group_column(layout, numeric)):
        layout.assign("group", column)
        numeric = [other for other in numeric if other is not column]
    if not chosen:
        is_long = "group" in layout.keys
        measures = _long_measures(layout, numeric, options) if is_long else _wide_measures(layout, numeric)
        layout.assign("value", *measures)
    if len(layout.measures) > 1:
        assign_headers(layout, chosen, traces)
    if list(layout.across) == ["group"] and not chosen:
        _refuse_odd_column(layout)
    if not layout.has("group"):
        raise InputError("read.error.no_group", source=layout.table.name, columns=_names(layout))


def _refuse_odd_column(layout: Layout) -> None:
    """Large whole numbers before columns of small fractions are more likely seeds or sizes than a group."""
    first = layout.measures[0]
    fractional = [column for column in layout.measures if not clues.is_whole(column)]
    if len(fractional) < 2 or first in fractional or role_of_series([first.name]) == "group":
        return
    largest = max(np.nanmax(np.abs(column.cells.values)) for column in fractional)
    is_large = np.mean(first.cells.values / 3 > largest) > 0.5 and len(layout.table) > 3
    if is_large and layout.table.has_header and not clues.are_alike(first.name, layout.measures[1].name):
        names = ",".join(column.title for column in layout.measures)
        raise InputError("read.error.odd_column", source=layout.table.name, column=first.name, all=names)


def _names(layout: Layout) -> list[str]:
    return [column.title for column in layout.table.columns]


def _numeric_columns(layout: Layout) -> list[Column]:
    """A column too often mistyped to pass for numbers is refused, if it seems meant for results."""
    numeric: list[Column] = []
    for column in layout.free:
        role, kinds = role_of(column.name), column.cells.kinds
        if _is_bookkeeping(column, column is layout.first_column):
            continue
        if column.is_numeric or (np.any(kinds == FAILED) and not np.any(kinds == TEXT)):
            numeric.append(column)
        elif np.any(kinds == TEXT):
            among_groups = numeric and "group" not in layout.keys and clues.has_digits(column)
            if among_groups or (role == "value" and (clues.has_digits(column) or not numeric)):
                raise column.error("read.error.not_a_number", int(np.argmax(kinds == TEXT)))
    if not numeric:
        for column in filter(clues.has_digits, layout.free):
            column.numbers()  # names the first cell that is no number
        raise InputError("read.error.no_value", source=layout.table.name, columns=_names(layout))
    return numeric


def _is_bookkeeping(column: Column, is_first: bool) -> bool:
    """Remarks, row numbers, and the run numbers that stand again under each group's name."""
    role = role_of(column.name) if column.name or not is_first else "index"
    if len(column.levels) > 1 and role_of(column.levels[-1]) in ("run", "index") and column.is_counter:
        return True
    return column.is_file_name or role == "remark" or (role == "index" and clues.is_whole(column))


def _group_column(layout: Layout, numeric: list[Column]) -> Column | None:
    """The column that names the groups, although its header does not say so. None for a wide table."""
    if not layout.measures and (setting := _setting_of_runs(layout, numeric)):
        return setting
    if not _looks_long(layout, [column for column in numeric if not column.is_summary] or numeric[:1]):
        return None
    named = [c for c in layout.free if c.name == FILE_NAME or not (c.is_numeric or c in numeric)]
    named = [c for c in named if role_of(c.name) != "remark" and len(set(c.filled.names) - {""}) > 1]
    if named:
        first = min(named, key=lambda column: (column.name != FILE_NAME, len(column.filled.names)))
        repeats = len(first.filled.names) < len(layout.table)
        return first if repeats or len(named) == 1 or first.name == FILE_NAME else None
    settings = [column for column in layout.free if column.is_numeric and _is_setting(column)]
    if not layout.measures and not any(metric_of(c.name) or _is_value(c) for c in numeric):
        settings = _leading_settings(numeric)
    return settings[0] if len(settings) == 1 else None


def _setting_of_runs(layout: Layout, numeric: list[Column]) -> Column | None:
    """A number, such as a learning rate, that is all that tells one set of runs from the next."""
    first, *results = [column for column in numeric if not column.is_summary] or numeric
    if not results or any(not c.is_numeric and role_of(c.name) != "remark" for c in layout.free):
        return None
    series, family = find_series(results)
    names = [column.name for column in results]
    if family == results and (series == "run" or clues.counts_up(names)):  # a row for each setting
        is_one_of_them = find_series([first, *results])[1] != results or not layout.table.has_header
        return None if is_one_of_them or not first.name or role_of(first.name) else first
    keys = (*CELL_ROLES, "run", "step")
    is_one_quantity = len(results) == 1 or are_metrics(names)
    if "run" in layout.keys and is_one_quantity and clues.has_few_values(first):
        return first if layout.count(keys) < layout.count(keys, first) == len(layout.table) else None
    return None


def _looks_long(layout: Layout, results: list[Column]) -> bool:
    """Whether these columns are anything but one column per group."""
    if len(results) - len([] if layout.measures else _leading_settings(results)) == 1:
        return True
    if len(header_levels(results)) > 1:
        return False
    series, family = find_series(results)
    if series and (series != "number" or clues.counts_up([column.name for column in family])):
        return True
    if layout.measures:
        return False
    unnamed_rows = not layout.table.has_header and not layout.has("problem")
    measured = [column.name for column in results if not clues.is_planned(column)]
    one_metric = len(measured) == 1 and bool(metric_of(measured[0]))
    return unnamed_rows or one_metric or are_metrics(measured) or any(map(_is_value, results))


def _is_value(column: Column) -> bool:
    return role_of(column.name) == "value" and fold(column.name) != "y"  # X and Y may be groups


def _is_setting(column: Column) -> bool:
    is_result = metric_of(column.name) or role_of(column.name) == "value"
    return not is_result and clues.has_few_values(column) and not clues.is_constant(column)


def _leading_settings(numeric: list[Column]) -> list[Column]:
    """Planned numbers to the left of the results, such as a problem's size."""
    settings = list(takewhile(clues.is_planned, numeric[:-1]))
    if not settings:
        return []
    last, result = settings[-1], numeric[len(settings)]
    alike = bool(last.levels) and clues.are_alike(last.name, result.name)
    is_method = role_of_series((last.name,)) == "group"
    could_be_outcome = 0 in last.cells.values and clues.is_whole(last) and not metric_of(result.name)
    return [] if alike or is_method or could_be_outcome or clues.has_few_values(result, 6) else settings


def _without_summaries(numeric: list[Column]) -> list[Column]:
    """A method may be called "mean", but then it does not stand last."""
    if len(numeric) > 2 and _is_afterthought(numeric):
        numeric = numeric[:-1]
    last = max((index for index, column in enumerate(numeric) if not column.is_summary), default=0)
    names = Counter(column.name for column in numeric)
    kept = [
        c for c in numeric[: last + 1] if not c.is_summary or (could_be_name(c.name) and names[c.name] == 1)
    ]
    return kept if len(kept) > 1 else numeric


def _is_afterthought(numeric: list[Column]) -> bool:
    """A last column of p values, or the margin of a pivot table."""
    *others, last = numeric
    if last.name.lower() == "p":
        return all(len(other.name) > 1 for other in others) and not np.any(last.cells.values > 1)
    rows = np.array([column.cells.values[:20] for column in numeric]).T
    return not numbered(last.name) and ends_in_summary(rows, 1, in_step=True)


def _wide_measures(layout: Layout, numeric: list[Column]) -> list[Column]:
    if named := [column for column in numeric if fold(column.name) in ("value", "值", "値")]:
        return named  # a long table whose groups are yet to be named
    repeats = layout.count((*CELL_ROLES, "run", "step")) < len(layout.table)
    settings = _leading_settings(numeric) if repeats else []
    results = [column for column in numeric if column not in settings and not _is_trait(column, numeric)]
    return _without_summaries(results if len(results) > 1 else numeric)


def _is_trait(column: Column, numeric: list[Column]) -> bool:
    """A fact about the problem, such as its size or its optimum. A single letter may name a group instead."""
    if role_of(column.name) not in ("trait", "dimension"):
        return False
    lettered = sum(len(other.name) == 1 and not role_of(other.name) for other in numeric)
    return len(column.name) > 1 or (clues.is_whole(column) and not lettered and column is not numeric[-1])


def _long_measures(layout: Layout, numeric: list[Column], options: ExperimentOptions) -> list[Column]:
    series, family = find_series([column for column in numeric if not column.is_summary])
    if series:
        return family
    asked = [column for column in numeric if options.metric and fold(column.name) == fold(options.metric)]
    if asked and "metric" not in layout.keys:
        return asked
    if len(numeric) == 1 or len(header_levels(numeric)) > 1:
        return numeric
    if named := [column for column in numeric if role_of(column.name) == "value"]:
        return named
    by_kind = {summary_of(column.name): column for column in numeric}
    are_statistics = "sd" in by_kind and any(column.is_summary for column in numeric[:2])
    if has_groups_in_rows(layout) and not are_statistics:
        return _without_summaries(numeric)
    if "mean" in by_kind and "run" not in layout.keys:
        return [by_kind[kind] for kind in ("mean", "sd") if kind in by_kind]
    groups = layout.groups()
    varied = [column for column in numeric if not clues.is_constant(column)] or numeric[-1:]
    results = [c for c in varied if metric_of(c.name) or not clues.is_balanced(c, groups)] or varied[-1:]
    if any(metric_of(column.name) for column in results):  # then a column of a few values is a setting
        return [c for c in results if metric_of(c.name) or not clues.has_few_values(c, 12)]
    return results
