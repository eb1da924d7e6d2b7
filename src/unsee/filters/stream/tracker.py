"""The regions of each frame: those found in it, and those carried into it from either side."""

from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters import plan, polygons
from unsee.filters.codes.pyramid import Pyramid
from unsee.filters.redactor import Redactor
from unsee.filters.regions import Region
from unsee.filters.stream.changes import CELL, Changes, Motion
from unsee.filters.stream.frames import Frame
from unsee.filters.stream.search import Search, looks_for_writing
from unsee.filters.stream.tracks import Track

_REFRESH = 24  # frames with any change, after which all of the picture is searched anyway
_LIFE_OF_ONE_HIT, _LIFE, _LIFE_BESIDE_ANOTHER = 30, 150, 3  # frames that no finder confirms it
_WITHIN = 0.97


@dataclass(eq=False)
class _Held:
    grey: Pyramid
    motion: Motion
    covers: list[tuple[str, Array]] = field(default_factory=list)


def _is_within(outline: Array, other: Array) -> bool:
    """Apart from a little of its margin."""
    return polygons.share_inside(outline, other) > _WITHIN


class Tracker:
    """Frames are pushed in order. Until one is popped, later frames can add to its regions."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor, self._held = redactor, deque[_Held]()
        self._size = (0, 0)
        self.forget()

    def forget(self) -> None:
        """The next frame is searched whole."""
        self._changes = Changes(for_writing=looks_for_writing(self._redactor))
        self._tracks: list[Track] = []
        self._unsearched = 0

    def _due(self, motion: Motion) -> Array:
        due = self._changes.due.view(np.uint8)
        self._unsearched += not motion.is_still or bool(self._unsearched)
        if self._unsearched >= _REFRESH or motion.is_cut:
            return np.ones_like(due)
        for track in sorted(self._tracks, key=lambda track: not track.is_sure):
            cells = (track.outline / CELL - 0.5).round().astype(np.int32)
            if track.is_sure and not track.is_writing:  # it is covered, whatever changed in it
                cv2.fillConvexPoly(due, cells, [0])
            elif (
                not track.is_sure and not motion.is_still and (track.age < 4 or track.age % 3 == 0)
            ):
                cv2.fillConvexPoly(due, cells, [1])
        return due

    def _carry_back(self, label: str, outline: Array, velocity: Array | None) -> None:
        """Into earlier frames, until one has it covered already."""
        held = list(self._held)
        track = Track(label, outline, held[-1].grey)
        track.velocity = None if velocity is None else -velocity
        for later, earlier in zip(held[:0:-1], held[-2::-1], strict=True):
            if earlier.grey.level(0).shape != later.grey.level(0).shape:
                return
            if not track.step(earlier.grey, later.motion, -1):
                return
            core = polygons.scaled(polygons.clipped(track.outline, self._size), 0.94)
            if any(kind == label and _is_within(core, cover) for kind, cover in earlier.covers):
                return
            earlier.covers.append((label, track.cover))

    def _take(self, label: str, outline: Array, now: _Held) -> None:
        """A find confirms the track that holds it, or starts one."""
        area = cv2.contourArea(outline)
        near = [
            t
            for t in self._tracks
            if t.label == label and polygons.shared_area(t.outline, outline) > 0
        ]
        for track in near:
            if _is_within(outline, track.outline):
                is_tight = (
                    cv2.contourArea(polygons.clipped(track.outline, self._size)) < 1.45 * area
                )
                if is_tight and track.age:
                    track.confirm(now.grey)
                    track.cover = track.outline
                if is_tight or track.is_sure:
                    return
        new = Track(label, outline, now.grey)
        for track in near:
            if polygons.share_inside(polygons.clipped(track.outline, self._size), outline) > 0.8:
                new.hits, new.velocity = new.hits + track.hits, track.velocity
                self._tracks.remove(track)
                now.covers.append((label, track.outline))
        self._tracks.append(new)
        self._carry_back(label, outline, new.velocity)

    def _is_alive(self, track: Track) -> bool:
        if track.is_sure and track.hits > 1:
            return True
        if track.age > _LIFE_BESIDE_ANOTHER and not track.is_sure:
            newer = (t for t in self._tracks if t.age < track.age and t.label == track.label)
            if any(polygons.share_inside(t.outline, track.outline) > 0.6 for t in newer):
                return False
        return track.age <= (_LIFE if track.hits > 1 else _LIFE_OF_ONE_HIT)

    def push(self, frame: Frame) -> None:
        """If this raises, the frame is held all the same, and must not be released."""
        grey = Pyramid(frame.grey.copy() if frame.grey.base is not None else frame.grey)
        now = _Held(grey, Motion(is_cut=True))
        self._held.append(now)
        if (size := (grey.level(0).shape[1], grey.level(0).shape[0])) != self._size:
            self._size = size
            self.forget()
        now.motion = motion = self._changes.see(grey)
        carried = [track for track in self._tracks if track.step(grey, motion)]
        is_lost = any(t not in carried and t.is_in_view for t in self._tracks)
        self._tracks = carried
        due = self._due(motion) | is_lost  # what was lost may have jumped
        found, searched = Search(self._redactor, frame).run(due)
        for box in searched:
            self._changes.pay(box)
            self._unsearched *= tuple(box) != (0, 0, *size)
        for label, outline in sorted(found, key=lambda pair: -cv2.contourArea(pair[1])):
            self._take(label, outline, now)
        self._tracks = [track for track in self._tracks if self._is_alive(track)]
        now.covers += [(track.label, track.cover) for track in self._tracks]

    def pop(self, number: int) -> list[Region]:
        """The regions of the oldest frame, which gets this number."""
        held = self._held.popleft()
        height, width = held.grey.level(0).shape
        labels = dict.fromkeys(label for label, _ in held.covers)
        own = {label: [cover for kind, cover in held.covers if kind == label] for label in labels}
        merged = [(label, cover) for label in own for cover in plan.without_repeats(own[label])]
        return plan.regions(merged, number, (width, height))
