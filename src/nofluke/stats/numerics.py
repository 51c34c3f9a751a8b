"""Arithmetic that holds at any scale, and the tails of the usual distributions."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import scipy  # which loads `special` on first use
from numpy.typing import ArrayLike

from nofluke.stats.results import Alternative, Array, Values

# How far a decimal value may be off, relative to its size, after parsing and a few operations.
ROUND_OFF = 4 * np.finfo(float).eps
LONG_ROW = 4096
_CELLS_IN_CACHE = 2**16

# glibc returns freed arrays to the system, and faults their pages in again, until it has seen a larger one
# freed (mallopt(3), M_MMAP_THRESHOLD). That would double the time of work done in many small arrays.
np.empty(2**21)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def quiet(function: _Function) -> _Function:
    """Undefined results become NaN without a warning."""
    return np.errstate(all="ignore")(function)


def ratio(top: Values, bottom: Values) -> Values:
    """A signal over its noise. Without noise, no signal gives 0 and any other is undefined."""
    return np.where(bottom == 0, np.where(top == 0, 0.0, np.nan), np.divide(top, bottom))[()]


def unit(x: Array, axis: int | tuple[int, ...] = -1) -> Array:
    """A power of two near the largest magnitude. Dividing by it is exact and makes squares safe."""
    return np.ldexp(0.5, np.frexp(np.abs(x).max(axis, keepdims=True))[1])


@quiet
def norm(x: Array) -> Values:
    """The root of the sum of squares along the last axis."""
    squares = np.vecdot(x, x)
    if ((squares > 1e-280) & (squares < 1e280)).all():
        return np.sqrt(squares)
    scale = unit(x)
    scaled = x / scale
    return np.sqrt(np.vecdot(scaled, scaled)) * scale[..., 0]


@quiet
def centred(x: Array) -> tuple[Array, Values]:
    """Deviations from the mean, exactly 0 for equal values, and the mean less the first value."""
    deviations = x - x[..., :1]
    shift = (deviations / x.shape[-1]).sum(-1)
    deviations -= shift[..., None]
    return deviations, shift


@quiet
def mean_sd(x: ArrayLike) -> tuple[Values, Values]:
    """The mean and the sample standard deviation along the last axis."""
    x = np.asarray(x, dtype=float)
    deviations, shift = centred(x)
    mean = x[..., 0] + shift
    if not np.isfinite(mean).all():
        mean = np.where(np.isfinite(mean), mean, (x / x.shape[-1]).sum(-1))[()]
    return mean, norm(deviations) / np.sqrt(x.shape[-1] - 1)


@quiet
def quantiles(ordered: Array, sizes: Array, shares: Array) -> Array:
    """Interpolated quantiles of the first `sizes` values of each sorted row, also beside infinite ones."""
    places = (np.maximum(sizes, 1) - 1)[..., None] * shares
    below, above = gather(ordered, np.floor(places).astype(int)), gather(ordered, np.ceil(places).astype(int))
    between = below * (1 - places % 1) + above * (places % 1)
    return np.where((below == above) | np.isnan(between), below, between)


@quiet
def subtract(x: Array, y: Array) -> tuple[Array, Array]:
    """x - y, and the slack of each difference: the round-off that its operands may carry.

    A difference within its slack is 0, and so is that of two like infinities.
    """
    difference = x - y
    slack = np.maximum(np.abs(x), np.abs(y))
    slack *= ROUND_OFF
    infinite = np.isinf(slack)
    if infinite.any():
        slack[infinite] = 0
        difference[x == y] = 0
    zero = np.abs(difference) <= slack
    difference[zero] = slack[zero] = 0
    return difference, slack


@quiet
def differences(x: ArrayLike, y: ArrayLike) -> Array:
    """x - y, in which sizes that are equal as decimals are equal: 1.6 - 1.5 and 35.4 - 35.3."""
    difference, slack = subtract(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    size = np.abs(difference)
    order = sort_order(size)
    ordered = gather(size, order)
    starts = run_starts(ordered, gather(slack, order))
    return np.copysign(scatter(np.maximum.accumulate(np.where(starts, ordered, 0), -1), order), difference)


def ascending(x: Array) -> Array:
    """`np.sort`, except that long rows which are in order already are returned as they are."""
    return x if x.shape[-1] > LONG_ROW and (x[..., 1:] >= x[..., :-1]).all() else np.sort(x)


def sort_order(x: Array) -> Array:
    """`argsort`. A long row that is a few sorted stretches, or mostly one value, is merged instead."""
    if x.shape[-1] <= LONG_ROW:
        return x.argsort(-1)
    probe = np.sort(x[..., :: x.shape[-1] // 64], -1)
    turns = min(np.count_nonzero(x[..., 1:] < x[..., :-1]), np.count_nonzero(x[..., 1:] > x[..., :-1]))
    merge = turns * x.shape[-1] <= 16 * x.size or np.mean(probe == probe[..., 32:33]) > 0.7
    return x.argsort(-1, kind="stable" if merge else None)


def row_offsets(x: Array) -> Array:
    return np.arange(0, x.size, x.shape[-1]).reshape(*x.shape[:-1], 1)


def gather(x: Array, index: Array) -> Array:
    """`take_along_axis` on the last axis, at half its cost."""
    return x.take(index if x.size == x.shape[-1] else index + row_offsets(x))


def scatter(ordered: Array, order: Array) -> Array:
    """Undo `gather(x, order)`."""
    x: Array = np.empty(order.shape)
    x.reshape(-1)[order if x.size == x.shape[-1] else order + row_offsets(x)] = ordered
    return x


@quiet
def run_starts(ordered: Array, slack: Array | None = None) -> Array:
    """Where sorted values differ from the one before, by more than their slack."""
    starts = np.empty(ordered.shape, dtype=bool)
    values, flags = ordered.reshape(-1), starts.reshape(-1)
    if slack is None:
        np.not_equal(values[1:], values[:-1], out=flags[1:])
    else:
        slack = slack.reshape(-1)
        np.greater(values[1:] - values[:-1], slack[1:] + slack[:-1], out=flags[1:])
    starts[..., 0] = True
    return starts


def chunks(rows: int, width: int) -> Iterator[slice]:
    """Slices of `rows` rows, each few enough to stay in the processor's cache."""
    step = max(1, _CELLS_IN_CACHE // width)
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def in_chunks(function: Callable[..., tuple[Array, ...]], *arrays: Array) -> tuple[Values, ...]:
    """Apply a function of (rows, runs) arrays, which returns values per row, over any leading axes."""
    shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays))
    if not shape:
        return tuple(value[0] for value in function(*(array[None] for array in arrays)))
    flat = [np.broadcast_to(a, (*shape, a.shape[-1])).reshape(-1, a.shape[-1]) for a in arrays]
    width = sum(array.shape[-1] for array in flat)
    parts = [function(*(array[rows] for array in flat)) for rows in chunks(len(flat[0]), width)]
    return tuple(
        np.concatenate(column).reshape(shape + column[0].shape[1:]) for column in zip(*parts, strict=True)
    )


