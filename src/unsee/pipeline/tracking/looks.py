"""How a thing looked in one frame, for telling whether a region of another frame shows it too."""

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window

_SIDE, _AROUND, _ZOOMS = 32, 56, (1, 0.9, 1.1)
_SLACK = 8  # pixels by which the outline of the same writing may differ


def _patch(grey: Pyramid, outline: Array, sides: Array, side: int) -> Array:
    (x, y), (width, height) = polygons.centre(outline).tolist(), sides.tolist()
    return cv2.blur(grey.cut(Window(x, y, width, height, 0), side), (2, 2))


class Thing:
    """Of an outline's middle, since its margin shows the background."""

    def __init__(self, grey: Pyramid, outline: Array) -> None:
        self._sides = 0.6 * np.ptp(outline, axis=0) + 1
        self._patch = _patch(grey, outline, self._sides, _SIDE)
        # What a match loses by falling between pixels, which is much for a code
        shifted = self._patch[1:, 1:], self._patch[:-1, :-1]
        self._loss = (1 - float(cv2.matchTemplate(*shifted, cv2.TM_CCOEFF_NORMED)[0, 0])) / 4

    def likeness(self, grey: Pyramid, outline: Array, enough: float = 1) -> float:
        """A correlation with what lies about the middle of this outline."""
        best = -1.0
        for zoom in _ZOOMS:
            around = _patch(grey, outline, self._sides * zoom * _AROUND / _SIDE, _AROUND)
            scores = cv2.matchTemplate(around, self._patch, cv2.TM_CCOEFF_NORMED)
            if (best := max(best, float(scores.max()) + self._loss)) >= enough:
                break
        return best


def _cut(grey: Pyramid, outline: Array, border: int) -> Array:
    x, y, width, height = cv2.boundingRect(outline)
    middle, size = (
        (x + (width - 1) / 2, y + (height - 1) / 2),
        (width + 2 * border, height + 2 * border),
    )
    return cv2.blur(cv2.getRectSubPix(grey.level(0), size, middle), (2, 2))


class Writing:
    """One changed character makes it another, so it is judged by its worst part."""

    def __init__(self, grey: Pyramid, outline: Array) -> None:
        self._patch = _cut(grey, outline, 0)

    def likeness(self, grey: Pyramid, outline: Array, enough: float = 1) -> float:
        (height, width), around = self._patch.shape, _cut(grey, outline, _SLACK)
        spare = np.subtract(around.shape, self._patch.shape)
        if spare.min() < 0 or spare.max() > 4 * _SLACK:
            return -1
        x, y = cv2.minMaxLoc(cv2.matchTemplate(around, self._patch, cv2.TM_SQDIFF))[2]
        apart = cv2.absdiff(around[y : y + height, x : x + width], self._patch)
        cell = max(min(height, width) // 4, 2)
        return 1 - float(cv2.blur(apart, (cell, cell)).max()) / (float(np.ptp(self._patch)) + 1)


Look = Thing | Writing
