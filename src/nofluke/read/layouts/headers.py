"""What the headers of several columns of results name: groups, metrics, runs, steps or problems."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from nofluke.model.errors import InputError
from nofluke.read.labels import Labels, count_distinct
from nofluke.read.layouts import clues
from nofluke.read.layouts.layout import CELL_ROLES, Layout
from nofluke.read.tidy.table import Column
from nofluke.read.words import are_metrics, axis_of, numbered, role_of_series, statistics_in, summary_of

_STATISTIC_SUFFIX = r"(?i)(.+?)[ _.(（-]*((?<![a-z])(?:mean|avg|std|sd)|均值|平均值|标准差)[)）]?"
_TWO_PARTS = (r"(.+)[ _/(（-](.+?)[)）]?", r"(.+?)[ _/-](.+)", r"([ -~]+)([^ -~]+)")


def assign_headers(layout: Layout, chosen: bool, traces: bool) -> None:
    """Settle `layout.across`. `chosen` says that the user listed the columns."""
    if not layout.table.has_header and len(layout.measures[0].origin.names) > 1 and not chosen:
        raise InputError("read.error.unnamed_columns", source=layout.table.name)
    levels = header_levels(layout.measures)
    for names in sorted(levels, key=lambda level: _series_role(level.names) != "group"):
        role = _role_of_headers(layout, names, chosen, traces)
        earlier = [layout.across[role]] if role in layout.across else []
        layout.across[role] = Labels.join([*earlier, names])


def _role_of_headers(layout: Layout, names: Labels, chosen: bool, traces: bool) -> str:
    series, metrics = _series_role(names.names), are_metrics(names.names)
    is_only_level = len(names.names) == len(names)
    _, sd = statistics_in(names.names) or (None, None)
    if sd and (not is_only_level or len(names) == 2 or all(map(summary_of, names.names))):
        return "statistic"
    if not is_only_level and role_of_series(names.names) == "dimension":
        return "by"
    is_few = series != "step" and len(names) <= 5  # "Sample 1" and "Sample 2"
    could_be_groups = chosen or is_few or series in (None, "group", "number")
    if is_only_level and not layout.has("group") and could_be_groups:
        if metrics and not chosen:
            raise InputError("read.error.only_metrics", source=layout.table.name, columns=list(names.names))
        return "group"
    if not layout.table.has_header and not chosen and (len(names) > 5 or has_groups_in_rows(layout)):
        series = "number"
    if series == "number":
        return "step" if traces else _role_of_numbers(layout)
    if series and (series in ("run", "step") or not layout.has(series)):
        return series
    if metrics or (chosen and is_only_level):
        return "metric"
    if not layout.has("group"):
        return "group"
    is_upper_level = not is_only_level and not layout.has("problem")
    return "problem" if is_upper_level or has_groups_in_rows(layout) else "metric"


def _role_of_numbers(layout: Layout) -> str:
    """Columns 1, 2, 3 are runs, unless the rows are; then they are steps if the values trend along them."""
    labels = [column for column in layout.free if not column.is_numeric]
    if layout.count(CELL_ROLES, *labels) == len(layout.table):
        return "run"
    values = np.array([column.cells.take(slice(200)).values for column in layout.measures]).T
    if clues.trends(values.ravel(), np.arange(values.size) // values.shape[1]):
        return "step"
    if not layout.table.has_header:
        raise InputError("read.error.unnamed_columns", source=layout.table.name)
    return "problem"


def header_levels(measures: list[Column]) -> list[Labels]:
    """The headers as one list of names, or as several where each says something else of a column."""
    names = [column.title for column in measures]
    if all(column.name in column.levels or not column.levels for column in measures[1:]):
        rows = _parts_of_names(names)
    else:
        rows = [list(row) for row in zip(*(column.levels for column in measures), strict=False)]
    levels: list[Labels] = []
    for level in map(Labels.of, rows):
        if len(level.names) > 1 and not any(np.array_equal(level.codes, other.codes) for other in levels):
            levels.append(level)
    if len(set(names)) < len(names) and count_distinct(levels, len(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise InputError("read.error.same_name", source=measures[0].origin.names[0], name=twice)
    return levels or [Labels.of(names)]


def _parts_of_names(names: list[str]) -> list[list[str]]:
    """Names such as DE_mean, DE_time or DE_F1 in two lists; any others in one."""
    for expression in (_STATISTIC_SUFFIX, *_TWO_PARTS):
        matches = list(takewhile(bool, map(re.compile(expression).fullmatch, names)))
        if len(matches) == len(names):
            parts = [[match[index] for match in matches if match] for index in (1, 2)]
            first, second = (tuple(dict.fromkeys(part)) for part in parts)
            crossed = min(len(first), len(second)) > 1 and len(first) * len(second) == len(names)
            if expression is _STATISTIC_SUFFIX or (crossed and _are_two_roles(first, second)):
                return parts
    return [names]


def _are_two_roles(first: Sequence[str], second: Sequence[str]) -> bool:
    """Unlike DE_rand and DE_best, or train_loss and test_loss, each of which is one name."""
    roles = {"metric" if are_metrics(part) else _series_role(part) for part in (first, second)}
    return bool(statistics_in(second)) or "problem" in roles or roles == {"group", "metric"}


def _series_role(names: Sequence[str]) -> str | None:
    role = axis_of(role_of_series(names))
    return role if role in ("group", "problem", "run", "step", "number") else None


def find_series(columns: list[Column]) -> tuple[str | None, list[Column]]:
    """The largest family of numbered headers, such as Iter1, Iter2, ..., and its role."""
    stems = [(numbered(column.name) or (None,))[0] for column in columns]
    for stem, count in Counter(stem for stem in stems if stem is not None).most_common(1):
        family = [column for column, own in zip(columns, stems, strict=True) if own == stem]
        role = _series_role([column.name for column in family])
        if count > 1 and (role in ("run", "step") or (role == "number" and 2 * count > len(columns))):
            return role, family
    is_problems = len(columns) > 1 and role_of_series([column.name for column in columns]) == "problem"
    return "problem" if is_problems else None, columns


def has_groups_in_rows(layout: Layout) -> bool:
    """One row per group, so that the columns must be the problems."""
    return not layout.has("problem") and layout.count(CELL_ROLES) == len(layout.table)
