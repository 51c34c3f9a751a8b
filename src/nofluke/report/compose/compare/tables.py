"""The tables of one comparison: groups, pairs, checks and the overall test."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nofluke.analysis.compare.doubts import method_name, pair_name
from nofluke.analysis.compare.results import Check, Comparison, Group, Pair
from nofluke.options.compare import CompareOptions
from nofluke.report.compose.compare.statements import pair_method, statistic_value, symbol
from nofluke.report.compose.shared import columns, confidence
from nofluke.report.document import Cell, Column, Table
from nofluke.stats.registry import METHODS
from nofluke.wording import Lang, capitalised, say, sentences
from nofluke.wording.inline import Interval, Number, PValue, Style, Text

_MOST_DIGITS = 15


def notation(values: Sequence[float]) -> Style:
    """Scientific throughout, where a column's sizes would otherwise mix notations."""
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    return "scientific" if sizes and (min(sizes) < 1e-3 or max(sizes) >= 1e6) else "auto"


def digits_to_tell(groups: Sequence[Group], least: int = 4) -> int:
    """Enough significant digits to show the groups' spread beside a large common part."""
    finite = [group for group in groups if math.isfinite(group.mean)]
    means = [group.mean for group in finite]
    spread = max((group.sd for group in finite if group.sd > 0), default=0) or (means and np.ptp(means))
    if not spread or not any(means):
        return least
    needed = math.floor(math.log10(max(map(abs, means)))) - math.floor(math.log10(spread)) + 2
    return min(max(least, needed), _MOST_DIGITS)


def groups_table(found: Comparison, lang: Lang, brief: int | None = None) -> Table:
    """With `brief`, only so many groups and the columns that the test speaks of."""
    samples, ranks = found.samples, METHODS[found.plan.pairs].ranks
    if samples.across:
        shown = "mean_rank" if brief else "mean_rank mean sd median iqr"
    elif samples.reported is not None or (brief and not ranks):
        shown = "n mean sd"
    else:
        shown = "n mean sd median mean_rank" if brief else "n mean sd median iqr mean_rank"
    names, groups = shown.split(), found.groups[:brief]
    digits = digits_to_tell(groups)
    style = notation([group.mean for group in groups]) if digits < 7 else "auto"

    def cell(group: Group, name: str) -> Cell:
        value = getattr(group, name)
        if name in ("n", "letters"):
            return value
        if name == "mean_rank":
            return Number(value, 2 if not samples.across else 3, "fixed")
        return Number(value, digits, style) if name in ("mean", "median") else Number(value, 3, style)

    notes = []
    if not samples.control:
        names.append("letters")
        notes.append(say("compare.table.letters", lang))
    if not brief and "mean_rank" in names:
        notes.append(say(f"compare.table.rank_{'best' if samples.better else 'lowest'}", lang))
    if len(groups) < len(found.groups):
        notes.append(say("compare.table.abridged", lang, shown=len(groups), count=len(found.groups)))
    return Table(
        "groups",
        say("compare.table.groups_across" if samples.across else "compare.table.groups", lang),
        [Column(say("compare.column.group", lang)), *columns(" ".join(names), lang)],
        [[group.name, *(cell(group, name) for name in names)] for group in groups],
        note=sentences(notes, lang),
    )


def verdict(pair: Pair, better: str | None, lang: Lang) -> Text:
    if pair.verdict != "differs":
        return say(f"common.verdict.{pair.verdict}", lang)
    return say(f"compare.winner.{'known' if better else 'unknown'}", lang, name=pair.winner(better))


def interval(low: float, high: float, digits: int = 3, style: Style = "auto") -> Cell:
    return None if math.isnan(low) else Interval(Number(low, digits, style), Number(high, digits, style))


def wins_ties_losses(found: Comparison) -> dict[tuple[str, str], tuple[int, int, int]]:
    """For each pair, on how many problems `a` is better (lower, with no direction), level and worse."""
    signs = found.samples.signed_ranks
    counts = (signs.losses, signs.level, signs.wins)[:: -1 if found.samples.better == "high" else 1]
    rows = zip(*(column.astype(int).tolist() for column in counts), strict=True)
    return {(pair.a, pair.b): row for pair, row in zip(found.pairs, rows, strict=True)}


def pairs_table(
    found: Comparison, pairs: Sequence[Pair], options: CompareOptions, lang: Lang, brief: bool = False
) -> Table:
    parts = [
        _Part(_header("pair", lang), lambda pair: pair_name(pair).text(lang)),
        *_size_columns(found, pairs, options, lang, brief),
        *_test_columns(found, pairs, options, lang, brief),
    ]
    notes = [say("compare.note.pairs", lang, method=pair_method(found), alpha=options.alpha)]
    notes += [part.note for part in parts]
    if brief:
        abridged = say("compare.table.abridged", lang, shown=len(pairs), count=len(found.pairs))
        notes = [abridged] if len(pairs) < len(found.pairs) else []
    return Table(
        "pairs",
        say("compare.table.pairs", lang),
        [Column(part.header) for part in parts],
        [[part.cell(pair) for part in parts] for pair in pairs],
        note=sentences(notes, lang),
    )


class _Part(NamedTuple):
    """A column of the table of pairs, with the note that explains it."""

    header: Text
    cell: Callable[[Pair], Cell]
    note: Text = ()


def _header(name: str, lang: Lang, alpha: float = 0.05) -> Text:
    return say(f"common.column.{name}", lang, level=confidence(alpha))


