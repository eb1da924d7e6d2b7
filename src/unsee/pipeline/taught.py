"""A filter file of the method "region", opened."""

import hmac
from collections.abc import Sequence
from random import Random

import numpy as np

from unsee import fills
from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.core.networks import DeviceError
from unsee.core.regions import Region, corners
from unsee.detectors import taught
from unsee.detectors.kind import Found, Kind, Scene
from unsee.detectors.registry import DECOY
from unsee.fills import learned
from unsee.pipeline import decoys

METHOD = "region"


class Taught:
    """Safe to call from several threads at once."""

    def __init__(self, file: FilterFile, name: str, label: str) -> None:
        self.name, self.label = name, label
        """The file's name, and the kind of its regions."""
        try:
            search = taught.Search(**file.settings["search"])
            self.detector = taught.MaskDetector(file.graphs[taught.GRAPH], search)
            self.detector.find(np.zeros((16, 16, 3), np.uint8))
            self.warnings = tuple(map(str, file.settings["warnings"]))
            self.distribution, self._salt = None, b""
            graph = file.graphs.get(learned.GRAPH)
            fill = learned.fill(graph) if graph is not None else fills.Fill(fills.INPAINT.paint)
            if file.settings["hides_presence"]:
                self.distribution = decoys.Distribution.loads(file.graphs[decoys.FILE])
                self._salt = hmac.digest(b"", file.graphs[decoys.FILE], "sha256")
        except DeviceError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no class
            raise UnseeError(
                f"it is damaged, or refers to other files ({type(error).__name__}: {error})"
            ) from None
        self.kind = Kind(
            name=label,
            noun="secret",
            description=f"what {name} was taught",
            labels=(label,),
            detect=self._detect,
            margin=None,
            fill=fill,
            is_exact=True,
        )

    def _detect(self, scene: Scene) -> Found:
        found = np.concatenate([self.detector.find(view, scene.threshold) for view in scene.views])
        covered = self.detector.search.with_margin(boxes.merged(found), scene.canvas.size)
        return [(self.label, corners(one) + 0.5) for one in boxes.as_regions(covered, "", 0)]

    def seed(self, frames: Sequence[Canvas], key: bytes) -> int:
        signature = hmac.new(key, self._salt, "sha256")
        for canvas in frames:
            signature.update(repr(canvas.size).encode())
            signature.update(canvas.rgb().data)
        return int.from_bytes(signature.digest())

    def decoy_boxes(self, size: boxes.Size, rng: Random) -> Array:
        assert self.distribution is not None
        return self.detector.search.with_margin(self.distribution.drawn(size, rng), size)

    def disguised(
        self, frames: Sequence[Canvas], regions: Sequence[Region], key: bytes
    ) -> list[Region]:
        """This filter's own regions with their jitter, and decoys in each frame that has none.

        Every frame draws the same numbers, so the decoys of an animation hold still. If it has the
        secret anywhere, they lie where that is in the nearest frame.
        """
        assert self.distribution is not None
        made, real = [], sorted({region.frame for region in regions})
        seed = self.seed(frames, key)
        for index, canvas in enumerate(frames):
            rng, size = Random(seed), canvas.size
            if min(size) < boxes.LEAST_SIDE:  # too small for a box
                made += [region for region in regions if region.frame == index]
                continue
            if real:
                nearest = real[np.abs(np.subtract(real, index)).argmin()]
                covered = boxes.around(region for region in regions if region.frame == nearest)
                covered = boxes.scaled(covered, frames[nearest].size, size)
            else:
                covered = self.decoy_boxes(size, rng)
            kind = self.label if index in real else DECOY
            made += boxes.as_regions(self.distribution.jittered(covered, size, rng), kind, index)
        return made
