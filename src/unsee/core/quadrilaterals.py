"""Convex quadrilaterals: N×4×2 floats, clockwise on the screen. Pixel (0, 0) has its middle at 0.

They hug a flat thing that is seen at a slant, round which an upright box wastes half of its area.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from unsee.core import boxes, polygons
from unsee.core.arrays import Array
from unsee.core.boxes import Size
from unsee.core.regions import Region

_LEAST_SINE = 0.25  # of a corner; at a sharper one, moved edges would meet far away


def of(outlines: Iterable[Array] = ()) -> Array:
    return np.array(list(outlines), float).reshape(-1, 4, 2)


def _cross(one: Array, other: Array) -> Array:
    return np.asarray(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0])


def _edges(corners: Array) -> Array:
    return np.asarray(np.roll(corners, -1, -2) - corners)


def spans(shapes: Array) -> Array:
    """The sides of squares of the same areas."""
    return np.asarray(np.sqrt(np.abs(_cross(shapes, _edges(shapes)).sum(-1)) / 2))


def is_convex(corners: Array) -> bool:
    """And clockwise."""
    edges = _edges(corners)
    return bool((_cross(edges, np.roll(edges, -1, 0)) > 0).all())


def is_sound(corners: Array) -> bool:
    """Whether it is convex, and no corner is very sharp or nearly flat."""
    edges = _edges(corners)
    lengths = np.linalg.norm(edges, axis=1)
    turns = _cross(edges, np.roll(edges, -1, 0))
    return bool(
        lengths.min() >= 1 and (turns >= _LEAST_SINE * lengths * np.roll(lengths, -1)).all()
    )


def rectangle(points: Array) -> Array:
    """4×2: the least one round the points."""
    centre, sides, degrees = cv2.minAreaRect(points.astype(np.float32))
    return polygons.hull(cv2.boxPoints((centre, np.maximum(sides, 2).tolist(), degrees)))


def enclosing(points: Array) -> Array:
    """4×2: a small one round the points."""
    outline, least = polygons.hull(points), rectangle(points)
    if len(outline) > 4:
        outline = polygons.hull(cv2.approxPolyN(outline, 4).reshape(-1, 2))
    is_better = len(outline) == 4 and is_sound(outline) and spans(outline) <= 1.001 * spans(least)
    return outline if is_better else least


def meeting(starts: Array, directions: Array) -> Array:
    """The corners at which each of four lines meets the one before it."""
    before, along = np.roll(starts, 1, -2), np.roll(directions, 1, -2)
    steps = _cross(before - starts, along) / _cross(directions, along)
    return np.asarray(starts + steps[..., None] * directions)


def grown(shapes: Array, reach: Array | float) -> Array:
    """Edges moved outward. `reach` is N×1×1, or N×4×2 for each end of each edge, or one number."""
    edges = _edges(shapes)
    outward = edges[..., ::-1] * (1, -1) / np.linalg.norm(edges, axis=-1, keepdims=True)
    reaches = np.broadcast_to(reach, shapes.shape)
    starts = shapes + outward * reaches[..., :1]
    return meeting(starts, edges + outward * np.diff(reaches))


def bounds(shapes: Array, size: Size) -> Array:
    """The upright boxes round them, within the picture."""
    ends = np.hstack([np.floor(shapes.min(1) + 0.5), np.ceil(shapes.max(1) + 0.5)])
    return boxes.grown(ends, 0, size)


def scaled(shapes: Array, given: Size, wanted: Size) -> Array:
    """Into a picture of another size."""
    return np.asarray((shapes + 0.5) * np.divide(wanted, given) - 0.5)


def as_regions(shapes: Array, kind: str, frame: int) -> list[Region]:
    """In reading order."""
    rows = sorted(shapes.round(2).tolist(), key=lambda corners: min(p[::-1] for p in corners))
    return [Region(kind, corners, frame=frame) for corners in rows]


def around(regions: Iterable[Region]) -> Array:
    return of(enclosing(np.array(region.polygon)) for region in regions)
