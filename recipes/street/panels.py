"""Drawn plates of countries that the photos lack, and drawn signs that are not plates."""

import string
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from recipes.codes import lettering
from recipes.codes.camera import cloud
from unsee.core.arrays import Array

_WHITE, _BLACK, _GREY = (238, 238, 232), (22, 22, 26), (165, 168, 170)
_BLUE, _YELLOW, _GREEN, _RED = (15, 55, 165), (240, 195, 30), (25, 90, 55), (170, 30, 35)
_ALPHABETS = {
    "A": string.ascii_uppercase,
    "9": string.digits,
    "省": "京沪粤川苏浙鲁豫湘皖品横浜大阪福岡",
    "あ": "あいうかきさすせたなはまやらわ",
    "가": "가나다라마거너더러머버서어저고노",
}
_HEIGHT = 64
Colour = tuple[int, int, int]


@dataclass(frozen=True)
class _Style:
    aspect: float
    colours: list[tuple[Colour, Colour]]
    """Of the ground and of the ink."""
    numbers: list[str]
    heading: str = ""
    has_picture: bool = False
    has_band: bool = False


_PLAIN = [(_WHITE, _BLACK), (_YELLOW, _BLACK)]
_AMERICAN = _Style(
    2,
    [
        *_PLAIN,
        (_WHITE, _BLUE),
        (_WHITE, _RED),
        (_WHITE, _GREEN),
        (_GREEN, _WHITE),
        (_BLACK, _YELLOW),
    ],
    ["9AAA999", "AAA 9999", "999 AAA", "AA9 A9A", "AAAAAA", "99 9999"],
    "AAAAAAAA",
    has_picture=True,
)
_STYLES = [
    *[_AMERICAN] * 5,
    _Style(3.1, [(_GREY, _BLACK), (_RED, _WHITE)], ["AAA-9999"], "AA-AAAAAAAAA"),  # Brazil
    _Style(3.1, [(_WHITE, _BLACK), (_WHITE, _RED)], ["AAA9A99"], "AAAAAA", has_band=True),
    _Style(3.1, [(_BLUE, _WHITE), ((150, 220, 160), _BLACK), *_PLAIN[1:]], ["省A·9A999"]),  # China
    _Style(2, [(_WHITE, _GREEN), (_GREEN, _WHITE), *_PLAIN[1:]], ["あ 99-99"], "省省 999"),  # Japan
    _Style(4.7, _PLAIN, ["999가 9999", "99가 9999"]),  # Korea
    _Style(4.7, [*_PLAIN, (_BLACK, _WHITE)], ["AA99 AAA", "A AA 9999", "AA-999-AA", "AAA 9999"]),
]


def _written(panel: Array, ink: Array, box: tuple[float, ...], colour: Array | Colour) -> None:
    """`box` is in shares of the panel's width and height."""
    left, top, right, bottom = np.rint(np.tile(panel.shape[1::-1], 2) * box).astype(int)
    cover = cv2.resize(ink, (right - left, bottom - top), interpolation=cv2.INTER_AREA) / 255
    part = panel[top:bottom, left:right]
    part += (colour - part) * cover[..., None]


def _line(rng: Generator, pattern: str) -> Array:
    text = "".join(lettering.characters(rng, _ALPHABETS.get(one, one), 1) for one in pattern)
    ink = lettering.line(rng, text, "latin" if text.isascii() else "cjk", 40)
    return cv2.dilate(ink, np.ones((int(rng.integers(1, 4)),) * 2))


def _framed(rng: Generator, panel: Array, colour: Array | Colour) -> Array:
    corner = np.subtract(panel.shape[1::-1], 2).tolist()
    return cv2.rectangle(panel, (1, 1), corner, list(map(float, colour)), int(rng.integers(1, 7)))


def plate(rng: Generator) -> Array:
    """H×W×3 float32."""
    style = _STYLES[rng.integers(len(_STYLES))]
    ground, ink = style.colours[rng.integers(len(style.colours))] + rng.normal(0, 10, (2, 3))
    panel = np.full((_HEIGHT, round(_HEIGHT * style.aspect), 3), ground, np.float32)
    if style.has_picture:
        for _ in range(rng.integers(3)):
            patch = (cloud(rng, panel.shape[:2], 4) * 4 - 2.2).clip(0, rng.uniform(0.3, 0.8))
            panel += (rng.uniform(60, 255, 3) - panel) * patch[..., None]
        _written(panel, _line(rng, "A" * 14), (0.2, 0.82, 0.8, 0.92), rng.uniform(0, 180, 3))
        for left in (0.05, 0.83):
            if rng.random() < 0.5:
                _written(
                    panel,
                    np.full((2, 2), 255.0),
                    (left, 0.07, left + 0.12, 0.22),
                    rng.uniform(0, 255, 3),
                )
    if style.has_band:
        panel[: _HEIGHT // 4] = _BLUE
    if style.heading:
        colour = _WHITE if style.has_band else ink
        _written(panel, _line(rng, style.heading), (0.27, 0.07, 0.73, 0.24), colour)
    top, bottom = 0.3 if style.heading else 0.16, 0.77 if style.has_picture else 0.87
    _written(panel, _line(rng, rng.choice(style.numbers)), (0.06, top, 0.94, bottom), ink)
    return _framed(rng, panel, [ink, ground, _BLACK, _GREY][rng.integers(4)])


def sign(rng: Generator) -> Array:
    """Words, as on a shop, a street sign or a label."""
    ground = rng.uniform(0, 255, 3) if rng.random() < 0.5 else np.array(_WHITE)
    ink = rng.uniform(0, 90, 3) if ground.mean() > 128 else rng.uniform(190, 255, 3)
    rows, script = rng.choice([1, 1, 2, 3]), rng.choice(["latin"] * 5 + ["cjk", "hangul"])
    width = round(_HEIGHT * rng.uniform(1.5, 5 if rows == 1 else 2.5))
    panel = np.full((_HEIGHT, width, 3), ground, np.float32)
    for row in range(rows):
        text = lettering.words(rng, script, round(width * rows / (30 if script == "latin" else 55)))
        line = lettering.line(rng, text.upper() if rng.random() < 0.6 else text, script, 36)
        _written(panel, line, (0.07, (row + 0.2) / rows, 0.93, (row + 0.8) / rows), ink)
    return _framed(rng, panel, ink) if rng.random() < 0.5 else panel


def pasted(rng: Generator, rgb: Array, panel: Array, box: Array) -> Array:
    """Covers the box with a panel, in the light that is there, and gives the box that it took."""
    middle, (width, height) = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    sides = np.array([width, max(height, width * panel.shape[0] / panel.shape[1])])
    taken = np.rint(np.hstack([middle - sides / 2, middle + sides / 2])).astype(int).clip(0)
    if not (part := rgb[taken[1] : taken[3], taken[0] : taken[2]]).size:
        return box
    light = np.clip(np.quantile(part, 0.9) / 230 * rng.uniform(0.85, 1.15), 0.3, 1.1)
    panel = cv2.resize(panel, part.shape[1::-1], interpolation=cv2.INTER_AREA)
    haze = rng.uniform(0, 0.3)
    lit = (panel * light * (1 - haze) + part.mean((0, 1)) * haze).clip(0, 255)
    part[:] = cv2.GaussianBlur(lit, (0, 0), rng.uniform(0.3, 0.6 + width / 200))
    return taken
