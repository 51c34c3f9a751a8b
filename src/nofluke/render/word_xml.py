"""Paragraphs and tables as WordprocessingML. Through python-docx's cells, a large table takes seconds."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from nofluke.render.edition import Edition
from nofluke.render.layout import Entry, Part, has_spans, rows_of, spans
from nofluke.render.page import PAGE, TEXT_WIDTH, TableLayout, line_width
from nofluke.render.text_runs import Run, runs, tied, unstyled
from nofluke.render.wrapping import has_cjk
from nofluke.report.document import Cell, Figure, Table

_KINDS = {
    "symbol": ("", "<w:i/>", ""),
    "code": ('<w:rStyle w:val="Code"/>', "", ""),
    "subscript": ("", "", '<w:vertAlign w:val="subscript"/>'),
    "superscript": ("", "", '<w:vertAlign w:val="superscript"/>'),
}
_KEEP, _CENTRE = "<w:keepNext/>", '<w:jc w:val="center"/>'
_CAPTION_SIZE = 9
_HEAVY, _LIGHT = 12, 4  # rules, in eighths of a point


def field(instruction: str, shown: str, strong: bool = False) -> str:
    return f'<w:fldSimple w:instr="{instruction}">{_runs([Run(shown, strong=strong)])}</w:fldSimple>'


def paragraph(content: Cell, style: str, *, label: Cell = None, indent: float = 0) -> str:
    """A label, even an empty one, is followed by a tab."""
    lead = "" if label is None else _runs(runs(label)) + "<w:r><w:tab/></w:r>"
    sides = f'<w:ind w:left="{_twips(indent)}" w:right="{_twips(indent)}"/>' if indent else ""
    return _paragraph(style, sides, lead + _runs(tied(runs(content))))


def picture(drawing: str) -> str:
    return _paragraph("Picture", "", f"<w:r><w:drawing>{drawing}</w:drawing></w:r>")


def caption(edition: Edition, block: Table | Figure, *, continued: bool) -> str:
    """The number is Word's own counter, so it follows when the caption is pasted into a paper."""
    number = str(edition.number(block))
    counter = unstyled(edition.label(block)).replace(number, "").strip()
    content = edition.caption(block, continued=continued)
    text = list(tied(runs(content)))
    at = text.index(Run(number, strong=True))
    counted = field(f"SEQ {counter} \\* ARABIC" + " \\c" * continued, number, strong=True)
    style = "TableCaption" if isinstance(block, Table) else "Caption"
    flush = '<w:jc w:val="left"/>' * (line_width(content, _CAPTION_SIZE) > TEXT_WIDTH)  # one line is centred
    return _paragraph(style, flush, _runs(text[:at]) + counted + _runs(text[at + 1 :]))


def table(part: Part, layout: TableLayout, body_rows: int, *, noted: bool) -> str:
    widths = [_twips(layout.points(column.width + PAGE.gap)) for column in part]
    rows = [*_header_rows(part, layout), *_body_rows(part, layout, body_rows, noted)]
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:jc w:val="center"/>'
        f"<w:tblBorders>{_rule('top', _HEAVY)}{_rule('bottom', _HEAVY)}</w:tblBorders>"
        '<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="0" w:type="dxa"/>'
        '<w:right w:w="0" w:type="dxa"/></w:tblCellMar></w:tblPr><w:tblGrid>'
        + "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        + f"</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _header_rows(part: Part, layout: TableLayout) -> Iterator[str]:
    low = '<w:vAlign w:val="bottom"/>'
    if has_spans(part):
        # The rule belongs to the paragraph, so that it stops short of its neighbour's.
        margin = _twips(layout.points(PAGE.gap / 3))
        ruled = f'<w:pBdr>{_rule("bottom", _LIGHT)}</w:pBdr><w:ind w:left="{margin}" w:right="{margin}"/>'
        cells = (
            _cell(g, members, layout, _KEEP + ruled * bool(g.runs) + _CENTRE, low)
            for g, members in spans(part)
        )
        yield _row(cells, header=True)
    under = f"<w:tcBorders>{_rule('bottom', _LIGHT)}</w:tcBorders>{low}"
    sides = [_CENTRE if column.numeric else _flush("left", 0, layout) for column in part]
    yield _row(
        (_cell(c.header, [c], layout, _KEEP + side, under) for c, side in zip(part, sides, strict=True)),
        header=True,
    )


def _body_rows(part: Part, layout: TableLayout, body_rows: int, noted: bool) -> Iterator[str]:
    rows, insets = rows_of(part), [column.inset() for column in part]
    with_next = {index for run in layout.unbroken(part) for index in run[:-1]}
    if noted:
        with_next.add(len(rows) - 1)
    for index, row in enumerate(rows):
        over = f"<w:tcBorders>{_rule('top', _LIGHT)}</w:tcBorders>" * (index == body_rows)
        cells = []
        for entry, column, inset in zip(row, part, insets, strict=True):
            side = _flush("right" if column.numeric else "left", entry.padding + inset, layout)
            cells.append(_cell(entry, [column], layout, _KEEP * (index in with_next) + side, over))
        yield _row(cells)


def _flush(side: str, padding: float, layout: TableLayout) -> str:
    """Only the side that the text keeps to has a margin: the other is spare, in case a font runs wide."""
    return f'<w:ind w:{side}="{_twips(layout.points(PAGE.gap / 2 + padding))}"/><w:jc w:val="{side}"/>'


def _cell(entry: Entry, columns: Part, layout: TableLayout, settings: str, rules: str) -> str:
    width = _twips(layout.width(columns))
    span = f'<w:gridSpan w:val="{len(columns)}"/>' * (len(columns) > 1)
    content = _paragraph(f"TableText{layout.size}", settings, _runs(entry.runs))
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{span}{rules}</w:tcPr>{content}</w:tc>'


def _paragraph(style: str, settings: str, content: str) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{content}</w:p>'


def _row(cells: Iterable[str], header: bool = False) -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * header}</w:trPr>{''.join(cells)}</w:tr>"


def _rule(side: str, weight: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{weight}" w:space="0" w:color="000000"/>'


def _runs(text: Iterable[Run]) -> str:
    """Neighbours that look alike become one run."""
    return "".join(_run("".join(run.text for run in alike), look) for look, alike in groupby(text, _look))


def _look(run: Run) -> str:
    style, slant, position = _KINDS.get(run.kind, ("", "", ""))
    # Quotation marks and dashes belong to both scripts: this gives them to the Chinese font.
    hint = '<w:rFonts w:hint="eastAsia"/>' * has_cjk(run.text)
    return style + hint + "<w:b/>" * run.strong + slant + position  # in the schema's order


def _run(text: str, look: str) -> str:
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def _twips(points: float) -> int:
    return round(20 * points)
