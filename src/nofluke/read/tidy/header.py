"""Where the data begins, and what its columns are called."""

import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nofluke.model.errors import InputError
from nofluke.model.experiment import Floats
from nofluke.read.grids.grid import Grid
from nofluke.read.grids.numbers import BLANK, NUMBER, TEXT, is_unit
from nofluke.read.labels import Codes, Mask
from nofluke.read.words import KEY_MEANINGS, metric_of, role_of, role_of_series

_TOP = 300  # rows searched for the header
# Chances of results looking like settings: below the first a row is a header, and below the last it may be.
_SURELY, _DOUBTFUL, _PERHAPS = 1e-4, 1e-3, 2e-2


class Outline(NamedTuple):
    header: list[int]  # rows of the grid
    start: int  # the first row after them
    numeric: Mask  # the columns that mostly hold numbers


def find_outline(grid: Grid, kinds: NDArray[np.uint8], rows: Codes, has_header: bool | None) -> Outline:
    """`rows` are the grid's rows that are neither blank nor comments."""
    top = _Top(grid, kinds[rows[:_TOP]], rows[:_TOP])
    first = top.first_data_row()
    last = None if has_header is False else top.last_header_row(first, bool(has_header))
    if last is None:
        while first and not top.text[first - 1].any():
            first -= 1
        return Outline([], int(rows[first]), top.numeric)
    header = [last]
    while header[0] and top.is_upper_level(header[0] - 1):
        header.insert(0, header[0] - 1)
    below = list(filter(None, top.texts(last + 1))) if last + 1 < first else []
    names_keys = len(header) > 1 and all(map(role_of, below))  # as pandas writes a pivot table
    if below and (names_keys or all(map(is_unit, below))):
        header.append(last + 1)
    return Outline(rows[header].tolist(), int(rows[header[-1]]) + 1, top.numeric)


