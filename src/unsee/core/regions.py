"""A place to cover, and the pixels that it stands for."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError

_FURTHEST = 10**8  # beyond any picture, and within OpenCV's integers
_MOST_CORNERS = 1000


@dataclass(frozen=True)
class Region:
    """A polygon in one frame or page of a picture.

    Corners are (x, y) pixels of the upright picture, counted from its top left. The region is
    the pixels inside the polygon and on its border. Found regions include their safety margin.
    """

    kind: str
    """What it is, such as "code" or "face". That chooses its default fill."""
    polygon: tuple[tuple[float, float], ...]
    """Its corners, in order round the outline."""
    frame: int = field(default=0, kw_only=True)
    """The frame or page, counted from 0."""

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str):
            raise UnseeError("a region's kind must be text")
        if isinstance(self.frame, bool) or not isinstance(self.frame, Integral) or self.frame < 0:
            raise UnseeError("a region's frame must be a whole number, from 0")
        object.__setattr__(self, "frame", int(self.frame))
        object.__setattr__(self, "polygon", _checked(self.polygon))


def _coordinate(value: object) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not abs(number) < _FURTHEST:
        raise ValueError(value)
    return int(number) if number.is_integer() else number


def _checked(polygon: Iterable[Iterable[object]]) -> tuple[tuple[float, float], ...]:
    try:
        points = tuple((_coordinate(x), _coordinate(y)) for x, y in polygon)
    except (TypeError, ValueError, OverflowError):
        raise UnseeError("a region's polygon must be a list of [x, y] pixel positions") from None
    if not 3 <= len(points) <= _MOST_CORNERS:
        raise UnseeError(f"a region's polygon needs from 3 to {_MOST_CORNERS} corners")
    starts = np.array(points, np.float64)
    if cv2.contourArea(cv2.convexHull(starts.round().astype(np.int32))) <= 1:
        raise UnseeError("a region's polygon has no area; its corners are counted in pixels")
    # A box typed as top left, top right, bottom left, bottom right would be only half covered.
    along, offsets = np.roll(starts, -1, axis=0) - starts, starts - starts[:, None]
    sides = np.sign(along[:, None, 0] * offsets[..., 1] - along[:, None, 1] * offsets[..., 0])
    straddles = sides * np.roll(sides, -1, axis=1) < 0
    if (straddles & straddles.T).any():
        raise UnseeError("a region's edges cross: list its corners in order round the outline")
    return points


def _marked(region: Region, name: str, value: str) -> Region:
    object.__setattr__(region := copy.copy(region), name, value)
    return region


def credited(region: Region, kind: str) -> Region:
    """An equal region, known to be a built-in kind's find and not just to have its label.

    That is no field, so a region that a user makes, or takes apart, never has it.
    """
    return _marked(region, "_finder", kind)


def finder(region: Region) -> str:
    """The name of the kind that it is credited to, if any."""
    return str(getattr(region, "_finder", ""))


def with_fill(region: Region, fill: str) -> Region:
    """An equal region that has a fill of its own, by name. That is no field either."""
    return _marked(region, "_fill", fill)


def own_fill(region: Region) -> str:
    return str(getattr(region, "_fill", ""))


def moved(region: Region, polygon: Array, frame: int) -> Region:
    """The same find, elsewhere or in other units."""
    made = Region(region.kind, polygon.tolist(), frame=frame)
    vars(made).update(vars(region) | vars(made))
    return made


def corners(region: Region) -> Array:
    return np.array(region.polygon).round().astype(np.int32)


def is_inside(region: Region, size: tuple[int, int]) -> bool:
    """Whether it has a pixel in a picture of this width and height."""
    points = corners(region)
    has_corner_inside = ((points >= 0) & (points < size)).all(axis=1).any()
    return bool(has_corner_inside or mask([region], *size[::-1]).any())


def mask(regions: Iterable[Region], height: int, width: int) -> Array:
    """H×W uint8: 1 in the regions and 0 elsewhere."""
    covered = np.zeros((height, width), np.uint8)
    for region in regions:  # one by one, since overlaps cancel in a single call
        cv2.fillPoly(covered, [corners(region)], [1])
    return covered
