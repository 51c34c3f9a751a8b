"""Factors as people write them: `A=1,2,3,B=x,y`, `rate=0.1..0.9`, bare names, a count or a dict."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from nofluke.model.design import Factor, Level, as_level
from nofluke.model.errors import InputError
from nofluke.model.experiment import Floats

MAX_FACTORS = 255
MAX_LEVELS = 1000
_RANGE = re.compile(r"\s*(?:\.\.|[:：~～])\s*")


def parse_factors(
    items: Sequence[Any], counts: Sequence[int], *, usual: int | None, prefix: str = ""
) -> list[Factor]:
    """`counts` are the levels of factors that list none, or else `usual`; None leaves them continuous."""
    entries = _entries(items or [len(counts)], prefix)
    if len(counts) not in (0, 1, len(entries)):
        raise InputError("design.error.level_counts", counts=len(counts), factors=len(entries))
    sizes = counts if len(counts) == len(entries) else [counts[0] if counts else usual] * len(entries)
    return [
        _factor(name, levels, size, tuple_is_range=usual is None)
        for (name, levels), size in zip(entries, sizes, strict=True)
    ]


def spaced(low: float, high: float, count: int) -> tuple[Level, ...]:
    return tidy(np.linspace(low, high, count), (high - low) / (count - 1))


def tidy(values: Floats, step: float) -> tuple[Level, ...]:
    """Values rounded to within a two-thousandth of the step between them, so that they can be typed."""
    decimals = 3 - math.floor(math.log10(step))
    return tuple(_plain(round(value, decimals)) for value in values.tolist())


def _entries(items: Sequence[Any], prefix: str) -> list[tuple[str, Any]]:
    """Each factor's name and what was said of its levels."""
    if len(items) == 1 and str(items[0]).isdecimal():
        count = int(items[0])
        _check_count(count)
        letters = not prefix and count <= 26
        return [(chr(65 + i) if letters else f"{prefix or 'X'}{i + 1}", []) for i in range(count)]
    entries: list[tuple[str, Any]] = []
    for item in items:
        if isinstance(item, tuple | list) and len(item) == 2:
            entries.append((str(item[0]).strip(), item[1]))
            continue
        for piece in filter(str.strip, re.split("[;；]", str(item))):
            name, equals, levels = piece.replace("＝", "=").partition("=")
            if equals:
                entries.append((name.strip(), levels.split(",")))
            elif entries and entries[-1][1] and ".." not in str(entries[-1][1][0]):
                entries[-1][1].append(piece)
            else:
                entries.append((name.strip(), []))
    _check_count(len(entries))
    return entries


def _check_count(count: int) -> None:
    if count == 0:
        raise InputError("design.error.no_factors")
    if count > MAX_FACTORS:
        raise InputError("design.error.too_many_factors", count=count, limit=MAX_FACTORS)


def _factor(name: str, given: Any, count: int | None, tuple_is_range: bool) -> Factor:
    listed = given.split(",") if isinstance(given, str) else given
    if isinstance(listed, range):
        _check_levels(name, len(listed))
    levels = [_level(level) for level in (listed if isinstance(listed, Iterable) else [listed])]
    if not levels:
        levels = [count or "0..1"]
    if len(levels) == 1:
        return _shorthand(name, levels[0], count)
    factor = Factor(name, tuple(levels))
    if tuple_is_range and isinstance(given, tuple) and len(levels) == 2 and factor.numeric:
        return _range(name, [float(level) for level in levels], count)
    _check_levels(name, len(levels))
    if not name or "" in levels or len(set(levels)) < len(levels):
        raise InputError("design.error.bad_levels", name=name, levels=[str(level) for level in levels])
    return factor


def _shorthand(name: str, word: Level, count: int | None) -> Factor:
    """A number of levels, `low..high`, or `low:high:step`."""
    if isinstance(word, int):
        _check_levels(name, word)
        return _factor(name, range(1, word + 1), None, False)
    numbers = [_level(part) for part in _RANGE.split(str(word))]
    if len(numbers) not in (2, 3) or not Factor(name, tuple(numbers)).numeric:
        raise InputError("design.error.one_level", name=name, given=str(word))
    return _range(name, [float(number) for number in numbers], count)


def _range(name: str, numbers: Sequence[float], count: int | None) -> Factor:
    low, high, *step = numbers
    if not (name and 1e-9 * max(abs(low), 1e-290) < high - low < math.inf and all(s > 0 for s in step)):
        raise InputError("design.error.bad_range", name=name)
    if step:
        count = math.floor(min((high - low) / step[0] + 1e-9, 1e15)) + 1
        high = low + (count - 1) * step[0]
    if count is None:
        return Factor(name, (_level(low), _level(high)), continuous=True)
    _check_levels(name, count)
    return Factor(name, spaced(low, high, count))


def _check_levels(name: str, count: int) -> None:
    if not 2 <= count <= MAX_LEVELS:
        raise InputError("design.error.level_count", name=name, count=count, limit=MAX_LEVELS)


def _plain(number: float) -> Level:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _level(value: Any) -> Level:
    if isinstance(value, Real) and not isinstance(value, bool | Integral) and math.isfinite(value):
        return _plain(float(value))
    return as_level(str(value).strip())
