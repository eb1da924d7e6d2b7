"""Giving the reader those words of a skimmed line that need it, since it is slow."""

import math
import re
from dataclasses import replace

import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.ocr import models, reader
from unsee.detectors.ocr.reader import Line

_DOUBTFUL = 0.85  # the chance of a skimmed character under which its word is read again
_APART, _CONTEXT = 1.2, 0.8  # heights: that could hold a missed character; read beside a word
_EXACTING = re.compile(
    rf"[@=<_{models.IDEOGRAPHS}-\U0010ffff]|\d(?:[\s(/)-]{{0,2}}\d){{6}}|[a-z]\d|\d[A-Z]+\d|\S{{20}}"
)
"""Long numbers, codes and addresses, in which each character counts, and other scripts."""
_IN_A_CODE = re.compile(rf"(?<=[\d#$%&*+_]){reader.THIN}|{reader.THIN}(?=[\d#$%&*+_])")
"""A doubtful space that could cut a password or a number in two."""


def _doubts(line: Line) -> list[tuple[int, int]]:
    """The start and end of each run of words that are unclear, or whose every character counts."""
    box, is_inked = line.box, np.array([not c.isspace() for c in line.text])
    is_apart = np.diff([-box.length / 2, *line.centres[is_inked], box.length / 2])
    is_apart = is_apart > _APART * box.height
    is_marked = np.zeros(len(line.text), bool)
    is_marked[is_inked] = (line.chances < _DOUBTFUL) | is_apart[1:] | is_apart[:-1]
    for found in (one for text in {line.text, line.variant} for one in _EXACTING.finditer(text)):
        # With the word on each side, which may be its label or a piece that a false space cut off.
        before = line.text[: found.start()].rpartition(" ")[0]
        after = re.compile("[^ ]* *.?").match(line.text, found.end())
        is_marked[max(len(before) - 1, 0) : after.end() if after else None] = True
        is_marked |= [character.isdigit() for character in line.text]
    for found in _IN_A_CODE.finditer(line.text):
        is_marked[found.start()] = True
    runs: list[tuple[int, int]] = []
    for start, end in (word.span() for word in re.finditer("[^ ]+", line.text)):
        if is_marked[start:end].any():
            runs.append((runs.pop()[0] if runs and start - runs[-1][1] < 8 else start, end))
    return runs


def _reread(rgb: Array, line: Line, start: int, end: int) -> Line:
    """With the reader's account of these words in the place of the skimmer's."""
    box, context = line.box, _CONTEXT * line.box.height
    edges = np.concatenate([[-math.inf], line.centres, [math.inf]])
    low, high = edges[start], edges[end + 1]  # the spaces round them
    left, right = max(low - context, -box.length / 2), min(high + context, box.length / 2)
    middle = (left + right) / 2
    part = replace(box, centre=box.centre + middle * box.axes[0], length=right - left)
    close = reader.closely_read(rgb, part)
    inside = [c for c in _characters(close, middle) if low < c[2] < high]
    own = _characters(line, 0)
    inked = [n for n, one in enumerate(inside) if not one[0].isspace()]
    if not inked:
        return line
    text, variant, centres, chances = zip(
        *own[:start], *inside[inked[0] : inked[-1] + 1], *own[end:], strict=True
    )
    return replace(
        line,
        text="".join(text),
        variant="".join(variant),
        centres=np.array(centres),
        chances=np.array(chances)[[not c.isspace() for c in text]],
    )


def _characters(line: Line, shift: float) -> list[tuple[str, str, float, float]]:
    """Each with its variant, its centre and its chance."""
    chances = np.zeros(len(line.text))
    chances[[not character.isspace() for character in line.text]] = line.chances
    return list(zip(line.text, line.variant, line.centres + shift, chances, strict=True))


def checked(rgb: Array, line: Line) -> Line:
    """A skimmed line, of which the reader has read all that may matter."""
    runs = _doubts(line) if line.is_sure else None
    if runs is None or sum(end - start + 4 for start, end in runs) > 0.8 * len(line.text):
        return reader.closely_read(rgb, line.box)
    for start, end in reversed(runs):
        line = _reread(rgb, line, start, end)
    return line
