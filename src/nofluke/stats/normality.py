"""Does a sample look normal? Each test is undefined (NaN) on constant, infinite or too few values."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.stats.method import listed
from nofluke.stats.numerics import ascending, centred, chi2_sf, norm, normal_sf, quiet
from nofluke.stats.results import Array, TestResult, Values
from nofluke.stats.samples import as_runs


def _polynomial(x: Values, *coefficients: float) -> Values:
    """The coefficients ascend from the constant."""
    value = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = value * x + coefficient
    return value


def _standardised(x: ArrayLike, fewest: int) -> tuple[Array, Values]:
    """Sorted z-scores, and their number."""
    runs = ascending(as_runs(x))
    n = np.float64(runs.shape[-1])
    deviations, _ = centred(runs)
    deviations /= norm(deviations)[..., None]
    deviations *= np.sqrt(n - 1) if n >= fewest else np.nan
    return deviations, n


@lru_cache(maxsize=64)
def _shapiro_weights(n: int) -> Array:
    """Royston's approximation: normal scores, with the outer one or two corrected."""
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights = scores / norm(scores)
    if n > 3:
        outer = 2 if n > 5 else 1
        weights[-1] += _polynomial(n**-0.5, 0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)
        weights[-2] += _polynomial(n**-0.5, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)
        weights[:outer] = -weights[: -outer - 1 : -1]
        inner = scores[outer:-outer]
        weights[outer:-outer] = inner / norm(inner) * np.sqrt(1 - 2 * (weights[:outer] ** 2).sum())
    return weights


@listed("assumption", "any", "W", "shapiro1965 royston1995")
@quiet
def shapiro_wilk(x: ArrayLike) -> TestResult:
    """The Shapiro-Wilk test, from 3 values. Royston's p-value is fitted up to 5,000, then extrapolated."""
    z, n = _standardised(x, 3)
    w = np.minimum((z @ _shapiro_weights(int(n))) ** 2 / (n - 1), 1)
    if n <= 3:
        return TestResult(w, np.clip(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0, 1))
    y = np.log1p(-w)
    if n <= 11:
        y = -np.log(np.maximum(0.459 * n - 2.273 - y, 0))
        mean = _polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4)
        log_sd = _polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322)
    else:
        mean = _polynomial(np.log(n), -1.5861, -0.31082, -0.083751, 0.0038915)
        log_sd = _polynomial(np.log(n), -0.4803, -0.082676, 0.0030302)
    return TestResult(w, normal_sf((y - mean) / np.exp(log_sd)), obtained="approximate")


@listed("assumption", "any", "A²", "anderson1954")
@quiet
def anderson_darling(x: ArrayLike) -> TestResult:
    """The Anderson-Darling test, from 8 values, with Stephens's fitted p-value, which stops at 3.7e-24."""
    z, n = _standardised(x, 8)
    logs = special.log_ndtr(z) + special.log_ndtr(-z[..., ::-1])
    a2 = -n - logs @ np.arange(1, 2 * n, 2) / n
    a = a2 * (1 + 0.75 / n + 2.25 / n**2)
    curves = [
        -np.expm1(_polynomial(a, -13.436, 101.14, -223.73)),
        -np.expm1(_polynomial(a, -8.318, 42.796, -59.938)),
        np.exp(_polynomial(a, 0.9177, -4.279, -1.38)),
        np.exp(_polynomial(a, 1.2937, -5.709, 0.0186)),
        3.7e-24,
    ]
    pvalue = np.select([a < 0.2, a < 0.34, a < 0.6, a < 10, a >= 10], curves, np.nan)
    return TestResult(a2, pvalue, obtained="approximate")


@listed("assumption", "any", "D", "lilliefors1967")
@quiet
def lilliefors(x: ArrayLike) -> TestResult:
    """The Kolmogorov-Smirnov test with estimated mean and SD, from 5 values.

    The p-value is Dallal and Wilkinson's up to 0.1, and a fit to Stephens's modified statistic above.
    """
    z, n = _standardised(x, 5)
    d = np.abs(special.ndtr(z) - (np.arange(n) + 0.5) / n).max(-1) + 0.5 / n
    size = min(n, 100)
    scaled = d * (n / size) ** 0.49 * np.sqrt(size + 2.78019)
    small = np.exp(_polynomial(scaled, -0.122119 + 0.974598 / size**0.5 + 1.67997 / size, 2.99587, -7.01256))
    k = d * (n**0.5 - 0.01 + 0.85 / n**0.5)
    curves = [
        1.0,
        _polynomial(k, 2.76773, -19.828315, 80.709644, -138.55152, 81.218052),
        _polynomial(k, -4.901232, 40.662806, -97.490286, 94.029866, -32.355711),
        _polynomial(k, 6.198765, -19.558097, 23.186922, -12.234627, 2.423045),
    ]
    large = np.select([k <= 0.302, k <= 0.5, k <= 0.9, k <= 1.31], curves, 0.0)
    return TestResult(d, np.where(small > 0.1, np.minimum(large, 1), small), obtained="approximate")


def _shape(x: ArrayLike, fewest: int) -> tuple[Values, Values, Values]:
    """Skewness, kurtosis (3 for a normal) and size."""
    z, n = _standardised(x, fewest)
    squares = z * z * (n / (n - 1))
    return np.vecdot(squares, z) / np.sqrt(n * (n - 1)), np.vecdot(squares, squares) / n, n


@listed("assumption", "any", "JB", "jarque1987")
@quiet
def jarque_bera(x: ArrayLike) -> TestResult:
    """Skewness and kurtosis against their large-sample limits."""
    skewness, kurtosis, n = _shape(x, 3)
    chi2 = n / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return TestResult(chi2, chi2_sf(chi2, 2), (2,), "approximate")


@listed("assumption", "any", "K²", "dagostino1990")
@quiet
def dagostino_pearson(x: ArrayLike) -> TestResult:
    """Skewness and kurtosis, each transformed to a normal score; from 8 values."""
    skewness, kurtosis, n = _shape(x, 8)
    chi2 = _skewness_score(skewness, n) ** 2 + _kurtosis_score(kurtosis, n) ** 2
    return TestResult(chi2, chi2_sf(chi2, 2), (2,), "approximate")


def _skewness_score(skewness: Values, n: Values) -> Values:
    y = skewness * np.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    own_kurtosis = 3 * (n**2 + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    w2 = np.sqrt(2 * (own_kurtosis - 1)) - 1
    return np.arcsinh(y * np.sqrt((w2 - 1) / 2)) / np.sqrt(np.log(w2) / 2)


def _kurtosis_score(kurtosis: Values, n: Values) -> Values:
    sd = np.sqrt(24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5)))
    y = (kurtosis - 3 * (n - 1) / (n + 1)) / sd
    own_skewness = 6 * (n**2 - 5 * n + 2) / ((n + 7) * (n + 9))
    own_skewness *= np.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    a = 6 + 8 / own_skewness * (2 / own_skewness + np.sqrt(1 + 4 / own_skewness**2))
    return (1 - 2 / (9 * a) - np.cbrt((1 - 2 / a) / (1 + y * np.sqrt(2 / (a - 4))))) / np.sqrt(2 / (9 * a))
