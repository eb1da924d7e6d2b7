"""A GIF's extensions."""

from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields, icc, photoshop, unknown, xmp

_EXTENSION, _IMAGE, _END = b"!,;"
_CONTROL, _COMMENT, _TEXT = 0xF9, 0xFE, 0x01
_BLOCKS = {b"ICCRGBG1": icc.read, b"MGK8BIM0": photoshop.resources, b"MGKIPTC0": photoshop.iptc}
_HARMLESS = (b"NETSCAPE", b"ANIMEXTS", b"ImageMag")


def _palette(flags: bytes) -> int:
    return 6 << (flags[0] & 7) if flags and flags[0] & 0x80 else 0


def _blocks(data: bytes) -> Iterator[tuple[int | None, list[bytes], int]]:
    """Each one's label if it is an extension, its parts, and its end."""
    place = 13 + _palette(data[10:11])
    while place + 1 < len(data) and data[place] in (_EXTENSION, _IMAGE, 0):
        if not data[place]:  # padding, which viewers pass over
            place += 1
            continue
        label, parts = data[place + 1] if data[place] == _EXTENSION else None, []
        place += 11 + _palette(data[place + 9 : place + 10]) if label is None else 2
        while place < len(data) and (size := data[place]):
            parts.append(data[place : place + 1 + size])
            place += 1 + size
        place += 1
        yield label, parts, place


def end(data: bytes) -> int:
    last = max((place for *_, place in _blocks(data)), default=len(data))
    return last + (data[last : last + 1] == bytes([_END]))


def read(data: bytes) -> Iterator[Finding]:
    for label, parts, _ in _blocks(data):
        if label in (None, _CONTROL) or not parts:
            continue
        name, body = parts[0][1:9], b"".join(part[1:] for part in parts)
        if label in (_COMMENT, _TEXT):
            yield from fields.told(findings.COMMENT, body, "an extension")
        elif name == b"XMP Data":  # its own bytes stand for the parts' sizes
            yield from xmp.read(b"".join(parts[1:]))
        elif name in _BLOCKS:
            yield from _BLOCKS[name](body[11:])
        elif name not in _HARMLESS:
            yield from unknown.read(body, "an extension")
