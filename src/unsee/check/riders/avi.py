"""The chunks of AVI, apart from its frames and its sound."""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields, unknown, xmp

_PLACE = "the RIFF tags"
_TAGS = {
    name: kind
    for kind, names in {
        findings.LOCATION: b"gps0 GPS_ IARL",
        findings.OWNER: b"IART ICOP IENG ITCH ICMS",
        findings.DATE: b"IDIT ICRD",
        findings.COMMENT: b"INAM ICMT ISBJ IKEY IPRD strn",
    }.items()
    for name in names.split()
}
_HARMLESS = b"avih strh strf indx idx1 vprp dmlh ISFT".split()
_MOST_DEPTH = 4


def _chunks(file: BinaryIO, place: int, end: int) -> Iterator[tuple[bytes, int]]:
    """Each one's name and the size of its body, at which the file then stands."""
    while place + 8 <= end:
        file.seek(place)
        name, size = struct.unpack("<4sI", file.read(8))
        yield name, min(size, end - place - 8)
        place += 8 + size + size % 2


def _parts(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """The start and end of each RIFF's contents. A file over 1 GB has several."""
    for name, size in _chunks(file, 0, file.seek(0, os.SEEK_END)):
        if name != b"RIFF":
            return
        yield file.tell() + 4, file.tell() + size


def _inside(file: BinaryIO, start: int, end: int, depth: int = 0) -> Iterator[Finding]:
    for name, size in _chunks(file, start, end):
        if name == b"LIST" and depth < _MOST_DEPTH:
            if file.read(4) != b"movi":
                yield from _inside(file, file.tell(), file.tell() + size - 4, depth + 1)
        elif name in _TAGS:
            yield from fields.told(_TAGS[name], file.read(size), _PLACE)
        elif name == b"_PMX":
            yield from xmp.read(file.read(size))
        elif name not in _HARMLESS:
            body = file.read(size)
            if name != b"JUNK" or len(body.strip(b"\0")) > 32:  # muxers leave an index's head there
                yield from unknown.read(body, _PLACE)


def end(file: BinaryIO) -> int:
    return max((last for _, last in _parts(file)), default=0)


def read(file: BinaryIO) -> Iterator[Finding]:
    for start, last in list(_parts(file)):
        yield from _inside(file, start, last)
