"""The report of `curves`."""

from dataclasses import replace

from nofluke.analysis.curves.result import Curves, Part
from nofluke.report.compose.curves import prose
from nofluke.report.compose.curves.figures import curves_figure, ecdf_figure
from nofluke.report.compose.curves.tables import leads_table, mark_tables, overview, reached_on, target_table
from nofluke.report.compose.curves.views import duels
from nofluke.report.compose.shared import first_screen, in_parts, paper_sections, screen_of_parts
from nofluke.report.document import Block, Paragraph, Section, Summary, Table
from nofluke.wording import Lang, say, sentences

_ROWS_ON_SCREEN = 10
_LISTED_LEADS = 120


def summary(result: Curves, lang: Lang) -> Summary:
    """One part gets its table of pairs; several get their sentences."""
    read = prose.what_was_read(result, lang)
    parts = [(part.name, list(prose.on_screen(part, lang))) for part in result.parts]
    if len(parts) > 1:
        return screen_of_parts(read, parts, result.notices, lang)
    headline, *more = map(Paragraph, parts[0][1])
    table = [_abridged_overview(result.parts[0], lang)] if result.parts[0].tested_pairs else []
    return first_screen(read, [headline, *table, *more], result.notices, lang)


def sections(result: Curves, lang: Lang) -> list[Section]:
    results = [sentences(prose.results(part, lang), lang) for part in result.parts]
    if len(results) > 1:
        results = [
            say("common.of_parts", lang, parts=[part.name], text=text)
            for part, text in zip(result.parts, results, strict=True)
        ]
    exhibits = in_parts(
        [(part.name, _part_sections(part, result.alpha, lang)) for part in result.parts], lang
    )
    return paper_sections(prose.methods(result, lang), results, lang) + exhibits


def citations(result: Curves) -> list[str]:
    keys = []
    for part in result.parts:
        if len(part.groups) > 1:
            keys += ["westfall1993", *["schuurhuis2025"] * (part.pairing == "independent")]
            keys += ["nadeau2003"] * (part.pairing == "folds")
        if part.target is not None:
            keys += ["hansen2021", *["holm1979"] * (len(part.groups) > 1)]
    return keys


def _abridged_overview(part: Part, lang: Lang) -> Table:
    shown = duels(part)[:_ROWS_ON_SCREEN]
    table = overview(part, lang, shown)
    if len(shown) == len(part.problems[0].pairs):
        return table
    return replace(table, note=sentences([table.note, say("curves.more.pairs", lang)], lang))


def _part_sections(part: Part, alpha: float, lang: Lang) -> list[Section]:
    blocks: list[Block] = [curves_figure(part, alpha, lang)]
    if part.tested_pairs:
        blocks += [overview(part, lang), *mark_tables(part, alpha, lang)]
    found = [Section(say("curves.heading.leads", lang), blocks)]
    if any(map(reached_on, part.problems)):
        blocks = [target_table(part, alpha, lang), ecdf_figure(part, lang)]
        found.append(Section(say("curves.heading.target", lang), blocks))
    stretches = leads_table(part, lang)
    if count := len(stretches.rows):
        listing = stretches if count <= _LISTED_LEADS else Paragraph(say("curves.more.leads", lang, n=count))
        found.append(Section(say("curves.heading.stretches", lang), [listing]))
    return found
