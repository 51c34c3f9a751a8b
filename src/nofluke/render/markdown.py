"""The report as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from nofluke.render.bibliography import cited
from nofluke.render.edition import Edition
from nofluke.render.layout import Part, rows_of
from nofluke.render.text_runs import Run, runs
from nofluke.report.document import Block, Cell, Figure, Paragraph, Table

_MARKUP = re.compile(r"[\\`*_\[\]<>&|$~#]")
_LIST_MARKER = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
_TAGS = {"symbol": "i", "subscript": "sub", "superscript": "sup"}  # asterisks fail beside Chinese text


def render(edition: Edition) -> str:
    return "\n\n".join(_pieces(edition)) + "\n"


def _pieces(edition: Edition) -> Iterator[str]:
    document = edition.document
    yield f"# {_text(document.title)}"
    for _, label, texts in edition.overview():
        yield f"## {_text(label)}"
        yield from map(_text, texts)
    for section in document.sections:
        yield f"## {_text(section.heading)}"
        for block in section.blocks:
            yield from _block(block, edition)
    if document.references:
        yield f"## {_text(edition.say('render.references'))}"
        yield _bullets(map(cited, document.references))
    yield f"## {_text(edition.say('render.record.heading'))}"
    yield _bullets(edition.say("render.record.line", label=a, value=b) for a, b in document.record)


def _block(block: Block, edition: Edition) -> Iterator[str]:
    match block:
        case Paragraph():
            yield _text(block.text)
        case Table():
            yield _text(edition.caption(block))
            yield "\n".join(f"| {' | '.join(row)} |" for row in _rows(edition.columns(block)))
            if block.note:
                yield _text(edition.note(block))
        case Figure():
            for sheet in edition.sheets(block):
                yield f"![{_text(edition.label(block))}]({edition.link(sheet, 'png')})"
            yield _text(edition.caption(block))


def _rows(columns: Part) -> Iterator[list[str]]:
    yield [" ".join(filter(None, [_cell(c.group.runs), _cell(c.header.runs)])) for c in columns]
    yield ["--:" if column.numeric else ":--" for column in columns]
    for row in rows_of(columns):
        yield [_cell(entry.runs) for entry in row]


def _bullets(items: Iterable[Cell]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _text(content: Cell) -> str:
    """A line of its own, where a leading "-" or "1." would start a list."""
    return _LIST_MARKER.sub(r"\1\\\2", _inline(runs(content)).lstrip())


def _cell(text: Iterable[Run]) -> str:
    return _inline(run._replace(kind="text") if "|" in run.text else run for run in text)


def _inline(text: Iterable[Run]) -> str:
    groups = ((strong, "".join(map(_run, group))) for strong, group in groupby(text, lambda run: run.strong))
    return "".join(f"<b>{piece}</b>" if strong else piece for strong, piece in groups)


def _run(run: Run) -> str:
    if run.kind == "code":
        fence = "`" * (1 + max(map(len, re.findall("`+", run.text)), default=0))
        return f"{fence} {run.text} {fence}" if "`" in run.text else f"`{run.text}`"
    text = _MARKUP.sub(r"\\\g<0>", run.text)
    return f"<{_TAGS[run.kind]}>{text}</{_TAGS[run.kind]}>" if run.kind in _TAGS else text
