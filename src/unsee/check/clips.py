"""Examining a clip."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import av

from unsee.batch.jobs import Watch
from unsee.check import pictures, tracks
from unsee.check.findings import Finding
from unsee.check.riders import files
from unsee.check.scope import Scope
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.detectors.memory import Memory, repeated
from unsee.io.video import headers, reader
from unsee.pipeline.tracking.stream import tracked

_EVERY = 1.0  # seconds between the frames that are searched for weak covers
_LOOK_AHEAD = 12


class _Passages:
    """A thing that stays in view is told once, from the frame that has the most of its kind."""

    def __init__(self) -> None:
        self._closed: list[Finding] = []
        self._open: dict[tuple[str, str], list[Finding]] = {}

    def add(self, found: list[Finding]) -> None:
        """Those of the next frame."""
        now: dict[tuple[str, str], list[Finding]] = {}
        for one in found:
            now.setdefault((one.kind, one.place), []).append(one)
        self._closed += [one for key, own in self._open.items() if key not in now for one in own]
        self._open = {key: max(self._open.get(key, []), own, key=len) for key, own in now.items()}

    def __iter__(self) -> Iterator[Finding]:
        return iter([*self._closed, *(one for own in self._open.values() for one in own)])


def _played(
    file: BinaryIO, container: str, scope: Scope, watch: Watch, memory: Memory
) -> tuple[list[Finding], int]:
    """What is found while it plays, and the number of its frames."""
    header, secrets, weaknesses = headers.read(file, container), _Passages(), _Passages()
    with reader.opened(file, container) as opened:
        source, due, count = reader.Reader(opened, file, header, with_sound=True), -math.inf, 0
        for frame, regions in tracked(source.frames(None), scope.redactor, _LOOK_AHEAD, memory):
            timed = partial(replace, frame=count, seconds=round(seconds := frame.video.time, 3))
            secrets.add([timed(Finding.of(region)) for region in regions])
            if seconds >= due:
                found = pictures.weaknesses(Canvas(frame.rgb(), "rgb"), count, scope)
                weaknesses.add(list(map(timed, found)))
                due = seconds + _EVERY
            count += 1
            watch.reached(min(seconds / source.duration, 1) if source.duration else 0)
        return [*secrets, *weaknesses, *tracks.left_behind(source)], count


def examine(file: BinaryIO, container: str, scope: Scope, watch: Watch) -> Iterator[Finding]:
    yield from files.of_clip(file, container)
    found, shown = repeated(partial(_played, file, container, scope, watch))
    yield from found
    try:
        yield from tracks.stored(file, container, shown)
    except av.FFmpegError as error:
        raise UnseeError(f"a part that it does not play is damaged ({error.strerror})") from None
