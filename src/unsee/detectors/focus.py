"""Searching only part of a frame, as video does, with the rest still in view as context."""

from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core import boxes, polygons
from unsee.core.arrays import Array

_NEW = 0.12
_CALL = 6000  # pixels that a network gets through in the time that a call takes


@dataclass(frozen=True, eq=False)
class Focus:
    windows: Array
    """Boxes in the frame's pixels."""
    known: list[Array]
    """Outlines of what is covered already."""

    def parts(self, scale: float, context: int, shape: tuple[int, ...]) -> Array:
        """Boxes that hold the windows, in a view of this scale and shape. Or all of it."""
        height, width = shape[:2]
        grown = self.windows * scale + np.multiply(context, (-1, -1, 1, 1))
        steps = np.hstack([np.floor(grown[:, :2] / 8), np.ceil(grown[:, 2:] / 8)]).astype(int) * 8
        parts = boxes.merged(steps.clip(0, (width, height, width, height)))
        cost = ((boxes.sides(parts) + 16).prod(axis=1) + _CALL).sum()
        return parts if cost < width * height else boxes.of([(0, 0, width, height)])

    def on_known(self) -> "Focus":
        corners = [(*outline.min(axis=0), *outline.max(axis=0)) for outline in self.known]
        return Focus(np.rint(corners).astype(int), [])

    def holds(self, outline: Array) -> bool:
        """Whether enough of it has changed for it to be something new."""
        x, y, width, height = cv2.boundingRect(outline)
        starts = np.maximum(self.windows[:, :2], (x, y))
        ends = np.minimum(self.windows[:, 2:], (x + width, y + height))
        return bool(np.maximum(ends - starts, 0).prod(axis=1).sum() > _NEW * width * height)

    def wants(self, outline: Array) -> bool:
        return self.holds(outline) and all(
            polygons.share_inside(outline, one) < 0.95 for one in self.known
        )
