"""From aligned curves to the stretches in which one group leads another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from nofluke.analysis.curves.doubts import doubts
from nofluke.analysis.curves.prepare import has_curves, prepared
from nofluke.analysis.curves.result import Curves, Lead, Pair, Part, Problem
from nofluke.analysis.curves.targets import choose_target, reach_target
from nofluke.analysis.experiments import ROUND_OFF, check_control, control_named
from nofluke.analysis.parts import sources_of
from nofluke.model.errors import InputError, notice, notices_of_parts
from nofluke.model.experiment import Experiment, Floats
from nofluke.model.progress import track
from nofluke.options.curves import CurvesOptions
from nofluke.stats.leads import Leads, leads
from nofluke.stats.samples import pair_indices
from nofluke.stats.threads import in_threads
from nofluke.wording import message

_LARGE = 40_000  # values in one problem, from which threads pay


def analyse(experiments: Sequence[Experiment], options: CurvesOptions) -> Curves:
    stepped = [prepared(experiment, options.at) for experiment in experiments if has_curves(experiment)]
    if not stepped:
        raise InputError("curves.error.no_steps")
    options = replace(options, control=control_named(options.control, stepped))
    parts = [_part(experiment, options) for experiment in stepped]
    notices = notices_of_parts(
        [(part.name, [*each.notices, *doubts(each, part)]) for each, part in zip(stepped, parts, strict=True)]
    )
    if left_out := [each.part for each in experiments if each.part not in {part.name for part in parts}]:
        notices.append(notice("curves.notice.parts_without_steps", parts=left_out))
    return Curves(tuple(parts), options.alpha, tuple(notices), sources_of(stepped))


def _part(experiment: Experiment, options: CurvesOptions) -> Part:
    pairs = _pairs(experiment.groups, options.control)
    target = choose_target(experiment, options.target)
    analysed = partial(_problem, experiment=experiment, pairs=pairs, target=target, options=options)
    is_large = experiment.traces[0].values.size > _LARGE and len(experiment.traces) > 1
    with threadpool_limits(1):  # the matrix products are too small to gain from threads of their own
        finished = (in_threads if is_large else map)(analysed, range(len(experiment.traces)))
        problems = list(track(finished, len(experiment.traces), message("curves.progress")))
    return Part(
        name=experiment.part,
        groups=experiment.groups,
        problems=tuple(problems),
        metric=experiment.metric,
        step_label=experiment.step_label,
        better=experiment.better,
        pairing=experiment.pairing,
        control=options.control,
        target=target,
        staggered=bool(pairs) and any(trace.following is not None for trace in experiment.traces),
    )


def _pairs(groups: Sequence[str], control: str | None) -> list[tuple[int, int]]:
    check_control(control, groups)
    a, b = pair_indices(len(groups), None if control is None else groups.index(control))
    return list(zip(a.tolist(), b.tolist(), strict=True))


def _problem(
    index: int,
    experiment: Experiment,
    pairs: Sequence[tuple[int, int]],
    target: float | None,
    options: CurvesOptions,
) -> Problem:
    groups, trace = experiment.groups, experiment.traces[index]
    tests = leads(
        list(trace.values),
        pairs,
        following=None if trace.following is None else list(trace.following),
        paired=experiment.pairing != "independent",
        overlapping=experiment.pairing == "folds",
        round_off=ROUND_OFF,
        alpha=options.alpha,
        seed=options.seed,
    )
    present = ~np.isnan(trace.values[:, :, -1])
    return Problem(
        name=experiment.problems[index],
        steps=trace.steps,
        curves={
            group: runs if rows.all() else runs[rows]
            for group, runs, rows in zip(groups, trace.values, present, strict=True)
            if rows.any()
        },
        pairs=tuple(
            _pairs_tested([(groups[a], groups[b]) for a, b in pairs], tests, trace.steps, options.alpha)
        ),
        draws=tests.draws,
        target=None if target is None else reach_target(trace, experiment, pairs, target, options.alpha),
    )


def _pairs_tested(names: list[tuple[str, str]], tests: Leads, steps: Floats, alpha: float) -> Iterator[Pair]:
    pvalues = tests.pvalue_adjusted
    signs = np.sign(tests.statistic) * (pvalues <= alpha)
    smallest = np.fmin.reduce(pvalues, axis=1).tolist()
    for index, (a, b) in enumerate(names):
        if smallest[index] <= alpha:
            found = tuple(_stretches(a, b, signs[index], pvalues[index], steps))
            yield Pair(a, b, "differs", smallest[index], signs[index], found)
        elif tests.smallest_pvalue[index] <= alpha:
            yield Pair(a, b, "not_shown", smallest[index], signs[index], ())
        else:
            yield Pair(a, b, "untestable", smallest[index], np.full(len(steps), np.nan), ())


def _stretches(a: str, b: str, signs: Floats, pvalues: Floats, steps: Floats) -> Iterator[Lead]:
    starts = np.flatnonzero(np.append(True, signs[1:] != signs[:-1]))
    lasts = np.append(starts[1:], len(signs)) - 1
    columns = signs[starts], steps[starts], steps[lasts], np.minimum.reduceat(pvalues, starts)
    for sign, start, end, pvalue in np.transpose(columns).tolist():
        if abs(sign) == 1:
            yield Lead(*((a, b) if sign < 0 else (b, a)), start, end, pvalue)
