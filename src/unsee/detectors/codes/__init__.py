"""QR codes and barcodes."""

import math
from typing import TYPE_CHECKING

import cv2

from unsee import fills
from unsee.core import extras
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.detectors.codes import detector
from unsee.detectors.kind import Found, Kind, Margin, Scene, Tracking

if TYPE_CHECKING:
    from unsee.detectors.typeset.page import TypesetPage

_COLUMN = 0.1  # of a page: a find of this size may be a column of text


def _in(canvas: Canvas, scene: Scene) -> list[Array]:
    views = canvas.views()
    return [one for grey in views for one in detector.find(grey, scene.threshold, scene.focus)]


def _on_page(page: "TypesetPage", scene: Scene) -> list[Array]:
    found = _in(Canvas(page.without_prose(), "rgb"), scene)
    small = [one for one in found if cv2.contourArea(one) < _COLUMN * math.prod(scene.canvas.size)]
    if len(small) == len(found) or not extras.has("text"):
        return found
    return small + _in(Canvas(page.without_prose(reads=True), "rgb"), scene)


def _detect(scene: Scene) -> Found:
    found = _on_page(scene.writing, scene) if scene.writing else _in(scene.canvas, scene)
    return (("code", one) for one in found)


KIND = Kind(
    name="codes",
    noun="code",
    description="QR codes and barcodes",
    labels=("code",),
    detect=_detect,
    margin=Margin(long_share=0.04),  # a barcode's digits may stand a little apart
    fill=fills.INPAINT,
    tracking=Tracking(
        needs_colour=False, needs_hue=False, needs_whole_frame=False, has_loose_outline=True
    ),
)
