"""What IOHprofiler and COCO share: data files in which a header line starts each run."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Better, Floats
from nofluke.options.reading import TableOptions
from nofluke.read.filenames import natural_order
from nofluke.read.records import Records
from nofluke.read.tables import read_text

_HEADER = re.compile(r"^[^\d\s].*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    group: str
    problem: str
    dimension: int
    instance: str
    better: Better
    evaluations: float  # as the index file gives them
    log: Floats  # (record, 2): evaluations and value
    folder: Path


def read_logs(path: Path, column: int | str, options: TableOptions) -> list[Floats]:
    """For each run, its evaluations beside one other column, given by place or by name."""
    text = read_text(path, options.encoding)
    logs: list[Floats] = []
    for header, body in zip(_HEADER.findall(text), _HEADER.split(text)[1:], strict=True):
        try:
            place = header.split().index(column) if isinstance(column, str) else column
            log = (
                np.loadtxt(io.StringIO(body), usecols=(0, place), ndmin=2)
                if body.strip()
                else np.empty((0, 2))
            )
        except ValueError as error:
            raise InputError(
                "tools.error.bad_log", source=str(path), run=len(logs) + 1, cause=str(error)
            ) from None
        logs.append(log)
    return logs


def unlisted_runs(path: Path, logged: int, listed: int) -> list[Notice]:
    """A run is listed in the index when it ends, so an interrupted experiment leaves one too many."""
    if logged < listed:
        raise InputError("tools.error.missing_runs", source=str(path), logged=logged, listed=listed)
    return [doubt("tools.doubt.unfinished", source=path.name, n=logged - listed)] if logged > listed else []


def best_so_far_records(runs: Sequence[Run], notices: Sequence[Notice], sources: Sequence[Path]) -> Records:
    """Best-so-far curves. Runs pair by instance where all groups met the same instances."""
    runs = sorted(
        (run for run in runs if len(run.log)), key=lambda r: (r.dimension, natural_order(r.problem))
    )
    if not runs:
        raise InputError("read.error.empty", source=str(sources[0]))
    if len({run.better for run in runs}) > 1:
        raise InputError(
            "tools.error.both_directions", problems=sorted({r.problem for r in runs if r.better == "high"})
        )
    instances: dict[tuple[int, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    pieces = []
    for run in runs:
        seen = instances[run.dimension, run.problem][run.group]
        seen[run.instance] += 1
        name = run.instance if seen[run.instance] == 1 else f"{run.instance} ({seen[run.instance]})"
        steps, values = _best_so_far(run)
        names = {"group": run.group, "problem": run.problem, "part": f"D = {run.dimension}"}
        pieces.append(Records.block(values, steps=steps, runs=[name], **names))
    tallies = [list(groups.values()) for groups in instances.values()]
    shared = all(len(first) > 1 and all(other == first for other in others) for first, *others in tallies)
    return replace(
        Records.concat(pieces),
        pairing="paired" if shared else "independent",
        better=runs[0].better,
        value_label="best so far",
        group_label="algorithm",
        step_label="evaluations",
        run_label="instance" if shared else "",
        notices=(*notices, *_merged(runs)),
        sources=tuple(dict.fromkeys(sources)),
    )


def _best_so_far(run: Run) -> tuple[Floats, Floats]:
    """The improvements, and the last evaluation. A log's own last line need not be its best."""
    steps, values = run.log[np.argsort(run.log[:, 0], kind="stable")].T
    best = (np.fmin if run.better == "low" else np.fmax).accumulate(values)
    steps, best = np.append(steps, max(steps[-1], run.evaluations)), np.append(best, best[-1])
    last_of_step = np.append(steps[1:] != steps[:-1], True)
    steps, best = steps[last_of_step], best[last_of_step]
    kept = np.append(True, best[1:] != best[:-1])
    kept[-1] = True
    return steps[kept], best[kept]


def _merged(runs: Sequence[Run]) -> list[Notice]:
    places = Counter(key[:-1] for key in {(r.group, r.problem, r.dimension, r.folder) for r in runs})
    groups = sorted({key[0] for key, count in places.items() if count > 1})
    return [notice("tools.notice.merged", groups=groups)] if groups else []
