"""Covering regions. A fill is handed its surroundings with every region already blanked."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters import inpaint
from unsee.filters.canvas import Canvas
from unsee.filters.regions import Region, mask

Fill = Callable[[Canvas, Array], Array]
"""Takes a blanked patch and its H×W mask of holes. Gives the samples to put there, or one pixel."""


def _solid(rgb: tuple[int, int, int], patch: Canvas, holes: Array) -> Array:
    return patch.samples(rgb)


def _inpaint(patch: Canvas, holes: Array) -> Array:
    return patch.fitted(inpaint.surface(patch, holes) + inpaint.grain(patch, holes))


def _mosaic(patch: Canvas, holes: Array) -> Array:
    """The look of pixelation, made from the inpainted surface and random shades."""
    height, width = holes.shape
    tile = max(4, round((height * width) ** 0.5 / 11))
    rows, columns = -(-height // tile), -(-width // tile)
    tiles = cv2.resize(inpaint.surface(patch, holes), (columns, rows), interpolation=cv2.INTER_AREA)
    tiles = tiles.reshape(rows, columns, -1)
    colour = tiles[..., : tiles.shape[2] - patch.has_alpha]
    shades = np.random.default_rng(0).uniform(0.03, 0.45, (rows, columns, 1))
    colour += (patch.white / 2 - colour) * shades
    return patch.fitted(tiles).repeat(tile, axis=0).repeat(tile, axis=1)[:height, :width]


def named(name: str) -> Fill:
    text = name.strip().lower() if isinstance(name, str) else ""
    if found := re.fullmatch(r"#?([0-9a-f]{6})", text):
        red, green, blue = bytes.fromhex(found[1])
        return partial(_solid, (red, green, blue))
    fills: dict[str, Fill] = {"inpaint": _inpaint, "mosaic": _mosaic}
    if text not in fills:
        raise UnseeError(f"the fill must be inpaint, mosaic or a colour as '#rrggbb', not {name!r}")
    return fills[text]


def cover(canvas: Canvas, regions: Sequence[Region], fill: Fill) -> None:
    """Fill the union of the regions, in place. Each connected part is filled on its own."""
    canvas.clear_invisible()
    if not regions:
        return
    pixels = canvas.upright
    covered = mask(regions, *pixels.shape[:2])
    for part in cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(part)
        reach = 6 + min(width, height) // 8
        top, left = max(y - reach, 0), max(x - reach, 0)
        window = np.s_[top : y + height + reach, left : x + width + reach]
        holes = covered[window].astype(bool)
        patch = Canvas(pixels[window].copy(), canvas.colours)
        np.copyto(patch.stored, 0, where=holes[..., None])
        own = np.zeros(holes.shape, np.uint8)
        cv2.drawContours(own, [part], 0, [1], cv2.FILLED, offset=(-left, -top))
        np.copyto(pixels[window], fill(patch, holes), where=(holes & own.view(bool))[..., None])
    canvas.clear_invisible()
