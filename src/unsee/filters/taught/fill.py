"""A learned fill. Like every fill, it is handed its surroundings with the holes already blanked."""

import math

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters import networks
from unsee.filters.canvas import Canvas

GRAPH, INPUT = "fill.onnx", "window"
SIDE = 32
"""Of the network's window. A hole over half as long is shrunk to that."""
CHANNELS = 5


def frame(box: Array) -> tuple[int, int, int]:
    """The left, top and side of the square that is seen round a box."""
    left, top, right, bottom = box.tolist()
    side = max(SIDE, 2 * (right - left), 2 * (bottom - top))
    return (left + right - side) // 2, (top + bottom - side) // 2, side


def window(rgb: Array, holes: Array, box: Array) -> Array:
    """SIDE×SIDE×5 float32: colours from -1 to 1, where they are known, and the picture."""
    left, top, side = frame(box)
    part = np.s_[max(top, 0) : top + side, max(left, 0) : left + side]
    known = ~holes[part][..., None]
    layers = np.concatenate([rgb[part] * known, *[np.uint8(255) * known] * 2], 2, dtype=np.uint8)
    layers[..., 4] = 255
    step = max(side // (4 * SIDE), 1)  # a huge square of mostly padding would cost memory
    layers, (y, x) = layers[::step, ::step], (max(-top, 0) // step, max(-left, 0) // step)
    square = np.zeros((math.ceil(side / step) + 1,) * 2 + (CHANNELS,), np.float32)
    square[y : y + layers.shape[0], x : x + layers.shape[1]] = layers / np.float32(255)
    square[..., :3] = 2 * square[..., :3] - square[..., 3:4]
    if side == SIDE:
        return square[:-1, :-1]
    shrunk = [
        cv2.resize(square[:-1, :-1, some], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        for some in (slice(3), slice(3, None))  # OpenCV shrinks at most four channels
    ]
    return np.dstack(shrunk)


class LearnedFill:
    """Safe to call from several threads at once."""

    def __init__(self, graph: bytes) -> None:
        self._session = networks.session(graph)
        self._drawn(np.zeros((SIDE, SIDE, CHANNELS), np.float32))

    def _drawn(self, seen: Array) -> Array:
        [drawn] = self._session.run(None, {INPUT: seen[None]})
        if drawn.shape != (1, SIDE, SIDE, 3) or not np.isfinite(drawn).all():
            raise UnseeError("the filter's fill does not give a picture")
        return np.asarray(np.rint((drawn[0].clip(-1, 1) + 1) * 127.5), np.uint8)

    @staticmethod
    def reach(width: int, height: int) -> int:
        return max(SIDE // 2, width, height)

    def __call__(self, patch: Canvas, holes: Array, box: Array) -> Array:
        left, top, side = frame(box)
        zoom = SIDE / side
        shift = (np.array([-left, -top]) + 0.5) * zoom - 0.5
        rgb = cv2.warpAffine(
            self._drawn(window(patch.rgb(), holes, box)),
            np.column_stack([np.eye(2) * zoom, shift]),
            holes.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        painted = Canvas(np.empty_like(patch.stored), patch.colours)
        painted.paint(rgb)
        return painted.stored
