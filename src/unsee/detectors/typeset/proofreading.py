"""Whether a font's characters are those that it shows. Its map to Unicode may say anything."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.typeset import Word, axes
from unsee.detectors.ocr import reader
from unsee.detectors.ocr.boxes import straightened
from unsee.detectors.ocr.reader import Line
from unsee.detectors.typeset.lines import as_line, lines_of

_LOOKALIKES = str.maketrans("01l|", "oiii")
_LATIN = "\u0250"  # the first character after its letters
_SURE = 0.9
_SMALL_SIGNS = ".,:;-_'\"’"  # the reader often drops them
_HEIGHT, _ROOM = 48, 4  # pixels of a strip, and above and below its words
_MOST_WRONG = 5  # glyphs of a font whose others are still believed
_Glyph = tuple[str, int]
"""A character and its width, since a map may give one character for several glyphs."""


def folded(character: str) -> str:
    """Without case or accent, and with lookalikes made one."""
    return unicodedata.normalize("NFKD", character.casefold())[0].translate(_LOOKALIKES)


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
            is_telling = seen.is_telling or sum(map(str.isdecimal, seen.text)) > 5
            is_readable = text.isascii() or (is_telling and seen.confidence > 0.98)
            if agreement < 0.6 and is_readable:
                return True
    return False


def _counts(character: str) -> bool:
    return character == "@" or (character.isalnum() and character < _LATIN)


def _is_latin(text: str) -> bool:
    return text.isascii() or sum(map(_counts, text)) > 1


def _glyphs(word: Word) -> list[_Glyph]:
    widths = (round(200 * (end - start) / word.height) for start, end in word.edges.tolist())
    return list(zip(word.text, widths, strict=True))


def _side_by_side(words: list[Word], rgb: Array) -> Line:
    """Read as one line, which takes half the time."""
    parts = []
    for word in words:
        step, turn = word.height / (_HEIGHT - 2 * _ROOM), axes(word.angle)
        corner = np.array([word.start - step, word.top]) @ turn
        size = round((word.end - word.start) / step) + 2, _HEIGHT - 2 * _ROOM
        part = straightened(rgb, corner, turn, (step, step), size)
        paper = np.median(part[0], axis=0).tolist()
        parts.append(cv2.copyMakeBorder(part, _ROOM, _ROOM, 2, 2, cv2.BORDER_CONSTANT, None, paper))
    strip = np.hstack(parts)
    whole = Word("-", 0, np.array([(0, strip.shape[1])]), 0, _HEIGHT)
    return reader.skimmed(strip, as_line([whole], strip).box)


def _compared(words: list[Word], rgb: Array) -> tuple[set[_Glyph], set[_Glyph]]:
    """The glyphs that read as their characters, and those that clearly read as something else."""
    right, wrong = set[_Glyph](), set[_Glyph]()
    if not words:
        return right, wrong
    seen, glyphs = _side_by_side(words, rgb), [one for word in words for one in _glyphs(word)]
    said, shown = [folded(c) for c, _ in glyphs], [folded(c) for c in seen.text if not c.isspace()]
    for change, start, end, first, last in SequenceMatcher(None, said, shown, False).get_opcodes():
        read = "".join(shown[first:last])
        if change == "equal":
            right.update(glyphs[start:end])
        elif any(map(_counts, read)) and seen.chances[first:last].mean() > _SURE:
            is_ligature = 0 < start == end  # it is given as one of its letters
            wrong.update(glyphs[start - is_ligature : end + is_ligature])
    return right - wrong, wrong


def _sample(words: dict[Word, set[_Glyph]], wanted: set[_Glyph], *, trims: bool) -> list[Word]:
    """Short words that have all these glyphs between them.

    With `trims`, they lose the ends that add nothing. That is faster to read, but less sure.
    """
    holders = {word: own & wanted for word, own in words.items()}
    chosen = []
    while holders := {word: own for word, own in holders.items() if own}:
        best = max(holders, key=lambda word: len(holders[word]) / (len(word.text) + 1))
        places = [place for place, glyph in enumerate(_glyphs(best)) if glyph in holders[best]]
        part = slice(places[0], places[-1] + 1) if trims else slice(None)
        chosen.append(replace(best, text=best.text[part], edges=best.edges[part]))
        done = holders[best]
        holders = {word: own - done for word, own in holders.items()}
    return chosen


def _wrong_glyphs(words: list[Word], rgb: Array) -> set[_Glyph] | None:
    """Of one font, or None if it is garbled as a whole. The reader slips, so each has two tries."""
    latin = {word.text: word for word in words if _is_latin(word.text)}
    left = {word: set(_glyphs(word)) for word in latin.values()}
    used = set[_Glyph]().union(*left.values())
    right, wrong = _compared(_sample(left, used, trims=True), rgb)
    if len(wrong) <= 2 * _MOST_WRONG:
        doubtful = wrong | {glyph for glyph in used - right if glyph[0] not in _SMALL_SIGNS}
        cleared, again = _compared(_sample(left, doubtful, trims=False), rgb)
        wrong = (wrong - cleared) | (again & doubtful)
    is_vouched_for = len(right) > 0.8 * len(used) and 2 * len(latin) > len({w.text for w in words})
    is_garbled = len(wrong) > _MOST_WRONG or (not is_vouched_for and _is_garbled(words, rgb))
    return None if is_garbled else wrong


def garbled(words: list[Word], rgb: Array) -> Iterator[Word]:
    """Those that are not to be believed. One wrong glyph takes its line with it."""
    fonts: dict[int, list[Word]] = {}
    for word in (word for word in words if not word.is_stacked):
        fonts.setdefault(word.font, []).append(word)
    wrong = {font: _wrong_glyphs(own, rgb) for font, own in fonts.items()}
    for line in lines_of(words):
        if any((own := wrong.get(word.font)) and own & set(_glyphs(word)) for word in line):
            yield from line
        else:
            yield from (word for word in line if wrong.get(word.font, ()) is None)
