"""A region that lasts from one time to another, and moves between keyframes."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.regions import Region, is_inside, moved

_Frame = TypeVar("_Frame")
_INSTANT = 0.002  # seconds: containers round their times to milliseconds
_SLACK = 0.03  # of an outline's shorter side
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Showing(NamedTuple):
    """Of one frame. Times are in seconds."""

    time: float
    duration: float
    size: tuple[int, int]


@dataclass(frozen=True)
class Lasting:
    """Before its first keyframe and after its last, it stands still. Times are in seconds."""

    keyframes: tuple[tuple[float, Region], ...]
    """In order."""
    start: float = -math.inf
    end: float = math.inf
    track: int | None = None
    score: float | None = None

    @property
    def mistake(self) -> UnseeError:
        start = f" from {self.start:g} s" * (self.start > -math.inf)
        end = f" to {self.end:g} s" * (self.end < math.inf)
        return UnseeError(f"a region{start}{end} is in no frame, or lies outside the picture")

    def is_in(self, time: float, duration: float) -> bool:
        """Whether a frame is on the screen at any moment of it."""
        last = time + max(duration - _INSTANT, _INSTANT / 4)
        return last >= self.start and time - _INSTANT / 4 <= self.end

    def at(self, time: float, frame: int) -> Region:
        index = bisect.bisect(self.keyframes, time + _INSTANT / 4, key=lambda one: one[0])
        (before, first), (after, second) = (
            self.keyframes[n] for n in (max(index - 1, 0), min(index, len(self.keyframes) - 1))
        )
        outline = np.array(first.polygon, np.float32)
        if first.polygon != second.polygon and time > before + _INSTANT / 4:
            share = (time - before) / (after - before)
            outline = polygons.between(outline, np.array(second.polygon, np.float32), share)
        return moved(first, outline, frame)


@dataclass(frozen=True)
class Given:
    """The regions that a person gave for one file."""

    regions: tuple[Region, ...] = ()
    lasting: tuple[Lasting, ...] = ()

    def by_frame(
        self, frames: Iterable[tuple[_Frame, Showing]]
    ) -> Iterator[tuple[_Frame, list[Region]]]:
        """Each frame with its regions. One that would cover no frame is a mistake."""
        waiting, number = defaultdict(list), 0
        for region in self.regions:
            waiting[region.frame].append(region)
        ahead = sorted(self.lasting, key=lambda one: -one.start)
        begun, unused = list[Lasting](), {id(one): one for one in ahead}
        for number, (frame, (time, duration, size)) in enumerate(frames):
            while ahead and ahead[-1].start <= time + duration + _INSTANT:
                begun.append(ahead.pop())
            begun = [one for one in begun if one.end + _INSTANT >= time]
            own = waiting.pop(number, [])
            for one in begun:
                if one.is_in(time, duration) and is_inside(region := one.at(time, number), size):
                    own.append(region)
                    unused.pop(id(one), None)
            yield frame, own
        if waiting:
            raise UnseeError(f"a region is in frame {min(waiting)}; the last is {number}")
        for one in unused.values():
            raise one.mistake

    def on_pages(self) -> tuple[Region, ...]:
        if self.lasting:
            raise UnseeError('a region in a PDF needs its "frame", which is the page from 0')
        return self.regions

    def in_frames(self, showings: Iterable[Showing]) -> tuple[Region, ...]:
        """For a picture, whose own checks then name a region that is in no frame."""
        frames = Given((), self.lasting).by_frame(enumerate(showings))
        return (*self.regions, *(region for _, own in frames for region in own))


def _strayed(times: Array, outlines: Array) -> Array:
    """How far each outline is from where the first and the last would put it."""
    ends = outlines[[0, -1]]
    along = (np.roll(ends, 1, axis=1) - ends).reshape(-1, 2)
    along = along[along.any(axis=1)]
    normals = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    reaches = (outlines @ np.vstack([normals, -normals]).T).max(axis=1)
    shares = ((times - times[0]) / (times[-1] - times[0]))[:, None]
    return np.asarray(np.abs(reaches - (1 - shares) * reaches[0] - shares * reaches[-1]).max(1))


def fewest(times: Sequence[float], outlines: Sequence[Array]) -> list[tuple[float, Array]]:
    """Keyframes, grown so that every one of these convex outlines stays covered."""
    most = max(map(len, outlines))
    padded = np.stack([np.pad(o, ((0, most - len(o)), (0, 0)), "edge") for o in outlines])
    slacks = np.maximum(_SLACK * np.ptp(padded, axis=1).min(axis=1), 1)
    reaches, spans = {0: 0.0, len(times) - 1: 0.0}, [(0, len(times) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        own = np.s_[first : last + 1]
        errors = _strayed(np.array(times[own]), padded[own])
        if errors.max() > slacks[own].min():
            reaches[middle := first + int(errors.argmax())] = 0
            spans += [(first, middle), (middle, last)]
        else:
            reaches |= {end: max(reaches[end], float(errors.max())) for end in (first, last)}
    return [
        (times[n], polygons.hull((outlines[n][:, None] + _CORNERS * reach).reshape(-1, 2)))
        for n, reach in sorted(reaches.items())
    ]
