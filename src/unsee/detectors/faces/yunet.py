"""YuNet (Wu, Peng and Yu, 2023) on a picture of any size. It knows faces of 10 to 300 px."""

from functools import cache

import cv2
import numpy as np
import onnxruntime

from unsee.core import graphs, networks
from unsee.core.arrays import Array
from unsee.detectors.faces import model

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{part}_{stride}" for stride in _STRIDES for part in ("cls", "obj", "bbox")]


@cache
def session() -> onnxruntime.InferenceSession:
    """The file declares 640×640, though no layer needs that."""
    return networks.session(graphs.for_any_size(model.graph()).SerializeToString())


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
