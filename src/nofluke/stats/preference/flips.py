"""Sign flips, which check a significant F or t where answers are too few or too split for those to be exact.

If people have no preference, each person's answers could as well have had the opposite signs. The
test's own statistic is computed for each choice of signs, so that on normal data the two rarely disagree.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.preference.inference import NEGLIGIBLE, Inference
from nofluke.stats.results import Floats, Values

_MOST_ENUMERATED = 14  # people; for more, as many choices of signs are drawn at random
_FLIPS = 2 ** (_MOST_ENUMERATED - 1)
_CERTAIN = 0.002  # times alpha: among more people than that, so small a p needs no check
_TOLERATED = 1.1  # times alpha: a significant test stands while the sign flips' p is below this


@dataclass(frozen=True)
class People:
    """Independent people. Arrays are (person, object)."""

    shares: Floats  # add up to the scale, or to a multiple of it
    noise: Floats  # the squared differences of two columns add up to that pair's variance, in units of:
    error: Callable[[Floats], Floats | float] = lambda signs: 1.0


def judges(
    first: NDArray[np.int32], second: NDArray[np.int32], score: Floats, *, ordered: bool, pooled: bool
) -> People:
    """People who gave one judgement each. `pooled` tests all pairs against the error within the cells."""
    objects = np.eye(max(first.max(), second.max()) + 1)
    design = np.column_stack([objects[first] - objects[second], np.full(len(score), ordered)])
    fit = np.linalg.pinv(design, rtol=1e-9)
    score = score - fit[-1] @ score  # the advantage of going first has no sign to flip
    weights = fit[:-1].T
    shares = weights * score[:, None]
    if not pooled:
        return People(shares, shares)
    if not ordered:
        score = np.where(first < second, score, -score)
        first, second = np.minimum(first, second), np.maximum(first, second)
    _, cell, counts = np.unique(first * len(objects) + second, return_inverse=True, return_counts=True)
    in_cells, total = np.eye(len(counts))[:, cell] * score, score @ score

    def within(signs: Floats) -> Floats:
        return np.maximum(total - (1 / counts) @ (in_cells @ signs) ** 2, NEGLIGIBLE * total)

    return People(shares, weights, within)


def confirmed(inference: Inference, people: People, alpha: float, seed: int) -> Inference:
    """A significant overall test, or the significant pairs, take the sign flips' p unless those agree."""
    test, pairs = inference.test, inference.pairs
    certain = _CERTAIN * alpha if len(people.shares) > _MOST_ENUMERATED else 0
    check_test, check_pairs = (certain <= p < alpha for p in (test.pvalue, pairs.pvalue_adjusted.min()))
    if not (check_test or check_pairs):
        return inference
    overall, each_pair = _pvalues(people, np.random.default_rng(seed))
    if check_test and overall >= _TOLERATED * alpha:
        inference = replace(inference, test=replace(test, pvalue=overall), overruled=("test",))
    if check_pairs and each_pair.min() >= _TOLERATED * alpha:
        unknown = np.full(len(each_pair), np.nan)
        alone = each_pair if len(each_pair) == 1 else pairs.pvalue
        pairs = replace(pairs, pvalue=alone, pvalue_adjusted=each_pair, ci_low=unknown, ci_high=unknown)
        inference = replace(inference, pairs=pairs, overruled=(*inference.overruled, "pairs"))
    return inference


def _pvalues(people: People, rng: np.random.Generator) -> tuple[float, Floats]:
    """Of the scale's sum of squares, and of each pair against the largest of all pairs."""
    signs, noise = _signs(people.shares, rng), people.noise.T
    scales = people.shares.T @ signs / np.sqrt(people.error(signs))  # (object, flip); flip 0 changes nothing
    largest, observed = np.zeros(signs.shape[1]), []
    for a in range(len(scales) - 1):
        variances = np.sum((noise[a] - noise[a + 1 :]) ** 2, axis=1, keepdims=True)
        squares = (scales[a] - scales[a + 1 :]) ** 2 / np.maximum(variances, NEGLIGIBLE)
        largest = np.maximum(largest, squares.max(axis=0))
        observed += squares[:, 0].tolist()
    overall = np.sum(scales**2, axis=0)
    return float(_share_reaching(overall, overall[0])), _share_reaching(largest, np.array(observed))


def _share_reaching(flipped: Floats, observed: Values) -> Values:
    return 1 - np.searchsorted(np.sort(flipped), observed * (1 - 1e-9)) / len(flipped)


def _signs(shares: Floats, rng: np.random.Generator) -> Floats:
    """(person, flip). People are dealt their signs in an order that the data's own does not change."""
    count = len(shares)
    if count <= _MOST_ENUMERATED:
        return 1.0 - 2 * (np.arange(2 ** (count - 1)) >> np.arange(count)[:, None] & 1)
    bits = np.unpackbits(rng.integers(0, 256, (count, _FLIPS // 8), np.uint8), axis=1)
    bits[:, 0] = 0
    by_scale = np.lexsort(np.round([np.sum(shares**2, axis=0), shares.sum(axis=0)], 9))
    return np.where(bits[np.argsort(np.lexsort(shares.round(9).T[by_scale]))], -1.0, 1.0)
