"""From what detectors saw to the regions to fill: margins added, repeats merged."""

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.detectors.kind import Found, Kind, Margin, Scene

_SMOOTH = 12  # corners: an outline with more is a curve, and stays one


def _grown(outline: Array, margin: Margin) -> Array:
    """Move every edge outward, keeping the corners sharp."""
    _, sides, degrees = cv2.minAreaRect(outline)
    stretch = min(max(sides) / max(min(sides), 1) - 1, 1)
    reach = (margin.share + margin.long_share * stretch) * (
        sides[0] * sides[1]
    ) ** 0.5 + margin.pixels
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


def _without_repeats(outlines: list[Array]) -> list[Array]:
    """For outlines that have their margins. Only near copies merge: lines of text lie close."""
    kept: list[Array] = []
    for outline in sorted(map(polygons.hull, outlines), key=cv2.contourArea, reverse=True):
        for index, larger in enumerate(kept):
            if (share := polygons.share_inside(outline, larger)) > 0.995:
                break
            if share > 0.7:
                both = polygons.hull(larger, outline)
                both = both if len(larger) > _SMOOTH else polygons.simplified(both)
                if cv2.contourArea(both) < 1.2 * cv2.contourArea(larger):
                    kept[index] = both
                    break
        else:
            kept.append(outline)
    return kept


def merged(found: Found, margin: Margin | None = None) -> list[tuple[str, Array]]:
    """Those of one label that overlap become one. They get few corners, for a person to correct."""
    by_label: dict[str, list[Array]] = {}
    for label, outline in found:
        by_label.setdefault(label, []).append(outline)

    def finished(outlines: list[Array]) -> list[Array]:
        if margin is None:
            return _without_repeats(outlines)
        return [_grown(polygons.simplified(outline), margin) for outline in _merged(outlines)]

    return [(label, one) for label, own in by_label.items() for one in finished(own)]


def detected(kind: Kind, scene: Scene) -> list[tuple[str, Array]]:
    """What a kind finds, with its margins. Pictures, clips and the server all come through here."""
    found = list(kind.detect(scene))
    if any(label not in kind.labels for label, _ in found):
        raise UnseeError(f"the kind {kind.name} gave a label that it does not list")
    if len(kind.labels) > 1:  # any other kind is left out whole, or not at all
        found = [(label, outline) for label, outline in found if label not in scene.excluded]
    return found if kind.is_exact else merged(found, kind.margin)


def exact_regions(found: Found, frame: int) -> list[Region]:
    return [Region(label, (outline - 0.5).tolist(), frame=frame) for label, outline in found]


def regions(found: Found, frame: int, size: tuple[int, int]) -> list[Region]:
    """Labelled outlines as regions, in reading order."""
    made = []
    for kind, outline in found:
        inside = polygons.clipped(outline, size)
        pixels = polygons.hull(np.clip(np.rint(inside - 0.5), 0, np.subtract(size, 1)))
        if cv2.contourArea(pixels) > 1:
            made.append(Region(kind, tuple(map(tuple, pixels.tolist())), frame=frame))
    return sorted(made, key=lambda region: min(point[::-1] for point in region.polygon))
