"""Telling MP4, MOV, MKV, WebM, AVI and MPEG-TS, and where one's structure breaks off.

FFmpeg reads past such a break without an error, and would hand over part of a clip as all of it.
"""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import BinaryIO

QUALITIES = ("low", "medium", "high", "lossless")

_SUFFIXES = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
ON_REQUEST = {"avi": ("avi", "AVI clip"), "ts": ("mpegts", "MPEG-TS clip")}
"""By their words for --include. Programs rely on a folder's being left out."""
_OWN_SUFFIXES = {".avi": "avi", **dict.fromkeys((".ts", ".mts", ".m2ts", ".m2t"), "mpegts")}
_PACKET = 188  # bytes of MPEG-TS. Camcorders put four more before each.
_STARTS = {
    "webm": rb"\x1a\x45\xdf\xa3.{0,56}webm",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "mov": rb"....ftypqt|\0\0\0\x08wide|\0...(moov|mdat|free|skip)",
    "mp4": rb"....ftyp(?!avi[fs]|he[iv][cxms]|m[is]f1|crx |jp2 |jxl )",
    "avi": rb"RIFF....AVI ",
    "mpegts": rb"(?!GIF8)(?=.*\0)((G.{187}){4}G|(....G.{187}){4}....G)",
}
_SEGMENT, _CLUSTER, _VOID, _CHECKSUM = 0x18538067, 0x1F43B675, 0xEC, 0xBF
_IN_A_CLUSTER = (0xE7, 0xA7, 0xAB, 0xA3, 0xA0, 0xAF, 0x5854, _VOID, _CHECKSUM)
_IN_A_SEGMENT = (
    *(0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367),
    *(0x1A45DFA3, _SEGMENT, _CLUSTER),
)
_KNOWN = {*_IN_A_SEGMENT, *_IN_A_CLUSTER}


def identify(head: bytes) -> str | None:
    """FFmpeg's name for writing the container that starts so."""
    return next((name for name, start in _STARTS.items() if re.match(start, head, re.DOTALL)), None)


def by_name(path: PurePath) -> str | None:
    return _SUFFIXES.get(path.suffix.lower())


def is_named_as(path: PurePath, container: str) -> bool:
    """AVI and MPEG-TS are written only from their like, since they hold less than MP4 does."""
    return container in (by_name(path), _OWN_SUFFIXES.get(path.suffix.lower()))


def is_matroska(container: str) -> bool:
    return container in ("matroska", "webm")


def has_boxes(container: str) -> bool:
    return container in ("mp4", "mov")


def demuxer(container: str) -> str:
    return {"webm": "matroska", "mp4": "mov"}.get(container, container)


def clock(seconds: float) -> str:
    minutes, thousandths = divmod(round(max(seconds, 0) * 1000), 60_000)
    return f"{minutes}:{thousandths / 1000:06.3f}"


def _break_in_boxes(file: BinaryIO, length: int) -> int | None:
    place, awaits_fragment = 0, False
    while place + 8 <= length:
        file.seek(place)
        head = file.read(16)
        size, name = int.from_bytes(head[:4]), head[4:8]
        size = int.from_bytes(head[8:]) if size == 1 else size
        if not re.fullmatch(rb"[ -~]{4}", name):  # without fragments, these are bytes after the end
            return place if awaits_fragment else None
        if size < 8:  # the box runs to the end
            break
        place, awaits_fragment = (
            place + size,
            name == b"moof" or (awaits_fragment and name != b"mfra"),
        )
        if place > length and name in (b"mdat", b"moov", b"moof"):
            return length
    return None


def element(head: bytes) -> tuple[int, int, int | None]:
    """From 12 bytes of Matroska: a name or 0, where the body starts, and its size if stated."""
    head = head.ljust(12, b"\0")
    name_bytes = min(9 - head[0].bit_length(), 4)
    size_bytes = 9 - head[name_bytes].bit_length()
    start, unknown = name_bytes + size_bytes, 2 ** (7 * size_bytes) - 1
    size = int.from_bytes(head[name_bytes:start]) & unknown
    name = int.from_bytes(head[:name_bytes]) if size_bytes <= 8 else 0
    return name, start, None if size == unknown else size


def elements(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """In segments and clusters: each one's name and the size of its body, where the file stands.

    Where the file breaks off, the last name is 0.
    """
    place = 0
    length = end = file.seek(0, os.SEEK_END)
    while place < end:
        file.seek(place)
        name, start, size = element(file.read(12))
        if name == _SEGMENT and size is not None:
            end = place + start + size
        if name in (_SEGMENT, _CLUSTER):
            size = 0
        elif name not in _KNOWN or size is None or place + start + size > length:
            file.seek(place)
            yield 0, 0
            return
        place = file.seek(place + start) + size
        yield name, size


def _break_in_elements(file: BinaryIO, length: int) -> int | None:
    return next((file.tell() for name, _ in elements(file) if not name), None)


def _break_in_chunks(file: BinaryIO, length: int) -> int | None:
    place = 0
    while file.seek(place) < length and (head := file.read(8)).startswith(b"RIFF"):
        place += 8 + int.from_bytes(head[4:], "little")
    return length if place > length else None


def end_of_packets(file: BinaryIO) -> int:
    """Where the whole packets of an MPEG-TS end."""
    file.seek(0)
    lead = 0 if re.match(b"(G.{187}){4}G", file.read(5 * _PACKET), re.DOTALL) else 4
    step, place = _PACKET + lead, file.seek(0)
    while block := file.read(4096 * step):
        marks = block[: len(block) // step * step][lead::step]
        place += (sound := len(marks) - len(marks.lstrip(b"G"))) * step
        if sound < 4096:
            break
    return place


def _break_in_packets(file: BinaryIO, length: int) -> int | None:
    """Dashcams make their files at full size, and leave the rest blank."""
    place = file.seek(end_of_packets(file))
    return place if any(b.strip(b"\0\xff") for b in iter(lambda: file.read(2**20), b"")) else None


def first_break(file: BinaryIO, container: str) -> int | None:
    """The byte from which the file cannot be followed, if there is one."""
    find = {
        "matroska": _break_in_elements,
        "mov": _break_in_boxes,
        "avi": _break_in_chunks,
        "mpegts": _break_in_packets,
    }[demuxer(container)]
    found = find(file, file.seek(0, os.SEEK_END))
    file.seek(0)
    return found
