"""The items of HEIC and AVIF: metadata, and pictures other than the one that is shown."""

import io
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import boxes, exif, icc, unknown, xmp

_PICTURES = b"hvc1 hev1 av01 avc1 vvc1 jpeg j2k1 unci grid iden iovl".split()
_ALPHAS = (b"auxiliary:alpha", b"hevc:2015:auxid:1", b"avc:2015:auxid:1")
_MAPS = {b"depth": "a depth map", b"auxid:2": "a depth map", b"gainmap": "a gain map"}
_BLOCK, _SMALLEST = 16, 64  # pixels. Encoders pad a picture to these, and crop it again.
_MOST_BYTES = 2**26


class _Numbers(io.BytesIO):
    def take(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise EOFError
        return int.from_bytes(data)


def _types(table: bytes) -> Iterator[tuple[int, bytes, bool]]:
    """Each item's number, its type, and whether it is marked as hidden."""
    for _, entry in boxes.children(table[6 if table[:1] == b"\0" else 8 :]):
        size = 4 if entry[:1] == b"\3" else 2
        number, type = int.from_bytes(entry[4 : 4 + size]), entry[6 + size : 10 + size]
        yield number, type, bool(int.from_bytes(entry[:4]) & 1)


def _extents(table: bytes) -> Iterator[tuple[int, bool, slice]]:
    """An item's number, whether this part of it is in the `idat` box, and where."""
    with suppress(EOFError):
        take = _Numbers(table).take
        version, sizes = take(4) >> 24, take(2)
        offset, length, base, index = (sizes >> shift & 15 for shift in (12, 8, 4, 0))
        for _ in range(take(word := 4 if version == 2 else 2)):
            number, method, _, first = take(word), take(2 * bool(version)), take(2), take(base)
            for _ in range(min(take(2), len(table))):
                _, start, size = take(index * bool(version)), first + take(offset), take(length)
                yield number, method & 15 == 1, slice(start, start + size if size else None)


def _references(table: bytes) -> Iterator[tuple[bytes, int, int]]:
    word = 2 if table[:1] == b"\0" else 4
    for name, body in boxes.children(table[4:]):
        for start in range(word + 2, len(body), word):
            yield name, int.from_bytes(body[:word]), int.from_bytes(body[start : start + word])


def _properties(table: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    listed = list(boxes.children(dict(boxes.children(table)).get(b"ipco", b"")))
    for links in (body for name, body in boxes.children(table) if name == b"ipma"):
        with suppress(EOFError):
            take = _Numbers(links).take
            version, size = take(1), 1 + take(3) % 2
            for _ in range(take(4)):
                number = take(4 if version else 2)
                for _ in range(take(1)):
                    if 0 < (index := take(size) % 2 ** (8 * size - 1)) <= len(listed):
                        kind, body = listed[index - 1]
                        yield number, kind, body


def _is_cropped(own: dict[bytes, bytes]) -> bool:
    if len(own.get(b"clap", b"")) < 16 or len(own.get(b"ispe", b"")) < 12:
        return False
    width, per_width, height, per_height = struct.unpack_from(">4I", own[b"clap"])
    shown = width / (per_width or 1), height / (per_height or 1)
    stored = struct.unpack_from(">2I", own[b"ispe"], 4)
    return any(a > _SMALLEST and a >= b + _BLOCK for a, b in zip(stored, shown, strict=True))


def _metadata(type: bytes, body: bytes) -> Iterator[Finding]:
    if type == b"Exif":
        yield from exif.read(body)
    elif type == b"mime":
        with suppress(zlib.error):
            body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, _MOST_BYTES)
        yield from xmp.read(body) if b"rdf:" in body else unknown.read(body, "an item")
    elif type != b"tmap":
        yield from unknown.read(body, "an item")


def _items(meta: dict[bytes, bytes], data: bytes) -> Iterator[Finding]:
    primary, items = (
        int.from_bytes(meta.get(b"pitm", b"")[4:]),
        list(_types(meta.get(b"iinf", b""))),
    )
    types = {number: type for number, type, _ in items}
    extents, properties = defaultdict(list), defaultdict[int, dict[bytes, bytes]](dict)
    for number, is_inside, extent in _extents(meta.get(b"iloc", b"")):
        extents[number].append(memoryview(meta.get(b"idat", b"") if is_inside else data)[extent])
    for number, name, body in _properties(meta.get(b"iprp", b"")):
        properties[number][name] = body
        if name == b"colr":
            yield from icc.read(body[4:])
        elif name in (b"udes", b"altt", b"crtt", b"mdft"):
            yield Finding(
                findings.DATE if name in (b"crtt", b"mdft") else findings.COMMENT, "an item"
            )
    links = list(_references(meta.get(b"iref", b"")))
    small = {own for name, own, _ in links if name == b"thmb"}
    sources = [(types.get(own), other) for name, own, other in links if name == b"dimg"]
    tiles = {number for type, number in sources if type != b"tmap"}
    gains = {number for type, number in sources if type == b"tmap"} - {primary}
    for number, type, is_hidden in items:
        role = properties[number].get(b"auxC", b"")
        if type not in _PICTURES:
            yield from _metadata(type, b"".join(extents[number]))
        elif number in small:
            yield Finding(findings.THUMBNAIL, "an item")
        elif any(name in role for name in _ALPHAS):
            continue
        elif number != primary and (role or number in gains or (is_hidden and number not in tiles)):
            usual = "a gain map" if number in gains else "an auxiliary item"
            place = next((place for name, place in _MAPS.items() if name in role), usual)
            yield Finding(findings.SECOND_PICTURE, place)
        else:
            if number != primary and number not in tiles:
                is_searched = b"av01" not in types.values()
                yield Finding(
                    findings.FURTHER_PICTURE if is_searched else findings.SECOND_PICTURE, "an item"
                )
            if _is_cropped(properties[number]):
                yield Finding(findings.CROPPED, "the stored picture, outside its clean aperture")


def end(data: bytes) -> int:
    return boxes.end(io.BytesIO(data))


def read(data: bytes) -> Iterator[Finding]:
    yield from boxes.read(io.BytesIO(data))
    for name, body in boxes.children(data):
        if name == b"meta":
            yield from _items(dict(boxes.of_meta(body)), data)
        elif name == b"moov" and b"avi" not in data[8:64]:  # only AVIF's frames are searched
            yield Finding(findings.VIDEO, "a sequence of pictures")
