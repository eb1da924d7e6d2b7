"""Pixelated and blurred patches. Both can be undone, but a patch may also only look like one."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.core.arrays import Array

Box = tuple[int, int, int, int]

_LEAST_CORNERS, _MOST_CORNERS = 8, 3000
_REACHES = (9, 21, 49, 101)  # pixels within which a cell's corners count as neighbours
_NOISE = 24  # levels in one cell, from JPEG's ringing


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


def _corners(grey: Array) -> Array:
    """A mask of the points at which four flat cells meet, in at least three shades."""
    spread, mean = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _square(3)), cv2.blur(grey, (3, 3))
    windows = [
        np.s_[a : len(grey) - 3 + a, b : grey.shape[1] - 3 + b] for a in (0, 3) for b in (0, 3)
    ]
    noise = np.maximum.reduce([spread[window] for window in windows])
    a, b, c, d = (np.ascontiguousarray(mean[window]) for window in windows)
    least = cv2.convertScaleAbs(noise, alpha=0.7, beta=1)
    sides = sum(
        (cv2.absdiff(*pair) > least).view(np.uint8) for pair in ((a, b), (c, d), (a, c), (b, d))
    )
    is_chequered = (cv2.absdiff(a, d) <= least) & (cv2.absdiff(b, c) <= least)
    return np.pad((noise <= _NOISE) & (sides >= 3) & ~is_chequered, ((2, 1), (2, 1))).view(np.uint8)


def _pitch(points: Array) -> float:
    """The side of a cell, if most points have a neighbour that far along a row or a column."""
    apart = np.abs(points[:_MOST_CORNERS, None] - points[:_MOST_CORNERS])
    along = np.where((apart.min(axis=2) <= 1) & (apart.max(axis=2) > 2), apart.max(axis=2), 1e9)
    pitch = float(np.median(nearest := along.min(axis=1)))
    return pitch if pitch < 1e8 and np.mean(np.abs(nearest - pitch) <= 1) >= 0.6 else 0


def pixelated(grey: Array) -> Iterator[Box]:
    if min(grey.shape) < 8:
        return
    points = cv2.connectedComponentsWithStats(_corners(grey))[3][1:].round().astype(np.int32)
    for reach in _REACHES:
        marks = np.zeros((grey.shape[0] // 2 + 1, grey.shape[1] // 2 + 1), np.uint8)
        marks[points[:, 1] // 2, points[:, 0] // 2] = 1
        labels = cv2.connectedComponents(cv2.dilate(marks, _square(reach)))[1]
        groups = labels[points[:, 1] // 2, points[:, 0] // 2]
        is_left = np.ones(len(points), bool)
        for group in np.flatnonzero(np.bincount(groups) >= _LEAST_CORNERS):
            own = points[groups == group]
            if not 0 < (pitch := round(_pitch(own))) <= reach:
                continue
            x, y, width, height = cv2.boundingRect(own)
            left, top = max(x - pitch, 0), max(y - pitch, 0)
            patch = grey[top : y + height + pitch, left : x + width + pitch]
            is_dense = len(own) * pitch**2 > 0.12 * patch.size
            if is_dense and np.ptp(patch) > 24:  # JPEG's own blocks in a sky are fainter
                is_left[groups == group] = False
                yield left, top, patch.shape[1], patch.shape[0]
        points = points[is_left]


def _ripples(patch: Array, mask: Array) -> int:
    """Its light and dark spots. A gradient or a shadow has none."""
    smooth, count = cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 2), 0
    for signed in (smooth, -smooth):
        is_top = signed == cv2.dilate(signed, _square(9))
        stands_out = signed - cv2.erode(signed, _square(15)) > 3
        count += cv2.connectedComponents((is_top & stands_out & mask).view(np.uint8))[0] - 1
    return count


def _islands(soft: Array) -> Iterator[tuple[Box, Array, float]]:
    """Those of a simple shape: each one's box, its mask there, and the soft share round it."""
    opened = cv2.morphologyEx(soft, cv2.MORPH_OPEN, _square(5))
    joined = cv2.morphologyEx(opened, cv2.MORPH_CLOSE, _square(7))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    for label, (x, y, width, height, area) in enumerate(stats[1:].tolist(), 1):
        is_inside = 0 < x < soft.shape[1] - width and 0 < y < soft.shape[0] - height
        if is_inside and min(width, height) >= 12 and area >= max(800, 0.7 * width * height):
            box = np.s_[y : y + height, x : x + width]
            wider = soft[max(y - 10, 0) : y + height + 10, max(x - 10, 0) : x + width + 10]
            around = (int(wider.sum()) - int(soft[box].sum())) / (wider.size - width * height)
            yield (x, y, width, height), labels[box] == label, around


def blurred(grey: Array) -> Iterator[Box]:
    """A soft patch of a simple shape, among what is sharp or blank. A lens blurs no such shape."""
    fine = cv2.dilate(cv2.absdiff(grey, cv2.GaussianBlur(grey, (0, 0), 1.2)), _square(5))
    coarse = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _square(9))
    is_smooth, told = fine <= 2 + coarse // 32, np.zeros(grey.shape, bool)
    for (x, y, width, height), own, around in _islands((is_smooth & (coarse >= 5)).view(np.uint8)):
        box = np.s_[y : y + height, x : x + width]
        if around < 0.25 and _ripples(grey[box], own) >= 4:
            told[box] = True
            yield x, y, width, height
    # A deep blur leaves no spots, but a shaded rectangle in the midst of detail.
    for (x, y, width, height), own, around in _islands((fine <= 1).view(np.uint8)):
        box = np.s_[y : y + height, x : x + width]
        is_shaded = np.ptp(grey[box][own]) > 24 and (coarse[box][own] > 1).mean() > 0.7
        if min(width, height) >= 32 and own.mean() > 0.85 and around < 0.2 and is_shaded:
            yield from [(x, y, width, height)] * (not told[box].any())