class _Top:
    """The first rows of a grid, judged by where they have words and where the table has numbers."""

    def __init__(self, grid: Grid, kinds: NDArray[np.uint8], rows: Codes) -> None:
        self.grid, self.rows = grid, rows
        self.filled, self.text, self.number = kinds != BLANK, kinds == TEXT, kinds >= NUMBER
        bulk = np.asarray(self.number.any(axis=1))
        numbers = self.number[bulk].sum(axis=0)
        self.numeric = (numbers > self.text[bulk].sum(axis=0)) & (4 * numbers >= numbers.max())
        if not self.numeric.any():
            bulk[:] = True
        self.usual = 2 * self.filled[bulk].sum(axis=0) >= bulk.sum()
        self.words = self.text[:, self.numeric].sum(axis=1)  # where numbers belong
        self.is_data = self.number[:, self.numeric].sum(axis=1) > self.words

    def texts(self, row: int) -> list[str]:
        return self.grid.row(self.rows[row])

    def first_data_row(self) -> int:
        """Past titles, and past settings such as "Runs, 30"."""
        if not self.numeric.any():
            return int(np.argmax(self.filled[:, self.usual].sum(axis=1) >= max(self.usual.sum() - 1, 2)))
        setting = (self.filled.sum(axis=1) == 2) & (self.text.sum(axis=1) == 1)
        if self.usual.sum() > 2:
            return int(
                np.argmax(self.is_data & ~setting if np.any(self.is_data & ~setting) else self.is_data)
            )
        named = (
            row
            for row in np.flatnonzero(self.words[:20]).tolist()
            if all(map(role_of, filter(None, self.texts(row))))
        )
        after = next((row for row in named if self.is_data[row:].any() and self.filled[row].sum() > 1), 0)
        return int(after + np.argmax(self.is_data[after:]))

    def last_header_row(self, first: int, required: bool) -> int | None:
        if not self.numeric.any():
            return first
        half = self.numeric.sum() / 2
        covering = [row for row in range(first) if self.filled[row, self.numeric].sum() > half]
        worded = [row for row in covering if self.words[row] > half]
        while len(worded) > 1 and self._label_recurs(worded[-1]):
            worded.pop()
        # Names may look like numbers or marks: "error", "NA", "0.1".
        named = [row for row in covering if self.text[row].any() or any(map(metric_of, self.texts(row)))]
        partly = [row for row in named if self.filled[row].sum() >= self.usual.sum() - 1]
        above = worded[-1] if worded else partly[0] if partly else None
        if above is None:
            return first if required or self._is_numeric_header(first) else None
        names = [text for text, numeric in zip(self.texts(above), self.numeric, strict=True) if numeric]
        spanning = len(set(names) - {""}) < len(names) - 1
        return first if above == first - 1 and spanning and self._lacks_label(first) else above

    def is_upper_level(self, row: int) -> bool:
        """Names that span the columns below, as opposed to a title or a "key, value" line."""
        columns = np.flatnonzero(self.filled[row])
        if self.rows[row] + 1 != self.rows[row + 1] or len(columns) < 2 or not self.numeric[columns].any():
            return False
        is_setting = columns[-1] == np.argmax(self.usual) + 1 and self.filled[row + 1, columns[0]]
        return self.grid.separator != " " and not (is_setting and self.usual.sum() > 2)

    def _label_recurs(self, row: int) -> bool:
        """A row such as "DE, oops" is data with a slip in it."""
        labelled = (
            self.grid.columns[index] for index in np.flatnonzero(self.text[row] & ~self.numeric).tolist()
        )
        below = self.rows[row + 1 :][self.is_data[row + 1 :]]
        return any(cells.codes[self.rows[row]] in cells.codes[below] for cells in labelled)

    def _lacks_label(self, row: int) -> bool:
        return bool(np.any(self.usual & ~self.numeric) and not self.filled[row, ~self.numeric].any())

    def _is_numeric_header(self, row: int) -> bool:
        """Such as "dataset, 1, 2, 3", the ", 0, 1, 2" that pandas writes, or "0.1, 0.5, 0.9"."""
        corner = int(np.argmax(self.usual))
        if self.words[row] or (not self.filled[row, corner] and self.filled[row + 1 :, corner].all()):
            return True
        if self._label_recurs(row):
            return False
        names = [text for text, is_text in zip(self.texts(row), self.text[row], strict=True) if is_text]
        if any(name.endswith(":") or role_of(name) in ("group", *KEY_MEANINGS) for name in names):
            return True
        rows = self.rows[row:][self.is_data[row:]][:30]
        labels = [self.grid.columns[corner].text(index) for index in rows]
        are_keys_below = role_of_series(labels[1:]) in KEY_MEANINGS and not re.search(r"\d", labels[0])
        if names and len(rows) > 2 and are_keys_below:  # "rate, 0.1, 0.5" above "Run 1" and "Run 2"
            return self._chance_of_results(rows) < 1
        chance = self._chance_of_results(rows)
        if len(names) > 1 and chance == _DOUBTFUL:  # "first, second, 1, 2, 3"
            return True
        if _SURELY <= chance < _PERHAPS:
            number = self.grid.top + int(rows[0]) + 1
            raise InputError("read.error.header_or_data", source=self.grid.name, row=number)
        return chance < _SURELY

    def _chance_of_results(self, rows: Codes) -> float:
        columns = np.flatnonzero(self.numeric)[:50].tolist()
        values = np.array([self.grid.columns[index].take(rows).values for index in columns]).T
        if min(values.shape) < 2 or not np.isfinite(values[0]).all():
            return 1
        with np.errstate(all="ignore"):
            return _chance_of_results(values[0], values[1:])


