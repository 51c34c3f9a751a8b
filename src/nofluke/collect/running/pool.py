"""Evaluating a task on many points, in worker processes on this machine."""

import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from nofluke.collect.running.child import Outcome
from nofluke.collect.running.task import Point, Task
from nofluke.collect.running.worker import Worker

K = TypeVar("K")
Batches: TypeAlias = Generator[list[tuple[K, Outcome]], None, None]
GATHER = 0.1  # seconds between batches
_BACKLOG = 2000  # outcomes that may wait before workers do
# Sending a point costs more than a very quick run, so a long streak of those is sent in growing lots.
_QUICK = 0.001  # seconds
_STREAK_PER_POINT = 16
_LARGEST_LOT = 64


def local_batches(task: Task, jobs: Iterable[tuple[K, Point]], workers: int) -> Batches[K]:
    """The outcomes under their jobs' keys, a moment after they finish."""
    pool = _Pool(task, iter(jobs), workers)
    try:
        busy = workers
        while busy:
            news = pool.news()
            busy -= news.count(None)
            if batch := [item for item in news if isinstance(item, tuple)]:
                yield batch
            for error in (item for item in news if isinstance(item, BaseException)):
                raise error
    finally:
        pool.close()


class _Pool:
    """One thread feeds each worker. It posts outcomes, perhaps an error, and None when it is through."""

    def __init__(self, task: Task, jobs: Iterator[tuple[Any, Point]], size: int) -> None:
        self._jobs = jobs
        self._taking = threading.Lock()
        self._posts: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._wake = threading.Event()  # set when waiting longer would not fill the batch
        self._closed = False
        self._workers = [Worker(task) for _ in range(size)]
        for worker in self._workers:
            threading.Thread(target=self._feed, args=(worker,), daemon=True).start()

    def news(self) -> Sequence[Any]:
        self._wake.wait(GATHER)
        self._wake.clear()
        return [self._posts.get() for _ in range(self._posts.qsize())]

    def close(self) -> None:
        self._closed = True
        for worker in self._workers:
            worker.close()

    def _feed(self, worker: Worker) -> None:
        try:
            streak = 0
            while lot := self._take(min(1 + streak // _STREAK_PER_POINT, _LARGEST_LOT)):
                keys, points = zip(*lot, strict=True)
                for key, outcome in zip(keys, worker.evaluate(points), strict=True):
                    self._posts.put((key, outcome))
                    streak = streak + 1 if outcome.seconds < _QUICK else 0
            worker.finish()
        except Exception as error:
            self._posts.put(error)
        self._posts.put(None)
        self._wake.set()

    def _take(self, count: int) -> list[tuple[Any, Point]]:
        while self._posts.qsize() > _BACKLOG and not self._closed:
            self._wake.set()
            time.sleep(0.01)
        with self._taking:
            return list(islice(self._jobs, count))
