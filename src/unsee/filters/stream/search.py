"""Running the finders on the parts of a frame that need it."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters import polygons
from unsee.filters.focus import Focus
from unsee.filters.kinds import KINDS, Sight, matches
from unsee.filters.redactor import Redactor
from unsee.filters.regions import corners
from unsee.filters.stream.changes import CELL
from unsee.filters.stream.frames import EVERYTHING, Frame, size_of, window_of
from unsee.filters.taught import boxes

_ROWS = 3  # cells above and below changed writing, at 720p: an item may need the rows near it
_WRITING = ("text", "pii")

_Found = Iterator[tuple[str, Array]]


def looks_for_writing(redactor: Redactor) -> bool:
    return redactor.matcher is not None or any(kind in _WRITING for kind in redactor.kinds)


def _windows(due: Array, context: int, size: boxes.Size) -> Array:
    reach = np.ones((2 * context + 1,) * 2, np.uint8)
    places = cv2.connectedComponentsWithStats(cv2.dilate(due.astype(np.uint8), reach))[2][1:]
    found = boxes.merged(np.hstack([places[:, :2], places[:, :2] + places[:, 2:4]]) * CELL)
    return np.asarray(np.minimum(found, np.tile(size, 2)))


def _things(redactor: Redactor, frame: Frame, focus: Focus | None) -> _Found:
    for kind in (name for name in redactor.kinds if name not in _WRITING):
        sight = Sight(frame.seen(EVERYTHING, in_colour=kind != "codes"), focus=focus)
        yield from KINDS[kind].find(sight, redactor.threshold)
    for filter in redactor.taught:
        for region in filter.find(frame.seen(EVERYTHING, in_colour=True), redactor.threshold, 0):
            yield region.kind, corners(region) + 0.5


def _writing(redactor: Redactor, frame: Frame, due: Array) -> _Found:
    size, rows = size_of(frame), np.broadcast_to(due.any(axis=1, keepdims=True), due.shape)
    for box in _windows(rows, _ROWS * max(min(size) // 720, 1), size):
        sight = Sight(frame.seen(window_of(box), in_colour=True), size)
        names = [name for name in redactor.kinds if name in _WRITING]
        found = [one for name in names for one in KINDS[name].find(sight, redactor.threshold)]
        found += matches(sight, redactor.matcher) if redactor.matcher else []
        for label, outline in ((label, outline + box[:2]) for label, outline in found):
            top, bottom = outline[:, 1].min(), outline[:, 1].max()
            is_cut = 0 < box[1] > top - 3 or size[1] > box[3] < bottom + 3
            if not is_cut or due[max(int(top) // CELL, 0) : int(bottom) // CELL + 1].any():
                yield label, outline  # but not from half a row of context, which is misread


def search(
    redactor: Redactor, frame: Frame, due: Array, known: list[Array]
) -> tuple[list[tuple[str, Array]], Array]:
    """What is found at these cells, beside what is known, and the boxes that were searched."""
    if not due.any():
        return [], boxes.of()
    windows = _windows(due, 1, size := size_of(frame))
    found = list(_things(redactor, frame, None if due.all() else Focus(windows, known)))
    found += _writing(redactor, frame, due) if looks_for_writing(redactor) else []
    return [(label, polygons.clipped(o.astype(np.float32), size)) for label, o in found], windows
