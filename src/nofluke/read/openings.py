"""Headers that look like data, but for a word that only one kind of table is headed by."""

from collections.abc import Callable

import numpy as np

from nofluke.read.grids.numbers import NUMBER, TEXT
from nofluke.read.tables import Grid, Table, tidy

_TOP = 30  # rows searched


def tidy_by_words(grid: Grid, has_header: bool | None, is_heading: Callable[[str], bool]) -> Table:
    """The first row with several numbers is the header if it has a heading, as in "Indicator, 1, 2"."""
    if has_header is None and grid.header is None and grid.height:
        kinds = np.array([cells.kinds[:_TOP] for cells in grid.columns])
        for row in np.flatnonzero(np.sum(kinds >= NUMBER, axis=0) > 1)[:1]:
            texts = (cells.text(row) for cells in grid.columns if cells.kinds[row] == TEXT)
            has_header = any(map(is_heading, texts)) or None
    return tidy(grid, has_header)
