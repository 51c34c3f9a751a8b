"""The figures of a sensitivity analysis."""

import numpy as np

from nofluke.analysis.sensitivity.result import Sensitivity
from nofluke.model.experiment import Floats
from nofluke.report.compose.sensitivity.prose import output_name
from nofluke.report.compose.shared import confidence
from nofluke.report.document import Figure
from nofluke.report.plots import Axis, BarPlot, Bars, Series, XYPlot
from nofluke.wording import Lang, say, say_plain

_MOST_BARS, _MOST_CURVES = 25, 12


def indices(result: Sensitivity, lang: Lang) -> list[Figure]:
    if not result.indices:
        return []
    order = _largest(result.indices[result.measure].estimate, _MOST_BARS)
    bars = [
        Bars(_label(kind, lang), found.estimate[order], found.ci_low[order], found.ci_high[order])
        for kind, found in result.indices.items()
    ]
    plot = BarPlot([result.varied[index] for index in order], bars, Axis(_label("share", lang)))
    caption = say("sensitivity.figure.indices", lang, level=confidence(result.options.alpha))
    return [Figure("index_bars", caption, [plot])]


def morris(result: Sensitivity, lang: Lang) -> list[Figure]:
    if not (found := result.morris):
        return []
    order = _largest(found.mu_star.estimate, _MOST_BARS)
    names = [result.varied[index] for index in order]
    points = Series("", found.mu_star.estimate[order], found.sigma[order], "points", labels=names)
    reach = max(found.mu_star.estimate.max(), found.sigma.max()) or 1  # both axes alike, and from 0
    x, y = (Axis(_label(name, lang), limits=(-reach / 25, 1.1 * reach)) for name in ("mu_star", "sigma"))
    plot = XYPlot([points], x, y)
    return [Figure("morris_plane", say("sensitivity.figure.morris", lang), [plot])]


def local(result: Sensitivity, lang: Lang) -> list[Figure]:
    if not (found := result.local):
        return []
    order = _largest(found.swings, _MOST_BARS)
    ends = [
        Bars(_label("low_end", lang), found.outputs[order, 0]),
        Bars(_label("high_end", lang), found.outputs[order, -1]),
    ]
    output = output_name(result, lang)
    tornado = BarPlot(
        [found.names[index] for index in order], ends, Axis(output), "overlaid", found.base_output
    )
    drawn = order[:_MOST_CURVES]
    low, high = found.outputs[drawn].min(), found.outputs[drawn].max()
    shared = Axis(output, limits=(low - (high - low) / 20, high + (high - low) / 20) if high > low else None)
    curves = [
        XYPlot([Series("", found.levels[index], found.outputs[index])], Axis(found.names[index]), shared)
        for index in drawn
    ]
    return [
        Figure("tornado", say("sensitivity.figure.tornado", lang), [tornado]),
        Figure("response_curves", say("sensitivity.figure.curves", lang), curves),
    ]


def propagation(result: Sensitivity, lang: Lang) -> list[Figure]:
    if not (spread := result.propagation):
        return []
    curve = Series("", spread.percentiles, np.linspace(0, 1, len(spread.percentiles)))
    plot = XYPlot([curve], Axis(output_name(result, lang)), Axis(_label("cumulative", lang)))
    return [Figure("output_distribution", say("sensitivity.figure.distribution", lang), [plot])]


def fit(result: Sensitivity, lang: Lang) -> list[Figure]:
    if not (surrogate := result.surrogate):
        return []
    ends = [surrogate.observed.min(), surrogate.observed.max()]
    series = [Series("", surrogate.observed, surrogate.predicted, "points"), Series("", ends, ends, "guide")]
    plot = XYPlot(series, Axis(_label("observed", lang)), Axis(_label("predicted", lang)))
    return [Figure("fit", say("sensitivity.figure.fit", lang), [plot])]


def _largest(sizes: Floats, count: int) -> np.ndarray:
    return np.argsort(-sizes, kind="stable")[:count]


def _label(name: str, lang: Lang) -> str:
    return say_plain(f"sensitivity.column.{name}", lang)
