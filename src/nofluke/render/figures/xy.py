"""Lines, steps and points, with their bands, labels and strips."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from nofluke.model.experiment import Floats
from nofluke.render.figures import fonts
from nofluke.render.figures.callouts import write_callouts
from nofluke.render.figures.marks import dots, segments
from nofluke.render.figures.panel import TICK_ROOM, Categories, Panel, shifted
from nofluke.render.figures.scale import Scale, floats
from nofluke.render.figures.style import FAINT, INK, SOFT, look
from nofluke.render.figures.thinning import visible_dots, visible_vertices
from nofluke.report.plots import Axis, Series, XYPlot

_MARKERS_ON_A_LINE = 4


class XYPanel(Panel[XYPlot]):
    def prepare(self) -> None:
        plot, small = self.plot, self.setting.small
        stretches = [stretch[:2] for strip in plot.strips for stretch in strip.stretches]
        self._x = Scale(_bounded(plot.x), [*(series.x for series in plot.series), stretches])
        self._y = Scale(plot.y, [part for s in plot.series for part in (s.y, s.low, s.high)])
        self.x_label, self.y_label = plot.x.label, plot.y.label
        self.names = self.wrapped_names([strip.label for strip in plot.strips])
        self._strip_pitch = max(self.tallest(self.names) - 1, self.size)
        crowded = len(self.setting.looks) > 5 or sum(len(series.labels) for series in plot.series) > 12
        usual = (170, 135) if self.setting.alone else (110, 105)
        self.least_width, self.height = (68, 66) if small else (290, 210) if crowded else usual
        if not small:
            upright = self.tallest(self.wrapped_names(plot.x.ticks)) * len(plot.x.ticks)
            self.least_width = min(380, max(self.least_width, upright))

    def legend(self) -> Mapping[str, Artist]:
        from_strips = [Series(name, (), ()) for strip in self.plot.strips for *_, name in strip.stretches]
        by_name = {series.name: series for series in self.plot.series}
        by_name |= {series.name: series for series in from_strips if series.name not in by_name}
        return {name: Line2D([], [], **self._style(series)) for name, series in by_name.items() if name}

    def left(self, labelled: bool) -> float:
        label = fonts.height(fonts.wrapped(self.y_label, self.height + 10, self.size), self.size) + 3
        return max(super().left(labelled), self._tick_depth(self.height) + labelled * label)

    def under_axes(self, width: float) -> float:
        if len(self.plot.x.ticks):
            return self._strips_depth() + TICK_ROOM + Categories(self.plot.x.ticks, width, self.size).depth
        return self._strips_depth() + super().under_axes(width)

    def draw_data(self, ax: Axes, width: float, height: float) -> None:
        if self.names:  # first, since it resets the ticks
            ax.spines["bottom"].set_position(("outward", self._strips_depth()))
        if len(self.plot.x.ticks):
            names = Categories(self.plot.x.ticks, width, self.size)
            self._x.apply(ax, "x")
            self.set_ticks(ax, "x", names.places, names.labels, rotation=names.rotation)
        else:
            self.set_scale(ax, "x", self._x, self.x_ticks(self._x, width))
        self.set_scale(ax, "y", self._y, self.y_ticks(self._y, height))
        for index, series in enumerate(self.plot.series):
            self._draw_series(ax, series, index, width, height)
        self._draw_strips(ax, width, height)
        callouts = [
            (label, x * width, y * height)
            for series in self.plot.series
            if len(series.labels)
            for label, x, y in zip(
                series.labels, self._x.fraction(series.x), self._y.fraction(series.y), strict=True
            )
        ]
        if callouts:
            write_callouts(
                ax, callouts, self._along_lines() * (width, height), width, height, self.size - 0.5
            )

    def _along_lines(self) -> Floats:
        """Points close together on every line, as fractions of the axes."""
        points = [np.empty((0, 2))]
        for series in self.plot.series:
            x, y = np.broadcast_arrays(self._x.fraction(series.x), self._y.fraction(series.y))
            if series.style != "points" and x.size > 1:
                at, vertices = np.linspace(0, x.size - 1, 300), np.arange(x.size)
                points.append(np.c_[np.interp(at, vertices, x), np.interp(at, vertices, y)])
        return np.concatenate(points)

    def draw_left_labels(self, ax: Axes, height: float) -> None:
        if label := fonts.wrapped(self.y_label, height + 10, self.size):
            ax.set_ylabel(label, color=INK, **fonts.font(label, self.size))
            ax.yaxis.set_label_coords(0, 0.5, shifted(ax, ax.transAxes, -self._tick_depth(height) - 2, 0))
        for row, name in enumerate(self.names):
            beside = shifted(ax, ax.transAxes, -4, -self._strip_depth(row))
            self.write(ax, 0, 0, name, transform=beside, ha="right", va="center", size=self.size - 0.5)

    def _tick_depth(self, height: float) -> float:
        return TICK_ROOM + self.widest([label for _, label in self.y_ticks(self._y, height)])

    def _style(self, series: Series) -> dict[str, Any]:
        style = self.setting.looks.get(series.name, look(0))
        if series.style == "guide":
            dashes = style.dashes if series.name and style.dashes != "solid" else (0, (5, 2.5))
            return {"color": SOFT, "linewidth": 0.7, "linestyle": dashes, "zorder": 1.5}
        marked = "points" in series.style or (len(self.setting.looks) > 1 and series.name)
        return {
            "color": style.colour,
            "linestyle": "none" if series.style == "points" else style.dashes,
            "linewidth": 0.7 if self.setting.small else 1.0,
            "marker": style.marker if marked else "none",
            "markersize": 2.4 if self.setting.small else 3.6,
            "markeredgewidth": 0.3,
        }

    def _draw_series(self, ax: Axes, series: Series, index: int, width: float, height: float) -> None:
        bounded = [] if series.low is None or series.high is None else [series.low, series.high]
        x, *curves = np.broadcast_arrays(*map(floats, [series.x, series.y, *bounded]))
        along, style = self._x.fraction(x), self._style(series)
        if series.style == "points":
            kept = visible_dots(along * width, self._y.fraction(curves[0]) * height)
        else:
            kept = visible_vertices(along * width, *curves)
        x, (y, *bounds) = self._x.place(x[kept]), (self._y.place(curve[kept]) for curve in curves)
        if "points" in series.style and len(x) > 200:
            style |= {"markersize": style["markersize"] / 2, "markeredgewidth": 0, "alpha": 0.7}
        if series.style in ("line", "step") and len(x) > 1:
            # Markers tell lines apart in greyscale. They are staggered, so that equal lines all show.
            wanted = (
                np.arange(_MARKERS_ON_A_LINE) + (index + 0.5) / len(self.plot.series)
            ) / _MARKERS_ON_A_LINE
            style["markevery"] = np.abs(np.nan_to_num(along[kept]) - wanted[:, None]).argmin(1).tolist()
        if len(x) == 1 and style.get("marker") == "none":
            style["marker"] = "o"
        ax.add_artist(Line2D(x, y, drawstyle="steps-post" if series.style == "step" else "default", **style))
        if bounds and "points" in series.style:
            segments(ax, x, bounds[0], x, bounds[1], color=style["color"], linewidth=0.7, marker="_", ms=3)
        elif bounds:
            outlines = _band(x, bounds[0], bounds[1], stepped=series.style == "step")
            alpha = 0.18 if len(self.setting.looks) < 5 else 0.1
            ax.add_collection(
                PolyCollection(outlines, color=style["color"], alpha=alpha, lw=0), autolim=False
            )

    def _strip_depth(self, row: float) -> float:
        return 3 + (row + 0.5) * self._strip_pitch

    def _strips_depth(self) -> float:
        return self._strip_depth(len(self.names) - 0.5) + 1 if self.names else 0

    def _draw_strips(self, ax: Axes, width: float, height: float) -> None:
        if not self.names:
            return
        outside: dict[str, Any] = {"transform": ax.transAxes, "clip_on": False}
        levels = np.array([-self._strip_depth(row) / height for row in range(len(self.names))])
        segments(ax, 0, levels, 1, levels, color=FAINT, linewidth=0.5, **outside)
        by_name = defaultdict(list)
        for level, strip in zip(levels, self.plot.strips, strict=True):
            for start, end, name in strip.stretches:
                by_name[name].append((start, end, level))
        for name, stretches in by_name.items():
            starts, ends, level = floats(stretches).T
            starts, ends = np.clip(self._x.fraction([starts, ends]), 0, 1)
            style, least = self.setting.looks.get(name, look(0)), 0.4 / width
            segments(ax, starts - least, level, ends + least, level, color=style.colour, lw=2.4, **outside)
            marker = {"marker": style.marker, "ms": self.size * 0.55, "mfc": "white", "mew": 0.6}
            dots(ax, (starts + ends) / 2, level, color=style.colour, **marker, **outside)


def _bounded(axis: Axis) -> Axis:
    return Axis(limits=axis.limits or (-0.5, len(axis.ticks) - 0.5)) if len(axis.ticks) else axis


def _band(x: Floats, low: Floats, high: Floats, *, stepped: bool) -> list[Floats]:
    """One outline for each unbroken stretch."""
    if stepped:
        x, low, high = np.repeat(x, 2)[1:], np.repeat(low, 2)[:-1], np.repeat(high, 2)[:-1]
    known = np.flatnonzero(np.isfinite(x) & np.isfinite(low) & np.isfinite(high))
    stretches = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    return [np.c_[np.r_[x[at], x[at[::-1]]], np.r_[low[at], high[at[::-1]]]] for at in stretches if len(at)]
