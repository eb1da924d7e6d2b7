"""Fonts and made-up text. Drawings are ink coverage: uint8, 255 where there is ink."""

import string
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from unsee.core.arrays import Array

FONTS = Path("/usr/share/fonts")
_LATIN = ("Liberation*", "DejaVu*", "Roboto*", "Lato-*", "Free[SM]*", "Nimbus*", "URW*", "OCRB.*")
_ICONS = [c for c in range(0xF000, 0xF2E0) if c not in (0xF029, 0xF02A)]  # those two are codes
_SCRIPTS = {
    "cjk": (("NotoS*CJK*",), range(0x4E00, 0x9FA0)),
    "hangul": (("NotoS*CJK*",), range(0xAC00, 0xD7A0)),
    "arabic": (("Noto*Arabic-*",), range(0x0627, 0x063A)),
    "devanagari": (("Noto*Devanagari-*",), range(0x0905, 0x0939)),
    "thai": (("Noto*Thai-*",), range(0x0E01, 0x0E2E)),
    "icons": (("FontAwesome.otf",), _ICONS),
}
_PROSE = " ".join(topics.values()).split()


@cache
def _files(patterns: tuple[str, ...]) -> list[Path]:
    found = [path for pattern in patterns for path in FONTS.rglob(pattern)]
    files = sorted(path for path in found if path.suffix in (".ttf", ".otf", ".ttc"))
    if not files:
        raise SystemExit(f"No font matches {patterns}: install those in recipes/codes/README.md.")
    return files


def font(rng: Generator, script: str, size: int) -> ImageFont.FreeTypeFont:
    files = _files(_LATIN if script == "latin" else _SCRIPTS[script][0])
    return ImageFont.truetype(
        files[rng.integers(len(files))], size, layout_engine=ImageFont.Layout.BASIC
    )


def characters(rng: Generator, alphabet: str, count: int) -> str:
    return "".join(alphabet[i] for i in rng.integers(len(alphabet), size=count))


def words(rng: Generator, script: str, length: int) -> str:
    if script != "latin":
        codes = _SCRIPTS[script][1]
        return "".join(chr(codes[i]) for i in rng.integers(len(codes), size=length))
    if rng.random() < 0.2:
        return characters(rng, string.digits * 4 + string.ascii_uppercase + "  .:/-#", length)
    start = rng.integers(len(_PROSE) - length)
    text = " ".join(_PROSE[start : start + length])[:length]
    return text.upper() if rng.random() < 0.25 else text


def any_script(rng: Generator) -> str:
    return str(rng.choice(["latin", *_SCRIPTS], p=[0.56, 0.2, 0.05, 0.03, 0.03, 0.03, 0.1]))


def line(rng: Generator, text: str, script: str = "latin", size: int = 28) -> Array:
    """One line, cropped to its ink."""
    face = font(rng, script, size)
    left, top, right, bottom = face.getbbox(text)
    sheet = Image.new("L", (max(int(right - left), 2), max(int(bottom - top), 2)))
    ImageDraw.Draw(sheet).text((-left, -top), text, fill=255, font=face)
    return np.asarray(sheet)


def page(rng: Generator, side: int = 448) -> Array:
    """Paragraphs, headings, rules and table lines."""
    sheet = Image.new("L", (side, side))
    draw = ImageDraw.Draw(sheet)
    y, base, script = 0.0, rng.uniform(9, 26), any_script(rng)
    while y < side:
        size = int(base * rng.choice([1, 1, 1, 1.4, 2.5]))
        script = script if rng.random() < 0.6 else any_script(rng)
        face, leading = font(rng, script, size), rng.uniform(0.95, 1.7)
        x, ruled = rng.uniform(0, side / 4), rng.random() < 0.15
        length = int(rng.uniform(0.2, 2) * side / size) + 1
        for _ in range(rng.integers(1, 9)):
            draw.text((x, y), words(rng, script, length), fill=255, font=face)
            y += size * leading
            if ruled:
                draw.line((0, y, side, y), fill=255)
        y += rng.uniform(0, 1.5) * size
    if rng.random() < 0.2:
        for x in rng.uniform(0, side, 4):
            draw.line((x, 0, x, side), fill=255)
    return np.asarray(sheet)
