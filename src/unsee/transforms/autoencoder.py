"""Running the obfuscator of Raval et al., which redraws the whole picture."""

from collections.abc import Sequence

import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.transforms import redrawing

METHOD = "autoencoder"
GRAPH = "obfuscator.onnx"
SIZES = range(16, 129, 16)


class Autoencoder:
    """Safe to call from several threads at once."""

    def __init__(self, file: FilterFile, name: str) -> None:
        if file.settings.get("size") not in SIZES or GRAPH not in file.graphs:
            raise UnseeError(f"it is damaged: it lacks a usable size, or {GRAPH}")
        self.name = name
        self.size = int(file.settings["size"])
        with redrawing.loading():
            self._session = networks.session(file.graphs[GRAPH])
            self._drawn(np.zeros((1, self.size, self.size, 3), np.uint8))

    def _drawn(self, pictures: Array) -> Array:
        [drawn] = self._session.run(None, {redrawing.INPUT: redrawing.encoded(pictures)})
        return redrawing.checked(drawn, len(pictures), self.size, self.name)

    def redraw(self, canvases: Sequence[Canvas]) -> None:
        redrawing.redraw(canvases, self.size, self._drawn)
