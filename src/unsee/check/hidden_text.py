"""Writing that a PDF's page holds and does not show. Places are in pixels of its rendering."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

import cv2
import numpy as np

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.typeset import Word
from unsee.detectors import ocr
from unsee.detectors.ocr import detector
from unsee.detectors.ocr import page as ocr_page
from unsee.detectors.typeset import proofreading
from unsee.detectors.typeset.lines import lines_of
from unsee.io.pdf.characters import UNMAPPED
from unsee.io.pdf.pages import Page

_PLACEHOLDER = re.compile(r"(?i)(.)\1*|redact\w*")
_TOKEN = re.compile(rf"\d+|[^\W\d_]+|{UNMAPPED}+")
_INK = 40  # levels between a scan's letters and its paper
_TYPO = 0.87  # the likeness of a long word to itself with one slip


def is_blank(outline: Array, rgb: Array) -> bool:
    x, y, width, height = cv2.boundingRect(outline.clip(0))
    under = rgb[y : y + height, x : x + width]
    is_light = under.size and under.mean() > 128  # a marker's black is less even than paper
    return not under.size or int(np.ptp(under, axis=(0, 1)).max()) < _INK / (2 if is_light else 1)


def _unscanned(layer: list[Word], rgb: Array, can_read: bool) -> Iterator[list[Word]]:
    """The parts of a scan's text layer that the scan does not show. Such a layer has slips."""
    for line in lines_of(layer):
        blank = [word for word in line if is_blank(polygons.scaled(word.outline, 0.6), rgb)]
        yield from lines_of(blank)
        count = sum(c.isascii() and c.isalnum() for word in line for c in word.text)
        if can_read and not blank and count > 7:
            agreement, seen = proofreading.likeness(line, rgb)
            if agreement < 0.3 and seen.is_telling and seen.confidence > 0.97:
                yield line


def _is_retyped(word: Word, visible: list[Word], boxes: Array) -> bool:
    """Whether it stands in its place again, at most without a typo. Each figure counts."""
    core = polygons.scaled(word.outline, 0.6)
    is_near = (boxes[:, :2] < core.max(axis=0)) & (boxes[:, 2:] > core.min(axis=0))
    near = sorted((visible[n] for n in np.flatnonzero(is_near.all(axis=1))), key=lambda w: w.start)
    shown = _TOKEN.findall(" ".join(one.text for one in near).casefold())
    return bool(near) and all(
        token in shown or (token.isalpha() and get_close_matches(token, shown, 1, _TYPO))
        for token in _TOKEN.findall(word.text.casefold())
    )


def _lines(page: Page, can_read: bool) -> Iterator[list[Word]]:
    unseen, rgb = page.rendering.unseen, page.rendering.rgb
    yield from _unscanned(page.rendering.undrawn, rgb, can_read)
    visible = page.words if can_read and unseen else page.rendering.typeset.words
    boxes = np.reshape([(w.outline.min(axis=0), w.outline.max(axis=0)) for w in visible], (-1, 4))
    left = [word for word in unseen if not _is_retyped(word, visible, boxes)]
    is_layer = page.is_scan and (not can_read or len(left) < len(unseen) / 2)  # under its scan
    yield from _unscanned(unseen, rgb, can_read) if is_layer else lines_of(left)


def in_text(page: Page, can_read: bool) -> Iterator[Finding]:
    for line in ocr.unquoted(_lines(page, can_read)):
        letters = "".join(filter(str.isalnum, text := "".join(word.text for word in line)))
        if (letters and not _PLACEHOLDER.fullmatch(letters)) or text.count(UNMAPPED) > 3:
            outline = polygons.hull(*(word.outline for word in line))
            corners = tuple(map(tuple, cv2.boxPoints(cv2.minAreaRect(outline)).tolist()))
            yield Finding(findings.HIDDEN_TEXT, polygon=corners)


def in_pictures(page: Page, can_read: bool) -> Iterator[Finding]:
    """Writing in a scan that a shape or an annotation lies on."""
    with page.document.sheet(page.number) as sheet:
        alone = sheet.pictures_alone(page.canvas.size)
    if alone is None:
        return
    shown = cv2.dilate(detector.corners(page.rendering.typeset.rest), np.ones((9, 9), np.uint8))
    lost = cv2.subtract(detector.corners(alone), shown)
    lost[cv2.absdiff(alone, page.rendering.rgb).max(axis=2) < _INK] = 0
    places = cv2.connectedComponentsWithStats(cv2.dilate(lost, np.ones((5, 25), np.uint8)))[2]
    for x, y, width, height, _ in places[1:].tolist():
        window = np.s_[max(y - 4, 0) : y + height + 4, x : x + width]
        if height < 14 or cv2.countNonZero(lost[window]) < 4 * detector.SPECKS:
            continue
        if can_read:
            lines = ocr.unquoted(iter(ocr_page.Page(alone[window], page.canvas.size).lines))
            is_writing = any(one.is_sure and sum(map(str.isalnum, one.text)) > 2 for one in lines)
        else:
            is_writing = np.median(page.rendering.rgb[window]) < 60  # a black box is meant to hide
        if is_writing:
            polygon = findings.rectangle(x, y, width, height)
            yield Finding(findings.HIDDEN_TEXT, "a picture", polygon=polygon)
