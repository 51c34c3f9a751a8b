"""A table as plain values: unrounded numbers, with each measure and interval spread over columns."""

from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from nofluke.render.layout import quantity, unwrapped
from nofluke.render.text_runs import unstyled
from nofluke.report.document import Cell, Table
from nofluke.wording import Lang, say_plain
from nofluke.wording.inline import Interval, Measure, Number, PValue

if TYPE_CHECKING:
    import polars

Value = Number | PValue | int | str | None
_PIECES = ("value", "spread", "low", "high", "mark")
_DASHES = ("", "-", "–", "—")


class Field(NamedTuple):
    name: str
    values: list[Value]
    footer: list[Value]


def fields(table: Table, lang: Lang) -> list[Field]:
    """The columns, uniquely named. Each holds only numbers or only text, apart from its footer."""
    found: dict[str, Field] = {}
    for at, title in enumerate(_titles(table)):
        for piece, values in _spread_out(table.cells(at), len(table.rows)).items():
            name = title if piece == "value" else say_plain(f"render.piece.{piece}", lang, column=title)
            while name in found:
                name += "_"
            found[name] = Field(name, values[: len(table.rows)], values[len(table.rows) :])
    return list(found.values())


def bare(value: Value) -> float | int | str | None:
    """The value itself, with None for an undefined number."""
    if isinstance(value, Number | PValue):
        return float(value.value) if value.value == value.value else None
    return value


def frame(table: Table, lang: Lang) -> "polars.DataFrame":
    """The table's rows, without the totals under them."""
    import polars

    columns = {field.name: [bare(value) for value in field.values] for field in fields(table, lang)}
    return polars.DataFrame(columns, strict=False)


def _titles(table: Table) -> list[str]:
    """A header that recurs, such as "95% CI", takes the name of the column before it."""
    titles = [f"{unstyled(column.group)} {unstyled(column.header)}".strip() for column in table.columns]
    counts = Counter(titles)
    return [
        f"{previous} {title}".strip() if counts[title] > 1 and counts[previous] == 1 else title
        for previous, title in pairwise(["", *titles])
    ]


def _spread_out(cells: list[Cell], body_rows: int) -> dict[str, list[Value]]:
    split = [_pieces(cell) for cell in cells]
    numeric = any(pieces is not None for pieces in split[:body_rows])
    lead = next((piece for piece in _PIECES if any(piece in pieces for pieces in split if pieces)), "value")
    rows: list[dict[str, Value]] = []
    for index, (cell, pieces) in enumerate(zip(cells, split, strict=True)):
        if pieces is None:
            text = unstyled(cell)
            if numeric and index < body_rows:
                pieces = {} if text in _DASHES else {"mark": text}
            else:
                pieces = {lead: text or None}
        rows.append(pieces)
    used = [piece for piece in _PIECES if piece == lead or any(piece in row for row in rows)]
    return {piece: [row.get(piece) for row in rows] for piece in used}


def _pieces(cell: Cell) -> dict[str, Value] | None:
    held = quantity(cell)
    if held is None:
        return None
    mark = "".join(map(unstyled, unwrapped(cell)[1:]))
    pieces: dict[str, Value]
    if isinstance(held, Measure):
        pieces, mark = {"value": held.centre, "spread": held.spread}, held.mark + mark
    elif isinstance(held, Interval):
        pieces = {"low": held.low, "high": held.high}
    else:
        pieces = {"value": held}
    return pieces | ({"mark": mark.strip()} if mark.strip() else {})
