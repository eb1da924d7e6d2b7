"""Writing a word on a bar. The result depends only on the word, and the bar's shape and grey."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas, copy_where
from unsee.core.regions import Region, corners

SHORT = {
    "birth date": "born",
    "card holder": "holder",
    "card number": "card",
    "credential": "secret",
    "e-mail address": "e-mail",
    "expiry date": "expiry",
    "identifier": "ID",
    "IP address": "IP",
    "person name": "name",
    "phone number": "phone",
    "security code": "CVC",
    "social security number": "SSN",
    "street address": "address",
    "user name": "user",
}
"""For a bar that is too short for its label."""

_DRAWN = 96  # the font's size, before it is scaled
_LEAST, _COMFORTABLE = 6, 11  # heights of a caption, in pixels
_ALONG, _ACROSS = 0.92, 0.74  # the shares of a bar that a caption may take
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


@lru_cache(64)
def _ink(word: str) -> Array:
    """H×W uint8. The brackets tell a reader, and a later scan, that it is not the page's own."""
    from PIL import Image, ImageDraw, ImageFont

    font, text = ImageFont.load_default(_DRAWN), f"[{word}]"
    left, top, right, bottom = map(round, font.getbbox(text, stroke_width=1))
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font, stroke_width=1)
    return np.asarray(image)


def _frame(outline: Array) -> tuple[Array, Array, Array]:
    """A bar's middle, its unit vectors along and down the writing, and its sides along those."""
    middle, sides, degrees = cv2.minAreaRect(outline)
    turns = round(degrees / 90)
    degrees, sides = degrees - 90 * turns, sides[:: -1 if turns % 2 else 1]
    if sides[1] > 1.6 * sides[0] or (sides[1] > sides[0] and abs(degrees) > 30):
        degrees, sides = degrees + (90 if degrees < -10 else -90), sides[::-1]
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array(middle), np.array([(cos, sin), (-sin, cos)]), np.array(sides)


def _tries(word: str, outline: Array) -> Iterator[tuple[Array, Array]]:
    """A caption's ink and its four corners, the best first."""
    middle, axes, (length, height) = _frame(outline)
    whole, short = _ink(word), _ink(SHORT.get(word, word))
    for ink, least in ((whole, min(_COMFORTABLE, 0.6 * height)), (short, _LEAST)):
        stretch = ink.shape[1] / ink.shape[0]
        size = min(_ACROSS * height, _ALONG * length / stretch)
        while size >= max(least, _LEAST):
            room = (_ALONG * length - size * stretch) / 2
            for shift in (0, -room, room):
                yield ink, middle + (_SQUARE * (size * stretch, size) + (shift, 0)) @ axes
            size *= 0.85


def _draw(canvas: Canvas, ink: Array, place: Array, outline: Array) -> None:
    start = np.maximum(np.floor(place.min(axis=0)), 0).astype(int)
    end = np.ceil(place.max(axis=0)).astype(int) + 1
    pixels = canvas.upright[start[1] : end[1], start[0] : end[0]]
    width, height = (max(round(math.dist(place[0], place[n])), 1) for n in (1, 3))
    ink = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)
    steps = np.column_stack([(place[1] - place[0]) / width, (place[3] - place[0]) / height])
    matrix = np.column_stack([steps, np.rint(place[0] - start + 0.5)])
    shares = cv2.warpAffine(ink, matrix, pixels.shape[1::-1])[..., None] / 255
    inside = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [outline - start], [1])
    where = (inside > 0) & (shares[..., 0] > 0)
    is_light = where.any() and Canvas(pixels, canvas.colours).rgb()[where].mean() > 128
    colour = canvas.samples(np.full(3, 0 if is_light else 255))
    bar = np.where(where[..., None], pixels, 0)
    copy_where(pixels, canvas.fitted(bar * (1 - shares) + colour * shares), where)


def write(canvas: Canvas, captioned: Iterable[tuple[Region, str]]) -> None:
    """On regions that are filled already. One with no room for a legible word stays plain."""
    taken: list[Array] = []
    outlines = [(corners(region), word) for region, word in captioned]
    for outline, word in sorted(outlines, key=lambda pair: cv2.contourArea(pair[0])):
        visible = polygons.clipped(polygons.hull(outline), canvas.size)
        for ink, place in _tries(word, visible):
            box = place.astype(np.float32)
            probes = np.concatenate([box, (box + np.roll(box, 1, axis=0)) / 2]).tolist()
            fits = all(cv2.pointPolygonTest(outline, point, False) >= 0 for point in probes)
            fits = fits and bool(((box >= 0) & (box <= canvas.size)).all())
            if fits and not any(polygons.shared_area(box, other) for other in taken):
                _draw(canvas, ink, place, outline)
                taken.append(box)
                break
