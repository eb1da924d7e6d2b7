"""PDFs that show one line in some awkward way, and what a viewer makes of them."""

import shutil
import subprocess
from contextlib import closing
from random import Random

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont

from benchmarks.planted import FONT, VISIBLE, Pdf, picture_of, text

EMAIL, CARD = "martin.griffin@example.org", "4111 1111 1111 1111"
WAYS = {}
"""Each takes a PDF and some words, and gives a page's content, entries and resources."""


def way(draw):
    WAYS[draw.__name__.replace("_", " ")] = draw
    return draw


def showing(name, words):
    content, entries, resources = (*WAYS[name](pdf := Pdf(), words), "", "")[:3]
    return pdf.page(text(VISIBLE, y=215) + content, entries, resources).saved()


def mapped(pdf, meanings, encoding="/WinAnsiEncoding"):
    """Resources whose font gives these meanings to its characters."""
    pairs = [f"<{ord(c):02x}><{m.encode('utf-16-be').hex()}>" for c, m in meanings.items()]
    table = f"begincmap {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap"
    font = FONT.replace("/WinAnsiEncoding", f"{encoding}/ToUnicode {pdf.add('', table)}")
    return f"/Font<</F {font}>>"


def _glyph(letter):
    """As rectangles, in a square of 40 whose baseline is at 10."""
    font, image = ImageFont.load_default(40), Image.new("1", (48, 48))
    ImageDraw.Draw(image).text((0, 38), letter, 1, font, "ls")
    rows, columns = np.nonzero(np.diff(np.asarray(image, int), prepend=0, append=0))
    runs = zip(rows[::2], columns[::2], columns[1::2], strict=True)
    return font.getlength(letter), "".join(f"{a} {37 - y} {b - a} 1 re " for y, a, b in runs) + "f"


def _type_3(pdf, words, unit, size):
    glyphs = {ord(letter): _glyph(letter) for letter in sorted(set(words))}
    steps = {n: pdf.add("", f"{w} 0 0 -10 {w} 38 d1 {shape}") for n, (w, shape) in glyphs.items()}
    pairs = " ".join(f"<{n:02x}><{n:04x}>" for n in glyphs)
    meanings = pdf.add("", f"begincmap {len(glyphs)} beginbfchar {pairs} endbfchar endcmap")
    font = pdf.add(
        f"/Type/Font/Subtype/Type3/FontBBox[0 -10 48 38]/FontMatrix[{unit} 0 0 {unit} 0 0]"
        f"/CharProcs<<{''.join(f'/g{n} {own}' for n, own in steps.items())}>>"
        f"/Encoding<</Differences[{' '.join(f'{n}/g{n}' for n in glyphs)}]>>/ToUnicode {meanings}"
        f"/FirstChar 32/LastChar 126"
        f"/Widths[{' '.join(str(glyphs.get(n, [0])[0]) for n in range(32, 127))}]"
    )
    return f"BT/T {size} Tf 40 120 Td({words})Tj ET", "", f"/Font<</F{FONT}/T {font}>>"


def _scan(pdf, words):
    image = picture_of(words.ljust(30))
    place = f"{image.width * 0.3} 0 0 {image.height * 0.3} 34 113"
    return f"q {place} cm/I Do Q ", f"/XObject<</I {pdf.image(image)}>>"


def _in_own_font(pdf, words, meanings):
    own = mapped(pdf, dict(zip(sorted(set(words) - {" "}), meanings, strict=False)))
    resources = own.replace("<</F ", f"<</F{FONT}/G ").replace(
        "Helvetica/Encoding/WinAnsiEncoding/", "Courier/"
    )
    return text(words, y=120).replace("/F", "/G"), "", resources


def _prose(words):
    return text("Please write with any of your questions to", y=140) + text(words, y=120)


@way
def plain(pdf, words):
    return (text(words, y=120),)


@way
def wrong_map(pdf, words):
    return _prose(words), "", mapped(pdf, {chr(n): chr(n + 3) for n in range(33, 123)})


@way
def wrong_signs_and_figures(pdf, words):
    return _prose(words), "", mapped(pdf, {"@": "a", "4": "x"})


@way
def mapped_to_signs(pdf, words):
    return _in_own_font(pdf, words, "!#$%&*+,-/:;<=>?^_~")


@way
def mapped_to_another_script(pdf, words):
    return _in_own_font(pdf, words, map(chr, range(0x430, 0x450)))


@way
def wrong_ligature(pdf, words):
    resources = mapped(pdf, {"\xf0": "\u019f"}, "<</Differences[240/fi]>>")
    return _prose(words.replace("fi", "\xf0")), "", resources


@way
def ligature(pdf, words):
    resources = mapped(pdf, {"\xf0": "\ufb01"}, "<</Differences[240/fi]>>")
    return _prose(words.replace("fi", "\xf0")), "", resources


@way
def wide_forms(pdf, words):
    return _prose(words), "", mapped(pdf, {c: chr(ord(c) + 0xFEE0) for c in "@.14"})


@way
def replaced_text(pdf, words):
    return (f"/Span<</ActualText(x)>>BDC {text(words, y=120)} EMC",)


@way
def type_3(pdf, words):
    return _type_3(pdf, words, 0.025, 12)


@way
def type_3_of_size_1(pdf, words):
    return _type_3(pdf, words, 0.3, 1)


