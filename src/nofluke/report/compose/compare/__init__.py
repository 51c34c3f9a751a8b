"""The report of `compare`."""

from collections.abc import Iterator
from dataclasses import replace

from nofluke.analysis.compare.analyse import CompareResult, Part
from nofluke.analysis.compare.results import Comparison
from nofluke.analysis.compare.suite import Suite
from nofluke.options.compare import CompareOptions
from nofluke.report.compose.compare import figures, paper, suite_tables, tables
from nofluke.report.compose.compare.screen import summary
from nofluke.report.compose.compare.statements import chief_pairs
from nofluke.report.compose.shared import in_parts, paper_sections
from nofluke.report.document import Block, Paragraph, Section
from nofluke.stats.registry import METHODS
from nofluke.wording import Lang, say

__all__ = ["citations", "sections", "summary"]

_BAYESIAN_WORKS = {"bayesian_signed_rank": "benavoli2017", "bayesian_correlated_t": "corani2015"}
_MOST_ROWS = 300  # of a table of pairs or tests in a report; the JSON holds them all


def sections(result: CompareResult, lang: Lang) -> list[Section]:
    return in_parts([(part.name, _sections(part, result.options, lang)) for part in result.parts], lang)


def _sections(part: Part, options: CompareOptions, lang: Lang) -> list[Section]:
    if part.suite:
        chapters = {
            "problems": _by_problem(part.suite, lang),
            "across": _across(part.suite, options, lang),
            "robustness": _robustness(part.suite, lang),
        }
    else:
        chapters = {
            "groups": _groups(part, lang),
            "pairs": _pairs(part.main, options, lang),
            "checks": _checks(part.main, options, lang),
        }
    written = [
        Section(say(f"compare.heading.{name}", lang), list(blocks)) for name, blocks in chapters.items()
    ]
    prose = paper_sections(paper.methods(part, options, lang), paper.results(part, options, lang), lang)
    return [*prose, *(section for section in written if section.blocks)]


def _groups(part: Part, lang: Lang) -> Iterator[Block]:
    yield tables.groups_table(part.main, lang)
    if part.main.samples.reported is None:
        yield figures.boxes(part, lang)


def _pairs(found: Comparison, options: CompareOptions, lang: Lang) -> Iterator[Block]:
    if "terms" in found.test.details:
        yield tables.anova_table(found, lang)
    pairs = chief_pairs(found, _MOST_ROWS)
    yield tables.pairs_table(found, pairs, options, lang)
    if len(pairs) < len(found.pairs):
        yield Paragraph(say("compare.table.more_in_json", lang, shown=len(pairs), count=len(found.pairs)))
    if found.beliefs:
        yield tables.beliefs_table([found], options.rope or 0, lang)
    yield from figures.differences(found, options, lang)
    if found.samples.across or (
        found.samples.paired and METHODS[found.plan.pairs].ranks and len(found.groups) > 2
    ):
        yield figures.rank_diagram(found, options.alpha, lang)


def _checks(found: Comparison, options: CompareOptions, lang: Lang) -> Iterator[Block]:
    if found.checks:
        yield tables.checks_table(found.checks[:_MOST_ROWS], options.alpha, lang)
        if found.samples.finite and found.samples.sizes.min() > 2:
            yield figures.quantile_plots(found, lang)


def _by_problem(suite: Suite, lang: Lang) -> Iterator[Block]:
    yield suite_tables.results_table(suite, lang)
    if suite.tallies:
        yield suite_tables.effects_table(suite, lang)
    checks = [
        check._replace(group=", ".join(filter(None, (problem.name, check.group))))
        for problem in suite.problems
        for check in problem.checks
    ]
    if checks:
        yield tables.checks_table(checks[:_MOST_ROWS], suite.request.options.alpha, lang)
    if suite.problems and suite.problems[0].beliefs:
        yield tables.beliefs_table(suite.problems, suite.request.rope or 0, lang, "bayesian_by_problem")


def _across(suite: Suite, options: CompareOptions, lang: Lang) -> Iterator[Block]:
    yield tables.groups_table(suite.across, lang)
    yield from _pairs(suite.across, options, lang)
    if not options.control and len(suite.across.groups) > 2:
        yield figures.pair_matrix(suite.across, lang)
    if suite.standings:
        yield suite_tables.standings_table(suite, lang)
        yield from figures.standings(suite, lang)
    yield from _checks(suite.across, options, lang)


def _robustness(suite: Suite, lang: Lang) -> Iterator[Block]:
    yield Paragraph(say("compare.suite.some_flip" if suite.flips else "compare.suite.none_flips", lang))
    if suite.flips:
        yield suite_tables.flips_table(replace(suite, flips=suite.flips[:_MOST_ROWS]), lang)


def citations(result: CompareResult) -> Iterator[str]:
    for part in result.parts:
        for found in (part.main, *(part.suite.problems[:1] if part.suite else ())):
            plan = found.plan
            adjust = plan.adjust if len(found.pairs) > 1 else None
            keys = [plan.pairs, adjust, plan.guard, *(check.method for check in found.checks)]
            keys += [] if found.name else [plan.test, plan.effect, found.effect and found.effect.method]
            keys += ["iman_davenport"] * (found.test.obtained == "iman_davenport")
            keys += ["hodges_lehmann"] * (plan.difference == "shift")
            yield from (work for key in keys if key in METHODS for work in METHODS[key].citations)
            yield from (_BAYESIAN_WORKS[belief.method] for belief in found.beliefs[:1])
        if part.suite:
            yield from ("demsar2006", "agarwal2021")
