"""What `hide` and `scan` do with one input, a picture or a clip."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from unsee.errors import UnseeError, cause
from unsee.filters.redactor import Redactor
from unsee.media import clipboard, conversion, files, formats, redaction
from unsee.media.batch import Outcome, Watch
from unsee.media.jobs import Job
from unsee.media.saved_regions import SavedRegions
from unsee.media.video import containers
from unsee.media.video.summary import Summary


@contextmanager
def _opened(job: Job) -> Iterator[tuple[BinaryIO, str | None]]:
    """The input, and its container if it is a clip. Anything else is refused from its start."""
    if job.source is None:
        file: BinaryIO = BytesIO(clipboard.read() if job.is_clipboard else sys.stdin.buffer.read())
    else:
        file = job.source.open("rb")
    with file:
        if not file.seekable():
            file = BytesIO(file.read())
        head = file.read(formats.HEAD)
        file.seek(0)
        if not (container := containers.identify(head)):
            formats.identify(head)
        yield file, container


def _asked(job: Job, by_name: Callable[[Path], str | None], own: str) -> str:
    """The input's own format, unless the output was given another format's extension."""
    asked = by_name(job.target) if job.target else None
    return own if asked is None or (job.source and asked == by_name(job.source)) else asked


def _check_name(job: Job, is_other: Callable[[Path], object], what: str) -> None:
    if job.target and is_other(job.target) and not (job.source and is_other(job.source)):
        raise UnseeError(f"it is a {what}, and cannot be written as {job.target.suffix}")


@contextmanager
def _writing(job: Job) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnseeError(f"{job.destination} cannot be written ({cause(error)})") from error


@contextmanager
def _for_the_pipe() -> Iterator[Path]:
    """A clip is written with seeks, and must be whole before any of it goes out."""
    with tempfile.TemporaryDirectory() as folder:
        yield (path := Path(folder) / "clip")
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _outcome(job: Job, clip: Summary) -> Outcome:
    return Outcome(job, tuple(clip.regions), clip.size, frames=clip.frames, clip=clip)


@dataclass(frozen=True)
class Scanning:
    redactor: Redactor
    keeps_regions: bool

    def __call__(self, job: Job, watch: Watch) -> Outcome:
        with _opened(job) as (file, container):
            if container:
                from unsee.media.video import clips

                clip = clips.Clip(file, container, self.keeps_regions, watch.reached)
                return _outcome(job, clips.scan(clip, self.redactor))
            canvases = formats.read(file.read()).canvases
        return Outcome(job, self.redactor.find(canvases), canvases[0].size, frames=len(canvases))


@dataclass(frozen=True)
class Hiding:
    redactor: Redactor
    saved: SavedRegions | None
    overwrite: bool
    quality: str
    mute: bool
    keeps_regions: bool = False
    resumes: bool = False

    def _whole(self, job: Job, target: Path) -> AbstractContextManager[Path]:
        files.make_folder(
            target.parent, job.source.parent if job.source and job.in_folder else None
        )
        source = job.source.stat() if job.source else os.fstat(0)
        is_file = stat.S_ISREG(source.st_mode)
        mode = files.permissions(source, target.parent) if is_file else files.ANYONES
        overwrite = self.overwrite or job.may_replace
        return files.whole(target, overwrite=overwrite, or_same=self.resumes, mode=mode)

    def __call__(self, job: Job, watch: Watch) -> Outcome:
        with _opened(job) as (file, container):
            if job.target is not None:
                files.check_free(job.target, overwrite=self.overwrite or self.resumes)
            return (
                self._clip(job, watch, file, container) if container else self._picture(job, file)
            )

    def _picture(self, job: Job, file: BinaryIO) -> Outcome:
        _check_name(job, containers.by_name, "picture")
        picture = formats.read(file.read())
        size = picture.frames[0].canvas.size
        given = self.saved.of(job.name, size) if self.saved else None
        regions = redaction.redact(picture, self.redactor, given)
        asked = _asked(job, formats.by_name, picture.format)
        data = formats.write(conversion.converted(picture, asked))
        with _writing(job):
            if job.is_clipboard:
                clipboard.write(data)
            elif job.target is None:
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            else:
                with self._whole(job, job.target) as path:
                    path.write_bytes(data)
        return Outcome(job, regions, size, frames=len(picture.frames))

    def _clip(self, job: Job, watch: Watch, file: BinaryIO, container: str) -> Outcome:
        from unsee.media.video import clips

        if job.is_clipboard:
            raise UnseeError("it holds a clip; save that as a file")
        _check_name(job, lambda path: path.suffix and not containers.by_name(path), "clip")
        with _writing(job), self._whole(job, job.target) if job.target else _for_the_pipe() as path:
            summary = clips.hide(
                clips.Clip(file, container, self.keeps_regions, watch.reached),
                self.redactor,
                partial(self.saved.of, job.name) if self.saved else None,
                path,
                container=_asked(job, containers.by_name, container),
                quality=self.quality,
                mute=self.mute,
            )
        return _outcome(job, summary)
