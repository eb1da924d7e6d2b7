"""YuNet (Wu, Peng and Yu, 2023) on a picture of any size. It knows faces of 10 to 300 px."""

from functools import cache

import cv2
import numpy as np
import onnxruntime
from google.protobuf import descriptor_pb2, message_factory

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.detectors.faces import model

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{part}_{stride}" for stride in _STRIDES for part in ("cls", "obj", "bbox")]


_TO_SHAPES = (
    {"graph": 7},
    {"input": 11, "output": 12, "inner": 13},
    {"type": 2},
    {"tensor": 1},
    {"shape": 2},
)
"""The numbers of the fields that lead from an ONNX model down to the shapes that it declares."""


def _for_any_size(graph: bytes) -> bytes:
    """The file declares 640×640, though no layer needs that.

    The package `onnx` would do this too, but importing it took 0.76 s where protobuf took 0.02 s.
    """
    schema = descriptor_pb2.FileDescriptorProto(name="shapes.proto")
    for depth, fields in enumerate((*_TO_SHAPES, {})):
        message = schema.message_type.add(name=f"Depth{depth}")
        for name, number in fields.items():
            field = message.field.add(name=name, number=number, type_name=f"Depth{depth + 1}")
            field.label = field.LABEL_REPEATED if depth == 1 else field.LABEL_OPTIONAL
    parsed = message_factory.GetMessages([schema])["Depth0"].FromString(graph)
    for value in (*parsed.graph.input, *parsed.graph.output, *parsed.graph.inner):
        value.type.tensor.ClearField("shape")
    return bytes(parsed.SerializeToString())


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
