"""The JSON that `scan --json` writes and `hide --regions` reads; see docs/reference/regions.md."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

from unsee import fills
from unsee.core import files
from unsee.core.errors import UnseeError, cause
from unsee.core.keyframes import Given, Lasting
from unsee.core.regions import Region, credited, finder, with_fill
from unsee.detectors import registry
from unsee.io import remote

VERSION = 2
_FORMAT = "unsee-regions"
_FOUND_BY = "found by "
"""Starts the note that credits a region to a kind. Every reader of version 1 allows a note."""
_KEYS = {
    1: ("kind", "frame", "polygon", "note"),
    2: ("kind", "frame", "polygon", "track", "score", "fill", "from", "to", "keyframes", "note"),
}


@dataclass(frozen=True)
class Entry:
    file: str
    regions: tuple[Region, ...]
    size: tuple[int, int] | None = None
    """Upright width and height of the first frame."""
    times: dict[int, float] = field(default_factory=dict)
    """Of a clip's frames, in seconds."""
    lasting: tuple[Lasting, ...] = ()


def note(region: Region) -> dict[str, str]:
    return {"note": _FOUND_BY + finder(region)} if finder(region) else {}


def rows(entry: Entry) -> Iterator[dict[str, Any]]:
    """As version 1 has them."""
    for region in entry.regions:
        time = {"time": round(entry.times[region.frame], 6)} if region.frame in entry.times else {}
        row = {"kind": region.kind, "frame": region.frame, **time, "polygon": region.polygon}
        yield row | note(region)


def _listed(rows: Iterable[str], indent: int) -> str:
    body = ",".join(f"\n{' ' * (indent + 2)}{row}" for row in rows)
    return f"[{body}\n{' ' * indent}]" if body else "[]"


def _lasting_row(lasting: Lasting) -> str:
    first = lasting.keyframes[0][1]
    head = {"track": lasting.track, "kind": first.kind, "score": round(lasting.score or 0, 2)}
    head |= {"fill": None, "from": round(lasting.start, 6), "to": round(lasting.end, 6)}
    keyframes = ({"time": round(t, 6), "polygon": one.polygon} for t, one in lasting.keyframes)
    listed = _listed(map(json.dumps, keyframes), 6)
    return f'{json.dumps(head | note(first))[:-1]}, "keyframes": {listed}}}'


