"""Writing templates onto a surface, and keeping the box of every word."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.documents import items
from unsee.core.arrays import Array

_Run = list[tuple[str, int]]
"""Characters, each with its item's number, or -1."""


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    path = next(Path("/usr/share/fonts").rglob(f"{name}.[ot]tf"), None)
    if path is None:
        raise SystemExit(f"The font {name} is missing. docs/benchmarks.md lists the packages.")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@dataclass
class Item:
    kind: str
    text: str
    pieces: list[Array] = field(default_factory=list)
    """The corners of its ink's box in each row."""


class Sheet:
    def __init__(self, rng: Random, size: tuple[int, int], colour: str | tuple[int, ...]) -> None:
        self.rng, self.image = rng, Image.new("RGB", size, colour)
        self.pen = ImageDraw.Draw(self.image)
        self.items: list[Item] = []
        self.words: list[str] = []

    def _run(self, template: str) -> _Run:
        run: _Run = []
        for index, part in enumerate(re.split(r"\{(\w+)\}", template)):
            if index % 2 and part in items.PERSONAL:
                self.items.append(Item(part, items.PERSONAL[part](self.rng)))
                run += [(c, len(self.items) - 1) for c in self.items[-1].text]
            else:
                run += [(c, -1) for c in (items.HARMLESS[part](self.rng) if index % 2 else part)]
        self.words += "".join(c if whose < 0 else " " for c, whose in run).split()
        return run

    def _row(
        self, x: float, y: float, run: _Run, face: ImageFont.FreeTypeFont, ink: object
    ) -> None:
        text, start = "".join(c for c, _ in run), 0
        self.pen.text((x, y), text, ink, face)
        for whose, group in groupby(run, key=lambda pair: pair[1]):
            own = "".join(c for c, _ in group)
            if whose >= 0 and own.strip():
                lead = face.getlength(text[: start + len(own) - len(own.lstrip())])
                mask, (left, top) = face.getmask2(own.strip())
                a, b, c, d = np.add(mask.getbbox(), (x + lead + left, y + top) * 2)
                self.items[whose].pieces.append(np.array([(a, b), (c, b), (c, d), (a, d)]))
            start += len(own)

    def write(
        self,
        place: tuple[float, float],
        template: str,
        face: ImageFont.FreeTypeFont,
        ink: object,
        *,
        width: float | None = None,
        by_words: bool = True,
        spacing: float = 1.35,
        align: float = 0,
    ) -> float:
        """Wrap at the width, inside a word if need be. Give the top of the next row."""
        (x, y), width = place, width or self.image.width - place[0] - 8
        for line in template.split("\n"):
            run = self._run(line)
            while True:
                text = "".join(c for c, _ in run)
                count = len(text)
                while face.getlength(text[:count]) > width:
                    count -= 1
                if by_words and count < len(text) and " " in text[1 : count + 1]:
                    count = text.rindex(" ", 0, count + 1) + 1
                shift = align * (width - face.getlength(text[:count].rstrip()))
                self._row(round(x + shift), round(y), run[:count], face, ink)
                y, run = y + spacing * face.size, run[count:]
                if not run:
                    break
        return y

    def cut_below(self, bottom: float) -> "Sheet":
        self.image = self.image.crop((0, 0, self.image.width, round(bottom)))
        return self
