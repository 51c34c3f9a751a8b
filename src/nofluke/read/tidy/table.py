"""A cleaned table, whose every cell can still be named in a message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nofluke.model.errors import InputError, Notice
from nofluke.model.experiment import Floats
from nofluke.read.grids.cells import Cells
from nofluke.read.grids.numbers import BLANK, FAILED, NUMBER, TEXT, UNCLEAR
from nofluke.read.labels import Codes, Labels, Mask, Rows
from nofluke.read.words import KEY_MEANINGS, fold, role_of, summary_of
from nofluke.wording import Message, message


class Origin(NamedTuple):
    """Where each row of a table came from."""

    names: Sequence[str | Message]  # the files or sheets
    rows: Codes  # as a spreadsheet numbers them
    files: Codes | None = None  # each row's place in `names`, if there are several

    def name(self, row: int) -> str | Message:
        return self.names[0 if self.files is None else self.files[row]]

    def take(self, rows: Rows) -> "Origin":
        return Origin(self.names, self.rows[rows], None if self.files is None else self.files[rows])


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # its header; its letter if the table has no header; "" under an empty header cell
    cells: Cells
    origin: Origin
    levels: tuple[str, ...] = ()  # its cell in each header row, top first, merged cells spread out
    letter: str = ""  # in the sheet; "" for a frame

    @property
    def title(self) -> str:
        """What a user calls the column: its header, or else its letter."""
        return self.name or self.letter

    @cached_property
    def is_numeric(self) -> bool:
        """More numbers than words: a typing slip does not turn measurements into names."""
        return bool(np.count_nonzero(self.cells.kinds >= NUMBER) > np.count_nonzero(self.cells.kinds == TEXT))

    @cached_property
    def is_counter(self) -> bool:
        """The cells count 1, 2, 3, ... or 0, 1, 2, ..., perhaps starting again."""
        if not self.is_numeric or len(self.cells) < 2:
            return False
        values = self.cells.take(slice(10_000)).values
        onward = values[1:] == values[:-1] + 1
        return bool(
            values[0] in (0, 1) and onward.mean() > 0.6 and np.all(onward | (values[1:] == values[0]))
        )

    @property
    def is_index(self) -> bool:
        """Row numbers, by both header and content. The column stays in the table: its user decides."""
        return self.is_counter and (not self.name or role_of(self.name) in ("index", "run"))

    @property
    def is_key(self) -> bool:
        """It holds no results, but names, or numbers under a header such as "seed" or under none."""
        return not self.name or not self.is_numeric or role_of(self.name) in KEY_MEANINGS

    @cached_property
    def is_summary(self) -> bool:
        """Headed mean, SD, rank, 平均值 or the like. The column stays in the table: its user decides."""
        return summary_of(self.name) is not None

    @property
    def is_file_name(self) -> bool:
        """Made from the names of files that were read as one table, and called "{group}" or the like."""
        return self.name.startswith("{") and not self.levels

    @property
    def blank(self) -> Mask:
        return self.cells.kinds == BLANK

    def texts(self) -> list[str]:
        """The cells as written, without padding; "" where empty."""
        return self.cells.labels.tolist()

    @cached_property
    def slips(self) -> dict[str, str]:
        """Rare spellings that differ from a usual one in case, spacing or a full stop: {"de": "DE"}."""
        names = () if self.is_numeric and TEXT not in self.cells.kinds else self.cells.labels.names
        keys = [name.casefold().replace(" ", "").rstrip(".。") for name in names]
        if len(set(keys)) == len(keys):
            return {}
        counts = dict(zip(names, self.cells.labels.counts().tolist(), strict=True))
        usual = dict(sorted(zip(keys, names, strict=True), key=lambda pair: counts[pair[1]]))
        pairs = zip(names, map(usual.__getitem__, keys), strict=True)
        return {name: proper for name, proper in pairs if 2 * counts[name] <= counts[proper]}

    @cached_property
    def filled(self) -> Labels:
        """The cells as names. A name written once per block, or merged, fills the block."""
        labels = self.cells.labels
        if self.slips:
            labels = labels.renamed([self.slips.get(name, name) for name in labels.names])
        if "" not in labels.names:
            return labels
        written = np.flatnonzero(~self.blank)
        repeated = (np.diff(written) == 1) & (np.diff(labels.codes[written]) == 0)
        if self.blank[0] or repeated.any() or 3 * len(written) > 2 * len(labels):
            return labels
        return labels.take(written[np.cumsum(~self.blank) - 1])

    def labels(self) -> Labels:
        """Like `filled`, but a row without a name is refused."""
        if "" in self.filled.names:
            raise self.error("read.error.no_name", int(self.blank.argmax()))
        return self.filled

    def numbers(self, *, gaps: bool = True) -> Floats:
        """The cells as numbers. Empty cells and marks such as NA give NaN, or an error if `gaps` is false."""
        return numbers([self], gaps=gaps)[:, 0]

    def address(self, row: int) -> str | Message:
        """A cell in short, such as "C7". `row` counts the table's own rows from 0."""
        if self.origin.files is not None:
            return self.place(row)
        if self.letter:
            return f"{self.letter}{self.origin.rows[row]}"
        return message("read.place.short", row=int(self.origin.rows[row]), column=self.name)

    def place(self, row: int) -> Message:
        """A cell in full: "results.csv, cell C7"."""
        source = self.origin.name(row)
        if self.letter and (self.origin.files is None or self.name in ("", self.letter)):
            return message("read.place.cell", source=source, cell=f"{self.letter}{self.origin.rows[row]}")
        return message("read.place.row", source=source, row=int(self.origin.rows[row]), column=self.name)

    def error(self, key: str, row: int, **values: Any) -> InputError:
        """An error about one cell, whose template may use {place}, {text} and {column}."""
        text = self.cells.text(row)[:60]
        return InputError(key, place=self.place(row), text=text, column=self.title, **values)


