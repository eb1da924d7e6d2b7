"""The boxes of MP4 and QuickTime, which are also those of HEIC and AVIF."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import exif, fields, unknown, xmp
from unsee.io.video import spherical
from unsee.io.video.headers import boxes

_PLACE = "the QuickTime tags"
_AT_THE_TOP = (
    b"ftyp styp moov moof mdat mfra meta meco udta free skip wide junk uuid sidx ssix prft pdin"
    b" emsg pnot PICT mpvd sefd beam"
).split()
_TAGS = {
    name: kind
    for kind, names in {
        findings.LOCATION: b"\xa9xyz loci gps0 GPS_ \xa9gps",
        findings.OWNER: b"\xa9ART \xa9art aART \xa9aut auth \xa9cpy cprt \xa9wrt \xa9dir \xa9prd"
        b" \xa9prf perf \xa9com \xa9pub ownr apID",
        findings.SERIAL: b"CAME LENS MUID \xa9csn SNum slno",
        findings.DATE: b"\xa9day date yrrc purd",
        findings.COMMENT: b"\xa9nam titl \xa9cmt \xa9des dscp desc ldes \xa9inf \xa9alb albm kywd"
        b" keyw \xa9lyr \xa9grp chpl tvsh",
        findings.THUMBNAIL: b"covr thmb THMB PICT",
    }.items()
    for name in names.split()
}
_HARMLESS = b"\xa9too \xa9swr \xa9enc \xa9mak \xa9mod \xa9mdl hdlr free WLOC SelO AllF LOOP".split()
_FILLERS = re.compile(rb"IsoMedia File Produced (?:with|by) [ -~]*\0*\Z")
_MOST_DEPTH = 8


def children(parent: bytes) -> Iterator[tuple[bytes, bytes]]:
    file = io.BytesIO(parent)
    return ((name, file.read(size)) for name, size in boxes(file))


def of_meta(meta: bytes) -> list[tuple[bytes, bytes]]:
    """ISO's starts with a version, and QuickTime's does not."""
    return list(children(meta if meta[4:8] == b"hdlr" else meta[4:]))


def _tag(name: bytes, value: bytes) -> Iterator[Finding]:
    if name in _TAGS:
        yield from fields.told(_TAGS[name], value, _PLACE)
    elif name == b"XMP_":
        yield from xmp.read(value)
    elif name not in _HARMLESS:
        yield from unknown.read(value, _PLACE)


def _items(meta: bytes) -> Iterator[Finding]:
    parts = dict(of_meta(meta))
    keys = [key for _, key in children(parts.get(b"keys", b"")[8:])]
    for name, item in children(parts.get(b"ilst", b"")):
        own = dict(children(item))
        value, number = own.get(b"data", b"")[8:], int.from_bytes(name)
        if key := keys[number - 1] if 0 < number <= len(keys) else own.get(b"name", b"")[4:]:
            word = key.decode("latin-1").removeprefix("com.apple.quicktime.")
            yield from fields.told(fields.kind_of(word), value, _PLACE)
            yield from fields.previews(value, _PLACE)
        else:
            yield from _tag(name, value)
    for name in (b"xml ", b"ID32"):
        if name in parts:
            yield from xmp.read(parts[name])
            yield from unknown.read(parts[name], _PLACE)


def _is_filler(body: bytes) -> bool:
    return len(body.strip(b"\0\1 \xff")) <= 16 or bool(_FILLERS.match(body))


def _box(name: bytes, body: bytes, depth: int = 0) -> Iterator[Finding]:
    if name in (b"moov", b"trak", b"mdia") and depth < _MOST_DEPTH:
        for own, value in children(body):
            yield from _box(own, value, depth + 1)
    elif name == b"udta" and depth < _MOST_DEPTH:
        for own, value in children(body):
            is_box = own in (b"meta", b"uuid")
            yield from _box(own, value, depth + 1) if is_box else _tag(own, value)
    elif name in (b"mvhd", b"tkhd", b"mdhd"):
        size = 8 if body[:1] == b"\1" else 4
        times = (int.from_bytes(body[start : start + size]) for start in (4, 4 + size))
        if set(times) - {0, 2_082_844_800}:  # 1904 and 1970 both stand for no date
            yield Finding(findings.DATE, "the movie's header")
    elif name == b"meta":
        yield from _items(body)
    elif name == b"uuid" and body.startswith(spherical.UUID):
        yield from xmp.read(body[16:])
    elif name == b"uuid":
        yield from unknown.read(body[16:], "a maker's box")
        if body[16:20] in (b"II*\0", b"MM\0*"):
            yield from exif.read(body[16:])
    elif name == b"gps ":
        yield from fields.told(findings.LOCATION, body[8:], "a dash camera's log")
    elif name == b"mpvd":
        yield Finding(findings.VIDEO, "a motion photo's box")
        for own, value in children(body) if depth < _MOST_DEPTH else ():
            yield from _box(own, value, depth + 1)
    elif name in (b"sefd", b"PICT"):
        yield from unknown.read(body, "a maker's box")
        if re.search(rb"\0\0\0.ftyp", body, re.DOTALL):
            yield Finding(findings.VIDEO, "a maker's box")
    elif name in (b"free", b"skip", b"junk") and not _is_filler(body):
        # An editor may rename the box that it means to remove.
        yield Finding(findings.UNUSED, "a box that is marked as free")
        yield from unknown.read(body, "a box that is marked as free")


def _top(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Bytes after the end can pass for a box, so it ends with the last that has a known name."""
    last = 0
    for name, size in boxes(file):
        if not re.fullmatch(rb"[ -~]{4}", name) or (name == b"ftyp" and last):
            break
        last = file.tell() + size if name in _AT_THE_TOP else last
    for name, size in boxes(file):
        if file.tell() > last:
            return
        yield name, size


def end(file: BinaryIO) -> int:
    return max((file.tell() + size for _, size in _top(file)), default=0)


def media_bytes(file: BinaryIO) -> int:
    return sum(size for name, size in _top(file) if name == b"mdat")


def read(file: BinaryIO) -> Iterator[Finding]:
    for name, size in _top(file):
        if name not in _AT_THE_TOP:
            yield from unknown.read(file.read(size), "a maker's box")
        elif name not in (b"mdat", b"moof"):
            yield from _box(name, file.read(size))
