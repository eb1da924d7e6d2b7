"""One module a format, each with `read(bytes)` and `write(Picture)`. The content picks it."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePath

from PIL import Image, UnidentifiedImageError

from unsee.core.errors import NotAPictureError, UnseeError
from unsee.io import pdf
from unsee.io.pictures import limits
from unsee.io.pictures.picture import Picture
from unsee.io.video import containers

HEAD = 1024
"""Bytes that suffice to tell the format."""


@dataclass(frozen=True)
class _Format:
    start: bytes
    """A regular expression for the file's first bytes."""
    suffixes: tuple[str, ...]


_FORMATS = {
    "JPEG": _Format(rb"\xff\xd8\xff", (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo")),
    "PNG": _Format(rb"\x89PNG", (".png", ".apng")),
    "WebP": _Format(rb"RIFF....WEBP", (".webp",)),
    "AVIF": _Format(rb"....ftyp(avi[fs]|m[is]f1(....){1,8}avi[fs])", (".avif", ".avifs")),
    "TIFF": _Format(rb"II[*+]\0|MM\0[*+]", (".tif", ".tiff")),
    "GIF": _Format(rb"GIF8[79]a", (".gif",)),
    "BMP": _Format(rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", (".bmp",)),
    "HEIC": _Format(rb"....ftyp(he[iv][cxms]|m[is]f1)", (".heic", ".heif", ".hif")),
}
_RAW = (".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw")
_UNSUPPORTED = (*_RAW, ".jxl", ".jp2", ".psd", ".svg", ".ico", ".tga", ".ppm", ".pgm", ".exr")
_NAMES = ", ".join(_FORMATS)


def by_name(path: PurePath) -> str | None:
    return next((name for name, f in _FORMATS.items() if path.suffix.lower() in f.suffixes), None)


def suffix(name: str) -> str:
    return _FORMATS[name].suffixes[0]


def is_named_as_picture(path: PurePath) -> bool:
    """Whether a person would expect this file to be examined, even if it cannot be."""
    return bool(by_name(path) or containers.by_name(path)) or path.suffix.lower() in _UNSUPPORTED


def is_named_as_unsupported(path: PurePath) -> bool:
    return path.suffix.lower() in _UNSUPPORTED


def is_pdf(head: bytes) -> bool:
    """By its first `pdf.HEAD` bytes. A picture's or a clip's metadata may hold a PDF's header."""
    is_other = any(re.match(format.start, head, re.DOTALL) for format in _FORMATS.values())
    return pdf.has_header(head) and not is_other and not containers.identify(head[:HEAD])


def identify(data: bytes) -> str:
    for name, format in _FORMATS.items():
        if re.match(format.start, data[:HEAD], re.DOTALL):
            return name
    if containers.identify(data[:HEAD]):
        raise NotAPictureError("it is not a picture but a clip, which `unsee hide` takes")
    if pdf.has_header(data):
        raise NotAPictureError("it is not a picture but a PDF, which `unsee hide` takes")
    raise NotAPictureError(f"it is not a picture in any of {_NAMES}" if data else "it is empty")


def bytes_of(path: Path) -> bytes:
    """The file's bytes. One that is no picture, such as a long video, is refused from its start."""
    with path.open("rb") as file:
        head = file.read(HEAD)
        identify(head)
        return head + file.read()


def read(data: bytes) -> Picture:
    name = identify(data)
    try:
        with limits.in_place_of_pillows():
            picture: Picture = import_module(f"{__name__}.{name.lower()}").read(data)
    except (UnseeError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnseeError(f"it is over the limit of {limits.MOST_PIXELS // 10**6} MP") from error
    except UnidentifiedImageError as error:
        raise UnseeError(f"its {name} header is damaged, or of a kind not supported") from error
    except Exception as error:  # decoders meet damage with errors of every class
        cause = str(error).strip()
        raise UnseeError(f"it is a damaged {name}, or of a kind not supported ({cause})") from error
    return picture


def write(picture: Picture) -> bytes:
    try:
        with limits.in_place_of_pillows():
            data: bytes = import_module(f"{__name__}.{picture.format.lower()}").write(picture)
    except UnseeError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise UnseeError(f"it cannot be written as {picture.format} ({error})") from error
    return data
