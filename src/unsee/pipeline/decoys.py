"""Drawing boxes from the distribution of the real ones: their count, sizes and places.

A layout that was seen in training gives the count. Its sizes and places are then blurred, so that
whoever holds the filter file cannot know a decoy by finding it in the list.
"""

import json
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from random import Random
from statistics import NormalDist

import numpy as np

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.boxes import Size

FILE = "decoys.json"
ANYWHERE = 10.0
"""A blur of a place that leaves nothing of it."""
ENOUGH_ALIKE = 30
_TRIES = 200


@dataclass(frozen=True)
class Blur:
    """Standard deviations for one box of a layout."""

    size: float
    """Of the logarithm of both sides together."""
    shape: float
    """Of the logarithm of each."""
    across: float
    down: float
    """As shares of the room that the box has to move in."""
    follows: bool = False
    """It keeps its offset from the largest box. Those two are then shares of the picture."""


def normal(rng: Random) -> float:
    """Only `random()` is promised to give the same numbers in every version of Python."""
    return NormalDist().inv_cdf(min(max(rng.random(), 1e-12), 1 - 1e-12))


def _placed(start: int, room: int, new_room: int, blur: float, rng: Random) -> int:
    """A start from 0 to `new_room`. The blur is reflected at both ends."""
    share = rng.random() if blur >= ANYWHERE else (start + 0.5) / (room + 1) + blur * normal(rng)
    return min(int(abs((share + 1) % 2 - 1) * (new_room + 1)), new_room)


@dataclass(frozen=True)
class Distribution:
    layouts: list[list[int]]
    """Each is a picture's width and height, and then its boxes, the largest first."""
    blurs: list[Blur]
    """For the first box, the second, and so on. The last is for all further ones."""
    least_gap: int
    """In pixels, between two boxes."""
    jitter: float
    """How far each edge of every region moves outward at most, as a share of its side."""

    def dumps(self) -> bytes:
        return json.dumps(asdict(self), separators=(",", ":")).encode()

    @classmethod
    def loads(cls, text: bytes) -> "Distribution":
        fields = json.loads(text)
        distribution = cls(**{**fields, "blurs": [Blur(**blur) for blur in fields["blurs"]]})
        is_whole = all(
            len(row) > 2 and len(row) % 4 == 2 and min(row[:2]) > 0 for row in distribution.layouts
        )
        if not (distribution.layouts and is_whole and 0 <= distribution.jitter <= 1):
            raise ValueError("the decoys' distribution is out of range")
        distribution.drawn((64, 64), Random(0))
        return distribution

    @cached_property
    def _by_size(self) -> dict[tuple[int, ...], list[list[int]]]:
        groups: dict[tuple[int, ...], list[list[int]]] = {}
        for layout in self.layouts:
            groups.setdefault(tuple(layout[:2]), []).append(layout)
        return {size: alike for size, alike in groups.items() if len(alike) >= ENOUGH_ALIKE}

    def _blur(self, rank: int) -> Blur:
        return self.blurs[min(rank, len(self.blurs) - 1)]

    def _sides(self, seen: Array, zoom: float, size: Size, rng: Random) -> Array:
        sides = boxes.sides(seen) * zoom
        for rank, pair in enumerate(sides):
            blur, together = self._blur(rank), normal(rng)
            pair *= np.exp([blur.size * together + blur.shape * normal(rng) for _ in pair])
        return np.asarray(np.rint(sides).clip(1, size), int)

    def _starts(self, seen: Array, was: Size, sides: Array, size: Size, rng: Random) -> Array:
        starts, rooms, new_rooms = np.zeros_like(sides), was - boxes.sides(seen), size - sides
        for rank, axis in np.ndindex(starts.shape):
            blur = self._blur(rank)
            spread = blur.down if axis else blur.across
            if blur.follows:
                offset = (seen[rank, axis] - seen[0, axis]) / was[axis] + spread * normal(rng)
                starts[rank, axis] = starts[0, axis] + round(offset * size[axis])
            else:
                start, room, new_room = (int(a[rank, axis]) for a in (seen, rooms, new_rooms))
                starts[rank, axis] = _placed(start, room, new_room, spread, rng)
        return starts

    def drawn(self, size: Size, rng: Random) -> Array:
        """Boxes without margins, as the detector would give them."""
        choices = self._by_size.get(size, self.layouts)
        width, height, *rest = choices[int(rng.random() * len(choices))]
        seen = np.reshape(rest, (-1, 4))
        sides = self._sides(seen, math.sqrt(math.prod(size) / width / height), size, rng)
        for _ in range(_TRIES):
            starts = self._starts(seen, (width, height), sides, size, rng)
            drawn = np.hstack([starts, starts + sides])
            is_inside = starts.min() >= 0 and (drawn[:, 2:] <= size).all()
            if is_inside and boxes.gaps(drawn).min() >= self.least_gap:
                return drawn
        starts = starts.clip(0, size - sides)
        return boxes.merged(np.hstack([starts, starts + sides]))

    def jittered(self, covered: Array, size: Size, rng: Random) -> Array:
        """A detector's edges depend a little on the secret's content. This drowns that."""
        most = np.floor(self.jitter * np.tile(boxes.sides(covered), 2))
        shares = np.reshape([rng.random() for _ in range(most.size)], most.shape)
        return boxes.grown(covered, np.floor(shares * (most + 1)), size)
