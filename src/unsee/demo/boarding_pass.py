"""The demo's picture: a desk with a boarding pass, a phone and a book, all made up."""

import numpy as np
import zxingcpp
from PIL import Image

from unsee.demo import drawing
from unsee.demo.drawing import write

_INK, _FAINT, _BLUE = "#1c2026", "#78808c", "#1f5fa8"


def _code(text: str, symbology: str, size: tuple[int, int]) -> Image.Image:
    made = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, symbology))
    modules = np.array(zxingcpp.write_barcode_to_image(made, add_quiet_zones=False))
    return Image.fromarray(255 - modules).resize(size, Image.Resampling.NEAREST)


def _boarding_pass() -> Image.Image:
    card, pen = drawing.card((1120, 500), "#f8f6f0", 24)
    pen.rounded_rectangle((0, 0, 1119, 84), 24, _BLUE, corners=(True, True, False, False))
    write(pen, 40, 20, "EXAMPLE AIR      BOARDING PASS", 40, "white")
    fields = [("PASSENGER", "SAMPLE / TRAVELLER"), ("FLIGHT", "XX 042"), ("BOOKING", "DEMO00")]
    for x, (label, value) in zip((40, 430, 600), fields, strict=True):
        write(pen, x, 115, label, 20, _FAINT)
        write(pen, x, 142, value, 34, _INK)
    write(pen, 40, 205, "LIS  -  OSL      GATE 12      SEAT 14A", 40, _INK)
    for y in range(96, 490, 22):
        pen.line((800, y, 800, y + 10), _FAINT, 2)
    ticket = "M1SAMPLE/TRAVELLER    EDEMO00 LISOSLXX 0042 120Y014A0001 100"
    card.paste(_INK, (70, 315), _code(ticket, "PDF417", (548, 130)))
    card.paste(_INK, (870, 235), _code(ticket, "Aztec", (184, 184)))
    write(pen, 870, 130, "SEAT 14A", 40, _INK)
    return card


def _phone() -> Image.Image:
    card, pen = drawing.card((400, 800), "#15171b", 56)
    pen.rounded_rectangle((16, 16, 383, 783), 42, "#eef3f8")
    write(pen, 92, 110, "Home Wi-Fi", 42, _INK)
    card.paste(_INK, (84, 250), _code("WIFI:S:demo;T:WPA;P:made-up;;", "QRCode", (232, 232)))
    pen.rounded_rectangle((70, 620, 330, 690), 35, _BLUE)
    write(pen, 155, 635, "Share", 34, "white")
    return card


def _book() -> Image.Image:
    card, pen = drawing.card((760, 480), "#b5482f", 8)
    write(pen, 50, 45, "A Field Guide", 58, "#fbe9d0")
    write(pen, 50, 115, "to Small Secrets", 58, "#fbe9d0")
    pen.rectangle((350, 225, 720, 445), "#fbfaf6")
    card.paste(_INK, (392, 262), _code("200000000042", "EAN13", (285, 118)))
    write(pen, 408, 380, "2 000000 000428", 32, _INK)
    return card


def draw() -> Image.Image:
    things = [
        (_book(), -5, (190, 640)),
        (_boarding_pass(), 6, (70, 40)),
        (_phone(), -11, (1220, 270)),
    ]
    return drawing.on_wood(things)
