"""The report as a PDF, set by typst. Its source is code, in which users' text is only ever a string."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nofluke.model.errors import import_extra
from nofluke.render.bibliography import cited
from nofluke.render.edition import TEMPLATES, Edition
from nofluke.render.layout import Part, has_spans, rows_of, spans
from nofluke.render.page import DIGIT, MARGIN, PAGE, TableLayout, picture_size
from nofluke.render.text_runs import Run, runs, tied, unstyled
from nofluke.render.wrapping import breakable
from nofluke.report.document import Block, Cell, Figure, Paragraph, Table

_FUNCTIONS = {"symbol": "emph", "subscript": "sub", "superscript": "super", "code": "raw"}
_DIGIT = 0.465  # ems, in the report's font


def render(edition: Edition) -> bytes:
    typst = import_extra("typst", "pdf")
    style = (TEMPLATES / "report.typ").read_text(encoding="utf-8")
    with TemporaryDirectory() as folder:
        source = Path(folder, "report.typ")
        calls = "".join(f"#{call}\n" for call in _calls(edition, Path(folder)))
        if east_asian := set(re.findall("[\u2e80-\ud7a3]", calls)):  # for which typst brings no font
            from nofluke.render.figures import fonts

            fonts.advise("".join(east_asian), edition.document.lang)
        source.write_text(style + calls, encoding="utf-8")
        return typst.compile(str(source))


def _calls(edition: Edition, folder: Path) -> Iterator[str]:
    document = edition.document
    yield f"show: report.with({_string(unstyled(document.title))}, {_string(document.lang)}, {MARGIN}pt)"
    for name, label, texts in edition.overview():
        tone = "raised" if name == "doubts" and document.summary.doubts else name
        yield f'summary("{tone}", {_text(label)}, {", ".join(map(_text, texts))})'
    for section in document.sections:
        yield f"heading({_text(section.heading)})"
        for block in section.blocks:
            yield from _block(block, edition, folder)
    if document.references:
        yield f"heading({_text(edition.say('render.references'))})"
        yield from (f"reference({_text(cited(work))})" for work in document.references)
    yield f"heading({_text(edition.say('render.record.heading'))})"
    yield f"record({', '.join(_text(text) for row in document.record for text in row)})"


def _block(block: Block, edition: Edition, folder: Path) -> Iterator[str]:
    match block:
        case Paragraph():
            yield f"par({_text(block.text)})"
        case Table():
            yield from _table(block, edition)
        case Figure():
            for index, sheet in enumerate(edition.sheets(block)):
                name = f"{edition.number(block)}-{index}.svg"
                (folder / name).write_bytes(sheet.image("svg"))
                width, _ = picture_size(sheet.width, sheet.height)
                caption = _text(edition.caption(block, continued=index > 0))
                yield f'picture("{name}", {width:.2f}pt, {caption})'


def _table(table: Table, edition: Edition) -> Iterator[str]:
    layout, note = edition.layout(table), edition.note(table)
    for index, part in enumerate(layout.parts):
        arguments = [
            f"title: {_text(edition.caption(table, continued=index > 0))}",
            f"note: {_text(note) if note and part is layout.parts[-1] else 'none'}",
            f"note-width: {layout.note_width(note):.1f}pt",
            f"size: {layout.size}pt",
            f"widths: {_array(f'{layout.points(column.width + PAGE.gap)}pt' for column in part)}",
            f"sides: {_array('right' if column.numeric else 'left' for column in part)}",
            _header(part),
            *_cells(part, len(table.rows), layout),
        ]
        yield f"three-lines({', '.join(arguments)})"


def _header(part: Part) -> str:
    cells = ["heavy-rule"]
    if has_spans(part):
        cells.append("[]")
        cells += [
            f"spanning({len(m)}, {_inline(group.runs)})" if group.runs else "[]" for group, m in spans(part)
        ]
    cells += [
        "[]",
        *(f"{'centred' if c.numeric else 'flush'}-header({_inline(c.header.runs)})" for c in part),
    ]
    return f"table.header({', '.join(cells)}, light-rule)"


def _cells(part: Part, body_rows: int, layout: TableLayout) -> Iterator[str]:
    """Each row starts in a column of no width, whose cells span the rows that must stay on one page."""
    unbroken = {index: rows for rows in layout.unbroken(part) for index in rows}
    insets = [column.inset() for column in part]
    for index, row in enumerate(rows_of(part)):
        if index == body_rows:
            yield "light-rule"
        rows = unbroken.get(index, [index])
        if index == rows[0]:
            yield f"keep({len(rows)})"
        for entry, inset in zip(row, insets, strict=True):
            padding = entry.padding / DIGIT * _DIGIT + inset / 10
            yield _inline(entry.runs) + (f" + box(width: {padding:.3f}em)" if padding else "")


def _array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def _text(content: Cell) -> str:
    return _inline(list(tied(runs(content))))


def _inline(text: Sequence[Run]) -> str:
    return f"joined({', '.join(map(_run, text))})"


def _run(run: Run) -> str:
    function = _FUNCTIONS.get(run.kind, "")
    pieces = [f"{function}({_string(piece)})" for piece in breakable(run.text)]
    content = pieces[0] if len(pieces) == 1 else f"{_array(pieces)}.join(box())"
    return f"strong({content})" if run.strong else content


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # for printable text, typst's strings are JSON's
