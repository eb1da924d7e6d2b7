"""A pool of Ray actors that grows with its cluster, and finds the file that kills a worker.

Ray's own retries repeat a whole task, and cannot say which of its files is at fault.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError

from unsee.batch.jobs import Job, Outcome
from unsee.core.errors import UnseeError

_MOST_IN_A_TASK = 100
_MOST_DEATHS = 3
_AHEAD = 1000  # jobs for each worker that may be done while an earlier, slow one is waited for


@dataclass(frozen=True)
class _Task:
    first: int
    jobs: list[Job]
    deaths: int = 0


class Pool:
    """`spawn` gives an actor with the methods `ready()` and `work(jobs)`."""

    def __init__(self, spawn: Callable[[], Any], size: int, jobs: Iterator[Job], total: int):
        self._spawn, self._least, self._jobs, self._total = spawn, size, jobs, total
        self._idle: list[Any] = []
        self._starting: dict[Any, Any] = {}
        self._running: dict[Any, tuple[Any, _Task]] = {}
        self._again = deque[_Task]()
        self._done: dict[int, Outcome] = {}
        self._taken = self._given = self._failed_starts = 0
        self._has_more = True

    @property
    def _size(self) -> int:
        return len(self._idle) + len(self._running)

    def _await(self, worker: Any) -> None:
        self._starting[worker.ready.remote()] = worker

    def _grow(self) -> None:
        """Spare actors wait for a node to join, and show an autoscaler that one is wanted."""
        left = max(self._total - self._given - len(self._done), 1)
        wanted = min(max(self._least, 2 * self._size), left)
        for _ in range(wanted - self._size - len(self._starting)):
            self._await(self._spawn())

    def _next_task(self) -> _Task | None:
        if self._again:
            return self._again.popleft()
        if self._taken - self._given > _AHEAD * self._size:
            return None
        share = (self._total - self._taken) // (8 * max(self._least, self._size))
        jobs = list(islice(self._jobs, min(max(share, 1), _MOST_IN_A_TASK)))
        self._taken, self._has_more = self._taken + len(jobs), bool(jobs)
        return _Task(self._taken - len(jobs), jobs) if jobs else None

    def _retry(self, task: _Task, error: Exception) -> None:
        if len(task.jobs) > 1:
            self._again += (_Task(at, [job]) for at, job in enumerate(task.jobs, task.first))
        elif task.deaths + 1 < _MOST_DEATHS:
            self._again.append(replace(task, deaths=task.deaths + 1))
        else:
            fate = "ran out of memory" if isinstance(error, OutOfMemoryError) else "died"
            reason = (
                f"{_MOST_DEATHS} Ray workers in a row {fate} on it; check that it is not damaged,"
                " or give the workers more memory"
            )
            self._done[task.first] = Outcome(task.jobs[0], reason=reason, failed=True)

    def _collect(self, call: Any) -> None:
        worker, task = self._running.pop(call, None) or (self._starting.pop(call), None)
        try:
            outcomes = ray.get(call)
        except (RayActorError, OutOfMemoryError) as error:
            ray.kill(worker)  # it may only be out of reach
            if task:
                self._retry(task, error)
                while self._idle:  # any that died with it must not count against a file
                    self._await(self._idle.pop())
                return
            self._failed_starts += 1
            if not self._size and self._failed_starts > _MOST_DEATHS * len(self._starting) + 2:
                cause = str(error).strip().rpartition("\n")[2]
                raise UnseeError(
                    f"Ray's workers die as they start; does every node have unsee? ({cause})"
                ) from None
        else:
            self._idle.append(worker)
            self._failed_starts = 0
            if task:
                self._done.update(enumerate(outcomes, task.first))

    def __iter__(self) -> Iterator[Outcome]:
        """In the jobs' order."""
        while True:
            while self._idle and (task := self._next_task()):
                worker = self._idle.pop()
                self._running[worker.work.remote(task.jobs)] = worker, task
            if not self._has_more and self._given == self._taken:
                return
            self._grow()
            self._collect(ray.wait([*self._starting, *self._running])[0][0])
            while self._given in self._done:
                yield self._done.pop(self._given)
                self._given += 1
