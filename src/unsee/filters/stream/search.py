"""Running the finders on the parts of a frame that need it."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters import polygons
from unsee.filters.kinds import KINDS, Found, Sight, matches
from unsee.filters.redactor import Redactor
from unsee.filters.regions import corners
from unsee.filters.stream.changes import CELL
from unsee.filters.stream.frames import Frame, window_of
from unsee.filters.taught import boxes

_CONTEXT, _CONTEXT_OF_WRITING = 2, 5  # cells round a change; an item may need the rows near it
_WHOLE_ABOVE = 0.6  # of the frame
_WRITING = ("text", "pii")


def looks_for_writing(redactor: Redactor) -> bool:
    return redactor.matcher is not None or any(kind in _WRITING for kind in redactor.kinds)


def _windows(due: Array, context: int, size: boxes.Size) -> Array:
    reach = np.ones((2 * context + 1,) * 2, np.uint8)
    places = cv2.connectedComponentsWithStats(cv2.dilate(due.astype(np.uint8), reach))[2][1:]
    found = boxes.merged(np.hstack([places[:, :2], places[:, :2] + places[:, 2:4]]) * CELL)
    found = np.minimum(found, np.tile(size, 2))
    is_most = boxes.sides(found).prod(axis=1).sum() > _WHOLE_ABOVE * size[0] * size[1]
    return boxes.of([(0, 0, *size)]) if is_most else found


def _is_cut(outline: Array, box: Array, size: boxes.Size) -> bool:
    """Whether it reaches an edge of the window that is not the frame's."""
    is_low = (outline.min(axis=0) < box[:2] + 1) & (box[:2] > 0)
    return bool((is_low | ((outline.max(axis=0) > box[2:] - 1) & (box[2:] < size))).any())


class Search:
    """Of one frame."""

    def __init__(self, redactor: Redactor, frame: Frame) -> None:
        self._redactor, self._frame = redactor, frame
        self._size: boxes.Size = frame.grey.shape[1], frame.grey.shape[0]
        self._whole = boxes.of([(0, 0, *self._size)])[0]

    def _sight(self, box: Array, *, in_colour: bool) -> Sight:
        return Sight(self._frame.seen(window_of(box), in_colour=in_colour), self._size)

    def _things(self, kind: str, box: Array, *, may_widen: bool = True) -> Found:
        sight = self._sight(box, in_colour=kind != "codes")
        found = [
            (label, o + box[:2]) for label, o in KINDS[kind].find(sight, self._redactor.threshold)
        ]
        if may_widen and (cut := [o for _, o in found if _is_cut(o, box, self._size)]):
            points = np.concatenate([polygons.scaled(outline, 2.2) for outline in cut])
            low, high = np.minimum(points.min(0), box[:2]), np.maximum(points.max(0), box[2:])
            wider = np.concatenate([low // CELL, -(-high // CELL)]).astype(int) * CELL
            again = self._things(kind, wider.clip(0, np.tile(self._size, 2)), may_widen=False)
            return [*again, *found]
        return found

    def _writing(self, box: Array) -> Found:
        redactor, sight = self._redactor, self._sight(box, in_colour=True)
        names = [name for name in redactor.kinds if name in _WRITING]
        found = [one for name in names for one in KINDS[name].find(sight, redactor.threshold)]
        found += matches(sight, redactor.matcher) if redactor.matcher else []
        return [(label, outline + box[:2]) for label, outline in found]

    def _found(self, due: Array, windows: Array) -> Iterator[tuple[str, Array]]:
        redactor = self._redactor
        for kind in (name for name in redactor.kinds if name not in _WRITING):
            for box in windows:
                yield from self._things(kind, box)
        if looks_for_writing(redactor):
            rows = np.broadcast_to(due.any(axis=1, keepdims=True), due.shape)
            for box in _windows(
                rows, _CONTEXT_OF_WRITING * max(min(self._size) // 720, 1), self._size
            ):
                yield from self._writing(box)
        for filter in redactor.taught:  # its scale goes by the size of the picture
            canvas = self._frame.seen(window_of(self._whole), in_colour=True)
            for region in filter.find(canvas, redactor.threshold, 0):
                yield region.kind, corners(region) + 0.5

    def run(self, due: Array) -> tuple[list[tuple[str, Array]], Array]:
        """What is found in and round these cells, and the boxes that every finder has seen."""
        if not due.any():
            return [], boxes.of()
        windows = _windows(due, _CONTEXT, self._size)
        found = [
            (label, outline.astype(np.float32)) for label, outline in self._found(due, windows)
        ]
        return [(label, polygons.clipped(o, self._size)) for label, o in found], windows
