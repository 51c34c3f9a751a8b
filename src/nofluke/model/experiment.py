"""Results of several groups (algorithms, settings, treatments), aligned for analysis."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nofluke.model.errors import Notice

Floats: TypeAlias = NDArray[np.float64]
Better: TypeAlias = Literal["low", "high"]
Pairing: TypeAlias = Literal["independent", "paired", "folds"]


class Log(NamedTuple):
    """Every record of one problem, by run and then step."""

    groups: NDArray[np.intp]
    runs: NDArray[np.intp]
    steps: Floats
    values: Floats
    since: Floats  # the step after which the value came about: the record's own, where that is known


@dataclass(frozen=True)
class Trace:
    """One problem's convergence curves on a shared step axis, last values carried forward."""

    steps: Floats  # (step,), increasing
    values: Floats  # (group, run, step); NaN before a run's first record, and for absent runs
    last_steps: Floats  # (group, run): where each run's own record ends
    log: Log | None = None  # unless all runs were logged at exactly `steps`
    # Like `values`, with the next record wherever a log kept at intervals leaves open which one applied.
    following: Floats | None = None


@dataclass(frozen=True)
class Experiment:
    """One metric, measured for every problem, group and run that the data holds.

    A single problem has a first axis of length 1; an algorithm-by-problem table has a last axis
    of length 1. Unless runs are independent, a position on the run axis is the same key (seed,
    fold, subject) for every group. Groups and problems stand in order of first appearance.
    """

    groups: tuple[str, ...]
    problems: tuple[str, ...]
    values: Floats  # (problem, group, run); NaN is absent, ±inf is a failed run
    pairing: Pairing = "independent"
    better: Better | None = None
    runs: tuple[str, ...] = ()  # the keys along the run axis, where runs are paired
    metric: str = ""  # the value's name in the data
    group_label: str = ""  # the group column's name in the data, such as "operator"
    step_label: str = ""  # the step column's name in the data, such as "evaluations"
    part: str = ""  # tells this experiment from others of the same data, such as "HV" or "D = 10"
    offset: float = 0.0  # already subtracted from `values`, exactly, to save digits that floats would lose
    floor: float | None = None  # values smaller than this in size have been set to 0
    order: Floats | None = None  # like `values`: when each run was made
    traces: tuple[Trace, ...] = ()  # one per problem, where the data has steps; `values` is then one step
    budgets: Floats | None = None  # like `values`: the evaluations or steps behind each value
    # Like `values`, with the other groups' records set back to the step of one whose records are older.
    alternatives: tuple[Floats, ...] = ()  # a difference must hold in each of these too
    reported_sd: Floats | None = None  # (problem, group), where cells were "mean ± SD"
    reported_runs: int | None = None  # the runs behind each such cell
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()  # the files read
