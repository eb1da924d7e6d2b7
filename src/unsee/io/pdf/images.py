"""A page's pixels as small images: black writing in four greys, and all else in full colour."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from unsee.core import boxes
from unsee.core.arrays import Array

_TILE = 16  # pixels
_QUALITY = 80
_GREYS = np.rint(np.arange(256) / 85).astype(np.uint8)


@dataclass(frozen=True, repr=False)
class Part:
    box: tuple[int, int, int, int]
    """Left, top, right and bottom."""
    entries: str
    """Of its image's dictionary, apart from the size."""
    data: bytes


def _needs_colour(rgb: Array, grey: Array) -> Array:
    """By tiles. Four greys do for the edges of dark strokes, and not for shades or colours."""
    red, green, blue = cv2.split(rgb)
    is_coloured = cv2.max(cv2.absdiff(red, green), cv2.absdiff(blue, green)) > 8
    is_edge = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 130
    is_wrong = is_coloured | ((cv2.absdiff(grey, cv2.LUT(grey, _GREYS * 85)) > 4) & ~is_edge)
    padded = np.pad(is_wrong, [(0, -side % _TILE) for side in grey.shape]).view(np.uint8) * 255
    size = padded.shape[1] // _TILE, padded.shape[0] // _TILE
    return np.asarray(cv2.resize(padded, size, interpolation=cv2.INTER_AREA) > 5).view(np.uint8)


def _indexed(rgb: Array) -> tuple[str, bytes] | None:
    """In 16 of its own colours, if those do: the flat ones, and shades for the edges."""
    if (counted := Image.fromarray(rgb).getcolors(4096)) is None:
        return None
    counts, colours = (np.array(column) for column in zip(*counted, strict=True))
    errors, nearest, palette = np.full(len(colours), 255), np.zeros(len(colours), np.uint8), b""
    for index in range(16):
        chosen = colours[(errors * counts**0.25).argmax()]
        own = np.abs(colours - chosen).max(axis=1)
        nearest[own < errors], errors = index, np.minimum(own, errors)
        palette += bytes(chosen.tolist())
    if errors.max() > 32 or np.average(errors, weights=counts) > 1:
        return None
    table = np.zeros((256, 256, 256), np.uint8)
    table[*colours.T] = nearest
    indices = np.pad(table[rgb[..., 0], rgb[..., 1], rgb[..., 2]], [(0, 0), (0, rgb.shape[1] % 2)])
    entries = f"/ColorSpace[/Indexed/DeviceRGB 15<{palette.hex()}>]/BitsPerComponent 4"
    packed = indices[:, ::2] << 4 | indices[:, 1::2]
    return f"{entries}/Filter/FlateDecode", zlib.compress(packed.tobytes())


def _in_full(rgb: Array) -> tuple[str, bytes]:
    """With sharp edges where that is about as small, as for bars, tables and charts."""
    is_grey = cv2.norm(rgb[..., :2], rgb[..., 1:], cv2.NORM_INF) <= 3
    pixels = np.ascontiguousarray(rgb[..., 1]) if is_grey else rgb
    entries = f"/ColorSpace/Device{'Gray' if is_grey else 'RGB'}/BitsPerComponent 8/Filter"
    Image.fromarray(pixels).save(jpeg := BytesIO(), "JPEG", quality=_QUALITY, optimize=True)
    if (pixels[:, 1:] == pixels[:, :-1]).mean() > 0.6:
        sharp = _indexed(rgb) or (f"{entries}/FlateDecode", zlib.compress(pixels.tobytes()))
        if len(sharp[1]) < 1.3 * jpeg.tell():
            return sharp
    return f"{entries}/DCTDecode", jpeg.getvalue()


def _in_four_greys(grey: Array) -> tuple[str, bytes]:
    levels: Array = np.pad(cv2.LUT(grey, _GREYS), [(0, 0), (0, -grey.shape[1] % 4)])
    packed = levels[:, ::4] << 6 | levels[:, 1::4] << 4 | levels[:, 2::4] << 2 | levels[:, 3::4]
    entries = "/ColorSpace/DeviceGray/BitsPerComponent 2/Filter/FlateDecode"
    return entries, zlib.compress(packed.tobytes())


def parts(rgb: Array) -> Iterator[Part]:
    """To be drawn in this order. No pixel is in two of them."""
    grey, (height, width) = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rgb.shape[:2]
    needed = _needs_colour(rgb, grey)
    places = cv2.connectedComponentsWithStats(needed)[2][1:, :4] * _TILE
    found = boxes.merged(np.hstack([places[:, :2], places[:, :2] + places[:, 2:]]))
    found = np.minimum(found, (width, height) * 2)
    if boxes.sides(found).prod(axis=1).sum() > 0.9 * grey.size:
        yield Part((0, 0, width, height), *_in_full(rgb))
        return
    for left, top, right, bottom in found.tolist():
        grey[top:bottom, left:right] = 255
    yield Part((0, 0, width, height), *_in_four_greys(grey))
    for left, top, right, bottom in found.tolist():
        yield Part((left, top, right, bottom), *_in_full(rgb[top:bottom, left:right]))
