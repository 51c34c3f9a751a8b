"""The sentences of a comparison that the first screen and the paper share."""

import math
from collections.abc import Sequence

from nofluke.analysis.compare.analyse import Part
from nofluke.analysis.compare.doubts import method_name, pair_name
from nofluke.analysis.compare.results import Comparison, Pair, Test
from nofluke.stats.registry import METHODS
from nofluke.wording import Lang, Message, message, say, topic
from nofluke.wording.inline import Number, Symbol, Text


def noun(part: Part) -> Message:
    """What the groups are, in the data's own word where we know it."""
    nouns = topic("compare")["noun"]
    label = (
        part.experiment.group_label.lower().removesuffix("name").strip(" _").replace("optimizer", "optimiser")
    )
    known = (key for key, words in nouns.items() if label and label in (key, words["en"], words["zh"][1:]))
    return message(f"compare.noun.{next(known, 'group')}")


def what_was_read(part: Part) -> Message:
    experiment, samples = part.experiment, part.main.samples
    compared = part.suite.problems if part.suite else (part.main,)
    sizes = {group.n for comparison in compared for group in comparison.groups}
    runs = None
    if sizes:
        count = max(sizes) if len(sizes) == 1 else message("compare.span", low=min(sizes), high=max(sizes))
        runs = message(f"compare.runs.{experiment.pairing}", count=count)
    shape = "problem" if not part.suite else "suite" if runs else "table"
    return message(
        f"compare.read.{shape}",
        groups=len(samples.names),
        noun=noun(part),
        problems=len(experiment.problems),
        runs=runs,
    )


def headline(found: Comparison) -> Message:
    samples, better = found.samples, found.samples.better
    verdicts = {pair.verdict for pair in found.pairs}
    if samples.all_equal:
        return message("compare.headline.all_equal")
    if verdicts == {"untestable"}:
        return message(
            "compare.headline.untestable" if len(found.pairs) == 1 else "compare.headline.none_testable"
        )
    if "differs" not in verdicts:
        return message("compare.headline.none" if len(found.pairs) == 1 else "compare.headline.no_pair")
    side = "known" if better else "unknown"
    if len(found.groups) == 2:
        winner = found.pairs[0].winner(better)
        return message(f"compare.headline.{side}.two", name=winner, other=found.pairs[0].other(winner))
    name = samples.control or leader(found)
    beaten, level, beaten_by = standing(found, name)
    if not level and not beaten_by:
        return message(f"compare.headline.{side}.best", name=name)
    clauses = {"beats": beaten, "loses": beaten_by, "level": level}
    said = [message(f"compare.headline.{side}.{key}", names=names) for key, names in clauses.items() if names]
    key = "control" if samples.control else f"{side}.leader"
    return message(f"compare.headline.{key}", name=name, clauses=_chained(said))


def _chained(clauses: Sequence[Message]) -> Message:
    first, *rest = clauses
    return message("compare.headline.chain", first=first, rest=_chained(rest)) if rest else first


def leader(found: Comparison) -> str:
    """The first group that no other beats."""
    better = found.samples.better
    beaten = {pair.other(pair.winner(better)) for pair in found.pairs if pair.verdict == "differs"}
    return next((group.name for group in found.groups if group.name not in beaten), found.groups[0].name)


def standing(found: Comparison, name: str) -> tuple[list[str], list[str], list[str]]:
    """The groups that `name` beats, is not shown to differ from, and is beaten by."""
    winners = {p.other(name): p.winner(found.samples.better) for p in found.pairs if name in (p.a, p.b)}
    others = [group.name for group in found.groups if group.name in winners]
    return (
        [other for other in others if winners[other] == name],
        [other for other in others if winners[other] is None],
        [other for other in others if winners[other] == other],
    )


def symbol(key: str) -> Symbol:
    return Symbol(*METHODS[key].symbol.split("_", 1))


def statistic(name: Symbol, value: float, df: Sequence[float] = ()) -> Text:
    """Such as F(2, 33.8) = 11.24."""
    degrees = ", ".join(f"{each:.1f}".removesuffix(".0") for each in df if math.isfinite(each))
    return name, f"({degrees})" if degrees else "", " = ", statistic_value(name, value)


def statistic_value(name: Symbol, value: float) -> Number:
    """Counts and rank sums are shown whole."""
    counted = name.text in ("U", "W", "S", "L") and (2 * value) % 1 == 0
    return Number(value, int(value % 1 != 0), "fixed") if counted else Number(value)


def test_statement(test: Test, lang: Lang) -> Text:
    method = method_name(test.method)
    if math.isnan(test.pvalue):
        return say("compare.test.undefined", lang, method=method)
    shown = statistic(symbol(test.method), test.statistic, test.df)
    if "pair" in test.details:
        pair = message("compare.pair", a=test.details["pair"][0], b=test.details["pair"][1])
        return say("compare.test.strongest", lang, method=method, pair=pair, statistic=shown, p=test.pvalue)
    values = {"method": method, "statistic": shown, "p": test.pvalue}
    if test.obtained == "iman_davenport":
        values["f"] = statistic(Symbol("F"), test.details["f"], test.details["f_df"])
    return say(f"compare.test.{test.obtained}", lang, **values)


def reason(found: Comparison, part: Part, lang: Lang) -> Text:
    """Why these methods, in plain words."""
    plan, failed = found.plan, [check.group for check in found.checks if not check.passed and check.group]
    key = plan.reason
    if key in ("normal", "not_normal") and found.samples.paired:
        key += "_differences"
    if key == "across" and part.suite and part.suite.problems:
        key = f"across_{part.suite.request.options.summary}"
    names = found.samples.constant if key == "constant" else failed
    return say(f"compare.reason.{key}", lang, names=names, pairs=pair_method(found))


def pair_method(found: Comparison) -> Message:
    plan = found.plan
    if plan.adjust is None or len(found.pairs) == 1:
        return method_name(plan.pairs)
    return message("compare.adjusted", method=method_name(plan.pairs), adjust=method_name(plan.adjust))


def cross_check(found: Comparison, lang: Lang) -> Text:
    other = found.cross_check
    if other is None or math.isnan(other.test.pvalue) or found.samples.all_equal:
        return ()
    key = "compare.cross_check.disagrees" if other.disagreements else "compare.cross_check.agrees"
    return say(key, lang, method=method_name(other.test.method), p=other.test.pvalue)


def equivalence(pairs: Sequence[Pair], margin: float | None, lang: Lang) -> Text:
    if margin is None:
        return ()
    close = [pair_name(pair) for pair in pairs if pair.equivalent]
    return say("compare.equivalent" if close else "compare.not_equivalent", lang, pairs=close, margin=margin)


def chief_pairs(found: Comparison, most: int) -> list[Pair]:
    """All pairs if they are few; else the leader's, nearest rivals first."""
    place = {group.name: index for index, group in enumerate(found.groups)}
    ordered = sorted(found.pairs, key=lambda pair: sorted((place[pair.a], place[pair.b])))
    if len(ordered) <= most:
        return ordered
    name = found.samples.control or leader(found)
    return [pair for pair in ordered if name in (pair.a, pair.b)][:most]
