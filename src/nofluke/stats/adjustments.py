"""Adjusted p-values for a family of tests."""

from collections.abc import Callable
from functools import cache
from math import comb, isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.numerics import gather, quiet, scatter
from nofluke.stats.results import Array, Unsuitable

BERGMANN_HOMMEL_GROUPS = 9


@quiet
def adjust(pvalues: ArrayLike, method: str = "holm") -> Array:
    """Adjust each family of p-values on the last axis, keeping their order.

    An undefined test (NaN) stays undefined, and counts in its family as p = 1.
    `shaffer` and `bergmann_hommel` need all pairs of the groups, ordered (0, 1), (0, 2), ..., (1, 2), ...
    """
    rule = RULES.get(method.lower().replace("-", "_"))
    if rule is None:
        raise ValueError(f"unknown adjustment {method!r}; choose from {', '.join(RULES)}")
    given = np.array(pvalues, dtype=float, ndmin=1)
    if ((given < 0) | (given > 1)).any():
        raise ValueError("p-values must lie between 0 and 1")
    if not given.size:
        return given
    # No adjustment lowers a p-value; the maximum also restores NaN.
    return np.maximum(np.minimum(rule.apply(np.fmin(given, 1)), 1), given)


def _ascending(rule: Callable[[Array, Array], Array]) -> Callable[[Array], Array]:
    """Lets a rule see sorted p-values, and for each how many hypotheses are left: m, m - 1, ..., 1."""

    def apply(p: Array) -> Array:
        order = p.argsort(-1)
        return scatter(rule(gather(p, order), np.arange(p.shape[-1], 0, -1)), order)

    return apply


def _step_down(p: Array) -> Array:
    return np.maximum.accumulate(p, -1)


def _step_up(p: Array) -> Array:
    return np.minimum.accumulate(p[..., ::-1], -1)[..., ::-1]


def _sidak(p: Array, tests: Array | int) -> Array:
    return -np.expm1(tests * np.log1p(-p))


def _hommel(p: Array, left: Array) -> Array:
    """The largest Simes p-value of any set that holds the hypothesis."""
    adjusted = p.copy()
    for size in left:
        simes = (size * p[..., -size:] / left[: -size - 1 : -1]).min(-1, keepdims=True)
        np.maximum(adjusted, np.minimum(size * p, simes), out=adjusted)
    return adjusted


def _benjamini_hochberg(p: Array, left: Array) -> Array:
    return _step_up(p * (len(left) / left[::-1]))


def _li(p: Array) -> Array:
    return np.where(p > 0, p / (p + (1 - p.max(-1, keepdims=True))), 0)


def _groups_behind(pairs: int) -> int:
    groups = (1 + isqrt(1 + 8 * pairs)) // 2
    if comb(groups, 2) != pairs:
        raise Unsuitable("some_pairs", f"this adjustment needs all pairs, which {pairs} p-values cannot be")
    return groups


@cache
def _possible_truths(groups: int) -> Array:
    """How many of the pairwise equalities can hold at once."""
    possible = [1]  # for each number of groups, bit i says whether i equalities can hold
    for count in range(1, groups + 1):
        possible.append(0)
        for alike in range(1, count + 1):
            possible[count] |= possible[count - alike] << comb(alike, 2)
    return np.flatnonzero([bit == "1" for bit in reversed(f"{possible[groups]:b}")])


def _shaffer(p: Array, left: Array) -> Array:
    possible = _possible_truths(_groups_behind(len(left)))
    return _step_down(p * possible[possible.searchsorted(left, "right") - 1])


@cache
def _exhaustive_sets(groups: int) -> Array:
    """For each way to split the groups into classes of equals, which pairs are equal."""
    splits = [[0]]
    for _ in range(groups - 1):
        splits = [[*split, label] for split in splits for label in range(max(split) + 2)]
    labels = np.array(splits)
    a, b = np.triu_indices(groups, 1)
    return labels[:, a] == labels[:, b]


def _bergmann_hommel(p: Array) -> Array:
    groups = _groups_behind(p.shape[-1])
    if groups > BERGMANN_HOMMEL_GROUPS:
        most = BERGMANN_HOMMEL_GROUPS
        raise Unsuitable("many_groups", f"bergmann_hommel takes up to {most} groups; use shaffer", most=most)
    sets = _exhaustive_sets(groups)
    adjusted = np.empty_like(p)
    for index in np.ndindex(p.shape[:-1]):
        family = p[index]
        bound = sets.sum(1) * np.where(sets, family, 1).min(1)
        largest = (sets * bound[:, None]).max(0)
        # As published, a pair never comes out below one with a smaller p-value.
        adjusted[index] = (largest * (family <= family[:, None])).max(1)
    return adjusted


class _Rule(NamedTuple):
    apply: Callable[[Array], Array]
    citations: tuple[str, ...]
    family_wise: bool = True


RULES = {
    "holm": _Rule(_ascending(lambda p, left: _step_down(p * left)), ("holm1979",)),
    "bonferroni": _Rule(lambda p: p * p.shape[-1], ("dunn1961",)),
    "sidak": _Rule(lambda p: _sidak(p, p.shape[-1]), ("sidak1967",)),
    "holm_sidak": _Rule(_ascending(lambda p, left: _step_down(_sidak(p, left))), ("holm1979", "sidak1967")),
    "hochberg": _Rule(_ascending(lambda p, left: _step_up(p * left)), ("hochberg1988",)),
    "hommel": _Rule(_ascending(_hommel), ("hommel1988",)),
    "finner": _Rule(
        _ascending(lambda p, left: _step_down(_sidak(p, len(left) / left[::-1]))),
        ("finner1993",),
        family_wise=False,
    ),
    "li": _Rule(_li, ("li2008",)),
    "shaffer": _Rule(_ascending(_shaffer), ("shaffer1986",)),
    "bergmann_hommel": _Rule(_bergmann_hommel, ("bergmann1988", "garcia2008")),
    "bh": _Rule(_ascending(_benjamini_hochberg), ("benjamini1995",), family_wise=False),
    "by": _Rule(
        _ascending(lambda p, left: _benjamini_hochberg(p, left) * (1 / left).sum()),
        ("benjamini2001",),
        family_wise=False,
    ),
    "none": _Rule(lambda p: p, (), family_wise=False),
}
