"""What the file formats share while one report is saved: its outline, table layouts and figures."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from nofluke.render.layout import Part, set_columns
from nofluke.render.page import PAGE, TableLayout, lay_out
from nofluke.report.document import Document, Figure, Paragraph, Table
from nofluke.wording import say
from nofluke.wording.inline import Strong, Text, plain

if TYPE_CHECKING:
    from nofluke.render.figures import Sheet

TEMPLATES = Path(__file__).with_name("templates")


class Source(Protocol):
    @property
    def document(self) -> Document: ...

    def to_dict(self) -> dict[str, Any]: ...


class Edition:
    def __init__(self, source: Source, figure_folder: str = "figures") -> None:
        self.source = source
        self.linked: dict[str, str | bytes] = {}  # the files that a rendered text refers to
        self._figure_folder = figure_folder
        self._columns: dict[int, Part] = {}
        self._sheets: dict[str, list[Sheet]] = {}

    @property
    def document(self) -> Document:
        return self.source.document

    @property
    def language_tag(self) -> str:
        return {"en": "en", "zh": "zh-CN"}[self.document.lang]

    def say(self, key: str, /, **values: Any) -> Text:
        return say(key, self.document.lang, **values)

    def overview(self) -> list[tuple[str, Text, Sequence[Text]]]:
        """The summary's three parts: name, label and sentences."""
        summary = self.document.summary
        parts = {
            "read": summary.read,
            "result": [block.text for block in summary.result if isinstance(block, Paragraph)],
            "doubts": summary.doubts or [self.say("render.no_doubts")],
        }
        return [(name, self.say(f"common.heading.{name}"), texts) for name, texts in parts.items() if texts]

    def label(self, block: Table | Figure) -> Text:
        """Such as "Table 2"."""
        return self.say(
            "render.table" if isinstance(block, Table) else "render.figure", number=self.number(block)
        )

    def title(self, block: Table | Figure) -> Text:
        """The caption's own words. In English they end in a full stop, and in Chinese never (GB/T 15834)."""
        *text, last = block.caption or ("",)
        if self.document.lang == "zh":
            return *text, last.removesuffix("。") if isinstance(last, str) else last
        return block.caption if plain(last).endswith((".", "?")) else (*block.caption, ".")

    def caption(self, block: Table | Figure, *, continued: bool = False) -> Text:
        text = self.say("render.continued") if continued else self.title(block)
        return self.say("render.caption", label=Strong(self.label(block)), caption=text)

    def note(self, table: Table) -> Text:
        return self.say("render.note", note=table.note) if table.note else ()

    def number(self, block: Table | Figure) -> int:
        return self._numbers[id(block)]

    def columns(self, table: Table) -> Part:
        if id(table) not in self._columns:  # an abridged table in the summary has the full one's name
            self._columns[id(table)] = set_columns(table, PAGE)
        return self._columns[id(table)]

    def layout(self, table: Table) -> TableLayout:
        return lay_out(self.columns(table), table.key_columns)

    def sheets(self, figure: Figure) -> "list[Sheet]":
        from nofluke.render.figures import sheets

        if figure.name not in self._sheets:
            self._sheets[figure.name] = sheets(figure, self.document.lang)
        return self._sheets[figure.name]

    def link(self, sheet: "Sheet", suffix: str) -> str:
        """The relative path of an image file, which will be saved beside the report."""
        path = f"{self._figure_folder}/{sheet.name}.{suffix}"
        self.linked[path] = sheet.image(suffix)
        return path

    @cached_property
    def _numbers(self) -> dict[int, int]:
        kinds = (self.document.tables(), self.document.figures())
        return {id(block): number for blocks in kinds for number, block in enumerate(blocks, 1)}
