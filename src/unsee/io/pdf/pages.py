"""Searching one page. It is rendered finely enough for that, whatever the output's resolution."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unsee.core import boxes, extras, polygons
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.regions import Region, moved
from unsee.core.typeset import Word
from unsee.detectors.memory import Memory
from unsee.detectors.typeset.page import TypesetPage
from unsee.io.pdf import DPI, POINTS, text
from unsee.io.pdf.document import MOST_PAGE_PIXELS, Document, Shape
from unsee.pipeline.redactor import Redactor

_FINER = 1.25  # times the page's resolution, from which a picture is searched at its own
_MOST_PIXELS = 36_000_000  # to which a picture is rendered for that
_SMALLEST = 24  # pixels a side, at its own resolution
_MARGIN = 0.02  # of a picture's side: a code needs its quiet zone


def _within(dpi: float, sides: Array, most: int) -> float:
    return min(dpi, POINTS * float(np.sqrt(most / max(sides.prod(), 1))))


def in_points(region: Region, scale: Array, origin: Array, number: int) -> Region:
    """It takes in all of its border's pixels, and is never too small to be a region."""
    corners = np.array(region.polygon) + 0.5
    outward = np.sign(corners - corners.mean(axis=0))
    points = (corners + origin + outward / 2) / scale
    points += outward * np.maximum(3 - np.ptp(points, axis=0), 0) / 2
    return moved(region, points.round(2), number)


def in_pixels(region: Region, scale: Array) -> Region:
    """With every pixel that it touches, as the only frame of a picture."""
    points = np.array(region.polygon) * scale - 0.5
    outward = np.sign(points - (points.min(axis=0) + points.max(axis=0)) / 2)
    grown = points + outward * (0.5 + np.maximum(3 - np.ptp(points, axis=0), 0) / 2)
    return moved(region, grown, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Page:
    document: Document
    number: int
    shape: Shape
    rendering: text.Rendering
    finer: list[tuple[Array, float]]
    """The boxes and resolutions of the pictures that have more detail than the rendering."""
    is_scan: bool
    """One picture takes up most of it."""

    @classmethod
    def of(cls, document: Document, number: int, dpi: float) -> "Page":
        with document.sheet(number) as sheet:
            sides = np.array([sheet.shape.width, sheet.shape.height])
            pictures = list(sheet.pictures())
            scans = [own for box, own in pictures if (box[2:] - box[:2]).prod() > sides.prod() / 2]
            fine = _within(
                max((own for own in scans if own > _FINER * DPI), default=0), sides, _MOST_PIXELS
            )
            dpi = max(dpi, fine, _within(DPI, sides, MOST_PAGE_PIXELS))
            rendering = text.rendering(sheet, sheet.shape.pixels(dpi))
        finer = [(box, own) for box, own in pictures if own > _FINER * dpi]
        return cls(document, number, sheet.shape, rendering, finer, bool(scans))

    @cached_property
    def canvas(self) -> Canvas:
        return Canvas(self.rendering.rgb, "rgb")

    @property
    def scale(self) -> Array:
        return self.shape.scale(self.canvas.size)

    @cached_property
    def writing(self) -> TypesetPage:
        return TypesetPage(self.rendering.rgb, self.rendering.typeset)

    @property
    def words(self) -> list[Word]:
        """Without a reader, only its own."""
        return self.writing.words if extras.has("text") else self.rendering.typeset.words

    def _close_ups(self) -> Iterator[tuple[Canvas, Array, Array]]:
        """Each with its scale and its corner. A picture that is stored in strips is one."""
        places = boxes.of(np.hstack([box[:2] - 1, box[2:] + 2]) for box, _ in self.finer)
        for place in boxes.merged(places):
            dpi = max(
                own
                for (_, own), one in zip(self.finer, places, strict=True)
                if (one[:2] >= place[:2]).all() and (one[2:] <= place[2:]).all()
            )
            sides = place[2:] - place[:2]
            size = self.shape.pixels(_within(min(dpi, 12 * DPI), sides, _MOST_PIXELS))
            scale = self.shape.scale(size)
            if scale[0] > _FINER * self.scale[0] and (sides * scale).min() > _SMALLEST:
                grown = place + _MARGIN * sides.max() * np.array([-1, -1, 1, 1])
                window = np.rint(grown * np.tile(scale, 2)).astype(int).clip(0, size * 2)
                with self.document.sheet(self.number) as sheet:
                    rgb = sheet.rendered(size, window)
                yield Canvas(rgb, "rgb"), scale, window[:2]

    def regions(self, redactor: Redactor, memory: Memory) -> list[Region]:
        """In points."""
        scene = replace(redactor.scene(self.canvas, memory), writing=self.writing)
        found = [
            in_points(r, self.scale, np.zeros(2), self.number) for r in redactor.in_scene(scene, 0)
        ]
        for canvas, scale, corner in self._close_ups():
            more = redactor.in_scene(redactor.scene(canvas, memory), 0)
            placed = (in_points(region, scale, corner, self.number) for region in more)
            found += [region for region in placed if not any(_holds(one, region) for one in found)]
        return found


def _holds(outer: Region, inner: Region) -> bool:
    """Whether it is the same find, and adds nothing but some of its margin."""
    first, second = (polygons.hull(np.array(one.polygon, np.float32)) for one in (inner, outer))
    return outer.kind == inner.kind and polygons.share_inside(first, second) > 0.97
