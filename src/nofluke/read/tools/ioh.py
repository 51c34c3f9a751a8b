"""IOHprofiler: a JSON file for each function, which points at a .dat file for each dimension."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from nofluke.model.errors import InputError, Notice, notice
from nofluke.model.progress import track
from nofluke.options.reading import ExperimentOptions
from nofluke.read.records import Records
from nofluke.read.tables import read_text
from nofluke.read.tools.logs import Run, best_so_far_records, read_logs, unlisted_runs
from nofluke.wording import message

_SECOND_OBJECTIVE = re.compile(r"(f|y|obj|raw_y)_?2", re.IGNORECASE)
_DEFAULT_NAME = "algorithm_name"


def read_ioh(paths: list[Path], options: ExperimentOptions) -> Records | None:
    indexes = {path: _index(path, options) for path in paths if path.match("IOHprofiler*.json")}
    if not indexes:
        return None
    several = [
        p for p, index in indexes.items() if any(map(_SECOND_OBJECTIVE.fullmatch, index["attributes"]))
    ]
    if len(several) == len(indexes):
        raise InputError("tools.error.multi_objective", source=several[0].name)
    indexes = {path: index for path, index in indexes.items() if path not in several}
    notices = [notice("tools.notice.ioh")]
    if several:
        notices.append(notice("tools.notice.multi_objective", files=[path.name for path in several]))
    names = _group_names(indexes)
    runs: list[Run] = []
    sources = list(indexes)
    for path, index in track(indexes.items(), len(indexes), message("tools.progress")):
        for scenario in index["scenarios"]:
            sources.append(path.parent / scenario["path"])
            runs += _runs(index, scenario, names[path], sources[-1], notices, options)
    return best_so_far_records(runs, notices, sources)


def _index(path: Path, options: ExperimentOptions) -> dict[str, Any]:
    """The fields that are used, checked here so that a damaged file gives one clear error."""
    text = read_text(path, options.encoding)
    try:
        index = json.loads(re.sub(r"(?<=[ \[])-?(nan|inf)(?=[,\]}])", "null", text))  # as C++ prints them
        return {
            "name": str(index["algorithm"]["name"]),
            "info": str(index["algorithm"].get("info", "")),
            "problem": f"f{index['function_id']} {index.get('function_name', '')}".strip(),
            "better": "high" if index["maximization"] else "low",
            "attributes": [str(name) for name in index["attributes"]],
            "scenarios": [
                {
                    "dimension": int(scenario["dimension"]),
                    "path": scenario["path"].replace("\\", "/"),
                    "runs": [(str(run["instance"]), float(run["evals"])) for run in scenario["runs"]],
                }
                for scenario in index["scenarios"]
            ],
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            "tools.error.damaged", source=str(path), format="IOHprofiler", cause=repr(error)
        ) from None


def _group_names(indexes: dict[Path, dict[str, Any]]) -> dict[Path, str]:
    """The algorithm's name; with its info where that tells settings apart; its folder where it has none."""
    settings = Counter(name for name, _ in {(index["name"], index["info"]) for index in indexes.values()})
    names = {}
    for path, index in indexes.items():
        name = path.absolute().parent.name if index["name"] == _DEFAULT_NAME else index["name"]
        names[path] = f"{name} ({index['info']})" if settings[index["name"]] > 1 else name
    return names


def _runs(
    index: dict[str, Any],
    scenario: dict[str, Any],
    group: str,
    data: Path,
    notices: list[Notice],
    options: ExperimentOptions,
) -> list[Run]:
    logs = read_logs(data, "raw_y" if "raw_y" in index["attributes"] else 1, options)
    notices += unlisted_runs(data, len(logs), len(scenario["runs"]))
    return [
        Run(
            group, index["problem"], scenario["dimension"], instance, index["better"], spent, log, data.parent
        )
        for (instance, spent), log in zip(scenario["runs"], logs, strict=False)
    ]
