"""Carrying a picture's frames through a filter."""

from unsee.filters.redactor import Redactor
from unsee.filters.regions import Region
from unsee.media.picture import Picture


def redact(
    picture: Picture, redactor: Redactor, regions: tuple[Region, ...] | None
) -> tuple[Region, ...]:
    """Cover the given regions, or else those found, in place. Return what was covered."""
    if regions is None:
        regions = redactor.find(picture.canvases)
    redactor.cover(picture.canvases, regions)
    for index, frame in enumerate(picture.frames):
        frame.filled = tuple(region for region in regions if region.frame == index)
    return regions
