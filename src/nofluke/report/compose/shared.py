"""Pieces that every composer uses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nofluke.model.errors import Notice
from nofluke.report.document import SCREEN_LINES, Block, Column, Figure, Paragraph, Section, Summary, Table
from nofluke.wording import Lang, say, sentences, topic
from nofluke.wording.inline import Text


def first_screen(
    read: Text, result: Sequence[Paragraph | Table], notices: Sequence[Notice], lang: Lang
) -> Summary:
    """A summary with each notice in its place: doubts last, the others under what was read."""
    return Summary(
        read=[read, *(notice.text(lang) for notice in notices if not notice.doubt)],
        result=result,
        doubts=[notice.text(lang) for notice in notices if notice.doubt],
    )


def screen_of_parts(
    read: Text, parts: Sequence[tuple[str, Sequence[Text]]], notices: Sequence[Notice], lang: Lang
) -> Summary:
    """The first screen of several metrics or dimensions. Each has a name and sentences, the verdict first.

    Its shorter forms keep only the verdicts and one notice of each kind, and then ever fewer parts.
    """

    def labelled(name: str, texts: Sequence[Text]) -> Paragraph:
        return Paragraph(say("common.of_parts", lang, parts=[name], text=sentences(texts, lang)))

    brief = Summary(
        read=[read, *_one_of_each([notice for notice in notices if not notice.doubt], lang)],
        result=[],
        doubts=_one_of_each([notice for notice in notices if notice.doubt], lang),
    )
    shorter = None
    for shown in range(1, min(len(parts), SCREEN_LINES) + 1):
        verdicts = [labelled(name, texts[:1]) for name, texts in parts[:shown]]
        if rest := [name for name, _ in parts[shown:]]:
            verdicts.append(Paragraph(say("render.more_parts", lang, names=rest)))
        shorter = replace(brief, result=verdicts, shorter=shorter)
    return replace(first_screen(read, [labelled(*part) for part in parts], notices, lang), shorter=shorter)


def _one_of_each(notices: Sequence[Notice], lang: Lang) -> list[Text]:
    firsts: dict[str, Text] = {}
    for notice in notices:
        firsts.setdefault(notice.key, notice.text(lang))
    others = len(notices) - len(firsts)
    return [*firsts.values(), *([say("render.more_alike", lang, count=others)] if others else [])]


def paragraph(texts: Iterable[Text], lang: Lang) -> Paragraph:
    return Paragraph(sentences(texts, lang))


def paper_sections(methods: Iterable[Text], results: Iterable[Text], lang: Lang) -> list[Section]:
    """The two paragraphs to paste into a paper."""
    return [
        Section(say("common.heading.methods", lang), [paragraph(methods, lang)]),
        Section(say("common.heading.results", lang), [paragraph(results, lang)]),
    ]


def columns(names: str, lang: Lang, alpha: float = 0.05, *, of: str = "common") -> list[Column]:
    """Such as `columns("mean sd interval", lang)`. Headers that the topic `of` lacks are the common ones."""
    keys = (f"{of if name in topic(of)['column'] else 'common'}.column.{name}" for name in names.split())
    return [Column(say(key, lang, level=confidence(alpha))) for key in keys]


def confidence(alpha: float) -> str:
    return f"{100 * (1 - alpha):.10g}"


def direction(better: str | None, lang: Lang) -> Text:
    return say(f"common.direction.{better or 'unknown'}", lang)


def in_parts(parts: Sequence[tuple[str, Sequence[Section]]], lang: Lang) -> list[Section]:
    """The sections of several metrics or dimensions in one report, each labelled with its part."""
    if len(parts) == 1:
        return list(parts[0][1])

    def labelled(text: Text, part: str) -> Text:
        return say("common.of_parts", lang, parts=[part], text=text)

    def numbered(block: Block, part: str, number: int) -> Block:
        if not isinstance(block, Table | Figure):
            return block
        return replace(block, name=f"{block.name}_{number}", caption=labelled(block.caption, part))

    return [
        Section(labelled(section.heading, part), [numbered(block, part, number) for block in section.blocks])
        for number, (part, sections) in enumerate(parts, 1)
        for section in sections
    ]
