"""Opening a PDF and rendering its pages. PDFium is not thread-safe, so every use holds `LOCK`."""

import ctypes
import logging
import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import RLock
from typing import BinaryIO

import cv2
import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.io.pdf import POINTS, structure
from unsee.io.pdf.annotations import Corrections
from unsee.io.pictures import limits

LOCK = RLock()
MOST_PAGE_PIXELS = 100_000_000
"""It admits A0 at the default resolution."""
_IN_ALL = 10  # times the limit for a picture's frames, which are in memory together
_PAGES_KEPT = 16
# A form that has XFA beside its pages is rendered well without it.
logging.getLogger("pypdfium2._helpers.document").addFilter(lambda one: "XFA" not in str(one.msg))


@dataclass(frozen=True)
class Shape:
    """Of a page: upright and in points, with the quarter turns that its file asks a viewer for."""

    width: float
    height: float
    turn: int
    unit: float = 1
    """The points in one unit of its file."""

    def pixels(self, dpi: float) -> tuple[int, int]:
        width, height = (max(round(side * dpi / POINTS), 1) for side in (self.width, self.height))
        return width, height

    def scale(self, size: tuple[int, int]) -> Array:
        """Pixels in a point, across and down, in a rendering of this size."""
        return np.asarray(np.divide(size, (self.width, self.height)))


class Sheet:
    """One page, while it is loaded and the lock is held."""

    def __init__(self, page: pypdfium2.PdfPage, unit: float) -> None:
        width, height = (side * unit for side in page.get_size())
        self.page, self.shape = page, Shape(width, height, page.get_rotation() // 90, unit)

    def rendered(
        self, size: tuple[int, int], window: Array | None = None, *, with_annotations: bool = True
    ) -> Array:
        """H×W×3 uint8, with form values and annotations. `window` is a box of those pixels."""
        left, top, right, bottom = (0, 0, *size) if window is None else window.tolist()
        width, height = right - left, bottom - top
        made = pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGRx, True)
        with closing(made) as bitmap:
            (pixels := bitmap.to_numpy())[:] = 255
            flags = pdfium.FPDF_ANNOT * with_annotations | pdfium.FPDF_REVERSE_BYTE_ORDER
            flags |= pdfium.FPDF_RENDER_LIMITEDIMAGECACHE
            place = (bitmap, self.page, -left, -top, *size, 0, flags)
            pdfium.FPDF_RenderPageBitmap(*place)
            if self.page.formenv and with_annotations:
                pdfium.FPDF_FFLDraw(self.page.formenv, *place)
            return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB))

    def to_pixels(self, size: tuple[int, int]) -> Array:
        """3×2: it takes x, y and 1 in the file's own space to a rendering of this size."""
        corners, places = [(0, 0), (size[0], 0), (0, size[1])], []
        for corner in corners:
            x, y = ctypes.c_double(), ctypes.c_double()
            pdfium.FPDF_DeviceToPage(self.page, 0, 0, *size, 0, *corner, x, y)
            places.append((x.value, y.value, 1))
        return np.asarray(np.linalg.solve(places, corners))

    def _objects(self, *types: int) -> list[pypdfium2.PdfObject]:
        return list(self.page.get_objects(types, max_depth=64))

    def pictures_alone(self, size: tuple[int, int]) -> Array | None:
        """The page without its text, shapes and annotations, or None if it has no picture."""
        if not self._objects(pdfium.FPDF_PAGEOBJ_IMAGE):
            return None
        for other in self._objects(pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH):
            pdfium.FPDFPageObj_SetIsActive(other, False)
        return self.rendered(size, with_annotations=False)

    def jpegs(self) -> Iterator[bytes]:
        for picture in self._objects(pdfium.FPDF_PAGEOBJ_IMAGE):
            if "DCTDecode" in picture.get_filters():
                yield bytes(picture.get_data(decode_simple=True))

    def pictures(self) -> Iterator[tuple[Array, float]]:
        """The box of each embedded picture in points, with its resolution in dpi."""
        size = self.shape.pixels(100 * POINTS)
        matrix = self.to_pixels(size) / self.shape.scale(size)
        for picture in self._objects(pdfium.FPDF_PAGEOBJ_IMAGE):
            placed, holder = picture.get_matrix(), picture.container
            while holder is not None:
                placed, holder = placed.multiply(holder.get_matrix()), holder.container
            unit = ((0, 0), (1, 0), (0, 1), (1, 1))
            corners = np.array([(*placed.on_point(*one), 1) for one in unit]) @ matrix
            sides = [max(math.dist(corners[0], corner), 1e-3) for corner in corners[1:3]]
            box = np.hstack([corners.min(axis=0), corners.max(axis=0)])
            dpi = POINTS * float(np.sqrt(np.prod(np.divide(picture.get_px_size(), sides))))
            yield box.clip(0, (self.shape.width, self.shape.height) * 2), dpi


