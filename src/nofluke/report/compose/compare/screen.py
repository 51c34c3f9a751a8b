"""The first screen."""

from collections.abc import Iterator
from dataclasses import replace

from nofluke.analysis.compare.analyse import CompareResult, Part
from nofluke.analysis.compare.doubts import method_name
from nofluke.analysis.compare.request import Request
from nofluke.options.compare import CompareOptions
from nofluke.report.compose.compare import statements, suite_tables, tables
from nofluke.report.compose.shared import direction, first_screen, paragraph, screen_of_parts
from nofluke.report.document import Column, Paragraph, Summary, Table
from nofluke.wording import Lang, say, sentences
from nofluke.wording.inline import Strong, Text

_MOST_GROUPS = 10
_MOST_PAIRS = 6


def summary(result: CompareResult, lang: Lang) -> Summary:
    parts = result.parts
    read = [(*statements.what_was_read(parts[0]).text(lang), *say("compare.stop", lang))]
    if len({part.experiment.better for part in parts}) == 1:
        read.append(direction(parts[0].experiment.better, lang))
    if result.options.floor:
        read.append(say("compare.read.floor", lang, floor=result.options.floor))
    if len(parts) == 1:
        return first_screen(
            sentences(read, lang), list(_one_part(parts[0], result.request, lang)), result.notices, lang
        )
    read.append(say("compare.read.parts", lang, count=len(parts)))
    verdicts = [
        (part.name, _problem_verdicts(part, lang) or _verdict(part, result.options, lang)) for part in parts
    ]
    return screen_of_parts(sentences(read, lang), verdicts, result.notices, lang)


def _verdict(part: Part, options: CompareOptions, lang: Lang) -> list[Text]:
    found, sided = part.main, options.alternative != "two-sided"
    if _only_by_problem(part):
        return [(Strong(say("compare.suite.too_few", lang)),)]
    said = [(Strong(statements.headline(found).text(lang)),), statements.test_statement(found.test, lang)]
    if sided:
        said.append(say(f"compare.test.{options.alternative}", lang))
    elif (
        found.plan.test
        and found.test.pvalue <= options.alpha
        and all(p.verdict != "differs" for p in found.pairs)
    ):
        said.append(say("compare.test.overall_only", lang))
    return said


def _only_by_problem(part: Part) -> bool:
    """Whether a few problems have verdicts of their own, and there is none across them."""
    few = part.suite is not None and 0 < len(part.suite.problems) <= _MOST_PAIRS
    return few and all(pair.verdict == "untestable" for pair in part.main.pairs)


def _problem_verdicts(part: Part, lang: Lang) -> list[Text]:
    problems = part.suite.problems if part.suite and _only_by_problem(part) else ()
    return [say("common.of_parts", lang, parts=[p.name], text=statements.headline(p)) for p in problems]


def _one_part(part: Part, request: Request, lang: Lang) -> Iterator[Paragraph | Table]:
    found, suite, options = part.main, part.suite, request.options
    yield paragraph(
        [*_verdict(part, options, lang), statements.equivalence(found.pairs, options.margin, lang)], lang
    )
    yield from map(Paragraph, _problem_verdicts(part, lang))
    pairs = statements.chief_pairs(found, _MOST_PAIRS)
    if not _only_by_problem(part):
        groups = tables.groups_table(found, lang, brief=_MOST_GROUPS)
        yield _with_tallies(groups, part, lang) if suite and suite.tallies else groups
        yield tables.pairs_table(found, pairs, options, lang, brief=True)
    if found.beliefs:
        shown = {(pair.a, pair.b) for pair in pairs}
        few = replace(found, beliefs=tuple(each for each in found.beliefs if each[:2] in shown))
        yield tables.beliefs_table([few], options.rope or 0, lang)
    asked = [check for check in found.checks if any(check.method == method.key for method in request.checks)]
    if asked:
        yield tables.checks_table(
            sorted(asked, key=lambda check: check.passed)[:_MOST_GROUPS], options.alpha, lang
        )
    yield paragraph(_reasons(part, request, lang), lang)


def _reasons(part: Part, request: Request, lang: Lang) -> Iterator[Text]:
    found, problems = part.main, part.suite.problems if part.suite else ()
    yield statements.reason(found, part, lang)
    yield statements.cross_check(found, lang)
    if found.effect and any(method.key == found.effect.method for method in request.effect):
        yield say(
            "compare.effect", lang, effect=method_name(found.effect.method), value=found.effect.estimate
        )
    if problems:
        key = "compare.suite.within_control" if found.samples.control else "compare.suite.within"
        yield say(key, lang, method=statements.pair_method(problems[0]))
        for method in request.checks:
            count = sum(
                any(c.method == method.key and not c.passed for c in each.checks) for each in problems
            )
            yield say(
                "compare.suite.check",
                lang,
                method=method_name(method.key),
                count=count,
                problems=len(problems),
            )


def _with_tallies(table: Table, part: Part, lang: Lang) -> Table:
    assert part.suite is not None
    better, control = part.experiment.better, part.main.samples.control
    tallies = {tally.name: suite_tables.tally_text(tally, better) for tally in part.suite.tallies}
    note = say(f"compare.suite.tallies_{'known' if better else 'unknown'}", lang, control=control)
    return replace(
        table,
        columns=[*table.columns, Column("+/≈/−")],
        rows=[[*row, tallies.get(str(row[0]))] for row in table.rows],
        note=sentences([note, table.note], lang),
    )
