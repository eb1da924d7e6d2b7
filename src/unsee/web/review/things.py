"""Regions as the page edits them: each is one thing, from a first frame to a last."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.keyframes import Lasting, Showing
from unsee.core.regions import Region, moved, own_fill
from unsee.io import saved_regions

Thing = dict[str, Any]


def _thing(keyframes: Sequence[tuple[float, Region]], first: int, last: int) -> Thing:
    region = keyframes[0][1]
    return {
        "label": region.kind,
        "fill": own_fill(region),
        "first": first,
        "last": last,
        "keyframes": [{"time": time, "polygon": one.polygon} for time, one in keyframes],
        **saved_regions.note(region),
    }


def of_region(region: Region) -> Thing:
    return _thing([(0, region)], region.frame, region.frame)


def of_runs(regions: Iterable[Region]) -> list[Thing]:
    """A region that stays the same in frames that follow one another is one thing."""
    made: list[Thing] = []
    latest: dict[object, Thing] = {}
    for region in sorted(regions, key=lambda region: region.frame):
        key = region.kind, region.polygon, own_fill(region)
        if key in latest and latest[key]["last"] >= region.frame - 1:
            latest[key]["last"] = region.frame
        else:
            latest[key] = of_region(region)
            made.append(latest[key])
    return made


def of_lasting(lasting: Lasting, showings: Sequence[Showing]) -> Thing:
    frames = [n for n, one in enumerate(showings) if lasting.is_in(one.time, one.duration)]
    if not frames:
        raise lasting.mistake
    return _thing(lasting.keyframes, frames[0], frames[-1])


def whole(parts: Iterable[Lasting]) -> Iterator[Lasting]:
    """One for each track, which goes on through its gaps."""
    for _, group in groupby(parts, key=lambda part: part.track):
        own = list(group)
        keyframes = tuple(keyframe for part in own for keyframe in part.keyframes)
        yield replace(own[0], keyframes=keyframes, end=own[-1].end)


def _outline(region: Region) -> Array:
    return np.array(region.polygon, np.float32)


def _joined(first: Region, second: Region) -> Region | None:
    outlines = _outline(first), _outline(second)
    if (first.kind, first.frame) != (second.kind, second.frame):
        return None
    shared, areas = polygons.shared_area(*outlines), list(map(cv2.contourArea, outlines))
    both = polygons.hull(*outlines)
    is_one = shared > 0.4 * min(areas) and cv2.contourArea(both) < 1.2 * (sum(areas) - shared)
    is_one = is_one and all(map(cv2.isContourConvex, outlines))
    return moved(first, both, first.frame) if is_one else None


def once_each(regions: Iterable[Region]) -> Iterator[Region]:
    """Two finds of one thing become one outline, so that one click uncovers or covers it."""
    for _, group in groupby(regions, key=lambda region: region.frame):
        kept: list[Region] = []
        for region in group:
            for index, earlier in enumerate(kept):
                if both := _joined(earlier, region):
                    kept[index] = both
                    break
            else:
                kept.append(region)
        yield from kept
