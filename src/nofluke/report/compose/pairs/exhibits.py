"""The tables and figures of a paired comparison. Given a `panel`, they show the classical analysis."""

import math
from dataclasses import replace

import numpy as np

from nofluke.analysis.pairs.results import Pair, Panel, Preferences
from nofluke.analysis.verdicts import differing
from nofluke.report.compose.shared import columns, confidence
from nofluke.report.document import Cell, Column, Figure, Table
from nofluke.report.plots import Axis, HeatMap, IntervalPlot, Ruler
from nofluke.stats.letters import cliques, compact_letters
from nofluke.wording import Lang, message, say, say_plain, sentences
from nofluke.wording.inline import Interval, Number, PValue, Symbol

_OWN_SCALES = 10  # with more objects, the subjects' own scale values are only in the JSON


def scale_table(result: Preferences, lang: Lang, most: int | None = None) -> Table:
    names = result.ranking
    headers = columns("object scale", lang, of="preference")
    rows: list[list[Cell]] = [[name, _fixed(result.scale[name])] for name in names[:most]]
    notes = (
        [say("preference.note.more", lang, shown=most, total=len(names))] if len(rows) < len(names) else []
    )
    if _tested(result.pairs):
        headers += columns("letters", lang)
        notes.insert(0, say("preference.note.letters", lang))
        for row, letters in zip(rows, compact_letters(differing(names, result.pairs)), strict=False):
            row.append(letters)
    return Table("scale", say("preference.caption.scale", lang), headers, rows, note=sentences(notes, lang))


def ruler(result: Preferences, lang: Lang, panel: Panel | None = None) -> Figure:
    names, tests = result.ranking, panel or result
    axis = Axis(say_plain("preference.column.scale", lang))
    plot = Ruler(names, [result.scale[name] for name in names], axis)
    captions = [say("preference.caption.scale", lang)]
    if _tested(tests.pairs):
        plot = replace(plot, cliques=cliques(differing(names, tests.pairs)))
        captions = [say("preference.caption.ruler", lang, alpha=result.alpha)]
    if _tested(tests.pairs) and (panel or "pairs" not in result.overruled):
        yardsticks = [(f"Y({level:g}) = {size:.3f}", size) for level, size in tests.yardsticks.items()]
        plot = replace(plot, yardsticks=yardsticks)
        is_exact = result.balanced and (panel or result.by_yardstick)
        captions += [
            say("preference.caption.ruler_exact" if is_exact else "preference.caption.ruler_guide", lang),
            say("preference.caption.this_panel", lang) if panel else (),
        ]
    return Figure("panel_ruler" if panel else "ruler", sentences(captions, lang), [plot])


def pairs_table(result: Preferences, lang: Lang, panel: Panel | None = None) -> Table:
    rows: list[list[Cell]] = [
        [
            _label(pair),
            _fixed(pair.difference),
            Interval(_fixed(pair.ci_low), _fixed(pair.ci_high)) if not math.isnan(pair.ci_low) else None,
            PValue(pair.pvalue_adjusted),
            say(f"common.verdict.{pair.verdict}", lang),
        ]
        for pair in _ranked(result, (panel or result).pairs)
    ]
    test = "range" if panel or result.by_yardstick else "flips" if "pairs" in result.overruled else "holm"
    return Table(
        "panel_pairs" if panel else "pairs",
        say("preference.caption.panel_pairs" if panel else "preference.caption.pairs", lang),
        columns("pair difference interval pvalue_adjusted verdict", lang, result.alpha),
        rows,
        note=say(f"preference.note.{test}", lang),
    )


def intervals(result: Preferences, lang: Lang) -> Figure:
    pairs = _ranked(result, result.pairs)
    plot = IntervalPlot(
        names=[_label(pair) for pair in pairs],
        estimates=[pair.difference for pair in pairs],
        low=[pair.ci_low for pair in pairs],
        high=[pair.ci_high for pair in pairs],
        axis=Axis(say_plain("common.column.difference", lang)),
        reference=0,
        emphasised=[pair.verdict == "differs" for pair in pairs],
    )
    return Figure(
        "intervals", say("preference.caption.intervals", lang, level=confidence(result.alpha)), [plot]
    )


def anova_table(result: Preferences, panel: Panel, lang: Lang) -> Table:
    rows: list[list[Cell]] = []
    for name, term in panel.terms.items():
        square = _fixed(term.ms) if term.df and name != "total" else None
        test = (
            [None, None]
            if math.isnan(term.pvalue)
            else [Number(term.statistic, 2, "fixed"), PValue(term.pvalue)]
        )
        rows.append([say(f"preference.term.{name}", lang), _fixed(term.ss), term.df, square, *test])
    notes = [
        say("preference.note.anova", lang),
        () if result.balanced else say("preference.note.unbalanced", lang),
        say("preference.caption.this_panel", lang) if result.basis == "subjects" else (),
    ]
    caption = say("preference.caption.anova", lang, form=message(f"preference.form.{result.form}"))
    headers = [*columns("source ss df ms", lang), Column((Symbol("F"),)), *columns("pvalue", lang)]
    return Table("anova", caption, headers, rows[:-1], rows[-1:], sentences(notes, lang))


def combination_map(result: Preferences, panel: Panel, lang: Lang) -> Figure:
    names = result.ranking
    order = [list(result.scale).index(name) for name in names]
    effects = panel.combination[np.ix_(order, order)]
    marks = [["" if math.isnan(each) else _fixed(each, 2).parts()[0] for each in row] for row in effects]
    label = say_plain("preference.term.combination", lang)
    plot = HeatMap(names, names, effects, label, centre=0, marks=marks if len(names) <= _OWN_SCALES else ())
    return Figure("combination", say("preference.caption.combination", lang), [plot])


def subjects_table(result: Preferences, lang: Lang) -> Table:
    names = result.ranking if len(result.scale) <= _OWN_SCALES and result.basis == "subjects" else []
    triads, scale = say("preference.column.triads", lang), say("preference.column.scale", lang)
    headers = [
        *columns("subject judgements", lang, of="preference"),
        Column(say("preference.column.circular", lang), triads),
        Column(say("preference.column.decided", lang), triads),
        Column((Symbol("ζ"),)),
        *(Column(name, scale) for name in names),
    ]
    rows: list[list[Cell]] = [
        [
            *(subject.name, subject.judgements, subject.circular_triads, subject.decided_triads),
            *(_fixed(value, 2) for value in (subject.zeta, *(subject.scale.get(n, math.nan) for n in names))),
        ]
        for subject in result.subjects
    ]
    caption, note = say("preference.caption.subjects", lang), say("preference.note.subjects", lang)
    return Table("subjects", caption, headers, rows, note=note)


def _ranked(result: Preferences, pairs: list[Pair]) -> list[Pair]:
    """The pairs in order of preference, each with its more preferred object first."""
    rank = {name: index for index, name in enumerate(result.ranking)}
    turned = [
        p
        if rank[p.a] < rank[p.b]
        else replace(p, a=p.b, b=p.a, difference=-p.difference, ci_low=-p.ci_high, ci_high=-p.ci_low)
        for p in pairs
    ]
    return sorted(turned, key=lambda pair: (rank[pair.a], rank[pair.b]))


def _tested(pairs: list[Pair]) -> bool:
    return all(pair.verdict != "untestable" for pair in pairs)


def _label(pair: Pair) -> str:
    return f"{pair.a} − {pair.b}"


def _fixed(value: float, decimals: int = 3) -> Number:
    return Number(round(value, 12), decimals, "fixed")  # or equal halves would round both ways
