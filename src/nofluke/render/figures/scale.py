"""A numeric axis for any data: zeros on a log scale, infinities, 1e±300, or nothing at all."""

import math
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import count, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nofluke.model.experiment import Floats
from nofluke.report.plots import Axis

Tick = tuple[float, str]
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PADDING = 0.05  # beside the data, as a share of its span
_TO_INFINITY = 0.2  # from the data to the mark ∞, likewise
_ORDINARY = 1e100  # beyond this, matplotlib's own arithmetic overflows or collapses


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=float)


class Scale:
    """Values are first straightened: divided by a power of ten, or taken to their logarithm."""

    def __init__(self, axis: Axis, data: Iterable[ArrayLike | None]) -> None:
        values = np.concatenate([[], *(floats(part).ravel() for part in data if part is not None)])
        limits = floats(axis.limits or ())
        fixed = len(limits) == 2 and np.isfinite(limits).all() and limits[0] != limits[1]
        finite = limits if fixed else values[np.isfinite(values)]
        sizes = np.abs(finite[finite != 0])
        smallest, largest = (sizes.min(), sizes.max()) if sizes.size else (1.0, 1.0)
        self._log = axis.log and sizes.size > 0
        self._through_zero = self._log and finite.min() <= 0
        self._power = max(-307, math.floor(math.log10(smallest if self._log else largest)))
        self._zero_gap = max(1.0, 0.15 * (math.log10(largest) - self._power))  # decades from 0 to 10**power
        # Ordinary data keeps its own coordinates, so that users can add to the axes.
        self._native = largest < _ORDINARY and 10.0**self._power > 1 / _ORDINARY

        ends = self._straight(
            limits if fixed else floats([finite.min(), finite.max()] if finite.size else [0, 1])
        )
        low, high = map(float, ends)
        if abs(high - low) <= 1e-12 * max(abs(low), abs(high)):
            low, high = low - 0.5, high + 0.5
        padding, beyond = (0, 0) if fixed else (_PADDING * (high - low), _TO_INFINITY * (high - low))
        self._finite = sorted((low - padding, high + padding))
        below, above = (not fixed and bool((values == end).any()) for end in (-np.inf, np.inf))
        self._infinities = low - beyond * below, high + beyond * above
        self._ends = self._infinities[0] - padding, self._infinities[1] + padding
        marks = [(-np.inf, "−∞", below), (np.inf, "∞", above), (0.0, "0", self._through_zero)]
        self._landmarks = [(value, label) for value, label, wanted in marks if wanted]

    def place(self, values: ArrayLike) -> Floats:
        """Coordinates on the axes."""
        return self.at(self.fraction(values)) if self._needs_moving(values) else floats(values)

    def fraction(self, values: ArrayLike) -> Floats:
        """How far along the axis the values lie, from 0 to 1."""
        straight = self._straight(floats(values))
        straight = np.nan_to_num(straight, nan=np.nan, neginf=self._infinities[0], posinf=self._infinities[1])
        return (straight - self._ends[0]) / (self._ends[1] - self._ends[0])

    def at(self, fractions: ArrayLike) -> Floats:
        """The coordinates of points given as fractions."""
        straight = self._ends[0] + floats(fractions) * (self._ends[1] - self._ends[0])
        return self._bent(straight) if self._native else straight

    def apply(self, ax: Axes, which: str) -> None:
        if self._native and self._through_zero:
            getattr(ax, f"set_{which}scale")("function", functions=(self._straight, self._bent))
        elif self._native and self._log:
            getattr(ax, f"set_{which}scale")("log")
        getattr(ax, f"{which}axis").minorticks_off()
        getattr(ax, f"set_{which}lim")(*self.at([0, 1]))

    def ticks(self, length: float, extent: Callable[[str], float], spacing: float) -> list[Tick]:
        """The finest round values that stand `spacing` apart and whose labels do not touch."""

        def apart(one: Tick, other: Tick) -> bool:
            distance = length * abs(float(np.diff(self.fraction([one[0], other[0]]))[0]))
            return distance >= max((extent(one[1]) + extent(other[1])) / 2 + 4, spacing)

        def usable(tick: Tick) -> bool:
            along = length * float(self.fraction(tick[0]))
            overhang = extent(tick[1]) / 2 - min(along, length - along)
            return overhang <= 8 and all(apart(tick, landmark) for landmark in self._landmarks)

        finer: list[Tick] = []
        for candidates in self._round_values(length / spacing):
            ticks = list(filter(usable, candidates))
            if len(ticks) < 2 <= len(finer):
                return self._landmarks + ([finer[0], finer[-1]] if apart(finer[0], finer[-1]) else finer[:1])
            if all(apart(*pair) for pair in pairwise(ticks)):
                break
            finer = ticks
        return self._landmarks + ticks

    def _needs_moving(self, values: ArrayLike) -> bool:
        return not self._native or bool(np.isinf(floats(values)).any())

    def _straight(self, values: Any) -> Floats:
        with np.errstate(all="ignore"):
            if not self._log:
                return values / 10.0**self._power
            decades = np.log10(np.abs(values)) - self._power
            if not self._through_zero:
                return np.where(values <= 0, -np.inf, decades)
            return np.sign(values) * np.where(
                decades < 0, 10**decades * self._zero_gap, decades + self._zero_gap
            )

    def _bent(self, straight: Any) -> Floats:
        with np.errstate(all="ignore"):
            if not self._log:
                return straight * 10.0**self._power
            if not self._through_zero:
                return 10.0 ** (straight + self._power)
            decades = np.abs(straight) - self._zero_gap
            linear = straight / self._zero_gap * 10.0**self._power
            return np.where(decades < 0, linear, np.sign(straight) * 10.0 ** (decades + self._power))

    def _round_values(self, most: float) -> Iterator[list[Tick]]:
        """Ever coarser sets of ticks, the first with about `most` of them."""
        largest = np.finfo(float).max
        low, high = (
            Decimal(end) for end in np.clip(self._bent(floats(self._finite)), -largest, largest).tolist()
        )
        span = self._finite[1] - self._finite[0]
        if not self._log or (span < 1 and not self._through_zero):
            for step in _steps((high - low) / Decimal(most + 1)):
                yield _labelled([k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)])
        powers = range(self._power - (0 if self._through_zero else 40), max(-low, high).adjusted() + 1)
        if span < 2.5 and not self._through_zero:
            rounded = (Decimal(digit).scaleb(power) for power in powers for digit in (1, 2, 5))
            yield [tick for value in rounded if low <= value <= high for tick in _labelled([value])]
        for step in _steps(Decimal(max(1, span / (most + 1)))):
            decades = [(sign, power) for sign in (-1, 1) for power in powers[::sign] if power % step == 0]
            yield [
                (sign * 10.0**power, "−" * (sign < 0) + _power_of_ten(power))
                for sign, power in decades
                if low <= Decimal(sign).scaleb(power) <= high
            ]


def _steps(least: Decimal) -> Iterator[Decimal]:
    """1, 2, 5, 10, 20 and so on, from `least` upwards."""
    steps = (Decimal(digit).scaleb(power) for power in count(least.adjusted()) for digit in (1, 2, 5))
    return (step for step in steps if step >= least)


def _labelled(values: list[Decimal]) -> list[Tick]:
    power = max((value.adjusted() for value in values if value), default=0)
    all_round = all(len(value.normalize().as_tuple().digits) == 1 for value in values)

    def label(value: Decimal) -> str:
        if not value or -4 < power < 5:
            return f"{value:f}" if value else "0"
        if not all_round:
            return f"{value.scaleb(-power):f}×{_power_of_ten(power)}"
        digit = value.scaleb(-value.adjusted())
        return {1: "", -1: "-"}.get(int(digit), f"{digit:.0f}×") + _power_of_ten(value.adjusted())

    return [(float(value), label(value).replace("-", "−")) for value in values]


def _power_of_ten(power: int) -> str:
    return "10" + str(power).translate(_RAISED)
