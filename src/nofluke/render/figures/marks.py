"""Many marks as one artist, which is much faster than one each."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from nofluke.model.experiment import Floats
from nofluke.render.figures.scale import floats


def segments(ax: Axes, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **style: Any) -> None:
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, np.nan)
    x, y = np.stack([x0, x1, gap], -1).ravel(), np.stack([y0, y1, gap], -1).ravel()
    ax.add_artist(Line2D(x, y, solid_capstyle="butt", **style))


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    ax.add_artist(Line2D(floats(x), floats(y), **{"linestyle": "none", "marker": "o", **style}))


def rectangles(ax: Axes, x0: Floats, y0: Floats, x1: Floats, y1: Floats, **style: Any) -> None:
    corners = np.stack([np.stack([x0, x1, x1, x0], -1), np.stack([y0, y0, y1, y1], -1)], -1)
    drawn = corners[np.isfinite(corners).all(axis=(1, 2))]
    ax.add_collection(PolyCollection(list(drawn), **style), autolim=False)
