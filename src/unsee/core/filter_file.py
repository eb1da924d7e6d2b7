"""The filter file: a zip of ONNX graphs and a JSON manifest; see docs/reference/filter-files.md."""

import json
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsee.core.errors import UnseeError, cause

if TYPE_CHECKING:  # most runs have no filter file, and it is slow to import
    import zipfile

VERSION = 1
MOST_BYTES = 2**30
_FORMAT = "unsee-filter"
_MANIFEST = "manifest.json"
_MOST_MANIFEST_BYTES = 2**20


@dataclass(frozen=True)
class FilterFile:
    method: str
    settings: dict[str, Any]
    training: dict[str, Any]
    """What it was trained on, and for how long. Nothing that runs the filter reads this."""
    graphs: dict[str, bytes]


def dumps(file: FilterFile) -> bytes:
    """The same filter always gives the same bytes."""
    import zipfile

    manifest = {
        "format": _FORMAT,
        "version": VERSION,
        "method": file.method,
        "settings": file.settings,
        "training": file.training,
        "graphs": list(file.graphs),
    }
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest, indent=2))
        for name, graph in file.graphs.items():
            archive.writestr(zipfile.ZipInfo(name), graph)
    return buffer.getvalue()


def _members(archive: "zipfile.ZipFile", names: list[str], most: int) -> dict[str, bytes]:
    if missing := set(names) - set(archive.namelist()):
        raise UnseeError(f"it is damaged, or no filter file: it has no {min(missing)}")
    if sum(archive.getinfo(name).file_size for name in names) > most:
        raise UnseeError(f"its {', '.join(names)} is over the limit of {most // 2**20} MiB")
    return {name: archive.read(name) for name in names}


def _parsed(archive: "zipfile.ZipFile") -> FilterFile:
    match json.loads(_members(archive, [_MANIFEST], _MOST_MANIFEST_BYTES)[_MANIFEST]):
        case {"format": "unsee-filter", "version": int(version)} if version > VERSION:
            raise UnseeError(f"it has version {version}, which needs a newer unsee")
        case {
            "format": "unsee-filter",
            "version": 1,
            "method": str(method),
            "settings": dict(settings),
            "training": dict(training),
            "graphs": list(names),
        }:
            graphs = _members(archive, [str(name) for name in names], MOST_BYTES)
            return FilterFile(method, settings, training, graphs)
    raise UnseeError(f"it is damaged, or no filter file: its {_MANIFEST} lacks a field")


def bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 2 * _MOST_MANIFEST_BYTES)  # any more does not open
    except OSError as error:
        raise UnseeError(f"it cannot be read ({cause(error)})") from error


def read(path: Path) -> FilterFile:
    return loads(bytes_of(path))


def loads(data: bytes) -> FilterFile:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            return _parsed(archive)
    except UnseeError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, OSError) as error:
        raise UnseeError(f"it is damaged, or no filter file ({error})") from error
