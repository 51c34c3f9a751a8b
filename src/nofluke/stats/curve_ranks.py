"""Ranks at every step of many curves.

They are held as balances: the runs below a run, less those above it. A balance is twice the centred
mid-rank, a whole number, and that in a pooled sample is the sum of those among each of its groups.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.stats.ranks import midranks
from nofluke.stats.results import Array

_FEW_RUNS = 80  # up to here, comparing every two runs beats sorting, and single precision is exact
_CHUNK = 2**19  # comparisons held at once


@dataclass(frozen=True)
class Runs:
    """One group's curves. Where a method returns an array, it is shaped (run, step)."""

    values: Array  # (run, step), of the runs that are present
    present: Array  # which rows of the original those are
    started: Array  # (step,): whether they all have a value
    round_off: float

    @classmethod
    def of(cls, curves: Array, round_off: float) -> "Runs":
        gaps = np.isnan(curves)
        present = np.logical_not(gaps.all(axis=1))
        if not present.all():
            curves, gaps = curves[present], gaps[present]
        return cls(curves, present, np.logical_not(gaps.any(axis=0)), round_off)

    def __len__(self) -> int:
        return len(self.values)

    def beside(self, other: "Runs", paired: bool) -> tuple["Runs", "Runs", Array]:
        """The two groups without unmatched runs or steps that some run lacks, and the steps kept."""
        x, y = self, other
        if paired and np.any(x.present != y.present):
            shared = x.present & y.present
            x, y = (Runs.of(runs.values[shared[runs.present]], self.round_off) for runs in (x, y))
        started = x.started & y.started
        if started.any() and not started.all():
            x, y = (Runs.of(runs.values.compress(started, axis=1), self.round_off) for runs in (x, y))
        return x, y, started

    @cached_property
    def own_balances(self) -> Array:
        if len(self) > _FEW_RUNS:
            return self._sorted_balances(self.values)
        wins, losses = self._round_robin(self)
        return wins - losses

    def balances(self, other: "Runs") -> tuple[Array, Array]:
        """Of these runs among the other group's, and of those among these."""
        if len(self) < len(other):
            return other.balances(self)[::-1]
        if len(self) > _FEW_RUNS:
            pooled = self._sorted_balances(np.concatenate([self.values, other.values]))
            return pooled[: len(self)] - self.own_balances, pooled[len(self) :] - other.own_balances
        own, others = self._round_robin(other)
        return own.astype(np.float32), np.negative(others, dtype=np.float32)

    def _round_robin(self, other: "Runs") -> tuple[Array, Array]:
        """Our wins less our losses, by our run and by the other's. Within one group, only the wins.

        In round k, run j of the other group, which must be no larger, meets our run j + k. A round
        compares two unbroken blocks of memory, which is twice as fast as broadcasting each run.
        """
        (n, steps), m = self.values.shape, len(other)
        by_own, by_other = np.zeros((2 * n, steps), np.int8), np.empty((m, steps), np.int8)
        width = _CHUNK // (n * m)
        for start in range(0, steps, width):
            some = np.s_[:, start : start + width]
            board = np.zeros((n, m + n, min(width, steps - start)), np.int8)
            results = board[:, :m]
            np.greater(
                _rounds(self.values[some], m),
                np.ascontiguousarray(other._ceilings[some]),
                out=results.view(bool),
            )
            if other is not self:
                results -= (_rounds(self._ceilings[some], m) < np.ascontiguousarray(other.values[some])).view(
                    np.int8
                )
            by_other[some] = results.sum(axis=0, dtype=np.int8)
            # Read back in rows that are one shorter, round k slips by k places and lines up with our runs.
            lined_up = board.reshape(n * (m + n), -1)[:-n].reshape(n, m + n - 1, -1)
            by_own[: m + n - 1][some] = lined_up.sum(axis=0, dtype=np.int8)
        return by_own[:n] + by_own[n:], by_other

    @cached_property
    def _ceilings(self) -> Array:
        """The largest numbers that tie with the values."""
        with np.errstate(over="ignore"):
            return np.maximum(self.values * (1 + self.round_off), self.values * (1 - self.round_off))

    def _sorted_balances(self, values: Array) -> Array:
        slack = np.nan_to_num(np.abs(values), posinf=0) * (self.round_off / 2)
        return 2 * midranks(values, axis=0, slack=slack) - (len(values) + 1)


def _rounds(runs: Array, count: int) -> Array:
    """(round, run, step): `count` runs on from each run, going round in a circle."""
    twice = np.concatenate([runs, runs], out=np.empty((2 * len(runs), runs.shape[1])))
    shape, strides = (len(runs), count, runs.shape[1]), (twice.strides[0], *twice.strides)
    return np.ndarray(shape, twice.dtype, twice, 0, strides)
