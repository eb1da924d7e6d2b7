"""Lines of text as the reader cuts them from screenshots, scans and photos."""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from unicodedata import normalize

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from recipes.codes import camera
from recipes.codes.camera import log_uniform
from recipes.codes.lettering import FONTS
from recipes.skimmer.texts import Texts
from unsee.core.arrays import Array
from unsee.detectors.ocr import skimmer

_UNLIKE_TEXT = ("Symbol", "D050", "Math", "Initial", "_I.", "_K.", "OCRBX", "OCRBE", "sample", "SC")
_LIGATURES = "\ufb03\ufb00\ufb01\ufb02"
_EVERYDAY = (
    "liberation",
    "dejavu",
    "urw-base35",
    "crosextra",
    "freefont",
    "RobotoTTF",
    "open-sans",
)


@cache
def fonts() -> dict[Path, frozenset[str]]:
    """Each with the characters that it has. Small capitals would confuse the two cases."""
    files = sorted(path for path in FONTS.rglob("*.[ot]t[fc]") if not path.is_symlink())
    return {
        path: frozenset(map(chr, TTFont(path, fontNumber=0).getBestCmap() or ()))
        for path in files
        if not any(part in path.name for part in (*_UNLIKE_TEXT, "Smallcaps", "unifont_"))
    }


@cache
def _families() -> list[list[Path]]:
    """Those with Latin letters. The everyday ones come several times, and so do upright styles."""
    folders = defaultdict(list)
    for path, own in fonts().items():
        if own >= set("aeg019@:é") or "ocr" in path.parent.name:
            is_upright = not any(style in path.name for style in ("Ital", "Obli", "Thin", "Hair"))
            folders[path.parent.name] += [path] * (1 + 3 * is_upright)
    return [own for name, own in folders.items() for _ in range(1 + 3 * (name in _EVERYDAY))]


@lru_cache(2000)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@cache
def _glyph(path: Path, size: int, character: str, mode: str) -> tuple[Array, int, int, float]:
    """Its ink, that ink's left and top from the pen's place on the baseline, and its advance."""
    font = _font(path, size)
    left, top, right, bottom = font.getbbox(character, mode, anchor="ls")
    image = Image.new("L", (right - left + 1, bottom - top + 1))
    pen = ImageDraw.Draw(image)
    pen.fontmode = mode
    pen.text((-left, -top), character, 255, font, anchor="ls")
    return np.asarray(image), left, top, font.getlength(character, mode)


def _set(text: str, path: Path, size: int, mode: str, rng: Random) -> tuple[Array, Array]:
    """The ink, on a baseline two sizes from the top, and each character's middle."""
    for ligature in _LIGATURES if rng.random() < 0.6 else ():
        text = (
            text.replace(normalize("NFKC", ligature), ligature)
            if ligature in fonts()[path]
            else text
        )
    glyphs = [_glyph(path, size, character, mode) for character in text]
    tracking = size * rng.choice([0, 0, 0, rng.uniform(-0.05, 0.05), rng.uniform(0, 0.15)])
    spacing, kerning = rng.choice([1, 1, rng.uniform(0.8, 1.5), 0]), rng.choice([0, 0.03]) * size
    advances = np.array([one[3] + tracking + rng.uniform(-kerning, kerning) for one in glyphs])
    advances *= [(spacing or rng.uniform(1, 3)) if character == " " else 1 for character in text]
    starts = size + np.cumsum([0, *advances.clip(min=1)])
    ink = np.zeros((3 * size, int(starts[-1]) + size), np.uint8)
    for (glyph, left, top, _), start in zip(glyphs, starts, strict=False):
        place = ink[max(2 * size + top, 0) :, max(round(start) + left, 0) :]
        place = place[: glyph.shape[0], : glyph.shape[1]]
        np.maximum(place, glyph[: place.shape[0], : place.shape[1]], out=place)
    counts = [len(normalize("NFKC", one)) if one in _LIGATURES else 1 for one in text]
    places = np.cumsum([0, *counts])
    return ink, np.interp(np.arange(places[-1]) + 0.5, places, starts)


def _printed(text: str, path: Path, rng: Random) -> tuple[Array, Array]:
    """By a screen or a laser printer, or in the coarse dots of a till."""
    if rng.random() < 0.85:
        return _set(text, path, rng.choice([11, 13, 14, 15, 16, 18, 20, 24, 30]), "L", rng)
    ink, middles = _set(text, path, rng.choice([11, 13, 16]), "1", rng)
    dot = np.outer(*([1, 1, rng.choice([1, 1, 0.5, 0.1])] for _ in "yx"))
    return np.kron(ink, dot).astype(np.uint8), 3 * middles


