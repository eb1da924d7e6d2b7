"""A page's own text, and which of it a viewer shows.

No property of a character says that: it may lie under a box, outside a clip, or in a layer that is
off. So the page is rendered with and without its text, and a character is shown if it makes a
difference all over its box. Text that lies on other text is taken away in separate renderings.
"""

import ctypes
import math
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import cv2
import numpy as np
import pypdfium2.raw as pdfium

from unsee.core.arrays import Array
from unsee.core.typeset import Typeset, Word
from unsee.io.pdf.document import Sheet

_CONTRAST = 24  # levels by which a character must change the page
_SPAN = 0.6  # of its box, each way, that it must change
_SMALLEST = 4  # pixels of a font's size, under which nothing can be read
_MOST_LAYERS = 4
_ABOVE, _BELOW = 0.9, 0.27  # of a font's size, from the baseline
_HYPHEN = "\x02\ufffe"  # what PDFium gives for one at the end of a line


@dataclass(eq=False, repr=False)
class _Run:
    """A text object."""

    handle: Any
    angle: float
    size: float
    font: int
    is_drawn: bool
    """Its mode puts ink on the page, unlike that of a scan's text layer."""
    is_replaced: bool
    """The file gives other words to stand for it."""
    characters: list["_Character"] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class _Character:
    text: str
    run: _Run
    box: tuple[int, int, int, int]
    """Left, top, right and bottom of its ink."""
    edges: tuple[float, float]
    baseline: float
    ink: float = 0
    """The share of its box that it spans in the rendering, the lesser of the two ways."""
    is_known: bool = True
    """Whether `ink` could be measured."""

    def window(self, shrink: float = 0) -> tuple[slice, slice]:
        left, top, right, bottom = self.box
        x, y = int(shrink * (right - left)), int(shrink * (bottom - top))
        return np.s_[max(top + y, 0) : max(bottom - y, 0), max(left + x, 0) : max(right - x, 0)]


@dataclass(frozen=True, eq=False, repr=False)
class Rendering:
    rgb: Array
    typeset: Typeset
    unseen: list[Word]
    """Drawn, but with nothing to show for it."""
    undrawn: list[Word]
    """In the mode that draws nothing."""


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _run(text: Any, index: int, handle: Any, matrix: Array) -> _Run:
    pdfium.FPDFText_GetMatrix(text, index, own := pdfium.FS_MATRIX())
    along, up = np.array([(own.a, own.b), (own.c, own.d)]) @ matrix[:2]
    size = abs(pdfium.FPDFText_GetFontSize(text, index) * float(np.hypot(*up)))
    count, mode = (
        pdfium.FPDFPageObj_CountMarks(handle),
        pdfium.FPDFTextObj_GetTextRenderMode(handle),
    )
    marks = (pdfium.FPDFPageObj_GetMark(handle, number) for number in range(count))
    return _Run(
        handle,
        round(math.atan2(along[1], along[0]), 3),
        size,
        _address(pdfium.FPDFTextObj_GetFont(handle)),
        is_drawn=mode != pdfium.FPDF_TEXTRENDERMODE_INVISIBLE,
        is_replaced=any(pdfium.FPDFPageObjMark_GetParamValueType(m, b"ActualText") for m in marks),
    )


def _characters(sheet: Sheet, matrix: Array) -> list[_Character | None]:
    """In the order of reading, with None for each space."""
    runs: dict[int, _Run] = {}
    found: list[tuple[str, _Run] | None] = []
    places, numbers = [], [ctypes.c_double() for _ in range(6)]
    with closing(sheet.page.get_textpage()) as page:
        for index in range(pdfium.FPDFText_CountChars(text := page.raw)):
            letter = chr(min(pdfium.FPDFText_GetUnicode(text, index), 0x10FFFF))
            if letter.isspace() or not (handle := pdfium.FPDFText_GetTextObject(text, index)):
                found.append(None)
                continue
            if (key := _address(handle)) not in runs:
                runs[key] = _run(text, index, handle, matrix)
            pdfium.FPDFText_GetCharBox(text, index, *numbers[:4])
            pdfium.FPDFText_GetCharOrigin(text, index, *numbers[4:])
            places.append([number.value for number in numbers])
            is_unmapped = pdfium.FPDFText_HasUnicodeMapError(text, index) == 1
            found.append(
                ("-" if letter in _HYPHEN else "\ufffd" if is_unmapped else letter, runs[key])
            )
    own = np.reshape(places, (-1, 6))[:, [(0, 2), (1, 2), (1, 3), (0, 3), (4, 5)]]
    points = np.nan_to_num(own @ matrix[:2] + matrix[2]).clip(-1e7, 1e7)
    angles = np.array([one[1].angle for one in found if one]).reshape(-1, 1)
    along = points[:, :4, 0] * np.cos(angles) + points[:, :4, 1] * np.sin(angles)
    baselines = points[:, 4, 1] * np.cos(angles[:, 0]) - points[:, 4, 0] * np.sin(angles[:, 0])
    boxes = np.hstack([np.floor(points[:, :4].min(axis=1)), np.ceil(points[:, :4].max(axis=1))])
    edges = np.column_stack([along.min(axis=1), along.max(axis=1)])
    rows = zip(boxes.astype(int).tolist(), edges.tolist(), baselines.tolist(), strict=True)
    made = [one and _Character(*one, *next(rows)) for one in found]
    for character in filter(None, made):
        character.run.characters.append(character)
    return made


