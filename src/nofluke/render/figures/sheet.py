"""Panels arranged on sheets of a journal's widths, and sheets as image files."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np

from nofluke.model.errors import InputError
from nofluke.render.figures import fonts
from nofluke.render.figures.grid import Grid, Legend
from nofluke.render.figures.heatmap import HeatPanel
from nofluke.render.figures.panel import Panel, Setting
from nofluke.render.figures.rows import BarPanel, BoxPanel, IntervalPanel
from nofluke.render.figures.ruler import RulerPanel
from nofluke.render.figures.style import house_style, look
from nofluke.render.figures.xy import XYPanel
from nofluke.render.page import TALLEST_PICTURE
from nofluke.render.text_runs import printable
from nofluke.report import plots
from nofluke.report.document import Figure
from nofluke.wording import Lang

PANELS: dict[type, type[Panel[Any]]] = {
    plots.XYPlot: XYPanel,
    plots.BoxPlot: BoxPanel,
    plots.IntervalPlot: IntervalPanel,
    plots.BarPlot: BarPanel,
    plots.HeatMap: HeatPanel,
    plots.Ruler: RulerPanel,
}
_DPI = 300
_NO_DATES: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


class Sheet:
    """A figure, or a page's worth of a tall one. It is drawn once, whatever formats it is saved in."""

    def __init__(self, name: str, canvas: matplotlib.figure.Figure, truetype: bool) -> None:
        self.name, self.canvas = name, canvas
        self.width, self.height = map(float, canvas.get_size_inches() * 72)
        self._truetype = truetype
        self._images: dict[str, bytes] = {}

    def image(self, suffix: str) -> bytes:
        if suffix not in self._images:
            file = io.BytesIO()
            with house_style():
                # Publishers ask for TrueType (42), but fonts of other kinds can only be embedded as Type 3.
                matplotlib.rcParams["pdf.fonttype"] = 42 if self._truetype else 3
                self.canvas.savefig(file, format=suffix, dpi=_DPI, metadata=_NO_DATES[suffix])
            self._images[suffix] = file.getvalue()
        return self._images[suffix]


def sheets(figure: Figure, lang: Lang, tallest: float = TALLEST_PICTURE) -> list[Sheet]:
    with house_style():
        characters = _check_fonts(figure, lang)
        truetype = all(
            font.fname.lower().endswith(".ttf") for font in map(fonts.font_for, characters) if font
        )
        panels = _panels(figure)
        if len(panels) == 1:
            panels, columns = list(panels[0].pieces(tallest - 70)), 1
        else:
            columns = len(panels)
        names = (
            figure.name if page == 1 else f"{figure.name}-page{page}" for page in range(1, len(panels) + 1)
        )
        canvases = Grid(panels, columns).canvases(tallest) if panels else []
        return [Sheet(name, canvas, truetype) for name, canvas in zip(names, canvases, strict=False)]


def draw(figure: Figure, lang: Lang, ax: Any = None) -> matplotlib.figure.Figure:
    """The whole figure on one canvas, or on the user's axes."""
    if ax is None:
        return sheets(figure, lang, tallest=1e9)[0].canvas
    axes = list(np.ravel(ax))
    if len(axes) < len(figure.panels):
        raise InputError(
            "render.error.axes_count", name=figure.name, panels=len(figure.panels), axes=len(axes)
        )
    with house_style():
        _check_fonts(figure, lang)
        panels = _panels(figure)
        for panel, own in zip(panels, axes, strict=False):
            own.spines[["top", "right"]].set_visible(False)
            panel.draw(own)
        Legend(panels, axes[0].bbox.width * 72 / axes[0].figure.dpi).draw(axes[0], loc="best")
    return axes[0].get_figure(root=True)


def _panels(figure: Figure) -> list[Panel[Any]]:
    names = dict.fromkeys(name for plot in figure.panels for name in _series_names(plot) if name)
    small = len(figure.panels) > 4
    looks = {name: look(index) for index, name in enumerate(names)}
    setting = Setting(6 if small else 7, looks, small, alone=len(figure.panels) == 1)
    return [PANELS[type(plot)](plot, setting) for plot in figure.panels]


def _series_names(plot: plots.Plot) -> Iterator[str]:
    if isinstance(plot, plots.XYPlot):
        yield from (series.name for series in plot.series)
        yield from (name for strip in plot.strips for *_, name in strip.stretches)
    elif isinstance(plot, plots.BarPlot):
        yield from (bars.name for bars in plot.bars)


def _check_fonts(figure: Figure, lang: Lang) -> set[str]:
    """The figure's characters, after advice on any that cannot be drawn."""
    text = printable("".join(set(_texts(figure.panels))))
    fonts.advise(text, lang)
    return set(text)


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif is_dataclass(node):
        for field in fields(node):
            yield from _texts(getattr(node, field.name))
    elif isinstance(node, Sequence):
        for item in node:
            if not isinstance(item, float | int):
                yield from _texts(item)
