"""Colour under transparent pixels. A viewer shows none of it, and dropping the alpha shows all."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.core.canvas import Canvas

_LEAST_PIXELS = 12
_RINGING, _SPREAD = 12, 8  # the levels and pixels by which lossy coding disturbs its surroundings


def find(canvas: Canvas, frame: int, *, is_lossy: bool) -> Iterator[Finding]:
    """One flat colour tells nothing, nor does a fringe that an editor spread from what is shown."""
    if not canvas.has_alpha or not (clear := canvas.upright[..., -1] == 0).any():
        return
    side = 2 * (_SPREAD if is_lossy else 2) + 1
    inside = cv2.erode(np.ascontiguousarray(clear, np.uint8), np.ones((side, side), np.uint8)) > 0
    colour = canvas.rgb() if is_lossy else canvas.upright[..., :-1]
    varied = np.zeros_like(inside)
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        low, high = np.minimum(colour[here], colour[there]), np.maximum(colour[here], colour[there])
        varied[here] |= (high - low > _RINGING * is_lossy).any(axis=2)
    if np.count_nonzero(varied := varied & inside) >= _LEAST_PIXELS:
        box = cv2.boundingRect(varied.view(np.uint8))
        yield Finding(findings.TRANSPARENT, frame=frame, polygon=findings.rectangle(*box))
