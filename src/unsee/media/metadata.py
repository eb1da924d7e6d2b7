"""The metadata that every format may keep: colour profile, resolution and orientation."""

import struct
from typing import Any

from PIL import ExifTags, Image

# The tags that colour management reads, and the profile's name and notice. Others are private
# data: macOS, for one, puts the display's serial number in the profile of each screenshot.
_PROFILE_TAGS = {
    *(f"{colour}{part}" for colour in "rgb" for part in ("XYZ", "TRC")),
    *(f"{way}{intent}" for way in ("A2B", "B2A", "D2B", "B2D", "pre") for intent in range(4)),
    *("kTRC", "wtpt", "bkpt", "chad", "chrm", "cicp", "lumi", "meas", "view", "gamt", "tech"),
    *("ciis", "rig0", "rig2", "clro", "clrt", "desc", "cprt", "dmnd", "dmdd", "vued"),
}
_HEADER = 128
_INTEROP_INDEX = 1


def colour_profile(profile: object) -> bytes | None:
    """An ICC profile with all else blanked. A standard one comes back unchanged."""
    if not isinstance(profile, bytes) or profile[36:40] != b"acsp" or len(profile) < _HEADER + 4:
        return None
    table = profile[_HEADER + 4 :][: 12 * int.from_bytes(profile[_HEADER : _HEADER + 4])]
    entries = struct.iter_unpack(">4sII", table[: len(table) // 12 * 12])
    kept = [entry for entry in entries if entry[0].decode("latin-1") in _PROFILE_TAGS]
    end = max((start + size for _, start, size in kept), default=0)
    if not _HEADER + 4 + 12 * len(kept) < end <= len(profile):
        return None
    clean = bytearray(min(end + -end % 4, len(profile)))
    for _, start, size in kept:
        clean[start : start + size] = profile[start : start + size]
    head = len(clean).to_bytes(4) + profile[4:_HEADER] + len(kept).to_bytes(4)
    head += b"".join(struct.pack(">4sII", *entry) for entry in kept)
    clean[: len(head)] = head
    if clean != profile:
        clean[84:_HEADER] = bytes(_HEADER - 84)  # the checksum no longer holds; zero means none
    return bytes(clean)


def allowed(image: Image.Image) -> dict[str, Any]:
    """The profile and resolution, as arguments for `Image.save`."""
    kept: dict[str, Any] = {}
    if profile := colour_profile(image.info.get("icc_profile")):
        kept["icc_profile"] = profile
    dpi = image.info.get("dpi")
    if isinstance(dpi, tuple) and all(1 < float(value) < 65536 for value in dpi):
        kept["dpi"] = tuple(float(value) for value in dpi)
    return kept


def orientation(image: Image.Image) -> int:
    """From 1 to 8. Viewers show a picture with broken EXIF as it is stored, and so does this."""
    try:
        value = image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):
        return 1
    return int(value) if value in range(1, 9) else 1


def is_adobe_rgb(image: Image.Image) -> bool:
    """Cameras say so in EXIF, and embed no profile."""
    try:
        return bool(image.getexif().get_ifd(ExifTags.IFD.Interop).get(_INTEROP_INDEX) == "R03")
    except (KeyError, SyntaxError, ValueError, struct.error):
        return False


def exif(orientation: int, *, adobe_rgb: bool = False) -> bytes:
    """A new EXIF block that holds these two facts alone."""
    block = Image.Exif()
    if orientation != 1:
        block[ExifTags.Base.Orientation] = orientation
    if adobe_rgb:
        interop = {ExifTags.IFD.Interop: {_INTEROP_INDEX: "R03"}}
        block[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, **interop}
    return block.tobytes() if block else b""
