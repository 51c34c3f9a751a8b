"""Records along a step axis: each run's value at one step, and its whole curve."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Floats, Log, Trace
from nofluke.read.intervals import Logs
from nofluke.read.labels import Codes, Labels, combine, factorize, starts_of_stretches
from nofluke.read.limits import MAX_STEPS, check_limit
from nofluke.read.records import Records


@dataclass(frozen=True)
class Curves:
    """Run `i` is `steps[starts[i]:ends[i]]`, increasing, with the values beside them."""

    runs: Records  # one row per run
    steps: Floats
    values: Floats
    starts: Codes
    ends: Codes

    def at(self, step: float | None) -> Records:
        """Each run's last record, or its last one up to `step`. The `step` column holds the budgets."""
        latest, budgets = self._latest(step), self.steps[self.ends - 1]
        if np.all(latest < self.starts):
            raise InputError("read.error.before_start", at=f"{step:g}", first=f"{self.steps.min():g}")
        values = np.where(latest < self.starts, np.nan, self.values[latest])
        return replace(self.runs, value=values, step=budgets if step is None else np.minimum(budgets, step))

    def alternatives(self, at: float | None) -> list[Floats]:
        """Where some groups' records are stale, other values of `at` that a difference must hold in too."""
        used, values = self.steps[self._latest(at)], self.at(at).value
        by_group: dict[int, Floats] = defaultdict(values.copy)
        for runs in self.problems:
            if np.ptp(used[runs]):
                for group, evened in self._logs(runs).evened(np.inf if at is None else at).items():
                    by_group[group][runs] = evened
        distinct = {each.tobytes(): each for each in by_group.values()}
        return [each for key, each in distinct.items() if key != values.tobytes()]

    @property
    def problems(self) -> list[Codes]:
        """The runs of each."""
        problem = self.runs.problem
        if problem is None:
            return [np.arange(len(self.starts))]
        return np.split(np.argsort(problem.codes, kind="stable"), np.cumsum(problem.counts())[:-1])

    def trace(self, runs: Codes, places: Codes, shape: tuple[int, ...]) -> Trace:
        """One problem's `runs`, put at `places` of their groups in an array of `shape`."""
        logs = self._logs(runs)
        grid = logs.steps[: logs.lengths[0]].copy()

        def placed(rows: Floats) -> Floats:
            array = np.full((*shape, *rows.shape[1:]), np.nan)
            array[logs.groups, places] = rows
            return array

        is_table = np.all(logs.lengths == len(grid)) and np.all(logs.steps.reshape(len(runs), -1) == grid)
        grid = grid if is_table else _thinned(logs.comparable_steps(), logs.lengths)
        check_limit("cells", shape[0] * shape[1] * len(grid), self.runs.source)
        last_steps = placed(logs.steps[logs.lasts])
        if is_table:
            return Trace(grid, placed(logs.values.reshape(len(runs), -1)), last_steps)
        latest, following = logs.around(grid)
        groups, owners = (np.repeat(each, logs.lengths).astype(np.intp) for each in (logs.groups, places))
        log = Log(groups, owners, logs.steps, logs.values, logs.since)
        is_known = np.array_equal(latest, following, equal_nan=True)
        return Trace(grid, placed(latest), last_steps, log, None if is_known else placed(following))

    def doubts(self, at: float | None) -> list[Notice]:
        found = []
        if at is not None and at > self.steps.max():
            found.append(doubt("read.doubt.beyond_end", at=f"{at:g}", last=f"{self.steps.max():g}"))
        if at is not None and (late := int(np.sum(self.steps[self.starts] > at))):
            found.append(notice("read.notice.late_runs", n=late, at=f"{at:g}"))
        if names := self._starting_at_zero():
            found.append(doubt("read.doubt.zero_start", groups=names))
        return found

    def _starting_at_zero(self) -> list[str]:
        """The groups whose first record is always 0 and looks unset: most runs then fall from above it."""
        group = self.runs.group
        zero = (self.ends - self.starts > 2) & (self.values[self.starts] == 0)
        second, last = self.values[self.starts + zero], self.values[self.ends - 1]
        falls = zero & (second > 0) & (last < second)
        zeros, falling = np.bincount(group.codes, zero), np.bincount(group.codes, falls)
        return [group.names[g] for g in np.flatnonzero((zeros == group.counts()) & (2 * falling > zeros))]

    def _latest(self, step: float | None) -> Codes:
        """The row of each run's latest record up to `step`; before its start if it has none."""
        if step is None:
            return self.ends - 1
        return self.starts + np.add.reduceat(self.steps <= step, self.starts, dtype=np.int32) - 1

    def _logs(self, runs: Codes) -> Logs:
        starts, lengths = self.starts[runs], self.ends[runs] - self.starts[runs]
        rows: Codes | slice = slice(starts[0], starts[0] + lengths.sum())
        if np.any(starts[1:] != starts[:-1] + lengths[:-1]):
            rows = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
        return Logs(self.steps[rows], self.values[rows], lengths, self.runs.group.codes[runs])


