"""Plots with one named row each: boxes, intervals and bars. Names read level, however long they are."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray

from nofluke.model.experiment import Floats
from nofluke.render.figures.marks import dots, rectangles, segments
from nofluke.render.figures.panel import Panel, shifted
from nofluke.render.figures.scale import Scale, floats
from nofluke.render.figures.style import COLOURS, FAINT, INK, SOFT, WASH, look
from nofluke.render.figures.thinning import visible_dots
from nofluke.report.plots import BarPlot, BoxPlot, IntervalPlot

R = TypeVar("R", BoxPlot, IntervalPlot, BarPlot)
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly: jitter without chance


class RowPanel(Panel[R]):
    """Row `i` lies at height `i`, counted downwards."""

    scale: Scale
    rows: NDArray[Any]  # the numbers of those to draw

    def arrange(self, data: Sequence[ArrayLike | None], roomy: float, tight: float = 0) -> None:
        """Rows stand `roomy` apart while they are few, and never closer than `tight` or their names allow."""
        self.scale = Scale(self.plot.axis, data)
        self.x_label = self.plot.axis.label
        self.names = self.wrapped_names(self.plot.names)
        self.rows = np.arange(len(self.names))
        count = max(1, len(self.names))
        wanted = min(roomy, (70 if self.setting.small else 260) / count)
        self.pitch = max(wanted, tight, self.tallest([*self.names, "x"]) + (0 if self.setting.small else 1.5))
        self.height = self.pitch * (count + 0.2)
        self.least_width = 62 if self.setting.small else 150 if self.setting.alone else 110

    def pieces(self, tallest: float) -> Sequence[Self]:
        pieces = []
        for rows in np.array_split(self.rows, math.ceil(self.height / tallest)):
            piece = copy.copy(self)
            piece.rows, piece.height = rows, self.pitch * (max(1, len(rows)) + 0.2)
            pieces.append(piece)
        return pieces

    def draw_data(self, ax: Axes, width: float, height: float) -> None:
        self.set_scale(ax, "x", self.scale, self.x_ticks(self.scale, width))
        ax.set_ylim(self.rows.max(initial=0) + 0.6, (self.rows[0] if len(self.rows) else 0) - 0.6)
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
        ends = self.scale.at([0, 1])
        segments(ax, ends[0], self.rows, ends[1], self.rows, color=FAINT, linewidth=0.5, zorder=0.5)
        self.draw_rows(ax, width)

    def draw_rows(self, ax: Axes, width: float) -> None:
        raise NotImplementedError

    def draw_left_labels(self, ax: Axes, height: float) -> None:
        self.set_ticks(ax, "y", self.rows, [self.names[row] for row in self.rows], va="center")
        ax.tick_params(axis="y", length=0, pad=4)

    def shown(self, values: ArrayLike) -> Floats:
        return self.scale.place(floats(values)[self.rows])

    def upright(self, ax: Axes, value: float, **style: Any) -> None:
        x = self.scale.place([value])
        segments(ax, x, 0, x, 1, transform=ax.get_xaxis_transform(), linewidth=0.6, **style)


class BoxPanel(RowPanel[BoxPlot]):
    def prepare(self) -> None:
        self.arrange(self.plot.samples, roomy=24)
        self.right = max(self.right, self.widest(self.plot.letters) + 6)

    def draw_rows(self, ax: Axes, width: float) -> None:
        samples = [sample[~np.isnan(sample)] for sample in (floats(self.plot.samples[i]) for i in self.rows)]
        low, first, median, third, high = self.scale.place(np.reshape(list(map(_box, samples)), (-1, 5))).T
        rows, thin = self.rows, 0.45 if self.setting.small else 0.6
        segments(ax, [low, third], rows, [first, high], rows, color=INK, linewidth=thin, zorder=1)
        rectangles(ax, first, rows - 0.32, third, rows + 0.32, facecolor=WASH, edgecolor=INK, linewidth=thin)
        self._draw_points(ax, samples, width)
        segments(ax, median, rows - 0.32, median, rows + 0.32, color=INK, linewidth=2.2 * thin, zorder=3)
        beside = shifted(ax, ax.get_yaxis_transform(), 3, 0)
        for row in rows if len(self.plot.letters) else ():
            self.write(ax, 1, row, self.plot.letters[row], transform=beside)

    def _draw_points(self, ax: Axes, samples: list[Floats], width: float) -> None:
        values = np.concatenate([[], *samples])
        jitter = (np.arange(len(values)) * _GOLDEN % 1 - 0.5) * 0.5
        y = np.repeat(self.rows, [len(sample) for sample in samples]) + jitter
        kept = visible_dots(self.scale.fraction(values) * width, y * self.pitch)
        size = 1.2 if self.setting.small or len(kept) > 1500 else 2.2
        dots(ax, self.scale.place(values[kept]), y[kept], color=COLOURS[0], ms=size, mew=0, alpha=0.6)


def _box(sample: Floats) -> list[float]:
    """The quartiles, between whiskers that reach the last values within 1.5 boxes (Tukey)."""
    if not len(sample):
        return [np.nan] * 5
    ordered = np.sort(sample)
    at = (len(ordered) - 1) * np.array([0.25, 0.5, 0.75])
    below, above, share = ordered[np.floor(at).astype(int)], ordered[np.ceil(at).astype(int)], at % 1
    with np.errstate(all="ignore"):  # np.quantile would give NaN beside a failed run
        first, median, third = np.where(below == above, below, below * (1 - share) + above * share)
        reach = 1.5 * (third - first)
        inside = ordered[(ordered >= first - reach) & (ordered <= third + reach)]
    return [inside.min(initial=first), first, median, third, inside.max(initial=third)]


class IntervalPanel(RowPanel[IntervalPlot]):
    def prepare(self) -> None:
        plot = self.plot
        self._band = None if plot.margin is None else (plot.reference or 0) + floats([-1, 1]) * plot.margin
        self.arrange([plot.estimates, plot.low, plot.high, plot.reference, self._band], roomy=15)

    def draw_rows(self, ax: Axes, width: float) -> None:
        plot = self.plot
        if self._band is not None:
            ax.axvspan(*self.scale.place(self._band), color=WASH, linewidth=0, zorder=0)
        if plot.reference is not None:
            self.upright(ax, plot.reference, color=SOFT, dashes=(4, 3))
        estimates, low, high = map(self.shown, (plot.estimates, plot.low, plot.high))
        marked = np.asarray(plot.emphasised, bool)[self.rows] if len(plot.emphasised) else self.rows >= 0
        for chosen, colour, fill, weight in (
            (marked, COLOURS[0], COLOURS[0], 1.3),
            (~marked, SOFT, "white", 0.8),
        ):
            rows = self.rows[chosen]
            segments(ax, low[chosen], rows, high[chosen], rows, color=colour, linewidth=weight)
            dots(ax, estimates[chosen], rows, color=colour, mfc=fill, ms=3.6, mew=0.8)


class BarPanel(RowPanel[BarPlot]):
    def prepare(self) -> None:
        plot = self.plot
        self._ends = np.reshape(
            [floats(bars.values) for bars in plot.bars], (len(plot.bars), len(plot.names))
        )
        self._lanes = max(1, len(plot.bars)) if plot.arrangement == "grouped" else 1
        errors = [bound for bars in plot.bars for bound in (bars.low, bars.high)]
        self.arrange([plot.base, self._ends, *errors], roomy=8 + 7 * self._lanes, tight=5 * self._lanes)

    def legend(self) -> Mapping[str, Artist]:
        named = [bars.name for bars in self.plot.bars if bars.name]
        return {name: Patch(**self._fill(name)) for name in named} if len(self.setting.looks) > 1 else {}

    def draw_rows(self, ax: Axes, width: float) -> None:
        for index, bars in enumerate(self.plot.bars):
            half = 0.36 / self._lanes
            centres = self.rows + half * (2 * (index % self._lanes) + 1 - self._lanes)
            starts, ends = (
                self.scale.place(np.full(len(self.rows), self.plot.base)),
                self.shown(self._ends[index]),
            )
            halves = half * 0.55 ** self._covering(index)
            rectangles(ax, starts, centres - halves, ends, centres + halves, **self._fill(bars.name))
            if bars.low is not None and bars.high is not None:
                low, high = self.shown(bars.low), self.shown(bars.high)
                segments(ax, low, centres, high, centres, color=INK, linewidth=0.7, marker="|", ms=2.5)
        self.upright(ax, self.plot.base, color=INK)

    def _covering(self, index: int) -> Floats:
        """How many earlier bars each of these lies on. It is drawn thinner, so that they still show."""
        sides = np.sign(self._ends[:, self.rows] - self.plot.base)
        return (sides[:index] == sides[index]).sum(0) * float(self.plot.arrangement == "overlaid")

    def _fill(self, name: str) -> dict[str, Any]:
        style = self.setting.looks.get(name, look(0))
        return {"facecolor": style.colour, "edgecolor": "white", "linewidth": 0.3, "hatch": style.hatch}
