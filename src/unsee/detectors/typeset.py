"""A page that comes with its own text. Only what that text does not account for is read."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from re import finditer

import cv2
import numpy as np

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.typeset import Typeset, Word, axes
from unsee.detectors.captioned import CaptionedPage
from unsee.detectors.ocr import detector, reader
from unsee.detectors.ocr.boxes import Box
from unsee.detectors.ocr.page import Page
from unsee.detectors.ocr.reader import Line

_CELL = 16  # pixels


def lines_of(words: list[Word]) -> Iterator[list[Word]]:
    """Those that follow each other closely, in the file and on the page."""
    line: list[Word] = []
    for word in words:
        if line:
            last = line[-1]
            is_level = (
                word.angle == last.angle and abs(word.bottom - last.bottom) < 0.3 * last.height
            )
            if not (is_level and -0.2 < (word.start - last.end) / last.height < 0.8):
                yield line
                line = []
        line.append(word)
    yield from [line] * bool(line)


def as_line(words: list[Word], rgb: Array) -> Line:
    """As if the reader had read it without a doubt."""
    text = " ".join(word.text for word in words)
    parts = [words[0].edges]
    for word in words[1:]:
        parts += [np.full((1, 2), (parts[-1][-1, 1] + word.start) / 2), word.edges]
    edges, angle = np.concatenate(parts), words[0].angle
    top, bottom = min(word.top for word in words), max(word.bottom for word in words)
    middle, height = (edges.min() + edges.max()) / 2, bottom - top
    centre, length = np.array([middle, (top + bottom) / 2]) @ axes(angle), np.ptp(edges)
    core = centre + np.outer(np.linspace(-0.5, 0.5, len(text) + 1) * length, axes(angle)[0])
    box = Box(centre, float(length + 0.3 * height), height, angle, 1, core, height / 2 + 1)
    inked = edges[[character != " " for character in text]] - middle
    gaps = np.column_stack([inked[:-1, 1], np.maximum(inked[1:, 0], inked[:-1, 1])])
    x, y = np.clip(centre, 0, np.subtract(rgb.shape[1::-1], 1)).astype(int)
    return Line(box, text, text, edges.mean(axis=1) - middle, np.ones(1), gaps, rgb[y, x] * 1.0)


def likeness(words: list[Word], rgb: Array) -> tuple[float, Line]:
    """How far what is read in their place agrees with them, from 0 to 1, and what was read."""
    own = as_line(words, rgb)
    seen = reader.skimmed(rgb, own.box)
    said, shown = (list(filter(str.isalnum, line.text.casefold())) for line in (own, seen))
    return SequenceMatcher(None, said, shown, autojunk=False).ratio(), seen


def _is_garbled(words: list[Word], rgb: Array) -> bool:
    """Whether a font's characters are other than it shows, by its longest line and its figures."""
    pieces = list(lines_of(words))
    for counts in (str.isalpha, str.isdigit):
        line = max(pieces, key=lambda own: sum(map(counts, "".join(w.text for w in own))))
        first = max(range(len(line)), key=lambda n: sum(map(counts, line[n].text)))
        sample = line[max(first - 1, 0) :][:5]
        text = "".join(word.text for word in sample)
        if sum(map(counts, text)) >= 4:
            agreement, seen = likeness(sample, rgb)
            is_readable = text.isascii() or (seen.is_telling and seen.confidence > 0.98)
            if agreement < 0.6 and is_readable:
                return True
    return False


def _words(line: Line) -> Iterator[Word]:
    for found in finditer(r"[^ ]+", line.text) if line.confidence > 0.8 else ():
        box, text = line.box, found[0].replace(reader.THIN, " ")
        along, down = box.centre @ axes(box.angle).T
        middles = along + line.centres[slice(*found.span())]
        edges = middles[:, None] + np.array([-0.12, 0.12]) * box.height
        yield Word(text, box.angle, edges, down - 0.4 * box.height, down + 0.4 * box.height)


def _copy(words: Iterable[Word], source: Array, target: Array) -> Array:
    for word in words:
        x, y, width, height = cv2.boundingRect(word.outline.clip(0))
        target[y : y + height, x : x + width] = source[y : y + height, x : x + width]
    return target


class TypesetPage(Page):
    def __init__(self, rgb: Array, typeset: Typeset) -> None:
        super().__init__(rgb, (rgb.shape[1], rgb.shape[0]))
        self._typeset = typeset

    def without_prose(self) -> Array:
        """A column of dense text can pass for a code. A code that is set in a font stays."""
        lines = lines_of(self._typeset.words)
        prose = (
            line for line in lines if sum(w.text.isalpha() and len(w.text) < 20 for w in line) > 3
        )
        return _copy((word for line in prose for word in line), self._typeset.rest, self.rgb.copy())

    @cached_property
    def _trusted(self) -> list[Word]:
        fonts: dict[int, list[Word]] = {}
        for word in self._typeset.words:
            fonts.setdefault(word.font, []).append(word)
        garbled = {font for font, words in fonts.items() if _is_garbled(words, self.rgb)}
        return [word for word in self._typeset.words if word.font not in garbled]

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
        return [as_line(line, self._typeset.rest) for line in lines_of(self._trusted)]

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