def directed(statistic: Values, alternative: Alternative) -> Values:
    """The statistic turned so that large values speak for the alternative."""
    if alternative == "two-sided":
        return np.abs(statistic)
    if alternative in ("less", "greater"):
        return statistic if alternative == "greater" else -statistic
    raise ValueError(f"alternative must be 'two-sided', 'less' or 'greater', not {alternative!r}")


def sides(alternative: Alternative) -> int:
    return 2 if alternative == "two-sided" else 1


def tail_area(conf_level: float, alternative: Alternative = "two-sided") -> float:
    """The chance that an interval misses on one side."""
    if not 0 < conf_level < 1:
        raise ValueError(f"conf_level must lie between 0 and 1, not {conf_level}")
    return (1 - conf_level) / sides(alternative)


def interval(estimate: Values, half: Values, alternative: Alternative = "two-sided") -> tuple[Values, Values]:
    low = estimate - (np.inf if alternative == "less" else half)
    return low, estimate + (np.inf if alternative == "greater" else half)


def normal_sf(z: Values) -> Values:
    return scipy.special.ndtr(-z)


def normal_isf(p: Values) -> Values:
    return -scipy.special.ndtri(p)


def normal_pvalue(z: Values, alternative: Alternative = "two-sided") -> Values:
    return sides(alternative) * normal_sf(directed(z, alternative))


def t_sf(t: Values, df: Values) -> Values:
    return scipy.special.stdtr(df, -t)


def t_isf(p: Values, df: Values) -> Values:
    return -scipy.special.stdtrit(df, p)


def t_pvalue(t: Values, df: Values, alternative: Alternative = "two-sided") -> Values:
    return sides(alternative) * t_sf(directed(t, alternative), df)


def f_sf(f: Values, df1: Values, df2: Values) -> Values:
    return scipy.special.fdtrc(df1, df2, f)


def f_isf(p: Values, df1: Values, df2: Values) -> Values:
    return 1 / scipy.special.fdtri(df2, df1, p)


def chi2_sf(x: Values, df: Values) -> Values:
    return scipy.special.chdtrc(df, x)


@quiet
def find_root(
    function: Callable[[Array], Array], low: Values, high: Values, tolerance: float = 1e-11
) -> Array:
    """Where a monotone function is within `tolerance` of 0, for many brackets at once.

    This is false position with Anderson and Björck's weights, kept above 1/2 for flat stretches.
    """
    old, new = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    at_old, at_new = function(old), function(new)
    for _ in range(100):
        step = at_new * (new - old) / (at_new - at_old)
        moving = (np.abs(at_new) > tolerance) & np.isfinite(step) & (new - step != new)
        if not moving.any():
            break
        guess = np.where(moving, new - step, new)
        at_guess = function(guess)
        crossed = at_guess * at_new < 0
        weight = 1 - at_guess / at_new
        old = np.where(crossed, new, old)
        at_old = np.where(crossed, at_new, at_old * np.fmax(weight, 0.5))
        new, at_new = guess, at_guess
    return new
