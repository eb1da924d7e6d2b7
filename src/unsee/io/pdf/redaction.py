"""Hiding and scanning a whole PDF, with one page in memory at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

import cv2
import numpy as np

from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.core.regions import Region, mask
from unsee.core.typeset import Word
from unsee.detectors.memory import Memory, repeated
from unsee.io.pdf import Options, document
from unsee.io.pdf.document import Document
from unsee.io.pdf.pages import Page, in_pixels, in_points
from unsee.io.pdf.writer import Writer
from unsee.pipeline.redactor import Redactor, check_inside

Size = tuple[int, int]
Progress = Callable[[float], None]
"""Gets the share that is done. It may raise, to end the work."""


@dataclass(frozen=True)
class Summary:
    regions: tuple[Region, ...]
    size: Size
    """Of the first page, in whole points."""
    pages: int


def _unwatched(share: float) -> None:
    pass


def _size(pdf: Document, number: int = 0) -> Size:
    return round(pdf.sizes[number][0]), round(pdf.sizes[number][1])


def pages(pdf: Document, dpi: float, on_progress: Progress) -> Iterator[Page]:
    pdf.check_size(dpi)
    for number in range(len(pdf.sizes)):
        on_progress(number / len(pdf.sizes))
        yield Page.of(pdf, number, dpi)


def scan(
    file: BinaryIO, redactor: Redactor, options: Options, on_progress: Progress = _unwatched
) -> Summary:
    def scanned(memory: Memory) -> tuple[Region, ...]:
        own = pages(pdf, options.dpi, on_progress)
        return tuple(region for page in own for region in page.regions(redactor, memory))

    with document.opened(file, options.password) as pdf:
        return Summary(repeated(scanned), _size(pdf), len(pdf.sizes))


def _check(pdf: Document, regions: Sequence[Region]) -> None:
    for number, region in enumerate(regions, 1):
        if region.frame >= len(pdf.sizes):
            last = len(pdf.sizes) - 1
            raise UnseeError(f"region {number} is in frame {region.frame}; the last is {last}")
        check_inside(region, _size(pdf, region.frame), f"region {number}")


def _uncovered(page: Page, regions: Sequence[Region]) -> list[Word]:
    """The words that no region touches, apart from the room above and below their letters."""
    width, height = page.canvas.size
    covered = mask((in_pixels(region, page.scale) for region in regions), height, width)

    def is_touched(word: Word) -> bool:
        top, bottom = word.outline[:2], word.outline[:1:-1]
        core = np.vstack([top + 0.15 * (bottom - top), (bottom + 0.15 * (top - bottom))[::-1]])
        x, y, across, down = cv2.boundingRect(
            core := core.clip(0, (width, height)).astype(np.float32)
        )
        if not (under := covered[y : y + down, x : x + across]).any():
            return False
        inside = cv2.fillConvexPoly(
            np.zeros_like(under), np.rint(core - (x, y)).astype(np.int32), [1]
        )
        return bool((inside & under).any())

    return [word for word in page.words if not is_touched(word)]


def _write(
    page: Page, regions: list[Region], redactor: Redactor, dpi: float, out: Writer
) -> list[Region]:
    """Give the regions as they were filled."""
    if (size := page.shape.pixels(dpi)) == page.canvas.size:
        rgb = page.rendering.rgb.copy()
    else:
        with page.document.sheet(page.number) as sheet:
            rgb = sheet.rendered(size)
    canvas, scale = Canvas(rgb, "rgb"), page.shape.scale(size)
    filled = redactor.cover([canvas], [in_pixels(region, scale) for region in regions])
    if redactor.hides_presence or redactor.on_faces:
        regions = [in_points(region, scale, np.zeros(2), page.number) for region in filled]
    for filter in redactor.transforms:
        filter.redraw([canvas])
    words = [] if redactor.transforms else _uncovered(page, regions)
    out.add(page.shape, canvas.rgb(), words, page.scale)
    return regions


def hide(
    file: BinaryIO,
    redactor: Redactor,
    saved: Callable[[Size], Sequence[Region]] | None,
    target: BinaryIO,
    options: Options,
    on_progress: Progress,
) -> Summary:
    """`saved` gives the regions for a PDF of this size, in place of those found."""

    def written(memory: Memory) -> tuple[Region, ...]:
        target.seek(0)
        target.truncate()
        writer, covered = Writer(target), []
        for page in pages(pdf, options.dpi, on_progress):
            own = [region for region in given if region.frame == page.number]
            own = own if saved else page.regions(redactor, memory)
            covered += _write(page, own, redactor, options.dpi, writer)
        writer.finish()
        return tuple(covered)

    with document.opened(file, options.password) as pdf:
        _check(pdf, given := saved(_size(pdf)) if saved else ())
        return Summary(repeated(written), _size(pdf), len(pdf.sizes))


def hidden(
    data: bytes,
    redactor: Redactor,
    given: Sequence[Region] | None,
    options: Options,
    on_progress: Progress = _unwatched,
) -> tuple[bytes, tuple[Region, ...]]:
    """The same in memory."""
    saved, out = None if given is None else lambda _: given, BytesIO()
    summary = hide(BytesIO(data), redactor, saved, out, options, on_progress)
    return out.getvalue(), summary.regions
