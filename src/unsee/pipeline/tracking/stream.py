"""Frames in, safe frames out."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

from unsee.core.regions import Region
from unsee.detectors.memory import Memory
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.frames import Frame
from unsee.pipeline.tracking.linking import Linker
from unsee.pipeline.tracking.tracker import Tracker

_Frame = TypeVar("_Frame", bound=Frame)

LOOK_AHEAD = 45
"""Frames that are held back, so that a find can be carried into them."""


def tracked(
    frames: Iterable[_Frame],
    redactor: Redactor,
    look_ahead: int = LOOK_AHEAD,
    memory: Memory | None = None,
    linker: Linker | None = None,
) -> Iterator[tuple[_Frame, list[Region]]]:
    """Each frame with its regions, not yet filled."""
    if not redactor.searches:
        yield from ((frame, []) for frame in frames)
        return
    tracker, held, number = Tracker(redactor, look_ahead, memory), deque[_Frame](), 0
    for frame in frames:
        tracker.push(frame)
        held.append(frame)
        if len(held) > look_ahead:
            yield held.popleft(), tracker.pop(number, linker)
            number += 1
    if held:
        tracker.finish(held[-1])
    for last, frame in enumerate(held, number):
        yield frame, tracker.pop(last, linker)
