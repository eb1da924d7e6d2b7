"""A WebP's chunks."""

from collections.abc import Iterator

from unsee.check.findings import Finding
from unsee.check.riders import exif, icc, unknown, xmp

_HARMLESS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF")
_BLOCKS = {b"EXIF": exif.read, b"XMP ": xmp.read, b"XMP\0": xmp.read, b"ICCP": icc.read}


def end(data: bytes) -> int:
    return 8 + int.from_bytes(data[4:8], "little")


def read(data: bytes) -> Iterator[Finding]:
    start = 12
    while start + 8 <= min(end(data), len(data)):
        name, size = data[start : start + 4], int.from_bytes(data[start + 4 : start + 8], "little")
        if name not in _HARMLESS:
            body = data[start + 8 : start + 8 + size]
            yield from (
                _BLOCKS[name](body) if name in _BLOCKS else unknown.read(body, "a private chunk")
            )
        start += 8 + (16 if name == b"ANMF" else size + size % 2)  # a frame holds chunks too
