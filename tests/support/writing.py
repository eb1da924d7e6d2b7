"""Pictures of text whose items are marked ⟦so⟧, and an OCR app to read them."""

import re
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def written(marked, size=22, paper="white", ink="black", canvas=None, place=(16, 12)):
    """The picture, a mask of the items' ink, and one of the other ink."""
    font, rows = ImageFont.load_default(size), marked.split("\n")
    width = max(font.getlength(re.sub("[⟦⟧]", "", row)) for row in rows)
    canvas = canvas or (round(width) + 32, round(1.6 * size * len(rows)) + 24)
    masks = [Image.new("L", canvas) for _ in range(2)]
    for number, row in enumerate(rows):
        x, y = place[0], place[1] + round(1.6 * size * number)
        for index, part in enumerate(re.split("[⟦⟧]", row)):
            ImageDraw.Draw(masks[index % 2]).text((x, y), part, 255, font)
            x += font.getlength(part)
    picture = Image.new("RGB", canvas, paper)
    for mask in masks:
        picture.paste(ink, mask=mask)
    return picture, masks[1], masks[0]


def marked_in(text, spans):
    inside = {place for start, end in spans for place in range(start, end)}
    marked = "".join(f"\0{c}\1" if n in inside else c for n, c in enumerate(text))
    return marked.replace("\1\0", "").replace("\0", "⟦").replace("\1", "⟧")


def share(cover, ink):
    return cover[np.asarray(ink) > 64].mean()


@cache
def _app():
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 320})


def read(picture):
    return " ".join(_app()(picture).txts or ())
