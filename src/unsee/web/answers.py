"""From a request's options and bytes to its answer, by the same steps as the commands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from fastapi import HTTPException, Response

from unsee.core.errors import NotAPictureError, UnseeError
from unsee.detectors import registry
from unsee.io import pdf, saved_regions
from unsee.io.pdf import document
from unsee.io.pdf import redaction as pdfs
from unsee.io.pictures import formats, redaction
from unsee.io.pictures.picture import Picture
from unsee.pipeline import exceptions
from unsee.pipeline.redactor import Redactor
from unsee.web import schema, uploads


def _redactor(own: Redactor, asked: schema.Search, fill: str | None = None) -> Redactor:
    """The server's filters and patterns always apply."""
    usual = own.settings
    made = own.changed(
        replace(
            usual,
            kinds=registry.parsed(asked.kinds) if asked.kinds else usual.kinds,
            patterns=(*asked.match, *usual.patterns),
            excluded=exceptions.parsed([*asked.exclude, *usual.excluded]),
            spared=(*asked.exclude_match, *usual.spared),
            threshold=asked.threshold or usual.threshold,
            fill=fill or usual.fill,
        )
    )
    made.check_exceptions(words=bool(asked.exclude_match))
    if any(one.kind in own.searches and one.kind not in made.searches for one in own.finders):
        raise UnseeError("the server's filters always apply, so their regions cannot be left")
    return made


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except UnseeError as error:
        raise HTTPException(
            415 if isinstance(error, NotAPictureError) else 422, str(error)
        ) from None
    uploads.check_wanted()


def _read(body: bytes) -> Picture:
    with _reading():
        return formats.read(body)


def _pdf_options(body: bytes, password: str | None, dpi: float = pdf.DPI) -> pdf.Options:
    """Once the body has proved to be a PDF that can be used."""
    options = pdf.Options(dpi=dpi, password=password and unquote(password))
    with _reading(), document.opened(BytesIO(body), options.password) as opened:
        opened.check_size(dpi)
    return options


def _check_wanted(share: float) -> None:
    uploads.check_wanted()


def _disposition(name: str, format: str) -> str:
    path = PurePosixPath(re.sub(r"[\x00-\x1f\x7f]", "", name).replace("\\", "/"))
    usual = pdf.SUFFIX if format == pdf.NAME else formats.suffix(format)
    suffix = path.suffix if formats.by_name(path) == format else usual
    whole = f"{path.stem or 'picture'}.unsee{suffix}"
    plain = re.sub(r"[^\w. -]", "_", whole, flags=re.ASCII)
    return (
        f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(whole, '', errors='replace')}"
    )


def scan(own: Redactor, password: str | None, asked: schema.Search, body: bytes) -> Response:
    redactor = _redactor(own, asked)
    if not redactor.searches:
        redactor.check_finds_all()
    if formats.is_pdf(body[: pdf.HEAD]):
        pages = pdfs.scan(BytesIO(body), redactor, _pdf_options(body, password), _check_wanted)
        regions, size, frames = pages.regions, pages.size, pages.pages
    else:
        canvases = _read(body).canvases
        regions, size, frames = redactor.find(canvases), canvases[0].size, len(canvases)
    rows = saved_regions.rows(saved_regions.Entry("", regions))
    found = schema.Found(
        looked_for=redactor.names,
        excluded=list(redactor.excluded) or None,
        width=size[0],
        height=size[1],
        frames=frames,
        regions=[schema.Region(**row) for row in rows],
    )
    return Response(found.model_dump_json(exclude_none=True), media_type="application/json")


def hide(own: Redactor, password: str | None, asked: schema.Hiding, body: bytes) -> Response:
    if asked.regions is not None and (asked.kinds or asked.match or asked.threshold):
        raise UnseeError(
            "regions looks for nothing, so kinds, match and threshold do not go with it"
        )
    if asked.regions is not None and (asked.exclude or asked.exclude_match):
        raise UnseeError("regions are all covered; give exclude and exclude_match to scan instead")
    given = None if asked.regions is None else saved_regions.listed(asked.regions)
    redactor = _redactor(own, asked, asked.fill)
    if formats.is_pdf(body[: pdf.HEAD]):
        options, format, media_type = _pdf_options(body, password, asked.dpi), pdf.NAME, schema.PDF
        data, regions = pdfs.hidden(body, redactor, given, options, _check_wanted)
    else:
        regions = redaction.redact(picture := _read(body), redactor, given)
        uploads.check_wanted()
        data, format = formats.write(picture), picture.format
        media_type = f"image/{format.lower()}"
    headers = {"X-Unsee-Regions": str(len(regions))}
    if asked.name is not None:
        headers["Content-Disposition"] = _disposition(asked.name, format)
    return Response(data, 200, headers, media_type)
