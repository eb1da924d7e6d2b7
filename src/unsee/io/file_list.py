"""The names that --files-from gives."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from io import BufferedReader, RawIOBase, TextIOWrapper
from typing import cast

from unsee.core.errors import UnseeError, cause
from unsee.io import remote
from unsee.io.locations import PIPE


def _meant(name: str, source: str) -> str:
    """As it stands if there is such a file, and else without what "Copy as path" or typing adds."""
    if os.path.lexists(name):
        return name
    if re.search("[\x01-\x08\x0e-\x1f\udc80-\udcff]", name):
        raise UnseeError(f"{source} is not a list of names in UTF-8; save it as UTF-8")
    return os.path.expanduser(re.sub(r"""^(["'])(.*)\1$""", r"\2", name.strip()))  # noqa: PTH111


def _opened(source: str) -> BufferedReader:
    if remote.is_address(source):
        return BufferedReader(cast(RawIOBase, remote.named(source).open()))
    return open(sys.stdin.fileno() if source == PIPE else source, "rb", closefd=source != PIPE)


def names(source: str) -> Iterator[str]:
    """One a line, or each ended by a zero."""
    is_empty = True
    try:
        with _opened(source) as file:
            is_wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding = "utf-16" if is_wide else "utf-8-sig"
            for line in TextIOWrapper(file, encoding, "surrogateescape"):
                for name in filter(str.strip, line.rstrip("\n").split("\0")):
                    yield _meant(name, source)
                    is_empty = False
    except OSError as error:
        raise UnseeError(f"cannot read the list {source}: {cause(error)}") from None
    except UnicodeError:
        raise UnseeError(f"the list {source} is damaged UTF-16; save it as UTF-8") from None
    if is_empty:
        raise UnseeError(f"the list {source} names no file")
