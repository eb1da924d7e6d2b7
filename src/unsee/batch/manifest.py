"""The file with a JSON line for each input. docs/reference/batches.md describes it."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from unsee.batch.records import DONE, VERSION, Record
from unsee.core import files
from unsee.core.errors import UnseeError, cause


def check(path: Path, *, may_replace: bool) -> None:
    """Only a manifest is ever replaced, so that a slip cannot cost a picture or a list."""
    if str(path) == "-":
        raise UnseeError("--manifest needs a file's name")
    files.check_free(path, overwrite=may_replace)
    if path.exists():
        with path.open("rb") as file:
            head = file.read(2**14)
        if head and not re.match(rb'{"version": \d+, "file": ".*?", "status": "', head):
            raise UnseeError(f"{path} exists and is not a manifest, so it is not replaced")


def earlier(path: Path) -> Path:
    return path.with_name(f".{path.name}.earlier")


@contextmanager
def rewritten(path: Path) -> Iterator[tuple[TextIO, Iterator[Record]]]:
    """The emptied file, and what it said was done. That is kept aside until a run gets through."""
    with ExitStack() as stack:
        try:
            files.make_folder(path.parent)
            for own in (path, earlier(path)):
                own.touch(files.PRIVATE)
                with suppress(OSError):  # a camera's card has no modes
                    own.chmod(files.PRIVATE)
            with earlier(path).open("ab") as kept, path.open("rb") as old:
                kept.write(b"\n")
                shutil.copyfileobj(old, kept)
            lines = stack.enter_context(path.open("w", 1, "ascii", newline="\n"))
        except OSError as error:
            raise UnseeError(f"the manifest {path} cannot be written ({cause(error)})") from None
        yield lines, _finished(earlier(path))
    earlier(path).unlink()


def _finished(path: Path) -> Iterator[Record]:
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
