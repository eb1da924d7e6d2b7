"""Decoys that hold still from frame to frame."""

from random import Random

from unsee.core import boxes
from unsee.core.regions import Region
from unsee.detectors import registry
from unsee.pipeline.taught import Taught
from unsee.pipeline.tracking.frames import EVERYTHING, Frame


class Decoys:
    """A decoy is drawn once, from the first frame. Later it stays where the secret last was."""

    def __init__(self, filter: Taught, first: Frame, key: bytes) -> None:
        canvas = first.seen(EVERYTHING, in_colour=True)
        self._filter, self._size, self._seed = filter, canvas.size, filter.seed([canvas], key)
        self._covered = filter.decoys(self._size, Random(self._seed))

    def disguised(self, real: list[Region], number: int, size: boxes.Size) -> list[Region]:
        assert self._filter.distribution is not None
        shapes = self._filter.shapes
        if real:
            self._covered, self._size = shapes.around(real), size
        covered = shapes.scaled(self._covered, self._size, size)
        jittered = self._filter.distribution.jittered(covered, size, Random(self._seed + 1))
        kind = self._filter.label if real else registry.DECOY
        return self._filter.detector.regions(jittered, (0, 0), kind, number)
