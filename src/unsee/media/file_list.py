"""The names that --files-from gives."""

import json
import sys
from collections.abc import Iterator
from io import TextIOWrapper

from unsee.errors import UnseeError
from unsee.media.jobs import PIPE


def names(source: str) -> Iterator[str]:
    """One a line, perhaps in the quotes that "Copy as path" adds; or ended by zeros, as by find."""
    try:
        with open(
            sys.stdin.fileno() if source == PIPE else source, "rb", closefd=source != PIPE
        ) as file:
            for line in TextIOWrapper(file, json.detect_encoding(file.peek(4)), "surrogateescape"):
                name = line.strip()
                name = name[1:-1] if len(name) > 1 and name[0] == name[-1] == '"' else name
                yield from filter(None, name.split("\0"))
    except (OSError, UnicodeError) as error:
        raise UnseeError(
            f"cannot read the list {source}: {getattr(error, 'strerror', error)}"
        ) from None
