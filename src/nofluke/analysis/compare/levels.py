"""Analysing a suite at its two levels: within each problem, and across them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nofluke.analysis.compare.comparison import compare_samples
from nofluke.analysis.compare.prepare import (
    Versions,
    complete_units,
    complete_versions,
    samples_of,
    without_round_off,
)
from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Comparison
from nofluke.analysis.compare.robustness import flips
from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.compare.suite import Suite
from nofluke.model.errors import InputError, Notice, notice
from nofluke.model.experiment import Experiment
from nofluke.model.progress import track
from nofluke.stats.numerics import quantiles, quiet, unit
from nofluke.stats.results import Values
from nofluke.wording import message

MOST_TESTS = 1_000_000  # of pairs within problems
_TESTS_AT_ONCE = 3000


def compare_suite(versions: Versions[Experiment], request: Request) -> tuple[Suite, list[Notice]]:
    experiment, options = versions.tested, request.options
    if options.summary == "median" and experiment.reported_sd is not None:
        raise InputError("compare.error.needs_runs", method="--summary median")
    repeated = experiment.values.shape[2] > 1 or bool(experiment.reported_runs)
    across_request, within_request = _by_level(request, experiment) if repeated else (request, request)
    tables = versions.map(lambda each: summarised(each, options.summary, options.control))
    tables, notices = complete_versions(tables, across_request)
    failing = [
        name for name, fails in zip(experiment.problems, with_failures(experiment), strict=True) if fails
    ]
    if failing and options.summary == "mean":
        notices.append(notice("compare.notice.medians_for_failures", problems=failing))
    (across,) = compare_samples([tables], across_request)
    other = None
    if experiment.values.shape[2] > 2:
        name = "median" if options.summary == "mean" else "mean"
        other = name, complete_units(summarised(experiment, name, options.control), across_request)[0]
    problems = _within_problems(versions, within_request) if repeated else ()
    flipped = tuple(flips(across, across_request, other))
    return Suite(versions.measured, request, across, problems, flipped), notices


def _by_level(request: Request, experiment: Experiment) -> tuple[Request, Request]:
    """A named method applies at each level whose layout it suits: across problems, within them, or both."""

    def only(paired: bool) -> Request:
        names = ("test", "posthoc", "effect", "checks")
        kept = {name: tuple(m for m in getattr(request, name) if m.suits(paired)) for name in names}
        return replace(request, **kept)  # type: ignore[arg-type]

    across, within = only(True), only(False)
    if experiment.pairing != "independent":
        # Paired runs take a named test of two samples, or one that the user named to ignore the pairing.
        test = tuple(m for m in across.test if m.kind == "two_sample") or (() if across.test else within.test)
        within = replace(
            within, test=test, posthoc=() if across.posthoc else within.posthoc, effect=request.effect
        )
    own_correction = any(m.kind == "posthoc" and "adjust" not in m.options for m in across.posthoc)
    across = replace(across, test=tuple(m for m in across.test if m.key != "corrected_t"), checks=())
    return replace(across, adjust=None) if own_correction else across, within


def with_failures(experiment: Experiment) -> Values:
    """The problems on which some run failed. One such run would decide a mean, so medians stand for them."""
    return np.isinf(experiment.values).any(axis=(1, 2)) & (experiment.values.shape[2] > 1)


@quiet
def summarised(experiment: Experiment, summary: str, control: str | None) -> Samples:
    """One value per group and problem."""
    ordered = np.sort(experiment.values)  # so that a sum's round-off does not depend on the order of runs
    counts = (~np.isnan(ordered)).sum(axis=-1)
    table = quantiles(ordered, counts, np.array([0.5]))[..., 0]
    if summary == "mean":
        scale = unit(np.where(np.isfinite(ordered), ordered, 0))
        means = np.nansum(ordered / scale, axis=-1) / counts * scale[..., 0]
        table = np.where(with_failures(experiment)[:, None], table, means)
    table, _ = without_round_off(table, experiment.offset)
    samples = Samples(
        experiment.groups,
        np.ascontiguousarray(table.T),
        "paired",
        experiment.better,
        control,
        units=experiment.problems,
        offset=experiment.offset,
        across=True,
    )
    return samples.keeping(samples.present.any(axis=1))


def _within_problems(versions: Versions[Experiment], request: Request) -> tuple[Comparison, ...]:
    experiment = versions.tested
    control, groups, count = request.options.control, len(experiment.groups), len(experiment.problems)
    tests = count * (groups - 1 if control else groups * (groups - 1) // 2)
    if tests > MOST_TESTS:
        raise InputError("compare.error.too_many_tests", tests=tests, limit=MOST_TESTS)
    problems = [versions.map(partial(samples_of, index=index, control=control)) for index in range(count)]
    stacks = list(_stacks([each.tested for each in problems], control))
    found: dict[int, Comparison] = {}
    for stack in track(stacks, len(stacks), message("compare.progress.problems")):
        found |= zip(stack, compare_samples([problems[index] for index in stack], request), strict=True)
    return tuple(found[index] for index in sorted(found))


def _stacks(problems: Sequence[Samples], control: str | None) -> Iterator[list[int]]:
    """The problems that hold something to compare, those with the same groups and gaps together."""
    alike: dict[tuple[object, ...], list[int]] = {}
    for index, samples in enumerate(problems):
        if len(samples.names) > 1 and samples.sizes.max() > 1 and control in (None, *samples.names):
            alike.setdefault((samples.names, samples.present.tobytes()), []).append(index)
    for indices in alike.values():
        step = max(1, _TESTS_AT_ONCE // len(problems[indices[0]].pairs[0]))
        yield from (indices[start : start + step] for start in range(0, len(indices), step))
