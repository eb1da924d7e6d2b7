"""YuNet (Wu, Peng and Yu, 2023) on a picture of any size. It knows faces of 10 to 300 px."""

import re
from functools import cache

import cv2
import numpy as np
import onnxruntime

from unsee.arrays import Array
from unsee.filters import networks
from unsee.filters.faces import model

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{part}_{stride}" for stride in _STRIDES for part in ("cls", "obj", "bbox")]


def _for_any_size(graph: bytes) -> bytes:
    """The file declares 640×640, though no layer needs that.

    The declarations end the file. Giving each size an unused protobuf field number makes it
    unknown. The bytes are fixed by their hash, so this cannot meet another layout.
    """
    start = graph.rindex(b"\n\x05input\x12")
    return graph[:start] + re.sub(rb"(\n[\x02\x03])\x08", rb"\1 ", graph[start:])


@cache
def session() -> onnxruntime.InferenceSession:
    return networks.session(_for_any_size(model.graph()))


def boxes(rgb: Array, floor: float) -> Array:
    """N×5: left, top, right, bottom and score of every answer above the floor, repeats and all."""
    height, width = (-(-side // 32) * 32 for side in rgb.shape[:2])
    batch = np.zeros((1, 3, height, width), np.float32)
    for plane, samples in zip(batch[0, ::-1], cv2.split(rgb), strict=True):
        plane[: rgb.shape[0], : rgb.shape[1]] = samples
    outputs, found = session().run(_OUTPUTS, {"input": batch}), []
    for index, stride in enumerate(_STRIDES):
        classes, objects, shapes = (output[0] for output in outputs[3 * index : 3 * index + 3])
        squares = (classes * objects)[:, 0]
        cells = np.flatnonzero(squares > floor**2)
        places = np.column_stack(np.divmod(cells, width // stride)[::-1])
        centres, halves = places + shapes[cells, :2], np.exp(shapes[cells, 2:]) / 2
        corners = np.hstack([centres - halves, centres + halves]) * stride
        found.append(np.column_stack([corners, np.sqrt(squares[cells])]))
    return np.concatenate(found)
