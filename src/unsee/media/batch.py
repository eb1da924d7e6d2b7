"""Doing jobs on all cores. One file's failure never stops the others."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event

from unsee.cores import usable_cores
from unsee.errors import NotAPictureError, UnseeError, cause
from unsee.filters import networks
from unsee.filters.regions import Region
from unsee.media import formats
from unsee.media.jobs import Job
from unsee.media.video.summary import Summary

_AHEAD = 64  # jobs that may be done while an earlier, slow one is waited for


@dataclass(frozen=True)
class Outcome:
    job: Job
    regions: tuple[Region, ...] = ()
    """Of a clip, only if they were asked for."""
    size: tuple[int, int] | None = None
    """None if the picture was not examined."""
    reason: str = ""
    """Why it was not."""
    failed: bool = False
    """It should have been, as opposed to a file that is no picture."""
    frames: int = 1
    clip: Summary | None = None
    hashes: tuple[str | None, str | None] = (None, None)
    """Of the input and the output, in a run that keeps records."""
    is_skipped: bool = False
    """An earlier run did it."""

    @property
    def is_done(self) -> bool:
        return self.is_skipped or self.size is not None

    @property
    def counted(self) -> tuple[Region, ...]:
        """One code in a clip is a region in many frames, and counts once."""
        return self.clip.most if self.clip else self.regions


@dataclass
class Watch:
    """Between a long job and whoever waits for it."""

    stop: Event = field(default_factory=Event)
    share: float = 0

    def reached(self, share: float) -> None:
        self.share = share
        if self.stop.is_set():
            raise CancelledError


Work = Callable[[Job, Watch], Outcome]
Running = tuple[Job, Watch, Future[Outcome]]


def attempt(work: Work, job: Job, watch: Watch) -> Outcome:
    if job.skip or job.problem:
        return Outcome(job, reason=job.skip or job.problem, failed=not job.skip)
    try:
        return work(job, watch)
    except NotAPictureError as error:
        # macOS leaves a ._photo.jpg of attributes beside each photo.jpg on other systems' disks.
        if (
            job.in_folder
            and job.source
            and (job.source.name.startswith("._") or not formats.is_named_as_picture(job.source))
        ):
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
