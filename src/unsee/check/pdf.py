"""Examining a PDF: its pages as a viewer shows them, and what it holds beside those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pypdfium2.raw as pdfium

from unsee.check import findings, hidden_text, pictures
from unsee.check.findings import Finding
from unsee.check.riders import files, xmp
from unsee.check.scope import Scope
from unsee.core import polygons
from unsee.detectors.memory import Memory, repeated
from unsee.io.pdf import DPI, HEAD, annotations, document, redaction
from unsee.io.pdf.document import Document
from unsee.io.pdf.pages import Page

_ENTRIES = {"Author": findings.OWNER, "CreationDate": findings.DATE, "ModDate": findings.DATE}
_ENTRIES |= dict.fromkeys(("Title", "Subject", "Keywords"), findings.OTHER_METADATA)
_MARKS = {
    pdfium.FPDF_ANNOT_REDACT: findings.UNAPPLIED,
    pdfium.FPDF_ANNOT_FILEATTACHMENT: findings.ATTACHMENT,
}


def _on(page: Page, found: Finding) -> Finding:
    """From the pixels of its rendering to its points."""
    corners = (np.reshape(found.polygon or (), (-1, 2)) / page.scale).round(2).tolist()
    return replace(found, frame=page.number, polygon=tuple(map(tuple, corners)) or None)


def _in_annotation(note: Any, form: Any, is_blank: bool) -> Iterator[str]:
    """The kinds of finding. `is_blank` says that the page shows nothing in its place."""

    def has(key: bytes) -> bool:
        return bool(pdfium.FPDFAnnot_GetStringValue(note, key, None, 0) > 2)

    subtype = pdfium.FPDFAnnot_GetSubtype(note)
    is_unshown = pdfium.FPDFAnnot_GetFlags(note) & annotations.UNSHOWN
    if subtype == pdfium.FPDF_ANNOT_WIDGET:
        is_text = pdfium.FPDFAnnot_GetFormFieldType(form, note) == pdfium.FPDF_FORMFIELD_TEXTFIELD
        yield from [findings.HIDDEN_TEXT] * bool(
            has(b"V") and (is_unshown or (is_text and is_blank))
        )
        return
    if subtype in _MARKS:
        yield _MARKS[subtype]
    if has(b"Contents") and (is_unshown or (subtype == pdfium.FPDF_ANNOT_FREETEXT and is_blank)):
        yield findings.HIDDEN_TEXT
    if has(b"Contents") and subtype not in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_LINK):
        yield findings.COMMENT
    if has(b"T"):
        yield findings.OWNER


def _annotations(page: Page) -> list[Finding]:
    found: list[Finding] = []
    with page.document.sheet(page.number) as sheet:
        matrix = sheet.to_pixels(page.canvas.size)
        for _, note in annotations.each(sheet.page):
            outline = (annotations.corners(note) @ matrix[:2] + matrix[2]).astype(np.float32)
            is_blank = hidden_text.is_blank(polygons.scaled(outline, 0.97), page.rendering.rgb)
            polygon = tuple(map(tuple, outline.tolist()))
            for kind in _in_annotation(note, sheet.page.formenv, is_blank):
                found.append(_on(page, Finding(kind, "an annotation", polygon=polygon)))
    return found


def _photos(page: Page) -> Iterator[Finding]:
    """A JPEG is embedded as it is, with its metadata."""
    with page.document.sheet(page.number) as sheet:
        own = [data for data in sheet.jpegs() if data.startswith(b"\xff\xd8\xff")]
    for one in (one for data in own for one in files.of_picture(data)):
        if one.kind in findings.RIDERS and one.kind not in (findings.COMMENT, findings.TRAILER):
            yield Finding(one.kind, "an embedded picture", page.number)


def _in_bytes(data: bytes) -> Iterator[Finding]:
    """Each revision ends with a mark. A file that is laid out for the web has one more."""
    *parts, rest = re.split(rb"(?m)^%%EOF|(?<=\r)%%EOF", data)
    updates = parts[1 + (b"/Linearized" in data[: 2 * HEAD]) :]
    if any(b"endobj" in part and b"/Prev" in part for part in updates):
        yield Finding(findings.REVISION)
    if parts and rest.strip(b" \t\r\n\0"):
        yield Finding(findings.TRAILER)
    yield from xmp.within(data)


def _beside_pages(pdf: Document) -> list[Finding]:
    with document.LOCK:
        entries = pdf.pdf.get_metadata_dict(skip_empty=True)
        found = [
            Finding(_ENTRIES[key], "document information") for key in entries if key in _ENTRIES
        ]
        if pdf.pdf.get_formtype() == pdfium.FORMTYPE_XFA_FOREGROUND:
            found.append(Finding(findings.OTHER_METADATA, "an XFA copy of its form"))
        return found + [Finding(findings.ATTACHMENT)] * bool(pdf.pdf.count_attachments())


def examine(
    file: BinaryIO, scope: Scope, on_progress: Callable[[float], None]
) -> Iterator[Finding]:
    def in_pages(memory: Memory) -> list[Finding]:
        found: list[Finding] = []
        for page in redaction.pages(pdf, DPI, on_progress):
            found += map(Finding.of, page.regions(scope.redactor, memory))
            found += (_on(page, one) for one in pictures.weaknesses(page.canvas, 0, scope))
            found += [*_annotations(page), *_photos(page)]
            if scope.wants(findings.HIDDEN_TEXT):
                for find in (hidden_text.in_text, hidden_text.in_pictures):
                    found += (_on(page, one) for one in find(page, scope.can_read))
        return found

    yield from _in_bytes(file.read())
    with document.opened(file, scope.password) as pdf:
        yield from _beside_pages(pdf)
        yield from repeated(in_pages)
