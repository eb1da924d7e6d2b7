"""Which of a page's own text a viewer shows.

No property of a character says that: it may lie under a box, outside a clip, or in a layer that is
off. So the page is rendered with and without its text, and a character is shown if it makes a
difference all over its box. Text that lies on other text is taken away in separate renderings.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from unicodedata import category

import cv2
import numpy as np
import pypdfium2.raw as pdfium

from unsee.core.arrays import Array
from unsee.core.typeset import Typeset, Word
from unsee.io.pdf import characters, words
from unsee.io.pdf.characters import UNMAPPED, Character, Run
from unsee.io.pdf.document import Sheet

_CONTRAST = 24  # levels by which a character must change the page
_SPAN = 0.6  # of its box, each way, that it must change
_SMALLEST = 4  # pixels of a font's size, under which nothing can be read
_WIDEST = 1.8  # sizes of its font; a wider glyph shows more than one character
_MOST_LAYERS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Rendering:
    rgb: Array
    typeset: Typeset
    unseen: list[Word]
    """Drawn, but with nothing to show for it."""
    undrawn: list[Word]
    """In a mode that draws nothing."""


def _layers(runs: list[Run], shape: tuple[int, ...]) -> list[list[Run]]:
    """Groups in which no run lies on another."""
    layers: list[tuple[Array, list[Run]]] = []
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


def _without(sheet: Sheet, runs: list[Run], size: tuple[int, int]) -> Array:
    for run in runs:
        pdfium.FPDFPageObj_SetIsActive(run.handle, False)
    rgb = sheet.rendered(size)
    for run in runs:
        pdfium.FPDFPageObj_SetIsActive(run.handle, True)
    return rgb


def _changed(rgb: Array, other: Array, contrast: int) -> Array:
    return cv2.bitwise_not(cv2.inRange(cv2.absdiff(rgb, other), (0,) * 3, (contrast,) * 3))


def _span(character: Character, changed: Array) -> float:
    left, top, right, bottom = character.box
    _, _, width, height = cv2.boundingRect(changed)
    is_block = min(width, height) > 0.45 * character.run.size and changed.mean() > 237
    if is_block and character.text.isalnum():  # a bar's glyph
        return 0
    if character.text.isascii() and character.text.isalnum():  # a stroke may leave only its ends
        height = int(np.count_nonzero(changed.max(axis=1)))
    # Rounding makes the box up to two pixels larger than the ink.
    return float(min(width / max(right - left - 2, 1), height / max(bottom - top - 2, 1)))


def _measure(layer: list[Run], rgb: Array, others: Array) -> None:
    changed = _changed(rgb, others, _CONTRAST)
    for one in (one for run in layer if run.size >= _SMALLEST for one in run.characters):
        if (own := changed[window := one.window()]).size:
            one.trace = one.ink = _span(one, own)
            if one.ink < _SPAN:
                one.trace = _span(one, _changed(rgb[window], others[window], 1))


def _without_blanks(found: list[Character | None]) -> Iterator[Character | None]:
    """Transcripts pad their lines with signs whose glyphs are blank. Joiners take no room."""
    for one in found:
        if one is None or not one.run.is_drawn or one.text.isalnum():
            yield one
        elif one.trace:
            one.text = one.text.replace("\xad", "-")
            yield one
        elif one.levels[1] - one.levels[0] > 0.3 * one.run.size and _is_unmapped(one):
            one.text = UNMAPPED  # it may be a letter
            yield one
        elif category(one.text) != "Cf":
            yield None


def _is_unmapped(one: Character) -> bool:
    return category(one.text)[0] == "C" or one.text == UNMAPPED


def _is_exact(one: Character) -> bool:
    """Whether it can be taken for the character that it shows."""
    run = one.run
    is_replaced = run.is_replaced and len(run.characters) > 3  # more than a ligature
    is_wide = one.edges[1] - one.edges[0] > _WIDEST * run.size
    return not (is_replaced or is_wide or run.is_mirrored or _is_unmapped(one))


def _unseen(letters: words.Letters) -> Iterator[Word]:
    parts = groupby(letters, lambda one: one.is_known and one.ink < _SPAN / 2)
    return (words.word(list(part)) for is_unseen, part in parts if is_unseen)


def rendering(sheet: Sheet, size: tuple[int, int]) -> Rendering:
    found, rgb = characters.of(sheet, sheet.to_pixels(size)), sheet.rendered(size)
    runs = list(dict.fromkeys(one.run for one in found if one and one.run.is_drawn))
    bare = _without(sheet, runs, size) if runs else rgb
    for layer in _layers(runs, rgb.shape):
        _measure(layer, rgb, bare if len(layer) == len(runs) else _without(sheet, layer, size))
    whole, others, undrawn = list[words.Letters](), list[words.Letters](), list[Word]()
    for letters in words.joined(list(_without_blanks(found))):
        if not letters[0].run.is_drawn:
            undrawn.append(words.word(letters))
        else:
            is_whole = all(one.ink >= _SPAN and _is_exact(one) for one in letters)
            (whole if is_whole else others).append(letters)
    is_typeset: Array = np.zeros(rgb.shape[:2], np.uint8)
    for one in (one for letters in whole for one in letters):
        is_typeset[one.window()] = 1
    is_typeset = cv2.dilate(is_typeset, np.ones((5, 5), np.uint8))
    for one in (one for letters in others for one in letters if one.ink or not one.is_known):
        is_typeset[one.window()] = 0
    faint = [
        words.word(letters)
        for letters in others
        if all(one.trace >= _SPAN and _is_exact(one) for one in letters)
        and 2 * sum(one.ink < _SPAN for one in letters) > len(letters)
    ]
    typeset = Typeset(list(map(words.word, whole)), faint, cv2.copyTo(bare, is_typeset, rgb.copy()))
    return Rendering(rgb, typeset, [word for own in others for word in _unseen(own)], undrawn)
