"""Pictures, PDFs and clips, behind one interface."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image

from unsee.core import extras, polygons
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.keyframes import Given, Showing
from unsee.io import pdf
from unsee.io.pdf import document
from unsee.io.pdf import redaction as pdfs
from unsee.io.pdf.pages import Page
from unsee.io.pictures import conversion, formats, redaction
from unsee.io.pictures.picture import Picture
from unsee.io.video import clips, containers
from unsee.pipeline.redactor import Redactor
from unsee.web.review import preview, things
from unsee.web.review.things import Thing

Words = Iterator[tuple[str, Array]]


@dataclass
class Medium(ABC):
    data: bytes
    password: str | None
    on_progress: Callable[[float], None]

    @abstractmethod
    def described(self) -> dict[str, Any]:
        """Its `form`, the `sizes` of its frames or one for all, and their `times` in seconds."""

    @abstractmethod
    def frame(self, number: int, longest: int) -> Image.Image:
        """Upright, as regions count it. `longest` is only a hint."""

    @abstractmethod
    def found(self, redactor: Redactor) -> list[Thing]: ...

    @abstractmethod
    def hidden(self, redactor: Redactor, given: Given, *, mute: bool) -> bytes: ...

    @abstractmethod
    def placed(self, given: Given) -> list[Thing]:
        """Saved regions, in its own frames."""

    @property
    def size(self) -> tuple[int, int]:
        """As saved regions give it."""
        width, height = self.described()["sizes"][0]
        return round(width), round(height)

    def words(self, number: int) -> Words:
        extras.check("text", "reading words")
        from unsee.detectors.ocr.page import Page as Reading

        image = self.frame(number, 0).convert("RGB")
        for row in Reading(np.asarray(image), image.size).rows:
            for word in re.finditer(r"\S+", row.text.string):
                yield word[0], polygons.hull(*row.text.outlines(*word.span()))


def _no_frame(number: int) -> UnseeError:
    return UnseeError(f"it has no frame {number}")


class _Picture(Medium):
    @cached_property
    def _picture(self) -> Picture:
        return formats.read(self.data)

    def described(self) -> dict[str, Any]:
        is_animated = self._picture.format not in ("TIFF", "HEIC") and len(self._picture.frames) > 1
        return {
            "form": "animation" if is_animated else "picture",
            "sizes": [canvas.size for canvas in self._picture.canvases],
            "times": [showing.time for showing in self._picture.showings],
        }

    def frame(self, number: int, longest: int) -> Image.Image:
        if number >= len(self._picture.frames):
            raise _no_frame(number)
        image = conversion.to_pillow(frame := self._picture.frames[number])
        if image.mode not in ("RGB", "RGBA"):
            has_alpha = image.has_transparency_data
            image = image.convert("RGBA") if has_alpha else Image.fromarray(frame.canvas.rgb())
            image.info.pop("icc_profile", None)
        return image

    def found(self, redactor: Redactor) -> list[Thing]:
        return things.of_runs(things.once_each(redactor.find(self._picture.canvases)))

    def hidden(self, redactor: Redactor, given: Given, *, mute: bool) -> bytes:
        redaction.redact(self._picture, redactor, given.in_frames(self._picture.showings))
        self.on_progress(1)
        return formats.write(self._picture)

    def placed(self, given: Given) -> list[Thing]:
        return things.of_runs(given.in_frames(self._picture.showings))


class _Pdf(Medium):
    def _opened(self) -> AbstractContextManager[document.Document]:
        return document.opened(BytesIO(self.data), self.password)

    def described(self) -> dict[str, Any]:
        with self._opened() as own:
            own.check_size(pdf.DPI)
            return {"form": "pdf", "sizes": own.sizes, "times": [0] * len(own.sizes)}

    def frame(self, number: int, longest: int) -> Image.Image:
        with self._opened() as own:
            own.check_size(pdf.DPI)
            if number >= len(own.sizes):
                raise _no_frame(number)
            dpi = min(2 * longest * pdf.POINTS / max(own.sizes[number]) or pdf.DPI, pdf.DPI)
            with own.sheet(number) as sheet:
                return Image.fromarray(sheet.rendered(sheet.shape.pixels(dpi)))

    def words(self, number: int) -> Words:
        with self._opened() as own:
            own.check_size(pdf.DPI)
            page = Page.of(own, min(number, len(own.sizes) - 1), pdf.DPI)
            yield from ((word.text, word.outline / page.scale) for word in page.words)

    def found(self, redactor: Redactor) -> list[Thing]:
        options = pdf.Options(password=self.password)
        regions = pdfs.scan(BytesIO(self.data), redactor, options, self.on_progress).regions
        return list(map(things.of_region, things.once_each(regions)))

    def hidden(self, redactor: Redactor, given: Given, *, mute: bool) -> bytes:
        options = pdf.Options(password=self.password)
        return pdfs.hidden(self.data, redactor, given.on_pages(), options, self.on_progress)[0]

    def placed(self, given: Given) -> list[Thing]:
        return things.of_runs(given.on_pages())


@dataclass
class Clip(Medium):
    container: str

    @property
    def _clip(self) -> clips.Clip:
        return clips.Clip(BytesIO(self.data), self.container, False, self.on_progress)

    @cached_property
    def _showings(self) -> list[Showing]:
        return [showing for _, showing in clips.spanned(clips.unfiltered(self._clip))]

    def described(self) -> dict[str, Any]:
        times = [showing.time for showing in self._showings]
        return {"form": "clip", "sizes": [self.size], "times": times}

    @property
    def size(self) -> tuple[int, int]:
        return self.frame(0, 0).size

    def frame(self, number: int, longest: int) -> Image.Image:
        for frame in islice(clips.unfiltered(self._clip), number, None):
            return Image.fromarray(frame.rgb())
        raise _no_frame(number)

    def playable(self) -> bytes:
        return preview.of(clips.unfiltered(self._clip))

    def found(self, redactor: Redactor) -> list[Thing]:
        tracks = clips.scan(self._clip, redactor, outlines=True, thumbnails=False).tracks
        own = tracks.by_number.values() if tracks else ()
        parts = (part for track in own for part in track.lasting(redactor))
        return [things.of_lasting(one, self._showings) for one in things.whole(parts)]

    def hidden(self, redactor: Redactor, given: Given, *, mute: bool) -> bytes:
        """An encoder needs a file, so the filtered clip passes through one."""
        with TemporaryDirectory() as folder:
            settings: dict[str, Any] = {"container": self.container, "quality": "medium"}
            path = Path(folder, "clip")
            clips.hide(self._clip, redactor, lambda size: given, path, mute=mute, **settings)
            return path.read_bytes()

    def placed(self, given: Given) -> list[Thing]:
        lasting = (things.of_lasting(one, self._showings) for one in given.lasting)
        return [*things.of_runs(given.regions), *lasting]


def opened(data: bytes, password: str | None, on_progress: Callable[[float], None]) -> Medium:
    if container := containers.identify(data[: formats.HEAD]):
        return Clip(data, password, on_progress, container)
    return (_Pdf if formats.is_pdf(data[: pdf.HEAD]) else _Picture)(data, password, on_progress)
