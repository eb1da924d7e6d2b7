"""Files in an object store, or at any other address that fsspec knows."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from unsee.core import extras, files
from unsee.core.errors import UnseeError
from unsee.io.locations import File, Location, Writing

_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+._-]+(://|::)")
_OBJECT_STORES = {"s3", "gs", "gcs", "abfs", "oci", "oss"}  # an upload there is whole or nothing
_SMALL = 2**25  # bytes that are held in memory, and travel in one request


def is_address(name: str) -> bool:
    return bool(_ADDRESS.match(name)) and "://" in name and not os.path.lexists(name)


@contextmanager
def _as_the_systems() -> Iterator[None]:
    """Each store's client has errors of its own, for a lost connection or missing credentials."""
    try:
        yield
    except (UnseeError, MemoryError, FileExistsError):
        raise
    except FileNotFoundError as error:
        raise FileNotFoundError(errno.ENOENT, "No such bucket or file") from error
    except Exception as error:
        raise OSError(str(error).partition("\n")[0] or type(error).__name__) from error


def _resolved(address: str) -> tuple[Any, str]:
    """fsspec keeps one client for each store."""
    extras.check("remote", "an address such as s3://")
    import fsspec

    try:
        with _as_the_systems():
            is_chain = "::" in address.rpartition("://")[0]  # otherwise that is part of a key
            start, mark, rest = (address, "", "") if is_chain else address.partition("::")
            system, path = fsspec.url_to_fs(start, use_listings_cache=False)
    except OSError as error:
        raise UnseeError(f"cannot use {address}: {error}") from None
    return system, path + mark + rest


@dataclass(frozen=True)
class Remote(Location):
    address: str
    size: int | None = field(default=None, compare=False)
    """If a listing has told it."""
    was_absent: bool = field(default=False, compare=False)
    """When its folder was listed. That spares a request, and `write` checks for itself."""
    _copy: list[bytes] | None = field(default=None, compare=False, repr=False)
    """While it is held: nothing yet, or its bytes."""

    @property
    def name(self) -> str:
        return self.address

    def identity(self) -> str:
        scheme, _, rest = self.address.partition("://")
        return f"{'s3' if scheme == 's3a' else scheme}://{rest.strip('/')}"

    def key(self) -> bytes:
        return os.fsencode(self.identity())

    def held(self) -> "Remote":
        return replace(self, _copy=[])

    def open(self) -> BinaryIO:
        if self._copy:
            return BytesIO(self._copy[0])
        system, path = _resolved(self.address)
        with _as_the_systems():
            if (system.size(path) if self.size is None else self.size) > _SMALL:
                file: BinaryIO = system.open(path, cache_type="blockcache", block_size=2**22)
                return file
            return BytesIO(self._noted(system.cat_file(path)))

    def _noted(self, data: bytes) -> bytes:
        if self._copy is not None:
            self._copy[:] = [data]
        return data

    def is_stored(self) -> bool:
        if self.was_absent or self.size is not None:
            return not self.was_absent
        system, path = _resolved(self.address)
        with _as_the_systems(), suppress(FileNotFoundError):
            return bool(system.info(path)["type"] == "file")
        return False

    def is_folder(self) -> bool:
        return _is_folder(self.address)

    def check_free(self, *, overwrite: bool) -> None:
        if not overwrite and self.is_stored():
            raise self._taken()

    def _taken(self) -> UnseeError:
        return UnseeError(f"the output {self} exists; give --overwrite to replace it")

    def _put(self, data: bytes | Path, *, overwrite: bool) -> None:
        system, path = _resolved(self.address)

        def send(to: str, mode: str) -> None:
            if isinstance(data, bytes):
                system.pipe_file(to, data, mode=mode)
            else:
                system.put_file(str(data), to, mode=mode)

        if _OBJECT_STORES.intersection(system.protocol):
            return send(path, "overwrite" if overwrite else "create")
        folder = path.rpartition("/")[0]
        system.makedirs(folder, exist_ok=True)
        try:
            send(partial := f"{folder}/.unsee-{os.urandom(8).hex()}.partial", "overwrite")
            if not overwrite and system.exists(path):
                raise FileExistsError
            system.mv(partial, path)
        except BaseException:
            with suppress(Exception):
                system.rm_file(partial)
            raise

    def _write(self, data: bytes | Path, terms: Writing) -> None:
        try:
            with _as_the_systems():
                self._put(data, overwrite=terms.overwrite)
        except FileExistsError:
            # A request is repeated if its answer is lost, and then meets its own object.
            own = files.sha256(BytesIO(data) if isinstance(data, bytes) else data)
            if Remote(self.address).sha256() != own:
                raise self._taken() from None
        if isinstance(data, bytes):
            self._noted(data)
        elif self._copy:
            self._copy.clear()

    def write(self, data: BinaryIO, terms: Writing) -> None:
        self._write(data.read(), terms)

    @contextmanager
    def staged(self, terms: Writing) -> Iterator[Path]:
        with TemporaryDirectory() as folder:
            yield (path := Path(folder) / "output")
            self._write(path, terms)

    def remove(self) -> None:
        system, path = _resolved(self.address)
        with _as_the_systems():
            system.rm_file(path)

    def entries(self) -> dict[str, int | None]:
        """By name, the size of each file in this folder, and None for each folder."""
        system, path = _resolved(self.address)
        with _as_the_systems(), suppress(FileNotFoundError):
            own = path.strip("/") + "/"
            rows = ((row["name"].lstrip("/"), row) for row in system.ls(path, detail=True))
            return {
                name.removeprefix(own).rstrip("/"): None
                if row["type"] == "directory"
                else row["size"]
                for name, row in rows
                if name.startswith(own) and name != own  # which only marks the folder
            }
        return {}

    def __truediv__(self, name: str) -> "Remote":
        return Remote(f"{self.address.rstrip('/')}/{name}")


@cache
def _is_folder(address: str) -> bool:
    system, path = _resolved(address)
    try:
        with _as_the_systems():
            return bool(system.info(path)["type"] == "directory")
    except FileNotFoundError:
        return False
    except OSError as error:
        raise UnseeError(f"cannot use {address}: {error}") from None


def named(name: str) -> File | Remote:
    """What a person means by this path or address."""
    if not is_address(name):
        return File(Path(name))
    scheme, _, rest = name.partition("://")
    if urlsplit(name).password:  # names are printed, and go into manifests
        raise UnseeError("an address must not hold a password; give it in fsspec's settings")
    if scheme.lower() in ("file", "local"):
        return File(Path(_resolved(name)[1]))
    return Remote(f"{scheme.lower()}://{rest}")
