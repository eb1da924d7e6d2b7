"""Upright boxes: N×4 integers, left, top, right and bottom. The last two lie just outside.

A taught filter covers boxes, not outlines, since a box says the least about what was in it.
"""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.regions import Region, corners

Size = tuple[int, int]
"""Width and height."""
LEAST_SIDE = 3  # a region needs an area between the centres of its corner pixels


def of(rows: Iterable[Iterable[float]] = ()) -> Array:
    return np.array([list(row) for row in rows], int).reshape(-1, 4)


def sides(boxes: Array) -> Array:
    """N×2: widths and heights."""
    lengths: Array = boxes[..., 2:] - boxes[..., :2]
    return lengths


def spans(boxes: Array) -> Array:
    """The sides of squares of the same areas."""
    lengths: Array = np.sqrt(sides(boxes).prod(-1))
    return lengths


def borders(scores: Array, floor: float) -> Sequence[Array]:
    """Of each connected part of a map that is above the floor."""
    inside = (scores > floor).view(np.uint8)
    return cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def peaks(scores: Array, parts: Sequence[Array]) -> tuple[Array, Array]:
    """The box of each part that `borders` gives, and the highest in it."""
    found = of((x, y, x + w, y + h) for x, y, w, h in map(cv2.boundingRect, parts))
    return found, np.array([scores[t:b, left:r].max() for left, t, r, b in found])


def gaps(boxes: Array) -> Array:
    """N×N: the rows or columns between two boxes. Negative if they overlap; huge for itself."""
    apart = np.maximum(boxes[:, None, :2] - boxes[:, 2:], boxes[:, :2] - boxes[:, None, 2:]).max(2)
    np.fill_diagonal(apart, 2**30)
    return np.asarray(apart)


def meet(first: Array, second: Array) -> bool:
    return bool((first[:2] < second[2:]).all() and (second[:2] < first[2:]).all())


def merged(boxes: Array) -> Array:
    """Those that touch become one."""
    kept: list[list[int]] = []
    for x, y, u, v in boxes.tolist():
        while met := [k for k in kept if k[0] <= u and k[1] <= v and x <= k[2] and y <= k[3]]:
            kept = [box for box in kept if box not in met]
            lefts, tops, rights, bottoms = zip((x, y, u, v), *met, strict=True)
            x, y, u, v = min(lefts), min(tops), max(rights), max(bottoms)
        kept.append([x, y, u, v])
    return of(kept)


def scaled(boxes: Array, given: Size, wanted: Size) -> Array:
    """Into a picture of another size, rounded outward."""
    exact = boxes * np.tile(wanted, 2) / np.tile(given, 2)
    return np.hstack([np.floor(exact[:, :2]), np.ceil(exact[:, 2:])]).astype(int)


def grown(boxes: Array, reach: Array | int, size: Size) -> Array:
    """Moved outward by `reach`, which is N×1, N×4 or one number, within the picture."""
    moved = (boxes + np.multiply(reach, (-1, -1, 1, 1))).clip(0, np.tile(size, 2)).astype(int)
    moved[:, 2:] = np.minimum(np.maximum(moved[:, 2:], moved[:, :2] + LEAST_SIDE), size)
    moved[:, :2] = np.minimum(moved[:, :2], moved[:, 2:] - LEAST_SIDE).clip(0)
    return np.asarray(moved)


def mask(boxes: Array, size: Size) -> Array:
    """H×W bool."""
    covered = np.zeros(size[::-1], bool)
    for left, top, right, bottom in boxes.clip(0):
        covered[top:bottom, left:right] = True
    return covered


def as_regions(boxes: Array, kind: str, frame: int) -> list[Region]:
    """In reading order."""
    rows = sorted((boxes - (0, 0, 1, 1)).tolist(), key=lambda box: box[1::-1])
    return [Region(kind, ((x, y), (u, y), (u, v), (x, v)), frame=frame) for x, y, u, v in rows]


def around(regions: Iterable[Region]) -> Array:
    return of((*points.min(0), *points.max(0) + 1) for points in map(corners, regions))
