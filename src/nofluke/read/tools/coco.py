"""COCO: .info files that list the runs in .dat and .tdat files. Early IOHprofiler wrote the same."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nofluke.model.errors import InputError, notice
from nofluke.model.progress import track
from nofluke.options.reading import ExperimentOptions
from nofluke.read.records import Records
from nofluke.read.tables import read_text
from nofluke.read.tools.logs import Run, best_so_far_records, read_logs, unlisted_runs
from nofluke.wording import message

_SETTING = re.compile(r"""(\w+) *= *(?:'([^']*)'|"([^"]*)"|([^,\s]*))""")
_RUN = re.compile(r"(\d+):(\d+)\|")
_BEST_COLUMN = 2  # the best value so far, less the optimum


class Listed(NamedTuple):
    settings: dict[str, str]
    instance: str
    evaluations: float


def read_coco(paths: list[Path], options: ExperimentOptions) -> Records | None:
    listed: dict[Path, list[Listed]] = defaultdict(list)
    sources = []
    for path in (path for path in paths if path.suffix == ".info"):
        for data, entry in _listed(path, options):
            listed[data].append(entry)
            sources.append(path)
    if not listed:
        return None
    runs, notices = [], [notice("tools.notice.coco")]
    for data, entries in track(listed.items(), len(listed), message("tools.progress")):
        logs = read_logs(data, _BEST_COLUMN, options)
        notices += unlisted_runs(data, len(logs), len(entries))
        sources.append(data)
        # .dat has a line for each target reached, .tdat one at each of a series of budgets.
        timed = data.with_suffix(".tdat")
        if timed.is_file() and len(more := read_logs(timed, _BEST_COLUMN, options)) == len(logs):
            logs = [np.vstack(both) for both in zip(logs, more, strict=True)]
            sources.append(timed)
        runs += [_run(entry, log, data) for entry, log in zip(entries, logs, strict=False)]
    has_floor = all("Precision" in entries[0].settings for entries in listed.values())
    records = best_so_far_records(runs, notices, sources)
    return replace(records, floor=1e-8, value_label="error") if has_floor else records


def _listed(path: Path, options: ExperimentOptions) -> Iterator[tuple[Path, Listed]]:
    """Each run with its data file, under the settings of the header line above."""
    settings: dict[str, str] = {}
    for line in read_text(path, options.encoding).splitlines():
        found = {name: "".join(value) for name, *value in _SETTING.findall(line)}
        if line.startswith("%"):
            continue
        if found.get("suite", "").startswith("bbob-biobj"):
            raise InputError("tools.error.multi_objective", source=path.name)
        if "funcId" in found and found.get("DIM", "").isdecimal():
            settings = found | {"algId": found.get("algId") or path.absolute().parent.name}
        elif settings:
            data = path.parent / line.partition(",")[0].strip().replace("\\", "/")
            for instance, evaluations in _RUN.findall(line):
                yield data, Listed(settings, instance, float(evaluations))


def _run(entry: Listed, log: np.ndarray, data: Path) -> Run:
    settings = entry.settings
    return Run(
        group=settings["algId"],
        problem=f"f{settings['funcId']} {settings.get('funcName', '')}".strip(),
        dimension=int(settings["DIM"]),
        instance=entry.instance,
        better="high" if settings.get("maximization") == "T" else "low",
        evaluations=entry.evaluations,
        log=log,
        folder=data.parent,
    )
