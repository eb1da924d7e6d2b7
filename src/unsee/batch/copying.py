"""The files that --copy takes along as they are. None of them may hold a picture."""

import mimetypes
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from unsee.io import pdf
from unsee.io.pictures import formats

_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_INSIDE = re.compile(
    rb"\xff\xd8\xff[\xdb\xe0\xe1]\0|\x89PNG\r\n\x1a\n|\0\0\0.ftyp|%PDF-\d"
    rb"|\\?/9j\\?/(4[AQ]|2w)|iVBORw0KGgo|data:image\\?/"  # in Base64, as LabelMe saves them
)
_ARCHIVE = re.compile(rb"PK\x03\x04|\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a")
_BLOCK, _OVERLAP = 2**22, 32


def _expression(glob: str) -> str:
    glob = glob.replace("\\", "/").removeprefix("./")
    parts = re.split(r"(\*\*/|\*\*|[*?]|\[[^]/]+\])", glob)
    return "".join(
        f"[{re.sub('^!', '^', part[1:-1])}]"
        if part.startswith("[") and number % 2
        else _WILDCARDS[part]
        if number % 2
        else re.escape(part)
        for number, part in enumerate(parts)
    )


def is_wanted(name: str, globs: Iterable[str]) -> bool:
    """Whether the end of its path fits one of them, in any letter case."""
    return any(re.search(f"(^|/){_expression(glob)}$", name, re.IGNORECASE) for glob in globs)


def _is_other_picture(file: BinaryIO) -> bool:
    """Pillow knows many formats that unsee does not take."""
    try:
        return Image.open(file).format not in ("HDF5", "BUFR", "GRIB")  # it only names these
    except (UnidentifiedImageError, ValueError):
        return False


def obstacle(file: BinaryIO, path: PurePath) -> str:
    """Why a file that is in none of unsee's formats must not be copied, if so."""
    kind = (mimetypes.MimeTypes().guess_type(path.name)[0] or "").partition("/")[0]
    if formats.is_named_as_picture(path) or pdf.by_name(path) or kind in ("image", "video"):
        return "it is named as a picture, a clip or a PDF"
    if _ARCHIVE.match(file.read(8)):
        return "it is an archive, which may hold pictures"
    file.seek(0)
    if _is_other_picture(file):
        return "it is a picture"
    tail = b""
    file.seek(0)
    while block := file.read(_BLOCK):
        if _INSIDE.search(tail + block):
            return "it holds a picture"
        tail = block[-_OVERLAP:]
    file.seek(0)
    return ""
