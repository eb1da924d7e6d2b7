"""A new PDF, a page at a time: its pixels, and over them words that are never drawn.

The libraries that write PDFs keep every page in memory until the end.
"""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import BinaryIO

import numpy as np

from unsee.core.arrays import Array
from unsee.core.typeset import Word, axes
from unsee.io.pdf import images
from unsee.io.pdf.document import Shape

_CATALOGUE, _PAGES, _GLYPH = 1, 2, 3
_CODES = 255  # characters in one font
_TURNS = ((1, 0, 0, -1), (0, 1, 1, 0), (-1, 0, 0, 1), (0, -1, -1, 0))
"""For each quarter turn, from the upright page's rightward and downward to the file's space."""


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.6f}".rstrip("0").rstrip(".") for value in values)


class Writer:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._offsets, self._pages = file, array("Q", [0] * _PAGES), array("Q")
        file.write(b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n")
        self._add("", b"500 0 0 -200 500 800 d1")  # every character's: it is empty

    def _add(self, entries: str, data: bytes | None = None, number: int = 0) -> int:
        if not number:
            self._offsets.append(0)
            number = len(self._offsets)
        self._offsets[number - 1] = self._file.tell()
        length = "" if data is None else f"/Length {len(data)}"
        self._file.write(f"{number} 0 obj\n<<{entries}{length}>>\n".encode())
        if data is not None:
            self._file.writelines([b"stream\n", data, b"\nendstream\n"])
        self._file.write(b"endobj\n")
        return number

    def _add_text(self, text: str) -> int:
        return self._add("/Filter/FlateDecode", zlib.compress(text.encode()))

    def _font(self, letters: Sequence[str]) -> int:
        pairs = [f"<{n:02x}><{c.encode('utf-16-be').hex()}>" for n, c in enumerate(letters, 1)]
        blocks = (pairs[start : start + 100] for start in range(0, len(pairs), 100))
        table = "".join(f"{len(b)} beginbfchar\n{' '.join(b)}\nendbfchar\n" for b in blocks)
        meanings = self._add_text(
            "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"
            "/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n"
            f"1 begincodespacerange\n<00><ff>\nendcodespacerange\n{table}"
            "endcmap CMapName currentdict/CMap defineresource pop end end"
        )
        return self._add(
            "/Type/Font/Subtype/Type3/FontBBox[0 -200 500 800]/FontMatrix[.001 0 0 .001 0 0]"
            f"/CharProcs<</blank {_GLYPH} 0 R>>"
            f"/Encoding<</Differences[1{'/blank' * len(letters)}]>>"
            f"/FirstChar 1/LastChar {len(letters)}/Widths[{'500 ' * len(letters)}]"
            f"/ToUnicode {meanings} 0 R"
        )

    def add(self, shape: Shape, rgb: Array, words: Sequence[Word], scale: Array) -> None:
        """The words' places have `scale` pixels to a point."""
        sides = np.array([shape.width, shape.height])
        turn = np.reshape(_TURNS[shape.turn], (2, 2)) / shape.unit
        origin = np.maximum(-sides @ turn, 0)
        steps, drawn = [f"{_numbers([*turn.ravel(), *origin])} cm"], []
        for part in images.parts(rgb):
            (width, height), unit = (
                np.subtract(part.box[2:], part.box[:2]),
                sides / rgb.shape[1::-1],
            )
            entries = f"/Subtype/Image/Width {width}/Height {height}{part.entries}"
            drawn.append(number := self._add(entries, part.data))
            place = np.array([(width, 0), (0, -height), (part.box[0], part.box[3])]) * unit
            steps.append(f"q {_numbers(place.ravel().round(4))} cm/I{number} Do Q")
        letters = sorted({letter for word in words for letter in word.text + " "})
        fonts = [self._font(letters[n : n + _CODES]) for n in range(0, len(letters), _CODES)]
        codes = {c: (fonts[n // _CODES], n % _CODES + 1) for n, c in enumerate(letters)}
        steps += ["BT 3 Tr", *_set(words, codes, scale), "ET"] * bool(words)
        user_unit = f"/UserUnit {_numbers([shape.unit])}" * (shape.unit != 1)
        self._pages.append(
            self._add(
                f"/Type/Page/Parent {_PAGES} 0 R/MediaBox[0 0 {_numbers(np.abs(sides @ turn))}]"
                f"/Rotate {90 * shape.turn}{user_unit}"
                f"/Contents {self._add_text(chr(10).join(steps))} 0 R"
                f"/Resources<</XObject<<{''.join(f'/I{n} {n} 0 R' for n in drawn)}>>"
                f"/Font<<{''.join(f'/F{n} {n} 0 R' for n in fonts)}>>>>"
            )
        )

    def finish(self) -> None:
        kids = " ".join(f"{page} 0 R" for page in self._pages)
        self._add(f"/Type/Pages/Count {len(self._pages)}/Kids[{kids}]", number=_PAGES)
        self._add(f"/Type/Catalog/Pages {_PAGES} 0 R", number=_CATALOGUE)
        start, count = self._file.tell(), len(self._offsets) + 1
        self._file.write(f"xref\n0 {count}\n0000000000 65535 f \n".encode())
        self._file.writelines(b"%010d 00000 n \n" % offset for offset in self._offsets)
        ending = f"trailer\n<</Size {count}/Root {_CATALOGUE} 0 R>>\nstartxref\n{start}\n%%EOF\n"
        self._file.write(ending.encode())


def _set(words: Sequence[Word], codes: dict[str, tuple[int, int]], scale: Array) -> Iterator[str]:
    """Each word is stretched to its place. A space follows it, for viewers that guess none."""
    font = 0
    for word in words:
        along, down = axes(word.angle) / scale
        size, length = word.height / 1.17, max(word.end - word.start, 1)
        origin = word.start * along + (word.bottom - 0.27 * size) * down
        matrix = np.hstack([along * 2 * length / len(word.text), -down * size, origin]).round(2)
        yield f"{_numbers(matrix)} Tm"
        for own, run in groupby((codes[letter] for letter in word.text + " "), lambda c: c[0]):
            yield f"/F{own} 1 Tf" * (own != font) + f"<{bytes(c[1] for c in run).hex()}>Tj"
            font = own
