"""Running the obfuscator of Raval et al., which redraws the whole picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters import networks
from unsee.filters.canvas import Canvas
from unsee.filters.filter_file import FilterFile

METHOD = "autoencoder"
GRAPH = "obfuscator.onnx"
INPUT = "pictures"
SIZES = range(16, 129, 16)
_BATCH = 64


def shrunk(rgb: Array, size: int) -> Array:
    """Any H×W×3 picture as the network sees it, in training and in use."""
    return cv2.resize(rgb, (size, size), interpolation=cv2.INTER_AREA)


def encoded(pictures: Array) -> Array:
    """N×S×S×3 uint8 as N×3×S×S float32, from -1 to 1."""
    return pictures.transpose(0, 3, 1, 2) / np.float32(127.5) - 1


class Autoencoder:
    """Safe to call from several threads at once."""

    def __init__(self, file: FilterFile, name: str) -> None:
        if file.settings.get("size") not in SIZES or GRAPH not in file.graphs:
            raise UnseeError(f"it is damaged: it lacks a usable size, or {GRAPH}")
        self.name = name
        self.size = int(file.settings["size"])
        try:
            self._session = networks.session(file.graphs[GRAPH])
            self._drawn(np.zeros((1, self.size, self.size, 3), np.uint8))
        except Exception as error:  # ONNX Runtime's errors share no class
            raise UnseeError(
                f"its network is damaged, or refers to other files ({error})"
            ) from None

    def _drawn(self, pictures: Array) -> Array:
        given = encoded(pictures)
        [drawn] = self._session.run(None, {INPUT: given})
        if drawn.shape != given.shape or not np.isfinite(drawn).all():
            raise UnseeError(f"the network of {self.name} does not give a picture")
        levels: Array = np.rint((drawn.clip(-1, 1) + 1) * 127.5).astype(np.uint8)
        return np.ascontiguousarray(levels.transpose(0, 2, 3, 1))

    def redraw(self, canvases: Sequence[Canvas]) -> None:
        """In place. A picture of another size is scaled to the network's, and back."""
        for start in range(0, len(canvases), _BATCH):
            batch = canvases[start : start + _BATCH]
            drawn = self._drawn(np.stack([shrunk(canvas.rgb(), self.size) for canvas in batch]))
            for canvas, rgb in zip(batch, drawn, strict=True):
                canvas.paint(cv2.resize(rgb, canvas.size, interpolation=cv2.INTER_CUBIC))
