"""The analysis of factors as a document."""

from dataclasses import replace

from nofluke.analysis.anova.result import AnovaResult
from nofluke.report.compose.aliases import alias_table
from nofluke.report.compose.anova import figures, prose, tables
from nofluke.report.compose.shared import first_screen, paper_sections, paragraph
from nofluke.report.document import Figure, Paragraph, Section, Summary, Table
from nofluke.wording import Lang, say

_SCREEN_RANGE_LEVELS = 5  # with more, a range table is too tall for a screen


def summary(result: AnovaResult, lang: Lang) -> Summary:
    """Where there are signal-to-noise ratios they lead, as they are settled before the mean."""
    ratios = result.signal_to_noise
    leading = ratios.analysis if ratios else result
    words = [*prose.ratio_findings(result, lang)] if ratios else [*prose.findings(result, lang)]
    shown: list[Paragraph | Table] = [paragraph(words, lang), tables.variance(leading, lang, screen=True)]
    widest = max((len(levels.names) for levels in leading.levels.values()), default=0)
    if leading.is_array and widest <= _SCREEN_RANGE_LEVELS:
        shown.append(tables.ranges(leading, lang, screen=True))
    elif leading.levels:
        shown.append(tables.levels(leading, lang, screen=True))
    return first_screen(prose.what_was_read(result, lang), shown, result.notices, lang)


def sections(result: AnovaResult, lang: Lang) -> list[Section]:
    found = _sections(result, lang, "")
    if ratios := result.signal_to_noise:
        blocks = [block for section in _sections(ratios.analysis, lang, "sn_") for block in section.blocks]
        found.insert(0, Section(say("anova.heading.ratios", lang), [tables.ratios(ratios, lang), *blocks]))
    if result.aliases:
        found.append(Section(say("anova.heading.aliases", lang), [alias_table(result.aliases, lang)]))
    return found + paper_sections(prose.methods(result, lang), prose.results(result, lang), lang)


def citations(result: AnovaResult) -> list[str]:
    used = {
        "holm1979": prose.is_corrected(result),
        "kramer1956": any(levels.pairs for levels in result.levels.values()),
        "brunner1997": result.guard == "cells",
        "huynh1976": result.guard == "blocks",
        "phadke1989": result.signal_to_noise,
    }
    return [key for key, wanted in used.items() if wanted]


def _sections(result: AnovaResult, lang: Lang, prefix: str) -> list[Section]:
    """`prefix` tells the ratios' tables and figures from the value's own."""
    parts: dict[str, list[Table | Figure | None]] = {
        "ranges": [tables.ranges(result, lang) if result.is_array else None],
        "variance": [tables.variance(result, lang)],
        "regression": [tables.coefficients(result, lang)],
        "levels": [
            tables.levels(result, lang) if result.levels else None,
            figures.main_effects(result, lang),
            figures.interactions(result, lang),
            tables.pairs(result, lang),
        ],
        "residuals": [] if prefix else [tables.checks(result, lang), figures.residuals(result, lang)],
    }
    named = {
        key: [replace(block, name=prefix + block.name) for block in blocks if block]
        for key, blocks in parts.items()
    }
    return [Section(say(f"anova.heading.{key}", lang), blocks) for key, blocks in named.items() if blocks]
