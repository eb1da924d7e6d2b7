"""From what finders saw to the regions to fill: margins added, repeats merged."""

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters import polygons
from unsee.filters.regions import Region

_MARGIN = 0.1  # of the outline's mean side, for the finder's error
_DIGITS = 0.04  # more for a long outline: a barcode's digits may stand a little apart
_RINGING = 2.0  # pixels, for what blur and JPEG spread beyond an edge


def _grown(outline: Array) -> Array:
    """Move every edge outward, keeping the corners sharp."""
    _, sides, degrees = cv2.minAreaRect(outline)
    stretch = min(max(sides) / max(min(sides), 1) - 1, 1)
    reach = (_MARGIN + _DIGITS * stretch) * (sides[0] * sides[1]) ** 0.5 + _RINGING
    steps = cv2.boxPoints(((0, 0), (2 * reach, 2 * reach), degrees))
    return polygons.hull((outline[:, None] + steps).reshape(-1, 2))


def _merged(outlines: list[Array]) -> list[Array]:
    kept: list[Array] = []
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True):
        for index, larger in enumerate(kept):
            if polygons.share_inside(outline, larger) > 0.6:
                kept[index] = polygons.hull(larger, outline)
                break
        else:
            kept.append(outline)
    return kept


def regions(outlines: list[Array], kind: str, frame: int, size: tuple[int, int]) -> list[Region]:
    """Regions in reading order, with few corners so that a person can correct them."""
    made = []
    for outline in _merged(outlines):
        inside = polygons.clipped(_grown(polygons.simplified(outline)), size)
        pixels = polygons.hull(np.clip(np.rint(inside - 0.5), 0, np.subtract(size, 1)))
        if cv2.contourArea(pixels) > 1:
            made.append(Region(kind, tuple(map(tuple, pixels.tolist())), frame=frame))
    return sorted(made, key=lambda region: min(point[::-1] for point in region.polygon))
