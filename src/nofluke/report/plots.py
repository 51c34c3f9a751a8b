"""What a figure shows, as data. All labels are literal text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Axis:
    label: str = ""
    log: bool = False  # zeros stay visible: the scale is linear next to them
    ticks: Sequence[str] = ()  # on a horizontal axis, names for the positions 0, 1, 2, ...
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Series:
    """Series of one name look alike in all panels of a figure. One without a name is not in the legend."""

    name: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "step", "points", "line_points", "guide"] = "line"
    low: ArrayLike | None = None  # a band around lines, error bars on points
    high: ArrayLike | None = None
    labels: Sequence[str] = ()  # written beside the points


@dataclass(frozen=True)
class Strip:
    """A thin row under a plot. Each stretch is (from, to, name), drawn like the series of that name."""

    label: str
    stretches: Sequence[tuple[float, float, str]]


@dataclass(frozen=True)
class XYPlot:
    series: Sequence[Series]
    x: Axis
    y: Axis
    strips: Sequence[Strip] = ()
    title: str = ""


@dataclass(frozen=True)
class BoxPlot:
    """Boxes with the points over them."""

    names: Sequence[str]
    samples: Sequence[ArrayLike]
    axis: Axis
    letters: Sequence[str] = ()
    title: str = ""


@dataclass(frozen=True)
class IntervalPlot:
    """One row per name, the first at the top."""

    names: Sequence[str]
    estimates: ArrayLike
    low: ArrayLike
    high: ArrayLike
    axis: Axis
    reference: float | None = None  # a vertical line
    margin: float | None = None  # a band this far to each side of the reference
    emphasised: Sequence[bool] = ()
    title: str = ""


@dataclass(frozen=True)
class Bars:
    name: str
    values: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None


@dataclass(frozen=True)
class BarPlot:
    """Horizontal bars from `base`, one row per name. Overlaid bars make a tornado plot."""

    names: Sequence[str]
    bars: Sequence[Bars]
    axis: Axis
    arrangement: Literal["grouped", "overlaid"] = "grouped"
    base: float = 0.0
    title: str = ""


@dataclass(frozen=True)
class HeatMap:
    rows: Sequence[str]
    columns: Sequence[str]
    values: ArrayLike  # (row, column); NaN is blank
    label: str
    centre: float | None = None  # the neutral value of a diverging scale
    marks: Sequence[Sequence[str]] = ()  # written in the cells
    title: str = ""


@dataclass(frozen=True)
class Ruler:
    """Names on one scale: a critical-difference diagram, or Scheffé's yardstick plot."""

    names: Sequence[str]
    positions: Sequence[float]
    axis: Axis
    # Sets of indices that a bar joins. Members are dotted, and a bar passes a non-member only as a hairline.
    cliques: Sequence[Sequence[int]] = ()
    yardsticks: Sequence[tuple[str, float]] = ()  # labelled lengths, drawn above the scale
    title: str = ""


Plot: TypeAlias = XYPlot | BoxPlot | IntervalPlot | BarPlot | HeatMap | Ruler
