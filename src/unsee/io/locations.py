"""Where inputs come from and outputs go. A batch knows them only through `Location`."""

import os
import shutil
import stat
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from unsee.core import files

PIPE = "-"


@dataclass(frozen=True, kw_only=True)
class Writing:
    """The terms on which an output is written."""

    source: "Location"
    """Nobody may read the output who may not read this."""
    overwrite: bool = False
    or_same: bool = False
    """An output that is there already is no obstacle if it has the same bytes."""
    mirrors_folders: bool = False
    """Its folders stand for those of the source, and are no more open than they are."""


class Location(ABC):
    """A new one needs a name, `open` and `write`. A lasting one adds `is_stored` and `key`."""

    @property
    @abstractmethod
    def name(self) -> str:
        """As reports and manifests give it. Its extension may name a format."""

    @abstractmethod
    def open(self) -> BinaryIO:
        """For reading, with seeks."""

    @abstractmethod
    def write(self, data: BinaryIO, terms: Writing) -> None:
        """Whole or not at all."""

    @contextmanager
    def staged(self, terms: Writing) -> Iterator[Path]:
        """A file for a writer that seeks. Its bytes go out once the block has ended well."""
        with tempfile.TemporaryDirectory() as folder:
            yield (path := Path(folder) / "output")
            with path.open("rb") as file:
                self.write(file, terms)

    def held(self) -> "Location":
        """For one job, in which a single download may serve every `open`."""
        return self

    def check_free(self, *, overwrite: bool) -> None:  # noqa: B027
        """Refuse now what `write` would refuse after the work."""

    def is_stored(self) -> bool:
        """Whether something is there that can be read more than once."""
        return False

    def key(self) -> bytes:
        """The same for every spelling of its name."""
        return os.fsencode(self.name)

    def status(self) -> os.stat_result | None:
        """That of the file behind it, if there is one."""
        return None

    def identity(self) -> str | None:
        """The same for every name of one file: links, other letter cases and mounts."""
        return f"{status.st_dev} {status.st_ino}" if (status := self.status()) else None

    def sha256(self) -> str:
        return files.sha256(self.open())

    @property
    def as_path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class File(Location):
    path: Path

    @property
    def name(self) -> str:
        return self.path.as_posix()

    def open(self) -> BinaryIO:
        if (file := self.path.open("rb")).seekable():
            return file
        with file:
            return BytesIO(file.read())

    def write(self, data: BinaryIO, terms: Writing) -> None:
        with self.staged(terms) as path, path.open("wb") as file:
            shutil.copyfileobj(data, file)

    def staged(self, terms: Writing) -> AbstractContextManager[Path]:  # type: ignore[override]
        source, folder = terms.source, self.path.parent
        is_mirror = terms.mirrors_folders and isinstance(source, File)
        files.make_folder(folder, Path(source.name).parent if is_mirror else None)
        status = source.status()
        is_plain = status is not None and stat.S_ISREG(status.st_mode)
        mode = files.permissions(status, folder) if status and is_plain else files.ANYONES
        return files.whole(self.path, overwrite=terms.overwrite, or_same=terms.or_same, mode=mode)

    def check_free(self, *, overwrite: bool) -> None:
        files.check_free(self.path, overwrite=overwrite)

    def is_stored(self) -> bool:
        return self.path.is_file()

    def is_folder(self) -> bool:
        return os.path.isdir(self.path)  # noqa: PTH112 (Path.is_dir can raise)

    def key(self) -> bytes:
        return os.fsencode(os.path.normcase(os.path.realpath(self.path)))

    def status(self) -> os.stat_result | None:
        try:  # resolved first, since `new/../photo.jpg` names nothing until `new` has been made
            return Path(os.path.realpath(self.path)).stat()
        except (OSError, ValueError):
            return None

    def __truediv__(self, name: str) -> "File":
        return File(self.path / name)

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Pipe(Location):
    descriptor: int
    """0 is standard input, and 1 standard output."""
    name = PIPE

    def open(self) -> BinaryIO:
        return BytesIO(sys.stdin.buffer.read())

    def write(self, data: BinaryIO, terms: Writing) -> None:
        shutil.copyfileobj(data, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    def status(self) -> os.stat_result | None:
        try:
            status = os.fstat(self.descriptor)
        except OSError:
            return None
        return status if stat.S_ISREG(status.st_mode) else None

    def __str__(self) -> str:
        return "the pipe"


class Clipboard(Location):
    name = "clipboard"

    def open(self) -> BinaryIO:
        from unsee.io import clipboard

        return BytesIO(clipboard.read())

    def write(self, data: BinaryIO, terms: Writing) -> None:
        from unsee.io import clipboard

        clipboard.write(data.read())

    def __str__(self) -> str:
        return "the clipboard"
