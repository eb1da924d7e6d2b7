"""Bringing out what is too faint to see, as under a translucent marker."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core.arrays import Array

# In levels of 255
_FAINT = 32  # a contrast at which nobody sets writing that is meant to be read
_DIMMED, _MARKED = 84, 90  # more, under a patch that differs from its surroundings by this
_LEAST_HEIGHT, _LEAST_WIDTH, _MARGIN = 6, 12, 4


@dataclass(frozen=True)
class Patch:
    window: tuple[slice, slice]
    mask: Array
    """In the window: the pixels that belong to it."""
    stretched: Array
    """The window at full contrast."""


def _box(height: int, width: int) -> Array:
    return np.ones((height, width), np.uint8)


def _is_marked(around: Array, ground: float, ink: float) -> bool:
    """A marker draws the paper towards the ink, since it hides the difference between them."""
    dark, light = np.percentile(around, (15, 85))
    return bool(light - ground > _MARKED if ink < ground else ground - dark > _MARKED)


def patches(grey: Array) -> Iterator[Patch]:
    """The places that have faint detail and no strong edge, the smallest first."""
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _box(3, 3))
    calm = 1 - cv2.dilate((steps > _DIMMED).view(np.uint8), _box(3, 3))
    _, areas = cv2.connectedComponents(calm, connectivity=4)
    detail = cv2.morphologyEx((steps > 1) * calm, cv2.MORPH_CLOSE, _box(3, 15)) * calm
    _, labels, stats, _ = cv2.connectedComponentsWithStats(detail, connectivity=4)
    for label in 1 + np.argsort(stats[1:, cv2.CC_STAT_AREA]):
        x, y, width, height, _ = stats[label]
        if height < _LEAST_HEIGHT or width < _LEAST_WIDTH:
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
        around = grey[max(y - height, 0) : y + 2 * height, max(x - height, 0) : x + width + height]
        if high - low <= _FAINT or _is_marked(around, ground, ink):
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
