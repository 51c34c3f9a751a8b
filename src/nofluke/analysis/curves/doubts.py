"""What a careful reviewer would ask about a comparison of curves."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from nofluke.analysis.curves.result import Pair, Part, Problem, whole
from nofluke.analysis.experiments import BUDGET_TOLERANCE, NOISE_NEAR_ZERO
from nofluke.model.errors import Notice, doubt, notice
from nofluke.model.experiment import Experiment, Trace

_LATE_START = 0.1  # of the budget


def doubts(experiment: Experiment, part: Part) -> Iterator[Notice]:
    problems = part.problems
    if part.staggered:
        yield notice("curves.notice.staggered")
    if count := sum(map(_too_few_runs, problems)):
        if part.control is None and len(part.groups) > 2:
            yield doubt("curves.doubt.too_few_runs_for_pairs", count=count)
        else:
            yield doubt("curves.doubt.too_few_runs", count=count)
    lacks = {name: tuple(each.name for each in problems if name not in each.curves) for name in part.groups}
    for lacking in filter(None, dict.fromkeys(lacks.values())):
        absent = [name for name in part.groups if lacks[name] == lacking]
        yield doubt("curves.doubt.missing", groups=absent, problems=list(lacking))
    if failed := _failed_runs(problems):
        yield doubt("curves.doubt.failed_runs", count=failed.total(), groups=list(failed))
    if count := sum(map(_starts_late, problems)):
        yield doubt("curves.doubt.late_start", count=count)
    if count := sum(any(_by_noise(problem, pair) for pair in problem.pairs) for problem in problems):
        yield doubt("curves.doubt.round_off", count=count)
    if part.target is not None and 0 < part.target < (experiment.floor or 0):
        yield doubt("curves.doubt.target_below_floor", floor=experiment.floor)
    if len(part.groups) > 1:
        yield from _budgets(experiment)


def _too_few_runs(problem: Problem) -> bool:
    present = problem.curves.keys()
    return any(pair.verdict == "untestable" and {pair.a, pair.b} <= present for pair in problem.pairs)


def _failed_runs(problems: Sequence[Problem]) -> Counter[str]:
    failed = Counter[str]()
    for problem in problems:
        failed += {name: int(np.isinf(runs[:, -1]).sum()) for name, runs in problem.curves.items()}
    return failed


def _starts_late(problem: Problem) -> bool:
    steps = problem.steps
    late = steps > steps[0] + _LATE_START * (steps[-1] - steps[0])
    return any(pair.verdict != "untestable" and np.isnan(pair.signs[late]).any() for pair in problem.pairs)


def _by_noise(problem: Problem, pair: Pair) -> bool:
    """Whether the pair ends with a lead in the noise around 0. Data that starts tiny is in other units."""
    if abs(pair.signs[-1]) != 1:
        return False
    first, last = np.abs(np.vstack([problem.curves[name][:, [0, -1]] for name in (pair.a, pair.b)]).T)
    return bool(last.max() <= NOISE_NEAR_ZERO * min(1.0, np.fmax.reduce(first)))


def _budgets(experiment: Experiment) -> Iterator[Notice]:
    """A whole group that stops early had a smaller budget; single runs that do were probably cut short."""
    cut_short = 0
    for trace in experiment.traces:
        ends, last = np.fmax.reduce(trace.last_steps, axis=1), trace.steps[-1]
        early = _stopped_early(trace)
        short = early.any(axis=1) & (ends < (1 - BUDGET_TOLERANCE) * last)
        if short.any():
            groups = [name for name, is_short in zip(experiment.groups, short, strict=True) if is_short]
            yield doubt(
                "curves.doubt.unequal_budgets", groups=groups, end=whole(ends[short].min()), last=whole(last)
            )
            return
        cut_short += int(early.sum())
    if cut_short:
        yield doubt("curves.doubt.cut_short", count=cut_short)


def _stopped_early(trace: Trace) -> np.ndarray:
    """(group, run). A run that stopped at 0 had nothing left to spend its budget on."""
    final = trace.values[:, :, -1]
    return (trace.last_steps < (1 - BUDGET_TOLERANCE) * trace.steps[-1]) & (final != 0) & np.isfinite(final)
