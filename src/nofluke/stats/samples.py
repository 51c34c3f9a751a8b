"""The forms in which array functions take their data."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.numerics import centred, norm, quiet
from nofluke.stats.results import Array, Values


class Moments(NamedTuple):
    """A sample as a paper prints it. Tests of means take one in place of the runs."""

    mean: Values
    sd: Values
    n: Values
    residue: Values = 0.0  # what rounding the mean lost, which matters under a large offset

    def minus(self, other: "Moments") -> Values:
        return (self.mean - other.mean) + (self.residue - other.residue)

    def pick(self, index: Any) -> "Moments":
        """Some of the groups on the last axis."""
        return Moments(*(field[..., index] for field in self))

    @property
    def spread(self) -> Values:
        """The root of the sum of squared deviations."""
        return np.where(self.n > 1, self.sd * np.sqrt(self.n - 1), 0.0)


Sample: TypeAlias = ArrayLike | Moments


def as_runs(x: Any, *, gaps: bool = False) -> Array:
    runs = np.asarray(x, dtype=float)
    if isinstance(x, Moments) or not runs.ndim or not runs.shape[-1]:
        raise ValueError("a sample needs at least one run, on its last axis")
    if not gaps and runs.size and np.isnan(runs.max()):
        raise ValueError("the data hold NaN; drop the missing runs first")
    return runs


def as_pair(x: Any, y: Any) -> tuple[Array, Array]:
    x, y = as_runs(x), as_runs(y)
    if x.shape[-1] != y.shape[-1]:
        raise ValueError(f"paired samples need equal lengths, not {x.shape[-1]} and {y.shape[-1]}")
    return x, y


def _listed(groups: tuple[Any, ...]) -> Any:
    """Groups come one an argument, or as one list, or as one array (..., group, run)."""
    listed = groups[0] if len(groups) == 1 else groups
    if isinstance(listed, np.ndarray):
        count = listed.shape[-2] if listed.ndim > 1 else 1
    else:
        count = len(listed) if isinstance(listed, list | tuple) else 1
    if count < 2:
        raise ValueError("give at least two groups: one an argument, a list, or an array (..., group, run)")
    return listed


def as_groups(groups: tuple[Any, ...], *, gaps: bool = False) -> list[Array]:
    """One array for each group, all with the same leading axes."""
    listed = _listed(groups)
    if isinstance(listed, np.ndarray):
        table = as_runs(listed, gaps=gaps)
        return [table[..., index, :] for index in range(table.shape[-2])]
    arrays = [as_runs(group, gaps=gaps) for group in listed]
    shapes = {array.shape[:-1] for array in arrays}
    if len(shapes) == 1:
        return arrays
    shape = np.broadcast_shapes(*shapes)
    return [np.broadcast_to(array, (*shape, array.shape[-1])) for array in arrays]


def as_table(groups: tuple[Any, ...], *, gaps: bool = False) -> Array:
    """Paired groups as an array (..., group, block)."""
    listed = _listed(groups)
    if isinstance(listed, np.ndarray):
        return as_runs(listed, gaps=gaps)
    arrays = as_groups(groups, gaps=gaps)
    if len({array.shape[-1] for array in arrays}) > 1:
        raise ValueError("paired groups need equal lengths")
    return np.stack(arrays, -2)


@lru_cache(maxsize=64)
def pair_indices(k: int, control: int | None = None) -> tuple[Array, Array]:
    """All pairs in order, or each other group against the control."""
    if control is not None and not 0 <= control < k:
        raise ValueError(f"control must be the index of one of the {k} groups, not {control!r}")
    a, b = (
        np.triu_indices(k, 1)
        if control is None
        else (np.delete(np.arange(k), control), np.full(k - 1, control))
    )
    a.flags.writeable = b.flags.writeable = False
    return a, b


@quiet
def moments(x: Sample) -> Moments:
    """The mean, standard deviation and size of each sample."""
    if isinstance(x, Moments):
        given = Moments(*(np.asarray(field, dtype=float)[()] for field in x))
        if np.any(given.sd < 0) or not np.all(given.n >= 1):
            raise ValueError("a summary needs sd >= 0 and n >= 1")
        return given
    runs = as_runs(x)
    deviations, shift = centred(runs)
    mean, n = runs[..., 0] + shift, np.float64(runs.shape[-1])
    return Moments(mean, norm(deviations) / np.sqrt(n - 1), n, (runs[..., 0] - mean) + shift)


def group_moments(groups: tuple[Any, ...]) -> Moments:
    """The moments of several groups, which lie on the last axis of each field."""
    found = moments_of_each(
        groups[0] if len(groups) == 1 and isinstance(groups[0], Moments) else _listed(groups)
    )
    if not found.mean.ndim or found.mean.shape[-1] < 2:
        raise ValueError("give at least two groups")
    return found


def moments_of_each(listed: Any) -> Moments:
    """Of a list of any number of groups, or an array (..., group, run)."""
    if not isinstance(listed, np.ndarray | Moments):
        shapes = {group.shape if isinstance(group, np.ndarray) else None for group in listed}
        if len(shapes) > 1 or None in shapes:
            fields = zip(*map(moments, listed), strict=True)
            return Moments(*(np.stack(np.broadcast_arrays(*field), -1) for field in fields))
        listed = np.stack(listed, -2)
    mean, sd, n, residue = moments(listed)
    each = np.zeros(mean.shape[-1:])
    return Moments(mean, sd + each, n + each, residue + each)
