"""A BMP has no metadata but a colour profile."""

import struct
from collections.abc import Iterator

from unsee.check.findings import Finding
from unsee.check.riders import icc

_UNCOMPRESSED = (0, 3, 6)


def _profile(data: bytes) -> slice:
    start, size = struct.unpack_from("<II", data, 126) if data[70:74] == b"DEBM" else (0, 0)
    return slice(14 + start, 14 + start + size) if data[14] == 124 else slice(0, 0)


def end(data: bytes) -> int:
    head = data[:138].ljust(138, b"\0")
    start = int.from_bytes(head[10:14], "little")
    if head[14] == 12:
        (width, height, bits), method, size = struct.unpack_from("<HH2xH", head, 18), 0, 0
    else:
        width, height, bits, method, size = struct.unpack_from("<ii2xHII", head, 18)
    if method in _UNCOMPRESSED:
        size = (width * bits + 31) // 32 * 4 * abs(height)
    return max(start + size, int(_profile(head).stop)) if start and size else len(data)


def read(data: bytes) -> Iterator[Finding]:
    return icc.read(data[_profile(data[:138].ljust(138, b"\0"))])
