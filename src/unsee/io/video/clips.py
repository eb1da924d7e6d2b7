"""Hiding and scanning a whole clip. Decoding, tracking and encoding each have a thread."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO, TypeVar

import av

from unsee.core import networks
from unsee.core.errors import UnseeError
from unsee.core.keyframes import Given, Showing
from unsee.core.regions import Region
from unsee.core.threads import ahead, usable_cores
from unsee.detectors.memory import Memory, repeated
from unsee.io import groups
from unsee.io.video import containers, encoders, headers, reader, spherical, tags
from unsee.io.video.planes import Planes
from unsee.io.video.pyav import fraction
from unsee.io.video.reader import Reader
from unsee.io.video.summary import Summary
from unsee.io.video.tracks import Tracks
from unsee.io.video.writer import Writer
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.frames import size_of
from unsee.pipeline.tracking.linking import Linker
from unsee.pipeline.tracking.painter import Painter
from unsee.pipeline.tracking.stream import LOOK_AHEAD, tracked

_Item = TypeVar("_Item")
_READY = 16  # frames between tracker and encoder, which both work in bursts
_HELD_PIXELS, _LEAST_LOOK_AHEAD = 200_000_000, 12


@dataclass(frozen=True)
class Clip:
    file: BinaryIO
    container: str
    keeps_regions: bool
    on_progress: Callable[[float], None]
    """Gets the share that is done. It may raise, to end the work."""
    spared: frozenset[int] = field(default_factory=frozenset)
    """The tracks to leave visible."""


@contextmanager
def _opened(clip: Clip, *, with_sound: bool) -> Iterator[Reader]:
    header = headers.read(clip.file, clip.container)
    with reader.opened(clip.file, clip.container) as container:
        yield Reader(container, clip.file, header, with_sound=with_sound)


def _share(frame: Planes, source: Reader) -> float:
    return min(frame.video.time / source.duration, 1) if source.duration else 0


def unfiltered(clip: Clip) -> Iterator[Planes]:
    with _opened(clip, with_sound=False) as source:
        for frame in source.frames(None):
            clip.on_progress(_share(frame, source))
            yield frame


def _summary(clip: Clip, source: Reader) -> Summary:
    return Summary(source.layout.size, clip.keeps_regions, len(source.sounds), source.left_behind())


def _noted(
    clip: Clip, source: Reader, summary: Summary, frame: Planes, own: Sequence[Region]
) -> None:
    summary.add(frame.video.time, own)
    clip.on_progress(_share(frame, source))


def _found(
    frames: Iterator[Planes],
    source: Reader,
    redactor: Redactor,
    memory: Memory,
    tracks: Tracks | None,
    spared: Collection[int] = (),
) -> Iterator[tuple[Planes, list[Region]]]:
    fitting = _HELD_PIXELS // (source.layout.width * source.layout.height)
    look_ahead = min(max(fitting, _LEAST_LOOK_AHEAD), LOOK_AHEAD)
    writing = {n for kind in redactor.searches if kind.tracking.is_writing for n in kind.labels}
    linker = Linker(writing, spared) if tracks else None
    for frame, regions in tracked(frames, redactor, look_ahead, memory, linker):
        if tracks and linker:
            tracks.add(frame, linker.now)
        yield frame, regions


def _beside_encoder(pairs: Iterator[_Item]) -> Iterator[_Item]:
    networks.is_crowded.set(usable_cores() <= 2)
    yield from pairs


def spanned(frames: Iterator[Planes]) -> Iterator[tuple[Planes, Showing]]:
    """A frame is shown until the next, whatever duration it states."""
    for frame, later in pairwise(chain(frames, [None])):
        assert frame is not None
        time, own = frame.video.time, frame.video.duration * fraction(frame.video.time_base)
        yield frame, Showing(time, later.video.time - time if later else float(own), size_of(frame))


def _without(given: Given, spared: Collection[int], tracks: Tracks | None) -> Given:
    for one in given.lasting:
        if tracks and one.track:
            tracks.extend(one.track, one.keyframes[0][1].kind, one.start, one.end)
    return replace(given, lasting=tuple(one for one in given.lasting if one.track not in spared))


def _check_spared(spared: Collection[int], tracks: Tracks) -> None:
    if unknown := set(spared) - tracks.by_number.keys():
        raise UnseeError(
            f"it has no track {min(unknown)}; scan it with the same options to list its tracks"
        )


def scan(clip: Clip, redactor: Redactor, *, outlines: bool, thumbnails: bool) -> Summary:
    """The last two say what to keep of each track."""

    def scanned(memory: Memory) -> Summary:
        networks.is_crowded.set(False)
        with _opened(clip, with_sound=True) as source:
            summary = _summary(clip, source)
            summary.tracks = tracks = Tracks(outlines, thumbnails)
            with ahead(source.frames(None)) as frames:
                for frame, regions in _found(frames, source, redactor, memory, tracks):
                    _noted(clip, source, summary, frame, regions)
        return summary

    return repeated(scanned)


def _tag(
    clip: Clip,
    source: Reader,
    writer: Writer,
    container: str,
    wanted: Collection[str],
    said: Summary,
) -> None:
    has_room = containers.has_boxes(container) or containers.is_matroska(container)
    own = tags.kept(source.tags, wanted if has_room else ())
    sphere = spherical.read(clip.file, clip.container, source.track.index)
    writer.add_tags(own, sphere)
    said.kept = frozenset(tags.groups_of(own) | ({groups.PANORAMA} if sphere else set()))
    if groups.LOCATION in said.kept:
        del said.dropped["location tag"]


def add_streams(source: Reader, writer: Writer, container: str, quality: str) -> None:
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


def hide(
    clip: Clip,
    redactor: Redactor,
    saved: Callable[[tuple[int, int]], Given] | None,
    target: Path,
    *,
    container: str,
    quality: str,
    mute: bool,
    metadata: Collection[str] = (),
) -> Summary:
    """`saved` gives the regions for a clip of this size, in place of those found.

    `metadata` names the groups to keep.
    """

    def written(memory: Memory) -> Summary:
        with ExitStack() as stack:
            source = stack.enter_context(_opened(clip, with_sound=not mute))
            summary, painter = _summary(clip, source), Painter(redactor)
            writer = Writer(target, container, source.time_base, is_live=False)
            add_streams(source, stack.enter_context(closing(writer)), container, quality)
            _tag(clip, source, writer, container, metadata, summary)
            writer.start()
            summary.tracks = tracks = Tracks() if clip.spared else None
            frames = stack.enter_context(ahead(source.frames(writer)))
            pairs = (
                _without(saved(summary.size), clip.spared, tracks).by_frame(spanned(frames))
                if saved
                else _found(frames, source, redactor, memory, tracks, clip.spared)
            )
            for frame, regions in stack.enter_context(ahead(_beside_encoder(pairs), _READY)):
                _noted(clip, source, summary, frame, painter.cover(frame, regions, summary.frames))
                writer.write(frame)
            writer.finish()
        return summary

    try:
        summary = repeated(written)
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # the caller knows the output's name
            raise
        raise UnseeError(
            f"it cannot be written as {container.upper()} ({error.strerror}); give -o with another"
            " extension, or --mute"
        ) from None
    if summary.tracks:
        _check_spared(clip.spared, summary.tracks)
    return summary
