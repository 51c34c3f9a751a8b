"""Raw cells and their addresses."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nofluke.model.errors import InputError, Notice
from nofluke.model.experiment import Floats
from nofluke.read.grids.cells import Cells
from nofluke.read.labels import Codes, starts_of_stretches
from nofluke.read.words import fold
from nofluke.wording import Message

_CORNER = r"\$?([a-z]{0,3})\$?(\d{0,9})"


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells with nothing skipped or guessed. Rows and columns count from 0."""

    name: str | Message  # for messages: "results.xlsx [Sheet2]"
    columns: Sequence[Cells]
    header: Sequence[tuple[str, ...]] | None = None  # each column's names, where the source keeps them apart
    top: int = 0  # the rows and columns of the sheet that lie before this grid
    left: int = 0
    is_cut_below: bool = False  # whether the user said in which row the table ends
    separator: str = ""  # of a text file; " " is any white space
    decimal: str | None = None  # "point" or "comma", if the user said which
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)  # options that the source fixes, such as better

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, row: int) -> list[str]:
        return [cells.text(row) for cells in self.columns]

    def line(self, row: int) -> str:
        """A row as running text, such as a title or a comment."""
        if not self.separator:
            return " ".join(filter(None, self.row(row)))
        raw = (
            cells.lexicon.texts[cells.codes[row]] if cells.codes[row] >= 0 else cells.text(row)
            for cells in self.columns
        )
        return self.separator.join(raw).strip(self.separator + " ")

    def kinds(self) -> NDArray[np.uint8]:
        """(row, column): BLANK, NUMBER, TEXT and so on, from `grids.numbers`."""
        return np.array([cells.kinds for cells in self.columns], np.uint8).reshape(-1, self.height or 1).T

    def values(self) -> Floats:
        """(row, column): NaN for every cell that is not a number."""
        return np.array([cells.values for cells in self.columns]).T

    def address(self, row: int, column: int) -> str:
        return f"{letters(self.left + column)}{self.top + row + 1}"

    def crop(self, cell_range: str) -> "Grid":
        """The part within "B3:E22", "B3" (from there on), "B:E" or "3:22"."""
        match = re.fullmatch(f"{_CORNER}(?::{_CORNER})?", fold(cell_range))
        if not match or not (match[1] or match[2]):
            raise InputError("read.error.bad_range", range=cell_range)
        left, top = max(column_number(match[1]) - 1, 0), max(int(match[2] or 0) - 1, 0)
        right, bottom = column_number(match[3] or "") or None, int(match[4] or 0) or None
        if self.header is not None:  # the header counts as row 1
            top, bottom = max(top - 1, 0), bottom and bottom - 1
        columns = [cells.take(slice(top, bottom)) for cells in self.columns[left:right]]
        if not columns or not len(columns[0]):
            raise InputError("read.error.empty_range", source=self.name, range=cell_range)
        header = self.header and self.header[left:right]
        return replace(self, columns=columns, header=header, top=top, left=left, is_cut_below=bool(match[4]))


def letters(column: int) -> str:
    """A spreadsheet's name for a column: 0 is A, 26 is AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_number(name: str) -> int:
    return sum((ord(letter) - ord("a") + 1) * 26**place for place, letter in enumerate(name.lower()[::-1]))


def spans(numbers: Codes | Iterable[int]) -> list[str]:
    """Increasing row numbers in short: ["1–3", "7"]."""
    rows = np.fromiter(numbers, int)
    starts = starts_of_stretches(rows - np.arange(len(rows)))
    ends = rows[np.append(starts[1:], len(rows)) - 1]
    return [f"{a}–{b}" if b > a else str(a) for a, b in zip(rows[starts], ends, strict=True)]
