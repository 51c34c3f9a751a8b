"""From records to experiments: one per metric and part, with runs matched by their keys."""

import math
from dataclasses import replace

import numpy as np

from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Better, Experiment, Floats
from nofluke.options.reading import ExperimentOptions
from nofluke.read.labels import Codes, Labels, combine
from nofluke.read.limits import check_limit
from nofluke.read.pairing import choose_pairing, run_places, with_problems_as_runs
from nofluke.read.records import Records
from nofluke.read.traces import Curves, gather_curves
from nofluke.read.words import fold

_CLOSE = 1e-3  # values that differ by less than this share of their size get an offset


def align(records: Records, options: ExperimentOptions, traces: bool = False) -> list[Experiment]:
    records = _chosen_part(_chosen_metric(records, options.metric), options.part)
    if records.step is None and (traces or options.at is not None):
        raise InputError("read.error.no_step", source=records.source)
    splitters = [labels for labels in (records.metric, records.part) if labels and len(labels.names) > 1]
    if not splitters:
        return [_experiment(records, "", options, traces)]
    parts = Labels.join(splitters)
    check_limit("parts", len(parts.names), records.source)
    if options.better and records.metric and len(records.metric.names) > 1:
        one_way = doubt("read.doubt.one_direction", metrics=list(records.metric.names))
        records = replace(records, notices=(*records.notices, one_way))
    pieces = {name: records.take(parts.codes == code) for code, name in enumerate(parts.names)}
    usable = [name for name, piece in pieces.items() if len(_present_groups(piece)) > 1] or list(pieces)
    lone = [name for name in pieces if name not in usable]
    said = (doubt("read.doubt.lone_parts", parts=lone),) if lone else ()
    return [
        _experiment(replace(pieces[name], notices=records.notices + said), name, options, traces)
        for name in usable
    ]


def _chosen_metric(records: Records, wanted: str | None) -> Records:
    names = records.metric.names if records.metric else (records.value_label,)
    if wanted is None:
        return records
    chosen = [wanted] if wanted in names else [name for name in names if fold(name) == fold(wanted)]
    listed = set(map(fold, wanted.split(",")))
    if not chosen and listed <= set(map(fold, names)):
        chosen = [name for name in names if fold(name) in listed]
    if not chosen:
        key = "read.error.no_metric" if len(names) > 1 else "read.error.one_metric"
        raise InputError(key, source=records.source, metric=wanted, metrics=list(names))
    return records.take(records.metric.where(name in chosen for name in names)) if records.metric else records


def _chosen_part(records: Records, wanted: str | None) -> Records:
    """The part "D = 10" also goes by "10"."""
    if wanted is None:
        return records
    if records.part is None:
        raise InputError("read.error.one_part", source=records.source)
    chosen = [fold(wanted) in (fold(name), fold(name.rpartition(" = ")[2])) for name in records.part.names]
    if not any(chosen):
        raise InputError(
            "read.error.no_part", source=records.source, part=wanted, parts=list(records.part.names)
        )
    return records.take(records.part.where(chosen))


def _present_groups(records: Records) -> list[int]:
    present = ~np.isnan(records.value)
    if records.failed is not None:
        present |= records.failed
    if present.all():
        return list(range(len(records.group.names)))
    return np.flatnonzero(np.bincount(records.group.codes[present], minlength=1)).tolist()


def _experiment(records: Records, part: str, options: ExperimentOptions, traces: bool) -> Experiment:
    metric = records.metric.names[0] if records.metric else records.value_label
    better = options.better or records.directions.get(metric) or records.better
    floor = options.floor or records.floor
    notices = list(records.notices)
    records = _with_groups_checked(_with_failures(records, better, notices), notices)
    records = replace(records, value=floored(records.value, floor))
    curves = None if records.step is None else gather_curves(records)
    if curves:
        records = curves.at(options.at)
        notices += curves.doubts(options.at)
    elif options.paired is False:
        records = with_problems_as_runs(records)
    problem = records.problem or Labels.constant("", len(records))
    cells = combine([problem, records.group], len(records))
    pairing = choose_pairing(records, options.paired, cells, notices)
    places, runs = run_places(records, problem, cells, pairing)
    experiment = _aligned(records, problem, places, options.runs)
    if curves and traces:
        experiment = _with_traces(experiment, curves, places, notices)
    elif curves:
        evened = (replace(records, value=value) for value in curves.alternatives(options.at))
        alternatives = tuple(_aligned(each, problem, places, options.runs).values for each in evened)
        experiment = replace(experiment, alternatives=alternatives)
        notices += _step_notices(experiment, curves, options.at)
    experiment = replace(experiment, pairing=pairing, runs=runs, better=better, floor=floor)
    return replace(experiment, metric=metric, part=part, notices=merged(notices))