def _cluttered(ink: Array, box: tuple[int, int, int, int], rng: Random) -> Array:
    """With rules, and with the edges of the lines above and below."""
    (left, top, width, height), size = box, len(ink) // 3
    for side in (side for side in (-1, 1) if rng.random() < 0.25):
        drop = side * round(max(size, height) * rng.uniform(1.02, 1.3))
        own = np.roll(ink[top : top + height], rng.randrange(ink.shape[1]), axis=1)
        shift = np.float32([[1, 0, 0], [0, 1, top + drop]])
        ink = np.maximum(ink, cv2.warpAffine(own, shift, ink.shape[::-1]))
    if rng.random() < 0.12:
        y = rng.choice([2 * size + round(size * rng.uniform(0.05, 0.3)), top - 2])
        cv2.line(ink, (0, y), (ink.shape[1], y + rng.randint(0, 1)), rng.randint(90, 255))
    if rng.random() < 0.06:
        x = rng.choice([left - size // 4, left + width + size // 4])
        ink[:, x : x + 1 + size // 24] = rng.randint(90, 255)
    return ink


def _on_paper(ink: Array, middles: Array, is_clean: bool, rng: Generator) -> Array:
    """Grey, with one word fainter or highlighted now and then."""
    cover = ink.astype(np.float32) / 255
    if not is_clean and len(ink) > 60 and rng.random() < 0.4:
        cover = cv2.GaussianBlur(cover, (0, 0), len(ink) / 100) * rng.uniform(1, 2.5)
        cover = cover.clip(max=1)
    if not is_clean and rng.random() < 0.3:
        worn = rng.random(np.maximum(np.array(ink.shape) // rng.integers(1, 6, 2), 1), np.float32)
        cover *= 1 - rng.uniform(0.2, 0.9) * cv2.resize(worn, ink.shape[::-1])
    edges = np.convolve([0, *middles, ink.shape[1]], [0.5, 0.5], "valid").astype(int)
    part, style = slice(*sorted(rng.choice(edges, 2))), rng.random()
    if style < 0.2:
        cover[:, part] = cover[:, part] * rng.uniform(0.25, 1) + 0.25 * rng.random() * (
            style < 0.05
        )
    elif style < 0.22:
        cover[:, part] = 1 - cover[:, part]
    paper, contrast = rng.uniform(200, 255), rng.uniform(70, 200)
    return np.asarray(paper - contrast * cover ** log_uniform(rng, 0.6, 1.6), np.float32)


def _scanned(grey: Array, rng: Generator) -> Array:
    """Mostly well. The reader will take what is harder, if the skimmer has learned to doubt it."""
    blur = len(grey) / 75 + 0.25
    if rng.random() < 0.15:
        return camera.photograph(rng, grey, blur)
    grey = cv2.GaussianBlur(grey, (0, 0), log_uniform(rng, 0.3, blur))
    grey += rng.standard_normal(grey.shape, np.float32) * log_uniform(rng, 0.5, 6)
    return camera.compressed(grey.clip(0, 255).astype(np.uint8), int(rng.integers(35, 95)))


def strip(texts: Texts, numbers: Generator) -> tuple[Array, str, Array]:
    """What the network sees, the text, and each character's middle in pixels.

    A line that is upside down or in a mirror has no text, so that the reader turns it.
    """
    rng = Random(int(numbers.integers(2**62)))
    if rng.random() < 0.05:
        text = texts.foreign(rng)
        letters = {max(text)}
        path = rng.choice([path for path, own in fonts().items() if own >= letters] or [*fonts()])
    else:
        text, path = texts.latin(rng), rng.choice(rng.choice(_families()))
    text = " ".join("".join(c for c in text if c in fonts()[path] or c == " ").split())
    ink, middles = _printed(text or " ", path, rng)
    if not ink.any():
        return strip(texts, numbers)
    (left, top, width, height), size = (box := cv2.boundingRect(ink)), len(ink) // 3
    is_clean = rng.random() < 0.45
    grey = _on_paper(_cluttered(ink, box, rng), middles, is_clean, numbers)
    grey = grey.astype(np.uint8) if is_clean else _scanned(grey, numbers)
    high = max(height, 0.6 * size) * rng.triangular(1, 2.1, 1.3)
    start, end = left - high * rng.uniform(0.15, 0.6), left + width + high * rng.uniform(0.15, 0.6)
    down = skimmer.HEIGHT / high
    across = down * (log_uniform(numbers, 0.65, 1.45) if rng.random() < 0.4 else 1.1)
    slope = rng.uniform(-0.25, 0.25) * (high - height) / (end - start) * (not is_clean)
    shift = skimmer.HEIGHT / 2 - down * (
        top + height / 2 + rng.uniform(-0.3, 0.3) * (high - height)
    )
    matrix = [[across, 0, -across * start], [down * slope, down, shift - down * slope * end / 2]]
    if down < 0.8:
        grey = cv2.GaussianBlur(grey, (0, 0), 0.4 / down)
    shape = int(np.ceil(across * (end - start) / 8)) * 8, skimmer.HEIGHT
    grey = cv2.warpAffine(
        grey, np.array(matrix), shape, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    seen = skimmer.ink(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
    if rng.random() < 0.02 and sum(c in "acefhkrtyACFGJKLPR" for c in text) > 4:
        return cv2.flip(seen, rng.choice([-1, -1, 0, 1])), "", middles[:0]
    return seen, text, across * (middles - start)
