"""What the demo's pictures share."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

_SIZE = (1800, 1200)  # drawn large and then halved, for smooth edges


def card(
    size: tuple[int, int], colour: str, radius: int
) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", size)
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), radius, colour)
    return image, pen


def write(pen: ImageDraw.ImageDraw, x: int, y: int, text: str, size: int, colour: str) -> None:
    pen.text((x, y), text, colour, ImageFont.load_default(size))


def on_wood(things: list[tuple[Image.Image, int, tuple[int, int]]]) -> Image.Image:
    """Each thing has its turn in degrees, and its place."""
    rng = np.random.default_rng(0)
    grain = cv2.resize(rng.normal(0, 5, (150, 6)), _SIZE, interpolation=cv2.INTER_CUBIC)
    desk = Image.fromarray((grain[..., None] + (186, 148, 106)).astype(np.uint8))
    for thing, degrees, (x, y) in things:
        turned = thing.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        shadow = Image.new("L", _SIZE)
        shadow.paste(130, (x + 8, y + 12), turned)
        desk.paste("#2a1c10", mask=shadow.filter(ImageFilter.GaussianBlur(12)))
        desk.paste(turned, (x, y), turned)
    small = np.asarray(desk.reduce(2))
    light = np.linspace(1, 0.86, small.shape[1])[:, None]
    return Image.fromarray((small * light).round().astype(np.uint8))
