"""A plan in words: what it is, what was checked, what it confounds, and its runs."""

from collections import defaultdict
from collections.abc import Iterator

from nofluke.model.design import Design, Factor, Level, array_label, term_label
from nofluke.report.compose.aliases import alias_table
from nofluke.report.compose.shared import columns, first_screen, paragraph
from nofluke.report.document import Block, Cell, Column, Paragraph, Section, Summary, Table
from nofluke.wording import Lang, message, say, sentences
from nofluke.wording.inline import Number, Text

_SCREEN_ROWS = 12
_SCREEN_FACTORS = 7
_REPORT_ROWS = 1000
_NUMERALS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_CITATIONS = {
    "fractional": ["fries1980"],
    "bibd": ["yates1936"],
    "orthogonal": ["hedayat1999"],
    "robust": ["hedayat1999", "phadke1989"],
    "optimal": ["fedorov1972"],
    "uniform": ["fang2000", "hickernell1998"],
    "lhs": ["mckay1979"],
}


def summary(design: Design, lang: Lang) -> Summary:
    words = [*_description(design, lang), *_confounding(design, lang)]
    result: list[Paragraph | Table] = [
        paragraph(words, lang),
        _runs(design, lang, screen=True),
        Paragraph(say("design.next", lang)),
    ]
    return first_screen(_factors(design, "design.factors_few", lang), result, design.notices, lang)


def sections(design: Design, lang: Lang) -> list[Section]:
    layout: list[Block] = [_factor_table(design, lang)]
    if design.aliases:
        layout.append(alias_table(design.aliases, lang))
    methods = [*_description(design, lang), _factors(design, "design.factors", lang)]
    return [
        Section(say("design.heading.factors", lang), layout),
        Section(say("design.heading.runs", lang), [_runs(design, lang, screen=False)]),
        Section(say("common.heading.methods", lang), [paragraph(methods, lang)]),
    ]


def citations(design: Design) -> list[str]:
    return _CITATIONS.get(design.note.kind, [])


def _factors(design: Design, key: str, lang: Lang) -> Text:
    factors = [message("design.factor", name=f.name, levels=_levels(f, lang)) for f in design.factors]
    return say(key, lang, factors=factors)


def _levels(factor: Factor, lang: Lang) -> Text:
    if factor.continuous:
        return say("design.range", lang, low=str(factor.levels[0]), high=str(factor.levels[1]))
    return say("design.levels", lang, levels=[str(level) for level in factor.levels])


def _description(design: Design, lang: Lang) -> Iterator[Text]:
    note, facts = design.note, dict(design.facts)
    kind = note.kind
    if "model" in facts:
        facts["model"] = message(f"design.model.{facts['model']}")
    if kind == "fractional" and facts["generators"]:
        facts["resolution"] = _NUMERALS[facts["resolution"]]
        facts["generators"] = [
            f"{name} = {word.replace(':', '×')}" for name, word in facts["generators"].items()
        ]
    elif kind == "fractional":
        kind, facts["combinations"] = "factorial", 2 ** len(design.factors)
    if kind == "robust":
        facts["outer_array"] = array_label(facts["outer_array"])
    if kind == "oat":
        facts["baseline"] = [f"{name} = {level}" for name, level in facts["baseline"].items()]
    yield say(f"design.kind.{kind}", lang, array=array_label(note.array), **facts)
    if design.columns:
        places = [message("design.place", name=name, columns=at) for name, at in design.columns.items()]
        yield say("design.places", lang, places=places)
    for name in note.named("replicate"):
        yield say("design.replicated", lang, count=max(design.table[name]))
    blocks = [max(design.table[name]) for name in note.named("block")[:1]]
    key = "design.order_in_blocks" if blocks else "design.order"
    yield say(key, lang, runs=design.size, seed=design.seed, blocks=blocks)


def _confounding(design: Design, lang: Lang) -> Iterator[Text]:
    """Only what a main effect is wholly confounded with: the rest is in the full report."""
    whole = defaultdict(list)
    for alias in design.aliases:
        if alias.share == 1 and len(alias.term) == 1:
            whole[alias.term[0]].append(term_label(alias.interaction))
    if whole:
        chains = [
            " = ".join([name, *(rest if len(rest) < 4 else [*rest[:3], "…"])]) for name, rest in whole.items()
        ]
        yield say("design.confounded", lang, chains=chains)
    elif design.aliases:
        yield say("design.some_aliases", lang)


def _factor_table(design: Design, lang: Lang) -> Table:
    header = columns("factor levels", lang, of="design")
    rows = [
        [factor.name, _levels(factor, lang) if factor.continuous else ", ".join(map(str, factor.levels))]
        for factor in design.factors
    ]
    return Table("factors", say("design.caption.factors", lang), header, rows)


def _runs(design: Design, lang: Lang, screen: bool) -> Table:
    names, shown = list(design.table), _REPORT_ROWS
    if screen:
        settings = design.note.named("level", "number", "noise")
        names = [*design.note.named("order", "point", "block"), *settings[:_SCREEN_FACTORS]]
        shown = 18 if design.size <= 18 else _SCREEN_ROWS
    rows = list(zip(*(map(level_cell, design.table[name][:shown]) for name in names), strict=True))
    partial = design.size > shown or (screen and len(settings) > _SCREEN_FACTORS)
    note = say("design.partial", lang, shown=len(rows), runs=design.size) if partial else ()
    if screen:
        note = sentences([note, say("design.save", lang)], lang)
    return Table("runs", say("design.caption.runs", lang), [Column(name) for name in names], rows, note=note)


def level_cell(level: Level) -> Cell:
    """A setting keeps exactly its digits."""
    if not isinstance(level, float):
        return level
    return Number(level, next(digits for digits in range(1, 18) if float(f"{level:.{digits}g}") == level))
