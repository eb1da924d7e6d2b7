"""The safety net: whatever zxing-cpp can still read is a code. No payload is printed or saved."""

from contextlib import suppress
from itertools import count
from typing import Any

import cv2
import numpy as np
import zxingcpp

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid
from unsee.detectors.focus import Focus

_FAMILIES = ("AllLinear", "QRCode", "DataMatrix", "Aztec", "PDF417", "MaxiCode")
_MOST_PIXELS = 2_200_000  # zxing-cpp costs more than both networks, so large pictures are shrunk


def decoded(grey: Array, **options: Any) -> list[zxingcpp.Barcode]:
    """zxing-cpp raises on some damaged codes, and then gives none of the others in the picture."""
    with suppress(ValueError):
        return zxingcpp.read_barcodes(grey, **options)
    found: list[zxingcpp.Barcode] = []
    for family in _FAMILIES:
        with suppress(ValueError):
            formats = getattr(zxingcpp.BarcodeFormat, family)
            found += zxingcpp.read_barcodes(grey, formats=formats, **options)
    return found


def corners(code: zxingcpp.Barcode) -> Array:
    """4×2 float32: the pixels at the corners of a decoded code."""
    place = code.position
    four = (place.top_left, place.top_right, place.bottom_right, place.bottom_left)
    return np.array([(corner.x, corner.y) for corner in four], np.float32)


def _first_small(pyramid: Pyramid) -> int:
    return next(index for index in count() if pyramid.level(index).size <= _MOST_PIXELS)


def payloads(grey: Array) -> list[str]:
    """Those of products are left out, since they are nobody's."""
    pyramid = Pyramid(grey)
    found = decoded(
        pyramid.level(max(_first_small(pyramid) - 1, 0)), text_mode=zxingcpp.TextMode.Plain
    )
    return [code.text for code in found if code.symbology != zxingcpp.BarcodeFormat.EANUPC]


def still_readable(pyramid: Pyramid, found: list[Array], focus: Focus | None = None) -> list[Array]:
    """Outlines of the codes that decode once those already found are blanked."""
    index = _first_small(pyramid)
    grey = pyramid.level(index).copy()
    for outline in [*found, *(focus.known if focus else ())]:
        cv2.fillConvexPoly(grey, (outline / 2**index).round().astype(np.int32), [255])
    outlines = []
    parts = focus.parts(1 / 2**index, 0, grey.shape) if focus else [(0, 0, *grey.shape[::-1])]
    read = ((x, y, code) for x, y, u, v in parts for code in decoded(grey[y:v, x:u]))
    for left, top, code in read:
        points = (corners(code) + np.array([left, top], np.float32) + 0.5) * 2**index
        centre, sides, degrees = cv2.minAreaRect(points)
        # Of a barcode it reports only the rows that it read, which may be a single line.
        sides = np.maximum(sides, max(*sides, 16) / 4).tolist()
        outlines.append(polygons.hull(cv2.boxPoints((centre, sides, degrees))))
    return outlines
