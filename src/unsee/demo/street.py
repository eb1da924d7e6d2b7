"""The demo's second picture: a street with a shop and two cars, all made up."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from unsee.demo import drawing

_SIZE = (1800, 1200)  # drawn large and then halved, for smooth edges


def _centred(pen: ImageDraw.ImageDraw, x: int, y: int, text: str, size: int, colour: str) -> None:
    pen.text((x, y), text, colour, ImageFont.load_default(size), "mm", stroke_width=size // 40)


def _shop(pen: ImageDraw.ImageDraw) -> None:
    pen.rectangle((0, 0, 1800, 560), "#b98a6c")
    for y in range(0, 560, 28):
        pen.line((0, y, 1800, y), "#a87a5e", 3)
    pen.rectangle((140, 70, 1180, 200), "#1f4a3c")
    _centred(pen, 660, 135, "Corner Bakery", 92, "#f6ecd2")
    for left, right, bottom in ((140, 540, 480), (580, 980, 480), (1020, 1180, 560)):
        pen.rectangle((left, 230, right, bottom), "#5d7684", "#1f4a3c", 14)
    pen.rounded_rectangle((1340, 150, 1700, 260), 14, "#1c4f9c", "white", 6)
    _centred(pen, 1520, 205, "Mill Street", 58, "white")
    pen.rectangle((0, 560, 1800, 660), "#b4b0a8")
    pen.rectangle((0, 660, 1800, 1200), "#55565a")
    pen.polygon([(1010, 720), (1024, 720), (1050, 900), (1028, 900)], "#d8d8d0")


def _car(colour: str, number: str) -> Image.Image:
    """From behind."""
    car, pen = drawing.card((760, 640), "#00000000", 0)
    pen.ellipse((0, 540, 760, 640), "#1b1b1d")
    for left in (50, 600):
        pen.rounded_rectangle((left, 440, left + 110, 615), 30, "#0c0c0d")
    pen.polygon([(170, 10), (590, 10), (690, 230), (70, 230)], colour)
    pen.polygon([(190, 40), (570, 40), (640, 200), (120, 200)], "#1d2830")
    pen.rounded_rectangle((30, 205, 730, 540), 70, colour)
    pen.rounded_rectangle((40, 470, 720, 555), 36, "#222326")
    pen.rounded_rectangle((170, 225, 590, 440), 26, None, "#00000070", 4)
    for left in (40, 560):
        pen.rounded_rectangle((left, 260, left + 160, 335), 24, "#8e1116", "#2a1a1a", 4)
        pen.rounded_rectangle((left + 30, 300, left + 130, 322), 10, "#dcc8bc")
    pen.ellipse((358, 250, 402, 294), "#c9ccd0", "#55585c", 4)
    pen.rounded_rectangle((245, 335, 515, 405), 8, "#f2f2ec", "#121212", 6)
    pen.rectangle((251, 341, 273, 399), "#1c3f9c")
    _centred(pen, 392, 371, number, 46, "#121212")
    light = np.interp(np.arange(640), (0, 220, 250, 440, 640), (1.15, 1.25, 0.95, 0.8, 0.6))
    samples = np.array(car, np.float32)
    samples[..., :3] *= light[:, None, None]
    return Image.fromarray(samples.clip(0, 255).astype(np.uint8))


def draw() -> Image.Image:
    _shop(ImageDraw.Draw(street := Image.new("RGB", _SIZE)))
    far = _car("#9aa0a6", "EX 24 PLE").resize((530, 446), Image.Resampling.LANCZOS)
    for car, place in ((far, (1160, 470)), (_car("#27598f", "XY 12 345"), (170, 500))):
        street.paste(car, place, car)
    small = np.asarray(street.filter(ImageFilter.GaussianBlur(1)).reduce(2))
    grain = np.random.default_rng(0).normal(0, 2.5, small.shape[:2])[..., None]
    return Image.fromarray(cv2.convertScaleAbs((small + grain).clip(0, 255)))
