"""Photoshop's image resources, and the IPTC records that they hold."""

import re
from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields, xmp

_DATASETS = {  # of the application record
    **dict.fromkeys((26, 27, 90, 92, 95, 100, 101), findings.LOCATION),
    **dict.fromkeys((80, 85, 110, 115, 116, 118, 122, 188), findings.OWNER),
    **dict.fromkeys((30, 37, 47, 55, 60, 62, 63), findings.DATE),
    **dict.fromkeys((5, 12, 15, 20, 25, 40, 103, 105, 120, 121), findings.COMMENT),
    **dict.fromkeys((184, 187), findings.SERIAL),
    **dict.fromkeys((125, 202), findings.THUMBNAIL),
}
_IPTC, _EXIF, _XMP = 0x404, (0x422, 0x423), 0x424
_RESOURCES = {
    **dict.fromkeys((0x409, 0x40C), findings.THUMBNAIL),
    **dict.fromkeys((0x3F0, 0x40B), findings.COMMENT),
}


def iptc(block: bytes) -> Iterator[Finding]:
    start = block.find(b"\x1c")
    while 0 <= start <= len(block) - 5:
        record, dataset = block[start + 1 : start + 3]
        size, start = int.from_bytes(block[start + 3 : start + 5]), start + 5
        if size & 0x8000:  # the rest of it is the length of the size
            end = start + (size & 0x7FFF)
            size, start = int.from_bytes(block[start:end]), end
        if record == 2:
            yield from fields.told(_DATASETS.get(dataset), block[start : start + size], "IPTC")
        start = block.find(b"\x1c", min(start + size, len(block)))


def resources(block: bytes) -> Iterator[Finding]:
    from unsee.check.riders import exif  # each can hold the other

    end = 0
    while found := re.compile(rb"(?s)(?:8BIM|PHUT|AgHg|DCSR)(..)(.)").search(block, end):
        number, start = int.from_bytes(found[1]), found.end() + (found[2][0] | 1) + 4
        end = start + int.from_bytes(block[start - 4 : start])
        body = block[start:end]
        if number == _IPTC:
            yield from iptc(body)
        elif number in _EXIF:
            yield from exif.read(body)
        elif number == _XMP:
            yield from xmp.read(body)
        else:
            yield from fields.told(_RESOURCES.get(number), body, "Photoshop's resources")
