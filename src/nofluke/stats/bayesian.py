"""Bayesian comparison of two paired samples, with a region of practical equivalence (rope)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nofluke.stats.numerics import differences
from nofluke.stats.results import Floats, Values

_PRIOR_WEIGHT = 0.5  # of one imagined difference of zero
_TIE = 1e-10  # a sum this near the bound, relative to its terms, equals it as a decimal
_CHUNK = 2**18  # weights held at once; few enough to stay in the processor's cache


@dataclass(frozen=True)
class Posterior:
    """The probabilities that x is below y by more than the rope, within it, and above."""

    less: Values
    within: Values
    greater: Values


def bayesian_signed_rank(
    x: ArrayLike, y: ArrayLike, *, rope: float = 0.0, draws: int = 50_000, rng: int = 0
) -> Posterior:
    """The Bayesian signed-rank test of Benavoli and others (2017). Pairs lie on the last axis.

    Each draw weights the pairs from a Dirichlet posterior and asks which of the three regions
    holds most of the averages of two differences. With the differences sorted, that takes one
    running sum in place of a quadratic form.
    """
    ordered = np.sort(differences(x, y), axis=-1)
    rows = ordered.reshape(-1, ordered.shape[-1])
    cuts = [(_Cut(row, -2 * rope), _Cut(row, 2 * rope)) for row in rows]
    generator = np.random.default_rng(rng)
    count = rows.shape[1]
    step = max(1, _CHUNK // count)
    wins = np.zeros((len(rows), 3))
    for start in range(0, draws, step):
        size = min(step, draws - start)
        weights = generator.standard_exponential((count, size), dtype=np.float32)
        prior = generator.standard_gamma(_PRIOR_WEIGHT, size, dtype=np.float32)
        running = np.zeros((count + 1, size), dtype=np.float32)
        for index in range(count):  # several times faster than cumsum along this axis
            np.add(running[index], weights[index], out=running[index + 1])
        total = (running[-1] + prior) ** 2
        for tally, (lower, upper) in zip(wins, cuts, strict=True):
            less = lower.mass_below(weights, running, prior)
            not_greater = upper.mass_below(weights, running, prior)
            masses = np.stack([less, not_greater - less, total - not_greater])
            tally += np.bincount(masses.argmax(axis=0), minlength=3)
    wins[(rows == 0).all(axis=1)] = (0, draws, 0)
    return Posterior(*(wins / draws).T.reshape(3, *ordered.shape[:-1]))


class _Cut:
    """For each sorted difference, how many others sum with it to less than a bound. Ties count half."""

    def __init__(self, ordered: Floats, bound: float) -> None:
        limits = bound - np.append(ordered, 0.0)
        slack = _TIE * (abs(bound) + np.where(np.isinf(limits), 0, np.abs(limits)))
        self._strict = np.searchsorted(ordered, limits - slack, "left")
        self._loose = np.searchsorted(ordered, limits + slack, "right")
        self._tied = bool((self._strict != self._loose).any())
        self._prior_share = float(np.heaviside(bound, 0.5))

    def mass_below(self, weights: Values, running: Values, prior: Values) -> Values:
        partners = (running[self._strict] + running[self._loose]) / 2 if self._tied else running[self._strict]
        observed = np.einsum("ij,ij->j", weights, partners[:-1])
        return observed + prior * (2 * partners[-1] + self._prior_share * prior)


def bayesian_correlated_t(
    x: ArrayLike, y: ArrayLike, *, rope: float = 0.0, test_fraction: float = 0.0
) -> Posterior:
    """The correlated t test of Corani and Benavoli (2015), for scores on shared folds.

    `test_fraction` is the share of the data in each test fold: 0.1 for tenfold cross-validation.
    """
    gaps = differences(x, y)
    count = gaps.shape[-1]
    with np.errstate(all="ignore"):
        centre = gaps.mean(axis=-1)
        scale = gaps.std(axis=-1, ddof=1) * np.sqrt(1 / count + test_fraction / (1 - test_fraction))
        less = np.where(scale == 0, centre < -rope, special.stdtr(count - 1, (-rope - centre) / scale))
        greater = np.where(scale == 0, centre > rope, special.stdtr(count - 1, (centre - rope) / scale))
    return Posterior(less[()], np.maximum(0, 1 - less - greater)[()], greater[()])
