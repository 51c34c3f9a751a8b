"""The figures of a comparison."""

from collections.abc import Iterator

import numpy as np

from nofluke.analysis.compare.analyse import Part
from nofluke.analysis.compare.doubts import method_name, pair_name
from nofluke.analysis.compare.results import Comparison
from nofluke.analysis.compare.suite import Suite
from nofluke.analysis.verdicts import differing
from nofluke.options.compare import CompareOptions
from nofluke.report.compose.compare.statements import chief_pairs, pair_method
from nofluke.report.compose.compare.tables import difference_kind, wins_ties_losses
from nofluke.report.compose.shared import confidence
from nofluke.report.document import Figure
from nofluke.report.plots import Axis, BoxPlot, HeatMap, IntervalPlot, Ruler, Series, XYPlot
from nofluke.stats.letters import cliques
from nofluke.stats.numerics import mean_sd, normal_isf, subtract
from nofluke.wording import Lang, say, say_plain, sentences
from nofluke.wording.inline import Number, plain

_MOST_PANELS = 12
_MOST_INTERVALS = 45
_MOST_QUANTILES = 500
_MOST_PROFILES = 10
_MOST_STARRED = 30  # groups; the cells of more are too small for a star


def boxes(part: Part, lang: Lang) -> Figure:
    experiment, groups = part.experiment, part.main.groups
    runs = dict(zip(experiment.groups, experiment.values[0] + experiment.offset, strict=True))
    samples = [runs[group.name][~np.isnan(runs[group.name])] for group in groups]
    finite = np.concatenate([sample[np.isfinite(sample)] for sample in samples])
    positive = finite[finite > 0]
    log = bool(positive.size and finite.min() >= 0 and positive.max() / 1000 > positive.min())
    letters = [] if part.main.samples.control else [group.letters for group in groups]
    caption = [say("compare.figure.boxes", lang), say("compare.table.letters", lang) if letters else ()]
    axis = Axis(experiment.metric or say_plain("compare.axis.value", lang), log=log)
    return Figure(
        "boxes", sentences(caption, lang), [BoxPlot([g.name for g in groups], samples, axis, letters)]
    )


def quantile_plots(found: Comparison, lang: Lang) -> Figure:
    """Of what the normality check saw: each group, or each pair's differences."""
    samples = found.samples
    runs = dict(zip(samples.names, samples.values, strict=True))
    if samples.paired:
        shown = {
            plain(pair_name(pair).text(lang)): subtract(runs[pair.a], runs[pair.b])[0]
            for pair in chief_pairs(found, _MOST_PANELS)
        }
    else:
        shown = {group.name: runs[group.name] + samples.offset for group in found.groups[:_MOST_PANELS]}
    axes = Axis(say_plain("compare.axis.normal", lang)), Axis(say_plain("compare.axis.observed", lang))
    panels = []
    for title, values in shown.items():
        ordered = np.sort(values[np.isfinite(values)])
        kept = np.unique(np.linspace(0, len(ordered) - 1, _MOST_QUANTILES).round().astype(int))
        expected = -normal_isf((kept + 0.625) / (len(ordered) + 0.25))
        mean, sd = mean_sd(ordered)
        guide = Series("", expected[[0, -1]], mean + sd * expected[[0, -1]], "guide")
        panels.append(XYPlot([guide, Series("", expected, ordered[kept], "points")], *axes, title=title))
    return Figure(
        "normality", say(f"compare.figure.qq_{'pairs' if samples.paired else 'groups'}", lang), panels
    )


def differences(found: Comparison, options: CompareOptions, lang: Lang) -> Iterator[Figure]:
    pairs = [pair for pair in chief_pairs(found, _MOST_INTERVALS) if not np.isnan(pair.ci_low)]
    if not pairs:
        return
    plot = IntervalPlot(
        [plain(pair_name(pair).text(lang)) for pair in pairs],
        [pair.difference for pair in pairs],
        [pair.ci_low for pair in pairs],
        [pair.ci_high for pair in pairs],
        Axis(say_plain("common.column.difference", lang)),
        reference=0.0,
        margin=options.margin,
        emphasised=[pair.verdict == "differs" for pair in pairs],
    )
    caption = [
        say("compare.figure.differences", lang, level=confidence(options.alpha)),
        say(f"compare.note.{difference_kind(found)}", lang),
    ]
    yield Figure("differences", sentences(caption, lang), [plot])


