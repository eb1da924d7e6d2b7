"""People's outlines, from a segmenter's answers on several sizes of a picture."""

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from unsee.core import networks, polygons
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.detectors.focus import Focus
from unsee.detectors.kind import Scored

# Chosen on people-dev and scenes/dev.
_EDGE, _PEAK = -1.0, 4.0  # logits: where a person ends, and what they must reach somewhere
_MARGIN, _PIXELS = 0.045, 3  # the first is a share of the square root of a person's area
_AREA, _LEAST_SCALE, _MOST_SCALE = 200_000, 0.6, 1.5
_WHOLE = 700  # pixels: the longest side at which it knows a person who fills the picture
_STRIDE, _SMALLEST = 4, 16


@cache
def _session() -> networks.Session:
    return networks.session(Path(__file__).with_name("segmenter.onnx").read_bytes())


def _logits(rgb: Array) -> Array:
    """The network's cells lie on every fourth pixel, so it is shown the picture shifted by two."""
    below, beside = ((-side - 1) % 16 for side in rgb.shape[:2])
    padded = cv2.copyMakeBorder(rgb[2:, 2:], 0, below + 4, 0, beside + 4, cv2.BORDER_REPLICATE)
    return np.asarray(_session().run(None, {"rgb": padded[None]})[0][0])


def _scales(shape: tuple[int, ...]) -> Iterator[float]:
    yield (scale := min(max((_AREA / (shape[0] * shape[1])) ** 0.5, _LEAST_SCALE), _MOST_SCALE))
    while scale * max(shape) > _WHOLE and scale * min(shape[:2]) > 3 * _SMALLEST:
        yield (scale := scale / 2.5)


def _parts(rgb: Array, scale: float, least: float) -> Iterator[Scored]:
    """Without a margin. People who touch are one."""
    size = [max(round(side * scale / 16), 1) * 16 for side in rgb.shape[1::-1]]
    seen = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR)
    logits = cv2.resize(networks.tiled(_logits, seen, _STRIDE), None, fx=2, fy=2)
    inside = (logits > min(_EDGE, least - 2)).view(np.uint8)
    steps = np.divide(rgb.shape[1::-1], logits.shape[::-1])
    for border in cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(border)
        own = np.zeros((height, width), np.uint8)
        cv2.drawContours(own, [border], 0, [1], cv2.FILLED, offset=(-x, -y))
        if (peak := float(logits[y : y + height, x : x + width][own > 0].max())) > least:
            yield Scored((border[:, 0] + 0.5) * steps, 1 / (1 + math.exp(_PEAK - peak)))


def _simple(border: Array) -> Array:
    """With few corners, and no edges that cross."""
    outline = cv2.approxPolyDP(border, 1, closed=True)[:, 0]
    try:
        Region("", outline.tolist())
    except UnseeError:
        outline = polygons.hull(border[:, 0])
    return np.asarray(outline + 0.5, np.float32)


def find(rgb: Array, threshold: float | None, focus: Focus | None = None) -> list[Scored]:
    """Outlines with their margins, in an H×W×3 uint8 picture. A focus is ignored."""
    if min(rgb.shape[:2]) < _SMALLEST:
        return []
    least = _PEAK + math.log((threshold or 0.5) / (1 - (threshold or 0.5)))
    parts = [part for scale in _scales(rgb.shape) for part in _parts(rgb, scale, least)]
    covered = np.zeros(rgb.shape[:2], np.uint8)
    for outline, _ in parts:
        corners = (outline - 0.5).round().astype(np.int32)
        reach = _PIXELS + _MARGIN * cv2.contourArea(corners) ** 0.5
        cv2.fillPoly(covered, [corners], [1])
        cv2.polylines(covered, [corners], True, [1], 2 * round(reach) + 1)

    def score(border: Array) -> float:
        inside = (p for p in parts if cv2.pointPolygonTest(border, p.outline[0], False) >= 0)
        return max((part.score for part in inside), default=0.5)

    borders = cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [Scored(_simple(border), score(border)) for border in borders[::-1]]
