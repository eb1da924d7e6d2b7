"""A learned fill. Like every fill, it is handed its surroundings with the holes already blanked."""

import cv2
import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.fills import Fill
from unsee.fills.inpaint import surfaces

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
    step = max(side // (2 * SIDE), 1)
    part = np.s_[max(top, 0) : top + side : step, max(left, 0) : left + side : step]
    known, y, x = ~holes[part], max(-top, 0) // step, max(-left, 0) // step
    square: Array = np.zeros((side // step + 2, side // step + 2, CHANNELS), np.uint8)
    inside = square[y : y + known.shape[0], x : x + known.shape[1]]
    inside[..., :3], inside[..., 3:] = rgb[part], 255
    inside[~known] = (0, 0, 0, 0, 255)
    square = square[: side // step, : side // step]
    if side > SIDE:
        square = cv2.resize(square, (2 * SIDE, 2 * SIDE), interpolation=cv2.INTER_LINEAR)
        square = cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
    layers = square / np.float32(255)
    layers[..., :3] = 2 * layers[..., :3] - layers[..., 3:4]
    return layers


class _Painter:
    """Safe to call from several threads at once."""

    def __init__(self, graph: bytes) -> None:
        self._session = networks.session(graph)
        self._drawn(np.zeros((SIDE, SIDE, CHANNELS), np.float32))

    def _drawn(self, seen: Array) -> Array:
        [drawn] = self._session.run(None, {INPUT: seen[None]})
        if drawn.shape != (1, SIDE, SIDE, 3) or not np.isfinite(drawn).all():
            raise UnseeError("the filter's fill does not give a picture")
        return np.asarray(np.rint((drawn[0].clip(-1, 1) + 1) * 127.5), np.uint8)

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
        if patch.has_alpha:  # an opaque decoy on a clear ground would be known for one
            painted.stored[..., -1] = patch.fitted(surfaces.surface(patch, holes))[..., -1]
        return painted.stored


def fill(graph: bytes) -> Fill:
    return Fill(_Painter(graph), lambda width, height: max(SIDE // 2, width, height))
