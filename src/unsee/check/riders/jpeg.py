"""A JPEG's segments."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import exif, fields, icc, photoshop, unknown, xmp

_MARKER = re.compile(rb"\xff[^\0\x01\xd0-\xd8\xff]")  # those that have a length, and the last
_END, _COMMENT, _APP0, _APP15 = 0xD9, 0xFE, 0xE0, 0xEF
_SPLIT = {  # blocks that may span segments: how each part starts, and who reads the whole
    rb"Exif\0.": exif.read,
    rb"http://ns.adobe.com/xap/1.0/\0": xmp.read,
    rb"http://ns.adobe.com/xmp/extension/\0.{40}": xmp.read,
    rb"Photoshop 3.0\0|Adobe_Photoshop2.5:": photoshop.resources,
    rb"ICC_PROFILE\0..": icc.read,
}
_HARMLESS = re.compile(
    rb"Adobe.{0,9}\Z|urn:iso:std:iso:ts:21496|Ducky\0\x01\0\x04.{4}\0*\Z", re.DOTALL
)
_PICTURES, _ENTRY = 0xB002, 16  # the list of a multi-picture file, and the size of its entries


def _segments(data: bytes, start: int) -> Iterator[tuple[int, bytes, int]]:
    """Each one's marker, its body and its end."""
    while found := _MARKER.search(data, start):
        if (marker := found[0][1]) == _END:
            yield marker, b"", found.end()
            return
        start = found.end() + max(int.from_bytes(data[found.end() : found.end() + 2]), 2)
        yield marker, data[found.end() + 2 : start], start


def end(data: bytes) -> int:
    return next((at for marker, _, at in _segments(data, 2) if marker == _END), len(data))


def _listed(block: bytes) -> Iterator[Finding]:
    for entries in (tiff := exif.Tiff(block)).chain():
        table = entries[_PICTURES].value if _PICTURES in entries else b""
        for start in range(_ENTRY, len(table), _ENTRY):
            is_preview = int.from_bytes(table[start : start + 4], tiff.order) >> 16 & 0xFF == 1
            kind = findings.THUMBNAIL if is_preview else findings.SECOND_PICTURE
            yield Finding(kind, "the list of pictures")


def _other(marker: int, body: bytes) -> Iterator[Finding]:
    place = f"the segment APP{marker - _APP0}"
    if body.startswith(b"JFIF\0"):
        yield from fields.told(
            findings.THUMBNAIL, b"1" * (len(body) > 16 and all(body[12:14])), "JFIF"
        )
    elif body.startswith(b"JFXX\0"):
        yield Finding(findings.THUMBNAIL, "JFIF")
    elif body.startswith(b"MPF\0"):
        yield from _listed(body[4:])
    elif body.startswith(b"FLIR\0"):
        yield Finding(findings.SECOND_PICTURE, "a thermal camera's data")
    elif not _HARMLESS.match(body):
        yield from unknown.read(body, place)


def read(data: bytes) -> Iterator[Finding]:
    parts = defaultdict[bytes, list[bytes]](list)
    for marker, body, _ in _segments(data, 2):
        if marker == _COMMENT:
            yield from fields.told(findings.COMMENT, body, "a comment segment")
        elif _APP0 <= marker <= _APP15:
            for start in _SPLIT:
                if found := re.match(start, body, re.DOTALL):
                    parts[start].append(body[found.end() :])
                    break
            else:
                yield from _other(marker, body)
    for start, own in parts.items():
        yield from _SPLIT[start](b"".join(own))
        if _SPLIT[start] is exif.read:  # an editor may add its own, and leave the camera's
            for part in own[1:]:
                yield from exif.read(part)
