"""XMP. It is matched and not parsed, since a packet that is not well-formed still tells."""

import re
from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import fields

_TOKEN = re.compile(r"<(/?)([\w.:-]+)((?:[^<>\"']|\"[^\"<]*\"|'[^'<]*')*+)>([^<]*)")
_ATTRIBUTE = re.compile(r"(?<![\w.:-])([\w.:-]++)\s*=\s*(?:\"([^\"]*)\"|'([^']*)')")
_PACKET = re.compile(rb"<(?:x:x[am]+pmeta|rdf:RDF)\b.*?(?:</rdf:RDF>|\Z)", re.DOTALL)
_SYNTAX = ("rdf:", "x:", "xml")
_PICTURES = ("/9j/", "iVBORw0KGgo")  # how JPEG and PNG start in Base64
_SETTINGS = ("crs:", "crd:", "darktable:", "stCamera:")  # their "Name" is a preset's


def _properties(text: str) -> Iterator[tuple[str, str]]:
    """A list's items get the name of the property that holds the list."""
    current = ""
    for is_end, name, attributes, body in _TOKEN.findall(text):
        if not name.startswith(_SYNTAX):
            current = "" if is_end or attributes.endswith("/") else name
        for own, *values in _ATTRIBUTE.findall(attributes):
            if not own.startswith(_SYNTAX):
                yield own, "".join(values)
        if current and not is_end:
            yield current, body


def read(packet: bytes) -> Iterator[Finding]:
    """Dropping the zeros turns the names of UTF-16 into ASCII."""
    for name, value in _properties(packet.replace(b"\0", b"").decode("latin-1")):
        if value.lstrip().startswith(_PICTURES):
            is_small = name.lower().endswith("img:image")
            yield Finding(findings.THUMBNAIL if is_small else findings.SECOND_PICTURE, "XMP")
        elif name == "GAudio:Data":
            yield from fields.told(findings.ATTACHMENT, value.encode(), "XMP")
        elif not name.startswith(_SETTINGS):
            yield from fields.told(fields.kind_of(name.rpartition(":")[2]), value.encode(), "XMP")


def within(block: bytes) -> Iterator[Finding]:
    """For a block whose own layout is not known."""
    for packet in _PACKET.findall(block):
        yield from read(packet)
