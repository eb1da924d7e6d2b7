"""Working on several threads."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_QUICK = 0.002  # seconds: threads that work for less mostly wait for Python's lock


def usable_cores() -> int:
    """The cores that this process may use, up to four: each busy one holds a picture in memory."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), 4)
    return min(os.cpu_count() or 1, 4)


def mapped(function: Callable[[_In], _Out], items: Iterable[_In]) -> Iterator[_Out]:
    """Like `map`, but on all cores once the work proves slow. It holds few items at a time."""
    cores, items, saved = usable_cores(), iter(items), 50 * _QUICK
    for item in items:
        started = time.perf_counter()
        result = function(item)
        saved += _QUICK - (time.perf_counter() - started)
        yield result
        if saved < 0:
            break
    with ThreadPoolExecutor(cores) as pool:
        waiting: deque[Future[_Out]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > cores:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
