"""Rows of means, SDs and totals, which must never be taken for data."""

from collections.abc import Sequence

import numpy as np

from nofluke.model.errors import doubt
from nofluke.read.grids.grid import spans
from nofluke.read.grids.numbers import TEXT
from nofluke.read.labels import Mask
from nofluke.read.tidy.closing import TAIL, ends_in_summary
from nofluke.read.tidy.table import Column, Table
from nofluke.read.words import (
    KEY_MEANINGS,
    RUN_KINDS,
    could_be_name,
    means_all,
    numbered,
    role_of,
    role_of_series,
    statistic_of,
    summary_of,
)
from nofluke.wording import Message, message

_LABEL_COLUMNS = 3  # a summary's label stands in one of the first columns


def without_summary_rows(table: Table, skipped: list[Message]) -> Table:
    """The rows labelled as summaries go, and are listed in `skipped`."""
    rows = np.zeros(len(table), bool)
    labels: list[str] = []
    for index, column in enumerate(table.columns):
        is_leading = index < min(_LABEL_COLUMNS, len(table.columns) - 1) and role_of(column.name) != "remark"
        if (is_leading or not column.name) and np.any(column.cells.kinds == TEXT):
            found = _summaries_in(column, table)
            if _is_namesake(column, found, table):
                table = table.noting(doubt("read.doubt.namesake", name=column.cells.text(-1)))
            elif found.any():
                rows |= found
                labels += column.cells.labels.take(found).names
    if table.sections:  # a label may stand above its row
        headings = table.sections.cells.labels
        found = headings.where(map(bool, map(summary_of, headings.names)))
        found &= (headings.counts() == 1)[headings.codes] & ~found[0]
        rows |= found
        labels += headings.take(found).names
    if not rows.any() or rows.all():
        return table
    numbers = table.origin.rows[rows]
    labels = list(dict.fromkeys(filter(None, labels)))
    skipped.append(message("read.skipped.summaries", rows=spans(numbers), n=len(numbers), labels=labels))
    return table.take(~rows)


def _is_namesake(column: Column, found: Mask, table: Table) -> bool:
    """A last problem called "sum" or "best", whose numbers are no sum, extreme or tally of those above."""
    if found.sum() != 1 or not found[-1] or column.is_numeric or role_of(column.name) in RUN_KINDS:
        return False
    if column.cells.text(-1).lower() not in ("sum", "best", "worst", "min", "max", "range"):
        return False
    values = np.array([other.cells.values for other in table.columns if other.is_numeric]).T
    if not values.size or not np.isfinite(values[-1]).all():
        return False
    above, row = values[:-1], values[-1]
    low, high = np.fmin.reduce(above), np.fmax.reduce(above)
    with np.errstate(all="ignore"):
        computed = np.isclose(row, [np.nansum(above, axis=0), low, high, high - low], rtol=0.01, atol=0)
    return not (computed.any(axis=0).mean() > 0.5 or np.all(2 * row % 1 == 0))


def _summaries_in(column: Column, table: Table) -> Mask:
    """A method may well be called "mean" and a benchmark "sum", so the word alone does not decide."""
    labels, role = column.cells.labels, role_of(column.name)
    is_key = role in KEY_MEANINGS or len(labels.names) > len(labels) / 2
    kinds = _kinds_of_summary(labels.names, role, is_key)
    worded = labels.where(map(bool, kinds))
    if role in ("run", "index") and column.is_numeric:  # no run is called "Time" or "成功率"
        is_word = (column.cells.kinds == TEXT) & labels.where(not numbered(name) for name in labels.names)
        worded |= np.logical_and.accumulate(is_word[::-1])[::-1]
    others = ~worded & ~column.blank
    if not worded.any() or not others.any():  # labels beside a few rows; or all rows are statistics
        is_beside = column.blank.any() and role != "group"
        return worded & is_beside & (column is table.columns[0] or worded[worded.argmax() :].all())
    above = labels.take(others & (np.arange(len(labels)) < worded.argmax())).names
    are_runs = role not in ("group", "problem") and role_of_series(above) in ("number", *RUN_KINDS)
    if len(above) > 1 and are_runs:
        words = labels.where(bool(name) and not numbered(name) for name in labels.names)
        return worded | (words & (np.cumsum(worded) > 0))  # among run numbers, any later word is a summary
    last = _closing_block(worded, (labels.counts() == 1)[labels.codes] | column.blank)
    last[last] = [not numbered(labels[row]) or worded[row] for row in np.flatnonzero(last)]  # "F4" is data
    if role != "group":
        return last | (labels.where(kind in ("mean", "sd", "total") for kind in kinds) & is_key)
    if is_key and all(map(could_be_name, labels.take(last).names)):
        values = np.array([other.cells.values for other in table.columns if other.is_numeric])
        return last & bool(values.size and last.any() and ends_in_summary(values, int(last.sum())))
    return last


def _kinds_of_summary(names: Sequence[str], role: str | None, is_key: bool) -> list[str | None]:
    """Among problems and runs, "Mean error" and "All" count too, but not the data set ALL."""
    if not is_key or role in ("group", "metric"):
        return list(map(summary_of, names))
    has_all = role in KEY_MEANINGS
    return [
        "total"
        if has_all and means_all(name) and name != "ALL"
        else statistic_of(name) and (summary_of(name) or "other")
        for name in names
    ]


def _closing_block(worded: Mask, single: Mask) -> Mask:
    """The last rows, from a summary on, if most of them are labelled as summaries and no label recurs."""
    block = np.zeros(len(worded), bool)
    for start in range(max(len(worded) - 2 * TAIL, 1), len(worded)):
        if worded[start] and single[start:].all() and worded[start:].mean() > 0.5:
            block[start:] = True
            break
    return block
