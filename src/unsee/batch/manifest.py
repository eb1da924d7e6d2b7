"""The file with a JSON line for each input. docs/reference/batches.md describes it."""

import json
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from unsee.batch.records import VERSION, Record
from unsee.core import files
from unsee.core.errors import UnseeError, cause
from unsee.io.locations import PIPE, File, Writing
from unsee.io.remote import Remote

Listing = File | Remote
_Opened = tuple[Callable[[Record], None], Iterator[Record]]
"""What adds a line, and the outputs that the file told of before."""
_INTERVAL, _UPLOADING = 10, 0.05  # the least seconds between uploads, and their share of the time


def check(listing: Listing, *, may_replace: bool) -> None:
    """Only a manifest is ever replaced, so that a slip cannot cost a picture or a list."""
    if listing.name == PIPE:
        raise UnseeError("--manifest needs a file's name")
    listing.check_free(overwrite=may_replace)
    if listing.is_stored():
        with listing.open() as file:
            head = file.read(2**14)
        if head and not re.match(rb'{"version": \d+, "file": ".*?", "status": "', head):
            raise UnseeError(f"{listing} exists and is not a manifest, so it is not replaced")


def earlier(listing: Listing) -> Listing:
    name = f".{listing.as_path.name}.earlier"
    if isinstance(listing, File):
        return File(listing.path.with_name(name))
    return Remote(listing.address.rpartition("/")[0]) / name


@contextmanager
def _writing(listing: Listing) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnseeError(f"the manifest {listing} cannot be written ({cause(error)})") from None


@contextmanager
def _on_disk(path: Path, aside: Path) -> Iterator[_Opened]:
    with ExitStack() as stack:
        with _writing(File(path)):
            files.make_folder(path.parent)
            for own in (path, aside):
                own.touch(files.PRIVATE)
                with suppress(OSError):  # a camera's card has no modes
                    own.chmod(files.PRIVATE)
            with aside.open("ab") as kept, path.open("rb") as old:
                kept.write(b"\n")
                shutil.copyfileobj(old, kept)
            lines = stack.enter_context(path.open("w", 1, "ascii", newline="\n"))
        yield lambda record: print(json.dumps(record), file=lines), _finished(aside)
    aside.unlink()


@contextmanager
def _in_store(listing: Remote, aside: Remote, folder: Path) -> Iterator[_Opened]:
    """An object cannot grow, so a copy on disk is uploaded whole from time to time."""
    copies, due = {one: folder / one.as_path.name for one in (listing, aside)}, 0.0

    def upload(one: Remote) -> None:
        nonlocal due
        started = time.monotonic()
        with _writing(listing), one.staged(Writing(source=one, overwrite=True)) as path:
            shutil.copyfile(copies[one], path)
        due = time.monotonic() + max((time.monotonic() - started) / _UPLOADING, _INTERVAL)

    def add(record: Record) -> None:
        write(record)
        if time.monotonic() > due:
            upload(listing)

    stored = [one for one in copies if one.is_stored()]
    for one in stored:
        with _writing(listing), one.open() as old, copies[one].open("wb") as copy:
            shutil.copyfileobj(old, copy)
    with _on_disk(*copies.values()) as (write, finished):
        upload(aside if stored else listing)  # either shows at once whether it can be written
        try:
            yield add, finished
        finally:
            upload(listing)
    if stored:
        with _writing(listing):
            aside.remove()


@contextmanager
def rewritten(listing: Listing) -> Iterator[_Opened]:
    """The emptied file, and what it said was done. That is kept aside until a run gets through."""
    match listing, earlier(listing):
        case File(path), File(aside):
            with _on_disk(path, aside) as opened:
                yield opened
        case Remote() as own, Remote() as other:
            with TemporaryDirectory() as folder, _in_store(own, other, Path(folder)) as opened:
                yield opened


def _finished(path: Path) -> Iterator[Record]:
    """The inputs that have an output. A kill may have cut the last line short."""
    with path.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                match record := json.loads(line):
                    case {
                        "status": str(),
                        "output": str(),
                        "settings": str(),
                        "input_sha256": str(),
                        "output_sha256": str(),
                    } if record.get("version") == VERSION:
                        yield record