def rank_diagram(found: Comparison, alpha: float, lang: Lang) -> Figure:
    groups = sorted(found.groups, key=lambda group: group.mean_rank)
    names, control = [group.name for group in groups], found.samples.control
    if control:  # other groups were not tested against each other, so no bar may join two of them
        level = [pair for pair in found.pairs if pair.verdict != "differs"]
        bars = sorted(tuple(sorted((names.index(pair.a), names.index(pair.b)))) for pair in level)
    else:
        bars = [clique for clique in cliques(differing(names, found.pairs)) if len(clique) > 1]
    critical = found.critical_difference
    plot = Ruler(
        names,
        [group.mean_rank for group in groups],
        Axis(say_plain("common.column.mean_rank", lang), limits=(1, len(names))),
        bars,
        [] if critical is None else [(f"CD = {plain(Number(critical, 3))}", critical)],
    )
    key = "compare.figure.ranks_control" if control else "compare.figure.ranks"
    caption = say(key, lang, method=pair_method(found), alpha=alpha, control=control)
    if any(pair.verdict == "untestable" for pair in found.pairs):
        caption = sentences([caption, say("compare.figure.untestable", lang)], lang)
    return Figure("critical_difference", caption, [plot])


def pair_matrix(found: Comparison, lang: Lang) -> Figure:
    names = [group.name for group in found.groups]
    place, shares = {name: index for index, name in enumerate(names)}, np.full((len(names),) * 2, np.nan)
    for (a, b), (wins, ties, losses) in wins_ties_losses(found).items():
        shares[place[a], place[b]] = (wins + ties / 2) / max(wins + ties + losses, 1)
        shares[place[b], place[a]] = 1 - shares[place[a], place[b]]
    differs = differing(names, found.pairs)
    if len(names) <= _MOST_STARRED:
        shown, marks = "stars", np.where(differs, "*", "").tolist()
    else:
        shown, marks, shares = "blanks", [], np.where(differs, shares, np.nan)
    caption = [
        say(f"compare.figure.matrix_{'known' if found.samples.better else 'unknown'}", lang),
        say(f"compare.figure.matrix_{shown}", lang, method=method_name(found.plan.pairs)),
    ]
    plot = HeatMap(names, names, shares, say_plain("compare.axis.share", lang), 0.5, marks)
    return Figure("pair_matrix", sentences(caption, lang), [plot])


def standings(suite: Suite, lang: Lang) -> Iterator[Figure]:
    rows, level = suite.standings, confidence(suite.request.options.alpha)
    names = [row.name for row in rows]
    for name, label in (("mean_rank", "common.column.mean_rank"), ("iqm", "compare.axis.iqm")):
        estimates, low, high = (
            [getattr(row, f"{name}{end}") for row in rows] for end in ("", "_low", "_high")
        )
        plot = IntervalPlot(names, estimates, low, high, Axis(say_plain(label, lang)))
        yield Figure(f"{name}_intervals", say(f"compare.figure.{name}", lang, level=level), [plot])
    thresholds, shares = suite.profiles
    profiles = XYPlot(
        [Series(name, thresholds, shares[name]) for name in names[:_MOST_PROFILES]],
        Axis(say_plain("compare.axis.score", lang), limits=(0, 1)),
        Axis(say_plain("compare.axis.runs_reaching", lang), limits=(0, 1.02)),
    )
    caption = [say("compare.figure.profiles", lang)]
    if len(names) > _MOST_PROFILES:
        caption.append(say("compare.figure.first_only", lang, count=_MOST_PROFILES))
    yield Figure("profiles", sentences(caption, lang), [profiles])