def _chance_of_results(first: Floats, below: Floats) -> float:
    """Roughly how often results would look as much like names or settings as the row `first` does.

    Those count up, or are in order and are rounder than the numbers `below` them or far from them.
    """
    down = np.diff([first[0], *below[:, 0]])
    counts = first[0] in (0, 1) and np.all(np.diff(first) == 1)
    if np.all(down == down[0]) and (
        down[0] == 1 or (down[0] > 0 and len(down) > 1)
    ):  # a first column of runs or steps
        return _DOUBTFUL if counts and len(first) > 2 else 1
    if counts:
        present = below[np.isfinite(below)]
        is_like_them = np.all(present % 1 == 0) and np.any(present <= first[-1] + 1)
        return _DOUBTFUL if is_like_them else 0
    chance = _chance_of_round_numbers(first, below)
    return min(chance, _DOUBTFUL) if _is_regular(first) and not _is_regular(below[0]) else chance


def _chance_of_round_numbers(first: Floats, below: Floats) -> float:
    digits, steps = _significant_digits(first).max(), np.diff(first)
    if digits > 3 or len(set(first.tolist())) < len(first):
        return 1
    digits_below = _significant_digits(below[np.isfinite(below)])
    if not (np.all(steps > 0) or np.all(steps < 0)):
        return _DOUBTFUL if len(first) > 2 and np.all(digits_below > digits + 1) else 1
    roundness = (np.sum(digits_below <= digits) + 1) / (len(digits_below) + 1)
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    beyond = np.maximum(low - first, first - high)
    outliers = np.count_nonzero(beyond > 0) + np.count_nonzero(beyond > (high - low) / 2)
    chance = roundness ** len(first) * min(2 / len(below), 1) ** outliers
    return 1 if chance > 0.1 else float(2 * chance / math.factorial(len(first)))


def _is_regular(row: Floats) -> bool:
    """Three or more round numbers that rise by equal steps or equal factors: 5, 10, 15 or 2, 4, 8."""
    if len(row) < 3 or not np.isfinite(row).all() or _significant_digits(row).max() > 2:
        return False
    steps = np.diff([row, np.log(row)])
    return bool(np.any(np.all(abs(steps - steps[:, :1]) < 1e-9 * steps, axis=1)))


def _significant_digits(values: Floats) -> Codes:
    return np.array([len(f"{abs(value):.14e}"[:16].replace(".", "").rstrip("0")) for value in values])


def spread_levels(rows: list[list[str]]) -> list[tuple[str, ...]]:
    """Each column's cell in each header row. A merged cell reaches right until another name begins."""
    if len(rows) > 2 and all(map(role_of, filter(None, rows[-1]))) and rows[-1][0] and not rows[-1][-1]:
        *rows, keys = rows  # a pivot table names its key columns in a row of their own
        count = keys.index("")
        corner = [[""] * count] * (len(rows) - 1) + [keys[:count]]
        rows = [left + row[count:] for left, row in zip(corner, rows, strict=True)]
    levels = [list(row) for row in rows]
    for depth, level in enumerate(levels[:-1]):
        for index in range(1, len(level)):
            begins = any(row[index] for row in rows[: depth + 1])
            if not begins and any(row[index] for row in rows[depth + 1 :]):
                level[index] = level[index - 1]
    return list(zip(*levels, strict=True))


def column_names(levels: list[tuple[str, ...]], numeric: list[bool]) -> list[str]:
    """One header row's names if that row tells the columns apart, else all rows' names together."""

    def merit(depth: int) -> tuple[int, int, int]:
        names = [column[depth] for column in levels if column[depth]]
        return -sum(map(is_unit, names)), sum(bool(role_of(n)) for n in names), depth

    def tells_apart(depth: int) -> bool:
        names = [
            column[depth] for column, wanted in zip(levels, numeric, strict=True) if wanted and any(column)
        ]
        return len(set(names)) == len(names) and names.count("") <= (depth == len(levels[0]) - 1)

    if len(levels[0]) == 1:
        return [column[0] for column in levels]
    if sufficient := list(filter(tells_apart, range(len(levels[0])))):
        depth = max(sufficient, key=merit)
        return [column[depth] or next(filter(None, reversed(column)), "") for column in levels]
    return [" ".join(dict.fromkeys(filter(None, column))) for column in levels]
