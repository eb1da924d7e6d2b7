"""Lines of writing at any size and turn, without reading them.

The network is best on level lines of moderate height. So the whole picture is searched at a few
sizes, and whatever turns out to be tilted or tiny is searched again, level and enlarged.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.networks import tiled
from unsee.detectors.ocr import models
from unsee.detectors.ocr.boxes import Box, off_axis, straightened

_MARKED = 0.25  # the least chance that a pixel is in the core of a line
_UNSHRINK = 1.6  # the network marks each line shrunk, by a rule that this reverses
_LEAST_SIDE, _MOST_SIDE = 640, 2304  # of the picture's shorter side, as it is first searched
_TINY, _LARGE = 13, 44  # heights of a line in the first search
_TILTED = math.radians(14)
_MOST_TURNS = 4
SPECKS = 24  # pixels with a corner in them; two small letters have more
_MODEST = 1_300_000  # pixels


@dataclass(frozen=True)
class Detection:
    lines: list[Box]
    """The best account of the writing, with few repeats."""
    others: list[Box]
    """What other sizes and turns gave."""


def _marks(tile: Array) -> Array:
    if np.ptp(tile, axis=0).max() < 12 or np.ptp(tile, axis=1).max() < 12:
        return np.zeros(tile.shape[:2], np.float32)
    below, beside = (-side % 32 for side in tile.shape[:2])
    tile = cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_REPLICATE)
    return np.asarray(models.run(models.DETECTOR, tile)[0])


def _boxes(marks: Array, corner: Array, axes: Array, step: float) -> Iterator[Box]:
    inside = (marks > _MARKED).view(np.uint8)
    count, labels, places, _ = cv2.connectedComponentsWithStats(inside)
    for label in range(1, count):
        x, y, width, height, area = places[label]
        if area < 8:
            continue
        own = labels[y : y + height, x : x + width] == label
        border = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        core = corner + (border[0][:, 0] + (x + 0.5, y + 0.5)) * step @ axes
        centre, sides, degrees = cv2.minAreaRect(core.astype(np.float32))
        length = max(sides) + step
        thickness = min(min(sides) + step, 1.15 * area * step**2 / length)  # a line may bend
        reach = _UNSHRINK * length * thickness / (2 * (length + thickness)) + step / 2
        angle = math.radians((degrees + 90 * (sides[0] < sides[1]) + 90) % 180 - 90)
        score = float(marks[y : y + height, x : x + width][own].mean())
        size = max(sides) + 2 * reach, min(sides) + 2 * reach
        box = Box(np.array(centre), *size, angle, score, core, reach)
        is_level = abs(angle) * length < 0.4 * thickness  # as in a screenshot, whose bars should be
        yield box.towards(0) if is_level else box


def _searched(rgb: Array, points: Array, angle: float, scale: float, border: float) -> list[Box]:
    """In the rectangle at this angle that holds the points."""
    axes = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    low, high = (points @ axes.T).min(axis=0) - border, (points @ axes.T).max(axis=0) + border
    width, height = np.ceil((high - low) * scale).astype(int).tolist()
    if angle or border:
        view = straightened(rgb, low @ axes, axes, (1 / scale, 1 / scale), (width, height))
    else:
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        view = rgb if scale == 1 else cv2.resize(rgb, (width, height), interpolation=method)
    found = _boxes(tiled(_marks, view, 1), low @ axes, axes, 1 / scale)
    return [
        box for box in found if (box.centre > 0).all() and (box.centre < rgb.shape[1::-1]).all()
    ]


def _shares(boxes: list[Box], covers: list[Box]) -> Array:
    """How much of each box, by rows, lies in each cover."""
    shares = np.zeros((len(boxes), len(covers)))
    lows = np.array([cover.outline.min(axis=0) for cover in covers]).reshape(-1, 2)
    highs = np.array([cover.outline.max(axis=0) for cover in covers]).reshape(-1, 2)
    for row, box in enumerate(boxes):
        is_near = (lows < box.outline.max(axis=0)) & (highs > box.outline.min(axis=0))
        for column in np.flatnonzero(is_near.all(axis=1)):
            shares[row, column] = polygons.share_inside(box.outline, covers[column].outline)
    return shares


def _with_large(lines: list[Box], coarse: list[Box], least: float) -> list[Box]:
    """Large letters are missed or found in pieces at full size; small ones merge when shrunk."""
    large = [box for box in coarse if box.height > least and box.score > 0.6]
    inside, around = _shares(lines, large), _shares(large, lines)
    heights = np.array([line.height for line in lines])
    # One long line is no piece of a letter, and nor are a few clear ones, as in a table's column.
    weights = np.array(
        [
            max(line.length > 3 * line.height, (line.score > 0.85) * (2 + line.is_long) / 6)
            for line in lines
        ]
    )
    is_new = [
        around[index].max(initial=0) < 0.7
        and weights[(inside[:, index] > 0.6) & (heights < 0.55 * box.height)].sum() < 0.99
        for index, box in enumerate(large)
    ]
    is_piece = inside[:, np.array(is_new, bool)].max(axis=1, initial=0) > 0.7
    kept = [line for line, piece in zip(lines, is_piece, strict=True) if not piece]
    return kept + [box for box, new in zip(large, is_new, strict=True) if new]


def _awkward(lines: list[Box], scale: float) -> Iterator[tuple[list[Box], float]]:
    """Groups of lines to search again, each with its direction."""
    long = [line for line in lines if line.length > 2.2 * line.height]
    level = [line for line in long if off_axis(line.angle, 0) <= _TILTED]
    if tiny := [line for line in level if line.height * scale < _TINY and line.score > 0.5]:
        yield tiny, 0.0
    tilted = [line for line in long if line not in level and line.score > 0.5]
    for _ in range(_MOST_TURNS):
        if not tilted:
            return
        angles, lengths = np.array([(line.angle, line.length / line.height) for line in tilted]).T
        is_alike = off_axis(angles[:, None], angles) < _TILTED
        chosen = is_alike[best := (is_alike @ lengths).argmax()]
        offsets = (angles[chosen] - angles[best] + math.pi / 2) % math.pi - math.pi / 2
        angle = angles[best] + np.average(offsets, weights=lengths[chosen] ** 2)
        yield [line for line, is_in in zip(tilted, chosen, strict=True) if is_in], float(angle)
        tilted = [line for line, is_in in zip(tilted, chosen, strict=True) if not is_in]


def _clusters(group: list[Box], border: float) -> Iterator[Array]:
    """The corners of the lines that lie near each other, so that gaps are not searched."""
    step = border / 2
    outlines = np.array([line.outline for line in group])
    cells = ((outlines - outlines.min(axis=(0, 1))) / step).astype(np.int32)
    sheet = np.zeros(cells.max(axis=(0, 1))[::-1] + 1, np.uint8)
    for cell in cells:
        cv2.fillConvexPoly(sheet, cell, [1])
    _, labels = cv2.connectedComponents(cv2.dilate(sheet, np.ones((5, 5), np.uint8)))
    whose = labels[cells[:, 0, 1], cells[:, 0, 0]]
    yield from (outlines[whose == label].reshape(-1, 2) for label in np.unique(whose))


def _is_flat(rgb: Array) -> bool:
    """Mostly of one colour along its rows, as a screenshot of text is and a photo never."""
    return bool((rgb[::4, 1:, 1] == rgb[::4, :-1, 1]).mean() > 0.6)


def corners(rgb: Array) -> Array:
    """H×W uint8: 1 wherever an edge turns, as all writing does and no rule or bar does."""
    step = np.array([-1.0, 1.0])
    turns = cv2.convertScaleAbs(cv2.sepFilter2D(rgb, cv2.CV_16S, step, step))
    return np.asarray(cv2.inRange(turns, (0, 0, 0), (10, 10, 10)) == 0).view(np.uint8)


def _account_for(lines: list[Box], rgb: Array) -> bool:
    """Whether they are clear and level, and nothing that could be writing is left beside them."""
    if not all(line.score > 0.7 and line.height > _TINY and not line.angle for line in lines):
        return False
    left = corners(rgb)
    for line in lines:
        along, down = (line.length + 0.5 * line.height) / 2, 0.6 * line.height
        cv2.fillConvexPoly(left, line.part(-along, along, -down, down).astype(np.int32), [0])
    return cv2.countNonZero(left) < SPECKS


def detect(rgb: Array, whole: tuple[int, int]) -> Detection:
    """`whole` is the size of the picture that this is, or is part of."""
    shorter, frame = min(rgb.shape[:2]), np.array([(0, 0), rgb.shape[1::-1]])
    if shorter < 6:
        return Detection([], [])
    enlarging = max(min(_LEAST_SIDE / min(whole), 1600 / max(whole), 2), 1)
    scale = min(1 if enlarging < 1.15 else enlarging, _MOST_SIDE / min(whole))
    border = 16.0 * (shorter < 200)
    if scale > 1 and _is_flat(rgb):
        lines = _searched(rgb, frame, 0, 1, border)
        if _account_for(lines, rgb):
            return Detection(lines, [])
    lines = _searched(rgb, frame, 0, scale, border)
    seen, coarser = list(lines), scale
    while (coarser := coarser / 3) * shorter > 60:
        seen += (coarse := _searched(rgb, frame, 0, coarser, 0))
        lines = _with_large(lines, coarse, _LARGE / (3 * coarser))
    for group, angle in list(_awkward(lines, scale)):
        typical = float(np.median([line.height for line in group]))
        zoom = float(np.clip(24 / typical, 0.1, 2 * scale))
        zoom = min(zoom, scale) if typical * scale >= _TINY else zoom
        border = max(4 * typical, 32)
        for points in _clusters(group, border):
            seen += (again := _searched(rgb, points, angle, zoom, border))
            lines = _corrected(lines, again, group, angle)
    kept = set(lines)
    return Detection(lines, [box for box in seen if box not in kept])


def enlarged(rgb: Array, whole: tuple[int, int]) -> list[Box]:
    """What one more search of a modest picture adds: distant signs, mostly too faint to read."""
    height, width = rgb.shape[:2]
    if min(whole) < _LEAST_SIDE / 1.3 or math.prod(whole) > _MODEST:
        return []
    return _searched(rgb, np.array([(0, 0), (width, height)]), 0, 1.5, 0)


def _corrected(lines: list[Box], again: list[Box], group: list[Box], angle: float) -> list[Box]:
    """A second search replaces the lines that it was made for, and adds those that were missed."""
    again = [
        box if box.is_long else box.towards(angle)
        for box in again
        if box.score > 0.5 and (not box.is_long or off_axis(box.angle, angle) < 1.5 * _TILTED)
    ]
    tallest = 2 * float(np.median([line.height for line in group]))
    is_sound = np.array(
        [
            line not in group
            and line.is_long
            and line.score > 0.6
            and (not angle or line.height > tallest or off_axis(line.angle, angle) > _TILTED)
            for line in lines
        ],
        bool,
    )
    is_new = _shares(again, lines)[:, is_sound].sum(axis=1) < 0.6
    new = [box for box, wanted in zip(again, is_new, strict=True) if wanted]
    is_gone = (_shares(lines, new).sum(axis=1) > 0.55) & ~is_sound
    return [line for line, gone in zip(lines, is_gone, strict=True) if not gone] + new
