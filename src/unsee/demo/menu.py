"""The demo's third picture: a menu on a table, with a credit card beside it, all made up."""

from PIL import Image

from unsee.demo import drawing
from unsee.demo.drawing import write

_DISHES = (
    ("Sopa de tomate", "6.50"),
    ("Ensalada de la casa", "8.00"),
    ("Tortilla de patatas", "9.50"),
    ("Pulpo a la gallega", "16.00"),
    ("Paella de verduras", "14.50"),
    ("Flan de naranja", "5.00"),
)


def _menu() -> Image.Image:
    card, pen = drawing.card((800, 1000), "#faf4e4", 10)
    write(pen, 70, 70, "Menu del dia", 78, "#7a2a1a")
    pen.line((70, 190, 730, 190), "#7a2a1a", 4)
    for row, (dish, price) in enumerate(_DISHES):
        write(pen, 70, 240 + 100 * row, dish, 46, "#2a221a")
        write(pen, 620, 240 + 100 * row, price, 46, "#2a221a")
    write(pen, 70, 890, "Pan y bebida incluidos", 38, "#6a5a48")
    return card


def _credit_card() -> Image.Image:
    card, pen = drawing.card((760, 480), "#2a6cb0", 34)
    write(pen, 50, 36, "Example Bank", 46, "white")
    pen.rounded_rectangle((56, 130, 156, 204), 12, "#d8b860")
    write(pen, 50, 232, "4242 4242 4242 4242", 64, "white")
    write(pen, 250, 332, "VALID THRU", 24, "white")
    write(pen, 420, 322, "09/29", 40, "white")
    write(pen, 50, 394, "SAMPLE TRAVELLER", 40, "white")
    return card


def draw() -> Image.Image:
    return drawing.on_wood([(_menu(), 4, (60, 70)), (_credit_card(), -14, (930, 400))])