def dumps(
    kinds: Iterable[str], entries: Iterable[Entry], not_examined: dict[str, str], version: int = 1
) -> str:
    """One line a region or keyframe, so that a person can delete or copy one."""

    def picture(entry: Entry) -> str:
        head = {
            "file": entry.file,
            **dict(zip(("width", "height"), entry.size or (), strict=False)),
        }
        own = [json.dumps(row | ({"fill": None} if version > 1 else {})) for row in rows(entry)]
        own += map(_lasting_row, entry.lasting)
        return f'{json.dumps(head)[:-1]}, "regions": {_listed(own, 4)}}}'

    left = (json.dumps({"file": file, "reason": reason}) for file, reason in not_examined.items())
    return (
        f'{{\n  "format": "{_FORMAT}",\n  "version": {version},\n'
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


def _region(fields: dict[str, Any], polygon: Any) -> Region:
    region = Region(fields.get("kind", "region"), polygon, frame=fields.get("frame", 0))
    if (fill := fields.get("fill")) is not None:
        fills.named(fill)
        region = with_fill(region, fill)
    for kind in registry.BUILT_IN.values():
        if fields.get("note") == _FOUND_BY + kind.name and region.kind in kind.labels:
            return credited(region, kind.name)
    return region


def _seconds(value: object, key: str) -> float:
    """A number, or a time as a player shows it."""
    if re.fullmatch(r"(\d+:){0,2}\d+(\.\d+)?(e-\d+)?", text := str(value).strip()):
        return reduce(lambda sum, part: 60 * sum + float(part), text.split(":"), 0.0)
    if isinstance(value, int | float) and -math.inf < value < 0:
        return value
    raise UnseeError(f'"{key}" must be in seconds, such as 75.5, or a time such as "1:15.5"')


def _keyframes(fields: dict[str, Any]) -> Iterator[tuple[float, Region]]:
    if "polygon" in fields:
        yield 0, _region(fields, fields["polygon"])
        return
    rows = fields["keyframes"]
    for row in rows if isinstance(rows, list) and rows else [None]:
        if not isinstance(row, dict) or row.keys() != {"time", "polygon"}:
            raise UnseeError('"keyframes" must be a list, and each needs a "time" and a "polygon"')
        yield _seconds(row["time"], "time"), _region(fields, row["polygon"])


def _lasting(fields: dict[str, Any]) -> Lasting:
    keyframes = tuple(sorted(_keyframes(fields), key=lambda one: one[0]))
    if len({time for time, _ in keyframes}) < len(keyframes):
        raise UnseeError("two keyframes have the same time")
    start = -math.inf if fields.get("from") is None else _seconds(fields["from"], "from")
    end = math.inf if fields.get("to") is None else _seconds(fields["to"], "to")
    if end < start:
        raise UnseeError('"to" is earlier than "from"')
    if (track := fields.get("track")) is not None and (type(track) is not int or track < 1):
        raise UnseeError('"track" must be a whole number, from 1')
    return Lasting(keyframes, start, end, track)


def _row(fields: object, version: int) -> Region | Lasting:
    if not isinstance(fields, dict) or not fields.keys() & {"polygon", "keyframes"}:
        raise UnseeError('a region needs a "polygon"')
    if "time" in fields and "frame" not in fields:
        raise UnseeError('"time" is only for the reader; a region in a clip needs its "frame"')
    if unknown := fields.keys() - {*_KEYS[version], "time"}:
        *keys, last = _KEYS[version]
        hint = ', which needs "version": 2' * (min(unknown) in _KEYS[2])
        raise UnseeError(
            f"a region has {', '.join(keys)} and {last}, but not {min(unknown)!r}{hint}"
        )
    if "polygon" in fields and "keyframes" in fields:
        raise UnseeError('give a "polygon" or "keyframes", not both')
    if "frame" in fields and (timed := fields.keys() & {"from", "to", "keyframes", "track"}):
        raise UnseeError(f'a region in one "frame" has no "{min(timed)}"')
    if version == 1 or "frame" in fields:
        return _region(fields, fields["polygon"])
    return _lasting(fields)


def _entry(fields: object, version: int = 1) -> Entry:
    match fields:
        case {"file": str(file), "regions": list(rows), **rest}:
            if unknown := rest.keys() - {"width", "height", "note"}:
                raise UnseeError(f"{file}: a picture has no {min(map(str, unknown))!r}")
            read = []
            for number, row in enumerate(rows, 1):
                try:
                    read.append(_row(row, version))
                except UnseeError as error:
                    raise UnseeError(f"{file}, region {number}: {error}") from None
            regions = tuple(one for one in read if isinstance(one, Region))
            entry = Entry(file, regions, lasting=tuple(o for o in read if isinstance(o, Lasting)))
            match rest:
                case {"width": int(width), "height": int(height)}:
                    return replace(entry, size=(width, height))
            if rest.keys() & {"width", "height"}:
                raise UnseeError(f"{file}: give width and height as whole numbers, or neither")
            return entry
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


def _document(data: bytes | str) -> list[Entry]:
    match json.loads(data, object_pairs_hook=_once_each):
        case {"version": int(version)} if version > VERSION:
            raise UnseeError(f"it has version {version}, which needs a newer unsee")
        case {"version": 1 | 2 as version, "pictures": list(pictures)}:
            return [_entry(fields, int(version)) for fields in pictures]
    raise UnseeError('it needs "version": 1 and "pictures", as scan --json writes')


def document(text: str) -> list[Entry]:
    try:
        return _document(text)
    except (ValueError, RecursionError) as error:
        raise UnseeError(f"cannot use the regions: {error}") from None


def given(entries: list[Entry], size: tuple[int, int]) -> Given:
    """Those of all these entries, for a file of this size."""
    for entry in entries:
        if entry.size not in (None, size):
            raise UnseeError(
                "it is {}×{}, but its regions are for {}×{}".format(*size, *entry.size or ())
            )
    regions = tuple(region for entry in entries for region in entry.regions)
    return Given(regions, tuple(one for entry in entries for one in entry.lasting))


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
        self.digests = [files.sha256(path) for path in self.paths]

    def of(self, name: str, size: tuple[int, int]) -> Given:
        """The regions of a picture. One that is not listed is refused, not passed as it is."""
        listed = [entry for path in self._files for entry in self._listed(name, path)]
        if not listed:
            paths = " or ".join(map(str, self._files))
            raise UnseeError(f"it is not listed in {paths}; names there count from here")
        return given(listed, size)

    def check_once(self, name: str, tracks: Iterable[int]) -> None:
        """Each scan numbers its tracks from 1, so a number may stand for two things."""
        entries = [entry for path in self._files for entry in self._listed(name, path)]
        owners = {
            (one.track, place, one.keyframes[0][1].kind)
            for place, entry in enumerate(entries)
            for one in entry.lasting
        }
        for track in tracks:
            if sum(owner[0] == track for owner in owners) > 1:
                raise UnseeError(f"the saved regions have two tracks {track}; renumber one of them")

    def _listed(self, name: str, path: Path) -> list[Entry]:
        if own := self._files[path].get(_identity(name)):
            return own
        try:  # for a run from another folder than the scan's, where the JSON was saved
            relative = os.path.relpath(_identity(name), _identity(str(path.parent)))
        except ValueError:  # another drive
            return []
        return self._files[path].get(_identity(relative), [])


def _identity(name: str) -> str:
    if name == "-" or "\0" in name or remote.is_address(name):
        return name
    return os.path.normcase(os.path.realpath(name))
