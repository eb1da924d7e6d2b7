"""Examining a picture, still or animated."""

from collections.abc import Iterator, Sequence

import cv2

from unsee.check import covers, findings, smears, transparency
from unsee.check.findings import Finding
from unsee.check.riders import files
from unsee.check.scope import Scope
from unsee.core.canvas import Canvas
from unsee.io.pictures import formats
from unsee.io.pictures.picture import Picture


def weaknesses(canvas: Canvas, frame: int, scope: Scope) -> Iterator[Finding]:
    """The weak covers, and the pixelated and blurred patches, of one frame or page."""
    grey = cv2.cvtColor(rgb := canvas.rgb(), cv2.COLOR_RGB2GRAY)
    if scope.wants(findings.WEAK_COVER) or scope.redactor.searches:
        yield from covers.find(rgb, frame, scope)
    for kind, find in ((findings.PIXELATED, smears.pixelated), (findings.BLURRED, smears.blurred)):
        for box in find(grey) if scope.wants(kind) else ():
            yield Finding(kind, frame=frame, polygon=findings.rectangle(*box))


def pixels(canvases: Sequence[Canvas], scope: Scope) -> Iterator[Finding]:
    yield from map(Finding.of, scope.redactor.find(canvases))
    for frame, canvas in enumerate(canvases):
        yield from weaknesses(canvas, frame, scope)


def _unshown(picture: Picture) -> Iterator[Finding]:
    is_lossy = picture.format in ("AVIF", "HEIC") or picture.settings.get("lossless") is False
    if picture.settings.get("default_image"):
        yield Finding(findings.FURTHER_PICTURE, "the still that the animation leaves out", 0)
    # A GIF has one transparent colour, so nothing can lie under it.
    for frame, canvas in enumerate(picture.canvases if picture.format != "GIF" else ()):
        yield from transparency.find(canvas, frame, is_lossy=is_lossy)


def riders(data: bytes) -> Iterator[Finding]:
    yield from files.of_picture(data)
    yield from _unshown(formats.read(data))


def examine(data: bytes, scope: Scope) -> Iterator[Finding]:
    """The metadata comes first, since it can be read even if the pixels cannot."""
    yield from files.of_picture(data)
    yield from _unshown(picture := formats.read(data))
    yield from pixels(picture.canvases, scope)
