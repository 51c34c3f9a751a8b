"""The report as a workbook: a sheet of text, then each table on its own sheet, with real numbers."""

import io
import math
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from nofluke.render.bibliography import cited
from nofluke.render.edition import Edition
from nofluke.render.records import Field, Value, bare, fields
from nofluke.render.text_runs import unstyled
from nofluke.report.document import Cell, Paragraph, Table
from nofluke.wording.inline import Number, PValue

Formats = Callable[..., Any]  # XlsxWriter's format properties to a format, made once
_LONGEST_SHEET_NAME = 31
_PROSE_WIDTH = 110  # characters


def render(edition: Edition) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": unstyled(edition.document.title), "created": datetime(2000, 1, 1)})
        formats = cache(lambda **properties: book.add_format({"valign": "top", **properties}))
        _write_text(book.add_worksheet(unstyled(edition.say("render.text_sheet"))), edition, formats)
        for table in edition.document.tables():
            _write_table(book.add_worksheet(_sheet_name(table, edition)), table, edition, formats)
    return file.getvalue()


def _sheet_name(table: Table, edition: Edition) -> str:
    name = re.sub(r"[^\w -]", "_", table.name)
    if name == table.name and len(name) <= _LONGEST_SHEET_NAME and name.lower() != "history":  # reserved
        return name
    return f"{name[: _LONGEST_SHEET_NAME - 5]}~{edition.number(table)}"


def _write_text(sheet: Worksheet, edition: Edition, formats: Formats) -> None:
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 22)
    sheet.set_column(1, 1, _PROSE_WIDTH)
    sheet.write_string(0, 0, _text(edition.document.title), formats(bold=True, font_size=14))
    previous = None
    for row, (label, text) in enumerate(_text_rows(edition), 2):
        if label != previous:
            sheet.write_string(row, 0, _text(label), formats(bold=True, text_wrap=True))
        sheet.write_string(row, 1, _text(text), formats(text_wrap=True))
        previous = label


def _text_rows(edition: Edition) -> Iterator[tuple[Cell, Cell]]:
    document = edition.document
    yield from ((label, text) for _, label, texts in edition.overview() for text in texts)
    for section in document.sections:
        yield from ((section.heading, block.text) for block in section.blocks if isinstance(block, Paragraph))
    yield from ((edition.say("render.references"), cited(work)) for work in document.references)
    yield from document.record


def _write_table(sheet: Worksheet, table: Table, edition: Edition, formats: Formats) -> None:
    """The header is the first row, so that programs read the sheet as it is. The caption stands below."""
    for column, field in enumerate(fields(table, edition.document.lang)):
        _write_field(sheet, column, field, formats)
    end = len(table.rows) + len(table.footer)
    sheet.write_string(end + 2, 0, _text(edition.caption(table)))
    if table.note:
        sheet.write_string(end + 3, 0, _text(edition.note(table)))
    sheet.freeze_panes(1, min(1, table.key_columns))
    sheet.repeat_rows(0)


def _write_field(sheet: Worksheet, column: int, field: Field, formats: Formats) -> None:
    values = [*field.values, *field.footer]
    align = "left" if any(isinstance(value, str) for value in field.values) else "right"
    sheet.write_string(0, column, _text(field.name), formats(bold=True, top=2, bottom=1, align=align))
    for row, value in enumerate(values, 1):
        rule = 2 if row == len(values) else int(row == len(field.values))
        number = bare(value)
        if isinstance(number, int | float) and math.isfinite(number):
            sheet.write_number(row, column, number, formats(bottom=rule, num_format=_number_format(value)))
        elif number is None:
            sheet.write_blank(row, column, None, formats(bottom=rule))
        else:
            sheet.write_string(row, column, _text(value), formats(bottom=rule, align=align))
    widest = max(cell_len(unstyled(value)) for value in [field.name, *values])
    sheet.set_column(column, column, min(widest + 3, 60))


def _text(content: Cell) -> str:
    text = unstyled(content)
    return f"{text} " if text.startswith("<r>") else text  # XlsxWriter takes "<r>…</r>" for its own XML


def _number_format(value: Value) -> str:
    """Shows the digits that the report shows. The cell keeps them all."""
    if isinstance(value, PValue):
        if value.value == 0:
            return f'"{unstyled(value)}"'
        return _number_format(next(node for node in value.expand() if isinstance(node, Number)))
    if not isinstance(value, Number):
        return "0"
    digits, exponent = value.parts()
    decimals = re.sub(r"\d", "0", digits.partition(".")[2].rstrip("%"))
    return (
        "0" + (f".{decimals}" if decimals else "") + "%" * ("%" in digits) + "E+00" * (exponent is not None)
    )
