"""The user's function or command, in a form that can be sent to another process."""

import inspect
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Self, TypeAlias

from nofluke.collect.running.sending import pickled
from nofluke.collect.running.values import printed_result
from nofluke.model.errors import InputError
from nofluke.model.study import level_name

Point: TypeAlias = Mapping[str, Any]
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# The same on every worker, since thread counts and hash order can change a result's last digits.
_STEADY = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONHASHSEED")


class CommandError(Exception):
    def __init__(self, status: int, output: str) -> None:
        self.status = status
        self.output = output


def _steady_environment() -> dict[str, str]:
    threads = os.environ.get("OMP_NUM_THREADS", "1")
    return {name: os.environ.get(name, threads if name.endswith("THREADS") else "0") for name in _STEADY}


@dataclass(frozen=True)
class Task:
    target: str | tuple[str, ...] | bytes  # "module:function", a command, or a pickled callable
    folder: Path  # where it runs, and where its module is looked for first
    timeout: float | None = None  # seconds for one point
    optional: tuple[str, ...] = ()  # keywords that a function is given only if it takes them
    search_path: tuple[str, ...] = field(default_factory=lambda: tuple(map(os.path.abspath, sys.path)))
    python: str = sys.prefix  # whose `search_path` that is; a cluster's Python may be another
    environment: Mapping[str, str] = field(default_factory=_steady_environment)

    @classmethod
    def of(
        cls,
        target: str | Sequence[str] | Callable[..., Any],
        folder: Path,
        timeout: float | None = None,
        optional: tuple[str, ...] = (),
    ) -> Self:
        if callable(target):
            return cls(pickled(target), folder.resolve(), timeout, optional)
        return cls(target if isinstance(target, str) else tuple(target), folder.resolve(), timeout, optional)

    def load(self) -> Callable[[Point], Any]:
        """Make it callable on a point. This imports the user's code, so only workers do it."""
        if isinstance(self.target, tuple):
            command = self.target
            return lambda point: _run_command(command, point)
        if isinstance(self.target, str):
            function = load_function(self.target, self.folder)
        else:
            function = pickle.loads(self.target)
        unwanted = [name for name in self.optional if not _takes(function, name)]
        return lambda point: function(**{name: v for name, v in point.items() if name not in unwanted})


def split_call(call: str, folder: Path) -> tuple[Path, str, str]:
    """The folder, module and function of "solver:solve" or "code/solver.py:solve"."""
    module, _, name = call.strip().rpartition(":")
    if not module or not all(part.isidentifier() for part in name.split(".")):
        raise InputError("run.error.bad_call", call=call)
    path = folder / module.removesuffix(".py")
    return path.parent, path.name, name


def load_function(call: str, folder: Path) -> Callable[..., Any]:
    """Import "module:function", looking in `folder` first."""
    home, module, name = split_call(call, folder.resolve())
    sys.path.insert(0, str(home))
    try:
        imported = import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise InputError("run.error.no_module", module=module, folder=home) from None
    function: Any = imported
    for part in name.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        raise InputError("run.error.no_function", name=name, path=getattr(imported, "__file__", module))
    return function


def placeholders(command: Sequence[str]) -> set[str]:
    return {name for argument in command for name in _PLACEHOLDER.findall(argument)}


def _run_command(command: Sequence[str], point: Point) -> Any:
    import shutil  # workers of functions start faster without it

    def fill(match: re.Match[str]) -> str:
        return level_name(point.get(match[1], match[0]))  # other braces are the command's own

    arguments = [_PLACEHOLDER.sub(fill, argument) for argument in command]
    # Left to itself, Windows knows only .exe, and finds "python" outside the virtual environment.
    arguments[0] = shutil.which(arguments[0]) or arguments[0]
    try:
        done = subprocess.run(arguments, capture_output=True, encoding="utf-8-sig", errors="backslashreplace")
    except OSError as error:
        key = "no_program" if arguments[0].isprintable() else "escaped_program"
        program = "".join(each if each.isprintable() else repr(each)[1:-1] for each in arguments[0])
        raise InputError(f"run.failure.{key}", program=program, cause=error.strerror) from None
    if done.returncode:
        raise CommandError(done.returncode, done.stderr.strip() or done.stdout.strip())
    return printed_result(done.stdout)


def _takes(function: Callable[..., Any], name: str) -> bool:
    try:
        inspect.signature(function).bind_partial(**{name: None})
    except TypeError:
        return False
    except ValueError:  # a compiled function may have no signature
        pass
    return True
