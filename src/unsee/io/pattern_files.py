"""The lines of a --match-file.

Only Unicode says what its bytes mean. A name in a Windows or Mac code page is too short for any
detector ("Dvořák" in one is "Dvoøák" in another), and a wrong guess would leave it uncovered. So
such a file is read in every code page in which it makes sense.
"""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unsee.core.errors import UnseeError, cause

_MOST_BYTES = 2**20
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CODE_PAGES = {
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "mac_roman": "Mac Roman",
    "cp1254": "Windows-1254",
    "cp1257": "Windows-1257",
    "iso8859_2": "ISO 8859-2",
    "cp850": "DOS 850",
}
_SHIFT_JIS_WORD = re.compile(rb"(?<![A-Za-z])(?:[\x81-\x9f][\x40-\xfc]){2,}(?![A-Za-z])")
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}")
_IN_WORDS = "‘’´–—·\xa0\xadºª°®™"  # noqa: RUF001


@dataclass(frozen=True, repr=False)
class Patterns:
    lines: list[str]
    alternatives: list[str]
    """What those lines say in other code pages."""
    warnings: list[str]


def _makes_sense(text: str) -> bool:
    """Whether it is Latin writing with no stray sign, as in "Wa³êsa", inside a word."""
    for before, one, after in zip(f" {text}", text, f"{text[1:]} ", strict=False):
        if one.isascii() or one in _IN_WORDS or unicodedata.name(one, "").startswith("LATIN"):
            continue
        if one.isalpha() or not one.isprintable() or (before.isalpha() and after.isalpha()):
            return False
    return True


def _readings(data: bytes) -> Iterator[tuple[str, str]]:
    """Each with the name of its code page."""
    if _SHIFT_JIS_WORD.search(data):
        with suppress(UnicodeDecodeError):
            yield data.decode("cp932"), "Shift-JIS"
    for codec, name in () if _OTHER_SCRIPT.search(data) else _CODE_PAGES.items():
        with suppress(UnicodeDecodeError):
            text = data.decode(codec)
            if _makes_sense(text.replace("µ", "u")):
                yield text, name


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def read(path: Path) -> Patterns:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise UnseeError(f"cannot read the patterns in {path}: {cause(error)}") from None
    if len(data) > _MOST_BYTES:
        raise UnseeError(f"{path} is over the limit of {_MOST_BYTES // 2**20} MiB")
    try:
        texts, warnings = [data.decode("utf-16" if data.startswith(_MARKS) else "utf-8-sig")], []
    except UnicodeDecodeError:
        if not (readings := dict(reversed(list(_readings(data))))):
            raise UnseeError(
                f"{path} is not in UTF-8, and its encoding cannot be told; save it as UTF-8"
            ) from None
        texts = sorted(readings, key=lambda text: readings[text] != "Windows-1252")
        warnings = [
            f"{path} is not in UTF-8, so its encoding is a guess. It was read as"
            f" {' and as '.join(readings[text] for text in texts)}. Save it as UTF-8 to be sure."
        ]
    lines = _lines(texts[0])
    if not lines or "\0" in texts[0]:
        raise UnseeError(f"{path} holds no patterns; it must be UTF-8 text, with one a line")
    others = {line for text in texts[1:] for line in _lines(text)} - set(lines)
    return Patterns(lines, sorted(others), warnings)
