"""Bringing out what is too faint to see, as under a translucent marker."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core.arrays import Array

# In levels of 255
_FAINT = 27  # a contrast at which nobody sets writing that is meant to be read
_DIMMED, _MARKED = 84, 90  # more, under a patch that differs from its surroundings by this
CEILINGS = (None, 40, 16)
_LEAST_HEIGHT, _LEAST_WIDTH, _MARGIN = 6, 12, 4
_MOST_EDGES = 0.08  # of its pixels


@dataclass(frozen=True)
class Patch:
    window: tuple[slice, slice]
    mask: Array
    """In the window: the pixels that belong to it."""
    stretched: Array
    """The window at full contrast."""


def _box(height: int, width: int) -> Array:
    return np.ones((height, width), np.uint8)


def _edges(rgb: Array) -> Array:
    steps = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, _box(3, 3))
    return np.asarray(cv2.inRange(steps, (0, 0, 0), (_DIMMED,) * 3) == 0).view(np.uint8)


def _is_marked(around: Array, ground: float, ink: float) -> bool:
    """A marker draws the paper towards the ink, since it hides the difference between them."""
    dark, light = np.percentile(around, (15, 85))
    return bool(light - ground > _MARKED if ink < ground else ground - dark > _MARKED)


def is_faint(rgb: Array, outline: Array) -> bool:
    """JPEG's ringing traces strong writing faintly, and that trace reads too."""
    x, y, width, height = cv2.boundingRect(outline)
    part = rgb[max(y, 0) : y + height, max(x, 0) : x + width]
    mask = np.zeros(part.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, np.rint(outline - (max(x, 0), max(y, 0))).astype(np.int32), [1])
    return bool(mask.any() and _edges(part)[mask > 0].mean() < _MOST_EDGES)


def patches(rgb: Array, ceiling: int | None = None) -> Iterator[Patch]:
    """The places that have faint detail and no strong edge, the smallest first.

    With a `ceiling`, only those that are darker than it. That parts the core of a stroke from its
    soft rim, and strokes that overlap from those that do not.
    """
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _box(3, 3))
    edges = _edges(rgb) if ceiling is None else (grey > ceiling).view(np.uint8)
    calm = 1 - cv2.dilate(edges, _box(3, 3))
    _, areas = cv2.connectedComponents(calm, connectivity=4)
    detail = cv2.morphologyEx((steps > 1) * calm, cv2.MORPH_CLOSE, _box(3, 15)) * calm
    _, labels, stats, _ = cv2.connectedComponentsWithStats(detail, connectivity=4)
    for label in 1 + np.argsort(stats[1:, cv2.CC_STAT_AREA]):
        x, y, width, height, _ = stats[label]
        if height < _LEAST_HEIGHT or width < _LEAST_WIDTH:
            continue
        if ceiling is None and edges[y : y + height, x : x + width].mean() > _MOST_EDGES:
            continue
        left, top = max(x - _MARGIN, 0), max(y - _MARGIN, 0)
        window = np.s_[top : y + height + _MARGIN, left : x + width + _MARGIN]
        own = labels[window] == label
        mask = areas[window] == areas[window][own][0]
        low, high = np.percentile(grey[window][own], (1.5, 98.5))
        if not 2 <= high - low <= _DIMMED:
            continue
        ground = float(np.median(grey[window][mask]))
        ink = low if ground - low > high - ground else high
        reach = 3 * min(height, width)
        around = grey[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
        if (ceiling is None and high - low <= _FAINT) or _is_marked(around, ground, ink):
            levels = np.where(mask, grey[window], ground)
            yield Patch(window, mask, np.interp(levels, (low, high), (0, 255)).astype(np.uint8))


def sheet(found: list[Patch], shape: tuple[int, ...]) -> Array:
    """The patches in their places, dark on white, and nothing else of the picture."""
    made = np.full(shape, 255, np.uint8)
    for patch in reversed(found):
        is_dark = np.median(patch.stretched[patch.mask]) < 128
        made[patch.window][patch.mask] = (~patch.stretched if is_dark else patch.stretched)[
            patch.mask
        ]
    return made
