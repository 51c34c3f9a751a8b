"""The printed page, and the one decision on how a table fits it that Word, LaTeX and PDF share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from nofluke.render.layout import Entry, Medium, Part, SetColumn, divide, rows_of, total_width
from nofluke.render.text_runs import Run, runs
from nofluke.render.wrapping import wrap
from nofluke.wording.inline import Text

# A4 with 20 mm margins, in points.
MARGIN = 56.7
TEXT_WIDTH = 595.3 - 2 * MARGIN
TEXT_HEIGHT = 841.9 - 2 * MARGIN
TALLEST_PICTURE = TEXT_HEIGHT - 100  # leaves room for a heading and a caption
TABLE_SIZES = (9, 8, 7)  # of the type, in points
LEADING = 1.3  # from one line of a table to the next, in type sizes
_NOTE_SIZE = 8
_TALLEST_UNBROKEN = TEXT_HEIGHT / 2  # a table with more text may continue on the next page
_KEPT_ROWS = 4  # at either end of a table that does

# Lengths in tables are tenths of the type size. A digit is 5 wide, as in Times and its likes.
DIGIT = 5.0
_WIDTHS = {
    **dict.fromkeys(" \xa0.,", 2.5),
    **dict.fromkeys("ijlt:;/|'", 2.8),
    **dict.fromkeys("frI-()[]", 3.4),
    **dict.fromkeys("+−±×≈=<>", 5.7),
    **dict.fromkeys("ELTZ", 6.1),
    **dict.fromkeys("%&m@Mw", 8.6),
    **dict.fromkeys("W—…→", 10.0),
}


class TableLayout(NamedTuple):
    size: int  # of the type, in points
    parts: list[Part]

    def points(self, length: float) -> float:
        return round(length * self.size / 10, 2)

    def width(self, part: Part) -> float:
        return self.points(total_width(part, PAGE) + PAGE.gap)

    def note_width(self, note: Text) -> float:
        """As wide as the table. Under a very narrow one, a long note reaches beyond both sides."""
        return min(TEXT_WIDTH, max(self.width(self.parts[-1]), min(240, 1.08 * line_width(note, _NOTE_SIZE))))

    def heights(self, part: Part) -> list[float]:
        """Of the text in each row, in points."""
        return [LEADING * self.size * max(map(_lines, row, part)) for row in rows_of(part)]

    def unbroken(self, part: Part) -> list[range]:
        """The runs of rows that a page break must not divide: a short table, or the ends of a long one."""
        heights = self.heights(part)
        count = len(heights)
        if sum(heights) <= _TALLEST_UNBROKEN:
            return [range(count)]
        kept = min(_KEPT_ROWS, count // 2, int(_TALLEST_UNBROKEN / max(heights)))
        return [range(kept), range(count - kept, count)]


def line_width(content: Text, size: float) -> float:
    return _measure(list(runs(content))) * size / 10


def _lines(entry: Entry, column: SetColumn) -> int:
    if entry.width <= column.width:
        return 1
    text = "".join(run.text for run in entry.runs)
    return len(wrap(text, 0.97 * column.width, lambda line: _run_width(Run(line)), cut=True))


def _measure(text: Sequence[Run]) -> float:
    return sum(map(_run_width, text))


@lru_cache(maxsize=4096)
def _run_width(run: Run) -> float:
    width = sum(_WIDTHS.get(c) or (7.2 if c.isupper() else DIGIT * cell_len(c)) for c in run.text)
    if run.kind == "code":
        return 6.0 * cell_len(run.text)
    if run.kind in ("subscript", "superscript"):
        return 0.65 * width
    return 1.08 * width if run.strong and run.kind != "number" else width


PAGE = Medium(_measure, gap=12, snug=130)


def lay_out(columns: Part, key_columns: int) -> TableLayout:
    """The fewest parts that fit the page's width, in the largest type that needs no more of them."""
    layouts = []
    for size in TABLE_SIZES:
        room = 0.98 * TEXT_WIDTH * 10 / size - PAGE.gap
        # Unlike a terminal, a page has an edge: a name longer than this is broken across lines.
        bounded = [replace(column, narrowest=min(column.narrowest, 0.45 * room)) for column in columns]
        layouts.append(TableLayout(size, divide(bounded, key_columns, room, PAGE)))
    return min(layouts, key=lambda layout: len(layout.parts))


def picture_size(width: float, height: float) -> tuple[float, float]:
    """Its own size, unless it would leave no room for a caption."""
    shrink = min(1, TEXT_WIDTH / width, TALLEST_PICTURE / height)
    return width * shrink, height * shrink
