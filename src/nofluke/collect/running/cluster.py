"""Evaluating a task on a Dask cluster.

Each thread of a Dask worker drives a worker process of ours, so time limits, crashes and printing
behave as they do on one machine.
"""

import re
import threading
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import Any
from uuid import uuid4

from nofluke.collect.running.child import Outcome
from nofluke.collect.running.pool import GATHER, Batches, K
from nofluke.collect.running.task import Point, Task
from nofluke.collect.running.worker import ATTEMPTS, Worker
from nofluke.model.errors import InputError, import_extra
from nofluke.model.progress import announce
from nofluke.wording import message

_ADDRESS = re.compile(r"(\w+://)?[^\s/]+:\d+")
_CONNECTING = 10  # seconds
_QUEUED = 100  # runs submitted beyond one for each thread
_IDLE = 3  # seconds without a run before a worker process ends
_here = threading.local()


def cluster_batches(task: Task, jobs: Iterator[tuple[K, Point]], address: str) -> Batches[K]:
    """As `local_batches`, through the scheduler at `address`."""
    distributed = import_extra("distributed", "cluster")
    if not _ADDRESS.fullmatch(address):
        raise InputError("run.error.bad_address", address=address)
    try:
        client = distributed.Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError("run.error.no_scheduler", address=address, cause=str(error)) from None
    try:
        if not client.nthreads():
            announce(message("run.waiting", address=address))
        yield from _batches(client, task, jobs)
    except InputError:
        raise
    except Exception as error:  # Dask has many ways to say that the scheduler has gone
        raise InputError("run.error.cluster_failed", address=address, cause=repr(error)) from error
    finally:
        client.close()


def _batches(client: Any, task: Task, jobs: Iterator[tuple[K, Point]]) -> Batches[K]:
    runner, numbers = uuid4().hex, count()
    pending: dict[Any, K] = {}
    while True:
        room = sum(client.nthreads().values()) + _QUEUED - len(pending)
        for key, point in islice(jobs, max(0, min(room, _QUEUED))):
            number = next(numbers)
            name = f"nofluke-{runner}-{number}"
            pending[client.submit(_evaluate, _Job(runner, task, point), key=name, priority=-number)] = key
        if not pending:
            return
        time.sleep(GATHER)
        done = [future for future in pending if future.done()]
        if good := [future for future in done if future.status == "finished"]:
            yield list(zip(map(pending.pop, good), client.gather(good), strict=True))
        for future in done:
            if future in pending:
                yield [(pending.pop(future), _mishap(future))]


def _mishap(future: Any) -> Outcome:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return Outcome("killed", {}, cause=message("run.failure.cluster_worker"), attempts=ATTEMPTS)


class _Job:
    """Keeps Dask from looking inside the point, where it would take some values for tasks of its own."""

    def __init__(self, runner: str, task: Task, point: Point) -> None:
        self.runner, self.task, self.point = runner, task, point


def _evaluate(job: _Job) -> Outcome:
    from distributed import get_worker

    host: Any = get_worker()
    seat = getattr(_here, "seat", None)
    if seat is None or not seat.take(job.runner, host.get_current_task()):
        seat = _here.seat = _Seat(host, job, host.get_current_task())
    try:
        return next(seat.worker.evaluate([job.point]))
    finally:
        seat.leave()


class _Seat:
    """A worker process that lasts from run to run, and ends once its runner has finished or died."""

    def __init__(self, host: Any, job: _Job, key: str) -> None:
        self.worker = Worker(job.task)
        self._host = host
        self._runner: str | None = job.runner
        self._key: str | None = key  # of the Dask task that is running
        self._left = 0.0
        self._lock = threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def take(self, runner: str, key: str) -> bool:
        with self._lock:
            if runner == self._runner:
                self._key = key
            return runner == self._runner

    def leave(self) -> None:
        with self._lock:
            self._key, self._left = None, time.monotonic()

    def _watch(self) -> None:
        while self._runner:
            time.sleep(0.25)
            with self._lock:
                if self._abandoned():
                    self._runner = None
        if self._key is None:
            self.worker.finish()
        self.worker.close()

    def _abandoned(self) -> bool:
        if self._key is None:
            return time.monotonic() - self._left > _IDLE
        running = self._host.state.tasks.get(self._key)
        return running is None or running.state == "cancelled"
