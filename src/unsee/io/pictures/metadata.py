"""The metadata that every format may keep: colour profile, resolution, orientation and tags."""

import struct
from typing import Any

from PIL import ExifTags, Image

from unsee.io.pictures import profiles
from unsee.io.pictures.picture import Frame
from unsee.io.pictures.tags import Tags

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


def _exif_of(image: Image.Image) -> Image.Exif:
    """Viewers show a picture with broken EXIF as it is stored, and so does this."""
    try:
        return image.getexif()
    except (SyntaxError, ValueError, struct.error):
        return Image.Exif()


def orientation(image: Image.Image) -> int:
    """From 1 to 8."""
    value = _exif_of(image).get(ExifTags.Base.Orientation, 1)
    return int(value) if value in range(1, 9) else 1


def tags(image: Image.Image) -> Tags:
    return Tags.of(_exif_of(image), image.info.get("xmp"))


def is_adobe_rgb(image: Image.Image) -> bool:
    """Cameras say so in EXIF, and embed no profile."""
    try:
        return bool(image.getexif().get_ifd(ExifTags.IFD.Interop).get(_INTEROP_INDEX) == "R03")
    except (KeyError, SyntaxError, ValueError, struct.error):
        return False


def exif(frame: Frame, *, adobe_rgb: bool = False) -> bytes:
    """A new EXIF block that holds these two facts, and the tags that were asked for."""
    own, block = frame.tags.exif, Image.Exif()
    if frame.canvas.orientation != 1:
        own[ExifTags.Base.Orientation] = frame.canvas.orientation
    if adobe_rgb:
        inner = own.setdefault(ExifTags.IFD.Exif, {})
        inner[ExifTags.Base.ColorSpace] = 0xFFFF
        inner[ExifTags.IFD.Interop] = {_INTEROP_INDEX: "R03"}
    block.update(own)
    return block.tobytes() if block else b""
