"""Where a line of writing lies. Pixel (0, 0) is the square from (0, 0) to (1, 1)."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from unsee.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Box:
    centre: Array
    length: float
    height: float
    angle: float
    """Of the writing's direction, in radians, clockwise from the picture's rows."""
    score: float
    core: Array
    """The border of what the detector marked: a band along the middle of the line."""
    reach: float
    """How far the line goes beyond its core."""
    is_mirrored: bool = False

    @cached_property
    def axes(self) -> Array:
        """Unit vectors: along the writing, and down it."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([(cos, sin), (sin, -cos) if self.is_mirrored else (-sin, cos)])

    @cached_property
    def outline(self) -> Array:
        return self.part(-self.length / 2, self.length / 2, -self.height / 2, self.height / 2)

    @property
    def is_long(self) -> bool:
        """Enough for its shape to tell its direction."""
        return self.length > 1.6 * self.height

    def part(self, start: float, end: float, top: float, bottom: float) -> Array:
        """The corners of a rectangle that is given along the axes, from the centre."""
        corners = np.array([(start, top), (end, top), (end, bottom), (start, bottom)])
        return np.asarray(self.centre + corners @ self.axes, np.float32)

    def local(self, points: Array) -> Array:
        return np.asarray((points - self.centre) @ self.axes.T)

    def towards(self, angle: float, *, is_mirrored: bool = False) -> "Box":
        """The same writing, taken to run in this direction."""
        turned = replace(self, angle=angle, is_mirrored=is_mirrored)
        points = turned.local(self.core)
        low, high = points.min(axis=0), points.max(axis=0)
        length, height = high - low + 2 * self.reach
        centre = self.centre + (low + high) / 2 @ turned.axes
        return replace(turned, centre=centre, length=float(length), height=float(height))

    def moved(self, shift: Array) -> "Box":
        return replace(self, centre=self.centre + shift, core=self.core + shift)


def off_axis(first: float | Array, second: float | Array) -> Array:
    """The angle between two lines, whichever way each runs: from 0 to a quarter turn."""
    return np.asarray(np.abs((np.subtract(first, second) + math.pi / 2) % math.pi - math.pi / 2))


def _on_paper(rgb: Array) -> Array:
    """With a border of its paper, two pixels wide. Repeating the edge would smear the ink there."""
    shades = rgb[:: len(rgb) // 32 + 1, :: rgb.shape[1] // 128 + 1].mean(axis=2)
    commonest = 16 * np.bincount(shades.ravel().astype(int) // 16).argmax() + 8
    without_ink = cv2.MORPH_CLOSE if commonest > shades.mean() else cv2.MORPH_OPEN
    stroke = np.ones((min(max(min(rgb.shape[:2]) // 3, 5), 21) | 1,) * 2, np.uint8)
    paper = cv2.morphologyEx(rgb, without_ink, stroke)
    paper = cv2.copyMakeBorder(paper, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    paper[2:-2, 2:-2] = rgb
    return paper


def straightened(
    rgb: Array, corner: Array, axes: Array, steps: tuple[float, float], size: tuple[int, int]
) -> Array:
    """A view from `corner` along the axes, whose pixels are `steps` of the picture's apart."""
    spans = axes * np.multiply(steps, size)[:, None]
    corners = corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ spans
    start = np.clip(corners.min(axis=0) - 2, 0, np.subtract(rgb.shape[1::-1], 1)).astype(int)
    end = np.maximum(corners.max(axis=0) + 3, start + 1).astype(int)
    source = rgb[start[1] : end[1], start[0] : end[0]]
    if (corners < 0).any() or (corners > rgb.shape[1::-1]).any():
        source, start = _on_paper(source), start - 2
    matrix = np.column_stack([(axes * np.array(steps)[:, None]).T, corner - start])
    while min(steps) > 1.4 and min(source.shape[:2]) > 1:
        source = cv2.resize(source, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        matrix, steps = matrix / 2, (steps[0] / 2, steps[1] / 2)
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if min(steps) < 0.9 else cv2.INTER_LINEAR)
    return cv2.warpAffine(source, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
