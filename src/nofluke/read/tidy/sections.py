"""Rows without numbers inside a table: notes, subheadings, and the header again."""

import re

import numpy as np
from numpy.typing import NDArray

from nofluke.read.grids.cells import Cells
from nofluke.read.grids.grid import Grid
from nofluke.read.grids.numbers import FAILED, NUMBER, TEXT
from nofluke.read.labels import Codes, Mask
from nofluke.read.tidy.header import Outline
from nofluke.read.tidy.table import Column, Origin
from nofluke.read.words import role_of

_NOTE = r"(?i)(notes?|source|注|备注|说明|来源|数据来源)\s*[:：]|[*※]"


def note_rows(grid: Grid, kinds: NDArray[np.uint8], body: Mask, outline: Outline) -> tuple[Mask, list[int]]:
    """The rows of the body that are not data; and those of them that begin a new block."""
    notes = np.zeros(grid.height, bool)
    with_numbers = body & np.any(kinds[:, outline.numeric] >= NUMBER, axis=1)
    if not with_numbers.any() or np.array_equal(with_numbers, body):
        return notes, []
    last = grid.height - 1 - int(with_numbers[::-1].argmax())
    left = next(index for index, cells in enumerate(grid.columns) if cells.kinds[with_numbers].any())
    width = np.count_nonzero(kinds[last])
    header = [grid.row(row) for row in outline.header]
    # With no keys to show whether rows go on, a gap and the header again begin another table.
    gaps_part = len(header) == 1 and not any(map(role_of, header[0]))
    gaps_part &= bool(np.any(with_numbers[1:] & with_numbers[:-1]))
    headings = []
    for row in np.flatnonzero(body & ~with_numbers).tolist():
        filled, texts = np.flatnonzero(kinds[row]), grid.row(row)
        cells, is_heading = grid.columns[filled[0]], False
        if texts in header:
            notes[row] = True
            is_heading = bool(gaps_part and not kinds[row - 1].any() and with_numbers[row - 2])
        elif re.match(_NOTE, texts[filled[0]]):
            notes[row] = True
        elif len(filled) > 2 and header and texts[left + 1 :] == header[-1][left + 1 :]:
            notes[row] = is_heading = True  # the header again, with a new title in the corner
        elif (
            kinds[row, filled[0]] != TEXT
            or FAILED in kinds[row]
            or cells.codes[row] in cells.codes[with_numbers]
        ):
            continue  # a row of data whose results are missing
        elif row > last:
            apart = not body[last:row].all() or grid.separator == " "
            notes[row] = apart or (len(filled) < width and filled[0] <= left)
        elif len(filled) == 1 and filled[0] <= left and width > 1:
            notes[row] = is_heading = True
        headings += [row] * is_heading
    return notes, headings


def section_column(
    grid: Grid, headings: list[int], titles: Codes, outline: Outline, rows: Codes, origin: Origin
) -> Column | None:
    """Each row's subheading. The first block's is the last of the `titles` above it, or its corner cell."""
    if not headings:
        return None
    cells = [list(filter(None, grid.row(row))) for row in (*outline.header[-1:], *headings)]
    if len(cells[-1]) == 1:
        names = [grid.line(titles[-1]) if len(titles) else "", *map(grid.line, headings)]
    elif len({texts[0] for texts in cells}) == len(cells):
        names = [texts[0] for texts in cells]
    else:
        names = [grid.address(row, 0) for row in (outline.header[-1], *headings)]
    return Column("subheading", Cells.of_objects(names).take(np.searchsorted(headings, rows)), origin)
