"""YuNet (Wu, Peng and Yu, 2023) on a picture of any size. It knows faces of 10 to 300 px."""

from functools import cache

import cv2
import numpy as np
import onnxruntime

from unsee.core import graphs, networks
from unsee.core.arrays import Array
from unsee.detectors.faces import model

_STRIDES = (8, 16, 32)
_PARTS = ("cls", "obj", "bbox", "kps")
_OUTPUTS = [f"{part}_{stride}" for stride in _STRIDES for part in _PARTS]


@cache
def session() -> onnxruntime.InferenceSession:
    """The file declares 640×640, though no layer needs that."""
    return networks.session(graphs.for_any_size(model.graph()).SerializeToString())


def answers(rgb: Array, floor: float) -> Array:
    """N×15: every answer above the floor, repeats and all.

    Each is its left, top, right, bottom and score, and then the x and y of five landmarks: the
    eyes, the tip of the nose, and the corners of the mouth.
    """
    height, width = (-(-side // 32) * 32 for side in rgb.shape[:2])
    batch = np.zeros((1, 3, height, width), np.float32)
    for plane, samples in zip(batch[0, ::-1], cv2.split(rgb), strict=True):
        plane[: rgb.shape[0], : rgb.shape[1]] = samples
    outputs, found = session().run(_OUTPUTS, {"input": batch}), []
    for index, stride in enumerate(_STRIDES):
        classes, objects, shapes, marks = (one[0] for one in outputs[4 * index : 4 * index + 4])
        squares = (classes * objects)[:, 0]
        cells = np.flatnonzero(squares > floor**2)
        places = np.column_stack(np.divmod(cells, width // stride)[::-1])
        centres, halves = places + shapes[cells, :2], np.exp(shapes[cells, 2:]) / 2
        corners = np.hstack([centres - halves, centres + halves]) * stride
        landmarks = (marks[cells] + np.tile(places, 5)) * stride
        found.append(np.column_stack([corners, np.sqrt(squares[cells]), landmarks]))
    return np.concatenate(found)
