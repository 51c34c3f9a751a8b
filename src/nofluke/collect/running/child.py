"""Inside a worker process: receive a task, then lists of points, and answer each point as it is done."""

import os
import pickle
import random
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NamedTuple

from nofluke.collect.running.guard import take_children_along
from nofluke.collect.running.task import CommandError, Point, Task
from nofluke.collect.running.values import Metric, metrics_of
from nofluke.model.errors import InputError
from nofluke.model.study import Status
from nofluke.wording import Message, message

_SIGKILL = 9
DETAIL = 4000  # characters kept of a traceback or of the last output


class Outcome(NamedTuple):
    status: Status
    metrics: dict[str, Metric]  # empty unless the status is "ok"
    seconds: float = 0.0
    cause: Message | None = None  # why it is not "ok", in one line
    detail: str = ""  # the traceback, or the last output
    attempts: int = 1


def send(stream: BinaryIO, value: Any) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()


def serve() -> None:
    take_children_along()
    requests, replies = _private_streams()
    task: Task = pickle.load(requests)
    generators = _GlobalGenerators()
    sys.meta_path.insert(0, generators)
    try:
        os.chdir(task.folder)
        sys.path[:] = [*(task.search_path if task.python == sys.prefix else sys.path), str(task.folder)]
        function = task.load()
    except BaseException as error:
        send(replies, _failure(error))
        return
    send(replies, Outcome("ok", {}))
    while requests.peek(1):
        for point in map(pickle.loads, pickle.load(requests)):
            os.chdir(task.folder)
            if isinstance(seed := point.get("seed"), int):
                generators.seed(seed)
            send(replies, _answer(function, point))


class _GlobalGenerators:
    """Code that draws from them must not depend on what this worker ran before.

    NumPy's may not exist until the middle of a run, so this is also an import hook that seeds it then.
    """

    _seed: int | None = None

    def seed(self, seed: int) -> None:
        self._seed = seed % 2**32
        random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(self._seed)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec:
            spec.loader.exec_module = partial(self._load_seeded, spec.loader.exec_module)
        return spec

    def _load_seeded(self, load: Callable[[ModuleType], None], module: ModuleType) -> None:
        load(module)
        module.seed(self._seed)


def _private_streams() -> tuple[Any, Any]:
    """Take the pipes to the runner out of the user's reach: what a run prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    if sys.platform != "win32":  # a forked child that held the pipes would hide this process's death
        for stream in (requests, replies):
            os.register_at_fork(after_in_child=partial(os.dup2, nothing, stream.fileno()))
    return requests, replies


def _answer(function: Callable[[Point], Any], point: Point) -> Outcome:
    start = time.perf_counter()
    try:
        result = function(point)
        seconds = time.perf_counter() - start
        return Outcome("ok", metrics_of(result), seconds)
    except BaseException as error:
        return _failure(error)._replace(seconds=time.perf_counter() - start)


def _failure(error: BaseException) -> Outcome:
    if isinstance(error, InputError):
        return Outcome("failed", {}, cause=error.message)
    if isinstance(error, CommandError):
        return ended(error.status, error.output, "crashed" if error.status < 0 else "failed")
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if Path(frame.filename).parent != Path(__file__).parent]
    text = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")
    cause = message("run.failure.raised", error=text)
    if trace.stack and not isinstance(error, SyntaxError):
        own = [frame for frame in trace.stack if frame.filename == trace.stack[0].filename or _is_near(frame)]
        last = own[-1]
        place = last.name if last.filename.startswith("<") else Path(last.filename).name  # a notebook's cell
        cause = message("run.failure.raised_at", error=text, file=place, line=last.lineno)
    return Outcome("failed", {}, cause=cause, detail="".join(trace.format())[-DETAIL:])


def _is_near(frame: traceback.FrameSummary) -> bool:
    return Path(frame.filename).parent == Path.cwd()


def ended(code: int, output: str, status: Status) -> Outcome:
    """The outcome of a process that ended badly. A negative code is the signal that killed it."""
    cause = message("run.failure.signal" if code < 0 else "run.failure.exit", code=abs(code))
    if code == -_SIGKILL:  # from outside: an administrator, a job scheduler, or a lack of memory
        status = "killed"
    if lines := output.strip().splitlines():
        cause = message("run.failure.last_words", cause=cause, line=lines[-1].strip()[-200:])
    return Outcome(status, {}, cause=cause, detail=output[-DETAIL:])
