"""`nofluke sensitivity`."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nofluke.analysis.sensitivity.model import analyse
from nofluke.analysis.sensitivity.result import Sensitivity
from nofluke.app.report import Report
from nofluke.collect.running.task import placeholders
from nofluke.collect.simulation import Target, simulation
from nofluke.model.errors import InputError
from nofluke.options.sensitivity import SensitivityOptions
from nofluke.read.inputs import declared_inputs
from nofluke.read.settings import read_toml
from nofluke.read.spec import for_record, over_spec

_CALL = re.compile(r".+:[^\W\d][\w.]*")


def sensitivity(model: Any, **keywords: Any) -> Report:
    """Find which inputs drive an output.

    `model` is a function, "module:function", a command with `{input}` placeholders, a spec file
    (.toml), or a table of past runs (a path, a frame or a dict of columns).

    Keywords, of which `nofluke sensitivity --help` has the whole list:
        inputs: for each name a range (low, high), a base value, or a distribution such as
            "normal(10, 2)". For a table, just the names of the input columns.
        value: the output, where there are several.
        method: any of "oat", "morris", "sobol" and "monte_carlo".
        vectorized: call the function once, with an array for each input.
        tables_only: read `model` as a table whatever it is, so that no code runs.

    Example:
        report = nf.sensitivity(lambda a, b: a * b**2, inputs={"a": (1, 2), "b": "normal(5, 1)"})
        report.importance
    """
    with SensitivityOptions.given(keywords) as options:
        if options.tables_only:
            result = _of_table(model, options)
        elif _is_spec(model):
            result = _of_spec(Path(model), options, keywords)
        elif target := _target(model):
            result = _of_model(target, Path(), options)
            model = shlex.join(target) if isinstance(target, tuple) else model
        else:
            result = _of_table(model, options)
        return Report("sensitivity", result, for_record(options, result.options), model)


def _is_spec(model: Any) -> bool:
    """A command, too, may end in ".toml"."""
    is_toml = isinstance(model, str | os.PathLike) and Path(model).suffix.lower() == ".toml"
    return is_toml and not placeholders([str(model)])


def _target(model: Any) -> Target | None:
    """What to run, or None for a table. A file that exists is never run."""
    if callable(model):
        return model
    if isinstance(model, list | tuple) and all(isinstance(part, str) for part in model):
        return tuple(model) if placeholders(model) else None
    if not isinstance(model, str) or os.path.exists(model):  # noqa: PTH110 (Path raises on a long command)
        return None
    if placeholders([model]):
        return _command(model)
    return model if _CALL.fullmatch(model) else None


def _of_spec(path: Path, options: SensitivityOptions, keywords: Mapping[str, Any]) -> Sensitivity:
    settings = read_toml(path)
    call, command = settings.pop("call", None), settings.pop("command", None)
    target: Target
    match call, command:
        case str(), None:
            target = call
        case None, str() | [_, *_]:
            target = _command(command) if isinstance(command, str) else tuple(map(str, command))
        case _:
            raise InputError("sensitivity.error.spec_target", path=path)
    result = _of_model(target, path.parent, over_spec(options, keywords, settings, path))
    return replace(result, sources=(path,))


def _of_model(target: Target, folder: Path, options: SensitivityOptions) -> Sensitivity:
    inputs = tuple(declared_inputs(options).values())
    if not inputs or any(each.distribution is None and each.base is None for each in inputs):
        raise InputError("sensitivity.error.no_inputs")
    with simulation(target, folder, inputs, options) as model:
        return analyse(model, options)


def _of_table(data: Any, options: SensitivityOptions) -> Sensitivity:
    from nofluke.analysis.sensitivity.table import analyse_runs
    from nofluke.read.runs import read_runs

    return analyse_runs(read_runs(data, options), options)


def _command(line: str) -> tuple[str, ...]:
    """Split as a shell would, but with backslashes left to Windows paths. No shell runs it."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return tuple(words)
    except ValueError:
        raise InputError("sensitivity.error.bad_command", command=line) from None
