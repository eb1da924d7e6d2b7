"""From a request's options and bytes to its answer, by the same steps as the commands."""

import re
from dataclasses import replace
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import HTTPException, Response
from PIL import Image

from unsee.errors import NotAPictureError, UnseeError
from unsee.filters import fills, kinds
from unsee.filters.redactor import Redactor
from unsee.media import conversion, formats, redaction, saved_regions
from unsee.media.picture import Picture
from unsee.web import desk, schema


def _redactor(own: Redactor, patterns: list[str], asked: schema.Search) -> Redactor:
    """The server's filters and patterns always apply."""
    names = kinds.named(",".join(asked.kinds)) if asked.kinds else own.kinds
    for name in names:
        kinds.KINDS[name].prepare()
    matcher = kinds.matcher([*asked.match, *patterns]) if asked.match else own.matcher
    return replace(own, kinds=names, matcher=matcher, threshold=asked.threshold or own.threshold)


def _read(body: bytes) -> Picture:
    try:
        picture = formats.read(body)
    except UnseeError as error:
        raise HTTPException(
            415 if isinstance(error, NotAPictureError) else 422, str(error)
        ) from None
    desk.check_wanted()
    return picture


def _disposition(name: str, format: str) -> str:
    path = PurePosixPath(re.sub(r"[\x00-\x1f\x7f]", "", name).replace("\\", "/"))
    suffix = path.suffix if formats.by_name(path) == format else formats.suffix(format)
    whole = f"{path.stem or 'picture'}.unsee{suffix}"
    plain = re.sub(r"[^\w. -]", "_", whole, flags=re.ASCII)
    return (
        f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(whole, '', errors='replace')}"
    )


def scan(own: Redactor, patterns: list[str], asked: schema.Search, body: bytes) -> Response:
    redactor = _redactor(own, patterns, asked)
    if not redactor.labels:
        redactor.check_finds_all()
    canvases = _read(body).canvases
    rows = saved_regions.rows(saved_regions.Entry("", redactor.find(canvases)))
    found = schema.Found(
        looked_for=list(redactor.labels),
        width=canvases[0].size[0],
        height=canvases[0].size[1],
        frames=len(canvases),
        regions=[schema.Region(**row) for row in rows],
    )
    return Response(found.model_dump_json(), media_type="application/json")


def hide(own: Redactor, patterns: list[str], asked: schema.Hiding, body: bytes) -> Response:
    if asked.regions is not None and (asked.kinds or asked.match or asked.threshold):
        raise UnseeError(
            "regions looks for nothing, so kinds, match and threshold do not go with it"
        )
    given = None if asked.regions is None else saved_regions.listed(asked.regions)
    fill = own.fill if asked.fill is None else fills.named(asked.fill)
    redactor, picture = replace(_redactor(own, patterns, asked), fill=fill), _read(body)
    headers = {"X-Unsee-Regions": str(len(redaction.redact(picture, redactor, given)))}
    desk.check_wanted()
    if asked.name is not None:
        headers["Content-Disposition"] = _disposition(asked.name, picture.format)
    return Response(formats.write(picture), 200, headers, f"image/{picture.format.lower()}")


def view(frame: int, body: bytes) -> Response:
    """One frame as any browser shows it, upright as regions count it."""
    frames = _read(body).frames
    if frame >= len(frames):
        raise UnseeError(f"it has no frame {frame}")
    image = conversion.to_pillow(frames[frame])
    if image.mode not in ("RGB", "RGBA"):
        image = (
            image.convert("RGBA")
            if image.has_transparency_data
            else Image.fromarray(frames[frame].canvas.rgb())
        )
        image.info.pop("icc_profile", None)
    image.save(png := BytesIO(), "PNG", compress_level=1)
    return Response(png.getvalue(), 200, {"X-Unsee-Frames": str(len(frames))}, "image/png")
