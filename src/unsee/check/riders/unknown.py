"""A block whose layout is not known, such as a maker's own or a C2PA manifest."""

import re
from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import exif, fields, xmp

_SIGNS = {
    findings.LOCATION: rb"GPSL(?:at|ong)itude|[+-]\d\d\.\d{3,}[+-]\d{2,3}\.\d{3,}",
    findings.DATE: rb"(?:19|20)\d\d[:-][01]\d[:-][0-3]\d[ T]\d\d:\d\d",
}


def read(block: bytes, place: str) -> Iterator[Finding]:
    yield from fields.previews(block, place)
    yield from xmp.within(block)
    if found := re.search(rb"Exif\0\0(?=II\*\0|MM\0\*)", block):
        yield from exif.read(block[found.end() :])
    yield from (Finding(kind, place) for kind, sign in _SIGNS.items() if re.search(sign, block))
    yield from fields.told(findings.OTHER_METADATA, block, place)
