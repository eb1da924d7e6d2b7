"""Running ONNX networks."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime

from unsee.arrays import Array
from unsee.cores import usable_cores

_TILE, _OVERLAP = 1024, 64  # tiles keep a network's memory the same at any size of picture


def session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    options.log_severity_level = 4
    # A spinning thread takes its core from the picture that is being decoded beside it.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A graph may name other files to take weights from. No file lies under this one.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", __file__
    )
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _spans(length: int, tile: int = _TILE) -> list[tuple[int, int]]:
    """Even parts of a side, each a multiple of 32 long."""
    count = -(-length // (tile + 2 * _OVERLAP))
    step = -(-length // (32 * count)) * 32
    return [(start, start + step) for start in range(0, length, step)]


def windows(picture: Array, side: int) -> Iterator[tuple[int, int, Array]]:
    """Overlapping parts of about this side, each with its left and top."""
    for top, bottom in _spans(picture.shape[0], side):
        for left, right in _spans(picture.shape[1], side):
            y, x = max(top - _OVERLAP, 0), max(left - _OVERLAP, 0)
            yield x, y, picture[y : bottom + _OVERLAP, x : right + _OVERLAP]


def tiled(mapped: Callable[[Array], Array], picture: Array, stride: int) -> Array:
    """The picture's map, with a cell for each `stride` pixels, from those of overlapping tiles."""
    height, width = picture.shape[:2]
    whole = np.empty((-(-height // stride), -(-width // stride)), np.float32)
    for top, bottom in _spans(height):
        for left, right in _spans(width):
            y, x = max(top - _OVERLAP, 0), max(left - _OVERLAP, 0)
            seen = mapped(picture[y : bottom + _OVERLAP, x : right + _OVERLAP])
            seen = seen[(top - y) // stride :, (left - x) // stride :]
            part = whole[top // stride : bottom // stride, left // stride : right // stride]
            part[:] = seen[: part.shape[0], : part.shape[1]]
    return whole


class Network:
    """For grey pictures. Safe to call from several threads at once."""

    def __init__(self, path: Path) -> None:
        self._session = session(path.read_bytes())

    def __call__(self, grey: Array) -> list[Array]:
        """The outputs for one H×W uint8 picture, without their batch axis."""
        batch = grey[None, None].astype(np.float32)
        batch -= 128
        batch /= 64
        return [output[0] for output in self._session.run(None, {"grey": batch})]
