"""The report as terminal text."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from nofluke.render.layout import (
    Entry,
    Medium,
    Part,
    divide,
    has_spans,
    rows_of,
    set_columns,
    spans,
    total_width,
)
from nofluke.render.text_runs import Run, runs
from nofluke.render.wrapping import wrap
from nofluke.report.document import SCREEN_LINES, Block, Cell, Paragraph, Section, Summary, Table
from nofluke.wording import Lang, say, say_plain
from nofluke.wording.inline import Text

_TERMINAL = Medium(lambda text: sum(_width(run.text) for run in text), gap=2, snug=24, typeset=False)
_GAP = " " * int(_TERMINAL.gap)
_GUTTER = 8
_LONGEST_LINE = 110  # of prose; tables may use all of a wider terminal
_BOLD, _DIM, _YELLOW, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[1;33m", "\x1b[0m"
_STYLE = re.compile(r"\x1b\[[\d;]+m")
_SPELLED = {  # in ASCII, for a stream that lacks them
    **dict(zip("−–—‘’′“”×∗≈₀₁éü", "---'''\"\"x*~01eu", strict=True)),
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθμρστχω"},
    **{"λ": "lambda", "±": "+/-", "…": "...", "≤": "<=", "≥": ">=", "∞": "inf", "²": "^2"},
}


def show(summary: Summary, sections: Sequence[Section], lang: Lang) -> None:
    understood = os.name != "nt" or "WT_SESSION" in os.environ  # older Windows consoles print the codes
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    terminal = sys.stdout is not None and sys.stdout.isatty()  # a windowed program has no standard output
    print(text(summary, sections, lang, styled=terminal and understood and wanted), flush=True)


def text(summary: Summary, sections: Sequence[Section], lang: Lang, *, styled: bool = False) -> str:
    """Holds only characters that standard output can take, so printing it never fails."""
    width = max(30, shutil.get_terminal_size().columns)
    lines = list(_summary(summary, lang, width - _GUTTER))
    while len(lines) > SCREEN_LINES and summary.shorter and not sections:
        summary = summary.shorter
        lines = list(_summary(summary, lang, width - _GUTTER))
    for section in sections:
        if body := list(_blocks(section.blocks, width, captions=True)):
            lines += ["", *(_BOLD + line + _RESET for line in _prose(section.heading, width)), "", *body]
    joined = "\n".join(_encodable(line.rstrip()) for line in lines)
    return joined if styled else _STYLE.sub("", joined)


def _summary(summary: Summary, lang: Lang, room: int) -> Iterator[str]:
    doubts = summary.doubts or [say("render.no_doubts", lang)]
    parts = {
        "read": [line for item in summary.read for line in _prose(item, room)],
        "result": list(_blocks(summary.result, room, captions=False)),
        "doubts": list(_bullets(doubts, room)) if len(doubts) > 1 else _prose(doubts[0], room),
    }
    for name, lines in parts.items():
        colour = _YELLOW if name == "doubts" and summary.doubts else _BOLD
        label = colour + say_plain(f"common.heading.{name}", lang) + _RESET
        if name == "doubts" and any(isinstance(block, Table) for block in summary.result):
            yield ""
        for index, line in enumerate(lines):
            yield _padded("" if index else label, _GUTTER) + line


def _blocks(blocks: Sequence[Block], room: int, *, captions: bool) -> Iterator[str]:
    previous = None
    for block in blocks:
        if not (lines := list(_block(block, room))):
            continue
        if previous and (captions or Table in (type(previous), type(block))):
            yield ""
        if captions and isinstance(block, Table):
            yield from _prose(block.caption, room)
        yield from lines
        previous = block


def _block(block: Block, room: int) -> Iterator[str]:
    match block:
        case Paragraph():
            yield from _prose(block.text, room)
        case Table():
            parts = divide(set_columns(block, _TERMINAL), block.key_columns, room, _TERMINAL)
            for index, part in enumerate(parts):
                yield from [""] * (index > 0)
                yield from _part(part, len(block.rows))
            if block.note:
                yield from (_DIM + line + _RESET for line in _prose(block.note, room))


def _bullets(items: Sequence[Text], room: int) -> Iterator[str]:
    for item in items:
        for index, line in enumerate(_prose(item, room - 2)):
            yield ("  " if index else "- ") + line


def _part(part: Part, body_rows: int) -> Iterator[str]:
    places = [(column.width, column.numeric) for column in part]
    if has_spans(part):
        headers = (_spanning(group, total_width(members, _TERMINAL)) for group, members in spans(part))
        yield _DIM + _GAP.join(headers).rstrip() + _RESET
    yield from (_DIM + line + _RESET for line in _row([column.header for column in part], places))
    for index, row in enumerate(rows_of(part)):
        if index == body_rows:
            yield _DIM + "-" * int(total_width(part, _TERMINAL)) + _RESET
        yield from _row(row, places)


def _spanning(group: Entry, width: float) -> str:
    spare = int(width - group.width)
    if not group.runs or spare < 4:
        return _padded(_styled(group.runs), width)
    return f"{'-' * (spare // 2 - 1)} {_styled(group.runs)} {'-' * (spare - spare // 2 - 1)}"


def _row(entries: Sequence[Entry], places: Sequence[tuple[float, bool]]) -> Iterator[str]:
    cells = [
        wrap(_styled(entry.runs) + " " * int(entry.padding), width, _width)
        for entry, (width, _) in zip(entries, places, strict=True)
    ]
    for lines, (width, _) in zip(cells, places, strict=True):  # so that no line is taken for a new row
        lines[1:] = [f"  {line}" if _width(line) + 2 <= width else line for line in lines[1:]]
    for line in zip_longest(*cells, fillvalue=""):
        padded = (_padded(piece, *place) for piece, place in zip(line, places, strict=True))
        yield _GAP.join(padded).rstrip()


def _prose(content: Cell, room: int) -> list[str]:
    return wrap(_styled(list(runs(content, powers=False))), min(room, _LONGEST_LINE), _width)


def _styled(text: Sequence[Run]) -> str:
    return "".join(_BOLD + run.text + _RESET if run.strong else run.text for run in text)


def _width(text: str) -> int:
    return cell_len(_encodable(_STYLE.sub("", text)))


def _encodable(text: str) -> str:
    """Signs that standard output lacks are spelled out, and any other such character is escaped."""
    if text.isascii():
        return text
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    spelled = "".join(c if c.encode(encoding, "ignore") else _SPELLED.get(c, c) for c in text)
    return spelled.encode(encoding, "backslashreplace").decode(encoding)


def _padded(text: str, width: float, right: bool = False) -> str:
    space = " " * (int(width) - _width(text))
    return space + text if right else text + space
