"""Last rows that no known label gives away: a jotted number, or a mean or total under any name or none."""

from collections.abc import Iterable

import numpy as np

from nofluke.model.errors import InputError, notice
from nofluke.model.experiment import Floats
from nofluke.read.grids.grid import spans
from nofluke.read.grids.numbers import BLANK, NUMBER
from nofluke.read.labels import Codes
from nofluke.read.tidy.table import Column, Table
from nofluke.read.words import means_all, numbered, role_of, role_of_series
from nofluke.wording import Message, message

TAIL = 8  # rows at the end that may be something other than data
_FEWEST = 3  # rows that a summary stands for
_TYPED_BY_HAND = 5_000  # rows; longer tables come from programs
# How often data may look as much like a summary: if a row is set apart, if it is doubtful, and if it is sure.
_PLAUSIBLY, _PERHAPS, _SURELY = 0.2, 2e-3, 1e-5


def without_closing_rows(table: Table, skipped: list[Message], is_settled: bool) -> Table:
    """Such rows go, and are listed in `skipped`. A doubtful one is refused, unless the end `is_settled`."""
    if len(table) > _FEWEST and (count := _jottings(table)):
        table = _without_last(table, count, "read.skipped.notes", skipped)
    if len(table) <= _FEWEST or _is_named_as_data(table, -1):
        return table
    apart, lone = _after_gap(table) or int(_has_odd_label(table)), _lone_column(table)
    chances = _chances(table)
    limits = {1: _PERHAPS if lone else _SURELY, apart: _PLAUSIBLY}
    for count in range(len(chances), 0, -1):
        limit = limits.get(count, _SURELY)
        if chances[-count] < limit and not _is_named_as_data(table, -count):
            if _chances(table, in_step=True)[-count] < limit:
                return _without_last(table, count, "read.skipped.computed", skipped)
            if not is_settled:
                raise _summary_or_data(table, count)
    if is_settled:
        return table
    if apart in (1, 2) and not table.sections:
        raise _summary_or_data(table, apart)
    is_odd = lone is not None and (_is_unlike_the_rest(lone) or _counts_rows(lone))
    if is_odd or (chances[-1] < _PERHAPS and len(table.columns) > 1):
        raise _summary_or_data(table, 1)
    return table.noting(notice("read.notice.lone_result", cell=lone.address(-1))) if lone else table


def _without_last(table: Table, count: int, key: str, skipped: list[Message]) -> Table:
    skipped.append(message(key, rows=spans(table.origin.rows[-count:]), n=count))
    return table.take(slice(-count))


def _summary_or_data(table: Table, count: int) -> InputError:
    rows = table.origin.rows + (not table.columns[0].letter)  # `--range` counts a frame's header as a row
    first = next(column for column in table.columns if not column.blank[-count])
    return first.error("read.error.summary_or_data", -count, without=rows[-count - 1], within=rows[-1])


