"""Text that a file holds as characters, as a PDF does, and that need not be read from pixels."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unsee.core.arrays import Array


def axes(angle: float) -> Array:
    """Unit vectors: along writing at this angle, clockwise in radians, and down it."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([(cos, sin), (-sin, cos)])


@dataclass(frozen=True, eq=False, repr=False)
class Word:
    """In pixels of the upright picture. Places along and down it count from the top left."""

    text: str
    angle: float
    edges: Array
    """N×2: where each character starts and ends along it."""
    top: float
    bottom: float
    """Of its line, with room for any letter."""
    font: int = 0
    """The same number for all the words of a page in one font."""
    is_stacked: bool = False
    """Its characters stand upright, each under the last."""

    @property
    def start(self) -> float:
        return float(self.edges[:, 0].min())

    @property
    def end(self) -> float:
        return float(self.edges[:, 1].max())

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @cached_property
    def outline(self) -> Array:
        left, right = self.start, self.end
        corners = [(left, self.top), (right, self.top), (right, self.bottom), (left, self.bottom)]
        return np.asarray(corners @ axes(self.angle), np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class Typeset:
    words: list[Word]
    """Those that a viewer shows whole, in the file's order."""
    faint: list[Word]
    """Those that leave a trace, which a contrast stretch would bring out."""
    rest: Array
    """The picture without `words`, as H×W×3 uint8. Any other writing is still in it."""
