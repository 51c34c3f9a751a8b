"""A study as a table: a row for each run, or, for `evaluate`, a row for each group."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.model.design import NOTE_COLUMN, Note
from nofluke.model.errors import Notice, doubt, notice
from nofluke.model.experiment import Floats
from nofluke.options.evaluate import EvaluateOptions
from nofluke.options.reading import ExperimentOptions, TableOptions
from nofluke.read.penalty import penalty
from nofluke.read.study.roles import choose_metrics, find_roles, names_of
from nofluke.read.study.runs import WORST, Runs, read_runs
from nofluke.read.tables import Grid, grid_of_columns


def read_study_table(path: Path, options: TableOptions) -> Grid:
    runs = read_runs(path)
    return _group_means(runs) if isinstance(options, EvaluateOptions) else _run_table(runs, options)


def _run_table(runs: Runs, options: TableOptions) -> Grid:
    state, asked = runs.state, getattr(options, "value", None) or ()
    metrics, notices = choose_metrics(state, [asked] if isinstance(asked, str) else asked)
    better = getattr(options, "better", None) or runs.direction(metrics[0])
    columns = runs.conditions()
    for metric in metrics:
        columns[runs.column_name(metric)] = _finite(runs, metric, better, notices)
    if state.setup.note:
        columns[NOTE_COLUMN] = np.full(len(runs.rows), _note(runs), dtype=object)
    return replace(
        grid_of_columns(columns, state.path.name),
        notices=(*notices, *runs.notices()),
        settings={
            "better": better,
            "factors": state.setup.factors,
            "metrics": [*map(runs.column_name, metrics)],
        },
    )


def _note(runs: Runs) -> str:
    """The plan's note, with the factors that the study crossed with it."""
    note = Note.parse(runs.state.setup.note, runs.state.path)
    added = [
        name for name, levels in runs.state.levels.items() if len(levels) > 1 and name not in note.columns
    ]
    return replace(
        note,
        columns=(*note.columns, *added),
        roles=(*note.roles, *["level"] * len(added)),
        terms=note.terms and (*note.terms, *((name,) for name in added)),
    ).text()


def _group_means(runs: Runs) -> Grid:
    """Each metric on each problem is an indicator, since problems have scales of their own."""
    roles = find_roles(runs.state, ExperimentOptions(), alone=True)
    groups, problems = names_of(runs, roles.groups), names_of(runs, roles.problems + roles.parts)
    shape = len(problems.names), len(groups.names)
    cells = np.ravel_multi_index((problems.codes, groups.codes), shape)
    notices = [notice("run.read.means")]
    columns: dict[str, Any] = {"system": ["direction", *groups.names]}
    for metric in runs.state.metrics:
        values = _finite(runs, metric, runs.direction(metric), notices)
        given = ~np.isnan(values)
        sums, counts = (np.bincount(cells[given], w, np.prod(shape)) for w in (values[given], None))
        means = (sums / np.where(counts, counts, np.nan)).reshape(shape)
        direction = {"low": "cost", "high": "benefit"}.get(runs.direction(metric))
        for problem, row in zip(problems.names, means.tolist(), strict=True):
            columns[f"{metric} on {problem}" if shape[0] > 1 else metric] = [direction, *row]
    if not runs.state.setup.better:
        columns = {name: column[1:] for name, column in columns.items()}
    return replace(grid_of_columns(columns, runs.state.path.name), notices=(*notices, *runs.notices()))


def _finite(runs: Runs, metric: str, better: str | None, notices: list[Notice]) -> Floats:
    """The values, with a penalty on its problem's scale for each failure: a mean cannot use infinity."""
    values = runs.values[metric]
    notices += runs.omissions(metric)
    failed = runs.failed(metric) | (values == WORST.get(better, np.nan))
    if not failed.any():
        return values
    if better is None:
        notices.append(doubt("run.read.left_out", count=int(failed.sum()), metric=metric))
        return values
    notices.append(doubt("run.read.penalised", count=int(failed.sum()), metric=metric))
    problems = names_of(runs, runs.state.setup.problems).codes
    ends, finite = [], np.where(np.isinf(values) | failed, np.nan, values)
    for extreme in (np.fmin, np.fmax):
        seen = np.full(problems.max() + 1, np.nan)
        extreme.at(seen, problems, finite)
        ends.append(np.where(np.isnan(seen), extreme.reduce(seen), seen))
    return np.where(failed, penalty(ends[0], ends[1], better)[problems], values)
