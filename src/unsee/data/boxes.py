"""Where the secrets are: JSON Lines of one picture each, or what `unsee scan --json` writes."""

import os
from pathlib import Path

import numpy as np

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.regions import corners
from unsee.data.contents import Contents
from unsee.data.rows import composed
from unsee.io import saved_regions

Boxes = dict[int, list[Array]]
"""For a picture's place in the set, its secrets' outlines in whole pixels, the largest first."""


def bounds(outline: Array, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Left, top, right and bottom within a picture of that width and height, as for slicing."""
    (left, top), (right, bottom) = np.clip([outline.min(0), outline.max(0) + 1], 0, size).tolist()
    return left, top, right, bottom


def _area(outline: Array, size: tuple[int, int]) -> int:
    left, top, right, bottom = bounds(outline, size)
    return (right - left) * (bottom - top)


def read(path: Path, contents: Contents) -> tuple[Boxes, list[str]]:
    """And warnings. A name counts from the file or the current folder, or is as the set has it."""
    places = {os.path.realpath(row.path): place for place, row in enumerate(contents.rows)}
    named = {row.name: place for place, row in enumerate(contents.rows)}
    boxes: Boxes = {}
    strays = []
    for entry in saved_regions.entries(path, may_be_lines=True):
        name = entry.file.replace("\\", "/").replace("\0", "")
        tried = (places.get(os.path.realpath(folder / name)) for folder in (path.parent, Path()))
        place = next((place for place in tried if place is not None), named.get(composed(name)))
        if place is None:
            strays.append(name)
            continue
        width, height = size = tuple(contents.sizes[place].tolist())
        outlines = [corners(region) for region in entry.regions if region.frame == 0]
        outlines += [corners(one.at(0, 0)) for one in entry.lasting if one.is_in(0, 0)]
        if entry.size not in (None, size) or not all(_area(o, size) for o in outlines):
            raise UnseeError(f"the boxes in {path} do not fit {name}, which is {width}×{height}")
        if outlines:
            together = boxes.get(place, []) + outlines
            boxes[place] = sorted(together, key=lambda outline: -_area(outline, size))
    if not boxes:
        raise UnseeError(f"{path} has no box for any picture of the set; names count from the file")
    private = np.flatnonzero(contents.labels * contents.knows_private)
    left = {
        f"Names in {path} that are not in the set": strays,
        "Private pictures that have no box": [
            contents.rows[p].name for p in private if p not in boxes
        ],
    }
    return boxes, [
        f"{what}: {len(names)}, such as {names[0]}." for what, names in left.items() if names
    ]
