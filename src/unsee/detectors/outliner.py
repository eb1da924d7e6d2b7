"""From a rough find to the exact edge of the flat thing that was found: a label, sticker or sign.

A detector's own outline moves with what the secret says, and leaves out a code's quiet zone. The
edge of the thing does neither. The network knows no kind of secret; recipes/outliner trains it.
"""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from unsee.core import networks, polygons, quadrilaterals
from unsee.core.arrays import Array

INPUT, SIDE = "window", 96
_RIM = 18  # of the window, round the rectangle that it frames
_FINE = 3  # times the window's size, at which the edge is traced
_DOUBTFUL = -1  # a logit; what may still be the thing is taken in
_MOST_LOOKS = 4
_SETTLED = 0.05  # of the side: a look that moves the corners by less was well framed
_STRAIGHT = 0.02  # of the side: how far a quadrilateral's edge may stray from its line
_MOST_GROWTH = 2.2  # of the side, over the find's


@cache
def _session() -> networks.Session:
    return networks.session(Path(__file__).with_name("outliner.onnx").read_bytes())


def framing(rectangle: Array) -> Array:
    """The 2×3 map from a window's pixels to the picture's, with the rectangle in its middle."""
    inner = np.array([(_RIM, _RIM), (SIDE - _RIM, _RIM), (SIDE - _RIM, SIDE - _RIM)]) - 0.5
    return cv2.getAffineTransform(inner.astype(np.float32), rectangle[:3].astype(np.float32))


def _mapped(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def window(rgb: Array, matrix: Array) -> Array:
    """SIDE×SIDE×3. Beyond the picture it is grey."""
    times = min(math.ceil(np.linalg.norm(matrix[:, :2], axis=0).max() - 0.2), 6) or 1
    ends = _mapped(np.array([(-1, -1), (SIDE, -1), (SIDE, SIDE), (-1, SIDE)]), matrix)
    # Cropping first keeps warpAffine inside its limit of 32,767 pixels a side.
    left, top = start = (ends.min(0) - 2).clip(0, np.subtract(rgb.shape[1::-1], 1)).astype(int)
    right, bottom = np.maximum(ends.max(0) + 3, start + 1).astype(int)
    origin = _mapped(np.full(2, 0.5 / times - 0.5), matrix) - start
    fine = cv2.warpAffine(
        rgb[top:bottom, left:right],
        np.column_stack([matrix[:, :2] / times, origin]),
        (SIDE * times, SIDE * times),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=[128] * 3,
    )
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _logits(seen: Array, turns: int) -> Array:
    """The mean over so many views, each a quarter turn further."""
    views = np.stack([np.rot90(seen, turn) for turn in range(turns)])
    [maps] = _session().run(None, {INPUT: views})
    return np.asarray(np.mean([np.rot90(one, -turn) for turn, one in enumerate(maps)], 0))


def _straightened(border: Array) -> Array:
    """Lines through the middles of four sides, if the border has them, or else a rectangle."""
    rough, starts, directions = quadrilaterals.enclosing(border), [], []
    for start, end in zip(rough, np.roll(rough, -1, 0), strict=True):
        along = (border - start) @ (end - start) / np.sum((end - start) ** 2)
        off = np.linalg.norm(border - start - along[:, None] * (end - start), axis=1)
        own = border[(np.abs(along - 0.5) < 0.4) & (off < 0.15 * quadrilaterals.spans(rough))]
        if len(own) < 8:
            return quadrilaterals.rectangle(border)
        line = cv2.fitLine(own.astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01).ravel()
        directions.append(line[:2])
        starts.append(line[2:])
    with np.errstate(all="ignore"):
        fitted = quadrilaterals.meeting(np.array(starts), np.array(directions))
    if np.isfinite(fitted).all() and quadrilaterals.is_sound(fitted):
        loose = quadrilaterals.grown(fitted, _STRAIGHT * float(quadrilaterals.spans(fitted)))
        if polygons.share_inside(polygons.hull(border), loose.astype(np.float32)) > 0.999:
            return fitted
    return (
        rough if quadrilaterals.spans(rough) < _plain(border) else quadrilaterals.rectangle(border)
    )


def _plain(border: Array) -> float:
    """The side below which a slanted outline saves enough to be preferred to a rectangle."""
    return 0.97 * float(quadrilaterals.spans(quadrilaterals.rectangle(border)))


def _look(rgb: Array, around: Array, turns: int) -> Array | None:
    matrix = framing(quadrilaterals.rectangle(around))
    logits = cv2.resize(_logits(window(rgb, matrix), turns), None, fx=_FINE, fy=_FINE)
    inside = (logits > _DOUBTFUL).view(np.uint8)
    parts = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    border = max(parts, key=cv2.contourArea, default=None)
    if border is None or cv2.contourArea(border) < 0.04 * inside.size:
        return None
    # A border runs through the middles of the outermost pixels.
    corners = quadrilaterals.grown(_straightened(border.reshape(-1, 2).astype(float)), 0.5)
    return quadrilaterals.enclosing(_mapped((corners + 0.5) / _FINE - 0.5, matrix))


def outlined(rgb: Array, find: Array) -> Array | None:
    """4×2 corners, from a convex outline in an H×W×3 uint8 picture. None if nothing is there.

    Each look frames what the last one saw, so that the answer forgets the find that it began from.
    """
    around = quadrilaterals.rectangle(find)
    most = _MOST_GROWTH * quadrilaterals.spans(around)
    for _ in range(_MOST_LOOKS):
        seen = _look(rgb, around, 1)
        if seen is None or (side := quadrilaterals.spans(seen)) > most:
            return None
        last, around = around, quadrilaterals.rectangle(seen)
        if np.linalg.norm(last[:, None] - around, axis=2).min(1).max() < _SETTLED * side:
            break
    return _look(rgb, around, 4)
