"""The figures of an evaluation."""

import numpy as np

from nofluke.analysis.evaluate.result import Evaluation
from nofluke.report.compose.shared import confidence
from nofluke.report.document import Block, Figure
from nofluke.report.plots import Axis, BarPlot, Bars, IntervalPlot, Series, XYPlot
from nofluke.wording import Lang, say, say_plain

_MOST_ROWS = 35


def ranking(result: Evaluation, lang: Lang) -> list[Block]:
    top = slice(_MOST_ROWS)
    names = result.systems[top]
    scores = BarPlot(names, [Bars("", result.scores[top])], _axis("score", lang))
    blocks: list[Block] = [Figure("scores", say("evaluate.figure.scores", lang, count=len(names)), [scores])]
    panels = [
        IntervalPlot(
            names,
            result.ranks[top],
            spread.low[top],
            spread.high[top],
            _axis("rank", lang),
            title=say_plain(f"evaluate.column.{kind}", lang),
        )
        for kind, spread in result.spreads.items()
    ]
    caption = say("evaluate.figure.rank_intervals", lang, level=confidence(result.options.alpha))
    return [*blocks, Figure("rank_intervals", caption, panels)] if panels else blocks


def weights(result: Evaluation, lang: Lang) -> list[Block]:
    if result.weights is None:
        return []
    order, names = np.argsort(-np.abs(result.weights), kind="stable")[:_MOST_ROWS], result.kept
    plot = BarPlot(
        [names[index] for index in order], [Bars("", result.weights[order])], _axis("weight", lang)
    )
    return [Figure("weights", say("evaluate.figure.weights", lang, count=len(order)), [plot])]


def components(result: Evaluation, lang: Lang) -> list[Block]:
    if not (spectrum := result.spectrum):
        return []
    values, cut = spectrum.eigenvalues, spectrum.retained + 0.5
    numbers = np.arange(1, len(values) + 1)
    across = _axis("component", lang)
    if len(values) <= _MOST_ROWS:  # a scale would have ticks between the components
        across = Axis(across.label, ticks=[str(number) for number in numbers])
        numbers, cut = numbers - 1, cut - 1
    series = [
        Series("", numbers, values, "line_points" if len(values) <= _MOST_ROWS else "line"),
        Series("", [cut, cut], [0, values[0]], "guide"),
    ]
    plot = XYPlot(series, across, _axis("eigenvalue", lang))
    return [Figure("scree", say("evaluate.figure.scree", lang), [plot])]


def _axis(name: str, lang: Lang) -> Axis:
    return Axis(say_plain(f"evaluate.column.{name}", lang))
