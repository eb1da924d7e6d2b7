"""Hiding and scanning a whole clip. Decoding, tracking and encoding each have a thread."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av

from unsee.core import networks
from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.core.threads import ahead, usable_cores
from unsee.detectors.memory import Memory, repeated
from unsee.io.video import encoders, headers, reader
from unsee.io.video.planes import Planes
from unsee.io.video.pyav import fraction
from unsee.io.video.reader import Reader
from unsee.io.video.summary import Summary
from unsee.io.video.writer import Writer
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.painter import Painter
from unsee.pipeline.tracking.stream import LOOK_AHEAD, tracked

_READY = 16  # frames between tracker and encoder, which both work in bursts
_HELD_PIXELS, _LEAST_LOOK_AHEAD = 200_000_000, 12


@dataclass(frozen=True)
class Clip:
    file: BinaryIO
    container: str
    keeps_regions: bool
    on_progress: Callable[[float], None]
    """Gets the share that is done. It may raise, to end the work."""


@contextmanager
def _opened(clip: Clip, *, with_sound: bool) -> Iterator[Reader]:
    header = headers.read(clip.file, clip.container)
    with reader.opened(clip.file, clip.container) as container:
        yield Reader(container, clip.file, header, with_sound=with_sound)


def _summary(clip: Clip, source: Reader) -> Summary:
    return Summary(source.layout.size, clip.keeps_regions, len(source.sounds), source.left_behind())


def _noted(
    clip: Clip, source: Reader, summary: Summary, frame: Planes, own: Sequence[Region]
) -> None:
    summary.add(frame.video.time, own)
    clip.on_progress(min(frame.video.time / source.duration, 1) if source.duration else 0)


def _found(
    frames: Iterator[Planes],
    source: Reader,
    redactor: Redactor,
    memory: Memory,
    *,
    is_encoding: bool,
) -> Iterator[tuple[Planes, list[Region]]]:
    fitting = _HELD_PIXELS // (source.layout.width * source.layout.height)
    networks.is_crowded.set(is_encoding and usable_cores() <= 2)
    yield from tracked(frames, redactor, min(max(fitting, _LEAST_LOOK_AHEAD), LOOK_AHEAD), memory)


def _given(
    frames: Iterator[Planes], regions: Sequence[Region]
) -> Iterator[tuple[Planes, list[Region]]]:
    waiting, number = defaultdict(list), 0
    for region in regions:
        waiting[region.frame].append(region)
    for number, frame in enumerate(frames):
        yield frame, waiting.pop(number, [])
    if waiting:
        raise UnseeError(f"a region is in frame {min(waiting)}; the last is {number}")


def scan(clip: Clip, redactor: Redactor) -> Summary:
    def scanned(memory: Memory) -> Summary:
        with _opened(clip, with_sound=True) as source:
            summary = _summary(clip, source)
            with ahead(source.frames(None)) as frames:
                for frame, regions in _found(frames, source, redactor, memory, is_encoding=False):
                    _noted(clip, source, summary, frame, regions)
        return summary

    return repeated(scanned)


def started(source: Reader, writer: Writer, container: str, quality: str) -> None:
    """Give the writer the source's tracks, in their order."""
    track, layout = source.track, source.layout
    for stream in sorted([track, *source.sounds], key=lambda stream: stream.index):
        if isinstance(stream, av.AudioStream):
            writer.add_sound(stream, is_copied=stream.index not in source.trimmed)
        else:
            codec = track.codec_context.codec.canonical_name
            rate = min(
                max(fraction(track.average_rate) or Fraction(30), Fraction(1)), Fraction(240)
            )
            encoder = encoders.chosen(codec, container, layout, quality)
            writer.add_video(encoder, layout, rate, fraction(track.sample_aspect_ratio))
    writer.start()


def hide(
    clip: Clip,
    redactor: Redactor,
    saved: Callable[[tuple[int, int]], Sequence[Region]] | None,
    target: Path,
    *,
    container: str,
    quality: str,
    mute: bool,
) -> Summary:
    """`saved` gives the regions for a clip of this size, in place of those found."""

    def written(memory: Memory) -> Summary:
        with ExitStack() as stack:
            source = stack.enter_context(_opened(clip, with_sound=not mute))
            summary, painter = _summary(clip, source), Painter(redactor)
            writer = Writer(target, container, source.time_base, is_live=False)
            started(source, stack.enter_context(closing(writer)), container, quality)
            frames = stack.enter_context(ahead(source.frames(writer)))
            pairs = (
                _given(frames, saved(summary.size))
                if saved
                else _found(frames, source, redactor, memory, is_encoding=True)
            )
            for frame, regions in stack.enter_context(ahead(pairs, _READY)):
                _noted(clip, source, summary, frame, painter.cover(frame, regions, summary.frames))
                writer.write(frame)
            writer.finish()
        return summary

    try:
        return repeated(written)
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # the caller knows the output's name
            raise
        raise UnseeError(
            f"it cannot be written as {container.upper()} ({error.strerror}); give -o with another"
            " extension, or --mute"
        ) from None
