"""Comparison at a fixed target: how often and how soon runs reach it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nofluke.analysis.curves.result import Arrivals, Race, Target
from nofluke.analysis.verdicts import verdict
from nofluke.model.errors import InputError
from nofluke.model.experiment import Experiment, Floats, Trace
from nofluke.stats import adjust
from nofluke.stats.counting import smallest_pvalue
from nofluke.stats.placements import placements
from nofluke.stats.results import Values


class _Times(NamedTuple):
    """One group's runs: each reached the target after `since`, and by `times`."""

    times: Floats  # inf if never; NaN for an absent run
    since: Floats
    ends: Floats  # the last step that counts


def choose_target(experiment: Experiment, given: float | None) -> float | None:
    """Errors below a floor count as solved, so the floor is the target unless another is given."""
    if given is None:
        return experiment.floor if experiment.better == "low" else None
    if experiment.better is None:
        raise InputError("curves.error.target_direction")
    return given


def reach_target(
    trace: Trace, experiment: Experiment, pairs: Sequence[tuple[int, int]], target: float, alpha: float
) -> Target:
    names, paired = experiment.groups, experiment.pairing != "independent"
    groups = _running_times(trace, target, experiment.better == "low")
    arrivals = [
        Arrivals(name, np.where(times > ends, np.inf, times)[present], ends[present])
        for name, (times, _, ends) in zip(names, groups, strict=True)
        if (present := ~np.isnan(times)).any()
    ]
    if not pairs:
        return Target(tuple(arrivals), ())
    cases = [_cases(groups[a], groups[b], paired, trace.log is not None) for a, b in pairs]
    found, ways = _tested([case for own in cases for case in own], paired).reshape(2, len(pairs), -1)
    agree = ways[:, 0] == ways[:, -1]
    pvalues, directions = np.where(agree, found.max(axis=1), 1), ways[:, 0] * agree
    n, m = np.array([list(map(len, own[0])) for own in cases]).T
    attainable = adjust(np.where(np.isnan(pvalues), np.nan, smallest_pvalue(n, m, paired)), "holm")
    races = [
        Race(
            names[a],
            names[b],
            pvalue,
            adjusted,
            verdict(adjusted, alpha) if least <= alpha else "untestable",
            names[a if direction < 0 else b] if direction else None,
        )
        for (a, b), pvalue, adjusted, least, direction in zip(
            pairs, pvalues.tolist(), adjust(pvalues, "holm").tolist(), attainable, directions, strict=True
        )
    ]
    return Target(tuple(arrivals), tuple(races))


def _running_times(trace: Trace, target: float, low: bool) -> list[_Times]:
    reaches = np.less_equal if low else np.greater_equal
    times = np.where(np.isnan(trace.values[:, :, -1]), np.nan, np.inf)
    if (log := trace.log) is None:
        hits = reaches(trace.values, target)
        times = since = np.where(hits.any(axis=-1), trace.steps[hits.argmax(axis=-1)], times)
    else:  # the grid may leave out steps, and would round those times up
        hits, since = reaches(log.values, target), times.copy()
        with np.errstate(invalid="ignore"):  # absent runs stay NaN
            np.minimum.at(times, (log.groups[hits], log.runs[hits]), log.steps[hits])
            np.minimum.at(since, (log.groups[hits], log.runs[hits]), log.since[hits])
    return list(map(_Times, times, since, trace.last_steps))


def _cases(x: _Times, y: _Times, paired: bool, irregular: bool) -> list[tuple[Floats, Floats]]:
    """The pair's running times. With `irregular` logs twice: each group's rounded up to the other's log.

    A success after the other group's runs were stopped counts as a failure: they had no such chance.
    """
    budget = min((np.fmax.reduce(own.ends) for own in (x, y) if (own.times > own.ends).any()), default=np.inf)
    has_x, has_y = ~np.isnan(x.times), ~np.isnan(y.times)
    if paired:
        has_x = has_y = has_x & has_y
    cases = [(x.times, y.times)]
    if irregular:
        cases = [(_rounded_up(x.times, y), y.times), (x.times, _rounded_up(y.times, x))]
    return [
        (np.where(first > budget, np.inf, first)[has_x], np.where(second > budget, np.inf, second)[has_y])
        for first, second in cases
    ]


def _rounded_up(times: Floats, rivals: _Times) -> Floats:
    """Each time, put off until the record of any rival that may have arrived before it unseen."""
    order = np.argsort(rivals.since)
    records = np.append(-np.inf, np.fmax.accumulate(rivals.times[order]))
    return np.maximum(times, records[np.searchsorted(rivals.since[order], times)])


def _tested(cases: Sequence[tuple[Floats, Floats]], paired: bool) -> Floats:
    """The cases' p-values, and their directions. Cases of one size are tested at once."""
    results, by_size = np.zeros((2, len(cases))), defaultdict(list)
    for index, (x, y) in enumerate(cases):
        results[0, index] = 1 if min(len(x), len(y)) > 1 else np.nan
        if results[0, index] == 1 and min(x.min(), y.min()) < np.inf:  # if all failed, all tie
            by_size[len(x), len(y)].append(index)
    for alike in by_size.values():
        x, y = (np.array([cases[index][side] for index in alike]) for side in (0, 1))
        results[:, alike] = _guarded(x, y, paired)
    return results


def _guarded(x: Floats, y: Floats, paired: bool) -> tuple[Values, Values]:
    from nofluke.stats import guarded  # slower to load than most curves are to test

    if paired:
        test, guard = guarded.guarded_signed_rank(x, y), guarded.sign_guard(x, y)
    else:
        placed = placements(x, y)
        test, guard = guarded.guarded_rank_sum(placed), guarded.spread_guard(placed)
    return np.fmax(test.pvalue, guard.pvalue), test.direction