def _aligned(records: Records, problem: Labels, places: Codes, reported_runs: int | None) -> Experiment:
    """Each column of the records as an array (problem, group, run)."""
    shape = len(problem.names), len(records.group.names), int(places.max()) + 1
    check_limit("cells", math.prod(shape), records.source)
    flat = np.ravel_multi_index((problem.codes, records.group.codes, places), shape)

    def dense(column: Floats) -> Floats:
        array = np.full(shape, np.nan)
        empty = np.isnan(column)  # an empty cell never hides a number with the same key
        filled = ~empty if empty.any() else slice(None)
        array.put(flat[filled], column[filled])
        return array

    sd = (
        None
        if records.sd is None or shape[2] > 1 or np.isnan(records.sd).all()
        else dense(records.sd)[..., 0]
    )
    if reported_runs and sd is None:
        raise InputError("read.error.no_summaries", source=records.source)
    values, offset = dense(records.value), 0.0
    if records.step is None and sd is None:
        values, offset = with_offset(values)
    return Experiment(
        groups=records.group.names,
        problems=problem.names,
        values=values,
        offset=offset,
        order=None if records.order is None else dense(records.order),
        budgets=None if records.step is None else dense(records.step),
        reported_sd=sd,
        reported_runs=reported_runs,
        group_label=records.group_label,
        step_label=records.step_label,
        sources=records.sources,
    )


def _with_failures(records: Records, better: Better | None, notices: list[Notice]) -> Records:
    if records.failed is None or not records.failed.any():
        return records
    count, groups = int(records.failed.sum()), list(records.group.take(records.failed).names)
    if better is None:
        raise InputError("read.error.failures", source=records.source, n=count, groups=groups)
    notices.append(notice("read.notice.failures", n=count, groups=groups))
    return replace(
        records, value=np.where(records.failed, np.inf if better == "low" else -np.inf, records.value)
    )


def _with_groups_checked(records: Records, notices: list[Notice]) -> Records:
    names, present = records.group.names, _present_groups(records)
    check_limit("groups", len(names), records.source)
    if not present:
        raise InputError("read.error.empty", source=records.source)
    if len(present) == len(names):
        return records
    notices.append(
        doubt("read.doubt.empty_groups", groups=[n for g, n in enumerate(names) if g not in present])
    )
    return records.take(np.isin(records.group.codes, present))


def _with_traces(experiment: Experiment, curves: Curves, places: Codes, notices: list[Notice]) -> Experiment:
    traces = tuple(curves.trace(runs, places[runs], experiment.values.shape[1:]) for runs in curves.problems)
    if kept := [len(one.steps) for one in traces if one.log and not np.isin(one.log.steps, one.steps).all()]:
        notices.append(notice("read.notice.thinned", n=max(kept)))
    return replace(experiment, traces=traces)


def _step_notices(experiment: Experiment, curves: Curves, at: float | None) -> list[Notice]:
    if len(curves.steps) == len(curves.starts):  # one record per run: the steps are only budgets
        return []
    if experiment.values.shape[::2] == (1, 1):
        raise InputError("read.error.one_curve_each", source=curves.runs.source)
    which = notice("read.notice.last_step") if at is None else notice("read.notice.at_step", at=f"{at:g}")
    return [which, notice("read.notice.staggered")] if experiment.alternatives else [which]


def floored(values: Floats, floor: float | None) -> Floats:
    return values if floor is None else np.where(np.abs(values) < floor, 0.0, values)


def with_offset(values: Floats) -> tuple[Floats, float]:
    """Values that share their leading digits, less the smallest of them; and that offset.

    A float holds 1000000000000.4 only to 0.0001. But a number written with up to 15 digits can be
    recovered from its float, as a whole number of last places, and whole numbers subtract exactly.
    """
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    size = max(abs(low), abs(high))
    if not (0 < high - low < _CLOSE * size and 1e-8 <= size < 1e15):
        return values, 0.0
    scale = 10.0 ** (14 - math.floor(math.log10(size)))
    whole = np.round(values * scale)
    if not np.array_equal(whole / scale, values, equal_nan=True):
        return values, 0.0
    return (whole - round(low * scale)) / scale, low


def merged(notices: list[Notice]) -> tuple[Notice, ...]:
    """With everything that was skipped in one sentence."""
    skipped = [part for said in notices if said.key == "read.notice.skipped" for part in said.values["what"]]
    others = [said for said in notices if said.key != "read.notice.skipped"]
    return (*others[:1], *([notice("read.notice.skipped", what=skipped)] if skipped else []), *others[1:])
