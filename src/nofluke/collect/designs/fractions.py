"""Two-level fractional factorials: the highest resolution first, then the least aberration found.

A column is an integer whose bits name the basic factors that it multiplies.
"""

from collections.abc import Sequence
from math import comb

import numpy as np

from nofluke.collect.designs.layout import Layout, verify
from nofluke.model.design import Codes, Factor, Term, term_name
from nofluke.model.errors import InputError
from nofluke.options.design import DesignOptions
from nofluke.stats.model_terms import SPARE_DF, crossed
from nofluke.stats.results import Floats

_MAX_BITS = 10
_WORK = 3e8  # products of table entries, over all starts of the search


def fractional(factors: Sequence[Factor], options: DesignOptions) -> Layout:
    for factor in factors:
        if len(factor.levels) != 2:
            raise InputError("design.error.two_levels", name=factor.name, count=len(factor.levels))
    names = [factor.name for factor in factors]
    bits = _choose_bits(len(names), options)
    columns = best_columns(bits, len(names))
    low = _parity(np.arange(2**bits)[::-1], np.array(columns))  # an odd number of factors at -1
    resolution = measured_resolution(low)
    verify(resolution >= _resolution(bits, len(names)), "of its resolution")
    generators = {
        name: term_name(tuple(names[bit] for bit in range(bits) if column >> bit & 1))
        for name, column in zip(names[bits:], columns[bits:], strict=True)
    }
    facts = {"resolution": resolution if generators else None, "generators": generators}
    runs = 2**bits * (options.replicates or 1) * (options.blocks or 1) - (options.blocks or 1)
    return Layout(1 - low, facts, _terms(names, columns, runs), array=f"2^({len(names)}-{len(generators)})")


def best_columns(bits: int, count: int) -> list[int]:
    """`count` columns for 2^bits runs, the basic ones first."""
    basic = [1 << bit for bit in range(min(bits, count))]
    if count <= bits:
        return basic
    resolution, size = _resolution(bits, count), 2**bits
    signs = np.where(_parity(np.arange(size), np.arange(size)), -1.0, 1.0)
    powers = np.arange(2, resolution + 3)
    rng = np.random.default_rng(0)
    starts = [[column for column in _greedy_columns(bits, resolution) if column not in basic][: count - bits]]
    starts += rng.integers(1, size, (min(40, int(_WORK / 10 / size**2 / count)), count - bits)).tolist()
    found = [_exchange(basic + start, bits, signs, powers) for start in starts]
    best = min(found, key=lambda columns: _moments(signs[columns].sum(axis=0), powers).sum(axis=0).tolist())
    return basic + sorted(best[bits:])


def measured_resolution(codes: Codes) -> int:
    """The shortest defining word, from the runs alone by MacWilliams' identity; past the end if none."""
    count = codes.shape[1]
    runs_at = np.bincount((codes != codes[0]).sum(axis=1)).tolist()
    for length in range(1, count + 1):
        if sum(
            runs * (-1) ** odd * comb(distance, odd) * comb(count - distance, length - odd)
            for distance, runs in enumerate(runs_at)
            for odd in range(length + 1)
        ):
            return length
    return count + 1


def _choose_bits(count: int, options: DesignOptions) -> int:
    """Resolution IV unless told otherwise, so that no interaction of two factors passes for a main effect."""
    possible = range(count.bit_length(), min(count, _MAX_BITS) + 1)
    sizes = {2**bits: bits for bits in possible}
    if options.runs is not None and options.runs not in sizes:
        nearest = min(sizes, key=lambda runs: (abs(runs - (options.runs or 0)), -runs))
        raise InputError("design.error.runs_impossible", runs=options.runs, nearest=nearest)
    wanted = options.resolution or (3 if options.runs or count == 3 else 4)
    enough = next((bits for bits in possible if bits == count or _resolution(bits, count) >= wanted), None)
    bits = sizes[options.runs] if options.runs else enough or _MAX_BITS
    if enough is None or bits < enough:
        values = {"count": count, "runs": 2**bits, "wanted": wanted, "reached": _resolution(bits, count)}
        if enough is None:
            raise InputError("design.error.resolution_beyond", **values)
        raise InputError("design.error.resolution", needed=2**enough, **values)
    return bits


def _resolution(bits: int, count: int) -> int:
    return (
        next(r for r in range(bits + 1, 2, -1) if len(_greedy_columns(bits, r)) >= count) if bits > 1 else 2
    )


def _greedy_columns(bits: int, resolution: int) -> list[int]:
    """Every column, in turn, that makes no word shorter than `resolution` with those taken before."""
    everything = np.arange(2**bits)
    needed = np.where(everything == 0, 0, bits + 1)  # the fewest columns taken whose product is each column
    columns = []
    while (free := np.flatnonzero(needed >= resolution - 1)).size:
        columns.append(int(free[0]))
        needed = np.minimum(needed, needed[everything ^ free[0]] + 1)
    return columns


def _exchange(columns: list[int], bits: int, signs: Floats, powers: Codes) -> list[int]:
    """Least aberration is least moments of the runs' sign sums, in order of power."""
    for _ in range(4):
        before = list(columns)
        for place in range(bits, len(columns)):
            rest = signs[columns].sum(axis=0) - signs[columns[place]]
            costs = signs @ (_moments(rest + 1, powers) - _moments(rest - 1, powers))
            best = int(np.lexsort(costs.T[::-1])[0])
            if costs[best].tolist() < costs[columns[place]].tolist():
                columns[place] = best
        if columns == before:
            break
    return columns


def _moments(sums: Floats, powers: Codes) -> Floats:
    return np.vander(sums, powers[-1] + 1, increasing=True)[:, powers]


def _parity(runs: Codes, columns: Codes) -> Codes:
    return np.bitwise_count(np.bitwise_and.outer(runs, columns)).astype(np.intp) % 2


def _terms(names: Sequence[str], columns: Sequence[int], df: int) -> list[Term]:
    """The main effects, and one interaction of each alias chain if that leaves an error to test against."""
    column_of = dict(zip(names, columns, strict=True))
    chains: dict[int, Term] = {}
    for term in crossed(names, 2):
        chains.setdefault(column_of[term[0]] ^ (column_of[term[1]] if term[1:] else 0), term)
    return list(chains.values()) if len(chains) + SPARE_DF <= df else crossed(names, 1)
