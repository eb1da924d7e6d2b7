"""A page that comes with its own text. Only what that text does not account for is read."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from re import finditer

import cv2
import numpy as np

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.typeset import Typeset, Word, axes
from unsee.detectors.captioned import CaptionedPage
from unsee.detectors.ocr import detector, reader
from unsee.detectors.ocr.page import Page
from unsee.detectors.ocr.reader import Line
from unsee.detectors.typeset import proofreading
from unsee.detectors.typeset.lines import as_line, lines_of

_CELL = 16  # pixels


def _words(line: Line) -> Iterator[Word]:
    for found in finditer(r"[^ ]+", line.text) if line.confidence > 0.8 else ():
        box, text = line.box, found[0].replace(reader.THIN, " ")
        along, down = box.centre @ axes(box.angle).T
        middles = along + line.centres[slice(*found.span())]
        edges = middles[:, None] + np.array([-0.12, 0.12]) * box.height
        yield Word(text, box.angle, edges, down - 0.4 * box.height, down + 0.4 * box.height)


def _is_prose(words: Iterable[str]) -> bool:
    return sum(word.isalpha() and len(word) < 20 for word in words) > 3


def _copy(words: Iterable[Word], source: Array, target: Array) -> Array:
    for word in words:
        x, y, width, height = cv2.boundingRect(word.outline.clip(0))
        target[y : y + height, x : x + width] = source[y : y + height, x : x + width]
    return target


class TypesetPage(Page):
    def __init__(self, rgb: Array, typeset: Typeset) -> None:
        super().__init__(rgb, (rgb.shape[1], rgb.shape[0]))
        self._typeset = typeset

    def without_prose(self, *, reads: bool = False) -> Array:
        """A column of dense text can pass for a code. A code that is set in a font stays.

        With `reads`, the prose of a scan goes too.
        """
        prose = (own for own in lines_of(self._typeset.words) if _is_prose(w.text for w in own))
        rgb = _copy((word for line in prose for word in line), self._typeset.rest, self.rgb.copy())
        for line in self._read if reads else ():
            if line.is_telling and _is_prose(line.text.split()):
                cv2.fillConvexPoly(rgb, line.box.outline.astype(np.int32), line.paper.tolist())
        return rgb

    @cached_property
    def _trusted(self) -> list[Word]:
        garbled = set(proofreading.garbled(self._typeset.words, self.rgb))
        return [word for word in self._typeset.words if word not in garbled]

    @cached_property
    def _unread(self) -> list[tuple[Array, Page]]:
        """The parts with marks that could be writing, each with its corner."""
        garbled = set(self._typeset.words).difference(self._trusted)
        rest = _copy(garbled, self.rgb, self._typeset.rest.copy())
        marks = detector.corners(rest)
        cells = cv2.resize(
            marks * 255, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA
        )
        busy = cv2.dilate((cells > 9).view(np.uint8), np.ones((5, 9), np.uint8))
        places = cv2.connectedComponentsWithStats(busy)[2][1:, :4] * _CELL
        parts = boxes.merged(np.hstack([places[:, :2], places[:, :2] + places[:, 2:]]))
        return [
            (np.array([x, y]), CaptionedPage(rest[y:bottom, x:right], self._whole))
            for x, y, right, bottom in parts.tolist()
            if cv2.countNonZero(marks[y:bottom, x:right]) >= detector.SPECKS
        ]

    @cached_property
    def _own(self) -> list[Line]:
        lines = (*lines_of(self._trusted), *lines_of(self._typeset.faint))
        return [as_line(line, self._typeset.rest) for line in lines]

    @cached_property
    def _read(self) -> list[Line]:
        return [line.moved(corner) for corner, part in self._unread for line in part.lines]

    @cached_property
    def detection(self) -> detector.Detection:
        lines, others = [line.box for line in self._own], []
        for corner, part in self._unread:
            lines += [box.moved(corner) for box in part.detection.lines]
            others += [box.moved(corner) for box in part.detection.others]
        return detector.Detection(lines, others)

    @cached_property
    def lines(self) -> list[Line]:
        return self._own + self._read

    @property
    def words(self) -> list[Word]:
        """All that the page shows, as far as it is known."""
        read = sorted(
            self._read, key=lambda line: (line.box.centre[1] // line.box.height, line.box.centre[0])
        )
        return self._trusted + [
            w for line in read if not line.box.is_mirrored for w in _words(line)
        ]
