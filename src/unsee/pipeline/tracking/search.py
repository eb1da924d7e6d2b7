"""Running the detectors on the parts of a frame that need it."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.core import boxes, polygons
from unsee.core.arrays import Array
from unsee.detectors.focus import Focus
from unsee.detectors.kind import Scene
from unsee.pipeline import plan
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.changes import CELL
from unsee.pipeline.tracking.frames import EVERYTHING, Frame, size_of, window_of

_ROWS = 3  # cells above and below changed writing, at 720p: an item may need the rows near it

_Found = Iterator[tuple[str, Array]]


def _windows(due: Array, context: int, size: boxes.Size) -> Array:
    reach = np.ones((2 * context + 1,) * 2, np.uint8)
    places = cv2.connectedComponentsWithStats(cv2.dilate(due.astype(np.uint8), reach))[2][1:]
    found = boxes.merged(np.hstack([places[:, :2], places[:, :2] + places[:, 2:4]]) * CELL)
    return np.asarray(np.minimum(found, np.tile(size, 2)))


def _things(redactor: Redactor, frame: Frame, focus: Focus | None) -> _Found:
    for kind in (kind for kind in redactor.searches if not kind.tracking.is_writing):
        canvas = frame.seen(EVERYTHING, in_colour=kind.tracking.needs_colour)
        yield from plan.detected(kind, Scene(canvas, redactor.settings.threshold, focus))


def _writing(redactor: Redactor, frame: Frame, due: Array) -> _Found:
    size, rows = size_of(frame), np.broadcast_to(due.any(axis=1, keepdims=True), due.shape)
    kinds = [kind for kind in redactor.searches if kind.tracking.is_writing]
    for box in _windows(rows, _ROWS * max(min(size) // 720, 1), size) if kinds else ():
        band = frame.seen(window_of(box), in_colour=True)
        scene = Scene(band, redactor.settings.threshold, whole=size)
        found = [one for kind in kinds for one in plan.detected(kind, scene)]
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
    found += _writing(redactor, frame, due)
    return [(label, polygons.clipped(o.astype(np.float32), size)) for label, o in found], windows
