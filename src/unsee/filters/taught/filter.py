"""A filter file of the method "region", opened."""

import hmac
from collections.abc import Sequence
from random import Random

import numpy as np

from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters import fills
from unsee.filters.canvas import Canvas
from unsee.filters.filter_file import FilterFile
from unsee.filters.networks import DeviceError
from unsee.filters.regions import Region
from unsee.filters.taught import boxes, decoys, fill, finder

METHOD = "region"
DECOY = "decoy"


class Taught:
    """Safe to call from several threads at once."""

    def __init__(self, file: FilterFile, name: str, label: str) -> None:
        self.name, self.label = name, label
        """The file's name, and the kind of its regions."""
        try:
            search = finder.Search(**file.settings["search"])
            self.finder = finder.Finder(file.graphs[finder.GRAPH], search)
            self.finder.find(np.zeros((16, 16, 3), np.uint8))
            self.warnings = tuple(map(str, file.settings["warnings"]))
            self.fill, self.law, self._salt = fills.named("inpaint"), None, b""
            if fill.GRAPH in file.graphs:
                learned = fill.LearnedFill(file.graphs[fill.GRAPH])
                self.fill = fills.Fill(learned, learned.reach)
            if file.settings["hides_presence"]:
                self.law = decoys.Law.loads(file.graphs[decoys.FILE])
                self._salt = hmac.digest(b"", file.graphs[decoys.FILE], "sha256")
        except DeviceError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no class
            raise UnseeError(
                f"it is damaged, or refers to other files ({type(error).__name__}: {error})"
            ) from None

    def find(self, canvas: Canvas, threshold: float | None, frame: int) -> list[Region]:
        found = [self.finder.find(view, threshold) for view in canvas.colour_views()]
        covered = self.finder.search.with_margin(boxes.merged(np.concatenate(found)), canvas.size)
        return boxes.as_regions(covered, self.label, frame)

    def seed(self, frames: Sequence[Canvas], key: bytes) -> int:
        signature = hmac.new(key, self._salt, "sha256")
        for canvas in frames:
            signature.update(repr(canvas.size).encode())
            signature.update(canvas.rgb().data)
        return int.from_bytes(signature.digest())

    def decoy_boxes(self, size: boxes.Size, rng: Random) -> Array:
        assert self.law is not None
        return self.finder.search.with_margin(self.law.drawn(size, rng), size)

    def disguised(
        self, frames: Sequence[Canvas], regions: Sequence[Region], key: bytes
    ) -> list[Region]:
        """This filter's own regions with their jitter, and decoys in each frame that has none.

        Every frame draws the same numbers, so the decoys of an animation hold still. If it has the
        secret anywhere, they lie where that is in the nearest frame.
        """
        assert self.law is not None
        made, real = [], sorted({region.frame for region in regions})
        seed = self.seed(frames, key)
        for index, canvas in enumerate(frames):
            rng, size = Random(seed), canvas.size
            if min(size) < boxes.LEAST_SIDE:
                continue
            if real:
                nearest = real[np.abs(np.subtract(real, index)).argmin()]
                covered = boxes.around(region for region in regions if region.frame == nearest)
                covered = boxes.scaled(covered, frames[nearest].size, size)
            else:
                covered = self.decoy_boxes(size, rng)
            kind = self.label if index in real else DECOY
            made += boxes.as_regions(self.law.jittered(covered, size, rng), kind, index)
        return made
