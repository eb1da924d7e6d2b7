"""The kind of a named field. XMP, PNG, QuickTime and Matroska all allow any name."""

import re
from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding

# The first that matches decides. Names are in lower case, without spaces or underscores.
_NAMES = {
    "": r"creatortool|softwareagent|gpsversion|gpsmapdatum|gps\w*ref$|gpsstatus|colou?rspace"
    r"|timescale|timecode|exposuretime|subsectime|offsettime|timestampus|timebase|starttime"
    r"|(?:velo|capa|opa|chromati)city|chromaloc|update|subject(?:distance|area|location)",
    findings.MAKER_NOTE: r"makernote",
    findings.LOCATION: r"gps(?!date|time)|latitude|longitude|longtitude|location|iso6709"
    r"|coordinates|geotag|city|country|^state$|province|worldregion|^(?:lat|lon|lng)$"
    r"|absolutealtitude",
    findings.SERIAL: r"serial|uniqueid|(?:document|instance|image|camera|device|burst)(?:uu)?id$"
    r"|content\.?identifier|camera\.identifier|documentancestors|^guid$|imei|^hash$",
    findings.DATE: r"date|(?:creat|modif|captur|record|encod|tagg|digiti)\w*time|timestamp|^when$"
    r"|^year$|timecreated",
    findings.OWNER: r"artist|author|creator|owner|copyright|rights$|byline|credit|writer|publisher"
    r"|contributor|person|photographer|director$|producer|composer|performer|encodedby|licensor"
    r"|patient|email|contact|^ci(?:adr|tel|url)|hostcomputer|username|^name$",
    findings.COMMENT: r"comment|description|title|caption|subject|keyword|headline|label|album"
    r"|instructions|synopsis|summary|notes?$|lyrics|prompt|parameters|workflow|filename|filepath"
    r"|layer(?:name|text)|ur[il]$|displayname|information",
}
_BLANK = b"\0\t\n\r \xff"


def is_blank(value: bytes) -> bool:
    return not value.strip(_BLANK)


def kind_of(name: str) -> str:
    """Empty for a name that tells of nobody."""
    plain = re.sub(r"[\s_-]", "", name).lower()
    return next((kind for kind, pattern in _NAMES.items() if re.search(pattern, plain)), "")


def told(kind: str | None, value: bytes, place: str) -> Iterator[Finding]:
    """Cameras leave many fields filled with spaces or zeros."""
    is_zero = kind in (findings.DATE, findings.SERIAL) and not value.strip(_BLANK + b"0:-")
    if kind and not is_blank(value) and not is_zero:
        yield Finding(kind, place)


def previews(block: bytes, place: str) -> Iterator[Finding]:
    """Makers put these where they please, so any block of theirs is searched for one's start."""
    start = rb"\xff\xd8\xff[\xc0\xc4\xdb\xdd\xe0-\xef\xfe]|\x89PNG\r\n\x1a\n"
    # Minolta and Sony overwrite the first byte.
    if re.search(start + rb"|\xd8\xff\xdb\0[\x43\x84]", block):
        yield Finding(findings.THUMBNAIL, place)
