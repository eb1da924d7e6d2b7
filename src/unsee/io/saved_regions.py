"""The JSON that `scan --json` writes and `hide --regions` reads; see docs/reference/regions.md."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unsee.core.errors import UnseeError, cause
from unsee.core.regions import Region, credited, finder
from unsee.detectors import registry

VERSION = 1
_FORMAT = "unsee-regions"
_FOUND_BY = "found by "
"""Starts the note that credits a region to a kind. Every reader of version 1 allows a note."""


@dataclass(frozen=True)
class Entry:
    file: str
    regions: tuple[Region, ...]
    size: tuple[int, int] | None = None
    """Upright width and height of the first frame."""
    times: dict[int, float] = field(default_factory=dict)
    """Of a clip's frames, in seconds."""


def rows(entry: Entry) -> Iterator[dict[str, Any]]:
    for region in entry.regions:
        time = {"time": round(entry.times[region.frame], 6)} if region.frame in entry.times else {}
        row = {"kind": region.kind, "frame": region.frame, **time, "polygon": region.polygon}
        yield row | ({"note": _FOUND_BY + finder(region)} if finder(region) else {})


def _listed(rows: Iterable[str], indent: int) -> str:
    body = ",".join(f"\n{' ' * (indent + 2)}{row}" for row in rows)
    return f"[{body}\n{' ' * indent}]" if body else "[]"


def dumps(kinds: Iterable[str], entries: Iterable[Entry], not_examined: dict[str, str]) -> str:
    """One line a region, so that a person can delete or copy one."""

    def picture(entry: Entry) -> str:
        head = {
            "file": entry.file,
            **dict(zip(("width", "height"), entry.size or (), strict=False)),
        }
        return f'{json.dumps(head)[:-1]}, "regions": {_listed(map(json.dumps, rows(entry)), 4)}}}'

    left = (json.dumps({"file": file, "reason": reason}) for file, reason in not_examined.items())
    return (
        f'{{\n  "format": "{_FORMAT}",\n  "version": {VERSION},\n'
        f'  "looked_for": {json.dumps(list(kinds))},\n'
        f'  "pictures": {_listed(map(picture, entries), 2)},\n'
        f'  "not_examined": {_listed(left, 2)}\n}}'
    )


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets a repeated key drop the earlier value, which here would uncover a region."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise UnseeError(f"a key is given twice among {[key for key, _ in pairs]}")
    return fields


def _region(fields: object) -> Region:
    if not isinstance(fields, dict) or "polygon" not in fields:
        raise UnseeError('a region needs a "polygon"')
    if "time" in fields and "frame" not in fields:
        raise UnseeError('"time" is only for the reader; a region in a clip needs its "frame"')
    if unknown := fields.keys() - {"kind", "frame", "polygon"} - {"note", "time"}:
        raise UnseeError(f"a region has kind, frame, polygon and note, but not {min(unknown)!r}")
    region = Region(fields.get("kind", "region"), fields["polygon"], frame=fields.get("frame", 0))
    for kind in registry.BUILT_IN.values():
        if fields.get("note") == _FOUND_BY + kind.name and region.kind in kind.labels:
            return credited(region, kind.name)
    return region


def _entry(fields: object) -> Entry:
    match fields:
        case {"file": str(file), "regions": list(rows), **rest}:
            if unknown := rest.keys() - {"width", "height", "note"}:
                raise UnseeError(f"{file}: a picture has no {min(map(str, unknown))!r}")
            regions = []
            for number, row in enumerate(rows, 1):
                try:
                    regions.append(_region(row))
                except UnseeError as error:
                    raise UnseeError(f"{file}, region {number}: {error}") from None
            match rest:
                case {"width": int(width), "height": int(height)}:
                    return Entry(file, tuple(regions), (width, height))
            if rest.keys() & {"width", "height"}:
                raise UnseeError(f"{file}: give width and height as whole numbers, or neither")
            return Entry(file, tuple(regions))
    raise UnseeError('each picture needs a "file" and a list of "regions"')


def listed(text: str) -> tuple[Region, ...]:
    """A bare list of regions."""
    try:
        rows = json.loads(text, object_pairs_hook=_once_each)
        return _entry(
            {"file": "regions", "regions": rows if isinstance(rows, list) else [None]}
        ).regions
    except (ValueError, RecursionError) as error:
        raise UnseeError(f"cannot use the list of regions: {error}") from None


def _document(data: bytes) -> list[Entry]:
    match json.loads(data, object_pairs_hook=_once_each):
        case {"version": int(version)} if version > VERSION:
            raise UnseeError(f"it has version {version}, which needs a newer unsee")
        case {"version": 1, "pictures": list(pictures)}:
            return [_entry(fields) for fields in pictures]
    raise UnseeError('it needs "version": 1 and "pictures", as scan --json writes')


def _without_extras(fields: dict[str, Any]) -> dict[str, Any]:
    """Labelled sets keep their own fields, such as a picture's source, beside ours."""
    ours = ("file", "width", "height", "regions", "polygon", "frame")
    return {key: value for key, value in fields.items() if key in ours}


def _lines(data: bytes) -> Iterator[Entry]:
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if line.strip():
                yield _entry(json.loads(line, object_hook=_without_extras))
        except ValueError as error:
            raise UnseeError(f"line {number}: {error}") from None


def entries(path: Path, *, may_be_lines: bool = False) -> list[Entry]:
    try:
        data = path.read_bytes()
        is_lines = may_be_lines and b'"pictures"' not in data.replace(b"\0", b"")
        return list(_lines(data)) if is_lines else _document(data)
    except OSError as error:
        raise UnseeError(f"cannot read the regions in {path}: {cause(error)}") from None
    except (ValueError, RecursionError) as error:
        raise UnseeError(f"cannot use the regions in {path}: {error}") from None


class SavedRegions:
    """Of one file or several, which add up."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = list(paths)
        self._files: dict[Path, dict[str, list[Entry]]] = {path: {} for path in self.paths}
        for path, by_name in self._files.items():
            for entry in entries(path):
                by_name.setdefault(_identity(entry.file), []).append(entry)

    def of(self, name: str, size: tuple[int, int]) -> tuple[Region, ...]:
        """The regions of a picture. One that is not listed is refused, not passed as it is."""
        listed = [entry for path in self._files for entry in self._listed(name, path)]
        if not listed:
            paths = " or ".join(map(str, self._files))
            raise UnseeError(f"it is not listed in {paths}; names there count from here")
        for entry in listed:
            if entry.size not in (None, size):
                raise UnseeError(
                    "it is {}×{}, but its regions are for {}×{}".format(*size, *entry.size or ())
                )
        return tuple(region for entry in listed for region in entry.regions)

    def _listed(self, name: str, path: Path) -> list[Entry]:
        if own := self._files[path].get(_identity(name)):
            return own
        try:  # for a run from another folder than the scan's, where the JSON was saved
            relative = os.path.relpath(_identity(name), _identity(str(path.parent)))
        except ValueError:  # another drive
            return []
        return self._files[path].get(_identity(relative), [])


def _identity(name: str) -> str:
    return name if name == "-" or "\0" in name else os.path.normcase(os.path.realpath(name))