@dataclass(frozen=True)
class Table:
    """Data rows only. Titles, notes, blank and summary rows are gone, and `notices` says which."""

    name: str | Message  # for messages
    columns: tuple[Column, ...]
    has_header: bool = True
    sections: Column | None = None  # the subheading above each row, if the table has subheadings
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)  # options that the source fixes, such as better

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    @property
    def origin(self) -> Origin:
        return self.columns[0].origin

    @property
    def header(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, *names: str) -> Column | None:
        """The column with one of these names, forgiving case, width, spaces and underscores."""
        for name in names:
            found = [column for column in self.columns if column.name == name]
            found = found or [column for column in self.columns if fold(column.name) == fold(name)]
            if len(found) > 1:
                raise InputError("read.error.same_name", source=self.name, name=name)
            if found:
                return found[0]
        return None

    def column(self, name: str, flag: str = "") -> Column:
        """Like `find`, with an error that lists the columns. One without a header goes by its letter."""
        found = self.find(name) or next((c for c in self.columns if not c.name and c.letter == name), None)
        if found is None:
            asked = f"{flag} {name}".strip()
            names = [column.title for column in self.columns]
            raise InputError("read.error.no_column", source=self.name, asked=asked, columns=names)
        return found

    def listed(self, names: Sequence[str], flag: str) -> list[Column]:
        """The columns of an option's list, which may have been split at the commas within a name."""
        columns = []
        while names:
            sizes = range(min(len(names), 5), 1, -1)
            size = next((size for size in sizes if self.find(",".join(names[:size]))), 1)
            columns.append(self.column(",".join(names[:size]), flag))
            names = names[size:]
        return list(dict.fromkeys(columns))

    def take(self, rows: Rows) -> "Table":
        origin = self.origin.take(rows)

        def taken(column: Column) -> Column:
            return replace(column, cells=column.cells.take(rows), origin=origin)

        sections = self.sections and taken(self.sections)
        if sections and sections.blank.all():
            sections = None
        return replace(self, columns=tuple(map(taken, self.columns)), sections=sections)

    def noting(self, *notices: Notice) -> "Table":
        return replace(self, notices=self.notices + notices) if notices else self


class Measured(NamedTuple):
    """Arrays of shape (row, column)."""

    values: Floats  # NaN for gaps and failures
    failed: Mask  # cells marked "fail", "timeout" and so on
    sd: Floats | None  # where cells read "mean ± SD"


def numbers(columns: Sequence[Column], *, gaps: bool = True) -> Floats:
    """(row, column) numbers; a cell "mean ± SD" gives its mean. Any word is refused, naming its cell."""
    for column in columns:
        unfit = column.cells.kinds == FAILED if gaps else column.cells.kinds < NUMBER
        if unfit.any():
            row = int(unfit.argmax())
            raise column.error(
                "read.error.empty_cell" if column.blank[row] else "read.error.not_a_number", row
            )
    matrices = [measured([column]).values for column in columns]
    return matrices[0] if len(matrices) == 1 else np.hstack(matrices)


def measured(columns: Sequence[Column]) -> Measured:
    """Columns that hold one quantity, and so must share one unit."""
    kinds = np.array([column.cells.kinds for column in columns])
    for index, row in np.argwhere(kinds == TEXT)[:1]:
        raise columns[index].error("read.error.not_a_number", row)
    arrays = [column.cells.values for column in columns]
    values = np.array(arrays) if len(arrays) > 1 else arrays[0][None]
    for index in np.flatnonzero((kinds == UNCLEAR).any(axis=1)).tolist():
        own = values[index, kinds[index] >= NUMBER]
        if not np.all(own == np.floor(own)):  # among decimal commas, 1.042 is clear only as a count
            raise columns[index].error("read.error.decimal_mark", int(np.argmax(kinds[index] == UNCLEAR)))
    annotated = any(column.cells.lexicon.annotated for column in columns)
    return Measured(values.T, (kinds == FAILED).T, _spreads(columns, values) if annotated else None)


def _spreads(columns: Sequence[Column], values: Floats) -> Floats | None:
    """The SD written in each cell, if any is, after checking that the units agree."""
    sd = np.full(values.shape, np.nan)
    bare = np.isfinite(values)
    units: dict[str, tuple[Column, int]] = {}
    for index, column in enumerate(columns):
        for row, code in enumerate(column.cells.codes.tolist()):
            if reading := column.cells.lexicon.annotated.get(code):
                sd[index, row] = reading.sd
                if reading.unit:
                    units.setdefault(reading.unit, (column, row))
                    bare[index, row] = False
    if len(units) > 1 or ("%" in units and np.any(np.abs(values[bare]) > 1)):
        column, row = list(units.values())[-1]
        raise column.error("read.error.units", row)
    count = len(columns)
    are_ranks = count > 1 and np.all(sd >= 1) and np.all(sd.sum(axis=0) == count * (count + 1) / 2)
    return None if are_ranks or np.isnan(sd).all() else sd.T  # papers put ranks in brackets too
