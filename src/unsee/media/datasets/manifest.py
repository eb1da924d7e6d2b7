"""The file with a JSON line for each input. docs/data-sets.md describes it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from unsee.errors import UnseeError
from unsee.media import files
from unsee.media.datasets.records import DONE, VERSION, Record

_START = b'{"version": '


def check(path: Path, *, may_replace: bool) -> None:
    """Only a manifest is ever replaced, so that a slip cannot cost a picture or a list."""
    files.check_free(path, overwrite=may_replace)
    if path.exists():
        with path.open("rb") as file:
            if not _START.startswith(file.read(len(_START))):
                raise UnseeError(f"{path} exists and is not a manifest, so it is not replaced")


def finished(path: Path) -> Iterator[Record]:
    """The inputs that are done. A kill may have cut the last line short."""
    with path.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                match record := json.loads(line):
                    case {
                        "output": str(),
                        "settings": str(),
                        "input_sha256": str(),
                        "output_sha256": str(),
                    }:
                        if (record.get("version"), record.get("status")) == (VERSION, DONE):
                            yield record
