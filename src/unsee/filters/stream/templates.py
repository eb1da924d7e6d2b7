"""Finding a patch of one frame again in another."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters.codes.pyramid import Pyramid

_MOST_PIXELS = 4000
_LEAST_SIDE = 3


@dataclass(frozen=True, eq=False)
class Match:
    outline: Array
    score: float
    """A correlation, lowered if the brightness differs."""


def _padded(grey: Array, start: Array, end: Array) -> Array:
    size = np.array(grey.shape[::-1])
    low = np.clip(start, 0, size - 1)
    high = np.clip(end, low + 1, size)
    (left, top), (right, bottom) = np.maximum(low - start, 0), np.maximum(end - high, 0)
    part = grey[low[1] : high[1], low[0] : high[0]]
    return cv2.copyMakeBorder(part, top, bottom, left, right, cv2.BORDER_REPLICATE)


def _peak(scores: Array, x: int, y: int) -> Array:
    """Between pixels, from a parabola along each axis."""
    place = np.array([x, y], float)
    for axis, (line, at) in enumerate(((scores[y], x), (scores[:, x], y))):
        if 0 < at < len(line) - 1 and (bend := line[at - 1] + line[at + 1] - 2 * line[at]) < 0:
            place[axis] += (line[at - 1] - line[at + 1]) / (2 * bend)
    return place


class Template:
    def __init__(self, frame: Pyramid, outline: Array, context: float) -> None:
        """What lies in the outline's box, and this share of its shorter side round it."""
        self.outline, size = outline, frame.level(0).shape[::-1]
        low, high = np.clip([outline.min(axis=0), outline.max(axis=0)], 0, size)
        border = context * (high - low).min()
        sides = np.maximum(high - low + 2 * border, 1)
        by_area = math.ceil(math.log2(sides.prod() / _MOST_PIXELS) / 2)
        self._level = max(min(by_area, int(math.log2(sides.min() / 10))), 0)
        corners = np.clip([low - border, high + border], 0, size) / 2**self._level
        self._start, (right, bottom) = corners.round().astype(int)
        self._patch = frame.level(self._level)[
            self._start[1] : bottom, self._start[0] : right
        ].copy()

    def sought(self, frame: Pyramid, expected: Array, reach: float) -> Match | None:
        """The best place within reach of an outline. None if too little is in view to tell."""
        grey, step = frame.level(self._level), 2**self._level
        start = self._start + np.rint((expected[0] - self.outline[0]) / step).astype(int)
        first = np.maximum(-start, 0)
        last = np.minimum(self._patch.shape[::-1], grey.shape[::-1] - start)
        if (last - first).min() < _LEAST_SIDE:
            return None
        patch = self._patch[first[1] : last[1], first[0] : last[0]]
        if (spread := float(cv2.meanStdDev(patch)[1].item())) < 2:
            return None
        radius = math.ceil(reach / step) + 1
        around = _padded(grey, start + first - radius, start + last + radius)
        scores = cv2.matchTemplate(around, patch, cv2.TM_CCOEFF_NORMED)
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if scores[radius, radius] > score - 0.01:  # bars match all along themselves
            x = y = radius
        found = around[y : y + patch.shape[0], x : x + patch.shape[1]]
        score -= max(abs(cv2.mean(found)[0] - cv2.mean(patch)[0]) / (spread + 10) - 0.3, 0)
        shift = (
            start
            - self._start
            + np.clip(_peak(scores, x, y), (x - 0.5, y - 0.5), (x + 0.5, y + 0.5))
            - radius
        ) * step
        return Match((self.outline + shift).astype(np.float32), score)
