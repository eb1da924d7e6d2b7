"""What PDFium does not tell of a file's structure."""

import ctypes
import re
import zlib
from contextlib import closing
from io import SEEK_END, BytesIO
from typing import Any, BinaryIO

import pypdfium2
import pypdfium2.raw as pdfium

_BLOCK, _OVERLAP = 2**16, 16
_UNIT = re.compile(rb"/UserUnit (\d*\.?\d+)( 0 R)?")
_LAYER = re.compile(rb"(?s).*/OC( \d+ 0 R ?|<<.*>>)(?:/OC0_\w+\(\))*$")


def is_cut_short(file: BinaryIO) -> bool:
    """Whether an object follows the last trailer.

    PDFium would repair such a file, and show blank pages or an earlier revision.
    """
    for end in range(file.seek(0, SEEK_END), 0, -_BLOCK):
        file.seek(start := max(end - _BLOCK, 0))
        if marks := re.findall(rb"startxref|%%EOF|\d\sobj\b", file.read(end - start + _OVERLAP)):
            return bool(marks[-1].endswith(b"obj"))
    return False


def page_alone(pdf: pypdfium2.PdfDocument, number: int) -> bytes:
    """A file of one page. PDFium saves plain objects, with the entries that it ignores itself."""
    with closing(pypdfium2.PdfDocument.new()) as copy:
        copy.import_pages(pdf, [number])
        copy.save(saved := BytesIO())
    return saved.getvalue()


def user_unit(page: bytes) -> float:
    """The points in one of its units."""
    if not (found := _UNIT.search(page)):
        return 1
    value = re.search(rb"\s%b 0 obj\s+(\d*\.?\d+)" % found[1], page) if found[2] else found
    return (value and float(value[1])) or 1


def has_broken_content(page: bytes) -> bool:
    """PDFium would draw it as far as it goes, and so perhaps a word without the box over it."""
    references = b"".join(re.findall(rb"/Contents( \d+ 0 R|\[[\d R]*\])", page))
    for number in re.findall(rb"(\d+) 0 R", references):
        head = rb"\s%b 0 obj\s+<</Filter\[?/FlateDecode\]?/Length (\d+)>>stream\r\n" % number
        if found := re.search(head, page):
            stream, rest = zlib.decompressobj(), page[found.end() : found.end() + int(found[1])]
            try:
                while stream.decompress(rest, 16 * _BLOCK):
                    rest = stream.unconsumed_tail
            except zlib.error:
                return True
    return False


def mark_layer(note: Any, name: str) -> bytes:
    """Give an annotation a key that is saved right after its layer, since keys are sorted."""
    pdfium.FPDFAnnot_SetStringValue(note, key := f"OC0_{name}".encode(), ctypes.c_ushort())
    return key


def layers_shown(pdf: pypdfium2.PdfDocument, marks: list[bytes]) -> list[bool]:
    """PDFium judges a layer only as it draws. So a copy gets a page with a dot in each of them."""
    pdf.save(saved := BytesIO(), flags=pdfium.FPDF_REMOVE_SECURITY)
    data, layers, dots = saved.getvalue(), b"", b""
    for place, mark in enumerate(marks):
        end = data.find(b"/%b(" % mark)
        if end < 0 or not (layer := _LAYER.match(data[max(end - _BLOCK, 0) : end])):
            raise pypdfium2.PdfiumError("the layer of an annotation cannot be read")
        layers += b"/L%d %b" % (place, layer[1])
        dots += b"/OC/L%d BDC %d 0 1 1 re f EMC " % (place, place)
    trailer = data[data.rfind(b"trailer") :].partition(b"startxref")[0]
    free = int(re.findall(rb"/Size (\d+)", trailer)[-1]) + 1
    page = b"/Type/Page/MediaBox[0 0 %d 1]/Contents %d 0 R" % (len(marks), free + 1)
    probe = (
        re.sub(rb"/Pages \d+ 0 R", b"/Pages %d 0 R" % free, data[: data.rfind(b"\nxref")]),
        b"%d 0 obj<<%b/Resources<</Properties<<%b>>>>>>endobj" % (free, page, layers),
        b"%d 0 obj<</Length %d>>stream\n%b\nendstream endobj" % (free + 1, len(dots), dots),
        trailer,
    )
    with (
        closing(pypdfium2.PdfDocument(b"\n".join(probe))) as copy,
        closing(copy[0].render(grayscale=True)) as bitmap,
    ):
        return [bool(level < 128) for level in bitmap.to_numpy().ravel()]
