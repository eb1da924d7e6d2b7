"""Carrying a program's own frames through a filter."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.io.pictures import redaction, values
from unsee.io.pictures.values import Source
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.frames import Still
from unsee.pipeline.tracking.painter import Painter
from unsee.pipeline.tracking.stream import tracked


class _Given(Still):
    def __init__(self, source: Source) -> None:
        self.source, self.picture = source, values.read(source)
        if len(self.picture.frames) > 1:
            raise UnseeError("a frame of a stream must be one picture, not an animation")
        super().__init__(self.picture.frames[0].canvas)


def redacted(
    sources: Iterable[Source], redactor: Redactor, look_ahead: int
) -> Iterator[tuple[Any, tuple[Region, ...]]]:
    painter = Painter(replace(redactor, filters=tuple(redactor.finders)))
    for number, (frame, found) in enumerate(tracked(map(_Given, sources), redactor, look_ahead)):
        frame.picture.frames[0].filled = filled = painter.cover(frame, found, number)
        redaction.redraw([frame.picture], redactor)
        yield values.like(frame.source, frame.picture), filled
