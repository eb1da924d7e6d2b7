"""What a container's header tells a player to leave out, and FFmpeg does not pass on."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import BinaryIO

from unsee.core.errors import UnseeError
from unsee.io.video import containers

EXPORT_AGAIN = "export it again from the program that made it"

_TRACKS, _TRACK, _TRACK_TYPE, _ENABLED = 0x1654AE6B, 0xAE, 0x83, 0xB9
_CHAPTERS, _EDITION, _ORDERED = 0x1043A770, 0x45B9, 0x45DD
_KINDS = {1: "video", 2: "audio", b"vide": "video", b"auxv": "video", b"soun": "audio"}


@dataclass(frozen=True)
class Edit:
    """In seconds."""

    start: Fraction | None
    """In the track's own time. None is a pause."""
    length: Fraction | None
    """None runs to the end."""
    is_at_pace: bool = True


@dataclass
class Header:
    is_fragmented: bool = False
    edits: dict[int, list[Edit]] = field(default_factory=dict)
    """By the track's ID."""
    enabled: dict[str | None, list[bool]] = field(default_factory=dict)
    """For the video tracks and for the sound tracks, in their order."""


def boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each one's name and the size of its body, at which the file then stands."""
    place, end = 0, file.seek(0, io.SEEK_END)
    while place + 8 <= end:
        file.seek(place)
        size, name = struct.unpack(">I4s", file.read(8))
        size = int.from_bytes(file.read(8)) if size == 1 else size or end - place
        if size < file.tell() - place:
            return
        place = min(place + size, end)
        yield name, place - file.tell()


def all_in(parent: bytes, name: bytes) -> list[bytes]:
    file = io.BytesIO(parent)
    return [file.read(size) for own, size in boxes(file) if own == name]


def box(parent: bytes, *path: bytes) -> bytes:
    for name in path:
        parent = next(iter(all_in(parent, name)), b"")
    return parent


def _after_dates(box: bytes) -> int:
    """The time scale of a film or a track, or a track's ID."""
    return int.from_bytes(box[20:24] if box[:1] == b"\1" else box[12:16])


def _edits(movie: bytes, track: bytes, is_fragmented: bool) -> Iterator[Edit]:
    table = box(track, b"edts", b"elst")
    units = _after_dates(box(movie, b"mvhd")), _after_dates(box(track, b"mdia", b"mdhd"))
    row = struct.Struct(">Qqi" if table[:1] == b"\1" else ">Iii")
    for index in range(min(int.from_bytes(table[4:8]), (len(table) - 8) // row.size)):
        length, start, rate = row.unpack_from(table, 8 + index * row.size)
        yield Edit(
            None if start < 0 else Fraction(start, units[1] or 1),
            None
            if is_fragmented and not length and start >= 0
            else Fraction(length, units[0] or 1),
            start < 0 or rate == 1 << 16,
        )


def _of_boxes(file: BinaryIO) -> Header:
    movie = next((file.read(size) for name, size in boxes(file) if name == b"moov"), b"")
    if all_in(movie, b"cmov"):
        raise UnseeError(f"its header is compressed, so its trims cannot be read; {EXPORT_AGAIN}")
    header, states = Header(bool(all_in(movie, b"mvex"))), []
    for track in all_in(movie, b"trak"):
        if box(track, b"tref", b"auxl") and b"auxiliary:alpha" in track:
            raise UnseeError("its transparency is a track of its own; export it without that")
        head = box(track, b"tkhd")
        header.edits[_after_dates(head)] = list(_edits(movie, track, header.is_fragmented))
        kind = _KINDS.get(box(track, b"mdia", b"hdlr")[8:12])
        group, volume = struct.unpack_from(">2h", head.ljust(96), 46 if head[:1] == b"\1" else 34)
        states.append((kind, group, int.from_bytes(head[:4]) & 1, kind == "audio" and not volume))
    # Of alternatives, such as languages, one is enabled and a player offers the others.
    offered = {(kind, group) for kind, group, is_on, _ in states if group and is_on}
    for kind, group, is_on, is_muted in states:
        is_offered = bool(is_on) or (kind, group) in offered
        header.enabled.setdefault(kind, []).append(is_offered and not is_muted)
    return header


def children(parent: bytes, name: int) -> Iterator[bytes]:
    place = 0
    while place < len(parent):
        own, start, size = containers.element(parent[place : place + 12])
        body, place = place + start, place + start + (size or 0)
        if own == name:
            yield parent[body:place]


def number(parent: bytes, name: int, default: int) -> int:
    return next((int.from_bytes(body) for body in children(parent, name) if body), default)


def _of_elements(file: BinaryIO) -> Header:
    header = Header()
    for name, size in containers.elements(file):
        body = file.read(size) if name in (_TRACKS, _CHAPTERS) else b""
        if any(number(edition, _ORDERED, 0) for edition in children(body, _EDITION)):
            raise UnseeError(f"its ordered chapters choose which parts are played; {EXPORT_AGAIN}")
        for track in children(body, _TRACK):
            kind = _KINDS.get(number(track, _TRACK_TYPE, 0))
            header.enabled.setdefault(kind, []).append(bool(number(track, _ENABLED, 1)))
    return header


def read(file: BinaryIO, container: str) -> Header:
    if not (containers.is_matroska(container) or containers.has_boxes(container)):
        return Header()
    header = (_of_elements if containers.is_matroska(container) else _of_boxes)(file)
    file.seek(0)
    return header
