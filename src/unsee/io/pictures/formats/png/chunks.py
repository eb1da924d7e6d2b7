"""A PNG file as its named chunks, up to the one that ends it."""

import struct
import zlib
from collections.abc import Iterable, Iterator

Chunk = tuple[bytes, bytes]

_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def split(data: bytes) -> Iterator[Chunk]:
    start = len(_SIGNATURE)
    while start + 12 <= len(data):
        length, name = struct.unpack_from(">I4s", data, start)
        if name == b"IEND":
            return
        yield name, data[start + 8 : start + 8 + length]
        start += 12 + length


def joined(chunks: Iterable[Chunk]) -> bytes:
    return _SIGNATURE + b"".join(
        len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)
        for name, body in (*chunks, (b"IEND", b""))
    )
