"""Comb fields, with a box for each character. The reader takes their borders for writing."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.core.arrays import Array

_FEWEST, _MOST = 6, 3000  # boxes in a row, and on a page that is not squared paper
_SMALLEST, _LARGEST = 13, 130  # pixels, of a box's side


def _cells(ink: Array) -> Iterator[Array]:
    """The corners of each hole in the ink that is nearly a square."""
    outlines, tree = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index in np.flatnonzero(tree[0, :, 3] >= 0).tolist() if outlines else ():
        if (area := cv2.contourArea(outlines[index])) > 0.9 * _SMALLEST**2:
            short, long = sorted((rectangle := cv2.minAreaRect(outlines[index]))[1])
            if (
                short >= _SMALLEST
                and long <= min(_LARGEST, 2.2 * short)
                and area > 0.92 * short * long
            ):
                yield cv2.boxPoints(rectangle)


def without_boxes(rgb: Array) -> Array:
    """A copy with the borders of such boxes painted out, or the picture itself if it has none."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 12)
    if not _FEWEST <= len(cells := np.array(list(_cells(ink)))) <= _MOST:
        return rgb
    centres, sizes = cells.mean(axis=1), np.linalg.norm(cells[:, 0] - cells[:, 2], axis=1)
    middles = np.hstack([centres - sizes[:, None] / 8, centres + sizes[:, None] / 8]).astype(int)
    is_filled = [ink[top:bottom, left:right].any() for left, top, right, bottom in middles]
    borders = np.zeros_like(ink)
    for cell, centre, size in zip(cells, centres, sizes, strict=True):
        is_near = np.linalg.norm(centres - centre, axis=1) < 1.5 * _FEWEST * size
        # Large ideographs have square holes too, but empty ones.
        if (is_near & is_filled & (np.abs(sizes / size - 1) < 0.15)).sum() >= _FEWEST:
            outline = centre + (cell - centre) * (1 + 2 / size)
            cv2.polylines(borders, [outline.round().astype(np.int32)], True, [1], 4)
    if not borders.any():
        return rgb
    cleared = rgb.copy()
    cleared[borders > 0] = cv2.dilate(rgb, np.ones((9, 9), np.uint8))[borders > 0]
    return cleared