def _layers(runs: list[_Run], shape: tuple[int, ...]) -> list[list[_Run]]:
    """Groups in which no run lies on another."""
    layers: list[tuple[Array, list[_Run]]] = []
    for run in runs:
        windows = [character.window(0.25) for character in run.characters]
        free = (one for one in layers if not any(one[0][window].any() for window in windows))
        if (layer := next(free, None)) is None and len(layers) < _MOST_LAYERS:
            layers.append(layer := (np.zeros(shape[:2], bool), []))
        for character, window in zip(run.characters, windows, strict=True):
            character.is_known = layer is not None
            if layer:
                layer[0][window] = True
        if layer:
            layer[1].append(run)
    return [own for _, own in layers]


def _without(sheet: Sheet, runs: list[_Run], size: tuple[int, int]) -> Array:
    for run in runs:
        pdfium.FPDFPageObj_SetIsActive(run.handle, False)
    rgb = sheet.rendered(size)
    for run in runs:
        pdfium.FPDFPageObj_SetIsActive(run.handle, True)
    return rgb


def _measure(character: _Character, changed: Array) -> None:
    left, top, right, bottom = character.box
    own = changed[character.window()]
    if not own.size or character.run.size < _SMALLEST:
        return
    _, _, width, height = cv2.boundingRect(own)
    is_block = min(width, height) > 0.45 * character.run.size and own.mean() > 237  # a bar's glyph
    if width and not (is_block and character.text.isalnum()):
        # Rounding makes the box up to two pixels larger than the ink.
        character.ink = min(width / max(right - left - 2, 1), height / max(bottom - top - 2, 1))


def _split(characters: list[_Character | None]) -> Iterator[list[_Character]]:
    """Into words: at spaces, and wherever the next character is not beside the last."""
    word: list[_Character] = []
    for one in (*characters, None):
        if one and word:
            last, size = word[-1], max(one.run.size, word[-1].run.size)
            gap = max(one.edges[0] - last.edges[1], last.edges[0] - one.edges[1])
            is_alike = (one.run.angle, one.run.is_drawn) == (last.run.angle, last.run.is_drawn)
            if is_alike and gap < 0.7 * size and abs(one.baseline - last.baseline) < 0.5 * size:
                word.append(one)
                continue
        yield from [word] * bool(word)
        word = [one] if one else []


def _word(characters: list[_Character]) -> Word:
    """From left to right, as a text layer has even Arabic and Hebrew."""
    if characters[0].edges[0] > characters[-1].edges[0]:
        characters = characters[::-1]
    run, edges = characters[0].run, np.array([one.edges for one in characters])
    top = min(one.baseline - _ABOVE * one.run.size for one in characters)
    bottom = max(one.baseline + _BELOW * one.run.size for one in characters)
    return Word("".join(one.text for one in characters), run.angle, edges, top, bottom, run.font)


def _is_whole(word: list[_Character]) -> bool:
    """Shown in full, and with the characters that it shows."""

    def is_shown(one: _Character) -> bool:
        is_mapped = unicodedata.category(one.text)[0] != "C" and one.text != "\ufffd"
        is_replaced = one.run.is_replaced and len(one.run.characters) > 3  # more than a ligature
        return one.ink >= _SPAN and is_mapped and not is_replaced

    return all(map(is_shown, word))


def rendering(sheet: Sheet, size: tuple[int, int]) -> Rendering:
    characters, rgb = _characters(sheet, sheet.to_pixels(size)), sheet.rendered(size)
    runs = list(dict.fromkeys(one.run for one in characters if one and one.run.is_drawn))
    bare = _without(sheet, runs, size) if runs else rgb
    for layer in _layers(runs, rgb.shape):
        others = bare if len(layer) == len(runs) else _without(sheet, layer, size)
        changed = cv2.bitwise_not(cv2.inRange(cv2.absdiff(rgb, others), (0,) * 3, (_CONTRAST,) * 3))
        for character in (one for run in layer for one in run.characters):
            _measure(character, changed)
    # Transcripts pad their lines with signs whose glyphs are blank.
    is_blank = (
        one and one.run.is_drawn and not (one.ink or one.text.isalnum()) for one in characters
    )
    words = list(
        _split([None if blank else c for c, blank in zip(characters, is_blank, strict=True)])
    )
    is_typeset: Array = np.zeros(rgb.shape[:2], np.uint8)
    whole = list(filter(_is_whole, words))
    for word in whole:
        for one in word:
            is_typeset[one.window()] = 1
    is_typeset = cv2.dilate(is_typeset, np.ones((5, 5), np.uint8))
    unseen, kept = [], set(map(id, whole))
    for word in (word for word in words if id(word) not in kept and word[0].run.is_drawn):
        for one in (one for one in word if one.ink or not one.is_known):
            is_typeset[one.window()] = 0
        parts = groupby(word, lambda one: one.is_known and one.ink < _SPAN / 2)
        unseen += [_word(list(part)) for is_unseen, part in parts if is_unseen]
    typeset = Typeset(list(map(_word, whole)), cv2.copyTo(bare, is_typeset, rgb.copy()))
    return Rendering(rgb, typeset, unseen, [_word(w) for w in words if not w[0].run.is_drawn])
