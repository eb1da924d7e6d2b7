"""A file's own words as lines, like those that the reader gives."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np

from unsee.core.arrays import Array
from unsee.core.typeset import Word, axes
from unsee.detectors.ocr.boxes import Box
from unsee.detectors.ocr.reader import Line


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


@cache
def _plain(character: str) -> str:
    """The rules know plain characters, and not their wide forms or a typesetter's dashes."""
    if unicodedata.category(character) == "Pd" or character == "\u2212":
        return "-"
    folded = unicodedata.normalize("NFKC", character)
    return folded if len(folded) == 1 and character not in "ºª" else character


def as_line(words: list[Word], rgb: Array) -> Line:
    """As if the reader had read it without a doubt."""
    text = " ".join("".join(map(_plain, word.text)) for word in words)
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