def gather_curves(records: Records) -> Curves:
    if np.isnan(records.value).any():
        records = records.take(~np.isnan(records.value))
    if records.run is None:
        records = replace(records, run=_runs_from_restarts(records))
    assert records.step is not None
    keys = factorize(combine([records.problem, records.group, records.run], len(records)))[0]
    steps, values, rows = records.step, records.value, None
    if not _in_order(keys, steps):
        rows = _by_run_and_step(keys, steps)
        keys, steps, values = keys[rows], steps[rows], values[rows]
    clashes = (keys[1:] == keys[:-1]) & (steps[1:] == steps[:-1]) & (values[1:] != values[:-1])
    if clashes.any():
        first = np.flatnonzero(clashes)[:7]
        raise records.repeated(first if rows is None else rows[first])
    starts = starts_of_stretches(keys)
    ends = np.append(starts[1:], len(keys))
    return Curves(records.take(starts if rows is None else rows[starts]), steps, values, starts, ends)


def _in_order(keys: Codes, steps: Floats) -> bool:
    return bool(np.all((keys[1:] > keys[:-1]) | ((keys[1:] == keys[:-1]) & (steps[1:] >= steps[:-1]))))


def _by_run_and_step(keys: Codes, steps: Floats) -> Codes:
    """One sort of whole numbers, several times faster than `np.lexsort`."""
    grid = np.unique(steps)
    places = np.searchsorted(grid, steps)
    places += keys * np.int64(len(grid))
    return np.argsort(places)


def _runs_from_restarts(records: Records) -> Labels:
    """Without run names, a new run begins wherever the steps start again."""
    assert records.step is not None
    cells = combine([records.problem, records.group], len(records))
    order = np.argsort(cells, kind="stable")
    same_cell = np.diff(cells[order]) == 0
    restarts = same_cell & (np.diff(records.step[order]) < 0)
    if restarts.sum() > 0.35 * same_cell.sum():  # shuffled rows: one run each, or else a clash of steps
        return Labels.constant("1", len(records))
    counted = np.append(0, np.cumsum(restarts))
    codes = np.empty(len(records), np.int32)
    codes[order] = counted - np.maximum.accumulate(np.where(np.append(True, ~same_cell), counted, 0))
    return Labels(codes, tuple(map(str, range(1, codes.max() + 2)))).take(slice(None))


def _thinned(grid: Floats, lengths: Codes) -> Floats:
    """At most `MAX_STEPS` steps, unless the runs have records at most of them anyway."""
    is_dense = len(grid) <= lengths.max() and len(grid) < 2 * lengths.mean()
    if is_dense or len(grid) <= MAX_STEPS:
        return grid
    return grid[np.linspace(0, len(grid) - 1, MAX_STEPS).round().astype(int)]
