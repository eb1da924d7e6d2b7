"""Doing jobs on all cores. One file's failure never stops the others."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from unsee.cores import usable_cores
from unsee.errors import NotAPictureError, UnseeError
from unsee.filters.redactor import Redactor
from unsee.filters.regions import Region
from unsee.media import clipboard, conversion, files, formats, redaction
from unsee.media.jobs import Job
from unsee.media.picture import Picture
from unsee.media.saved_regions import SavedRegions


@dataclass(frozen=True)
class Outcome:
    job: Job
    regions: tuple[Region, ...] = ()
    size: tuple[int, int] | None = None
    """None if the picture was not examined."""
    reason: str = ""
    """Why it was not."""
    failed: bool = False
    """It should have been, as opposed to a file that is no picture."""
    frames: int = 1


def _bytes(job: Job) -> bytes:
    if job.is_clipboard:
        return clipboard.read()
    return sys.stdin.buffer.read() if job.source is None else files.read(job.source)


def _format_asked(job: Job, picture: Picture) -> str:
    """The input's own format, unless the output was given another format's extension."""
    asked = formats.by_name(job.target) if job.target else None
    if asked is None or (job.source and asked == formats.by_name(job.source)):
        return picture.format
    return asked


def scan(job: Job, redactor: Redactor) -> Outcome:
    canvases = formats.read(_bytes(job)).canvases
    return Outcome(job, redactor.find(canvases), canvases[0].size, frames=len(canvases))


def hide(job: Job, redactor: Redactor, saved: SavedRegions | None, overwrite: bool) -> Outcome:
    data = _bytes(job)
    if job.target is not None:
        files.check_free(job.target, overwrite=overwrite)
    picture = formats.read(data)
    size = picture.frames[0].canvas.size
    regions = redaction.redact(picture, redactor, saved.of(job.name, size) if saved else None)
    data = formats.write(conversion.converted(picture, _format_asked(job, picture)))
    try:
        if job.is_clipboard:
            clipboard.write(data)
        elif job.target is None:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        else:
            files.write(job.target, data, overwrite=overwrite)
    except OSError as error:
        raise UnseeError(f"{job.destination} cannot be written ({error.strerror})") from error
    return Outcome(job, regions, size, frames=len(picture.frames))


def _attempt(work: Callable[[Job], Outcome], job: Job) -> Outcome:
    if job.skip or job.problem:
        return Outcome(job, reason=job.skip or job.problem, failed=not job.skip)
    try:
        return work(job)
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
        reason = f"it cannot be read ({error.strerror})"
    except MemoryError:
        reason = "there is not enough memory for it"
    except Exception as error:  # a fault in unsee: this file gets no output, the others go on
        reason = f"unsee failed on it ({type(error).__name__}: {error})"
    return Outcome(job, reason=reason, failed=True)


@contextmanager
def started(work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> Iterator[list[Future[Outcome]]]:
    """Futures in the jobs' order. Threads suffice: codecs and networks release Python's lock."""
    pool = ThreadPoolExecutor(usable_cores())
    try:
        yield [pool.submit(_attempt, work, job) for job in jobs]
    finally:
        pool.shutdown(cancel_futures=True)
