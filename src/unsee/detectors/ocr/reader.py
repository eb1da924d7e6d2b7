"""Reading lines, with the place of each character."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.ocr import models, skimmer
from unsee.detectors.ocr.boxes import Box, straightened

THIN = "\u2009"
"""Stands for a space that may be the reader's mistake, since the ink shows little gap there."""

_HEIGHT = 48
_STRETCH = 1.12  # the network drops one of two equal characters that stand close
_CHUNK, _OVERLAP = 1600, 192
_ENDS = 0.2  # heights of room before and after a line
SURE = 0.91
"""The mean chance of the characters of a line that read well."""
_SIGNS = {"@": 0.001, "=": 0.02, ":": 0.02}
"""Small, they read as 0, 9, a, a dash, a dot or nothing. From these chances they are tried too."""


@dataclass(frozen=True)
class _Network:
    chances: Callable[[Array], Array]
    """Of each class, at each step along a strip."""
    alphabet: Callable[[], list[str]]
    height: int
    step: int
    lag: float
    """From a character's first step to its middle, in pixels of a strip of the full height."""


_READER = _Network(partial(models.run, models.READER), models.alphabet, _HEIGHT, 8, 2.4)
_SKIMMER = _Network(skimmer.chances, lambda: skimmer.ALPHABET, skimmer.HEIGHT, skimmer.STEP, 2.2)


@dataclass(frozen=True, eq=False, repr=False)
class Line:
    box: Box
    text: str
    variant: str
    """The same, with each sign that one of its characters may have been."""
    centres: Array
    """Of each character, along the box from its middle."""
    chances: Array
    """Of each character that has ink."""
    gaps: Array
    """N×2: the start and end of each stretch without ink."""
    paper: Array
    """The colour behind the writing."""

    @cached_property
    def confidence(self) -> float:
        return float(self.chances.mean()) if len(self.chances) else 0.0

    @property
    def is_telling(self) -> bool:
        """It has enough letters that would not read the other way up."""
        return self.is_sure and len(re.findall(r"[^\W\dEILNOSXZbdgloq]", self.text)) > 3

    @property
    def worth(self) -> float:
        """For choosing between readings. A line that is upside down gives few, unsure ones."""
        return (self.confidence - 0.5) * sum(c.isalnum() or c == "<" for c in self.text)

    @property
    def is_sure(self) -> bool:
        spread = np.diff([-self.box.length / 2, *self.centres, self.box.length / 2]).max()
        is_turned = self.text.count(">") > 3  # a passport's "<<<<" reads well upside down
        return bool(self.confidence > SURE and spread < 2 * self.box.height and not is_turned)

    def moved(self, shift: Array) -> "Line":
        return replace(self, box=self.box.moved(shift))

    def _edge(self, index: int, side: int) -> float:
        """How far a bar must go past a character, to one side, to take in all its ink."""
        height, beside = self.box.height, index + side
        while 0 <= beside < len(self.text) and self.text[beside].isspace():
            beside += side
        own = side * self.centres[index]
        if not 0 <= beside < len(self.text):
            return float(side * max(self.box.length / 2, own + 0.45 * height))
        other, gaps = side * self.centres[beside], np.sort(side * self.gaps, axis=1)
        gaps = gaps[(gaps[:, 1] > own + 0.04 * height) & (gaps[:, 0] < other)]
        gaps = np.clip(gaps, own, other)
        if len(gaps) and (beside != index + side or self.text[beside].isalnum()):
            widths = gaps[:, 1] - gaps[:, 0]
            near, far = gaps[widths >= 0.7 * widths.max()].max(axis=0)
            return float(side * min(max(near + 0.2 * height, own + 0.3 * height), far))
        return float(side * (other - 0.25 * (other - own) * (beside != index + side)))

    def outline(self, start: int, end: int) -> Array:
        """A rectangle round these characters. It is as high as the line is there."""
        box, left, right = self.box, self._edge(start, -1), self._edge(end - 1, 1)
        along, down = box.local(box.core).T
        near = down[(along > left - 2 * box.height) & (along < right + 2 * box.height)]
        top, bottom = (near.min(), near.max()) if len(near) else (down.min(), down.max())
        return box.part(left, right, top - box.reach, bottom + box.reach)


