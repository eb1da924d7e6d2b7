"""The pieces that wide gaps and labels part a page's rows into, and their neighbours."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.ocr.layout import Row
from unsee.detectors.ocr.reader import Line

_GAP = 1.25  # heights between the middles of two characters
_FURTHEST_RIGHT, _FURTHEST_DOWN = 22, 3.3  # heights
BOXED = re.compile(r"(?<!\S)[^\W_](?:\s+[^\W_](?!\S)){3,}")
"""Characters that each stand in a box of a form."""


@dataclass(frozen=True, eq=False, repr=False)
class Cell:
    row: Row
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.row.text.string[self.start : self.end]

    @cached_property
    def ends(self) -> Array:
        """2×2: the middles of its first and last characters."""
        inked = [one for one in self.row.text.sources[self.start : self.end] if one]
        return np.array([_middle(*inked[0]), _middle(*inked[-1])])

    @property
    def height(self) -> float:
        return next(filter(None, self.row.text.sources[self.start :]))[0].box.height


def _middle(line: Line, place: int) -> Array:
    return np.asarray(line.box.centre + line.centres[place] * line.box.axes[0])


def breaks(row: Row) -> list[int]:
    """Where each piece after a wide gap starts."""
    sources = enumerate(zip(row.text.string, row.text.sources, strict=True))
    inked = [(n, source) for n, (character, source) in sources if source and character.strip()]
    boxed = [found.span() for found in BOXED.finditer(row.text.string)]
    return [
        place
        for (before, one), (place, other) in pairwise(inked)
        if place > before + 1
        and not any(start < place < end for start, end in boxed)
        and math.dist(_middle(*one), _middle(*other)) > _GAP * one[0].box.height
    ]


class Sheet:
    """All the cells of a page."""

    def __init__(self, cells: list[Cell]) -> None:
        self._cells = cells
        self._ends = np.array([cell.ends for cell in cells]).reshape(-1, 2, 2)
        self._angles = np.array([cell.row.main.box.angle for cell in cells])
        self._heights = np.array([cell.height for cell in cells])

    def _seen_from(self, cell: Cell) -> tuple[Array, Array, Array, Array]:
        """Starts, ends and drops, and its own length, in the mean height of it and each other."""
        box, units = cell.row.main.box, (self._heights + cell.height) / 2
        local = (self._ends - cell.ends[0]) @ box.axes.T / units[:, None, None]
        drops = np.where(np.cos(self._angles - box.angle) > 0.93, local[:, 0, 1], np.nan)
        return local[:, 0, 0], local[:, 1, 0], drops, math.dist(*cell.ends) / units

    def right(self, cell: Cell, reach: float = _FURTHEST_RIGHT) -> Cell | None:
        starts, _, drops, length = self._seen_from(cell)
        is_right = (np.abs(drops) < 0.6) & (starts > length) & (starts < length + reach)
        found = np.flatnonzero(is_right)
        return self._cells[found[starts[found].argmin()]] if len(found) else None

    def column(self, cell: Cell, direction: int = 1, reach: float = _FURTHEST_DOWN) -> list[Cell]:
        """Those close below it, or above it for -1. The nearest come first, and from the left."""
        starts, ends, drops, length = self._seen_from(cell)
        drops = direction * drops
        is_near = (drops > 0.45) & (drops < reach) & (starts < length + 1) & (ends > -0.5)
        found = sorted(np.flatnonzero(is_near), key=lambda n: drops[n] + abs(starts[n]) / 20)
        return [self._cells[index] for index in found]
