"""A taught detector: a small network that marks the secret's pixels, at each halving of a size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core import boxes, networks
from unsee.core.arrays import Array
from unsee.core.boxes import Size
from unsee.core.errors import UnseeError

GRAPH, INPUT = "finder.onnx", "picture"
GREY = 128
"""What the network sees beyond a picture's edge."""
MOST_PIXELS = 4_200_000
_MULTIPLE = 16
_FAINT = 0.5  # of the peak of a box that it overlaps
_MOST_PARTS = 1000  # of one map; past that the picture is one secret, and merging would take long


@dataclass(frozen=True, kw_only=True)
class Search:
    """How the network's map becomes boxes."""

    scale: float = 1.0
    """The finest that pictures are searched at, unless that is under `side`."""
    side: int
    """The longer side that the taught pictures had at that scale."""
    least_side: int
    """Halving ends before a picture's longer side is under this."""
    sureness: float = 2.0
    """The logit that a part's peak must reach at the default threshold."""
    margin: int = 0
    """In pixels."""
    margin_share: float = 0.0
    """More, as a share of the side of a square as large as the box."""

    def __post_init__(self) -> None:
        holds = 0 < self.scale <= 1 and min(self.side, self.least_side) >= 1
        if not (holds and 0 <= self.margin < 2**16 and 0 <= self.margin_share <= 1):
            raise ValueError("a setting is out of range")
        if not math.isfinite(self.sureness):
            raise ValueError("the sureness is no number")

    def finest(self, size: Size) -> Size:
        scale = min(
            max(self.scale, self.side / max(size)), 1, (MOST_PIXELS / math.prod(size)) ** 0.5
        )
        return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)

    def with_margin(self, found: Array, size: Size) -> Array:
        reach = self.margin + np.rint(self.margin_share * boxes.spans(found))
        return boxes.grown(found, reach[:, None], size)


def resized(rgb: Array, size: Size) -> Array:
    """Halved first, which is several times faster than one large step by area."""
    while rgb.shape[1] >= 2 * size[0] and rgb.shape[0] >= 2 * size[1]:
        height, width = rgb.shape[:2]
        rgb = cv2.resize(rgb, (width // 2, height // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)


class MaskDetector:
    """Safe to call from several threads at once."""

    def __init__(self, graph: bytes, search: Search) -> None:
        self.search, self._session = search, networks.session(graph)

    def _logits(self, tile: Array) -> Array:
        below, beside = (-length % _MULTIPLE for length in tile.shape[:2])
        tile = cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=[GREY] * 3)
        [logits] = self._session.run(None, {INPUT: tile[None]})
        if logits.shape != (1, *tile.shape[:2]) or np.isnan(logits.max()):
            raise UnseeError("the filter's network does not give a map of the picture")
        return np.asarray(logits[0])

    def _levels(self, rgb: Array) -> Iterator[Array]:
        level = resized(rgb, self.search.finest(rgb.shape[1::-1]))
        while True:
            yield level
            height, width = level.shape[:2]
            if max(height, width) < 2 * self.search.least_side or min(height, width) < 2:
                return
            level = resized(level, (width // 2, height // 2))

    def candidates(self, rgb: Array, floor: float = 0) -> tuple[Array, Array]:
        """Boxes in an H×W×3 uint8 picture, which may overlap, and the highest logit in each."""
        found, heights = [], []
        for level in self._levels(rgb):
            size = level.shape[1::-1]
            parts, peaks = boxes.peaks(networks.tiled(self._logits, level, 1), floor)
            if len(parts) > _MOST_PARTS:
                parts, peaks = boxes.of([(0, 0, *size)]), peaks.max(keepdims=True)
            found.append(boxes.scaled(parts, size, rgb.shape[1::-1]))
            heights.append(peaks)
        return np.concatenate(found), np.concatenate(heights)

    def find(self, rgb: Array, threshold: float | None = None) -> Array:
        """Boxes that do not touch, without their margins."""
        if min(rgb.shape[:2]) < boxes.LEAST_SIDE:
            return boxes.of()
        least = self.search.sureness + (math.log(threshold / (1 - threshold)) if threshold else 0)
        found, heights = self.candidates(rgb, min(least, 0))
        found, heights = found[heights > least], heights[heights > least]
        # At a scale that does not suit it, a secret shows as a faint box of the wrong size.
        strongest = np.where(boxes.gaps(found) < 0, heights, 0).max(1, initial=0)
        return boxes.merged(found[(heights >= _FAINT * strongest) | (strongest == 0)])
