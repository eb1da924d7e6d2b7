"""Drawing quadrilaterals from the distribution of the real ones.

A layout that was seen in training gives the count and the shapes. Each then takes its angle and its
place from among the regions of its size. Those distributions stay exactly as they were, borders and
all, and yet whoever holds the filter file finds no decoy in its list.
"""

import json
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from random import Random

import cv2
import numpy as np

from unsee.core import polygons, quadrilaterals
from unsee.core.arrays import Array
from unsee.core.boxes import Size
from unsee.pipeline.decoys import ANYWHERE, ENOUGH_ALIKE, Blur, normal

_TRIES = 50
_ALIKE = 0.1  # of all, which count as being of about one size


def _nearest(values: Array, value: float) -> Array:
    """The places of enough of them, and of any others that are as near."""
    apart = np.abs(values - value)
    count = min(max(ENOUGH_ALIKE, round(_ALIKE * len(values))), len(values))
    return np.flatnonzero(apart <= np.sort(apart)[count - 1])


def _among(values: Array, own: float, blur: float, rng: Random) -> float:
    """A value whose rank is its own, blurred. The blur is reflected at both ends."""
    rank = np.mean(values < own) + np.mean(values == own) / 2 + blur * normal(rng)
    rank = rng.random() if blur >= ANYWHERE else abs((rank + 1) % 2 - 1)
    return float(np.quantile(values, rank, method="hazen"))


def _angles(shapes: Array) -> Array:
    """The mean turn of the edges, from -π/4 to π/4."""
    edges = (np.roll(shapes, -1, 1) - shapes) @ (1, 1j)
    return np.asarray(np.angle(np.exp(4j * np.angle(edges)).sum(1)) / 4)


@dataclass(frozen=True)
class _Seen:
    """One row for each region of all the layouts."""

    shapes: Array
    layouts: Array
    pictures: Array
    """Widths and heights."""

    @cached_property
    def angles(self) -> Array:
        return _angles(self.shapes)

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(np.log(quadrilaterals.spans(self.shapes) / self.pictures.min(1)))

    @cached_property
    def places(self) -> Array:
        """As shares of the room that each has to move in. One that is cut off lies outside it."""
        rooms = np.maximum(self.pictures - np.ptp(self.shapes, axis=1), 1)
        return np.asarray(self.shapes.min(1) / rooms).clip(-0.5, 1.5)


@dataclass(frozen=True)
class SlantedDistribution:
    outlines: list[list[float]]
    """Each is a picture's width and height, and then its regions' corners, the largest first."""
    blurs: list[Blur]
    """For the first region, the second, and so on. Those of places are shares of the ranks."""
    jitter: float
    """How far each end of each edge moves outward at most, as a share of the region's side."""

    def dumps(self) -> bytes:
        return json.dumps(asdict(self), separators=(",", ":")).encode()

    @classmethod
    def loads(cls, text: bytes) -> "SlantedDistribution":
        fields = json.loads(text)
        made = cls(**{**fields, "blurs": [Blur(**blur) for blur in fields["blurs"]]})
        is_whole = all(len(row) > 2 and len(row) % 8 == 2 for row in made.outlines)
        if not (made.outlines and is_whole and 0 <= made.jitter <= 1):
            raise ValueError("the decoys' distribution is out of range")
        seen = made._seen
        if not (seen.pictures.min() > 0 and all(map(quadrilaterals.is_convex, seen.shapes))):
            raise ValueError("a decoy's outline is no convex quadrilateral in a picture")
        made.drawn((64, 64), Random(0))
        return made

    @cached_property
    def _seen(self) -> _Seen:
        counts = [len(row) // 8 for row in self.outlines]
        return _Seen(
            np.concatenate([row[2:] for row in self.outlines], dtype=float).reshape(-1, 4, 2),
            np.arange(len(counts)).repeat(counts),
            np.repeat([row[:2] for row in self.outlines], counts, axis=0),
        )

    @cached_property
    def _areas(self) -> Array:
        return np.log([width * height for width, height, *_ in self.outlines])

    def _one(self, row: int, rank: int, first: Array | None, size: Size, rng: Random) -> Array:
        seen, blur = self._seen, self.blurs[min(rank, len(self.blurs) - 1)]
        peers, shape = _nearest(seen.sizes, seen.sizes[row]), seen.shapes[row]
        turn = _among(seen.angles[peers], 0, ANYWHERE, rng) - seen.angles[row]
        zoom = math.sqrt(math.prod(size) / seen.pictures[row].prod())
        zoom *= math.exp(blur.size * normal(rng))
        shape = shape @ cv2.getRotationMatrix2D((0, 0), math.degrees(turn), zoom)[:, :2]
        shape *= min(1.5 * min(size / np.ptp(shape, axis=0)), 1)
        spreads = blur.across, blur.down
        if blur.follows and first is not None:
            offset = (seen.shapes[row] - seen.shapes[row - rank]).mean(0) / seen.pictures[row]
            offset += [spread * normal(rng) for spread in spreads]
            return np.asarray(shape - shape.mean(0) + (first.mean(0) + offset * size).clip(0, size))
        shares = [
            _among(seen.places[peers, axis], seen.places[row, axis], spreads[axis], rng)
            for axis in (0, 1)
        ]
        shape += shares * (size - np.ptp(shape, axis=0)) - shape.min(0)
        centre = shape.mean(0)
        return np.asarray(shape - centre + centre.clip(0, np.subtract(size, 1)))

    def drawn(self, size: Size, rng: Random) -> Array:
        """Quadrilaterals without margins. Their layout is from a picture of about this size."""
        choices = _nearest(self._areas, math.log(math.prod(size)))
        rows = np.flatnonzero(self._seen.layouts == choices[int(rng.random() * len(choices))])
        made: list[Array] = []
        for rank, row in enumerate(rows.tolist()):
            for _ in range(_TRIES):
                shape = self._one(row, rank, made[0] if made else None, size, rng)
                if not any(polygons.shared_area(*map(polygons.hull, (shape, m))) for m in made):
                    break
            made.append(shape)
        return quadrilaterals.of(made)

    def jittered(self, covered: Array, size: Size, rng: Random) -> Array:
        """What is left of the content's pull on an outline is far smaller than this."""
        shortest = np.linalg.norm(np.roll(covered, 1, 1) - covered, axis=2).min(1)
        most = np.minimum(self.jitter * quadrilaterals.spans(covered), shortest / 3)
        shares = np.reshape([rng.random() for _ in range(covered.size)], covered.shape)
        return quadrilaterals.grown(covered, shares * most[:, None, None])
