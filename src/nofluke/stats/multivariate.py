"""Multiple correlation and principal components. Tables are (row, column), or a dict of columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.results import Floats

_SINGULAR = 1e-8  # a singular value this small, against the largest, is zero
_NEGLIGIBLE = 1e-10  # likewise for the eigenvalues of a kernel matrix
_WELL_CONDITIONED = 1e7  # the largest variance inflation that the correlation matrix resolves


@dataclass(frozen=True)
class MultipleCorrelation:
    r: Floats
    adjusted_r2: Floats


@dataclass(frozen=True)
class Components:
    eigenvalues: Floats  # descending
    proportion: Floats  # of the whole spectrum
    scores: Floats  # (row, component)
    components: Floats  # (component, column), largest entry positive; for a kernel, (component, row)


def multiple_correlation(table: Any) -> MultipleCorrelation:
    """How well all the other columns predict each column, by least squares with an intercept.

    A column that is an exact combination of others has R = 1.
    """
    z = standardized(as_matrix(table))
    rows, columns = z.shape
    inverse, null_space = inverse_correlation(z)
    r = np.where(involved(null_space), 1.0, r_from_inflation(np.diag(inverse)))
    return MultipleCorrelation(r, adjusted_r2(r, rows, columns))


def pca(table: Any, *, standardize: bool = True) -> Components:
    """Principal components of the correlation matrix, or of the covariance matrix. Variances use n - 1."""
    x = as_matrix(table)
    z = standardized(x) if standardize else x - x.mean(axis=0)
    variances, vectors = spectrum(z.T @ z / (len(z) - 1))
    count = min(len(z) - 1, z.shape[1])
    vectors = _largest_positive(vectors[:, :count])
    return Components(variances[:count], variances[:count] / variances.sum(), z @ vectors, vectors.T)


def kernel_pca(
    table: Any,
    *,
    kernel: Literal["rbf", "poly", "linear"] = "rbf",
    gamma: float | None = None,
    degree: int = 2,
    coef0: float = 1.0,
    components: int | None = None,
    standardize: bool = True,
) -> Components:
    """Kernel principal components (Schölkopf, Smola and Müller, 1998).

    The kernels are exp(-gamma |x - y|²), (gamma x·y + coef0)^degree and x·y. By default gamma is
    1 / (2 sigma²), with sigma the median distance between rows. Eigenvalues are those of the centred
    kernel matrix, divided by the number of rows.
    """
    x = as_matrix(table)
    z = standardized(x) if standardize else x
    gamma = 0.5 / median_distance(z) ** 2 if gamma is None else gamma
    if kernel == "rbf":
        matrix = rbf(z, z, gamma)
    elif kernel in ("poly", "linear"):
        matrix = z @ z.T if kernel == "linear" else (gamma * (z @ z.T) + coef0) ** degree
    else:
        raise ValueError(f"kernel must be 'rbf', 'poly' or 'linear', not {kernel!r}")
    means = matrix.mean(axis=0)
    values, vectors = positive_spectrum(matrix - means - means[:, None] + means.mean())
    kept, vectors = values[:components], _largest_positive(vectors[:, :components])
    return Components(kept / len(z), kept / values.sum(), vectors * np.sqrt(kept), vectors.T)


def sampling_adequacy(correlation: Floats, rows: int) -> tuple[float, float, int]:
    """Kaiser-Meyer-Olkin's measure, then Bartlett's χ² of sphericity and its df. NaN when singular."""
    columns = len(correlation)
    df = columns * (columns - 1) // 2
    inverse = _safe_inverse(correlation)
    if inverse is None or not df:
        return np.nan, np.nan, df
    scale = np.sqrt(np.diag(inverse))
    above = np.triu_indices(columns, 1)
    simple, partial = np.sum(correlation[above] ** 2), np.sum((inverse / scale / scale[:, None])[above] ** 2)
    chi2 = -(rows - 1 - (2 * columns + 5) / 6) * np.linalg.slogdet(correlation).logabsdet
    return (simple / (simple + partial) if simple else np.nan), max(chi2, 0.0), df


def as_matrix(table: Any) -> Floats:
    x = np.asarray(np.column_stack(list(table.values())) if isinstance(table, Mapping) else table, float)
    if x.ndim != 2 or len(x) < 2 or not np.isfinite(x).all():
        raise ValueError("the table must hold finite numbers, in at least two rows of columns")
    return x


def standardized(x: Floats) -> Floats:
    """Z-scores of each column, at any scale."""
    z = x - x[0]
    reach = np.maximum(z.max(axis=0), -z.min(axis=0))
    if not reach.all():
        raise ValueError(f"column {np.argmin(reach) + 1} is constant")
    z /= reach
    z -= z.mean(axis=0)
    z /= np.sqrt(np.einsum("ij,ij->j", z, z) / (len(z) - 1))
    return z


def inverse_correlation(z: Floats) -> tuple[Floats, Floats]:
    """The (pseudo-)inverse of the correlation matrix, and a basis (vector, column) of its null space.

    The diagonal is each column's variance inflation, except for columns in the null space.
    """
    inverse = _safe_inverse(z.T @ z / (len(z) - 1))
    if inverse is not None:
        return inverse, np.empty((0, z.shape[1]))
    # Squaring the data has lost half of the digits, so go back to the data.
    _, singular, vectors = np.linalg.svd(np.linalg.qr(z, mode="r") / np.sqrt(len(z) - 1))
    rank = np.count_nonzero(singular > _SINGULAR * singular[0])
    root = vectors[:rank].T / singular[:rank]
    return root @ root.T, vectors[rank:]


def involved(null_space: Floats) -> NDArray[np.bool_]:
    """Which columns take part in an exact linear relation."""
    return np.linalg.norm(null_space, axis=0) > 100 * _SINGULAR


def r_from_inflation(inflation: Floats) -> Floats:
    return np.sqrt(1 - 1 / np.maximum(inflation, 1))


def adjusted_r2(r: Any, rows: int, columns: int) -> Any:
    return 1 - (1 - r**2) * ((rows - 1) / (rows - columns) if rows > columns else np.nan)


def spectrum(symmetric: Floats) -> tuple[Floats, Floats]:
    """Descending eigenvalues, none below zero, and their vectors as columns. Leading axes are a batch."""
    if symmetric.dtype == np.float32:  # NumPy would work in double precision all the same
        from scipy.linalg import eigh

        solved = [eigh(-matrix, driver="evd", check_finite=False) for matrix in symmetric]
        values, vectors = map(np.array, zip(*solved, strict=True))
    else:
        values, vectors = np.linalg.eigh(-symmetric)
    return np.maximum(-values, 0, dtype=float), vectors


def positive_spectrum(symmetric: Floats) -> tuple[Floats, Floats]:
    values, vectors = spectrum(symmetric)
    count = np.count_nonzero(values > _NEGLIGIBLE * values[0])
    return values[:count], vectors[:, :count]


def rbf(a: Floats, b: Floats, gamma: float) -> Floats:
    matrix = squared_distances(a, b)
    matrix *= -gamma
    return np.exp(matrix, out=matrix)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Between the rows of `a` and of `b`, in one matrix product."""
    left = np.column_stack([a, np.einsum("ij,ij->i", a, a), np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), np.einsum("ij,ij->i", b, b)])
    return left @ right.T


def median_distance(z: Floats) -> float:
    """Between rows that differ."""
    squares = squared_distances(z, z)[np.tri(len(z), k=-1, dtype=bool)]
    return float(np.median(np.sqrt(squares[squares > 1e-12 * squares.max()])))


def _safe_inverse(correlation: Floats) -> Floats | None:
    try:
        inverse = np.asarray(np.linalg.inv(correlation), float)
    except np.linalg.LinAlgError:
        return None
    inflation = np.diag(inverse)
    return inverse if inflation.min() > 0.5 and inflation.max() < _WELL_CONDITIONED else None


def _largest_positive(vectors: Floats) -> Floats:
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
