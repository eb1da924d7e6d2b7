"""Writing a file whole or not at all. Everything that unsee saves goes through `whole`."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, cast

from unsee.core.errors import UnseeError, cause

PRIVATE, ANYONES = 0o600, 0o666
"""Modes of new files, which the umask narrows. The first is for what gives originals away."""


def check_free(path: Path, *, overwrite: bool) -> None:
    if os.path.lexists(path) and not path.is_file():
        raise UnseeError(f"the output {path} exists and is not a plain file")
    if os.path.lexists(path) and not overwrite:
        raise UnseeError(f"the output {path} exists; give --overwrite to replace it")


def sha256(source: Path | BinaryIO) -> str:
    """An open file is closed afterwards."""
    with source.open("rb") if isinstance(source, Path) else source as file:
        return hashlib.file_digest(cast(BytesIO, file), "sha256").hexdigest()


def _mark(path: Path) -> str:
    return f".unsee-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:10]}-"


def remove_partials(targets: Iterable[Path]) -> None:
    """Delete what killed runs left half written for these. Another run's files stay."""

    @lru_cache(1000)
    def partials(folder: Path) -> list[Path]:
        with suppress(OSError), os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.name.endswith(".partial")]
        return []

    for target in targets:
        for partial in partials(target.parent):
            if partial.name.startswith(_mark(target)):
                partial.unlink(missing_ok=True)


def make_folder(folder: Path, like: Path | None = None) -> None:
    """With its parents. Those that mirror the folders of `like` are no more open than they are."""
    if not folder.is_dir() and folder != folder.parent:
        make_folder(folder.parent, like.parent if like and like.name == folder.name else None)
        folder.mkdir(like.stat().st_mode & 0o777 | 0o700 if like else 0o777, exist_ok=True)


def permissions(like: os.stat_result, folder: Path) -> int:
    """For a new file in the folder, which nobody may read who may not read the file `like`."""
    mode, there = like.st_mode & 0o666 | PRIVATE, folder.stat()
    inherits_group = sys.platform != "linux" or there.st_mode & stat.S_ISGID
    if like.st_gid == (there.st_gid if inherits_group else os.getegid()):
        return mode
    return mode & ~0o070 | mode & (mode & 0o007) << 3  # another group counts as anyone


@contextmanager
def whole(
    path: Path, *, overwrite: bool, or_same: bool = False, mode: int = ANYONES
) -> Iterator[Path]:
    """A file to write. It reaches the disk under a hidden name, and only then gets its own.

    With `or_same`, a file that is there already is no obstacle if it has the same bytes.
    """
    make_folder(path.parent)
    partial = path.with_name(f"{_mark(path)}{os.urandom(4).hex()}.partial")
    try:
        partial.touch(mode, exist_ok=False)
        with partial.open("r+b") as file:
            yield partial
            os.fsync(file.fileno())
        if or_same and not overwrite and path.is_file():
            if sha256(partial) == sha256(path):
                return
            raise UnseeError(
                f"the output {path} is not as unsee wrote it; give --overwrite to replace it"
            )
        check_free(path, overwrite=overwrite)
        if not overwrite:
            try:
                path.hardlink_to(partial)  # unlike a rename, it fails if the name was just taken
            except OSError:  # it was, or this is a file system without links, as on a camera's card
                check_free(path, overwrite=False)
            else:
                return
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, data: bytes, *, overwrite: bool, mode: int = ANYONES) -> None:
    try:
        with whole(path, overwrite=overwrite, mode=mode) as partial:
            partial.write_bytes(data)
    except OSError as error:
        raise UnseeError(f"{path} cannot be written ({cause(error)})") from error
