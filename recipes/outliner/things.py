"""Flat things, as they are printed: codes, markers, signs and badges."""

import string
from dataclasses import dataclass

import cv2
import numpy as np
import zxingcpp
from numpy.random import Generator

from unsee.core.arrays import Array

_LETTERS = list(string.ascii_uppercase + string.digits)
_SYMBOLOGIES = {"QRCode": 10, "DataMatrix": 3, "Aztec": 2, "PDF417": 2, "Code128": 2, "EAN13": 2}
_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX)
_SIDE = 120


@dataclass(frozen=True)
class Thing:
    rgb: Array
    alpha: Array
    """H×W uint8: where it hides the scene."""
    own: Array
    """H×W uint8: what is to be outlined. That is all of it, unless it is a whole sheet."""
    core: tuple[int, int, int, int]
    """The box that a detector would find, such as a code without its quiet zone."""


def _colours(rng: Generator) -> tuple[Array, Array]:
    """Ink and paper."""
    ink, paper = np.full(3, rng.uniform(0, 60) * rng.integers(2)), np.full(3, 255.0)
    if rng.random() < 0.5:
        paper = paper - rng.uniform(0, 45) - rng.uniform(0, 15, 3)
    if rng.random() < 0.2:
        ink, paper = rng.uniform(0, 130, 3), rng.uniform(140, 255, 3)
    return (paper, ink) if rng.random() < 0.06 else (ink, paper)


def _word(rng: Generator, low: int, high: int) -> str:
    return "".join(rng.choice(_LETTERS, rng.integers(low, high)))


def _line(rng: Generator, text: str, size: tuple[int, int]) -> Array:
    """Ink from 0 to 255, which fills this width and height."""
    drawn = np.zeros((60, 44 * len(text) + 10), np.uint8)
    cv2.putText(drawn, text, (4, 46), int(rng.choice(_FONTS)), 1.5, [255], int(rng.integers(2, 7)))
    x, y, width, height = cv2.boundingRect(drawn)
    return cv2.resize(drawn[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)


def _symbol(rng: Generator) -> Array:
    shares = np.array(list(_SYMBOLOGIES.values()))
    name = str(rng.choice(list(_SYMBOLOGIES), p=shares / shares.sum()))
    payload = _word(rng, 4, 14 if name == "Code128" else int(rng.choice([20, 90])))
    payload = str(rng.integers(10**11, 10**12)) if name == "EAN13" else payload
    code = zxingcpp.create_barcode(payload, getattr(zxingcpp.BarcodeFormat, name))
    ink = 255 - np.array(zxingcpp.write_barcode_to_image(code, add_quiet_zones=False))
    if name not in ("Code128", "EAN13"):
        times = max(_SIDE // ink.shape[1], 1)
        return np.kron(ink, np.ones((times, times), np.uint8))
    width = 2 * ink.shape[1]
    bars = np.tile(ink[0].repeat(2), (int(width * rng.uniform(0.2, 0.7)), 1))
    digits = np.pad(_line(rng, payload, (width - 20, width // 11)), ((3, 0), (10, 10)))
    return np.vstack([bars, digits]) if rng.random() < 0.6 else bars


def _fiducial(rng: Generator) -> Array:
    cells = rng.integers(2, size=(count := rng.integers(3, 8), count), dtype=np.uint8) * 255
    ink = np.pad(cells, 1, constant_values=255)
    return np.kron(ink, np.ones((_SIDE // len(ink),) * 2, np.uint8))


def _lettering(rng: Generator) -> Array:
    return _line(rng, _word(rng, 3, 9), (160, int(rng.uniform(24, 70))))


def _printed(rng: Generator, ink: Array, *, may_be_bare: bool) -> Thing:
    """On a label, or now and then on a sheet that is far larger."""
    height, width = ink.shape
    side = min(height, width)
    rims = np.full(4, side * rng.uniform(0.03, 0.3 if rng.random() < 0.85 else 0.42))
    rims *= rng.uniform(0.5, 1.4, 4) if rng.random() < 0.2 else 1
    rims[2:] *= rng.uniform(1, 2) if width > 1.3 * height else 1
    rims *= not (may_be_bare and rng.random() < 0.2)
    if is_sheet := may_be_bare and rng.random() < 0.08:
        rims = side * rng.uniform(0.9, 1.5, 4)
    top, bottom, left, right = rims.astype(int).tolist()
    padded = np.pad(ink, ((top, bottom), (left, right)))
    alpha = own = np.full_like(padded, 255)
    if is_sheet:
        own = np.pad(np.full_like(ink, 255), ((top, bottom), (left, right)))
        for row in rng.integers(len(padded) - side // 6, size=rng.integers(6)):
            line = padded[row : row + side // 6]
            clear = cv2.blur(own, (side // 4,) * 2)[row : row + side // 6] == 0
            line[clear] = _line(rng, _word(rng, 8, 24), line.shape[::-1])[clear]
    elif rng.random() < (0.05 if may_be_bare else 0.6):
        inset = int(rng.integers(3))
        far = padded.shape[1] - 1 - inset, padded.shape[0] - 1 - inset
        cv2.rectangle(padded, (inset, inset), far, [255], int(rng.integers(1, 5)))
    dark, paper = _colours(rng)
    shades = np.linspace(paper, dark, 256).astype(np.uint8)
    return Thing(shades[padded], alpha, own, (left, top, left + width, top + height))


def _badge(rng: Generator) -> Thing:
    """Rings or shapes in any colours, on a rectangle, a disc or a polygon."""
    height = int(_SIDE * (1 if rng.random() < 0.6 else rng.uniform(0.5, 1)))
    size, alpha = np.array([_SIDE, height]), np.zeros((height, _SIDE), np.uint8)
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    if rng.random() < 0.35:
        turns = np.linspace(0, 2 * np.pi, rng.choice([3, 5, 6, 8, 40, 40]), endpoint=False)
        outline = np.column_stack([np.sin(turns), np.cos(turns)])
    cv2.fillConvexPoly(alpha, ((outline + 1) * size / 2).astype(np.int32), [255])
    colours = rng.integers(256, size=(8, 3))
    colours[rng.random(8) < 0.25] = rng.choice([10, 245])
    rgb = np.full((height, _SIDE, 3), colours[0], np.uint8)
    for share, colour in zip(np.sort(rng.uniform(0.2, 0.92, rng.integers(4)))[::-1], colours[1:]):  # noqa: B905
        cv2.fillConvexPoly(
            rgb, ((outline * share + 1) * size / 2).astype(np.int32), colour.tolist()
        )
    for colour in colours[4 : 4 + rng.integers(4)].tolist():
        points = rng.uniform(0.12, 0.88, (rng.integers(3, 6), 2)) * size
        cv2.fillPoly(rgb, [points.astype(np.int32)], colour)
    if rng.random() < 0.3:
        rgb[height // 3 :, 20:100][: height // 3][
            _line(rng, _word(rng, 1, 6), (80, height // 3)) > 127
        ] = colours[7]
    return Thing(rgb, alpha, alpha, (0, 0, _SIDE, height))


def drawn(rng: Generator) -> Thing:
    draw = rng.random()
    if draw < 0.68:
        return _printed(rng, _symbol(rng) if draw < 0.52 else _fiducial(rng), may_be_bare=True)
    return _printed(rng, _lettering(rng), may_be_bare=False) if draw < 0.78 else _badge(rng)
