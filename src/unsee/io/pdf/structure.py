"""What PDFium does not tell of a file's structure."""

import re
from contextlib import closing
from io import SEEK_END, BytesIO
from typing import BinaryIO

import pypdfium2

_BLOCK, _OVERLAP = 2**16, 16
_UNIT = re.compile(rb"/UserUnit (\d*\.?\d+)( 0 R)?")


def is_cut_short(file: BinaryIO) -> bool:
    """Whether an object follows the last trailer.

    PDFium would repair such a file, and show blank pages or an earlier revision.
    """
    for end in range(file.seek(0, SEEK_END), 0, -_BLOCK):
        file.seek(start := max(end - _BLOCK, 0))
        if marks := re.findall(rb"startxref|%%EOF|\d\sobj\b", file.read(end - start + _OVERLAP)):
            return bool(marks[-1].endswith(b"obj"))
    return False


def user_unit(pdf: pypdfium2.PdfDocument, number: int) -> float:
    """The points in one unit of a page.

    PDFium ignores it, but keeps it in a copy of the page, which it saves as plain objects.
    """
    with closing(pypdfium2.PdfDocument.new()) as copy:
        copy.import_pages(pdf, [number])
        copy.save(saved := BytesIO())
    if not (found := _UNIT.search(data := saved.getvalue())):
        return 1
    value = re.search(rb"\s%b 0 obj\s+(\d*\.?\d+)" % found[1], data) if found[2] else found
    return (value and float(value[1])) or 1
