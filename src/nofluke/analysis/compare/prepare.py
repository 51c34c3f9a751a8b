"""From an experiment to the samples that are tested."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from scipy import special

from nofluke.analysis.compare.request import Request, refusals_of
from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.experiments import ROUND_OFF, check_control
from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Experiment, Floats
from nofluke.stats.numerics import gather, quiet
from nofluke.stats.samples import Moments
from nofluke.stats.spreads import box_cox

_Data = TypeVar("_Data")
_Made = TypeVar("_Made")


class Versions(NamedTuple, Generic[_Data]):
    """The forms of the same data that a comparison needs."""

    tested: _Data
    measured: _Data  # before any transform; without one, `tested` itself
    alternatives: tuple[_Data, ...]  # in each of which a difference must hold too

    def map(self, make: Callable[[_Data], _Made]) -> "Versions[_Made]":
        tested = make(self.tested)
        measured = tested if self.measured is self.tested else make(self.measured)
        return Versions(tested, measured, tuple(map(make, self.alternatives)))


def prepared(experiment: Experiment, request: Request) -> tuple[Versions[Experiment], list[Notice]]:
    measured, notices = cleaned(experiment, request)
    tested = measured
    others = [
        cleaned(replace(experiment, values=each, offset=0.0), request)[0] for each in experiment.alternatives
    ]
    if transform := request.options.transform:
        tested, how = _transformed(measured, transform)
        others, notices = [_transformed(each, transform)[0] for each in others], [*notices, how]
    return Versions(tested, measured, tuple(others)), notices


@quiet
def without_round_off(values: Floats, offset: float) -> tuple[Floats, int]:
    """Rows in which values that differ only by round-off are equal, and how many values that changed."""
    ordered = np.sort(values)
    gaps = ordered[:, 1:] - ordered[:, :-1]
    slack = ordered[:, 1:] + offset
    close = gaps < np.multiply(np.abs(slack, out=slack), ROUND_OFF, out=slack)
    if not (close & (gaps > 0)).any():
        return values, 0
    places = np.arange(values.shape[1])
    firsts = np.maximum.accumulate(np.where(np.insert(close, 0, False, axis=1), 0, places), axis=1)
    merged = gather(ordered, firsts)
    tied = np.empty_like(values)
    np.put_along_axis(tied, values.argsort(), merged, axis=1)
    return tied, int((merged < ordered).sum())


def cleaned(experiment: Experiment, request: Request) -> tuple[Experiment, list[Notice]]:
    """The experiment with round-off tied, once it is known to hold something to compare."""
    held = np.ravel(~np.isnan(experiment.values).all(axis=(0, 2)))
    names = [name for name, has_values in zip(experiment.groups, held, strict=True) if has_values]
    if len(names) < 2:
        raise InputError("compare.error.one_group", names=names or list(experiment.groups))
    control = request.options.control
    check_control(control, names)
    if request.options.alternative != "two-sided" and control is None and len(names) > 2:
        raise InputError("compare.error.side_needs_control")
    rows = experiment.values.reshape(len(experiment.problems), -1)
    values, changed = without_round_off(rows, experiment.offset)
    notices = [
        doubt("compare.notice.empty_group", name=name) for name in experiment.groups if name not in names
    ]
    if changed:
        experiment = replace(experiment, values=values.reshape(experiment.values.shape))
        notices.append(notice("compare.notice.round_off_tied", count=changed))
    return experiment, notices


def _transformed(experiment: Experiment, transform: str) -> tuple[Experiment, Notice]:
    values = experiment.values + experiment.offset
    if experiment.reported_sd is not None:
        raise InputError("compare.error.needs_runs", method="--transform")
    for problem, group, run in np.argwhere((values <= 0) & np.isfinite(values))[:1]:
        raise InputError(
            "compare.error.not_positive", name=experiment.groups[group], value=values[problem, group, run]
        )
    power = 0.0
    if transform == "boxcox":
        if len(experiment.problems) > 1:
            raise InputError("compare.error.box_cox_in_suite")
        finite = [group[np.isfinite(group)] for group in values[0]]
        with refusals_of("boxcox"):
            power = float(np.nan_to_num(box_cox([group for group in finite if group.size]).estimate))
        # Powers of values near 1 neither overflow nor lose their digits beside the transform's constant.
        values = values / np.exp(np.log(np.concatenate(finite)).mean())
    with np.errstate(all="ignore"):
        values = np.where(np.isinf(values), values, special.boxcox(values, power))
    return replace(experiment, values=values, offset=0.0), notice(f"compare.notice.{transform}", power=power)


def samples_of(experiment: Experiment, index: int, control: str | None) -> Samples:
    """One problem's runs, of the groups that have any."""
    values, reported = experiment.values[index], None
    if experiment.pairing == "independent":
        values = np.sort(values)  # once, for all the rank tests; absent runs go last
    held = ~np.isnan(values)
    if experiment.reported_sd is not None and experiment.reported_runs:
        runs = np.full(len(values), float(experiment.reported_runs))
        reported = Moments(values[:, 0], experiment.reported_sd[index], runs, 0 * runs)
    samples = Samples(
        experiment.groups,
        values,
        "independent" if reported else experiment.pairing,
        experiment.better,
        control,
        problem=experiment.problems[index] if len(experiment.problems) > 1 else "",
        units=experiment.runs,
        offset=experiment.offset,
        reported=reported,
    )
    return samples if held.all() else samples.keeping(held.any(axis=1)).keeping_units(held.any(axis=0))


def complete_units(samples: Samples, request: Request) -> tuple[Samples, list[Notice]]:
    """Paired samples without the units that some group lacks, unless the named test allows gaps."""
    gaps_allowed = any(method.layout == "incomplete" for method in request.test)
    unpaired = request.test and all(method.layout == "independent" for method in request.test)
    if not samples.paired or samples.complete or gaps_allowed or unpaired:
        return samples, []
    whole = samples.whole_units
    dropped = [name for name, kept in zip(samples.units, whole, strict=False) if not kept]
    lacking = [name for name, row in zip(samples.names, samples.present, strict=True) if not row.all()]
    if whole.sum() < 2:
        raise InputError("compare.error.nothing_shared", names=lacking)
    key = "compare.notice.problems_dropped" if samples.across else "compare.notice.runs_dropped"
    count = int((~whole).sum())
    return samples.keeping_units(whole), [notice(key, count=count, dropped=dropped, names=lacking)]


def complete_versions(
    versions: Versions[Samples], request: Request
) -> tuple[Versions[Samples], list[Notice]]:
    completed = versions.map(lambda samples: complete_units(samples, request))
    return completed.map(lambda found: found[0]), completed.tested[1]
