"""A PNG's chunks."""

import re
import struct
import zlib
from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import exif, fields, icc, photoshop, unknown, xmp
from unsee.core.errors import UnseeError
from unsee.io.pictures.formats.png import chunks

_HARMLESS = (
    b"IHDR PLTE IDAT tRNS gAMA cHRM sRGB cICP mDCV mDCv cLLI cLLi sBIT bKGD hIST pHYs sPLT oFFs"
    b" pCAL sCAL sTER acTL fcTL fdAT iDOT vpAg caNv orNT npTc npLb npOl"
).split()
_KINDS = {
    b"tIME": findings.DATE,
    **dict.fromkeys((b"gdAT", b"mkBT", b"mkTS"), findings.SECOND_PICTURE),
}
_PROFILES = {
    **dict.fromkeys(("exif", "app1"), exif.read),
    **dict.fromkeys(("icc", "icm"), icc.read),
    "xmp": xmp.read,
    "iptc": photoshop.iptc,
    "8bim": photoshop.resources,
}
_TECHNICAL = re.compile(r"(?i)software|source|(?:exif|tiff|png|jpeg|icc|thumb):.*")
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
_PASSES = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)
_MOST_BYTES, _STEP = 2**26, 2**16
_TEXT = "a text chunk"


def end(data: bytes) -> int:
    return 8 + sum(12 + len(body) for _, body in chunks.split(data)) + 12


def _inflated(body: bytes) -> bytes:
    try:
        plain = (stream := zlib.decompressobj()).decompress(body, _MOST_BYTES)
    except zlib.error:
        return body
    if stream.unconsumed_tail:
        raise UnseeError(f"a chunk of it inflates to over {_MOST_BYTES >> 20} MiB")
    return plain


def _text(name: bytes, body: bytes) -> Iterator[Finding]:
    word, _, text = body.partition(b"\0")
    if name == b"zTXt":
        text = _inflated(text[1:])
    elif name == b"iTXt":
        is_packed, text = text[:1] == b"\1", text[2:].split(b"\0", 2)[-1]
        text = _inflated(text) if is_packed else text
    key = word.decode("latin-1")
    if key == "XML:com.adobe.xmp":
        yield from xmp.read(text)
    elif key.startswith("Raw profile type "):  # ImageMagick's: a name, a length, and hexadecimal
        digits = re.sub(rb"[^0-9a-fA-F]", b"", text.strip().split(b"\n", 2)[-1])
        block = bytes.fromhex(digits[: len(digits) // 2 * 2].decode())
        read = _PROFILES.get(key.split()[-1].lower())
        yield from read(block) if read else unknown.read(block, _TEXT)
        yield from xmp.within(block)
    else:
        usual = "" if _TECHNICAL.fullmatch(key) else findings.COMMENT
        is_zero = "GPS" in key and not re.search(rb"[1-9]", re.sub(rb"/\d+", b"", text))
        yield from fields.told(fields.kind_of(key) or usual, b"" if is_zero else text, _TEXT)


def _surplus(header: bytes, pixels: bytes) -> Iterator[Finding]:
    """Lowering the height in the header crops a picture, and removes nothing."""
    width, height, depth, colour_type, is_interlaced = struct.unpack(">IIBB2xB", header)
    bits, due = depth * _CHANNELS.get(colour_type, 4), 0
    for left, top, across, down in (*_PASSES, (0, 1, 1, 2)) if is_interlaced else [(0, 0, 1, 1)]:
        if columns := len(range(left, width, across)):
            due += len(range(top, height, down)) * (1 + (columns * bits + 7) // 8)
    stream = zlib.decompressobj()
    for start in range(0, len(pixels), _STEP):
        try:
            due -= len(stream.decompress(pixels[start : start + _STEP]))
        except zlib.error:
            return
        if due < 0:
            yield Finding(findings.CROPPED, "the pixel data, below the last row")
            return
        if stream.eof:
            rest = stream.unused_data + pixels[start + _STEP :]
            yield from fields.told(findings.UNUSED, rest, "the pixel data")
            return


def read(data: bytes) -> Iterator[Finding]:
    pixels = []
    for name, body in chunks.split(data):
        if name == b"IDAT":
            pixels.append(body)
        elif name in (b"tEXt", b"zTXt", b"iTXt"):
            yield from _text(name, body)
        elif name in (b"eXIf", b"exIf"):
            yield from exif.read(body)
        elif name == b"zxIf":
            yield from exif.read(_inflated(body[5:]) if body[:1] == b"\0" else body)
        elif name == b"iCCP":
            yield from icc.read(_inflated(body.partition(b"\0")[2][1:]))
        elif name in _KINDS:
            yield from fields.told(_KINDS[name], body, f"the chunk {name.decode()}")
        elif name not in _HARMLESS:
            yield from unknown.read(body, "a private chunk")
    if data[12:16] == b"IHDR" and len(data) > 29:
        yield from _surplus(data[16:29], b"".join(pixels))
