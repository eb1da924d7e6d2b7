"""Carrying a picture's frames through a filter."""

from collections.abc import Sequence

from unsee.core.regions import Region
from unsee.io.pictures.picture import Picture
from unsee.pipeline.redactor import Redactor


def cover(
    picture: Picture, redactor: Redactor, regions: tuple[Region, ...] | None
) -> tuple[Region, ...]:
    """Cover the given regions, or else those found, in place. Return what was covered."""
    if regions is None:
        regions = redactor.find(picture.canvases)
    regions = redactor.cover(picture.canvases, regions)
    for index, frame in enumerate(picture.frames):
        frame.filled = tuple(region for region in regions if region.frame == index)
    return regions


def redraw(pictures: Sequence[Picture], redactor: Redactor) -> None:
    """Run the whole-picture filters, in place. Many small pictures at once go much faster."""
    frames = [frame for picture in pictures for frame in picture.frames]
    for filter in redactor.transforms:
        filter.redraw([frame.canvas for frame in frames])
    for frame in frames if redactor.transforms else ():
        right, bottom = frame.canvas.size
        frame.filled = (Region("picture", ((-1, -1), (right, -1), (right, bottom), (-1, bottom))),)


def redact(
    picture: Picture, redactor: Redactor, regions: tuple[Region, ...] | None
) -> tuple[Region, ...]:
    covered = cover(picture, redactor, regions)
    redraw([picture], redactor)
    return covered
