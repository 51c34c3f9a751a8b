"""Least-squares scales, for each subject or for all together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nofluke.stats.results import Floats


@dataclass(frozen=True)
class Equations:
    """Normal equations for the scale values and, last, any order effect. Leading axes are subjects."""

    matrix: Floats
    vector: Floats
    objects: int

    @property
    def ordered(self) -> bool:
        return self.vector.shape[-1] > self.objects

    def __getitem__(self, subjects: NDArray[np.bool_]) -> "Equations":
        return Equations(self.matrix[subjects], self.vector[subjects], self.objects)

    def pooled(self) -> "Equations":
        return Equations(self.matrix.sum(axis=0), self.vector.sum(axis=0), self.objects)

    def each_left_out(self) -> "Equations":
        pooled = self.pooled()
        return Equations(pooled.matrix - self.matrix, pooled.vector - self.vector, self.objects)

    def solvable(self) -> NDArray[np.bool_]:
        smallest = np.linalg.eigvalsh(self._constrained())[..., 0] > 1e-7
        return np.broadcast_to(smallest, self.vector.shape[:-1])

    def solve(self) -> tuple[Floats, Floats]:
        """The estimates, and the inverse matrix, which gives the variance of any contrast of them.

        Subjects who all judged the same pairs share one inverse: its first axis then has length 1.
        """
        inverse = np.linalg.inv(self._constrained()).astype(float, copy=False)
        return (inverse @ self.vector[..., None])[..., 0], inverse

    def _constrained(self) -> Floats:
        """The matrix with the scale values tied to a sum of zero."""
        alike = self.matrix.ndim == 3 and (self.matrix == self.matrix[0]).all()
        matrix = (self.matrix[:1] if alike else self.matrix).copy()
        matrix[..., : self.objects, : self.objects] += 1 / self.objects
        return matrix


def equations(sums: Floats, counts: Floats, ordered: bool) -> Equations:
    """From the sum and the number of the scores in each cell (..., first, second)."""
    objects = sums.shape[-1]
    size, diagonal = objects + ordered, np.arange(objects)
    as_first, as_second = counts.sum(axis=-1), counts.sum(axis=-2)
    matrix, vector = np.empty((*sums.shape[:-2], size, size)), np.empty((*sums.shape[:-2], size))
    matrix[..., :objects, :objects] = -(counts + counts.swapaxes(-1, -2))
    matrix[..., diagonal, diagonal] = as_first + as_second
    vector[..., :objects] = sums.sum(axis=-1) - sums.sum(axis=-2)
    if ordered:
        matrix[..., -1, :objects] = matrix[..., :objects, -1] = as_first - as_second
        matrix[..., -1, -1] = as_first.sum(axis=-1)
        vector[..., -1] = sums.sum(axis=(-1, -2))
    return Equations(matrix, vector, objects)


def subject_equations(scores: Floats, ordered: bool) -> Equations:
    given = ~np.isnan(scores)
    return equations(np.where(given, scores, 0), given.astype(float), ordered)


def predicted(estimates: Floats, objects: int) -> Floats:
    """The score that the estimates predict for each cell."""
    order = estimates[..., objects:].sum(axis=-1)[..., None, None]
    return estimates[..., :objects, None] - estimates[..., None, :objects] + order


def difference_variances(covariance: Floats, objects: int) -> Floats:
    """The variance of each difference of two scale values, in the order of `np.triu_indices`."""
    a, b = np.triu_indices(objects, 1)
    return covariance[..., a, a] + covariance[..., b, b] - 2 * covariance[..., a, b]


def jackknife(subjects: Equations) -> tuple[Floats, Floats]:
    """Stand-ins for the subjects' own estimates, where each judged too few pairs to have any.

    Their mean is the pooled estimate, and their spread gives its leave-one-subject-out error.
    Also returned is the effective number of subjects behind each difference, which is smaller
    than their count when a few of them supply most of the information.
    """
    estimate, inverse = subjects.pooled().solve()
    left_out, _ = subjects.each_left_out().solve()
    stand_ins = estimate + (len(left_out) - 1) * (left_out.mean(axis=0) - left_out)
    shares = difference_variances(inverse @ subjects.matrix @ inverse, subjects.objects)
    return stand_ins, shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0)


def unlinked(counts: Floats) -> NDArray[np.intp]:
    """The objects that no chain of judged pairs joins to the most often judged one."""
    links = counts + counts.T
    reached = np.arange(len(links)) == links.sum(axis=0).argmax()
    for _ in links:
        reached |= links @ reached > 0
    return np.flatnonzero(~reached)
