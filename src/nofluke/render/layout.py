"""How a table fits its room: alignment, widths, and its division into parts when it is too wide."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from numbers import Integral
from typing import NamedTuple

from nofluke.render.text_runs import Run, runs
from nofluke.render.wrapping import words
from nofluke.report.document import Cell, Column, Table
from nofluke.wording.inline import Interval, Measure, Number, PValue, Strong

Quantity = Number | PValue | Measure | Interval | int
_WHOLE_PART_ENDS = re.compile("[.eE×%]")


@dataclass(frozen=True)
class Medium:
    """A terminal or a page, measured in any one unit."""

    measure: Callable[[Sequence[Run]], float]
    gap: float  # between columns
    snug: float  # text this narrow is not wrapped to save room
    typeset: bool = True  # with powers of ten (see `runs`), and words centred among numbers


class Entry(NamedTuple):
    runs: Sequence[Run]
    width: float
    padding: float = 0  # space after a number, which lines it up with the others


@dataclass
class SetColumn:
    header: Entry
    group: Entry
    entries: list[Entry]  # the rows, then the footer
    numeric: bool
    width: float
    narrowest: float  # with every line break taken

    def wraps(self) -> bool:
        return not self.numeric and any(entry.width > self.width for entry in self.entries)

    def inset(self) -> float:
        """The space after its numbers that centres them under a wider header."""
        body = max((entry.width + entry.padding for entry in self.entries), default=0)
        return max(0, self.width - body) / 2 if self.numeric else 0


Part = list[SetColumn]


def unwrapped(cell: Cell) -> list[Cell]:
    """A cell's nodes, without emphasis."""
    if isinstance(cell, Strong):
        return unwrapped(cell.content)
    if isinstance(cell, tuple):
        return [node for item in cell for node in unwrapped(item)]
    if isinstance(cell, Integral):  # NumPy's too
        return [int(cell)]
    return [] if cell is None or cell == "" else [cell]


def quantity(cell: Cell) -> Quantity | None:
    """The number that a cell holds, alone or before a mark such as "*"."""
    first, *rest = unwrapped(cell) or [None]
    if isinstance(first, Quantity) and all(isinstance(node, str) and len(node) < 5 for node in rest):
        return first
    return None


def set_columns(table: Table, medium: Medium) -> Part:
    return [_set_column(column, table.cells(at), medium) for at, column in enumerate(table.columns)]


def spans(part: Part) -> Iterator[tuple[Entry, Part]]:
    """Each spanning header with its columns. Columns without one come singly."""
    for group, members in groupby(part, lambda column: column.group):
        if group.runs:
            yield group, list(members)
        else:
            yield from ((group, [column]) for column in members)


def has_spans(part: Part) -> bool:
    return any(column.group.runs for column in part)


def rows_of(part: Part) -> list[tuple[Entry, ...]]:
    return list(zip(*(column.entries for column in part), strict=True))


def total_width(part: Part, medium: Medium) -> float:
    return sum(column.width + medium.gap for column in part) - medium.gap


def fits(part: Part, room: float, medium: Medium) -> bool:
    """Whether the columns stand side by side once their headers and long texts are wrapped."""
    return sum(column.narrowest + medium.gap for column in part) - medium.gap <= room


def divide(columns: Part, keys: int, room: float, medium: Medium) -> list[Part]:
    """As few parts as fit the room, about equally wide, each led by the first `keys` columns."""
    lead = columns[:keys]
    units: list[Part] = []
    for _, members in spans(columns[keys:]):
        units += [members] if fits(lead + members, room, medium) else [[column] for column in members]
    parts = _pack(lead, units, room, medium)
    if len(parts) > 1:
        trials = (_pack(lead, units, room * percent / 100, medium) for percent in range(50, 101, 2))
        parts = next(trial for trial in trials if len(trial) <= len(parts))
    return [_squeezed(part, room, medium) for part in parts]


def _pack(lead: Part, units: list[Part], room: float, medium: Medium) -> list[Part]:
    parts = [list(lead)]
    for unit in units:
        if len(parts[-1]) > len(lead) and not fits(parts[-1] + unit, room, medium):
            parts.append(list(lead))
        parts[-1] += unit
    return parts


def _squeezed(part: Part, room: float, medium: Medium) -> Part:
    """Copies of the columns, widened under long spanning headers, then narrowed to the room, widest first."""
    part = [SetColumn(**vars(column)) for column in part]
    for group, members in spans(part):
        lack = max(0, group.width - total_width(members, medium))
        for column in members:
            column.width += -(-lack // len(members))
    while total_width(part, medium) > room and (loose := [c for c in part if c.width > c.narrowest]):
        widest = max(loose, key=lambda column: column.width)
        widest.width = max(widest.narrowest, widest.width - 1)
    return part


def _set_column(column: Column, cells: list[Cell], medium: Medium) -> SetColumn:
    title, *entries = (_entry(cell, medium) for cell in [column.header, *cells])
    quantities = [quantity(cell) for cell in cells]
    texts = [entry for entry, held in zip(entries, quantities, strict=True) if held is None and entry.runs]
    numeric = any(held is not None for held in quantities) and all(e.width <= medium.snug for e in texts)
    if any(isinstance(held, Measure) for held in quantities) and medium.typeset:
        quantities = [
            held if isinstance(held, Measure) else None for held in quantities
        ]  # totals are centred
    if numeric:
        entries = _lined_up(entries, quantities, medium)
    body = max((entry.width + entry.padding for entry in entries), default=0)
    if numeric and medium.typeset:
        entries = [
            entry._replace(padding=round((body - entry.width) / 2, 2))
            if held is None and entry.runs
            else entry
            for entry, held in zip(entries, quantities, strict=True)
        ]
    tight = body
    if not numeric and body > medium.snug:
        tight = max(medium.snug, *(_longest_word(entry, medium) for entry in entries))
    narrowest = max(tight, min(title.width, _longest_word(title, medium)), 1)
    return SetColumn(
        title, _entry(column.group, medium), entries, numeric, max(body, title.width, 1), narrowest
    )


def _entry(cell: Cell, medium: Medium) -> Entry:
    styled = list(runs(cell, powers=medium.typeset))
    return Entry(styled, medium.measure(styled))


def _longest_word(entry: Entry, medium: Medium) -> float:
    text = "".join(run.text for run in entry.runs)
    return max((medium.measure([Run(word.rstrip())]) for word in words(text)), default=0)


def _lined_up(entries: list[Entry], quantities: list[Quantity | None], medium: Medium) -> list[Entry]:
    """Pad numbers so that, set flush right, their decimal points (or ± signs, or commas) line up."""
    tails = [
        None if held is None else entry.width - medium.measure(_head(entry.runs, held))
        for entry, held in zip(entries, quantities, strict=True)
    ]
    longest = max(tail for tail in tails if tail is not None)
    return [
        entry if tail is None else entry._replace(padding=round(longest - tail, 2))
        for entry, tail in zip(entries, tails, strict=True)
    ]


def _head(text: Sequence[Run], held: Quantity) -> Sequence[Run]:
    """What stands before the point of alignment: the whole first number of a pair, or else its whole part."""
    kinds = [run.kind for run in text]
    at = kinds.index("number")
    if isinstance(held, Measure | Interval):
        return text[: kinds.index("text", at)]
    return [*text[:at], Run(_WHOLE_PART_ENDS.split(text[at].text)[0], "number", text[at].strong)]
