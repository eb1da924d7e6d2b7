"""The characters that a page draws, with their places in a rendering of it."""

import ctypes
import math
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from unsee.core.arrays import Array
from unsee.io.pdf.document import Sheet

UNMAPPED = "\ufffd"
_HYPHEN = "\x02\ufffe"  # what PDFium gives for one at the end of a line
_UNDRAWN = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_CAPITAL = 0.72  # its height, in sizes of its font


@dataclass(eq=False, repr=False)
class Run:
    """A text object."""

    handle: Any
    angle: float
    size: float
    font: int
    is_drawn: bool
    """Its mode puts ink on the page, unlike that of a scan's text layer."""
    is_mirrored: bool
    is_replaced: bool
    """The file gives other words to stand for it."""
    characters: list["Character"] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Character:
    """Places are along its run and down it, as those of a `Word`."""

    text: str
    run: Run
    box: tuple[int, int, int, int]
    """Left, top, right and bottom of its ink, in the rendering."""
    edges: tuple[float, float]
    """Where its ink starts and ends."""
    advance: tuple[float, float]
    """The same for the room that it takes."""
    levels: tuple[float, float]
    """The top and the bottom of its ink."""
    baseline: float
    ink: float = 0
    """The share of its box that it spans in the rendering, the lesser of the two ways."""
    trace: float = 0
    """The same, however faintly."""
    is_known: bool = True
    """Whether those could be measured."""

    def window(self, shrink: float = 0) -> tuple[slice, slice]:
        left, top, right, bottom = self.box
        x, y = int(shrink * (right - left)), int(shrink * (bottom - top))
        return np.s_[max(top + y, 0) : max(bottom - y, 0), max(left + x, 0) : max(right - x, 0)]


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _run(text: Any, index: int, handle: Any, matrix: Array) -> Run:
    pdfium.FPDFText_GetMatrix(text, index, own := pdfium.FS_MATRIX())
    size = pdfium.FPDFText_GetFontSize(text, index)
    along, up = size * np.array([(own.a, own.b), (own.c, own.d)]) @ matrix[:2]
    count = pdfium.FPDFPageObj_CountMarks(handle)
    marks = (pdfium.FPDFPageObj_GetMark(handle, number) for number in range(count))
    return Run(
        handle,
        round(math.atan2(along[1], along[0]), 3),
        math.hypot(*up),
        _address(pdfium.FPDFTextObj_GetFont(handle)),
        is_drawn=pdfium.FPDFTextObj_GetTextRenderMode(handle) not in _UNDRAWN,
        is_mirrored=bool(along[0] * up[1] > along[1] * up[0]),
        is_replaced=any(pdfium.FPDFPageObjMark_GetParamValueType(m, b"ActualText") for m in marks),
    )


def _correct_sizes(runs: Iterable[Run]) -> None:
    """A Type 3 font has units of its own, so its size need say nothing of its letters'."""
    fonts: dict[int, list[Run]] = {}
    for run in (run for run in runs if run.is_drawn and run.size):
        fonts.setdefault(run.font, []).append(run)
    for own in fonts.values():
        letters = (one for run in own for one in run.characters if one.text.isalnum())
        heights = [(one.levels[1] - one.levels[0]) / one.run.size for one in letters]
        if (tall := float(np.quantile(heights or [0], 0.9))) and not 0.3 < tall < 1.2:
            for run in own:
                run.size *= tall / _CAPITAL


def _places(numbers: Array, angles: Array, matrix: Array) -> Iterable[tuple[Any, ...]]:
    """From rows of the ink's box, the origin and the room's box, in the file's own space."""
    corners = numbers[:, [(0, 2), (1, 2), (1, 3), (0, 3), (4, 5), (6, 8), (7, 9)]]
    points = np.nan_to_num(corners @ matrix[:2] + matrix[2]).clip(-1e7, 1e7)
    cos, sin, ink = np.cos(angles)[:, None], np.sin(angles)[:, None], points[:, :4]
    along = points[..., 0] * cos + points[..., 1] * sin
    down = points[..., 1] * cos - points[..., 0] * sin
    # The upright box of a tilted letter is larger than the letter.
    reach = np.ptp(down[:, :4], axis=1, keepdims=True) / (np.abs(cos) + np.abs(sin)) ** 2 / 2
    columns = (
        np.hstack([np.floor(ink.min(axis=1)), np.ceil(ink.max(axis=1))]).astype(int),
        np.sort(along[:, :4])[:, [0, 3]],
        np.sort(along[:, 5:]),
        down[:, :4].mean(axis=1, keepdims=True) + reach * (-1, 1),
        down[:, 4],
    )
    return zip(*(column.tolist() for column in columns), strict=True)


def of(sheet: Sheet, matrix: Array) -> list[Character | None]:
    """In the order of reading, with None for each space. `matrix` is that of `Sheet.to_pixels`."""
    runs: dict[int, Run] = {}
    found: list[tuple[str, Run] | None] = []
    places, numbers, room = [], [ctypes.c_double() for _ in range(6)], pdfium.FS_RECTF()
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
            pdfium.FPDFText_GetLooseCharBox(text, index, room)
            places.append(
                [*(n.value for n in numbers), room.left, room.right, room.bottom, room.top]
            )
            is_unmapped = pdfium.FPDFText_HasUnicodeMapError(text, index) == 1
            letter = "-" if letter in _HYPHEN else UNMAPPED if is_unmapped else letter
            found.append((letter, runs[key]))
    angles = np.array([one[1].angle for one in found if one])
    rows = iter(_places(np.reshape(places, (-1, 10)), angles, matrix))
    made = [one and Character(*one, *next(rows)) for one in found]
    for character in filter(None, made):
        character.run.characters.append(character)
    _correct_sizes(runs.values())
    return made
