"""What `hide` and `scan` do with one input, a picture or a clip."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, astuple, dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import PurePath
from typing import BinaryIO

import unsee
from unsee.batch.jobs import Job, Outcome, Watch
from unsee.core import files
from unsee.core.errors import UnseeError, cause
from unsee.detectors import registry
from unsee.io.locations import Location, Writing
from unsee.io.pictures import conversion, formats, redaction
from unsee.io.saved_regions import SavedRegions
from unsee.io.video import containers
from unsee.io.video.summary import Summary
from unsee.pipeline.redactor import Redactor

_ByName = Callable[[PurePath], str | None]


@contextmanager
def _opened(job: Job) -> Iterator[tuple[BinaryIO, str | None]]:
    """The input, and its container if it is a clip. Anything else is refused from its start."""
    with job.source.open() as file:
        head = file.read(formats.HEAD)
        file.seek(0)
        if not (container := containers.identify(head)):
            formats.identify(head)
        yield file, container


def _asked(source: Location, target: Location, by_name: _ByName, own: str) -> str:
    """The input's own format, unless the output was given another format's extension."""
    asked = by_name(target.as_path)
    return own if asked is None or asked == by_name(source.as_path) else asked


def _check_name(source: Location, target: Location, is_other: _ByName, what: str) -> None:
    if is_other(target.as_path) and not is_other(source.as_path):
        raise UnseeError(f"it is a {what}, and cannot be written as {target.as_path.suffix}")


def _other_than_a_clip(path: PurePath) -> str | None:
    return None if containers.by_name(path) else path.suffix


@contextmanager
def _writing(target: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnseeError(f"{target} cannot be written ({cause(error)})") from error


def _outcome(job: Job, clip: Summary) -> Outcome:
    return Outcome(job, tuple(clip.regions), clip.size, frames=clip.frames, clip=clip)


@dataclass(frozen=True)
class Scanning:
    redactor: Redactor
    keeps_regions: bool

    def __call__(self, job: Job, watch: Watch) -> Outcome:
        with _opened(job) as (file, container):
            if container:
                from unsee.io.video import clips

                clip = clips.Clip(file, container, self.keeps_regions, watch.reached)
                return _outcome(job, clips.scan(clip, self.redactor))
            canvases = formats.read(file.read()).canvases
        return Outcome(job, self.redactor.find(canvases), canvases[0].size, frames=len(canvases))


@dataclass(frozen=True)
class Hiding:
    """It can be pickled, which is how a Ray worker gets it."""

    redactor: Redactor
    _: KW_ONLY
    saved: SavedRegions | None = None
    quality: str = "medium"
    mute: bool = False
    overwrite: bool = False
    resumes: bool = False
    keeps_regions: bool = False

    def fingerprint(self) -> str:
        """A hash of all that decides an output. A filter's name counts, as it names its regions."""
        settings = self.redactor.settings
        kinds = [(kind.name, registry.origin(kind.name)) for kind in self.redactor.kinds]
        contents = [(path.stem, files.sha256(path)) for path in settings.filters]
        contents += [("", files.sha256(path)) for path in (self.saved.paths if self.saved else ())]
        rest = astuple(replace(settings, kinds=(), filters=())), self.quality, self.mute
        return hashlib.sha256(
            ascii((unsee.__version__, kinds, contents, rest)).encode()
        ).hexdigest()

    def __call__(self, job: Job, watch: Watch) -> Outcome:
        assert job.target is not None
        terms = Writing(
            source=job.source,
            overwrite=self.overwrite or job.may_replace,
            or_same=self.resumes,
            mirrors_folders=job.in_folder,
        )
        with _opened(job) as (file, container):
            job.target.check_free(overwrite=self.overwrite or self.resumes)
            if not container:
                return self._picture(job, file, job.target, terms)
            from unsee.io.video import clips

            _check_name(job.source, job.target, _other_than_a_clip, "clip")
            with _writing(job.target), job.target.staged(terms) as path:
                summary = clips.hide(
                    clips.Clip(file, container, self.keeps_regions, watch.reached),
                    self.redactor,
                    partial(self.saved.of, job.name) if self.saved else None,
                    path,
                    container=_asked(job.source, job.target, containers.by_name, container),
                    quality=self.quality,
                    mute=self.mute,
                )
        return _outcome(job, summary)

    def _picture(self, job: Job, file: BinaryIO, target: Location, terms: Writing) -> Outcome:
        _check_name(job.source, target, containers.by_name, "picture")
        picture = formats.read(file.read())
        size = picture.frames[0].canvas.size
        given = self.saved.of(job.name, size) if self.saved else None
        regions = redaction.redact(picture, self.redactor, given)
        asked = _asked(job.source, target, formats.by_name, picture.format)
        data = formats.write(conversion.converted(picture, asked))
        with _writing(target):
            target.write(BytesIO(data), terms)
        return Outcome(job, regions, size, frames=len(picture.frames))
