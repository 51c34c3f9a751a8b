"""What a log leaves unknown between two records.

A log of improvements holds between its records, so its last value may be carried forward. One kept at
intervals does not: carrying its values forward would favour whichever group was logged more recently.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.model.experiment import Floats
from nofluke.read.labels import Codes, Mask

_SCHEDULED = 0.8  # the share of a group's records that lie on steps common to its runs
_REGULAR = 0.6  # the share of gaps within a factor 2 of the one before; a third for random improvements
_FEWEST_SHARED = 4
_NEGLIGIBLE = 0.01  # of an interval


@dataclass(frozen=True)
class Logs:
    """The records of one problem's runs, one run after another and each by increasing step."""

    steps: Floats
    values: Floats
    lengths: Codes  # (run,)
    groups: Codes  # (run,)

    @cached_property
    def lasts(self) -> Codes:
        return np.cumsum(self.lengths) - 1

    @cached_property
    def firsts(self) -> Codes:
        return self.lasts - self.lengths + 1

    @cached_property
    def since(self) -> Floats:
        """For each record, the step after which its value came about: its own, where that is known."""
        unseen = np.zeros(len(self.steps), bool)
        gaps = np.diff(self.steps, prepend=0)
        gaps[self.firsts] = 0
        for rows, usual in self._by_group:
            unseen[rows[1:]] = _are_intervals(self.steps[rows], gaps[rows], usual)
        unseen[1:] &= self.values[1:] != self.values[:-1]
        since = np.where(unseen, np.roll(self.steps, 1), self.steps)
        since[self.firsts] = -np.inf
        return since

    def comparable_steps(self) -> Floats:
        """Those on every group's schedule. If too few are, those of the sparsest serve."""
        every = np.unique(self.steps)
        every = every[every <= min(self._early_ends(np.inf).values(), default=np.inf)]
        schedules = [usual for rows, usual in self._by_group if _keeps_to(usual, self.steps[rows])]
        if not schedules:
            return every
        schedules.sort(key=lambda schedule: (np.ptp(schedule) / len(schedule), schedule.tolist()))
        usable = [np.isin(every, own) | (every < own[0]) | (every > own[-1]) for own in schedules]
        shared, sparsest = every[np.all(usable, axis=0)], schedules[-1]
        enough = np.isin(sparsest, shared).sum() >= min(_FEWEST_SHARED, len(sparsest))
        return shared if enough else every[usable[-1]]

    def around(self, grid: Floats) -> tuple[Floats, Floats]:
        """(run, grid) each: the latest value, and the following one where that may already have applied."""
        latest = self._latest(grid)
        following = np.minimum(latest + 1, self.lasts[:, None])
        following = np.where(self.since[following] < grid, following, latest)
        before, after = np.where(latest < 0, np.nan, self.values[[latest, following]])
        return before, after

    def evened(self, at: float) -> dict[int, Floats]:
        """For each group whose records are stale at `at`, every run's value at that group's step."""
        latest = self._latest(np.array([at]))[:, 0]
        following = np.minimum(latest + 1, self.lasts)
        between = (following > latest) & (latest >= 0) & (self.since[following] < at)
        stale = self._early_ends(at)
        for group in np.unique(self.groups[between]).tolist():
            stale[group] = self.steps[latest[between & (self.groups == group)]].min()
        found = {}
        for group, step in stale.items():
            own = self.groups == group
            rows = np.where(own, latest, self._latest(np.array([step]))[:, 0])
            if np.any((rows < 0) & (latest >= 0)):  # others have no record so early, so it moves on instead
                rows = np.where(own, following, latest)
            found[group] = np.where(latest < 0, np.nan, self.values[rows])
        return found

    @cached_property
    def _by_group(self) -> list[tuple[Codes, Floats]]:
        """Each group's rows, and the steps that most of its runs logged."""
        owners = np.repeat(self.groups, self.lengths)
        found: list[tuple[Codes, Floats]] = []
        for group, runs in zip(*np.unique(self.groups, return_counts=True), strict=True):
            rows = np.flatnonzero(owners == group)
            steps, counts = np.unique(self.steps[rows], return_counts=True)
            found.append((rows, steps[(2 * counts > runs) & (counts > 1)]))
        return found

    def _early_ends(self, at: float) -> dict[int, float]:
        """The groups that were still moving when their logs ended, less than an interval before others'."""
        last = self.steps[self.lasts]
        intervals = np.where(self.lengths > 1, last - self.since[self.lasts], 0)
        ends = {
            group: np.quantile(last[self.groups == group], 0.5, method="lower")
            for group in np.unique(self.groups).tolist()
        }
        end, longest = min(at, max(ends.values())), intervals.max()
        return {
            group: ends[group]
            for group in np.unique(self.groups[intervals > 0]).tolist()
            if _NEGLIGIBLE * longest < end - ends[group] < longest
        }

    def _latest(self, grid: Floats) -> Codes:
        """(run, grid): the row of each run's latest record at each step, or -1."""
        latest = np.full((len(self.lengths), len(grid) + 1), -1)
        runs = np.repeat(np.arange(len(self.lengths)), self.lengths)
        cells = runs * latest.shape[1] + np.searchsorted(grid, self.steps)
        np.maximum.at(latest.ravel(), cells, np.arange(len(self.steps)))
        return np.maximum.accumulate(latest[:, :-1], axis=1)


def _are_intervals(steps: Floats, gaps: Floats, usual: Floats) -> Mask:
    """Which gaps between one group's records were set by the logging, and not by when a run improved."""
    scheduled = _keeps_to(usual, steps)
    if not scheduled and _is_regular(gaps):
        return np.ones(len(steps) - 1, bool)
    chances = usual if scheduled else np.unique(steps)  # to write a record
    on_time = np.isin(steps, usual)
    return on_time[:-1] & on_time[1:] & (np.diff(np.searchsorted(chances, steps)) == 1)


def _keeps_to(schedule: Floats, steps: Floats) -> bool:
    return bool(np.isin(steps, schedule).mean() >= _SCHEDULED)


def _is_regular(gaps: Floats) -> bool:
    """Whether records come at about equal distances, as when a log is written once a generation or second."""
    earlier, later = gaps[:-1], gaps[1:]
    within_runs = (earlier > 0) & (later > 0)
    alike = (later < 2 * earlier) & (earlier < 2 * later)
    return bool(alike[within_runs].sum() > _REGULAR * within_runs.sum())
