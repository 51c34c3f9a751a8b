"""The methods and results paragraphs."""

import math
from collections.abc import Iterator

from nofluke.analysis.compare.analyse import Part
from nofluke.analysis.compare.doubts import method_name
from nofluke.analysis.compare.results import Comparison, Pair
from nofluke.options.compare import CompareOptions
from nofluke.report.compose.compare import statements
from nofluke.report.compose.compare.suite_tables import tally_text
from nofluke.report.compose.shared import confidence
from nofluke.wording import Lang, message, say
from nofluke.wording.inline import Interval, Number, Text

_MOST_PAIRS = 6


def methods(part: Part, options: CompareOptions, lang: Lang) -> Iterator[Text]:
    found, plan = part.main, part.main.plan
    yield say("paper.design", lang, design=statements.what_was_read(part))
    if part.experiment.floor:
        yield say("compare.read.floor", lang, floor=part.experiment.floor)
    if options.transform:
        yield say(f"paper.{options.transform}", lang)
    if part.suite and part.suite.problems:
        within = part.suite.problems[0]
        yield say("paper.within", lang, method=statements.pair_method(within))
        yield from _guards(within, lang)
    if part.suite:
        yield say(f"paper.across_{options.summary if part.suite.problems else 'values'}", lang)
        if any(notice.kind == "medians_for_failures" for notice in part.notices):
            yield say("paper.medians_for_failures", lang)
    elif plan.reason != "named":
        differences = plan.reason in ("normal", "not_normal") and found.samples.paired
        yield say(f"paper.reason.{plan.reason}{'_differences' * differences}", lang)
    if plan.test:
        yield say("paper.overall", lang, method=method_name(plan.test))
    key = (
        "paper.pairs_control" if options.control else "paper.pairs" if len(found.pairs) > 1 else "paper.pair"
    )
    yield say(key, lang, method=statements.pair_method(found), control=options.control)
    yield from _guards(found, lang)
    if options.margin is not None:
        yield say("paper.equivalence", lang, margin=options.margin)
    if found.beliefs:
        yield say(f"paper.{found.beliefs[0].method}", lang, rope=options.rope or 0)
    yield say("paper.effects", lang, effect=method_name(plan.effect or ""), level=confidence(options.alpha))
    yield say(f"paper.level.{options.alternative}", lang, alpha=options.alpha)


def _guards(found: Comparison, lang: Lang) -> Iterator[Text]:
    if found.plan.pairs.startswith("guarded"):
        yield say(f"paper.{found.plan.pairs}", lang)
    if found.plan.guard:
        yield say(f"paper.guard.{found.plan.guard}", lang)


def results(part: Part, options: CompareOptions, lang: Lang) -> Iterator[Text]:
    found = part.main
    if found.plan.test:
        yield _overall(found, options, lang)
    if found.samples.across:
        ranks = [message("paper.rank", name=g.name, rank=g.mean_rank) for g in found.groups]
        yield say("paper.mean_ranks", lang, ranks=ranks)
    pairs = statements.chief_pairs(found, 2 * _MOST_PAIRS if options.control else _MOST_PAIRS)
    yield from (_pair(pair, found, options, lang) for pair in pairs)
    if len(pairs) < len(found.pairs):
        differing = sum(pair.verdict == "differs" for pair in found.pairs)
        yield say("paper.all_pairs", lang, differing=differing, count=len(found.pairs))
    yield statements.equivalence(found.pairs, options.margin, lang)
    if part.suite and part.suite.tallies:
        better = found.samples.better
        tallies = [
            message("compare.count", name=t.name, count=tally_text(t, better)) for t in part.suite.tallies
        ]
        yield say(
            f"paper.tallies_{'known' if better else 'unknown'}",
            lang,
            control=options.control,
            tallies=tallies,
        )


def _overall(found: Comparison, options: CompareOptions, lang: Lang) -> Text:
    test, effect = found.test, found.effect
    statement = statements.test_statement(test, lang)
    if not effect or math.isnan(effect.estimate) or math.isnan(test.pvalue):
        return statement
    size = _estimate(effect.estimate, effect.ci_low, effect.ci_high, options, lang, fixed=True)
    return say("paper.with_effect", lang, statement=statement, effect=method_name(effect.method), size=size)


def _estimate(
    value: float, low: float, high: float, options: CompareOptions, lang: Lang, fixed: bool
) -> Text:
    value_, low_, high_ = (
        Number(each, 2, "fixed") if fixed else Number(each, 3) for each in (value, low, high)
    )
    if math.isnan(low):
        return (value_,)
    return say(
        "paper.estimate", lang, value=value_, level=confidence(options.alpha), interval=Interval(low_, high_)
    )


def _pair(pair: Pair, found: Comparison, options: CompareOptions, lang: Lang) -> Text:
    if pair.verdict == "untestable":
        return say("paper.untestable", lang, a=pair.a, b=pair.b)
    plan, better = found.plan, found.samples.better
    figures = []
    if not math.isnan(pair.difference):
        size = _estimate(pair.difference, pair.ci_low, pair.ci_high, options, lang, fixed=False)
        figures.append(say(f"paper.{plan.difference}", lang, size=size))
    shown = statements.statistic(statements.symbol(plan.pairs), pair.statistic, [pair.df])
    key = (
        "paper.p_adjusted"
        if len(found.pairs) > 1
        else "paper.p_exact"
        if pair.obtained == "exact" and not plan.guard
        else "paper.p"
    )
    figures.append(say(key, lang, statistic=shown, p=pair.pvalue_adjusted))
    if plan.effect and not math.isnan(pair.effect):
        size = _estimate(pair.effect, pair.effect_low, pair.effect_high, options, lang, fixed=True)
        figures.append((statements.symbol(plan.effect), " = ", *size))
    if pair.verdict == "not_shown":
        outcome = "level"
    elif better:
        outcome = "better" if pair.winner(better) == pair.a else "worse"
    else:
        outcome = "lower" if pair.lower == pair.a else "higher"
    joined = tuple(node for text in figures for node in (*say("paper.separator", lang), *text))[1:]
    return say(f"paper.outcome.{outcome}", lang, a=pair.a, b=pair.b, figures=joined)
