"""The report as a Word document with named styles and native three-line tables."""

import io
import zipfile
from collections.abc import Iterator
from datetime import datetime

import docx
from docx.document import Document as WordDocument
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt

from nofluke.render.bibliography import cited
from nofluke.render.edition import TEMPLATES, Edition
from nofluke.render.page import MARGIN, TEXT_WIDTH, picture_size
from nofluke.render.text_runs import unstyled
from nofluke.render.word_xml import caption, field, paragraph, picture, table
from nofluke.report.document import Block, Figure, Paragraph, Table
from nofluke.wording.inline import Strong

_NO_DATE = datetime(2000, 1, 1)


def render(edition: Edition) -> bytes:
    word = _blank(edition)
    body = "".join(_body(word, edition))
    saved = io.BytesIO()
    word.save(saved)
    return _repacked(saved, body)


def _blank(edition: Edition) -> WordDocument:
    word = docx.Document()
    word.styles.element[:] = list(parse_xml((TEMPLATES / "word_styles.xml").read_bytes()))
    page = word.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(MARGIN)
    page.footer_distance = Pt(MARGIN / 2)
    page.footer.paragraphs[0]._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{field('PAGE', '1')}</w:p>"))
    for mode in word.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # or Word opens it in "Compatibility Mode"
    about = word.core_properties
    about.title, about.author, about.comments = unstyled(edition.document.title)[:255], "", ""
    about.created = about.modified = _NO_DATE
    return word


def _body(word: WordDocument, edition: Edition) -> Iterator[str]:
    document = edition.document
    yield paragraph(document.title, "Title")
    for _, label, texts in edition.overview():
        for index, text in enumerate(texts):
            yield paragraph(text, "Labelled", label=() if index else Strong(label))
    for section in document.sections:
        yield paragraph(section.heading, "Heading1")
        for block in section.blocks:
            yield from _block(block, word, edition)
    if document.references:
        yield paragraph(edition.say("render.references"), "Heading1")
        yield from (paragraph(cited(work), "Bibliography") for work in document.references)
    yield paragraph(edition.say("render.record.heading"), "Heading1")
    yield from (paragraph(text, "Labelled", label=Strong(label)) for label, text in document.record)


def _block(block: Block, word: WordDocument, edition: Edition) -> Iterator[str]:
    match block:
        case Paragraph():
            yield paragraph(block.text, "Normal")
        case Table():
            layout, note = edition.layout(block), edition.note(block)
            for index, part in enumerate(layout.parts):
                yield caption(edition, block, continued=index > 0)
                yield table(part, layout, len(block.rows), noted=bool(note) and part is layout.parts[-1])
            yield paragraph(note, "TableNote", indent=(TEXT_WIDTH - layout.note_width(note)) / 2)
        case Figure():
            for index, sheet in enumerate(edition.sheets(block)):
                width, _ = picture_size(sheet.width, sheet.height)
                drawing = word.part.new_pic_inline(io.BytesIO(sheet.image("png")), width=Pt(width))
                drawing.docPr.set("id", str(1000 * edition.number(block) + index))  # each needs its own
                drawing.docPr.set("descr", unstyled(block.caption))
                yield picture(drawing.xml)
                yield caption(edition, block, continued=index > 0)


def _repacked(saved: io.BytesIO, body: str) -> bytes:
    """With the body put in as text, since lxml takes a minute to adopt a table of 100,000 cells.

    A zip file also notes when each member was written, so no two saves would be equal.
    """
    copy = io.BytesIO()
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(copy, "w") as undated:
        for name in dated.namelist():
            content = dated.read(name)
            if name == "word/document.xml":
                content = content.replace(b"<w:body>", f"<w:body>{body}".encode())
            method = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            undated.writestr(zipfile.ZipInfo(name), content, method)
    return copy.getvalue()
