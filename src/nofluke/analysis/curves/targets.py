"""Comparison at a fixed target: how often and how soon runs reach it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nofluke.analysis.curves.result import Arrivals, Race, Target
from nofluke.analysis.verdicts import verdict
from nofluke.model.errors import InputError
from nofluke.model.experiment import Experiment, Floats, Trace
from nofluke.stats import adjust
from nofluke.stats.guarded import guarded_rank_sum, guarded_signed_rank, sign_guard, spread_guard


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
    cases = [_cases(groups[a], groups[b], paired) for a, b in pairs]
    pvalues, directions = _weakest(cases, paired)
    attainable = adjust([_smallest_pvalue(*own[0], paired) for own in cases], "holm")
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


def _cases(x: _Times, y: _Times, paired: bool) -> list[tuple[Floats, Floats]]:
    """The pair's running times, each group's in turn rounded up to the other's log; once if alike.

    A success after the other group's runs were stopped counts as a failure: they had no such chance.
    """
    budget = min((np.nanmax(own.ends) for own in (x, y) if np.any(own.times > own.ends)), default=np.inf)
    has_x, has_y = ~np.isnan(x.times), ~np.isnan(y.times)
    if paired:
        has_x = has_y = has_x & has_y

    def counted(first: Floats, second: Floats) -> tuple[Floats, Floats]:
        return np.where(first > budget, np.inf, first)[has_x], np.where(second > budget, np.inf, second)[
            has_y
        ]

    cases = [counted(_rounded_up(x.times, y), y.times), counted(x.times, _rounded_up(y.times, x))]
    return cases[:1] if all(map(np.array_equal, *cases)) else cases


def _rounded_up(times: Floats, rivals: _Times) -> Floats:
    """Each time, put off until the record of any rival that may have arrived before it unseen."""
    order = np.argsort(rivals.since)
    records = np.append(-np.inf, np.fmax.accumulate(rivals.times[order]))
    return np.maximum(times, records[np.searchsorted(rivals.since[order], times)])


def _weakest(cases: Sequence[Sequence[tuple[Floats, Floats]]], paired: bool) -> tuple[Floats, Floats]:
    """For each pair, the largest p-value of its cases and their direction; 1 and 0 if they disagree."""
    results = defaultdict(list)
    for pair, *result in _tested(cases, paired):
        results[pair].append(result)
    pvalues, directions = np.full(len(cases), np.nan), np.zeros(len(cases))
    for pair, found in results.items():
        own, ways = zip(*found, strict=True)
        pvalues[pair], directions[pair] = (max(own), ways[0]) if len(set(ways)) == 1 else (1, 0)
    return pvalues, directions


def _tested(
    cases: Sequence[Sequence[tuple[Floats, Floats]]], paired: bool
) -> Iterator[tuple[int, float, float]]:
    """Each case's pair, p-value and direction. Cases of one size are tested at once."""
    test, guard = (guarded_signed_rank, sign_guard) if paired else (guarded_rank_sum, spread_guard)
    by_size = defaultdict(list)
    for pair, own in enumerate(cases):
        for x, y in own:
            if min(len(x), len(y)) > 1:
                by_size[len(x), len(y)].append((pair, x, y))
    for alike in by_size.values():
        pairs, x, y = map(np.array, zip(*alike, strict=True))
        found = test(x, y)
        yield from zip(pairs, np.fmax(found.pvalue, guard(x, y).pvalue), found.direction, strict=True)


def _smallest_pvalue(x: Floats, y: Floats, paired: bool) -> float:
    """What so many runs would give if they did not overlap."""
    if min(len(x), len(y)) < 2:
        return np.nan
    return 2 / 2 ** len(x) if paired else (1 + (len(x) == len(y))) / math.comb(len(x) + len(y), len(x))
