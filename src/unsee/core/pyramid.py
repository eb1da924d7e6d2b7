"""A picture at every halving of its size, and tilted windows cut from it.

Coordinates are continuous: pixel (0, 0) is the square from (0, 0) to (1, 1).
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core.arrays import Array

LOOK_SIDE = 96
"""Side of the square that a window is resampled to, in pixels."""
MIDDLE = slice(LOOK_SIDE // 4, -LOOK_SIDE // 4)
"""The rows and columns of that square which the verifier's verdict is about."""

_CONTEXT = 1.6  # a window's sides over those of the thing that it frames
_MAX_STRETCH = 2.5  # stretched further, a line of text looks like a barcode


@dataclass(frozen=True)
class Window:
    """A rectangle turned by `angle` radians about its centre."""

    x: float
    y: float
    width: float
    height: float
    angle: float

    @classmethod
    def around(cls, points: Array) -> Window:
        """Frame the points, with some of their surroundings."""
        (x, y), (width, height), degrees = cv2.minAreaRect(points.astype(np.float32))
        width, height = _CONTEXT * width + 2, _CONTEXT * height + 2
        least = max(width, height) / _MAX_STRETCH
        return cls(x, y, max(width, least), max(height, least), math.radians(degrees))

    def to_picture(self) -> Array:
        """The 2×3 map from the window's unit square to the picture."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        axes = np.array([[cos, -sin], [sin, cos]]) * (self.width, self.height)
        return np.column_stack([axes, (self.x, self.y) - axes.sum(axis=1) / 2])


class Pyramid:
    """Level n is the picture at 1/2ⁿ of its size. Levels are made when first asked for."""

    def __init__(self, picture: Array) -> None:
        self._levels = [picture]

    def level(self, index: int) -> Array:
        while len(self._levels) <= index:
            last = self._levels[-1]
            odd_rows, odd_columns = last.shape[0] % 2, last.shape[1] % 2
            if odd_rows or odd_columns:
                last = cv2.copyMakeBorder(last, 0, odd_rows, 0, odd_columns, cv2.BORDER_REPLICATE)
            self._levels.append(
                cv2.resize(last, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            )
        return self._levels[index]

    def cut(self, window: Window, side: int = LOOK_SIDE) -> Array:
        """Resample the window to `side` × `side` without aliasing.

        Beyond the picture it is plain: a repeated edge would draw bars.
        """
        step = math.sqrt(window.width * window.height) / side
        index = max(0, math.floor(math.log2(step / 1.1)))
        fine = side if step < 0.8 else 2 * side
        matrix = window.to_picture() / 2**index
        matrix[:, :2] /= fine
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres
        # Cropping first keeps warpAffine inside its limit of 32,767 pixels a side.
        corners = matrix @ np.array([[0, fine, 0, fine], [0, 0, fine, fine], [1, 1, 1, 1]])
        left, top = np.maximum(corners.min(axis=1) - 2, 0).astype(int)
        right, bottom = np.maximum(corners.max(axis=1) + 3, 0).astype(int)
        source = self.level(index)[top:bottom, left:right]
        if source.size == 0:
            return np.zeros((side, side, *source.shape[2:]), np.uint8)
        matrix[:, 2] -= (left, top)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(
            source, matrix, (fine, fine), flags=flags, borderValue=cv2.mean(source)
        )
        return cv2.resize(cut, (side, side), interpolation=cv2.INTER_AREA)


def levelled(cut: Array) -> Array:
    """Bring a window to a standard brightness and, short of raising mere noise, contrast."""
    mean, spread = (float(value.item()) for value in cv2.meanStdDev(cut))
    gain = 52 / (spread + 6)
    return cv2.addWeighted(cut, gain, cut, 0, 128 - gain * mean)
