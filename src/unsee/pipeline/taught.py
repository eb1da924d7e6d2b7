"""A filter file of the method "region", opened."""

import hmac
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any, Protocol

import numpy as np

from unsee import fills
from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.core.networks import DeviceError
from unsee.core.regions import Region
from unsee.detectors import taught
from unsee.detectors.kind import Found, Kind, Scene
from unsee.detectors.registry import DECOY
from unsee.fills import learned
from unsee.fills.inpaint import surfaces
from unsee.pipeline import decoys, outlined
from unsee.pipeline.outlined import OutlinedDetector, Outlining
from unsee.pipeline.slanted_decoys import SlantedDistribution

METHOD = "region"
SETTINGS = {"fills_texture": True}
"""Those of every new file. One without them keeps the fill that it was audited with."""
_SURFACE = fills.Fill(surfaces.paint)


class Shapes(Protocol):
    """The module `boxes` or `quadrilaterals`."""

    def around(self, regions: Iterable[Region], /) -> Array: ...
    def scaled(self, shapes: Array, given: boxes.Size, wanted: boxes.Size, /) -> Array: ...
    def as_regions(self, shapes: Array, kind: str, frame: int, /) -> list[Region]: ...


def detector(
    settings: dict[str, Any], graphs: dict[str, bytes]
) -> taught.MaskDetector | OutlinedDetector:
    outlining = Outlining(**settings["outlining"]) if "outlining" in settings else None
    if outlining and outlining.kind:
        return OutlinedDetector(outlined.built_in, outlining)
    own = taught.MaskDetector(graphs[taught.GRAPH], taught.Search(**settings["search"]))
    return OutlinedDetector(outlined.by_network(own), outlining) if outlining else own


class Taught:
    """Safe to call from several threads at once."""

    def __init__(self, file: FilterFile, name: str, label: str) -> None:
        self.name, self.label = name, label
        """The file's name, and the kind of its regions."""
        try:
            self.detector = detector(file.settings, file.graphs)
            self.detector.found(Scene(Canvas(np.zeros((16, 16, 3), np.uint8), "rgb")))
            self.shapes: Shapes = self.detector.shapes
            self.warnings = tuple(map(str, file.settings["warnings"]))
            self.distribution, self._salt = None, b""
            graph = file.graphs.get(learned.GRAPH)
            usual = fills.INPAINT if file.settings.get("fills_texture") else _SURFACE
            fill = replace(usual, order=2) if graph is None else learned.fill(graph)
            if file.settings["hides_presence"]:
                sort = SlantedDistribution if "outlining" in file.settings else decoys.Distribution
                self.distribution = sort.loads(file.graphs[decoys.FILE])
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
        return [(self.label, np.add(one.polygon, 0.5)) for one in self.regions(scene)]

    def regions(self, scene: Scene) -> list[Region]:
        """With their margins, and without jitter."""
        covered = self.detector.with_margin(self.detector.found(scene), scene.canvas.size)
        return self.shapes.as_regions(covered, self.label, 0)

    def seed(self, frames: Sequence[Canvas], key: bytes) -> int:
        signature = hmac.new(key, self._salt, "sha256")
        for canvas in frames:
            signature.update(repr(canvas.size).encode())
            signature.update(canvas.rgb().data)
        return int.from_bytes(signature.digest())

    def decoys(self, size: boxes.Size, rng: Random) -> Array:
        assert self.distribution is not None
        return self.detector.with_margin(self.distribution.drawn(size, rng), size)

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
                covered = self.shapes.around(
                    region for region in regions if region.frame == nearest
                )
                covered = self.shapes.scaled(covered, frames[nearest].size, size)
            else:
                covered = self.decoys(size, rng)
            kind = self.label if index in real else DECOY
            jittered = self.distribution.jittered(covered, size, rng)
            made += self.detector.regions(jittered, canvas.origin, kind, index)
        return made
