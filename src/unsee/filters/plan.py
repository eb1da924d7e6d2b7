"""From what finders saw to the regions to fill: margins added, repeats merged."""

from collections.abc import Iterable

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


def with_margins(outlines: list[Array]) -> list[Array]:
    """For codes. The outlines have few corners, so that a person can correct them."""
    return [_grown(polygons.simplified(outline)) for outline in _merged(outlines)]


def without_repeats(outlines: list[Array]) -> list[Array]:
    """For outlines that have their margins. Only near twins merge: lines of text lie close."""
    kept: list[Array] = []
    for outline in sorted(map(polygons.hull, outlines), key=cv2.contourArea, reverse=True):
        for index, larger in enumerate(kept):
            if (share := polygons.share_inside(outline, larger)) > 0.995:
                break
            if share > 0.7:
                both = polygons.simplified(polygons.hull(larger, outline))
                if cv2.contourArea(both) < 1.2 * cv2.contourArea(larger):
                    kept[index] = both
                    break
        else:
            kept.append(outline)
    return kept


def regions(found: Iterable[tuple[str, Array]], frame: int, size: tuple[int, int]) -> list[Region]:
    """Labelled outlines as regions, in reading order."""
    made = []
    for kind, outline in found:
        inside = polygons.clipped(outline, size)
        pixels = polygons.hull(np.clip(np.rint(inside - 0.5), 0, np.subtract(size, 1)))
        if cv2.contourArea(pixels) > 1:
            made.append(Region(kind, tuple(map(tuple, pixels.tolist())), frame=frame))
    return sorted(made, key=lambda region: min(point[::-1] for point in region.polygon))
