"""Colour profiles. Only that of a calibrated or a named display tells of its owner."""

from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields
from unsee.io.pictures import profiles

_PLACE = "the colour profile"


def read(profile: bytes) -> Iterator[Finding]:
    tags = profiles.tags(profile) if profile[36:40] == b"acsp" else {}
    yield from fields.told(findings.SERIAL, tags.get("mmod", b"")[16:20], _PLACE)
    if "EDID_serial".encode("utf-16-be") in tags.get("meta", b""):
        yield Finding(findings.SERIAL, _PLACE)