def _after_gap(table: Table) -> int:
    """How many rows follow a sheet's only gap, if they are few."""
    rows = table.origin.rows
    if not table.columns[0].letter or rows[-1] - rows[0] < len(rows):
        return 0
    (gaps,) = np.nonzero(np.diff(rows) > 1)
    count = int(len(rows) - 1 - gaps[-1])
    return count if count <= min(TAIL, len(rows) // 3) and (len(gaps) == 1 or _is_bare(table, count)) else 0


def _is_bare(table: Table, count: int) -> bool:
    """Whether each of the last rows holds one number and nothing else, unlike the row above them."""
    kinds = np.array([column.cells.kinds[-count - 1 :] for column in table.columns])
    filled, numbers = (kinds != BLANK).sum(axis=0).tolist(), (kinds[:, 1:] >= NUMBER).sum(axis=0).tolist()
    return filled[0] > 1 and filled[1:] == numbers == [1] * count


def _jottings(table: Table) -> int:
    """How many last rows are lone numbers that are no results: after a gap, under labels, or a row count."""
    apart = _after_gap(table)
    if apart and _is_bare(table, apart):
        return apart
    if not (column := _lone_column(table)):
        return 0
    values = column.cells.values
    if column.is_key:
        return int(values[-1] not in values[:-1])
    is_whole = np.all(np.rint(values) == values, where=np.isfinite(values))
    return int(_counts_rows(column) and (not is_whole or _is_unlike_the_rest(column)))


def _counts_rows(column: Column) -> bool:
    values = column.cells.values
    return bool(values[-1] == len(values) - 1 > TAIL and values[-1] not in values[:-1])


def _lone_column(table: Table) -> Column | None:
    filled = (column for column in table.columns if column.cells.kinds[-1] != BLANK)
    first, second = next(filled, None), next(filled, None)
    return first if second is None and _is_bare(table, 1) else None


def _is_unlike_the_rest(column: Column) -> bool:
    """One group may have one more run than the others, but then that run looks like its other runs."""
    values = column.cells.values
    above, last = values[:-1][np.isfinite(values[:-1])], float(values[-1])
    if len(above) < _FEWEST or last in above or np.isinf(last):
        return False
    low, high = float(above.min()), float(above.max())
    is_far = max(low - last, last - high) > (high - low) * max(0.5, 5 / len(above))
    return bool(is_far or _last_digit(last) > 50 * min(map(_last_digit, above[-TAIL:])))


def _label_columns(table: Table) -> list[Column]:
    return [c for c in table.columns if not c.is_numeric and role_of(c.name) != "remark"]


def _is_named_as_data(table: Table, row: int) -> bool:
    """Its label recurs, continues a series or is a known name; or, without labels, its number is the next."""
    named = [column.cells.labels for column in _label_columns(table)]
    for labels in named:
        if labels[row] and np.count_nonzero(labels.codes == labels.codes[row]) > 1:
            return True
        own, first = numbered(labels[row]), numbered(labels[0])
        if (own and first and own[0] == first[0]) or role_of_series([labels[row]]) in ("group", "problem"):
            return True
    if any(labels[row] for labels in named):
        return False
    counts = (c.cells.take(np.arange(row - 2, row + 1)).values.tolist() for c in table.columns if c.is_key)
    return any(last - middle == middle - first for first, middle, last in counts)


def _has_odd_label(table: Table) -> bool:
    """The last row has no label where all others have, a label such as "All", or a word after F1 to F10."""
    for column in _label_columns(table)[:1]:
        *others, last = column.cells.labels.names
        if column.blank[-1] or last != column.cells.text(-1):
            return not column.blank[:-1].any()
        if means_all(last):  # the last method of an ablation may be called that
            return role_of(column.name) != "group" or len(others) + 1 < len(table)
        is_series = len(others) > _FEWEST and all(map(numbered, others[:50])) and not numbered(last)
        return is_series and role_of_series(others) == "problem" != role_of_series([last])
    return False


def _chances(table: Table, in_step: bool = False) -> Floats:
    """Under a label, a total may have some columns that follow another rule, such as a weighted mean."""
    if len(table) > _TYPED_BY_HAND:
        return np.ones(1)
    results = (column.cells.values for column in table.columns if not column.is_key)
    return _chances_of_summary(results, len(table), 10 if _label_columns(table) else np.inf, in_step)


def ends_in_summary(columns: Floats, within: int, in_step: bool = False) -> bool:
    """Whether, in (column, row) values, one of the last `within` rows surely sums up those above it."""
    height = columns.shape[1]
    if height <= _FEWEST:
        return False
    return bool(_chances_of_summary(columns, height, in_step=in_step)[-within:].min() < _SURELY)


def _chances_of_summary(
    columns: Iterable[Floats], height: int, mismatch: float = np.inf, in_step: bool = False
) -> Floats:
    """For each of the last rows, how often data would come as near the mean, sum or SD of the rows above.

    Each column that is near none of them multiplies the chance by `mismatch`. Columns `in_step` rise
    and fall together, as on easy and hard problems, so each counts only for what the one before leaves open.
    """
    ends = np.arange(max(height - TAIL, _FEWEST), height)
    chances, before = np.ones(len(ends)), None
    with np.errstate(all="ignore"):
        for values, _ in zip(columns, range(20), strict=False):
            chances *= _chances_in_column(values, ends, mismatch, before)
            before = values if in_step else None
            if chances.min() >= 100:
                break
    return chances


def _chances_in_column(values: Floats, ends: Codes, mismatch: float, before: Floats | None) -> Floats:
    present = np.isfinite(values)
    data, last = np.where(present, values, 0), values[ends]
    count, total, squares = np.array([present, data, data * data]).cumsum(axis=1)[:, ends - 1]
    mean = total / count
    sd = np.sqrt(np.maximum(squares - total * mean, 0) / (count - 1))
    # The rows above may be shown with fewer digits than the summary was computed from.
    slack = 0.75 * np.array([_last_digit(value) for value in last.tolist()])
    is_mean_or_sd = np.minimum(abs(last - mean), abs(last - sd)) <= slack
    is_sum = abs(last - total) <= slack * np.sqrt(count)
    chances = np.where(present[ends] & (count >= _FEWEST), mismatch, 1.0)
    for index in np.flatnonzero((is_mean_or_sd | is_sum) & (chances > 1)).tolist():
        above, value = values[: ends[index]][present[: ends[index]]], last[index]
        width = slack[index] * (1 if is_mean_or_sd[index] else np.sqrt(count[index]))
        is_centre = abs(above.min() + above.max() - 2 * value) < 1e-9 * abs(value)  # as in a planned design
        as_near = np.mean(abs(above - value) <= width)
        scatter = max(above.std(), abs(value - mean[index]))
        if before is not None:
            scatter = np.fmin(scatter, _scatter_about_line(before, values, ends[index]))
        chance = max(width / scatter, 4 * as_near)
        chances[index] = 1 if is_centre else min(chance, 1)
    return chances


def _scatter_about_line(x: Floats, y: Floats, row: int) -> float:
    """How far y lies from its regression on x in the rows above: as a rule or, if farther, in `row`."""
    held = np.flatnonzero(np.isfinite(x + y)[:row])
    if len(held) < _FEWEST:
        return np.nan
    x, y = x - x[held].mean(), y - y[held].mean()
    misses = y - x * (x[held] @ y[held]) / (x[held] @ x[held])
    return float(np.maximum(misses[held].std(ddof=2), abs(misses[row])))


def _last_digit(value: float) -> float:
    """0.01 for 3.14, and 1 for 300. Digits past the twelfth are round-off."""
    digits, _, power = f"{value:.11e}".partition("e")
    return min(10.0 ** (int(power or 0) - len(digits.rstrip("0").partition(".")[2])), 1.0)
