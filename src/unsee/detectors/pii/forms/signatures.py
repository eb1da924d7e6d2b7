"""Handwriting in a signature field. It cannot be read, so it is told by its strokes."""

import re
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.ocr.boxes import Box, straightened
from unsee.detectors.ocr.layout import Row
from unsee.detectors.pii import spans
from unsee.detectors.pii.forms.fields import Form

_Outlines = Iterator[Array]
_LINE = 20  # pixels: the height of a printed line in the view that is searched
_INK = 45  # levels from the paper
_CLOSING = re.compile(
    r"(?i)(?:yours )?(?:sincerely|faithfully|truly)|(?:best|kind) regards|mit freundlichen gr"
    r"|cordialement|atentamente|cordiali saluti|met vriendelijke groet"
)


def _ink(grey: Array, share: float) -> Array:
    """Thin marks with this share of the print's contrast, without the form's rules."""
    contrast = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((11, 11), np.uint8))
    ink: Array = (contrast > max(_INK, share * np.quantile(contrast, 0.995))).view(np.uint8)
    ink = cv2.dilate(ink, np.ones((2, 2), np.uint8))
    for rule in ((1, 4 * _LINE), (3 * _LINE, 1)):
        rules = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(rule, np.uint8))
        ink = cv2.subtract(ink, cv2.dilate(rules, np.ones((3, 3), np.uint8)))
    return np.asarray(ink)


def _scrawls(ink: Array, printed: Array, least: float) -> Iterator[tuple[int, int, int, int]]:
    """The left, top, width and height of groups of strokes, one of them `least` lines long."""
    count, strokes, places, _ = cv2.connectedComponentsWithStats(ink)
    wide, high, area = places[:, 2:].T
    in_print = np.bincount(strokes[printed > 0], minlength=count) / np.maximum(area, 1)
    is_joined = (wide > 1.5 * _LINE) & (high > 0.9 * _LINE)  # letters in print are lower
    is_free = (in_print < 0.7) | (is_joined & (area < 0.3 * wide * high))
    is_free &= (high < 8 * _LINE) & (np.arange(count) > 0)
    is_long = (np.hypot(wide, high) > least * _LINE) & (np.minimum(wide, high) > 0.5 * _LINE)
    is_long &= is_free & (area < 0.45 * wide * high)
    near = cv2.dilate(is_free[strokes].view(np.uint8), np.ones((_LINE // 3, _LINE), np.uint8))
    _, groups, places, _ = cv2.connectedComponentsWithStats(near)
    for x, y, across, down, _ in places[np.unique(groups[is_long[strokes]])].tolist():
        if across > max(2.5 * _LINE, 0.9 * down):
            yield x, y, across, down


def _handwriting(
    rgb: Array, box: Box, reach: Array, rows: list[Row], *, is_field: bool
) -> _Outlines:
    """Within `reach` of the box's centre: left, top, right and bottom, in its heights.

    Outside a field, it must be dark and on clear paper, unlike a portrait or a security pattern.
    """
    step, corner = box.height / _LINE, box.centre + reach[:2] * box.height @ box.axes
    width, height = np.ceil((reach[2:] - reach[:2]) * _LINE).astype(int).tolist()
    view = straightened(rgb, corner, box.axes, (step, step), (width, height))
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
    grey = grey if np.median(grey) > 90 else 255 - grey
    printed = np.zeros_like(grey)
    for line in (line for row in rows for line in row.lines):
        is_small = line.box.height < 1.3 * box.height
        if line.confidence > (0.7 if is_small else 0.97):
            outline = (line.box.outline - corner) @ box.axes.T / step
            cv2.fillConvexPoly(printed, outline.astype(np.int32), [1])
    share, least = (0.3, 1.1) if is_field else (0.45, 1.6)
    for x, y, across, down in _scrawls(_ink(grey, share), printed, least):
        paper, light = np.quantile(grey[y : y + down, x : x + across], (0.35, 0.9))
        if is_field or (paper > 0.75 * light and down < 6.5 * _LINE):
            edges = np.array([(x, y - 3), (x + across, y + down + 3)]) / _LINE + reach[:2]
            yield box.part(*edges.T.ravel() * box.height)


def in_fields(rgb: Array, rows: list[Row], form: Form) -> _Outlines:
    """Round each label, and under a letter's closing."""
    for label in (label for label in form.labels if label.announces == spans.SIGNATURE):
        row = label.cell.row
        if not label.is_prose or len(row.text.string) < (80 if label.cell.start < 4 else 40):
            start, end = (box := row.main.box).local(label.cell.ends)[:, 0] / box.height
            reach = np.array([start - 8, -6, end + 24, 6])
            yield from _handwriting(rgb, box, reach, rows, is_field=True)
    for row in rows:
        if _CLOSING.match(row.text.string) and len(row.text.string) < 30:
            half = (box := row.main.box).length / box.height / 2
            reach = np.array([-half - 3, 0, half + 14, 7])
            yield from _handwriting(rgb, box, reach, rows, is_field=False)


def anywhere(rgb: Array, rows: list[Row]) -> _Outlines:
    """For cards and cheques, which are signed where no label can be read."""
    boxes = sorted((row.main.box for row in rows if row.main.is_sure), key=lambda box: box.height)
    if not boxes:
        return
    longest = max(boxes, key=lambda box: box.length / box.height)
    box = replace(longest, height=boxes[len(boxes) // 2].height)
    corners = box.local(np.concatenate([one.outline for one in boxes])) / box.height
    reach = np.hstack([corners.min(axis=0) - 4, corners.max(axis=0) + 4]).clip(-100, 100)
    yield from _handwriting(rgb, box, reach, rows, is_field=False)
    for line in (line for row in rows for line in row.lines):  # the reader makes a word of some
        is_unclear = 0.3 < line.confidence < 0.9 and line.box.is_long and not line.text.isupper()
        if is_unclear and 1.4 < line.box.height / box.height < 5:
            yield line.box.outline
