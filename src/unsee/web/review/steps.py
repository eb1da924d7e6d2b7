"""What the page can ask about a file. It sends the file each time, so the server keeps none."""

from collections.abc import Callable
from dataclasses import asdict, replace
from io import BytesIO
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import Response
from fastapi.responses import JSONResponse
from pydantic import Field

from unsee.batch.jobs import Watch
from unsee.check import examination, findings
from unsee.check.scope import DEFAULT_KINDS, Scope
from unsee.core import polygons
from unsee.core.errors import UnseeError
from unsee.core.keyframes import Given
from unsee.detectors import registry
from unsee.io import saved_regions
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings
from unsee.web import schema
from unsee.web.review.media import Clip, Medium

_LARGE = 4_000_000  # pixels, from which a PNG takes too long to make


class Asked(schema.Search):
    frame: Annotated[int, Field(ge=0)] = 0
    longest: Annotated[int, Field(ge=0)] = 0
    exact: bool = False
    saved: str = ""
    """The text of a file of saved regions."""
    name: str = ""
    mute: bool = False
    password: str | None = None
    ticket: str = ""
    """By which the page asks how far a step has come."""


Step = Callable[[Redactor, Medium, Asked], Response]


def _open(own: Redactor, medium: Medium, asked: Asked) -> Response:
    return JSONResponse(medium.described() | {"size": medium.size})


def _view(own: Redactor, medium: Medium, asked: Asked) -> Response:
    if isinstance(medium, Clip) and not asked.longest:
        return Response(medium.playable(), media_type="video/webm")
    image = medium.frame(asked.frame, asked.longest)
    if asked.longest:
        image.thumbnail((asked.longest, asked.longest))
    is_lossy = image.mode == "RGB" and image.width * image.height > _LARGE and not asked.exact
    format, profile = "JPEG" if is_lossy else "PNG", image.info.get("icc_profile")
    settings = {"quality": 95, "subsampling": 0, "compress_level": 1, "icc_profile": profile}
    image.save(made := BytesIO(), format, **settings)
    return Response(made.getvalue(), media_type=f"image/{format.lower()}")


def _scan(own: Redactor, medium: Medium, asked: Asked) -> Response:
    """For the kinds and words alone, or with neither for the server's own filters and words."""
    kinds = registry.parsed(asked.kinds) if asked.kinds else ()
    if asked.kinds or asked.match:
        settings = replace(own.settings, kinds=kinds, patterns=tuple(asked.match))
        redactor = replace(own, filters=()).changed(settings)
    else:
        redactor = own.changed(replace(own.settings, kinds=()))
    return JSONResponse(medium.found(redactor) if redactor.searches else [])


def _words(own: Redactor, medium: Medium, asked: Asked) -> Response:
    words = medium.words(asked.frame)
    return JSONResponse(
        [{"text": text, "polygon": polygons.hull(one).round(1).tolist()} for text, one in words]
    )


def _given(medium: Medium, asked: Asked) -> Given:
    """The file's own, or else the only ones there are."""
    entries = saved_regions.document(asked.saved)
    named = [e for e in entries if PurePosixPath(e.file.replace("\\", "/")).name == asked.name]
    entries = named or entries
    if len({one.file for one in entries}) != 1:
        raise UnseeError("the saved regions must list this file's name once")
    return saved_regions.given(entries, medium.size)


def _load(own: Redactor, medium: Medium, asked: Asked) -> Response:
    placed, count = medium.placed(_given(medium, asked)), len(medium.described()["times"])
    if any(thing["last"] >= count for thing in placed):
        raise UnseeError("a region is in a frame that the file does not have")
    return JSONResponse(placed)


def _hide(own: Redactor, medium: Medium, asked: Asked) -> Response:
    return Response(medium.hidden(own, _given(medium, asked), mute=asked.mute))


class _Watch(Watch):
    def __init__(self, medium: Medium) -> None:
        super().__init__()
        self._medium = medium

    def reached(self, share: float) -> None:
        self._medium.on_progress(share)


def _examined(medium: Medium, scope: Scope) -> Response:
    scope = replace(scope, password=medium.password)
    report = examination.examine(BytesIO(medium.data), scope, _Watch(medium))
    sought = [kind.description for kind in scope.redactor.searches]
    return JSONResponse(asdict(report) | {"sought": sought, "missing": scope.missing})


def _check(own: Redactor, medium: Medium, asked: Asked) -> Response:
    kinds = registry.parsed([*DEFAULT_KINDS, *asked.kinds])
    patterns = (*asked.match, *own.settings.patterns)
    return _examined(medium, Scope.of(Settings(kinds=kinds, patterns=patterns)))


def _riders(own: Redactor, medium: Medium, asked: Asked) -> Response:
    return _examined(medium, Scope.of(Settings(), ",".join(findings.RIDERS)))


STEPS: dict[str, Step] = {
    step.__name__[1:]: step for step in (_open, _view, _scan, _words, _load, _hide, _check, _riders)
}
