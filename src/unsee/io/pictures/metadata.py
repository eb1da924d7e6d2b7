"""The metadata that every format may keep: colour profile, resolution and orientation."""

import struct
from typing import Any

from PIL import ExifTags, Image

from unsee.io.pictures import profiles

_INTEROP_INDEX = 1


def allowed(image: Image.Image) -> dict[str, Any]:
    """The profile and resolution, as arguments for `Image.save`."""
    kept: dict[str, Any] = {}
    if profile := profiles.cleaned(image.info.get("icc_profile")):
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
