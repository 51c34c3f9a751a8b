"""Random inputs that several areas use."""

import itertools

import numpy as np
import polars as pl
from scipy.special import ndtri

_numbers = itertools.count()


def saved(folder, rows: pl.DataFrame, suffix="csv"):
    path = folder / f"input{next(_numbers)}.{suffix}"
    {"csv": rows.write_csv, "parquet": rows.write_parquet, "xlsx": rows.write_excel}[suffix](path)
    return path


def wide(columns, prefix="A") -> pl.DataFrame:
    """A short column ends in empty cells."""
    longest = max(map(len, columns))
    series = (pl.Series(f"{prefix}{index}", column) for index, column in enumerate(columns))
    return pl.DataFrame([each.extend_constant(None, longest - len(each)) for each in series])


def long(values, keys: str, name: str) -> pl.DataFrame:
    """A row for each value. Runs and generations count from 1; other keys are named, as in A0 and P0."""
    indices = np.indices(values.shape, np.int32).reshape(values.ndim, -1)
    rows = pl.DataFrame({**dict(zip(keys.split(), indices, strict=True)), name: values.ravel()})
    return rows.with_columns(
        pl.col(key) + 1 if key in ("run", "generation") else pl.format(key[0].upper() + "{}", key).alias(key)
        for key in keys.split()
    )


def normal_runs(rng, groups, runs):
    """Stratified, so that no check of normality fails by chance and sends one size to other tests."""
    shares = rng.permuted((np.arange(runs) + rng.uniform(0.1, 0.9, (groups, runs))) / runs, axis=1)
    return 10 + ndtri(shares) + rng.normal(0, 2 / runs**0.5, (groups, 1))


def tied_suite(rng, algorithms, problems, runs) -> pl.DataFrame:
    """A third of the runs reach the optimum, and the others keep two decimals."""
    errors = np.exp(rng.normal(rng.normal(0, 1, (algorithms, problems, 1)), 1, (algorithms, problems, runs)))
    return long(np.where(errors < 0.5, 0, errors.round(2)), "algorithm problem run", "value")


def curves(rng, algorithms, problems, runs, steps):
    """Errors that fall on a log scale, each algorithm a little faster than the one before."""
    rates = 1 + 0.01 * np.arange(algorithms)[:, None, None, None]
    return np.exp(-rates * rng.exponential(10 / steps, (algorithms, problems, runs, steps)).cumsum(axis=-1))


def trace(rng, *shape) -> pl.DataFrame:
    return long(curves(rng, *shape), "algorithm problem run generation", "error")
