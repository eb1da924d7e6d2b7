"""Tight regions: each find is taken to the edge of the flat thing that it is on."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core import polygons, quadrilaterals, regions
from unsee.core.arrays import Array
from unsee.core.boxes import Size
from unsee.core.regions import Region
from unsee.detectors import codes, outliner
from unsee.detectors.kind import Margin, Scene
from unsee.detectors.taught import MaskDetector

Finder = Callable[[Scene], list[Array]]
"""Gives convex outlines, the surest first. They may overlap."""
KINDS = (codes.KIND.name,)
"""The built-in ones whose secrets are flat things."""
_WHOLE = 0.99
_FAR_APART = 0.3  # the share of a find outside the outline, from which it gets its whole margin
_MOST_STEPS = 120


@dataclass(frozen=True, kw_only=True)
class Outlining:
    kind: str | None = None
    """The built-in kind that finds the secrets, if the filter has no detector of its own."""
    core: float
    """The share of a find's side that is surely secret. An outline must take in that much."""
    margin: float = 0
    """In pixels."""
    block: int = 1
    """Regions grow to whole squares of this side. JPEG's ringing ends at the edges of its own."""

    def __post_init__(self) -> None:
        if self.kind not in (None, *KINDS):
            raise ValueError(f"the kind {self.kind!r} needs a newer unsee")
        if not (0 < self.core <= 1 and 0 <= self.margin < 2**16 and self.block in (1, 8)):
            raise ValueError("a setting is out of range")

    def regions(self, shapes: Array, origin: Size, kind: str, frame: int) -> list[Region]:
        """For quadrilaterals that have their margins. The blocks start at `origin`."""
        plain = quadrilaterals.as_regions(shapes, kind, frame)
        return plain if self.block == 1 else [_in_blocks(one, origin, self.block) for one in plain]


def _in_blocks(region: Region, origin: Size, block: int) -> Region:
    points = np.array(region.polygon, float)
    if np.ptp(points, axis=0).max() > _MOST_STEPS * block:  # too many corners for a region
        return regions.moved(region, quadrilaterals.grown(points, 1.5 * block), region.frame)
    start = (points.min(0).astype(int) - block - origin) // block * block + origin
    columns, rows = (points.max(0) - start).astype(int) // block + 2
    inside = np.zeros((rows * block, columns * block), np.uint8)
    cv2.fillConvexPoly(inside, np.rint(16 * (points - start)).astype(np.int32), [1], shift=4)
    touched = inside.reshape(rows, block, columns, block).max((1, 3))
    whole = np.kron(touched, np.ones((block, block), np.uint8))
    [stairs] = cv2.findContours(whole, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return regions.moved(region, stairs[:, 0] + start, region.frame)


def built_in(scene: Scene) -> list[Array]:
    found = (outline - 0.5 for _, outline in codes.KIND.detect(scene))
    return sorted(found, key=cv2.contourArea, reverse=True)


def by_network(detector: MaskDetector) -> Finder:
    return lambda scene: [
        outline for view in scene.views for outline in detector.outlines(view, scene.threshold)
    ]


def _holds(corners: Array, core: Array) -> bool:
    return polygons.share_inside(core, corners.astype(np.float32)) >= _WHOLE


class OutlinedDetector:
    """Safe to call from several threads at once."""

    shapes = quadrilaterals

    def __init__(self, finder: Finder, outlining: Outlining) -> None:
        self._finder, self.outlining, self.regions = finder, outlining, outlining.regions

    def _outline(self, scene: Scene, find: Array, core: Array) -> Array:
        """Where the two disagree, both are covered, and the find gets a margin of its own."""
        looks = (outliner.outlined(view, find) for view in scene.views)
        seen = [one for one in looks if one is not None]
        for one in seen:
            if _holds(one, core):
                return one
        corners = quadrilaterals.enclosing(find)
        shares = (polygons.share_inside(find, one.astype(np.float32)) for one in seen)
        margin = Margin().share * min((1 - max(shares, default=0)) / _FAR_APART, 1)
        wide = quadrilaterals.grown(corners, margin * float(quadrilaterals.spans(corners)))
        return quadrilaterals.enclosing(np.vstack([wide, *seen]))

    def found(self, scene: Scene) -> Array:
        """Quadrilaterals without their margins."""
        made: list[Array] = []
        for find in self._finder(scene):
            middle = polygons.centre(find)
            core = ((find - middle) * self.outlining.core + middle).astype(np.float32)
            if not any(_holds(corners, core) for corners in made):
                made.append(self._outline(scene, find, core))
        return quadrilaterals.of(made)

    def with_margin(self, found: Array, size: Size) -> Array:
        return quadrilaterals.grown(found, self.outlining.margin)
