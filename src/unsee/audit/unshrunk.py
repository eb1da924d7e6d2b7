"""Pictures at their full size. They are kept as files, since their pixels could fill a disk."""

from contextlib import ExitStack
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.audit.subjects.subjects import Release, pixels
from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn.instances import CELL


@dataclass(frozen=True)
class Packed:
    file: bytes
    changed: Array


def changes(original: Array, output: Array) -> Array:
    """1 for each cell that changed far more than most, as it does not by being saved again."""
    apart = cv2.dilate(cv2.absdiff(original, output), np.ones((CELL, CELL), np.uint8))
    cells = apart[::CELL, ::CELL].max(2)
    marked: Array = (cells > 3 * np.median(cells)).astype(np.uint8)
    return marked


def packed(release: Release, changed: Array) -> Packed:
    """`changed` is from `changes`, at any size."""
    height, width = (-(-length // CELL) for length in release.rgb.shape[:2])
    return Packed(
        release.file or cv2.imencode(".png", release.rgb[..., ::-1])[1].tobytes(),
        cv2.resize(changed, (width, height), interpolation=cv2.INTER_NEAREST),
    )


class Unshrunk:
    def __init__(self, stack: ExitStack) -> None:
        self._files, self._changed = (stack.enter_context(Store()) for _ in range(2))

    def append(self, picture: Packed) -> None:
        self._files.append(np.frombuffer(picture.file, np.uint8))
        self._changed.append(picture.changed)

    def __getitem__(self, place: int) -> Array:
        return pixels(self._files[place].tobytes())

    def changed(self, place: int) -> Array:
        """The cells that the filter changed. For a picture outside the training split, none."""
        return self._changed[place][..., 0]
