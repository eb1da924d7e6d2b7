"""The tags and the title of MKV and WebM."""

from collections.abc import Iterator
from typing import BinaryIO

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields
from unsee.io.video import containers
from unsee.io.video.headers import children

_INFO, _TAGS, _VOID = 0x1549A966, 0x1254C367, 0xEC
_TAG, _SIMPLE, _NAME, _VALUES = 0x7373, 0x67C8, 0x45A3, (0x4487, 0x4485)
_IN_THE_INFO = {0x4461: findings.DATE, 0x7BA9: findings.COMMENT, 0x7384: findings.COMMENT}
_PLACE = "the Matroska tags"


def _tags(body: bytes) -> Iterator[Finding]:
    waiting = list(children(body, _TAG))
    while waiting:
        waiting += children(tag := waiting.pop(), _SIMPLE)
        name = b"".join(children(tag, _NAME)).decode("latin-1")
        value = b"".join(part for own in _VALUES for part in children(tag, own))
        yield from fields.told(fields.kind_of(name), value, _PLACE)


def end(file: BinaryIO) -> int:
    return max((file.tell() + size for _, size in containers.elements(file)), default=0)


def read(file: BinaryIO) -> Iterator[Finding]:
    for name, size in containers.elements(file):
        if name == _TAGS:
            yield from _tags(file.read(size))
        elif name == _INFO:
            body = file.read(size)
            for own, kind in _IN_THE_INFO.items():
                yield from fields.told(kind, b"".join(children(body, own)), "the Matroska header")
        elif name == _VOID and len(file.read(size).strip(b"\0")) > 16:
            yield Finding(findings.UNUSED, "an element that is marked as void")
