"""The contact sheet. Regions are painted over, so it shows a secret only where that was missed."""

from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unsee.core.arrays import Array
from unsee.detectors import taught

_CELL, _GAP, _COLUMNS, _HEADING = 160, 6, 8, 34
_PAINT = (255, 0, 255)
_PARTS = {
    (True, True): ("Private, covered", 3),
    (True, False): ("Private, MISSED", 2),
    (False, True): ("Public, with a false alarm", 2),
    (False, False): ("Public, left alone", 1),
}
"""By class and hit: the heading, and the most rows."""


def thumbnail(rgb: Array, covered: Array) -> Array:
    painted = rgb.copy()
    painted[covered] = _PAINT
    zoom = _CELL / max(covered.shape)
    size = max(round(covered.shape[1] * zoom), 1), max(round(covered.shape[0] * zoom), 1)
    if zoom > 1:
        return cv2.resize(painted, size, interpolation=cv2.INTER_NEAREST)
    return taught.resized(painted, size)


class Sheet:
    def __init__(self) -> None:
        self._pictures: dict[tuple[bool, bool], list[Array]] = {key: [] for key in _PARTS}
        self._counts = dict.fromkeys(_PARTS, 0)

    def add(self, thumbnail: Array, *, is_private: bool, is_hit: bool) -> None:
        key = is_private, is_hit
        self._counts[key] += 1
        if self._counts[key] <= _PARTS[key][1] * _COLUMNS:
            self._pictures[key].append(thumbnail)

    def jpeg(self) -> bytes:
        step, top = _CELL + _GAP, 0
        rows = {key: int(np.ceil(len(some) / _COLUMNS)) for key, some in self._pictures.items()}
        size = _COLUMNS * step + _GAP, sum(rows.values()) * step + len(rows) * _HEADING
        sheet, font = Image.new("RGB", size, "white"), ImageFont.load_default(18)
        for key, pictures in self._pictures.items():
            heading = f"{_PARTS[key][0]}: {self._counts[key]}"
            ImageDraw.Draw(sheet).text((_GAP, top + 8), heading, "black", font)
            for number, picture in enumerate(pictures):
                row, column = divmod(number, _COLUMNS)
                sheet.paste(
                    Image.fromarray(picture), (_GAP + column * step, top + _HEADING + row * step)
                )
            top += _HEADING + rows[key] * step
        sheet.save(buffer := BytesIO(), "JPEG", quality=90)
        return buffer.getvalue()