class Document:
    def __init__(self, file: BinaryIO, password: str | None) -> None:
        self._file, self._password, self._used = file, password, set[int]()
        self.pdf = _loaded(file, password)
        self.sizes: list[tuple[float, float]] = []
        """Of its pages, in points."""
        self._units: list[float] = []
        self._corrections: dict[int, Corrections] = {}

    def _for_page(self, number: int) -> pypdfium2.PdfDocument:
        """PDFium keeps all that it has parsed, pictures included, until the file is closed."""
        self._used.add(number)
        if len(self._used) > _PAGES_KEPT:
            self.pdf.close()
            self.pdf, self._used = _loaded(self._file, self._password), {number}
        return self.pdf

    def measure(self) -> None:
        limits.check_count(count := len(self.pdf))
        for number in range(count):
            width, height = self._for_page(number).get_page_size(number)
            if structure.has_broken_content(page := structure.page_alone(self.pdf, number)):
                raise UnseeError(f"it is a damaged PDF (page {number + 1} cannot be decompressed)")
            self._units.append(unit := structure.user_unit(page))
            self.sizes.append((width * unit, height * unit))

    def check_size(self, dpi: float) -> None:
        """Before any page is rendered."""
        most = min(MOST_PAGE_PIXELS, limits.most_here.get())
        for number, size in enumerate(self.sizes, 1):
            width, height = Shape(*size, 0).pixels(dpi)
            if width * height > most:
                raise UnseeError(
                    f"page {number} is {width}×{height} pixels at {dpi:g} dpi, over the limit of"
                    f" {most // 10**6} MP; give a lower dpi"
                )
        most = _IN_ALL * limits.most_here.get()
        if sum(math.prod(Shape(*size, 0).pixels(dpi)) for size in self.sizes) > most:
            raise UnseeError(f"its pages together are over the limit of {most // 10**6:,} MP")

    @contextmanager
    def sheet(self, number: int) -> Iterator[Sheet]:
        with LOCK:
            try:
                pdf = self._for_page(number)
                if number not in self._corrections:
                    self._corrections[number] = Corrections.of(pdf, number)
                with closing(pdf[number]) as page:
                    self._corrections[number].apply(page)
                    yield Sheet(page, self._units[number])
            except pypdfium2.PdfiumError as error:
                raise UnseeError(f"its page {number + 1} is damaged ({error})") from None


def _cause(error: pypdfium2.PdfiumError, password: str | None) -> str:
    if error.err_code == pdfium.FPDF_ERR_PASSWORD:
        wrong = "the password does not open it"
        return wrong if password else "it needs a password; give it with --password-file"
    if error.err_code == pdfium.FPDF_ERR_SECURITY:
        return "it is encrypted in a way that is not supported, such as with a certificate"
    return f"it is a damaged PDF ({error})"


def _unlocked(file: BinaryIO, password: str | None) -> pypdfium2.PdfDocument:
    """One password serves a whole run, so a file that opens without it must not get it."""
    try:
        return pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code != pdfium.FPDF_ERR_PASSWORD or not password:
            raise
    return pypdfium2.PdfDocument(file, password)


def _loaded(file: BinaryIO, password: str | None) -> pypdfium2.PdfDocument:
    pdf = _unlocked(file, password)
    if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        pdf.close()
        raise UnseeError("it is an XFA form, whose pages are not in the file; print it to a PDF")
    pdf.init_forms()
    if pdf.formenv:  # a viewer's tint for fields is no part of the page
        pdfium.FPDF_SetFormFieldHighlightAlpha(pdf.formenv, 0)
    return pdf


def is_damaged(file: BinaryIO) -> bool:
    with LOCK:
        try:
            pypdfium2.PdfDocument(file).close()
        except pypdfium2.PdfiumError as error:
            return bool(error.err_code == pdfium.FPDF_ERR_FORMAT)
    return structure.is_cut_short(file)


@contextmanager
def _using(password: str | None) -> Iterator[None]:
    with LOCK:
        try:
            yield
        except pypdfium2.PdfiumError as error:
            raise UnseeError(_cause(error, password)) from None


@contextmanager
def opened(file: BinaryIO, password: str | None) -> Iterator[Document]:
    if structure.is_cut_short(file):
        raise UnseeError("it is a damaged PDF (it is cut short)")
    with _using(password):
        document = Document(file, password)
    try:
        with _using(password):
            document.measure()
        yield document
    finally:
        with LOCK:
            document.pdf.close()
