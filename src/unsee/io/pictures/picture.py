"""A decoded picture: its pixels, and the little else that may be written out again."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

import numpy as np

from unsee.core.canvas import Canvas
from unsee.core.keyframes import Showing
from unsee.core.regions import Region
from unsee.io.pictures.tags import Tags


@dataclass
class Frame:
    canvas: Canvas
    mode: str = ""
    """Pillow's name for how the file stored it. Palettes and single bits are restored from it."""
    settings: dict[str, Any] = field(default_factory=dict)
    """What the writer may keep. Readers name each entry, so this is the metadata allow-list."""
    duration: float = 0
    """Milliseconds."""
    filled: tuple[Region, ...] = ()
    """Where a writer that is short of colours may approximate."""
    tags: Tags = field(default_factory=Tags)
    """The first frame's stand for the file."""

    def upright(self) -> "Frame":
        """The same frame with its orientation applied to the samples."""
        canvas = Canvas(np.ascontiguousarray(self.canvas.upright), self.canvas.colours)
        settings = dict(self.settings)
        if "dpi" in settings and self.canvas.orientation > 4:
            settings["dpi"] = settings["dpi"][::-1]
        return replace(self, canvas=canvas, settings=settings)


@dataclass
class Picture:
    format: str
    frames: list[Frame]
    settings: dict[str, Any] = field(default_factory=dict)
    """As a frame's, for the file as a whole."""
    colour_space: bytes = b""
    """The H.273 numbers of the primaries and the transfer curve, where the file gives them."""

    @property
    def canvases(self) -> list[Canvas]:
        return [frame.canvas for frame in self.frames]

    @property
    def showings(self) -> list[Showing]:
        durations = [frame.duration / 1000 for frame in self.frames]
        sizes = (canvas.size for canvas in self.canvases)
        return list(map(Showing, [0, *accumulate(durations)], durations, sizes))

    def keep(self, wanted: Collection[str]) -> set[str]:
        """Have these groups of metadata written too. Give all that will be."""
        first = self.frames[0]
        first.tags = Tags() if self.format in ("GIF", "BMP") else replace(first.tags, wanted=wanted)
        return first.tags.kept
