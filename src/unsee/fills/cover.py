"""Covering regions. A fill is handed its surroundings with every region already blanked."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas, copy_where
from unsee.core.regions import Region, mask
from unsee.fills import Fill, captions

Layer = tuple[Sequence[Region], Fill]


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
    captions.write(canvas, [(r, fill.caption) for own, fill in layers if fill.caption for r in own])
    canvas.clear_invisible()
    return covered