@way
def type_3_of_size_3(pdf, words):
    return _type_3(pdf, words, 0.1, 3)


@way
def outlines(pdf, words):
    steps = (f"{shape} 1 0 0 1 {width} 0 cm " for width, shape in map(_glyph, words))
    return (f"q .3 0 0 .3 40 120 cm {''.join(steps)} Q",)


@way
def tilted(pdf, words):
    return (text(words, 0, 0, state=".8 .6 -.6 .8 60 40 cm"),)


@way
def upward(pdf, words):
    return (text(words, 0, 0, state="0 1 -1 0 60 20 cm"),)


@way
def negative_size(pdf, words):
    return (text(words, 240, 120, -12),)


@way
def mirrored(pdf, words):
    return (text(words, 0, 0, state="-1 0 0 1 240 120 cm"),)


@way
def stacked(pdf, words):
    return ("".join(text(c, 100, 200 - 7.5 * n, 7) for n, c in enumerate(words)),)


@way
def spaced_out(pdf, words):
    return (text(words, 20, 120, state="3.5 Tc"),)


@way
def letters_in_any_order(pdf, words):
    steps = [text(c, 40 + 7.2 * n, 120).replace("/F", "/C") for n, c in enumerate(words)]
    steps += [text("*", 40 + 7.2 * n, 60) for n in range(26)]
    Random(0).shuffle(steps)
    return "".join(steps), "", f"/Font<</F{FONT}/C{FONT.replace('Helvetica', 'Courier')}>>"


@way
def overprinted(pdf, words):
    return (text(words, y=120) + text(words, 40.3, 120),)


@way
def faint(pdf, words):
    return (text(words, y=120, state=".93 g"),)


@way
def under_a_marker(pdf, words):
    content = f"{text(words, y=120)}/G gs 30 112 220 24 re f"
    return content, "", "/ExtGState<</G<</ca .93>>>>"


@way
def filled_through_a_clip(pdf, words):
    return (f"q BT 7 Tr/F 12 Tf 40 120 Td({words})Tj ET 0 0 .6 rg 30 110 240 30 re f Q",)


@way
def nested_forms(pdf, words):
    form = f"/Subtype/Form/BBox[0 0 300 240]/Matrix[.9 0 0 .9 9 9]/Resources<</Font<</F{FONT}>>"
    inner = pdf.add(f"{form}>>", text(words, y=120, size=15))
    return "/X Do", "", f"/XObject<</X {pdf.add(f'{form}/XObject<</Y {inner}>>>>', '/Y Do')}>>"


@way
def picture_in_a_form(pdf, words):
    content, resources = _scan(pdf, words)
    form = pdf.add(f"/Subtype/Form/BBox[0 0 300 240]/Resources<<{resources}>>", content)
    return "/X Do", "", f"/XObject<</X {form}>>"


@way
def picture_in_a_stamp(pdf, words):
    content, resources = _scan(pdf, words)
    form = pdf.add(f"/Subtype/Form/BBox[0 0 300 240]/Resources<<{resources}>>", content)
    return "", f"/Annots[<</Subtype/Stamp/Rect[0 0 300 240]/AP<</N {form}>>>>]"


@way
def scan_with_a_wrong_layer(pdf, words):
    content, resources = _scan(pdf, words)
    return content + text("nothing to see", y=120, state="3 Tr"), "", resources


@way
def scan_over_its_layer(pdf, words):
    content, resources = _scan(pdf, words)
    return text(words, y=121) + content, "", resources


@way
def field_without_an_appearance(pdf, words):
    field = pdf.add(f"/Subtype/Widget/FT/Tx/T(a)/V({words})/DA(/F 12 Tf)/Rect[40 110 260 130]/F 4")
    pdf.catalogue = f"/AcroForm<</Fields[{field}]/DR<</Font<</F{FONT}>>>>>>"
    return "", f"/Annots[{field}]"


@way
def turned_and_cropped(pdf, words):
    return text(words, y=120), "/Rotate 270/CropBox[25 70 280 235]"


@way
def large_unit(pdf, words):
    return text(words, y=120, size=6), "/UserUnit 2"


def with_pictures(*pictures, entries=""):
    """A page for each, with `VISIBLE` above it."""
    pdf = Pdf()
    for picture in pictures:
        resources = f"/XObject<</I {pdf.image(Image.fromarray(picture).convert('L'))}>>"
        pdf.page(f"q 200 0 0 150 20 20 cm/I Do Q {text(VISIBLE)}", entries, resources)
    return pdf.saved()


def locked(data, password, folder):
    (folder / "open.pdf").write_bytes(data)
    outside(
        "qpdf",
        "--encrypt",
        password,
        "owner",
        256,
        "--",
        folder / "open.pdf",
        folder / "locked.pdf",
    )
    return (folder / "locked.pdf").read_bytes()


def rendered(data, page=0, dpi=144):
    with closing(pypdfium2.PdfDocument(data)) as pdf:
        pdf.init_forms()
        return np.array(pdf[page].render(dpi / 72).to_pil().convert("RGB"))


def layer(data):
    """The text of every page, as a viewer would copy it."""
    with closing(pypdfium2.PdfDocument(data)) as pdf:
        return "\n".join(page.get_textpage().get_text_range() for page in pdf)


def outside(program, *arguments):
    """What a program of Poppler's or qpdf prints. It must have no complaint."""
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
