"""The paper's attack on a secret's place: sliding the true secret over the output."""

import cv2

from unsee.core.arrays import Array
from unsee.data.boxes import bounds

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


def is_hit(truth: Box, left: float, top: float) -> bool:
    """Whether a box of the true size, put there, overlaps by more than half of their union."""
    width, height = truth[2] - truth[0], truth[3] - truth[1]
    shared = max(width - abs(left - truth[0]), 0) * max(height - abs(top - truth[1]), 0)
    return shared > (2 * width * height - shared) / 2


def is_found(original: Array, output: Array, outline: Array) -> bool:
    left, top, right, bottom = box = bounds(outline, original.shape[1::-1])
    likeness = cv2.matchTemplate(output, original[top:bottom, left:right], cv2.TM_CCOEFF_NORMED)
    return is_hit(box, *cv2.minMaxLoc(likeness)[3])
