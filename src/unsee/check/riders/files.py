"""A whole file, and the files that follow its end."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import BinaryIO

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import (
    avi,
    bmp,
    boxes,
    fields,
    gif,
    heif,
    jpeg,
    matroska,
    photoshop,
    png,
    tiff,
    unknown,
    webp,
)
from unsee.core.errors import UnseeError
from unsee.io.pictures import formats
from unsee.io.video import containers

_FORMATS = {
    "JPEG": (jpeg.read, jpeg.end),
    "PNG": (png.read, png.end),
    "WebP": (webp.read, webp.end),
    "AVIF": (heif.read, heif.end),
    "HEIC": (heif.read, heif.end),
    "TIFF": (tiff.read, tiff.end),
    "GIF": (gif.read, gif.end),
    "BMP": (bmp.read, bmp.end),
}
_CONTAINERS: dict[
    str, tuple[Callable[[BinaryIO], Iterable[Finding]], Callable[[BinaryIO], int]]
] = {
    "mov": (boxes.read, boxes.end),
    "matroska": (matroska.read, matroska.end),
    "avi": (avi.read, avi.end),
    "mpegts": (lambda file: (), containers.end_of_packets),  # all that it holds is in tracks
}
_STARTS = re.compile(
    rb"(?P<JPEG>\xff\xd8\xff[\xc0\xc4\xdb\xe0-\xef\xfe][\0-\xff]{2})|(?P<PNG>\x89PNG\r\n\x1a\n)"
    rb"|\0\0\0[\x0c-\x80]ftyp"
)
_GAIN_MAP = re.compile(rb"hdr-gain-map|hdrgainmap|HDRGainMap|ts:21496")
_AFTER, _MOST_BYTES = "the bytes after the end", 2**28


def _rest(data: bytes) -> Iterator[Finding]:
    if not fields.is_blank(data):
        yield Finding(findings.TRAILER)
        yield from (
            one for one in unknown.read(data, _AFTER) if one.kind != findings.OTHER_METADATA
        )
        if records := re.search(rb"\x1c\x02\0\0\x02\0", data):
            yield from photoshop.iptc(data[records.start() :])


def _trailer(data: bytes) -> Iterator[Finding]:
    """A second picture or a video has metadata of its own, which editors leave as it is."""
    while found := _STARTS.search(data):
        yield from _rest(data[: found.start()])
        data = data[found.start() :]
        if found.lastgroup:
            read, find_end = _FORMATS[found.lastgroup]
            kind, own = findings.SECOND_PICTURE, data[: (end := find_end(data))]
            yield Finding(kind, "a gain map" if _GAIN_MAP.search(own) else _AFTER)
            inside = read(own)
        else:
            kind, end = findings.VIDEO, boxes.end(file := io.BytesIO(data))
            yield Finding(kind, _AFTER)
            inside = boxes.read(file)
        yield from (replace(one, place=f"{one.place} of the {kind}") for one in inside)
        data = data[max(end, len(found[0])) :]
    yield from _rest(data)


def of_picture(data: bytes) -> Iterator[Finding]:
    read, find_end = _FORMATS[formats.identify(data)]
    try:
        yield from read(data)
        yield from _trailer(data[find_end(data) :])
    except RecursionError:
        raise UnseeError("its metadata is nested too deeply to be read") from None


def of_clip(file: BinaryIO, container: str) -> Iterator[Finding]:
    read, find_end = _CONTAINERS[containers.demuxer(container)]
    yield from read(file)
    file.seek(find_end(file))
    yield from _trailer(file.read(_MOST_BYTES))
    if file.read(1):
        yield Finding(findings.TRAILER)
    file.seek(0)
