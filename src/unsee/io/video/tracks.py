"""What is noted of each of a clip's tracks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import cv2
import numpy as np

from unsee.core import boxes, keyframes, polygons
from unsee.core.arrays import Array
from unsee.core.keyframes import Lasting
from unsee.core.regions import Region
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.frames import size_of, window_of
from unsee.pipeline.tracking.search import Find

if TYPE_CHECKING:
    from unsee.io.video.planes import Planes

THUMBNAIL = 160  # pixels
MOST_THUMBNAILS = 2000


@dataclass(eq=False)
class Track:
    number: int
    label: str
    start: float
    end: float
    """The times of its first and last frames."""
    score: float = 0
    """The detector's best."""
    thumbnail: Array | None = None
    runs: list[list[tuple[float, Array]]] = field(default_factory=list)
    """Its times and outlines, for each run of frames in a row."""

    def lasting(self, redactor: Redactor) -> Iterator[Lasting]:
        def region(outline: Array) -> Region:
            around = (outline - 0.5)[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
            whole = polygons.hull(np.floor(around).reshape(-1, 2))
            return redactor.credited(Region(self.label, whole.tolist()))

        for run in self.runs:
            times, outlines = zip(*run, strict=True)
            few = tuple((time, region(one)) for time, one in keyframes.fewest(times, outlines))
            yield Lasting(few, times[0], times[-1], self.number, self.score)


def _thumbnail(frame: "Planes", outline: Array) -> Array:
    size, block = size_of(frame), frame.block
    x, y, width, height = cv2.boundingRect(outline)
    [box] = boxes.grown(boxes.of([(x, y, x + width, y + height)]), min(width, height) // 5, size)
    box = np.hstack([box[:2] // block, -(-box[2:] // block)]) * block
    rgb = frame.seen(window_of(box), in_colour=True).rgb()
    sides = np.maximum(np.multiply(rgb.shape[1::-1], THUMBNAIL) // max(rgb.shape[:2]), 1)
    return cv2.resize(rgb, sides.tolist(), interpolation=cv2.INTER_AREA)


@dataclass
class Tracks:
    keeps_outlines: bool = False
    keeps_thumbnails: bool = False
    by_number: dict[int, Track] = field(default_factory=dict)
    _last: set[int] = field(default_factory=set)

    def extend(self, number: int, label: str, start: float, end: float) -> Track:
        track = self.by_number.setdefault(number, Track(number, label, start, end))
        track.start, track.end = min(track.start, start), max(track.end, end)
        return track

    def add(self, frame: "Planes", seen: dict[int, Find]) -> None:
        """The next frame, before it is covered."""
        time, size = frame.video.time, size_of(frame)
        for number, (label, outline, score) in sorted(seen.items()):
            track = self.extend(number, label, time, time)
            outline = polygons.clipped(outline, size)
            is_better = track.thumbnail is None or score > track.score
            if self.keeps_thumbnails and is_better and number <= MOST_THUMBNAILS:
                track.thumbnail = _thumbnail(frame, outline)
            track.score = max(track.score, score)
            if self.keeps_outlines:
                track.runs += [[]] * (number not in self._last)
                track.runs[-1].append((time, outline))
        self._last = set(seen)
