"""The files that --copy takes along as they are. None of them may hold a picture."""

import mimetypes
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import PurePath
from typing import BinaryIO

from PIL import Image

from unsee.io import pdf
from unsee.io.pictures import formats

_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_INSIDE = re.compile(
    rb"\xff\xd8\xff(\xdb\0|...(JFIF|Exif|Adobe|ICC_))|\x89PNG\r\n\x1a\n|\0\0\0.ftyp|%PDF-\d"
    rb"|RIFF....(WEBP|AVI )|GIF8[79]a"
    # In Base64, as LabelMe saves them
    rb"|\\?/9j\\?/[24-7][\w+/\\]{20}|iVBORw0KGgo|UklGR.{6,8}XRUJQ|R0lGOD[dl]h|SUkqA[\w+/]{20}|data:image",
    re.DOTALL,
)
_ARCHIVE = re.compile(
    rb"PK\x03\x04|\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a|.{257}ustar",
    re.DOTALL,
)
_BLOCK, _OVERLAP = 2**22, 32
_types = cache(mimetypes.MimeTypes)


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
    """Pillow knows many formats that unsee does not take. Text may merely start like one."""
    file.seek(0)
    with suppress(OSError, SyntaxError, ValueError):
        Image.open(file).load()
        return True
    return False


def _is_other_clip(file: BinaryIO) -> bool:
    import av

    from unsee.io.video.pyav import open_input

    file.seek(0)
    with (
        suppress(av.FFmpegError),
        open_input(file, options={"protocol_whitelist": "none"}) as own,
    ):
        return any(stream.codec_context and stream.width for stream in own.streams.video)
    return False


def obstacle(file: BinaryIO, path: PurePath) -> str:
    """Why a file that is in none of unsee's formats must not be copied, if so."""
    kind = (_types().guess_type(path.name)[0] or "").partition("/")[0]
    if formats.is_named_as_picture(path) or pdf.by_name(path) or kind in ("image", "video"):
        return "it is named as a picture, a clip or a PDF"
    if _ARCHIVE.match(head := file.read(pdf.HEAD)):
        return "it is an archive, which may hold pictures"
    is_text = not re.search(rb"[\0-\x08]", head) and not head.startswith(b"YUV4MPEG")
    if _is_other_picture(file) or (not is_text and _is_other_clip(file)):
        return "it is a picture or a clip"
    tail = b""
    file.seek(0)
    while block := file.read(_BLOCK):
        if _INSIDE.search(tail + block):
            return "it holds a picture"
        tail = block[-_OVERLAP:]
    file.seek(0)
    return ""
