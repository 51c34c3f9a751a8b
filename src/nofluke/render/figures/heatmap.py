"""A matrix as shaded cells, with a key."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from nofluke.model.experiment import Floats
from nofluke.render.figures import fonts
from nofluke.render.figures.panel import TICK_ROOM, Categories, Panel
from nofluke.render.figures.scale import Scale, floats
from nofluke.render.figures.style import INK
from nofluke.report.plots import Axis, HeatMap

_KEY_GAP, _KEY_WIDTH, _KEY_HEIGHT = 7.0, 6.0, 110.0
_SMALLEST_TYPE = 4.5
# Yellow, grey, blue. It darkens all the way, so that its two ends differ in greyscale too.
_DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#ffe89a", "#a9adb3", "#0a3f78"])
_MOST_VECTOR_CELLS = 4000  # more are drawn as an image


class HeatPanel(Panel[HeatMap]):
    def prepare(self) -> None:
        plot = self.plot
        self._values = floats(plot.values).reshape(len(plot.rows), len(plot.columns))
        self._scale = Scale(Axis(limits=_limits(self._values, plot.centre)), [self._values])
        self.names = self.wrapped_names(plot.rows)
        rows, columns = max(1, len(plot.rows)), max(1, len(plot.columns))
        self.height = min(480, max(50, rows * max(self.tallest(self.names) + 1, min(20, 300 / rows))))
        marks = [fonts.drawable(mark) for row in plot.marks for mark in row]
        self.least_width = min(330, max(70, columns * max(self.widest(marks) + 4, 14)))
        self._key_height = min(self.height, _KEY_HEIGHT)
        self._ticks = self.y_ticks(self._scale, self._key_height)
        self._label = fonts.wrapped(plot.label, max(self._key_height, min(self.height, 160)), self.size)
        ticks = self.widest([label for _, label in self._ticks])
        self.right = _KEY_GAP + _KEY_WIDTH + TICK_ROOM + ticks + fonts.height(self._label, self.size) + 6

    def under_axes(self, width: float) -> float:
        return TICK_ROOM + Categories(self.plot.columns, width, self.size).depth

    def draw_data(self, ax: Axes, width: float, height: float) -> None:
        rows, columns = self._values.shape
        ax.set(xlim=(-0.5, max(1, columns) - 0.5), ylim=(max(1, rows) - 0.5, -0.5), yticks=[])
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0, pad=3)
        names = Categories(self.plot.columns, width, self.size)
        self.set_ticks(ax, "x", names.places, names.labels, rotation=names.rotation)
        if not self._values.size:
            return
        colours = self._colours(self._scale.fraction(self._values))
        if self._values.size > _MOST_VECTOR_CELLS:
            ax.imshow(colours, aspect="auto", interpolation="nearest")
        else:
            edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
            ax.pcolormesh(*edges, colours, edgecolor="white", linewidth=0.5, antialiased=True)
            self._write_marks(ax, colours, width / columns, height / rows)
        self._draw_key(ax, width, height)

    def draw_left_labels(self, ax: Axes, height: float) -> None:
        stride = max(1, math.ceil(0.88 * self.tallest(self.names) * len(self.names) / height))
        self.set_ticks(ax, "y", range(0, len(self.names), stride), self.names[::stride], va="center")

    def _colours(self, fractions: Floats) -> Floats:
        """The palest shade is not white, which stands for no value."""
        if self.plot.centre is None:
            return colormaps["Blues"](0.08 + 0.87 * fractions)
        return _DIVERGING(fractions)

    def _write_marks(self, ax: Axes, colours: Floats, wide: float, tall: float) -> None:
        rows = enumerate(self.plot.marks)
        texts = {(i, j): fonts.drawable(mark) for i, row in rows for j, mark in enumerate(row) if mark}
        size = min(
            self.size, tall / 1.1, self.size * (wide - 1.5) / max(1, self.widest(list(texts.values())))
        )
        dark = colours[..., :3] @ (0.3, 0.59, 0.11) < 0.55 * colours[..., 3]
        for (row, column), text in texts.items() if size >= _SMALLEST_TYPE else ():
            self.write(
                ax, column, row, text, size=size, ha="center", color="white" if dark[row, column] else INK
            )

    def _draw_key(self, ax: Axes, width: float, height: float) -> None:
        share = min(1, self._key_height / height)
        key = ax.inset_axes((1 + _KEY_GAP / width, (1 - share) / 2, _KEY_WIDTH / width, share))
        edges = np.linspace(0, 1, 65)
        key.pcolormesh(
            [0, 1], self._scale.at(edges), self._colours(edges[1:, None]), edgecolor="face", lw=0.2
        )
        key.set_xticks([])
        key.spines[:].set_visible(False)
        key.yaxis.tick_right()
        self.set_scale(key, "y", self._scale, self._ticks)
        key.yaxis.set_label_position("right")
        key.set_ylabel(self._label, labelpad=3, color=INK, **fonts.font(self._label, self.size))


def _limits(values: Floats, centre: float | None) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    if centre is None:
        return (low, high) if low < high else (min(0, low), max(0, high) or float(low == 0))
    reach = max(high - centre, centre - low) or 1.0
    return centre - reach, centre + reach
