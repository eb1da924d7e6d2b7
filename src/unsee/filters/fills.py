"""Covering regions. A fill is handed its surroundings with every region already blanked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters import inpaint
from unsee.filters.canvas import Canvas, copy_where
from unsee.filters.regions import Region, mask

_CONTRAST = 58  # of a bar, in 8-bit levels


def _near(width: int, height: int) -> int:
    return 6 + min(width, height) // 8


@dataclass(frozen=True)
class Fill:
    paint: Callable[[Canvas, Array, Array], Array]
    """From a blanked patch, its H×W mask of holes, and the box of the one that is to be filled, to
    the samples to put there, or one pixel."""
    reach: Callable[[int, int], int] = _near
    """How far round a hole of this width and height the patch goes."""


Layer = tuple[Sequence[Region], Fill]


def _solid(rgb: tuple[int, int, int], patch: Canvas, holes: Array, box: Array) -> Array:
    return patch.samples(rgb)


def _bar(patch: Canvas, holes: Array, box: Array) -> Array:
    """A grey that stands clear of the paper. Beside a black bar, OCR loses whole lines."""
    around = patch.rgb()[~holes]
    paper = round(np.median(around @ (0.3, 0.59, 0.11)) / 15) * 15 if around.size else 255
    return patch.samples(np.full(3, paper - _CONTRAST if paper > 128 else paper + _CONTRAST))


def _inpaint(patch: Canvas, holes: Array, box: Array) -> Array:
    surface, grain = inpaint.surface(patch, holes), inpaint.grain(patch, holes)
    return patch.fitted(surface if grain is None else surface + grain)


def _mosaic(patch: Canvas, holes: Array, box: Array) -> Array:
    """The look of pixelation, made from the inpainted surface and random shades."""
    height, width = holes.shape
    tile = max(4, round((height * width) ** 0.5 / 11))
    rows, columns = -(-height // tile), -(-width // tile)
    tiles = inpaint.surface(patch, holes, (columns, rows))
    colour = tiles[..., : tiles.shape[2] - patch.has_alpha]
    shades = np.random.default_rng(0).uniform(0.03, 0.45, (rows, columns, 1))
    colour += (patch.white / 2 - colour) * shades
    return patch.fitted(tiles).repeat(tile, axis=1).repeat(tile, axis=0)[:height, :width]


def named(name: str) -> Fill:
    text = name.strip().lower() if isinstance(name, str) else ""
    if found := re.fullmatch(r"#?([0-9a-f]{6})", text):
        red, green, blue = bytes.fromhex(found[1])
        return Fill(partial(_solid, (red, green, blue)))
    fills = {"inpaint": Fill(_inpaint), "mosaic": Fill(_mosaic), "bar": Fill(_bar)}
    if text not in fills:
        choices = f"{', '.join(fills)} or a colour as '#rrggbb'"
        raise UnseeError(f"the fill must be {choices}, not {name!r}")
    return fills[text]


def _fill_parts(canvas: Canvas, wanted: Array, covered: Array, fill: Fill) -> None:
    pixels = canvas.upright
    for part in cv2.findContours(wanted, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(part)
        reach = fill.reach(width, height)
        top, left = max(y - reach, 0), max(x - reach, 0)
        window = np.s_[top : y + height + reach, left : x + width + reach]
        holes = covered[window].astype(bool)
        patch = Canvas(pixels[window].copy(), canvas.colours)
        copy_where(patch.stored, np.zeros_like(patch.stored), holes)
        own = np.zeros(holes.shape, np.uint8)
        cv2.drawContours(own, [part], 0, [1], cv2.FILLED, offset=(-left, -top))
        box = np.array([x, y, x + width, y + height]) - (left, top, left, top)
        is_own = (own & wanted[window]).view(bool)
        copy_where(pixels[window], fill.paint(patch, holes, box), is_own)


def _in_blocks(wanted: Array, block: int) -> Array:
    if block == 1:
        return wanted
    firsts = cv2.dilate(wanted, np.ones((block, block), np.uint8), anchor=(0, 0))[::block, ::block]
    return cv2.resize(firsts, wanted.shape[::-1], interpolation=cv2.INTER_NEAREST)


def cover(canvas: Canvas, layers: Sequence[Layer], block: int = 1) -> Array:
    """Fill the regions in place, each connected part on its own. No fill sees any layer's.

    They grow to whole squares of `block` pixels, which share a colour in video. Give their mask.
    """
    canvas.clear_invisible()
    width, height = canvas.size
    masks = [(_in_blocks(mask(own, height, width), block), fill) for own, fill in layers if own]
    if not masks:
        return np.zeros((height, width), np.uint8)
    covered: Array = reduce(np.bitwise_or, (wanted for wanted, _ in masks))
    for wanted, fill in masks:
        _fill_parts(canvas, wanted, covered, fill)
    canvas.clear_invisible()
    return covered
