"""Studies as records, for `compare` and `curves`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Floats
from nofluke.options.curves import CurvesOptions
from nofluke.options.reading import ExperimentOptions
from nofluke.read.database import store_kind
from nofluke.read.labels import Labels
from nofluke.read.records import Records
from nofluke.read.study.roles import Roles, choose_metrics, find_roles, names_of, run_names
from nofluke.read.study.runs import WORST, Runs, read_runs


def read_studies(paths: list[Path], options: ExperimentOptions) -> Records | None:
    """Several studies, such as before and after a change, are compared under their files' names."""
    files = [path for path in paths if path.suffix.lower() == ".db"]
    if len(files) < len(paths):  # in a folder, some other program's database is not meant
        files = [path for path in files if _is_study(path)]
    if not files:
        return None
    whole = isinstance(options, CurvesOptions) or options.at is not None
    studies = [read_runs(path, curves=whole) for path in files]
    pieces = [_records(runs, options, whole, alone=len(files) == 1) for runs in studies]
    return pieces[0] if len(pieces) == 1 else _joined(pieces, studies, options.better)


def _is_study(path: Path) -> bool:
    with suppress(InputError):
        return store_kind(path) == "study"
    return False


def _records(runs: Runs, options: ExperimentOptions, whole: bool, alone: bool) -> Records:
    state = runs.state
    asked = options.metric.split(",") if options.metric else options.value
    metrics, notices = choose_metrics(state, asked, curves=whole)
    roles = find_roles(state, options, alone=alone)
    base = Records(
        value=np.zeros(len(runs.rows)),
        group=names_of(runs, roles.groups)
        if roles.groups
        else Labels.constant(state.path.stem, len(runs.rows)),
        problem=names_of(runs, roles.problems) if roles.problems else None,
        part=_parts(runs, roles),
        run=run_names(runs, roles),
        order=runs.rows["order"].astype(float),
        pairing="paired" if roles.paired_by else "independent",
        group_label=", ".join(roles.groups),
        run_label=roles.paired_by,
        role_options=("group", "problem", "value"),
    )
    pieces = [_measured(base, runs, metric, options, whole) for metric in metrics]
    if not all(metric in state.curves for metric in metrics):
        pieces = [replace(piece, step=None) for piece in pieces]
    records = pieces[0] if len(pieces) == 1 else Records.concat(pieces)
    return replace(
        records,
        directions={metric: runs.direction(metric) for metric in metrics},
        notices=(*_role_notices(roles), *notices, *records.notices, *runs.notices()),
        sources=state.sources,
    )


def _parts(runs: Runs, roles: Roles) -> Labels | None:
    pieces = []
    for factor in roles.parts:
        levels = names_of(runs, [factor])
        pieces.append(levels.renamed([f"{factor} = {level}" for level in levels.names]))
    return Labels.join(pieces) if pieces else None


def _role_notices(roles: Roles) -> list[Notice]:
    return [
        *([notice("run.read.combined", names=roles.groups)] if len(roles.groups) > 1 else []),
        *([notice("run.read.parts", names=roles.parts)] if roles.parts else []),
    ]


def _measured(base: Records, runs: Runs, metric: str, options: ExperimentOptions, whole: bool) -> Records:
    """One metric's final values, or its `whole` curves, with each failure as the worst infinity."""
    failed, better = runs.failed(metric), options.better or runs.direction(metric)
    if failed.any() and not better:
        raise InputError("run.read.no_direction", path=runs.state.path, count=int(failed.sum()))
    worst = WORST.get(better, np.nan)
    notices = runs.omissions(metric)
    if failed.any():
        groups = [*base.group.take(failed).names]
        notices += (notice("run.read.failed", count=int(failed.sum()), groups=groups, path=runs.state.path),)
    records = replace(
        base,
        value=np.where(failed, worst, runs.values[metric]),
        step=_budgets(base, runs.last_steps[metric]) if metric in runs.last_steps else None,
        metric=Labels.constant(metric, len(base)),
        notices=notices,
    )
    return _unrolled(records, runs.curves[metric], worst) if whole else records


def _budgets(base: Records, last_steps: Floats) -> Floats:
    """A run without a curve is taken to last as long as the longest on its problem."""
    problems = np.zeros(len(base), int) if base.problem is None else base.problem.codes
    longest = np.full(problems.max() + 1, np.nan)
    np.fmax.at(longest, problems, last_steps)
    return np.where(
        np.isnan(last_steps), np.nan_to_num(longest, nan=np.nanmax(longest))[problems], last_steps
    )


def _unrolled(records: Records, curves: dict[int, tuple[Floats, Floats]], worst: float) -> Records:
    """A row for each step. A failed run is the worst from the first step to the last."""
    assert records.step is not None and records.order is not None
    start = min(steps[0] for steps, _ in curves.values())
    every = [
        curves.get(row) or (np.array([start, records.step[row]]), np.full(2, records.value[row]))
        for row in range(len(records))
    ]
    steps, values = (np.concatenate(column) for column in zip(*every, strict=True))
    lengths = [len(own) for own, _ in every]
    values[np.isnan(values) & np.repeat(~np.isnan(records.value), lengths)] = worst
    repeated: dict[str, Any] = {
        role: Labels(np.repeat(labels.codes, lengths), labels.names)
        for role in ("group", "problem", "part", "run", "metric")
        if (labels := getattr(records, role))
    }
    return replace(records, step=steps, value=values, order=np.repeat(records.order, lengths), **repeated)


def _prefixed(records: Records, stem: str) -> Records:
    names = [f"{stem}: {name}" if records.group_label else stem for name in records.group.names]
    return replace(records, group=records.group.renamed(names))


def _joined(pieces: list[Records], studies: list[Runs], better: str | None) -> Records:
    paths = [runs.state.path for runs in studies]
    kinds = {
        (*piece.directions, piece.problem is None, piece.part is None, piece.step is None) for piece in pieces
    }
    if len(kinds) > 1:
        raise InputError("run.read.unlike", paths=paths)
    directions: dict[str, Any] = {}
    for metric in pieces[0].directions:
        stated = {piece.directions[metric] for piece in pieces} - {None}
        if len(stated) > 1 and not better:
            raise InputError("run.read.opposed", paths=paths, metric=metric)
        directions[metric] = better or next(iter(stated), None)
    stems = [path.stem for path in paths]
    stems = stems if len(set(stems)) == len(stems) else [str(path.with_suffix("")) for path in paths]
    names = [name for piece in pieces for name in piece.group.names]
    if len(set(names)) < len(names):
        pieces = [_prefixed(piece, stem) for piece, stem in zip(pieces, stems, strict=True)]
    seeds = {(runs.state.setup.seed, *runs.state.setup.seeded_by) for runs in studies}
    records = Records.concat(pieces)
    return replace(
        records,
        order=None,
        directions=directions,
        pairing="paired" if len(seeds) == 1 and all(p.pairing == "paired" for p in pieces) else "independent",
        notices=(*{repr(said): said for said in records.notices}.values(), doubt("run.read.several")),
    )
