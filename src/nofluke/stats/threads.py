"""Using several cores. NumPy works outside the interpreter's lock, so threads speed up large arrays."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from typing import TypeVar

_MOST_THREADS = 4  # each holds its own temporary arrays
_Item = TypeVar("_Item")
_Found = TypeVar("_Found")


def in_threads(function: Callable[[_Item], _Found], items: Sequence[_Item]) -> Iterator[_Found]:
    """Like `map`, on several items at once. Each call sees the caller's context, such as `np.errstate`."""
    from concurrent.futures import ThreadPoolExecutor

    context, pool = copy_context(), ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        yield from pool.map(lambda item: context.copy().run(function, item), items)
    finally:
        pool.shutdown(cancel_futures=True)
