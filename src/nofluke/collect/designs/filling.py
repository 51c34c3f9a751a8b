"""Designs that fill the space evenly: uniform designs and Latin hypercubes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import gcd, lcm

import numpy as np

from nofluke.collect.designs.factors import spaced, tidy
from nofluke.collect.designs.layout import Layout, check_size, verify
from nofluke.collect.designs.regression import MAX_COEFFICIENTS, Polynomial
from nofluke.model.design import Codes, Factor, Level
from nofluke.model.errors import InputError
from nofluke.options.design import DesignOptions
from nofluke.stats.model_terms import SPARE_DF, is_orthogonal
from nofluke.stats.results import Floats

_MAX_UNIFORM_RUNS = 500


def uniform(factors: Sequence[Factor], options: DesignOptions) -> Layout:
    """Good lattice points and random starts, each improved by swaps; the least discrepancy wins."""
    runs = _runs(factors, options, 3 * len(factors) if any(f.continuous for f in factors) else 0)
    if runs > _MAX_UNIFORM_RUNS:
        raise InputError("design.error.search_limit", runs=runs, limit=_MAX_UNIFORM_RUNS)
    grids = [
        spaced(float(f.levels[0]), float(f.levels[1]), runs) if f.continuous else f.levels for f in factors
    ]
    levels = np.array([len(grid) for grid in grids])
    rng = np.random.default_rng([options.seed, 1])
    starts = sorted(
        islice(_lattices(runs, len(factors)), 40), key=lambda ranks: discrepancy((ranks + 0.5) / runs)
    )[:3]
    starts += [_shuffled(runs, len(factors), rng) for _ in range(max(1, 600 // (runs * len(factors))))][:20]
    swaps = int(min(4e9 / runs**3, 3000) / len(starts))
    found = sorted(
        (_swapped((ranks * levels // runs + 0.5) / levels, swaps) for ranks in starts), key=discrepancy
    )
    points = found[0][np.lexsort(found[0].T[::-1])]
    codes = (points * levels).astype(np.intp)
    verify(all(is_orthogonal([column]) for column in codes.T), "balanced")
    return _for_regression(factors, options, grids, codes, {"discrepancy_squared": discrepancy(points)})


def latin_hypercube(factors: Sequence[Factor], options: DesignOptions) -> Layout:
    """One run in each of equally many slices of every factor."""
    runs = _runs(factors, options, 10 * len(factors))
    check_size(runs, len(factors))
    rng = np.random.default_rng([options.seed, 1])
    grids = [_slices(factor, runs, rng) if factor.continuous else factor.levels for factor in factors]
    codes = _shuffled(runs, len(factors), rng) * np.array([len(grid) for grid in grids]) // runs
    verify(all(is_orthogonal([column]) for column in codes.T), "balanced")
    return _for_regression(factors, options, grids, codes, {"slices": runs})


def discrepancy(points: Floats) -> float:
    """Hickernell's centred L2 discrepancy, squared, of points in the unit cube."""
    singles, pairs = _products(points)
    return float((13 / 12) ** points.shape[1] - 2 * singles.mean() + pairs.mean())


def _runs(factors: Sequence[Factor], options: DesignOptions, usual: int) -> int:
    """Every level occurs equally often, so the runs are a multiple of each number of levels."""
    unit = lcm(*(len(factor.levels) for factor in factors if not factor.continuous))
    model = Polynomial(factors, options.model or "linear")
    runs = options.runs or -(-max(usual, model.size + SPARE_DF) // unit) * unit
    model.check(runs)
    if runs % unit:
        nearest = max(round(runs / unit), -(-model.size // unit)) * unit
        raise InputError("design.error.runs_impossible", runs=runs, nearest=nearest)
    return runs


def _for_regression(
    factors: Sequence[Factor],
    options: DesignOptions,
    grids: Sequence[Sequence[Level]],
    codes: Codes,
    facts: dict[str, float],
) -> Layout:
    """With the model asked for, or the richest that these runs can estimate."""
    richer = [] if options.model else [Polynomial(factors, "quadratic")]
    richer = [model for model in richer if model.size <= min(len(codes) - SPARE_DF, MAX_COEFFICIENTS)]
    for model in [*richer, Polynomial(factors, options.model or "linear")]:
        if model.is_estimable(grids, codes):
            return Layout(codes, {**facts, "model": model.name}, model.terms, grids)
    raise InputError("design.error.not_estimable", runs=len(codes), model=model.name)


def _slices(factor: Factor, runs: int, rng: np.random.Generator) -> tuple[Level, ...]:
    low, high = map(float, factor.levels)
    width = (high - low) / runs
    values = tidy(low + width * (np.arange(runs) + rng.uniform(0.01, 0.99, runs)), width)
    verify(np.array_equal((np.array(values, float) - low) // width, np.arange(runs)), "a Latin hypercube")
    return values


def _shuffled(runs: int, count: int, rng: np.random.Generator) -> Codes:
    return rng.permuted(np.tile(np.arange(runs)[:, None], count), axis=0)


def _lattices(runs: int, count: int) -> Iterator[Codes]:
    """Run i has the level i x h modulo the runs, for generators h that are the powers of one number."""
    for base in range(1, runs):
        generators = [pow(base, power, runs) for power in range(count)]
        if gcd(base, runs) == 1 and len(set(generators)) == count:
            yield (np.outer(np.arange(1, runs + 1), generators) - 1) % runs


def _kernels(column: Floats) -> tuple[Floats, Floats]:
    """One factor's part in the discrepancy's terms for single points and for pairs."""
    off = np.abs(column - 0.5)
    return 1 + off / 2 - off**2 / 2, 1 + (off[:, None] + off - np.abs(column[:, None] - column)) / 2


def _products(points: Floats) -> tuple[Floats, Floats]:
    singles, pairs = np.ones(len(points)), np.ones((len(points), len(points)))
    for single, pair in map(_kernels, points.T):
        singles, pairs = singles * single, pairs * pair
    return singles, pairs


def _swapped(points: Floats, steps: int) -> Floats:
    """In each column in turn, make the swap of two entries that lowers the discrepancy most."""
    singles, pairs = _products(points)
    idle = 0
    for step in range(steps):
        column = points[:, step % points.shape[1]]
        single, pair = _kernels(column)
        singles, pairs = singles / single, pairs / pair
        changes = _swap_changes(singles, pairs, single, pair)
        a, b = np.unravel_index(changes.argmin(), changes.shape)
        idle = 0 if changes[a, b] < -1e-12 else idle + 1
        if idle == points.shape[1]:
            break
        if not idle:
            column[[a, b]] = column[[b, a]]
            single, pair = _kernels(column)
        singles, pairs = singles * single, pairs * pair
    return points


def _swap_changes(singles: Floats, pairs: Floats, single: Floats, pair: Floats) -> Floats:
    """The change for every swap at once, from the other columns' products and this column's kernels."""

    def exchanged(products: Floats) -> Floats:
        return products + products.T - products.diagonal()[:, None] - products.diagonal()

    apart = pairs - np.diag(pairs.diagonal())
    with_others = exchanged(apart @ pair) + apart * exchanged(pair)
    with_itself = exchanged(np.outer(pairs.diagonal(), pair.diagonal()))
    alone, runs = exchanged(np.outer(singles, single)), len(single)
    return (2 * with_others + with_itself) / runs**2 - 2 * alone / runs
