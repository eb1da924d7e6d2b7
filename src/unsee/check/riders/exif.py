"""TIFF's directories, which are also EXIF's. Pillow passes over those that are odd or damaged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields, icc, photoshop, xmp

_SIZES = {
    **dict.fromkeys((1, 2, 6, 7, 129), 1),
    **dict.fromkeys((3, 8), 2),
    **dict.fromkeys((4, 9, 11, 13), 4),
    **dict.fromkeys((5, 10, 12, 16, 17, 18), 8),
}
_RATIONALS = (5, 10)
_KINDS: dict[int, str] = {
    **dict.fromkeys((Tag.Artist, Tag.Copyright, Tag.CameraOwnerName), findings.OWNER),
    **dict.fromkeys((Tag.HostComputer, Tag.XPAuthor, 0xA437, 0xA438, 0xFDE8), findings.OWNER),
    **dict.fromkeys((Tag.BodySerialNumber, Tag.LensSerialNumber, 0xFDE9), findings.SERIAL),
    **dict.fromkeys((Tag.CameraSerialNumber, Tag.ImageUniqueID), findings.SERIAL),
    **dict.fromkeys((Tag.DateTime, Tag.DateTimeOriginal, Tag.DateTimeDigitized), findings.DATE),
    **dict.fromkeys((Tag.ImageDescription, Tag.DocumentName, Tag.PageName), findings.COMMENT),
    **dict.fromkeys((Tag.XPTitle, Tag.XPComment, Tag.XPKeywords, Tag.XPSubject), findings.COMMENT),
    **dict.fromkeys((Tag.UserComment, 0xA436), findings.COMMENT),
    **dict.fromkeys((Tag.MakerNote, Tag.DNGPrivateData), findings.MAKER_NOTE),
    **dict.fromkeys((33922, 34264), findings.LOCATION),  # GeoTIFF's tie points and matrix
    37724: findings.SECOND_PICTURE,  # Photoshop's layers
}
_OF_GPS = {
    **dict.fromkeys((2, 4, 6, 20, 22, 28), findings.LOCATION),
    **dict.fromkeys((7, 29), findings.DATE),
}
_OF_CANON = {9: findings.OWNER, 12: findings.SERIAL}
_BLOCKS = {
    Tag.XMLPacket: xmp.read,
    Tag.IPTCNAA: photoshop.iptc,
    Tag.ImageResources: photoshop.resources,
    Tag.InterColorProfile: icc.read,
}
_DATA = {  # the tags of where pixels are, and of their sizes
    Tag.StripOffsets: Tag.StripByteCounts,
    Tag.TileOffsets: Tag.TileByteCounts,
    Tag.JpegIFOffset: Tag.JpegIFByteCount,
}
_CHARSET = re.compile(rb"\A(?:ASCII\0\0\0|UNICODE\0|JIS\0{5})", re.IGNORECASE)
_REDUCED = 1  # the bit of NewSubfileType that marks a thumbnail
_MOST_DIRECTORIES = 10_000


@dataclass(frozen=True)
class _Entry:
    type: int
    start: int
    value: memoryview


class Tiff:
    def __init__(self, data: bytes) -> None:
        self._data, self._seen = memoryview(data), set[int]()
        self.order: Literal["big", "little"] = "big" if data[:2] == b"MM" else "little"
        self._word = 8 if self._number(2, 2) == 43 else 4  # BigTIFF's are longer
        self._is_canon = False
        self.used = [(0, 2 * self._word)]
        """The starts and ends of what the directories account for."""

    def _number(self, start: int, size: int) -> int:
        return int.from_bytes(self._data[start : start + size], self.order)

    def numbers(self, entry: _Entry | None) -> list[int]:
        value, size = (entry.value, _SIZES[entry.type]) if entry else (memoryview(b""), 1)
        size = 4 if len(value) == 4 and size == 1 else size  # a pointer of the wrong type
        return [
            int.from_bytes(value[start : start + size], self.order)
            for start in range(0, len(value), size)
        ]

    def _directory(self, start: int) -> tuple[dict[int, _Entry], int]:
        """Its entries, and where the next one starts."""
        word, entries = self._word, {}
        first, step = start + (8 if word == 8 else 2), 4 + 2 * word
        end = min(first + step * self._number(start, first - start), len(self._data))
        self.used.append((start, end + word))
        for place in range(first, end, step):
            if (type := self._number(place + 2, 2)) in _SIZES:
                size, at = _SIZES[type] * self._number(place + 4, word), place + 4 + word
                at = self._number(at, word) if size > word else at
                entries[self._number(place, 2)] = _Entry(type, at, self._data[at : at + size])
                self.used.append((at, at + size))
        for offsets, sizes in _DATA.items():
            parts = self.numbers(entries.get(offsets)), self.numbers(entries.get(sizes))
            self.used += [(at, at + size) for at, size in zip(*parts, strict=False)]
            if parts[0] and not parts[1]:
                self.used.append((min(parts[0]), len(self._data)))
        return entries, self._number(end, word)

    def chain(self, start: int | None = None) -> Iterator[dict[int, _Entry]]:
        start = self._number(self._word, self._word) if start is None else start
        while 0 < start < len(self._data) and start not in self._seen:
            if len(self._seen) > _MOST_DIRECTORIES:
                return
            self._seen.add(start)
            entries, start = self._directory(start)
            yield entries

    def _below(self, entries: dict[int, _Entry], tag: int) -> Iterator[dict[int, _Entry]]:
        for start in self.numbers(entries.get(tag)):
            if tag == Tag.SubIFDs:
                yield from self.chain(start)
            elif (own := next(self.chain(start), None)) is not None:  # these have no next one
                yield own

    def told(self, entries: dict[int, _Entry], place: str) -> Iterator[Finding]:
        self._is_canon |= Tag.Make in entries and bytes(entries[Tag.Make].value[:5]) == b"Canon"
        for tag, entry in entries.items():
            if tag in _BLOCKS:
                yield from _BLOCKS[Tag(tag)](bytes(entry.value))
            elif kind := _KINDS.get(tag):
                yield from fields.told(kind, _plain(entry), place)
                if kind == findings.MAKER_NOTE:
                    yield from fields.previews(bytes(entry.value), "the maker note")
                    yield from self._of_canon(entry)
        for own in self._below(entries, IFD.GPSInfo):
            yield from gps(own, place)
        for tag in (IFD.Exif, IFD.Interop, Tag.SubIFDs):
            for own in self._below(entries, tag):
                yield from self.told(own, place)
                if tag == Tag.SubIFDs and _has_pixels(own):
                    is_small = self._is_reduced(own)
                    yield Finding(
                        findings.THUMBNAIL if is_small else findings.SECOND_PICTURE, place
                    )

    def _of_canon(self, note: _Entry) -> Iterator[Finding]:
        """Canon's is a plain directory, and the one that has the owner's name."""
        if self._is_canon and 0 < self._number(note.start, 2) < 100:
            entries, _ = self._directory(note.start)
            for tag in _OF_CANON.keys() & entries:
                yield from fields.told(_OF_CANON[tag], _plain(entries[tag]), "the maker note")

    def _is_reduced(self, entries: dict[int, _Entry]) -> bool:
        is_old = self.numbers(entries.get(Tag.SubfileType)) == [2]
        return is_old or any(n & _REDUCED for n in self.numbers(entries.get(Tag.NewSubfileType)))

    def pages(self) -> Iterator[Finding]:
        """For a TIFF file, whose further directories are pages unless they say otherwise."""
        for entries in self.chain():
            yield from self.told(entries, "the TIFF tags")
            if self._is_reduced(entries):
                yield Finding(findings.THUMBNAIL, "a reduced page")


def _plain(entry: _Entry) -> bytes:
    """Without what even an empty value has: denominators, and the name of a character set."""
    value = bytes(entry.value)
    if entry.type in _RATIONALS:
        return b"1" * any(any(value[start : start + 4]) for start in range(0, len(value), 8))
    return _CHARSET.sub(b"", value)


def _has_pixels(entries: dict[int, _Entry]) -> bool:
    return any(tag in entries and any(entries[tag].value) for tag in _DATA.values())


def gps(entries: dict[int, _Entry], place: str) -> Iterator[Finding]:
    for tag, entry in entries.items():
        yield from fields.told(_OF_GPS.get(tag), _plain(entry), place)


def read(block: bytes) -> Iterator[Finding]:
    """Formats differ in what they put before its header."""
    if not (header := re.search(rb"II\*\0|MM\0\*", block[:256])):
        yield from fields.told(findings.OTHER_METADATA, block, "EXIF")
        return
    tiff = Tiff(block[header.start() :])
    for number, entries in enumerate(tiff.chain()):
        yield from tiff.told(entries, "EXIF")
        if number and _has_pixels(entries):
            yield Finding(findings.THUMBNAIL, "EXIF")
    # An editor may unlink a thumbnail and leave its bytes.
    yield from fields.previews(block, "EXIF")
