"""A process that runs a task on one point at a time, and is replaced when it dies or overruns.

The pools of the standard library and of loky cannot stop one run, nor tell which run killed a worker.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from nofluke.collect.running.child import DETAIL, Outcome, ended, send
from nofluke.collect.running.guard import kill_family
from nofluke.collect.running.task import Point, Task
from nofluke.model.errors import InputError
from nofluke.wording import message

ATTEMPTS = 3  # a death may have nothing to do with the run, so the run gets fresh workers
_GRACE = 5  # seconds that a dismissed process may take to end
_HERE = Path(__file__).parent
_SERVE = (
    "import sys; sys.path.append(sys.argv.pop()); from nofluke.collect.running.child import serve; serve()"
)


class ClosedError(Exception):
    """The worker was closed while it had work."""


class Worker:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._process: _Process | None = None
        self._closed = False
        self._lock = threading.Lock()

    def evaluate(self, points: Sequence[Point]) -> Iterator[Outcome]:
        """Raises InputError if the task cannot be loaded. A run's own troubles are outcomes."""
        # Pickled together, points would share their lists, and see what an earlier run did to them.
        lot = [pickle.dumps(point) for point in points]
        for at in range(len(lot)):
            outcome = self._attempt(lot[at:])
            while outcome.status in ("crashed", "killed") and outcome.attempts < ATTEMPTS:
                outcome = self._attempt(lot[at:])._replace(attempts=outcome.attempts + 1)
            yield outcome

    def finish(self) -> None:
        """Let an idle process end by itself, so that the user's open files are written out."""
        if self._process:
            self._process.dismiss()
        self.close()

    def close(self) -> None:
        """Kill the process and its children. Any thread may call this."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()

    def _attempt(self, points: Sequence[bytes]) -> Outcome:
        """The outcome of the first point. The process goes on with the others meanwhile."""
        with self._lock:
            if self._closed:
                raise ClosedError
            if fresh := self._process is None or self._process.killed:
                try:
                    self._process = _Process(self._task)
                except OSError as error:
                    raise InputError("run.error.no_worker", cause=error.strerror) from None
        assert self._process
        if fresh:
            loaded = self._process.ask(self._task, 1, None)
            if loaded.status == "killed":
                return loaded
            if loaded.status != "ok":
                raise InputError("run.error.cannot_load", cause=loaded.cause)
        return self._process.ask(points, len(points), self._task.timeout)


class _Process:
    def __init__(self, task: Task) -> None:
        environment = {**os.environ, **task.environment, "PYTHONIOENCODING": "utf-8"}
        self._child = _start(
            "-u", "-c", _SERVE, str(_HERE.parents[2]), env=environment, stdout=PIPE, stderr=PIPE
        )
        self._guard = _start(str(_HERE / "guard.py"), str(self._child.pid), stdout=DEVNULL, stderr=DEVNULL)
        self._output = b""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._lock = threading.Lock()
        self._owed = 0  # replies to the last request that are still to be read
        self.killed = False

    def ask(self, request: Task | Sequence[bytes], replies: int, timeout: float | None) -> Outcome:
        """The next reply. While some are owed, `request` is the rest of the last one, and is not sent."""
        start = time.monotonic()
        alarm = threading.Timer(timeout, self.kill) if timeout else None
        try:
            if alarm:
                alarm.start()
            if not self._owed:
                send(self._child.stdin, request)
            self._owed = replies - 1
            return pickle.load(self._child.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            seconds = time.monotonic() - start
        finally:
            if alarm:
                alarm.cancel()
        self.dismiss()  # a process that is already ending keeps its own exit status
        self.kill()
        self._listener.join(1)
        output = self._output.decode(errors="replace")
        if timeout and seconds >= timeout:
            return Outcome("timeout", {}, seconds, message("run.failure.timeout", seconds=timeout), output)
        return ended(self._child.returncode, output, "crashed")._replace(seconds=seconds)

    def dismiss(self) -> None:
        with suppress(OSError):
            self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE)

    def kill(self) -> None:
        with self._lock:
            if self.killed:
                return
            self.killed = True
            kill_family(self._child.pid, ended=self._child.poll() is not None)
            self._guard.kill()
            self._guard.wait()
            self._child.wait()
            for pipe in (self._guard.stdin, self._child.stdin, self._child.stdout):
                with suppress(OSError):
                    pipe.close()

    def _listen(self) -> None:
        with self._child.stderr as stream:
            while chunk := stream.read1():
                self._output = (self._output + chunk)[-DETAIL:]


def _start(*arguments: str, **settings: Any) -> Any:
    """Python, out of reach of the terminal's Ctrl+C, which is the runner's to handle."""
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],
        stdin=PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # on Windows, a hidden console of its own
        **settings,
    )