def _size_columns(
    found: Comparison, pairs: Sequence[Pair], options: CompareOptions, lang: Lang, brief: bool
) -> Iterator[_Part]:
    plan, limits = found.plan, _header("interval", lang, options.alpha)
    if found.samples.across:
        counts, side = wins_ties_losses(found), "known" if found.samples.better else "unknown"
        header, note = (say(f"compare.{kind}.{side}_counts", lang) for kind in ("column", "note"))
        yield _Part(header, lambda pair: "/".join(map(str, counts[pair.a, pair.b])), note)
    if plan.difference:
        style = notation([pair.difference for pair in pairs])
        note = say(f"compare.note.{difference_kind(found)}", lang)
        yield _Part(_header("difference", lang), lambda pair: Number(pair.difference, 3, style), note)
        if not all(math.isnan(pair.ci_low) for pair in pairs):
            yield _Part(limits, lambda pair: interval(pair.ci_low, pair.ci_high, 3, style))
    if plan.effect:
        note = effect_note(plan.effect, lang)
        yield _Part((symbol(plan.effect),), lambda pair: Number(pair.effect, 2, "fixed"), note)
        if not brief:
            yield _Part(limits, lambda pair: interval(pair.effect_low, pair.effect_high, 2, "fixed"))


def _test_columns(
    found: Comparison, pairs: Sequence[Pair], options: CompareOptions, lang: Lang, brief: bool
) -> Iterator[_Part]:
    several = len(found.pairs) > 1
    if not brief:
        name = symbol(found.plan.pairs)
        yield _Part((name,), lambda pair: statistic_value(name, pair.statistic))
        if not all(math.isnan(pair.df) for pair in pairs):
            decimals = int(any(pair.df % 1 for pair in pairs))
            yield _Part(_header("df", lang), lambda pair: Number(pair.df, decimals, "fixed"))
        if several:
            yield _Part(_header("pvalue", lang), lambda pair: PValue(pair.pvalue))
    overruled = any(pair.pvalue_unconfirmed is not None for pair in pairs)
    yield _Part(
        _header("pvalue_adjusted" if several else "pvalue", lang),
        lambda pair: PValue(pair.pvalue_adjusted),
        say("compare.note.overruled", lang) if overruled else (),
    )
    if options.margin is not None and not brief:
        yield _Part(
            say("compare.column.equivalence", lang),
            lambda pair: None if pair.pvalue_equivalence is None else PValue(pair.pvalue_equivalence),
            say("compare.note.equivalence", lang, margin=options.margin),
        )
    yield _Part(_header("verdict", lang), lambda pair: verdict(pair, found.samples.better, lang))


def effect_note(key: str, lang: Lang) -> Text:
    name = say("compare.note.effect", lang, symbol=symbol(key), effect=method_name(key))
    return sentences([name, say("compare.note.a12" if key == "a12" else "compare.note.signed", lang)], lang)


def difference_kind(found: Comparison) -> str:
    if found.plan.difference == "shift":
        return "shift"
    return (
        "mean_simultaneous"
        if METHODS[found.plan.pairs].kind == "posthoc" and METHODS[found.plan.pairs].family_wise
        else "mean"
    )


def checks_table(checks: Sequence[Check], alpha: float, lang: Lang) -> Table:
    return Table(
        "checks",
        say("compare.table.checks", lang),
        [Column(say(f"compare.column.{name}", lang)) for name in ("check", "applied_to")]
        + columns("statistic pvalue verdict", lang),
        [
            [
                capitalised(method_name(check.method).text(lang)),
                check.group or say("compare.column.all", lang),
                Number(check.statistic),
                PValue(check.pvalue),
                say(f"compare.check.{'passed' if check.passed else 'failed'}", lang),
            ]
            for check in checks
        ],
        note=say("compare.note.checks", lang, alpha=alpha),
        key_columns=2,
    )


def anova_table(found: Comparison, lang: Lang) -> Table:
    rows: list[list[Cell]] = []
    for name, term in found.test.details["terms"].items():
        tested = [Number(term["statistic"]), PValue(term["pvalue"])] if "pvalue" in term else [None, None]
        mean_square = term["ss"] / term["df"] if term["df"] else math.nan
        rows.append(
            [
                say(f"compare.term.{name}", lang),
                Number(term["ss"]),
                int(term["df"]),
                Number(mean_square),
                *tested,
            ]
        )
    return Table(
        "anova",
        say("compare.table.anova", lang),
        [*columns("source ss df ms", lang), Column((symbol(found.test.method),)), *columns("pvalue", lang)],
        rows,
        note=say("compare.note.uncorrected", lang) if found.test.obtained == "greenhouse_geisser" else (),
    )


def beliefs_table(
    comparisons: Sequence[Comparison], rope: float, lang: Lang, name: str = "bayesian"
) -> Table:
    within = bool(comparisons[0].name)
    keys = ["problem"] * within + ["first", "second", "less", "within", "greater"]
    method = comparisons[0].beliefs[0].method
    return Table(
        name,
        say(f"compare.table.{method}", lang),
        [Column(say(f"compare.column.{key}", lang)) for key in keys],
        [
            [*[found.name] * within, belief.a, belief.b, *(Number(p, 3, "fixed") for p in belief[3:])]
            for found in comparisons
            for belief in found.beliefs
        ],
        note=say("compare.note.rope", lang, rope=rope),
        key_columns=2 + within,
    )
