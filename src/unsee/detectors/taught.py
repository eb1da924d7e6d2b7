"""A taught detector: a small network that marks the secret's pixels, at each halving of a size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, repeat

import cv2
import numpy as np

from unsee.core import boxes, networks, polygons
from unsee.core.arrays import Array
from unsee.core.boxes import Size
from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.detectors.kind import Scene

GRAPH, INPUT = "finder.onnx", "picture"
GREY = 128
"""What the network sees beyond a picture's edge."""
MOST_PIXELS = 4_200_000
_MULTIPLE = 16
_PIXEL = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_FAINT = 0.5  # of the peak of a box that it overlaps
_MOST_PARTS = 1000  # of one map; past that the picture is one secret, and merging would take long


@dataclass(frozen=True, kw_only=True)
class Search:
    """How the network's map becomes boxes."""

    scale: float = 1.0
    """The finest that pictures are searched at, unless that is under `side`."""
    side: int
    """The longer side that the taught pictures had at that scale."""
    least_side: int
    """Halving ends before a picture's longer side is under this."""
    sureness: float = 2.0
    """The logit that a part's peak must reach at the default threshold."""
    margin: int = 0
    """In pixels."""
    margin_share: float = 0.0
    """More, as a share of the side of a square as large as the box."""

    def __post_init__(self) -> None:
        holds = 0 < self.scale <= 1 and min(self.side, self.least_side) >= 1
        if not (holds and 0 <= self.margin < 2**16 and 0 <= self.margin_share <= 1):
            raise ValueError("a setting is out of range")
        if not math.isfinite(self.sureness):
            raise ValueError("the sureness is no number")

    def finest(self, size: Size) -> Size:
        scale = min(
            max(self.scale, self.side / max(size)), 1, (MOST_PIXELS / math.prod(size)) ** 0.5
        )
        return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)

    def with_margin(self, found: Array, size: Size) -> Array:
        reach = self.margin + np.rint(self.margin_share * boxes.spans(found))
        return boxes.grown(found, reach[:, None], size)


def resized(rgb: Array, size: Size) -> Array:
    """Halved first, which is several times faster than one large step by area."""
    while rgb.shape[1] >= 2 * size[0] and rgb.shape[0] >= 2 * size[1]:
        height, width = rgb.shape[:2]
        rgb = cv2.resize(rgb, (width // 2, height // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A connected part of the network's map."""

    box: Array
    height: float
    """Its highest logit."""
    border: Array
    """In the map's pixels, each of which spans `zoom` of the picture's."""
    zoom: Array

    @property
    def outline(self) -> Array:
        return polygons.hull((self.border + _PIXEL).reshape(-1, 2) * self.zoom - 0.5)


class MaskDetector:
    """Safe to call from several threads at once."""

    shapes = boxes

    def __init__(self, graph: bytes, search: Search) -> None:
        self.search, self._session = search, networks.session(graph)

    def _logits(self, tile: Array) -> Array:
        below, beside = (-length % _MULTIPLE for length in tile.shape[:2])
        tile = cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=[GREY] * 3)
        [logits] = self._session.run(None, {INPUT: tile[None]})
        if logits.shape != (1, *tile.shape[:2]) or np.isnan(logits.max()):
            raise UnseeError("the filter's network does not give a map of the picture")
        return np.asarray(logits[0])

    def _levels(self, rgb: Array) -> Iterator[Array]:
        level = resized(rgb, self.search.finest(rgb.shape[1::-1]))
        while True:
            yield level
            height, width = level.shape[:2]
            if max(height, width) < 2 * self.search.least_side or min(height, width) < 2:
                return
            level = resized(level, (width // 2, height // 2))

    def candidates(self, rgb: Array, floor: float = 0) -> list[Candidate]:
        """In an H×W×3 uint8 picture. They may overlap."""
        found: list[Candidate] = []
        for level in self._levels(rgb):
            size, logits = level.shape[1::-1], networks.tiled(self._logits, level, 1)
            if len(borders := boxes.borders(logits, floor)) > _MOST_PARTS:
                borders = boxes.borders(logits, -math.inf)
            (parts, peaks), whole = boxes.peaks(logits, borders), rgb.shape[1::-1]
            zooms = repeat(np.divide(whole, size))
            found += map(Candidate, boxes.scaled(parts, size, whole), peaks, borders, zooms)
        return found

    def _sure(self, rgb: Array, threshold: float | None) -> list[Candidate]:
        if min(rgb.shape[:2]) < boxes.LEAST_SIDE:
            return []
        least = self.search.sureness + (math.log(threshold / (1 - threshold)) if threshold else 0)
        found = [one for one in self.candidates(rgb, min(least, 0)) if one.height > least]
        heights = np.array([one.height for one in found])
        # At a scale that does not suit it, a secret shows as a faint box of the wrong size.
        meets = boxes.gaps(boxes.of(one.box for one in found)) < 0
        strongest = np.where(meets, heights, 0).max(1, initial=0)
        return list(compress(found, (heights >= _FAINT * strongest) | (strongest == 0)))

    def find(self, rgb: Array, threshold: float | None = None) -> Array:
        """Boxes that do not touch, without their margins."""
        return boxes.merged(boxes.of(one.box for one in self._sure(rgb, threshold)))

    def outlines(self, rgb: Array, threshold: float | None = None) -> list[Array]:
        """Convex ones, the surest first. They may overlap."""
        return [one.outline for one in sorted(self._sure(rgb, threshold), key=lambda c: -c.height)]

    def found(self, scene: Scene) -> Array:
        """As `find`, in all the views."""
        return boxes.merged(np.vstack([self.find(view, scene.threshold) for view in scene.views]))

    def with_margin(self, found: Array, size: Size) -> Array:
        return self.search.with_margin(found, size)

    def regions(self, covered: Array, origin: Size, kind: str, frame: int) -> list[Region]:
        return boxes.as_regions(covered, kind, frame)
