"""The one document model. Composers build it; renderers lay it out, knowing no statistics."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from nofluke.wording import Lang
from nofluke.wording.inline import Inline, Text

if TYPE_CHECKING:
    from nofluke.report.plots import Plot

Cell: TypeAlias = Inline | Text | int | None
SCREEN_LINES = 40  # that a summary should fit


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Column:
    header: Text | str
    group: Text | str = ""  # neighbours with the same group share a spanning header


@dataclass(frozen=True)
class Table:
    name: str  # a file name's stem, a sheet's name and a key of `Report.tables`: ASCII, unique
    caption: Text
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    footer: Sequence[Sequence[Cell]] = ()  # totals, set under a rule
    note: Text = ()  # explains every mark
    key_columns: int = 1  # leading columns that name the row; they repeat when a wide table is split

    def cells(self, column: int) -> list[Cell]:
        """Those of the rows, then those of the footer. A short row ends in empty cells."""
        return [row[column] if column < len(row) else None for row in [*self.rows, *self.footer]]


@dataclass(frozen=True)
class Figure:
    name: str  # as for tables
    caption: Text
    panels: "Sequence[Plot]"  # several become small multiples with one legend


Block: TypeAlias = Paragraph | Table | Figure


@dataclass(frozen=True)
class Section:
    heading: Text
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Summary:
    """The first screen. Its tables are abridged for a terminal; reports show the sections' instead."""

    read: Sequence[Text]
    result: Sequence[Paragraph | Table]
    doubts: Sequence[Text]
    shorter: "Summary | None" = None  # stands in for it where it would overflow the screen


@dataclass(frozen=True)
class Reference:
    key: str
    kind: str  # a BibTeX entry type
    fields: Mapping[str, str]  # BibTeX fields, as plain Unicode text


@dataclass(frozen=True)
class Document:
    title: Text
    lang: Lang
    summary: Summary
    sections: Sequence[Section]
    references: Sequence[Reference] = ()
    record: Sequence[tuple[Text, Text]] = ()  # how to make it again: label, value

    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)

    def tables(self) -> list[Table]:
        return [block for block in self.blocks() if isinstance(block, Table)]

    def figures(self) -> list[Figure]:
        return [block for block in self.blocks() if isinstance(block, Figure)]
