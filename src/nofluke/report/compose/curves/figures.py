"""Median curves with their strips, and the distribution of running times."""

import numpy as np

from nofluke.analysis.curves.result import Pair, Part, Problem
from nofluke.model.experiment import Floats
from nofluke.report.compose.curves.views import (
    ahead,
    arrivals,
    comparable,
    crowded_early,
    duels,
    sense,
    step_name,
    value_name,
)
from nofluke.report.document import Figure
from nofluke.report.plots import Axis, Series, Strip, XYPlot
from nofluke.wording import Lang, say, say_plain, sentences
from nofluke.wording.inline import plain

_LOG_FROM = 100  # the ratio of largest to smallest from which an axis is logarithmic


def curves_figure(part: Part, alpha: float, lang: Lang) -> Figure:
    shown = duels(part) if part.tested_pairs else []
    caption = [say("curves.figure.curves", lang)]
    labels = [say_plain("curves.versus", lang, first=duel.first, second=duel.second) for duel in shown]
    if shown:
        caption.append(say("curves.figure.strips", lang, alpha=alpha, **sense(part)))
    if len(part.groups) == 2 and shown:
        labels = [say_plain("curves.column.better" if part.better else "curves.column.lower", lang)]
    elif len({duel.second for duel in shown}) == 1:
        labels = [duel.first for duel in shown]
        caption.append(say("curves.figure.against", lang, name=shown[0].second))
    strips = [(label, duel.place) for label, duel in zip(labels, shown, strict=True)]
    panels = [_panel(part, problem, strips, lang) for problem in part.problems]
    return Figure("curves", sentences(caption, lang), panels)


def ecdf_figure(part: Part, lang: Lang) -> Figure:
    """Every problem has the same weight, however many runs it has."""
    start = min(problem.steps[0] for problem in part.problems)
    end = max(problem.steps[-1] for problem in part.problems)
    series = []
    for name, own in arrivals(part).items():
        samples = [np.sort(group.times) for group in own]
        steps = np.unique(np.concatenate([[start, end], *samples]).clip(max=end))
        shares = np.mean([np.searchsorted(times, steps, "right") / len(times) for times in samples], axis=0)
        series.append(Series(name, steps, shares, "step"))
    x = Axis(plain(step_name(part, lang)), log=bool(start > 0 and end >= _LOG_FROM * start))
    y = Axis(say_plain("curves.axis.share", lang), limits=(-0.02, 1.02))
    key = "curves.figure.ecdf" if len(part.problems) == 1 else "curves.figure.ecdf_suite"
    caption = say(key, lang, target=part.target, n=len(comparable(part)))
    return Figure("ecdf", caption, [XYPlot(series, x, y)])


def _panel(part: Part, problem: Problem, strips: list[tuple[str, int]], lang: Lang) -> XYPlot:
    steps = problem.steps
    irregular = len(steps) > 20 and not np.allclose(np.diff(steps), steps[1] - steps[0])
    bands = {name: np.where(np.isinf(band), np.nan, band) for name, band in problem.quartiles.items()}
    return XYPlot(
        series=[
            Series(name, steps, median, "step" if irregular else "line", low, high)
            for name, (low, median, high) in bands.items()
        ],
        x=Axis(plain(step_name(part, lang)), log=crowded_early(steps)),
        y=Axis(plain(value_name(part, lang)), log=_spans_magnitudes(np.array(list(bands.values())))),
        strips=[Strip(label, _stretches(part, steps, problem.pairs[place])) for label, place in strips],
        title=problem.name,
    )


def _spans_magnitudes(values: Floats) -> bool:
    positive = values[values > 0]
    return bool(len(positive) and not np.any(values < 0) and positive.max() / _LOG_FROM >= positive.min())


def _stretches(part: Part, steps: Floats, pair: Pair) -> list[tuple[float, float, str]]:
    """Each reaches halfway to the steps beside it, so that a lead of one step shows."""
    edges = np.concatenate([steps[:1], (steps[1:] + steps[:-1]) / 2, steps[-1:]])
    return [
        (edges[steps.searchsorted(lead.start)], edges[steps.searchsorted(lead.end) + 1], ahead(lead, part))
        for lead in pair.leads
    ]
