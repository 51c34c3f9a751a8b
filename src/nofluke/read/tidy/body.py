"""From a grid to a table: everything that is not data is set aside, and named in a notice."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nofluke.model.errors import InputError, notice
from nofluke.read.grids.cells import Cells
from nofluke.read.grids.frames import IN_MEMORY
from nofluke.read.grids.grid import Grid, letters, spans
from nofluke.read.grids.numbers import BLANK, MISSING, NUMBER, TEXT
from nofluke.read.labels import Codes, Mask
from nofluke.read.tidy.closing import without_closing_rows
from nofluke.read.tidy.header import Outline, column_names, find_outline, spread_levels
from nofluke.read.tidy.margins import with_spreads_beside_means, without_strays
from nofluke.read.tidy.sections import note_rows, section_column
from nofluke.read.tidy.summaries import without_summary_rows
from nofluke.read.tidy.table import Column, Origin, Table
from nofluke.read.words import clean
from nofluke.wording import Message, message

_COMMENT = re.compile(r"\s*(#(?!\d)|%\s|//|```|:?-{3,}:?\s*$|={3,})")


def tidy(grid: Grid, has_header: bool | None = None) -> Table:
    if not grid.height or not any(cells.kinds.any() for cells in grid.columns):
        raise InputError("read.error.empty", source=grid.name)
    is_sheet = grid.header is None
    if is_sheet and has_header is None and grid.name is IN_MEMORY and TEXT not in grid.kinds():
        has_header = False  # an array of numbers
    grid = with_spreads_beside_means(grid) if is_sheet else grid
    table, skipped = _sheet_table(grid, has_header) if is_sheet else _frame_table(grid)
    if grid.settings:  # a source that knows its roles holds nothing but data
        return replace(table, notices=grid.notices, sources=grid.sources, settings=grid.settings)
    table = without_strays(without_summary_rows(table, skipped), is_sheet, skipped)
    table = without_closing_rows(table, skipped, grid.is_cut_below)
    notices = (notice("read.notice.skipped", what=skipped),) if skipped else ()
    return replace(table, notices=grid.notices + notices + table.notices, sources=grid.sources)


def _frame_table(grid: Grid) -> tuple[Table, list[Message]]:
    levels = [tuple(map(clean, names)) for names in grid.header or ()]
    depth = max(map(len, levels))
    levels = [names + ("",) * (depth - len(names)) for names in levels]
    origin = Origin([grid.name], np.arange(grid.top + 1, grid.top + grid.height + 1, dtype=np.int32))
    names = column_names(levels, [cells.typed is not None for cells in grid.columns])
    columns = [
        Column(n, cells, origin, own) for n, cells, own in zip(names, grid.columns, levels, strict=True)
    ]
    table = Table(grid.name, tuple(columns))
    filled = np.logical_or.reduce([cells.kinds != BLANK for cells in grid.columns])
    return table if filled.all() else table.take(filled), []


def _sheet_table(grid: Grid, has_header: bool | None) -> tuple[Table, list[Message]]:
    kinds = grid.kinds()
    filled = np.asarray(kinds.any(axis=1))
    comment = _comment_rows(grid, kinds)
    body = filled & ~comment
    if not body.any():
        raise InputError("read.error.empty", source=grid.name)
    numbers = np.arange(grid.height, dtype=np.int32)
    outline = find_outline(grid, kinds, numbers[body], has_header)
    if not outline.header and has_header is not False and outline.start and comment[outline.start - 1]:
        outline = _with_comment_as_header(grid, kinds, outline)
    body[: outline.start] = False
    notes, headings = note_rows(grid, kinds, body, outline)
    body[notes] = False
    rows = numbers[body]
    if not len(rows):
        raise InputError("read.error.no_rows", source=grid.name)
    aside = filled & ~body
    aside[outline.header] = False
    columns = _columns(grid, outline, rows)
    titles = np.flatnonzero(aside[: outline.start])
    sections = section_column(grid, headings, titles, outline, rows, columns[0].origin)
    if sections:  # a corner cell that names the first block does not name its column
        columns = tuple(replace(c, name="") if c.name == sections.cells.text(0) else c for c in columns)
    table = Table(grid.name, columns, bool(outline.header), sections)
    return table, [_skipped_notes(aside, filled, grid.top)] if aside.any() else []


def _skipped_notes(aside: Mask, filled: Mask, top: int) -> Message:
    """Blank rows between two skipped rows join their span."""
    rows = np.flatnonzero(filled)
    ends = np.flatnonzero(np.diff(aside[rows], prepend=False, append=False)).reshape(-1, 2)
    numbers = np.concatenate([np.arange(rows[first], rows[after - 1] + 1) for first, after in ends]) + top + 1
    return message("read.skipped.notes", rows=spans(numbers), n=len(numbers))


def _comment_rows(grid: Grid, kinds: NDArray[np.uint8]) -> Mask:
    """Lines that begin with "#", and rules such as "-----". A header "#, A, B" is neither."""
    cells = grid.columns[int(kinds.any(axis=0).argmax())]
    texts = cells.lexicon.texts
    marked = [
        code for code in np.flatnonzero(cells.lexicon.kinds <= TEXT).tolist() if _COMMENT.match(texts[code])
    ]
    rows = np.isin(cells.codes, marked) if marked else np.zeros(grid.height, bool)
    for row in np.flatnonzero(rows):
        is_mark = cells.kinds[row] == MISSING and np.any(kinds[row] >= NUMBER)
        is_header = cells.text(row) == "#" and grid.separator != " " and np.count_nonzero(kinds[row]) > 1
        rows[row] = not (is_mark or is_header)
    return rows


def _with_comment_as_header(grid: Grid, kinds: NDArray[np.uint8], outline: Outline) -> Outline:
    """NumPy and many loggers write the header as a comment."""
    row = outline.start - 1
    names = [name for name in grid.row(row) if name.strip("#% -=")]
    return (
        outline._replace(header=[row])
        if len(names) == np.count_nonzero(kinds[outline.start]) > 1
        else outline
    )


def _columns(grid: Grid, outline: Outline, rows: Codes) -> tuple[Column, ...]:
    origin = Origin([grid.name], rows + (grid.top + 1))
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    body = [cells.take(slice(rows[0], rows[-1] + 1) if unbroken else rows) for cells in grid.columns]
    names = column_letters = [letters(grid.left + index) for index in range(len(body))]
    levels: list[tuple[str, ...]] = [()] * len(body)
    if outline.header:
        levels = spread_levels([_aligned(grid.row(row), body, grid.separator) for row in outline.header])
        names = column_names(levels, outline.numeric.tolist())
    return tuple(map(Column, names, body, [origin] * len(body), levels, column_letters))


def _aligned(names: list[str], body: list[Cells], separator: str) -> list[str]:
    """A text file's header may have a cell too many ("# x y", "Data: x y") or too few (R's row names)."""
    if not separator or not names[0]:
        return names
    written = max(index for index, name in enumerate(names) if name) + 1
    width = next(index for index in range(len(body), 0, -1) if body[index - 1].kinds.any())
    if separator == " " and written == width + 1 and names[0].endswith(("#", "%", ":")):
        return [*names[1:], ""]
    is_short = separator in " \t" and written == width - 1 and body[width - 1].kinds.all()
    if is_short and len(body[0].labels.names) == len(body[0]):
        return ["", *names[:-1]]
    return [names[0].lstrip("# ") or names[0], *names[1:]]
