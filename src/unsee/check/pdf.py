"""Examining a PDF: its pages as a viewer shows them, and what it holds beside those."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import BinaryIO

import cv2
import numpy as np
import pypdfium2.raw as pdfium

from unsee.check import findings, pictures
from unsee.check.findings import Finding
from unsee.check.riders import files, xmp
from unsee.check.scope import Scope
from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.typeset import Word
from unsee.detectors import ocr
from unsee.detectors.memory import Memory, repeated
from unsee.detectors.ocr import detector
from unsee.detectors.ocr import page as ocr_page
from unsee.detectors.typeset import proofreading
from unsee.detectors.typeset.lines import lines_of
from unsee.io.pdf import DPI, HEAD, document, redaction
from unsee.io.pdf.document import Document
from unsee.io.pdf.pages import Page

_ENTRIES = {"Author": findings.OWNER, "CreationDate": findings.DATE, "ModDate": findings.DATE}
_ENTRIES |= dict.fromkeys(("Title", "Subject", "Keywords"), findings.OTHER_METADATA)
_MARKS = {
    pdfium.FPDF_ANNOT_REDACT: findings.UNAPPLIED,
    pdfium.FPDF_ANNOT_FILEATTACHMENT: findings.ATTACHMENT,
}
_UNSHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PLACEHOLDER = re.compile(r"(?i)(.)\1*|redact\w*")
_INK = 40  # levels between a scan's letters and its paper


def _on(page: Page, found: Finding) -> Finding:
    """From the pixels of its rendering to its points."""
    corners = (np.reshape(found.polygon or (), (-1, 2)) / page.scale).round(2).tolist()
    return replace(found, frame=page.number, polygon=tuple(map(tuple, corners)) or None)


def _is_blank(word: Word, rgb: Array) -> bool:
    x, y, width, height = cv2.boundingRect(polygons.scaled(word.outline, 0.6).clip(0))
    under = rgb[y : y + height, x : x + width]
    return not under.size or int(np.ptp(under, axis=(0, 1)).max()) < _INK


def _without_ink(page: Page, can_read: bool) -> Iterator[list[Word]]:
    """Undrawn words are a scan's text layer as long as the scan shows them."""
    rgb = page.rendering.rgb
    for line in lines_of(page.rendering.undrawn):
        blank = [word for word in line if _is_blank(word, rgb)]
        yield from lines_of(blank)
        if (
            can_read
            and not blank
            and sum(c.isascii() and c.isalnum() for w in line for c in w.text) > 7
        ):
            agreement, seen = proofreading.likeness(line, rgb)
            if agreement < 0.3 and seen.is_telling and seen.confidence > 0.97:
                yield line


def _hidden_text(page: Page, can_read: bool) -> Iterator[Finding]:
    for line in (*lines_of(page.rendering.unseen), *_without_ink(page, can_read)):
        letters = "".join(filter(str.isalnum, "".join(word.text for word in line)))
        if letters and not _PLACEHOLDER.fullmatch(letters):
            outline = polygons.hull(*(word.outline for word in line))
            corners = tuple(map(tuple, cv2.boxPoints(cv2.minAreaRect(outline)).tolist()))
            yield _on(page, Finding(findings.HIDDEN_TEXT, polygon=corners))


def _annotations(page: Page) -> list[Finding]:
    found = []
    with page.document.sheet(page.number) as sheet:
        matrix = sheet.to_pixels(page.canvas.size) / page.scale
        for index in range(pdfium.FPDFPage_GetAnnotCount(sheet.page)):
            note = pdfium.FPDFPage_GetAnnot(sheet.page, index)
            subtype, flags = pdfium.FPDFAnnot_GetSubtype(note), pdfium.FPDFAnnot_GetFlags(note)
            has = {
                k: pdfium.FPDFAnnot_GetStringValue(note, k, None, 0) > 2
                for k in (b"Contents", b"T", b"V")
            }
            pdfium.FPDFAnnot_GetRect(note, box := pdfium.FS_RECTF())
            pdfium.FPDFPage_CloseAnnot(note)
            is_field = subtype == pdfium.FPDF_ANNOT_WIDGET
            is_note = subtype not in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_LINK)
            kinds = {
                _MARKS.get(subtype, ""): subtype in _MARKS,
                findings.HIDDEN_TEXT: flags & _UNSHOWN and has[b"V" if is_field else b"Contents"],
                findings.COMMENT: is_note and not is_field and has[b"Contents"],
                findings.OWNER: not is_field and has[b"T"],
            }
            corners = [
                (box.left, box.top),
                (box.right, box.top),
                (box.right, box.bottom),
                (box.left, box.bottom),
            ]
            polygon = tuple(map(tuple, (corners @ matrix[:2] + matrix[2]).round(2).tolist()))
            found += [
                Finding(k, "an annotation", page.number, polygon)
                for k, holds in kinds.items()
                if holds
            ]
    return found


def _hidden_pictures(page: Page, can_read: bool) -> Iterator[Finding]:
    """Writing in a scan that a shape or an annotation lies on."""
    with page.document.sheet(page.number) as sheet:
        alone = sheet.pictures_alone(page.canvas.size)
    if alone is None:
        return
    shown = cv2.dilate(detector.corners(page.rendering.typeset.rest), np.ones((9, 9), np.uint8))
    lost = cv2.subtract(detector.corners(alone), shown)
    lost[cv2.absdiff(alone, page.rendering.rgb).max(axis=2) < _INK] = 0
    places = cv2.connectedComponentsWithStats(cv2.dilate(lost, np.ones((5, 25), np.uint8)))[2]
    for x, y, width, height, _ in places[1:].tolist():
        window = np.s_[max(y - 4, 0) : y + height + 4, x : x + width]
        if height < 14 or cv2.countNonZero(lost[window]) < 4 * detector.SPECKS:
            continue
        if can_read:
            lines = ocr.unquoted(iter(ocr_page.Page(alone[window], page.canvas.size).lines))
            is_writing = any(one.is_sure and sum(map(str.isalnum, one.text)) > 2 for one in lines)
        else:
            is_writing = np.median(page.rendering.rgb[window]) < 60  # a black box is meant to hide
        if is_writing:
            polygon = findings.rectangle(x, y, width, height)
            yield _on(page, Finding(findings.HIDDEN_TEXT, "a picture", polygon=polygon))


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
                found += [
                    *_hidden_text(page, scope.can_read),
                    *_hidden_pictures(page, scope.can_read),
                ]
        return found

    yield from _in_bytes(file.read())
    with document.opened(file, scope.password) as pdf:
        yield from _beside_pages(pdf)
        yield from repeated(in_pages)
