"""Which of a study's factors are compared, which are problems, and which runs pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nofluke.model.design import Note
from nofluke.model.errors import InputError, Notice, notice
from nofluke.model.study import StudyState, level_name
from nofluke.options.reading import ExperimentOptions
from nofluke.read.labels import Labels, combine, occurrence
from nofluke.read.study.runs import Runs
from nofluke.read.words import fold, role_of


class Roles(NamedTuple):
    groups: list[str]  # each combination of these is a group
    problems: list[str]
    parts: list[str]  # each combination of these is analysed on its own
    paired_by: str  # "seed", a plan's block, or "" for independent runs


def find_roles(state: StudyState, options: ExperimentOptions, *, alone: bool) -> Roles:
    """By default the groups are what shares seeds. A study that is not `alone` needs no groups of its own."""
    setup = state.setup
    varied = [name for name, levels in state.levels.items() if len(levels) > 1]
    named_groups = _named(options.group, state, "--group")
    problems = _named(options.problem, state, "--problem")
    if not problems:
        problems = [name for name in setup.problems if name not in named_groups]
        # The same functions in another dimension are no further evidence, but another study.
        problems = [name for name in problems if role_of(name) != "dimension"] or problems
    free = [name for name in varied if name not in problems and name not in setup.problems]
    shared = [name for name in free if name not in setup.seeded_by]
    groups = named_groups or shared or free or (varied if alone else [])
    rest = [name for name in varied if name not in (*groups, *problems)]
    planned = [name for name in rest if name in setup.seeded_by and name not in setup.problems]
    problems = [name for name in (*problems, *planned) if name not in groups]
    return Roles(
        groups=groups,
        problems=[name for name in problems if name in varied] or problems[:1],
        parts=[name for name in rest if name not in planned],
        paired_by=_block(state) if set(groups) & set(setup.seeded_by) else "seed",
    )


def choose_metrics(
    state: StudyState, asked: Sequence[str], *, curves: bool = False
) -> tuple[list[str], list[Notice]]:
    """Those asked for; or else the first with a direction, and a notice of the others."""
    offered = [*(state.curves if curves else state.metrics)]
    if not offered:
        raise InputError("run.read.no_curves", path=state.path)
    if not asked:
        main = next(filter(state.setup.direction, offered), offered[0])
        others = [name for name in offered if name != main]
        return [main], [notice("run.read.other_metrics", names=others)] if others else []
    offered += [] if curves or "seconds" in offered else ["seconds"]
    if (chosen := _among(asked, offered)) is None:
        raise InputError("run.read.no_metric", path=state.path, metric=",".join(asked), metrics=offered)
    return chosen, []


def names_of(runs: Runs, factors: Sequence[str]) -> Labels:
    """Each run's levels, such as "de, population=50": text speaks for itself, and a number does not."""
    bare = len(factors) == 1

    def name(point: dict[str, object]) -> str:
        return ", ".join(
            level_name(point[f]) if bare or isinstance(point[f], str) else f"{f}={level_name(point[f])}"
            for f in factors
        )

    return Labels.of([name(point) for point in runs.points]).take(runs.rows["point"])


def run_names(runs: Runs, roles: Roles) -> Labels:
    """Equal for the runs that pair, and different for all runs of one group on one problem."""
    if roles.paired_by == "seed" and not runs.state.setup.labels:
        return _numbered(runs.rows["run"])
    keys = [*runs.state.setup.factors, *([roles.paired_by] if roles.paired_by in runs.points[0] else [])]
    columns = [Labels.of([level_name(point[key]) for point in runs.points]) for key in keys]
    repeats = occurrence(combine(columns, len(runs.points)))[runs.rows["point"]]
    numbers = _numbered(runs.rows["run"] + repeats * runs.state.setup.runs)
    return Labels.join([names_of(runs, keys[len(runs.state.setup.factors) :]), numbers])


def _numbered(numbers: NDArray[np.int64]) -> Labels:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return Labels.of([*map(str, distinct.tolist())]).take(codes)


def _named(asked: Sequence[str], state: StudyState, flag: str) -> list[str]:
    factors = [*state.levels]
    if (names := _among(asked, factors)) is None:
        raise InputError(
            "run.read.no_factor", path=state.path, flag=flag, name=",".join(asked), names=factors
        )
    return names


def _among(asked: Sequence[str], names: list[str]) -> list[str] | None:
    """The names asked for, forgiving case and spaces; None if one is unknown."""
    if ",".join(asked) in names:  # one name, which was split at its commas
        return [",".join(asked)]
    known, listed = {fold(name): name for name in names}, dict.fromkeys(map(fold, asked))
    return [known[name] for name in listed] if known.keys() >= listed.keys() else None


def _block(state: StudyState) -> str:
    blocks = Note.parse(state.setup.note, state.path).named("block") if state.setup.note else ()
    return blocks[0] if len(blocks) == 1 else ""
