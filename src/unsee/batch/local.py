"""Doing jobs on all cores. One file's failure never stops the others."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from unsee.batch.jobs import Job, Outcome, Watch
from unsee.core import networks
from unsee.core.errors import NotAPictureError, UnseeError, cause
from unsee.core.threads import usable_cores
from unsee.io.pictures import formats

_AHEAD = 64  # jobs that may be done while an earlier, slow one is waited for


Work = Callable[[Job, Watch], Outcome]
Running = tuple[Job, Watch, Future[Outcome]]


def attempt(work: Work, job: Job, watch: Watch) -> Outcome:
    if job.skip or job.problem:
        return Outcome(job, reason=job.skip or job.problem, failed=not job.skip)
    try:
        return work(job, watch)
    except NotAPictureError as error:
        # macOS leaves a ._photo.jpg of attributes beside each photo.jpg on other systems' disks.
        path = job.source.as_path
        if job.in_folder and (path.name.startswith("._") or not formats.is_named_as_picture(path)):
            return Outcome(job, reason="it is not a picture")
        reason = str(error)
    except UnseeError as error:
        reason = str(error)
    except OSError as error:
        reason = f"it cannot be read ({cause(error)})"
    except MemoryError:
        reason = "there is not enough memory for it"
    except Exception as error:  # a fault in unsee: this file gets no output, the others go on
        reason = f"unsee failed on it ({type(error).__name__}: {error})"
    return Outcome(job, reason=reason, failed=True)


@contextmanager
def started(work: Work, jobs: Iterable[Job], total: int) -> Iterator[Iterator[Running]]:
    """In the jobs' order. Threads suffice: codecs and networks release Python's lock."""
    cores, stop = usable_cores(), Event()
    pool = ThreadPoolExecutor(cores, "", networks.is_crowded.set, (total > 4 * cores,))

    def running() -> Iterator[Running]:
        waiting = deque[Running]()
        for job in jobs:
            watch = Watch(stop)
            waiting.append((job, watch, pool.submit(attempt, work, job, watch)))
            if len(waiting) > _AHEAD:
                yield waiting.popleft()
        yield from waiting

    try:
        yield running()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
