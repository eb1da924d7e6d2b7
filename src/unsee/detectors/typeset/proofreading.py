"""Whether a font's characters are those that it shows. Its map to Unicode may say anything."""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from unsee.core.arrays import Array
from unsee.core.typeset import Word
from unsee.detectors.ocr import reader
from unsee.detectors.ocr.reader import Line
from unsee.detectors.typeset.lines import as_line, lines_of

_LOOKALIKES = str.maketrans("01l|", "oiii")
_LATIN = "\u0250"  # the first character after its letters
_SURE = 0.9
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
            is_readable = text.isascii() or (seen.is_telling and seen.confidence > 0.98)
            if agreement < 0.6 and is_readable:
                return True
    return False


def _counts(character: str) -> bool:
    return character == "@" or (character.isalnum() and character < _LATIN)


def _glyphs(word: Word) -> list[_Glyph]:
    widths = (round(8 * (end - start) / word.height) for start, end in word.edges.tolist())
    return list(zip(word.text, widths, strict=True))


def _misread(word: Word, rgb: Array) -> set[_Glyph]:
    """Those in whose place something else is clearly read."""
    own = as_line([word], rgb)
    seen = reader.skimmed(rgb, own.box)
    said, shown = ([folded(c) for c in line.text if not c.isspace()] for line in (own, seen))
    wrong: set[_Glyph] = set()
    for change, start, end, first, last in SequenceMatcher(None, said, shown, False).get_opcodes():
        read = "".join(shown[first:last])
        is_clear = change != "equal" and read and seen.chances[first:last].min() > _SURE
        if is_clear and read.isascii() and any(map(_counts, read)):
            is_ligature = 0 < start == end < len(said)  # it is given as one of its letters
            wrong.update(_glyphs(word)[start - is_ligature : end + is_ligature])
    return wrong


def _wrong_glyphs(words: list[Word], rgb: Array) -> set[_Glyph]:
    """Each is read in a short word. One that differs there gets a second chance in another."""
    samples: dict[_Glyph, list[Word]] = {}
    for word in sorted(words, key=lambda word: abs(len(word.text) - 4.4)):
        for glyph in dict.fromkeys(_glyphs(word)) if sum(map(_counts, word.text)) > 1 else ():
            samples.setdefault(glyph, []).append(word)
    right, wrong, read = set[_Glyph](), set[_Glyph](), set[Word]()
    for glyph in sorted(samples, key=lambda glyph: len(samples[glyph])):
        for word in samples[glyph][:2]:
            if glyph not in right and word not in read:
                read.add(word)
                wrong |= (misread := _misread(word, rgb))
                right |= set(_glyphs(word)) - misread
    return wrong - right


def garbled(words: list[Word], rgb: Array) -> Iterator[Word]:
    """Those that are not to be believed. One wrong glyph takes its line with it."""
    fonts: dict[int, list[Word]] = {}
    for word in (word for word in words if not word.is_stacked):
        fonts.setdefault(word.font, []).append(word)
    lost = {font for font, own in fonts.items() if _is_garbled(own, rgb)}
    wrong = {font: _wrong_glyphs(own, rgb) for font, own in fonts.items() if font not in lost}
    lost |= {font for font, glyphs in wrong.items() if len(glyphs) > _MOST_WRONG}
    for line in lines_of(words):
        if any(wrong.get(word.font) and wrong[word.font] & set(_glyphs(word)) for word in line):
            yield from line
        else:
            yield from (word for word in line if word.font in lost)
