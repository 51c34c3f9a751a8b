"""What people write beside their numbers: a small table to the right, an SD under each mean."""

import re
from dataclasses import replace

import numpy as np

from nofluke.read.grids.cells import Cells
from nofluke.read.grids.grid import Grid
from nofluke.read.grids.numbers import BLANK, NUMBER, TEXT
from nofluke.read.tidy.table import Column, Table
from nofluke.wording import Message, message

_SPREAD = r"\s*([(（]\s*±?|±)\s*[\d.,][\d.,eE+−%-]*\s*[)）]?\s*[-+−=≈~]?\s*$"


def with_spreads_beside_means(grid: Grid) -> Grid:
    """A row of "(0.1)" or "±0.1" under a row of numbers joins it, as if the cells read "1.5 (0.1)"."""
    if not any(map(_has_spreads, grid.columns[:8])):
        return grid
    texts, kinds = [grid.row(row) for row in range(grid.height)], grid.kinds()
    for row in np.flatnonzero(kinds[1:].any(axis=1)).tolist():
        filled = np.flatnonzero(kinds[row + 1]).tolist()
        above, below = texts[row], texts[row + 1]
        if len(filled) > 1 and all(kinds[row, i] >= NUMBER and re.match(_SPREAD, below[i]) for i in filled):
            texts[row : row + 2] = list(map(" ".join, zip(above, below, strict=True))), [""] * len(below)
    width = len(grid.columns)
    cells = Cells.of_objects([text for row in texts for text in row], grid.decimal)
    return replace(grid, columns=[cells.take(slice(index, None, width)) for index in range(width)])


def _has_spreads(cells: Cells) -> bool:
    kinds = cells.kinds[:300]
    under_numbers = np.flatnonzero((kinds[:-1] >= NUMBER) & (kinds[1:] == TEXT)) + 1
    return any(re.match(_SPREAD, cells.text(row)) for row in under_numbers[:3])


def without_strays(table: Table, is_sheet: bool, skipped: list[Message]) -> Table:
    """Drop empty columns, and jottings beside the table. Numbers under no header are refused."""
    columns = list(table.columns)
    end = _width(columns) if is_sheet else len(columns)
    strays = [column for column in columns[end:] if not column.blank.all()]
    if strays and strays[0] is columns[end] and strays[0].is_numeric:
        raise strays[0].error("read.error.no_header", int(np.argmax(strays[0].cells.kinds >= NUMBER)))
    if strays:
        skipped.append(message("read.skipped.columns", columns=[column.letter for column in strays]))
    kept = [c for c in columns[:end] if c.cells.kinds.any() or (c.name and table.has_header)]
    return replace(table, columns=tuple(kept))


def _width(columns: list[Column]) -> int:
    """Up to the last header, or to an empty column beyond which stands only a small table of summaries."""
    named = [index for index, column in enumerate(columns) if column.name]
    end = named[-1] + 1 if named else len(columns)
    for gap in range(named[0] + 2 if named else end, end):
        if not columns[gap].name and columns[gap].blank.all():
            beyond = [column for column in columns[gap:end] if not column.blank.all()]
            height = max((np.count_nonzero(column.cells.kinds != BLANK) for column in beyond), default=0)
            are_results = height > 1 and all(c.is_numeric and not c.is_summary for c in beyond)
            if 2 * height <= len(columns[0].cells) and not are_results:
                return gap
    return end
