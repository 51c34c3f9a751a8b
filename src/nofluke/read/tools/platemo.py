"""PlatEMO: one MATLAB file for each run, named Algorithm_Problem_M3_D7_1.mat."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nofluke.model.errors import InputError, notice
from nofluke.model.experiment import Better, Floats
from nofluke.model.progress import track
from nofluke.options.reading import ExperimentOptions
from nofluke.read.records import Records
from nofluke.read.tools.matlab import load_variables
from nofluke.wording import message

_NAME = re.compile(r"(.+_.+?)_M(\d+)(?:_D(\d+))?_(\d+)")
_PROBLEM = re.compile(r"(.+?)_((?:D?C\d_)?[^_]+(?:_F\d+)?)")  # such as C1_DTLZ1 or CEC2017_F1
# As the first comment of each file in PlatEMO's Metrics folder has it.
_HIGH = re.compile(r"(.+_)?HV|CPF|DM|PD|Feasible_rate")
_LOW = re.compile(r"(.+_)?(IGD|Min_value)|IGD[pX]|GD|Coverage|DeltaP|Spacing|Spread|runtime")


class Run(NamedTuple):
    path: Path
    group: str
    problem: str
    objectives: str
    variables: str
    number: str
    evaluations: Floats  # at each saved population
    metrics: dict[str, Floats]  # at the last of them, or at each


def read_platemo(paths: list[Path], options: ExperimentOptions) -> Records | None:
    named = [
        (path, match) for path in paths if path.suffix == ".mat" and (match := _NAME.fullmatch(path.stem))
    ]
    if not named or options.pattern:
        return None
    runs = [_run(path, match) for path, match in track(named, len(named), message("tools.progress"))]
    pieces = [
        Records.block(
            values,
            steps=run.evaluations[-len(values) :],
            runs=[run.number],
            group=run.group,
            problem=run.problem,
            metric=metric,
            part=part,
        )
        for run, part in zip(runs, _parts(runs), strict=True)
        for metric, values in run.metrics.items()
    ]
    records = Records.concat(pieces)
    metrics = {metric for run in runs for metric in run.metrics}
    return replace(
        records,
        part=records.part if records.part and any(records.part.names) else None,
        failed=np.isnan(records.value),  # no feasible solution was found
        directions={metric: better for metric in metrics if (better := _direction(metric))},
        group_label="algorithm",
        step_label="evaluations",
        notices=(notice("tools.notice.platemo", n=len(runs)),),
        sources=tuple(run.path for run in runs),
    )


def _run(path: Path, match: re.Match[str]) -> Run:
    variables = load_variables(path, ("metric", "result"))
    try:
        evaluations = np.array(list(_evaluations(variables["result"])))
        metrics = {name: _curve(values, len(evaluations)) for name, values in variables["metric"].items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            "tools.error.damaged", source=str(path), format="PlatEMO", cause=repr(error)
        ) from None
    return Run(path, *_names(match[1], path), match[2], match[3] or "", match[4], evaluations, metrics)


def _evaluations(cell: Any) -> Iterator[float]:
    """The plain numbers of `result`, whose other cells hold populations as MATLAB objects."""
    if isinstance(cell, list):
        for item in cell:
            yield from _evaluations(item)
    elif np.ndim(cell) == 0 and np.asarray(cell).dtype.kind in "fiu":
        yield float(cell)


def _curve(values: Any, populations: int) -> Floats:
    """Some versions store the evaluations in a first column."""
    curve = np.atleast_1d(np.asarray(values, float))
    if curve.size == 2 * populations:
        curve = curve.reshape(-1, 2)[:, 1]
    if curve.ndim > 1 or len(curve) not in (1, populations) or not populations:
        raise ValueError(f"{curve.size} values for {populations} populations")
    return curve


def _names(both: str, path: Path) -> tuple[str, str]:
    """Algorithm and problem. Either may hold underscores, but PlatEMO names the folder for the former."""
    folder = path.absolute().parent.name
    if both.startswith(f"{folder}_"):
        return folder, both.removeprefix(f"{folder}_")
    match = _PROBLEM.fullmatch(both)
    return (match[1], match[2]) if match else (both, "")


def _parts(runs: Sequence[Run]) -> list[str]:
    """A suite's problems may differ in size; only a problem met in several sizes splits the tables."""
    by_objectives = _varies([(run.problem, run.objectives) for run in runs])
    by_variables = _varies([((run.problem, run.objectives), run.variables) for run in runs])
    return [
        ", ".join([f"M = {run.objectives}"] * by_objectives + [f"D = {run.variables}"] * by_variables)
        for run in runs
    ]


def _varies(entries: list[tuple[Any, str]]) -> bool:
    return len(set(entries)) > len(dict(entries))


def _direction(metric: str) -> Better | None:
    return "high" if _HIGH.fullmatch(metric) else "low" if _LOW.fullmatch(metric) else None
