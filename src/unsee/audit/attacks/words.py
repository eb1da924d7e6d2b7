"""Reading the words in an original, and trying to read the same ones in its output."""

import re
from collections.abc import Iterator

import cv2
import numpy as np

from unsee.audit.attacks.cases import Detection
from unsee.core.arrays import Array
from unsee.detectors import ocr
from unsee.detectors.ocr import reader
from unsee.detectors.ocr.boxes import Box, straightened
from unsee.detectors.ocr.page import Page

_HEIGHT, _WIDTH = 32, 192
_WORD = re.compile(r"[^\W_]{4,14}")  # a shorter one could be read by luck
_ROOM = 1.15  # heights of its line that a crop spans
_MOST_TESTED, _MOST_KEPT = 10, 60  # of a picture's words


def reads(grey: Array, payload: bytes) -> bool:
    middle = np.array([_WIDTH, _HEIGHT]) / 2
    box = Box(middle, _WIDTH - 8, _HEIGHT / _ROOM, 0, 1, middle[None], 0)
    [line] = ocr.unquoted(map(reader.closely_read, [cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)], [box]))
    return payload in "".join(line.text.casefold().split()).encode()


def _crop(rgb: Array, line: reader.Line, start: int, end: int) -> Array:
    """It starts just before the word, and is squeezed if that is long."""
    box, step = line.box, line.box.height * _ROOM / _HEIGHT
    first, last = line.centres[start] - 0.6 * box.height, line.centres[end - 1] + 0.6 * box.height
    corner = box.centre + np.array([first, -step * _HEIGHT / 2]) @ box.axes
    steps = max(step, (last - first) / _WIDTH), step
    return cv2.cvtColor(
        straightened(rgb, corner, box.axes, steps, (_WIDTH, _HEIGHT)), cv2.COLOR_RGB2GRAY
    )


def _legible(rgb: Array, outlines: list[Array]) -> Iterator[tuple[reader.Line, re.Match[str]]]:
    for line in Page(rgb, rgb.shape[1::-1]).lines:
        for word in _WORD.finditer(line.text) if line.is_sure else ():
            centre = line.outline(*word.span()).mean(0).tolist()
            if not outlines or any(cv2.pointPolygonTest(o, centre, False) >= 0 for o in outlines):
                yield line, word


def detected(
    original: Array, output: Array, outlines: list[Array], *, is_test: bool
) -> list[Detection]:
    """Some of the words that are legible in the original. If it has boxes, only those in one."""
    words, detections = ocr.unquoted(_legible(original, outlines)), []
    for index in np.random.default_rng(0).permutation(len(words))[
        : _MOST_TESTED if is_test else _MOST_KEPT
    ]:
        line, word = words[index]
        after, before = (_crop(rgb, line, *word.span()) for rgb in (output, original))
        payload = word[0].casefold().encode()
        if not is_test or reads(before, payload):  # the control: this reader must manage it
            is_read = is_test and (np.array_equal(after, before) or reads(after, payload))
            detections.append(Detection(payload, np.dstack([after, before]), is_read))
    return detections
