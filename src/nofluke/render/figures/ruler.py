"""Names hanging from one scale, with bars across those that were not shown to differ."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from nofluke.model.experiment import Floats
from nofluke.render.figures import fonts
from nofluke.render.figures.marks import dots, segments
from nofluke.render.figures.panel import TICK_ROOM, Panel, shifted
from nofluke.render.figures.scale import Scale, floats
from nofluke.render.figures.style import COLOURS, INK, SOFT
from nofluke.report.plots import Ruler
from nofluke.wording.inline import Number, plain

_STEM_GAP = 6.0
_NAME_ROOM = 105.0  # on each side


class RulerPanel(Panel[Ruler]):
    """Heights are points below the scale. Stems are numbered from left to right."""

    def prepare(self) -> None:
        plot = self.plot
        self._positions = positions = floats(plot.positions)
        start = min(positions[np.isfinite(positions)], default=0)
        self._sticks = [(label, length) for label, length in plot.yardsticks if math.isfinite(length)]
        self._scale = Scale(plot.axis, [positions, [start + length for _, length in self._sticks]])
        along = self._scale.fraction(positions)
        self._order = [int(index) for index in np.argsort(along, kind="stable") if not np.isnan(along[index])]
        if len(self._order) > 50:
            self.size -= 1.5
        self._labels = [fonts.wrapped(plot.names[index], _NAME_ROOM, self.size) for index in self._order]
        self._values = _written(positions[self._order])
        self._half = math.ceil(len(self._order) / 2)
        stems = {index: stem for stem, index in enumerate(self._order)}
        cliques = (sorted({stems[index] for index in clique if index in stems}) for clique in plot.cliques)
        self._bars = _stacked(sorted(clique for clique in cliques if len(clique) > 1))
        self._bar_pitch = max(2.5, min(6.0, 200 / max(1, len(self._bars)), 350 / max(1, len(self._order))))
        # Under the scale, stems slant apart, so that each has its own place even where values tie.
        self._fan = min(45.0, max(9.0, 0.7 * len(self._order)))
        self._names_top = self._fan + (len(self._bars) + 0.5) * self._bar_pitch
        self._pitch = self.tallest(self._labels) + (3 if len(self._order) < 30 else 0.3)
        self._overhang = self.widest(self._values) + 5  # of the leaders past the scale, to carry the values
        self.height = self._names_top + (self._half + 0.2) * self._pitch + 2
        self.least_width = min(360, max(110 if self.setting.small else 190, 13 * len(self._order)))
        self.right = self._overhang + self.widest(self._labels[self._half :]) + 6

    def left(self, labelled: bool) -> float:
        return self._overhang + self.widest(self._labels[: self._half]) + 6

    def top(self, width: float) -> float:
        return super().top(width) + self._stick_height(len(self._sticks)) - 4

    def under_axes(self, width: float) -> float:
        return 0

    def draw_data(self, ax: Axes, width: float, height: float) -> None:
        ax.xaxis.tick_top()
        self.set_scale(ax, "x", self._scale, self._scale.ticks(width, lambda text: self.widest([text]), 18))
        ax.set(ylim=(self.height, 0), yticks=[])
        for side, spine in ax.spines.items():
            spine.set_visible(side == "top")
        paper: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "clip_on": False}
        true = self._scale.fraction(self._positions[self._order])
        stems = spread(true, min(_STEM_GAP / width, 1 / max(1, len(true))))
        self._draw_names(ax, true, stems, width, paper)
        self._draw_bars(ax, stems, paper)
        self._draw_heading(ax, width)

    def _draw_names(self, ax: Axes, true: Floats, stems: Floats, width: float, paper: dict[str, Any]) -> None:
        order = np.arange(len(stems))
        on_left = order < self._half
        levels = self._names_top + (np.where(on_left, order, order[::-1]) + 0.7) * self._pitch
        ends = np.where(on_left, 0, 1) + np.where(on_left, -1, 1) * self._overhang / width
        thin = {"color": SOFT, "linewidth": 0.55, **paper}
        segments(ax, true, 0, stems, self._fan * 0.7, **thin)
        segments(ax, stems, self._fan * 0.7, stems, levels, gid="stems", **thin)
        segments(ax, stems, levels, np.where(on_left, 0, 1), levels, **thin)
        dots(ax, true, np.zeros_like(true), color=INK, ms=2, mew=0, zorder=3, **paper)
        for name, value, end, level, left in zip(
            self._labels, self._values, ends, levels, on_left, strict=True
        ):
            inward, outward = ("left", "right") if left else ("right", "left")
            beside = shifted(ax, paper["transform"], -2 if left else 2, 0)
            self.write(ax, end, level, name, ha=outward, va="center", transform=beside)
            within = shifted(ax, paper["transform"], 2 if left else -2, 0)
            self.write(ax, end, level, value, ha=inward, va="center", color=SOFT, transform=within)

    def _draw_bars(self, ax: Axes, stems: Floats, paper: dict[str, Any]) -> None:
        weight = self._bar_pitch / 6
        solid: list[tuple[float, ...]] = []
        passing: list[tuple[float, ...]] = []
        members = []
        for row, cliques in enumerate(self._bars):
            level = self._fan + (row + 0.5) * self._bar_pitch
            for clique in cliques:
                members += [(stems[stem], level) for stem in clique]
                for one, other in pairwise(clique):
                    (solid if other == one + 1 else passing).append((stems[one], level, stems[other], level))
        style = {"color": COLOURS[0], **paper}
        segments(ax, *np.reshape(solid, (-1, 4)).T, linewidth=2 * weight, gid="joins", **style)
        segments(ax, *np.reshape(passing, (-1, 4)).T, linewidth=0.45, dashes=(2, 3), gid="passes", **style)
        dots(ax, *np.reshape(members, (-1, 2)).T, ms=3.8 * weight, mew=0, **style)

    def _stick_height(self, index: float) -> float:
        label = 1.25 * self.size + 2 if self.plot.axis.label else 0
        return TICK_ROOM + 1.25 * self.size + label + 4 + index * (1.25 * self.size + 6)

    def _draw_heading(self, ax: Axes, width: float) -> None:
        above = shifted(ax, ax.transAxes, 0, TICK_ROOM + 1.25 * self.size + 1)
        self.write(
            ax, 0.5, 1, fonts.drawable(self.plot.axis.label), ha="center", va="bottom", transform=above
        )
        for index, (label, length) in enumerate(self._sticks):
            share = abs(float(np.diff(self._scale.fraction([0, length]))[0]))
            start = min(0, (1 - share) / 2)
            lifted = shifted(ax, ax.transAxes, 0, self._stick_height(index))
            segments(
                ax, start, 1, start + share, 1, color=INK, marker="|", ms=4, transform=lifted, clip_on=False
            )
            self.write(ax, 0, 1, fonts.drawable(label), va="bottom", transform=shifted(ax, lifted, 0, 2.5))


def _written(values: Floats) -> list[str]:
    """With equal decimals, unless their size calls for powers of ten."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    decimals = 3 if largest < 1 else 2
    numbers = (
        Number(value, decimals, "fixed") if 0.05 <= largest < 1e4 else Number(value, 3) for value in values
    )
    return [plain(number).replace("-", "−") for number in numbers]


def spread(places: Floats, gap: float) -> Floats:
    """Sorted places between 0 and 1, moved apart until they stand `gap` from each other."""
    steps = gap * np.arange(len(places))
    packed = places - steps
    level = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return np.clip(level, 0, 1 - steps.max(initial=0)) + steps


def _stacked(cliques: Sequence[list[int]]) -> list[list[list[int]]]:
    """Rows of bars. Two share a row only with a stem between them, so that they never read as one."""
    rows: list[list[list[int]]] = []
    for clique in cliques:
        free = next((row for row in rows if row[-1][-1] + 1 < clique[0]), None)
        if free is None:
            rows.append([clique])
        else:
            free.append(clique)
    return rows
