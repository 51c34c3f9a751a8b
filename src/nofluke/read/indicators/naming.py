"""Telling the columns that name the systems from those that measure them."""

import re
from collections.abc import Sequence

import numpy as np

from nofluke.model.experiment import Floats
from nofluke.read.indicators import words
from nofluke.read.tables import Column
from nofluke.read.words import RUN_KINDS, fold, role_of

_COUNTER = 8  # so many consecutive whole numbers are no accident
_MOST_CLASSES = 9
_PADDING = re.compile(r"(?<=[一-鿿]) (?=[一-鿿])")  # as in 天 津


def matching(asked: str, names: Sequence[str]) -> list[int]:
    """Where a name stands, forgiving case, spaces and a unit in brackets."""
    if asked in names:
        return [names.index(asked)]
    for spelling in (fold, lambda name: fold(words.split_suffix(name)[0])):
        if found := [index for index, name in enumerate(names) if spelling(name) == fold(asked)]:
            return found
    return []


def identifiers(numeric: list[Column]) -> list[Column]:
    """The columns that number, date or classify the systems, by their headers or else by their values."""
    if headed := [each for each in numeric if not each.name or words.names_identifiers(each.name)]:
        return headed
    counting = [column for column in numeric if _is_consecutive(column.cells.values)]
    return counting if len(counting) == 1 < len(numeric) else []  # several are ranks given as indicators


def outcomes(numeric: list[Column]) -> list[Column]:
    """The columns computed from the others. One headed "Mean" may be a measurement, so its values decide."""
    found = [column for column in numeric if words.names_outcome(column.name)]
    summaries = without([column for column in numeric if column.is_summary], found)
    if summaries and len(others := without(numeric, [*found, *summaries])) > 1:
        total = np.sum([column.cells.values for column in others], axis=0)
        for column in summaries:
            if any(np.allclose(column.cells.values, total / count, rtol=0.02) for count in (1, len(others))):
                found.append(column)
    return found


def class_codes(numeric: list[Column]) -> list[Column]:
    """A lone column of the numbers 1, 2, ... in groups, among measurements. It may also hold ratings."""
    whole = [
        column for column in numeric if not any(x % 1 > 0 for x in column.cells.values[:_COUNTER].tolist())
    ]
    coded = [column for column in whole if _are_codes(column.cells.values)]
    return coded if len(coded) == 1 and len(numeric) > 2 else []


def classifies_some(coded: Column) -> bool:
    """Sorted into classes, with some systems yet to be classified: nobody keeps a rating so."""
    values = coded.cells.values
    known = values[~np.isnan(values)]
    return len(known) < len(values) and bool(np.all(np.diff(known) >= 0))


def long_form_columns(columns: list[Column], named: bool) -> tuple[Column, Column, list[Column]] | None:
    """The columns of indicator names, of values, and those that may name the systems if none is `named`."""
    columns = [each for each in columns if role_of(each.name) != "remark" and not each.blank.all()]
    texts = [column for column in columns if not column.is_numeric]
    numeric = without(columns, texts)
    numbered = identifiers(numeric) + [each for each in numeric if role_of(each.name) in RUN_KINDS]
    values = without(numeric, numbered)
    headed = [column for column in texts if words.names_indicators(column.name)]
    unheaded = [column for column in texts if not words.names_identifiers(column.name)]
    if not headed and (len(texts) + named < 2 or any(map(is_distinct, texts))):
        return None
    indicator = next(reversed(headed or unheaded), None)
    if len(values) != 1 or indicator is None or is_distinct(indicator):
        return None
    places = [each for each in numbered if role_of(each.name) not in ("run", "seed", "fold")]
    candidates = without([*texts, *places], [indicator])
    if len(indicator.cells.labels.names) > 1:  # every system then has several rows
        candidates = [each for each in candidates if not is_distinct(each)]
    return (indicator, values[0], candidates) if candidates or named else None


def naming_columns(texts: list[Column], numbered: list[Column]) -> list[Column]:
    """One column of distinct names; else the fewest that are distinct together, such as city and year."""
    dated = [column for column in texts if fold(column.name) in ("date", "日期")]
    texts = [each for each in texts if role_of(each.name) != "remark" and not each.blank.all()] or dated
    distinct = next(filter(is_distinct, texts or numbered), None)
    if distinct or (not texts and len(numbered) < 2):
        return [distinct] if distinct else []
    first, *others = *texts, *numbered
    candidates = [first, *sorted(others, key=is_distinct)]
    enough = (n for n in range(2, len(candidates)) if len(set(joined(candidates[:n]))) == len(first.cells))
    return candidates[: next(enough, None)]


def row_names(naming: list[Column], count: int) -> list[str]:
    if not naming:
        return list(map(str, range(1, count + 1)))
    names = joined(naming)
    seen: set[str] = set()
    for row, name in enumerate(names):
        if name in seen:
            raise naming[0].error("evaluate.error.same_row", row, name=name)
        seen.add(name)
    return names


def title(column: Column) -> str:
    return _PADDING.sub("", column.title)


def is_distinct(column: Column) -> bool:
    return not column.blank.any() and len(column.cells.labels.names) == len(column.cells)


def without(columns: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    """By identity: comparing columns would compare their cells."""
    excluded = set(map(id, others))
    return [column for column in columns if id(column) not in excluded]


def _is_consecutive(values: Floats) -> bool:
    if len(values) < _COUNTER or not np.isfinite(values[:2]).all() or values[0] % 1 or values[1] % 1:
        return False
    return bool(np.isfinite(values).all() and np.all(np.diff(np.sort(values)) == 1))


def _are_codes(values: Floats) -> bool:
    if np.any(values > _MOST_CLASSES):
        return False
    codes = np.unique(values[~np.isnan(values)]).tolist()
    return 1 < len(codes) <= len(values) / 4 and codes == list(range(1, len(codes) + 1))


def joined(columns: list[Column]) -> list[str]:
    parts = ([_PADDING.sub("", name) for name in column.labels().tolist()] for column in columns)
    return list(map(" ".join, zip(*parts, strict=True)))
