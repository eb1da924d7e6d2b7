"""Annotations that PDFium shows otherwise than viewers do.

It draws those in a layer that is off. It leaves out some shapes that come without an appearance,
and such a shape may be all that hides a word.
"""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from unsee.io.pdf import structure

UNSHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_Point = tuple[float, float]
_Colour = tuple[int, ...]


def each(page: pypdfium2.PdfPage) -> Iterator[tuple[int, Any]]:
    """Each handle lasts until the next is given."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if note := pdfium.FPDFPage_GetAnnot(page, index):
            try:
                yield index, note
            finally:
                pdfium.FPDFPage_CloseAnnot(note)


def corners(note: Any) -> list[_Point]:
    """In the file's own space."""
    pdfium.FPDFAnnot_GetRect(note, box := pdfium.FS_RECTF())
    return [
        (box.left, box.top),
        (box.right, box.top),
        (box.right, box.bottom),
        (box.left, box.bottom),
    ]


@dataclass(frozen=True)
class _Path:
    points: list[_Point]
    fill: _Colour = ()
    stroke: _Colour = ()
    width: float = 0

    def draw(self, page: pypdfium2.PdfPage) -> None:
        path = pdfium.FPDFPageObj_CreateNewPath(*self.points[0])
        for point in self.points[1:]:
            pdfium.FPDFPath_LineTo(path, *point)
        pdfium.FPDFPageObj_SetFillColor(path, *self.fill or (0,) * 4)
        pdfium.FPDFPageObj_SetStrokeColor(path, *self.stroke or (0,) * 4)
        pdfium.FPDFPageObj_SetStrokeWidth(path, self.width)
        pdfium.FPDFPath_SetDrawMode(path, pdfium.FPDF_FILLMODE_WINDING, bool(self.stroke))
        pdfium.FPDFPage_InsertObject(page, path)


def _colour(note: Any, key: bytes) -> _Colour:
    values = [ctypes.c_uint() for _ in range(4)]
    is_given = pdfium.FPDFAnnot_GetValueType(note, key) != pdfium.FPDF_OBJECT_UNKNOWN
    is_read = is_given and pdfium.FPDFAnnot_GetColor(note, int(key == b"IC"), *values)
    return tuple(value.value for value in values) if is_read else ()


def _missing(note: Any) -> _Path | None:
    subtype = pdfium.FPDFAnnot_GetSubtype(note)
    if pdfium.FPDFAnnot_HasKey(note, b"AP") or pdfium.FPDFAnnot_GetFlags(note) & UNSHOWN:
        return None
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _Path(corners(note), _colour(note, b"C"))
    ends = (pdfium.FS_POINTF * max(pdfium.FPDFAnnot_GetVertices(note, None, 0), 2))()
    if not (
        pdfium.FPDFAnnot_GetVertices(note, ends, len(ends))
        or pdfium.FPDFAnnot_GetLine(note, ends[0], ends[1])
    ):
        return None
    points, is_closed = [(end.x, end.y) for end in ends], subtype == pdfium.FPDF_ANNOT_POLYGON
    # PDFium does not give a stroke's width, but the annotation's rectangle must allow for it.
    room = np.ptp(corners(note), axis=0) - np.ptp(points, axis=0)
    width = max(float(room[np.ptp(points, axis=0).argmin()]), 1)
    fill = _colour(note, b"IC") if is_closed else ()
    return _Path(points + points[:1] * is_closed, fill, _colour(note, b"C"), width)


@dataclass(frozen=True)
class Corrections:
    hidden: set[int]
    paths: list[_Path]

    @classmethod
    def of(cls, pdf: pypdfium2.PdfDocument, number: int) -> "Corrections":
        """Before the page is first shown, for which PDFium makes up appearances of its own."""
        if not (page := pdfium.FPDF_LoadPage(pdf, number)):
            raise pypdfium2.PdfiumError("it cannot be loaded")
        try:
            paths, layered = {}, {}
            for index, note in each(page):
                paths[index] = _missing(note)
                if pdfium.FPDFAnnot_HasKey(note, b"OC"):
                    layered[index] = structure.mark_layer(note, f"{number}_{index}")
        finally:
            pdfium.FPDF_ClosePage(page)
        states = structure.layers_shown(pdf, list(layered.values())) if layered else []
        hidden = {index for index, is_shown in zip(layered, states, strict=True) if not is_shown}
        return cls(hidden, [path for index, path in paths.items() if path and index not in hidden])

    def apply(self, page: pypdfium2.PdfPage) -> None:
        for index, note in each(page):
            if index in self.hidden:
                pdfium.FPDFAnnot_SetFlags(note, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
        for path in self.paths:
            path.draw(page)