def _classes(strip: Array, network: _Network) -> Array:
    """3×N, for each step along the strip: the likeliest class, its chance, and a possible sign."""
    signs, steps = np.array([network.alphabet().index(sign) for sign in _SIGNS]), np.zeros((3, 0))
    stride = network.step
    for start in range(0, max(strip.shape[1] - _OVERLAP, 1), _CHUNK - _OVERLAP):
        chances = network.chances(strip[:, start : start + _CHUNK])
        best, first, seam = chances.argmax(axis=1), start // stride, 0
        odds = chances[:, signs] / list(_SIGNS.values())
        sign = signs[odds.argmax(axis=1)] * (odds.max(axis=1) > 1)
        if start:  # join where both see no character, near the middle of the overlap
            shared = steps.shape[1] - first
            is_busy = (steps[0, first:] > 0) | (best[:shared] > 0)
            seam = int((np.abs(np.arange(shared) - shared / 2) + 48 / stride * is_busy).argmin())
        own = np.array([best, chances[np.arange(len(best)), best], sign])
        steps = np.hstack([steps[:, : first + seam], own[:, seam:]])
    return steps


def _gaps(strip: Array) -> Array:
    grey = cv2.cvtColor(strip[8:-5], cv2.COLOR_RGB2GRAY)
    contrast = np.ptp(grey, axis=0).astype(float)
    low, high = np.quantile(contrast, (0.05, 0.8))
    is_blank = np.pad(contrast < low + 0.3 * (high - low), 1)
    return np.flatnonzero(is_blank[1:] != is_blank[:-1]).reshape(-1, 2)


def _plain(character: str) -> str:
    """The network also knows full-width and other forms of plain characters."""
    folded = unicodedata.normalize("NFKC", character)
    folded = folded if len(folded) == 1 else character
    return {"–": "-", "—": "-", "\u2212": "-", "。": ".", "、": ","}.get(folded, folded)


def _read(rgb: Array, box: Box, network: _Network) -> Line:
    half = box.length / 2 + _ENDS * box.height
    width = max(math.ceil(2 * half / box.height * _HEIGHT * _STRETCH / 8), 4) * 8
    step = 2 * half / width
    corner = box.centre - np.array([half, box.height / 2]) @ box.axes
    strip = straightened(rgb, corner, box.axes, (step, box.height / _HEIGHT), (width, _HEIGHT))
    height, stride, alphabet = network.height, network.step, network.alphabet()
    shown = cv2.resize(strip, (width * height // _HEIGHT, height), interpolation=cv2.INTER_AREA)
    best, chances, signs = _classes(shown, network)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    runs = np.array([starts, best[starts], *np.maximum.reduceat([chances, signs], starts, axis=1)])
    is_at = np.pad(runs[3] == alphabet.index("@"), 1)
    is_swallowed = is_at[1:-1] & ~is_at[:-2] & ~is_at[2:]
    starts, best, chances, signs = runs[:, (runs[1] > 0) | is_swallowed]
    characters = [_plain(alphabet[int(index)]) or THIN for index in best]
    if re.search("[A-Z0-9]{4}[<ヘへく]{2}", "".join(characters)):  # a passport's filler
        characters = [re.sub("[ヘへく]", "<", character) for character in characters]
    centres, gaps = starts * stride * width / shown.shape[1] + network.lag, _gaps(strip)
    for index in range(1, len(characters) - 1):
        if characters[index] == " ":
            between = np.diff(np.clip(gaps, centres[index - 1], centres[index + 1]))
            if chances[index] < (0.98 if between.max(initial=0) < 0.15 * _HEIGHT else 0.6):
                characters[index] = THIN
    signs[[character == ";" for character in characters]] = 0
    variant = [alphabet[int(s)] or c for s, c in zip(signs, characters, strict=True)]
    inked = np.flatnonzero([not character.isspace() for character in characters])
    kept = slice(inked[0], inked[-1] + 1) if len(inked) else slice(0)
    return Line(
        box,
        "".join(characters[kept]),
        "".join(variant[kept]),
        centres[kept] * step - half,
        chances[inked],
        gaps * step - half,
        np.median(strip[::4, ::4], axis=(0, 1)),
    )


def skimmed(rgb: Array, box: Box) -> Line:
    """A quick reading of a box whose direction is known."""
    return _read(rgb, box, _SKIMMER)


def closely_read(rgb: Array, box: Box) -> Line:
    return _read(rgb, box, _READER)
