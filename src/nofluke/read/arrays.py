"""A dict from each group's name to its results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.model.errors import InputError, notice
from nofluke.model.experiment import Experiment, Floats, Trace
from nofluke.options.reading import ROLE_OPTIONS, ExperimentOptions
from nofluke.read.align import align, floored, with_offset
from nofluke.read.labels import distinct
from nofluke.read.limits import check_limit
from nofluke.read.records import Records
from nofluke.read.words import (
    KEY_MEANINGS,
    are_functions,
    are_metrics,
    fold,
    metric_of,
    role_of,
    role_of_series,
)


def experiments_of_dict(
    data: Mapping[Any, Any], options: ExperimentOptions, traces: bool
) -> list[Experiment] | None:
    """None if the dict holds the columns of a table instead."""
    if any(getattr(options, role) for role in ROLE_OPTIONS if role != "ignore"):
        return None
    if data and all(isinstance(name, tuple) for name in data):  # ("DE", "F1") is a header of two rows
        return None
    data = _without_ignored(data, options.ignore)
    if all(map(_is_keyed, data.values())):
        return align(_nested(data, traces), options, traces)
    arrays = {str(name): _floats(values) for name, values in data.items()}
    if any(array is None for array in arrays.values()) or _has_key_column(arrays):
        return None
    return _experiments({name: array for name, array in arrays.items() if array is not None}, options, traces)


def _without_ignored(data: Mapping[Any, Any], ignored: Sequence[str]) -> Mapping[Any, Any]:
    for name in ignored:
        kept = {key: values for key, values in data.items() if fold(str(key)) != fold(name)}
        if len(kept) == len(data):
            asked, names = f"--ignore {name}", list(map(str, data))
            raise InputError("read.error.no_column", source=Records.source, asked=asked, columns=names)
        data = kept
    if not data:
        raise InputError("read.error.empty", source=Records.source)
    return data


def _nested(data: Mapping[Any, Any], traces: bool) -> Records:
    """Group to problem to results, unless the keys show that they mean something else."""
    cells = [(str(outer), str(inner), v) for outer, by_key in data.items() for inner, v in by_key.items()]
    records = _joined([_block(outer, _floats(values), traces, inner) for outer, inner, values in cells])
    assert records.problem is not None
    outer, inner = records.group.names, records.problem.names
    roles = role_of_series(outer), role_of_series(inner)
    if roles == ("problem", "group") or (are_functions(outer) and roles[1] != "problem"):
        said = notice("read.notice.inner_keys")
        records = replace(records, group=records.problem, problem=records.group, notices=(said,))
    if records.problem and are_metrics(records.problem.names):
        records = replace(records, metric=records.problem, problem=None)
    return records


def _is_keyed(values: Any) -> bool:
    """A dict, or a pandas series with names, from problem to results."""
    index_type = getattr(getattr(values, "index", None), "dtype", np.dtype(int))
    return isinstance(values, Mapping) or (index_type.kind == "O" and values.ndim == 1)


def _floats(values: Any) -> Floats | None:
    """None unless all are numbers. Lists of unequal length are padded with NaN."""
    try:
        array = np.asarray(values)
    except ValueError:
        rows = [_floats(row) for row in values]
        return None if any(row is None for row in rows) else _padded([row for row in rows if row is not None])
    if array.dtype.kind == "O" and not any(isinstance(item, str) for item in array.flat):
        try:
            return array.astype(float)
        except (TypeError, ValueError, OverflowError):
            return None
    if hasattr(values, "filled"):  # a masked array
        return np.asarray(values.astype(float).filled(np.nan))
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def _padded(arrays: list[Floats]) -> Floats:
    if len({array.ndim for array in arrays}) > 1:
        raise InputError("read.error.shapes", shapes=[str(array.shape) for array in arrays])
    if len({array.shape for array in arrays}) == 1:
        return np.array(arrays)
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    stacked = np.full((len(arrays), *shape), np.nan)
    for index, array in enumerate(arrays):
        stacked[index][tuple(map(slice, array.shape))] = array
    return stacked


def _has_key_column(arrays: Mapping[str, Any]) -> bool:
    """Whether these are the columns of a table, such as {"lr": [...], "accuracy": [...]}."""
    first, *others = arrays.values()
    if first.ndim != 1 or any(array.shape != first.shape for array in others):
        return False
    names, roles = list(arrays), set(map(role_of, arrays))
    if metric_of(names[-1]) and not metric_of(names[0]) and 2 * len(distinct(first)) <= len(first):
        return True
    return {"group", "value"} <= roles or (len(arrays) > 2 and not roles.isdisjoint(KEY_MEANINGS))


def _experiments(arrays: dict[str, Floats], options: ExperimentOptions, traces: bool) -> list[Experiment]:
    """Whole arrays are stacked as they are, which is much faster than aligning records."""
    rank = next(iter(arrays.values())).ndim
    is_suite, has_steps = rank == 3 or (rank == 2 and not traces), rank == 3 or traces
    _check_shapes(arrays, 1 + is_suite + has_steps, is_suite, options.paired)
    suites = [array if is_suite else array[None] for array in arrays.values()]
    problems = _counted(len(suites[0])) if is_suite else ("",)
    stacked = _padded(suites).swapaxes(0, 1)
    gaps = np.count_nonzero(np.isnan(stacked))
    if (has_steps and gaps) or options.at is not None or options.metric or options.part or options.runs:
        pieces = [
            _block(group, suite[index], has_steps, problem)
            for index, problem in enumerate(problems)
            for group, suite in zip(arrays, suites, strict=True)
        ]
        return align(_joined(pieces), options, traces)
    gaps -= stacked.size - sum(suite.size for suite in suites)
    stacked = floored(stacked, options.floor)
    values, offset = (
        (stacked[..., -1].copy(), 0.0) if has_steps else with_offset(np.ascontiguousarray(stacked))
    )
    experiment = Experiment(
        groups=tuple(arrays),
        problems=problems,
        values=values,
        pairing="paired" if options.paired else "independent",
        better=options.better,
        runs=_counted(values.shape[2]) if options.paired else (),
        offset=offset,
        floor=options.floor,
        notices=(notice("read.notice.gaps", n=int(gaps)),) if gaps else (),
    )
    return [_with_curves(experiment, stacked, traces) if has_steps else experiment]


def _check_shapes(arrays: dict[str, Floats], rank: int, is_suite: bool, paired: bool | None) -> None:
    check_limit("groups", len(arrays), Records.source)
    fit = all(array.ndim == rank and array.size for array in arrays.values())
    if not fit or (is_suite and len(set(map(len, arrays.values()))) > 1):
        raise InputError("read.error.shapes", shapes=[f"{name} {one.shape}" for name, one in arrays.items()])
    runs = {name: array.shape[is_suite] for name, array in arrays.items()}
    if paired and len(set(runs.values())) > 1:
        raise InputError("read.error.unequal_pairs", lengths=[f"{name} ({n})" for name, n in runs.items()])


def _with_curves(experiment: Experiment, curves: Floats, traces: bool) -> Experiment:
    """`curves` are complete, and shaped (problem, group, run, step)."""
    steps = np.arange(1.0, curves.shape[3] + 1)
    budgets = np.full(curves.shape[:3], steps[-1])
    if traces:
        own = tuple(Trace(steps, values, last) for values, last in zip(curves, budgets, strict=True))
        return replace(experiment, budgets=budgets, traces=own)
    return replace(experiment, budgets=budgets, notices=(notice("read.notice.last_step"),))


def _block(group: str, values: Floats | None, has_steps: bool, problem: str) -> Records:
    if values is None or not values.size or (values.ndim != 2 if has_steps else values.ndim > 1):
        raise InputError("read.error.shapes", shapes=[f"{group}/{problem} {getattr(values, 'shape', '')}"])
    steps = np.arange(1, values.shape[1] + 1) if has_steps else None
    return Records.block(values, steps=steps, group=group, problem=problem)


def _counted(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, count + 1)))


def _joined(pieces: list[Records]) -> Records:
    if not pieces:
        raise InputError("read.error.empty", source=Records.source)
    return Records.concat(pieces)
