"""A clip's frames and sound, read to the end or refused with the time at which it fails."""

import math
import os
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain, compress, pairwise, repeat
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from unsee.core.errors import NotAPictureError, UnseeError
from unsee.io.video import containers
from unsee.io.video.decoder import Decoder, Shown
from unsee.io.video.headers import EXPORT_AGAIN, Header
from unsee.io.video.planes import Planes, check_size
from unsee.io.video.pyav import Packet, fraction, open_input
from unsee.io.video.sound import Sound
from unsee.io.video.writer import Writer

_MOST_REORDERED = 16  # frames, in H.264 and HEVC


def _enabled(container: InputContainer, header: Header, kind: str) -> list[Any]:
    tracks = [s for s in container.streams if s.type == kind]
    tracks = [s for s in tracks if not s.disposition & Disposition.attached_pic]
    enabled = header.enabled.get(kind, [])
    if not all(enabled) and len(enabled) != len(tracks):
        raise UnseeError(f"it has a disabled track that cannot be told apart; {EXPORT_AGAIN}")
    return list(compress(tracks, chain(enabled, repeat(True))))


def picture_track(container: InputContainer, header: Header) -> av.VideoStream:
    tracks: list[av.VideoStream] = _enabled(container, header, "video")
    if not tracks and header.enabled.get("video"):
        raise UnseeError(f"its video track is disabled; {EXPORT_AGAIN}")
    if not tracks:
        raise NotAPictureError("it has no video track")
    track = max(tracks, key=lambda stream: bool(stream.disposition & Disposition.default))
    if track.codec_context is None:
        raise UnseeError("its video is in a codec that is not supported; export it as H.264")
    check_size(track.codec_context.width, track.codec_context.height)
    return track


def _damaged(seconds: float, cause: str) -> UnseeError:
    return UnseeError(f"it is damaged or cut short at {containers.clock(seconds)} ({cause})")


def _time_of(byte: int, container: InputContainer, track: av.VideoStream) -> float:
    """When the first frame from this byte on is due. Later ones may be stored before it."""
    last = deque[Packet](maxlen=_MOST_REORDERED + 1)
    with suppress(av.FFmpegError):
        for packet in container.demux(track):
            if not packet.size or packet.is_corrupt or (packet.pos or 0) + packet.size > byte:
                break
            last.append(packet)
    while last and bytes(last[-1]).endswith(bytes(8)):  # zeros that broke the file began earlier
        last.pop()
    frames = sorted((packet.pts or 0, packet.duration or 0) for packet in last)
    end = frames[0][0] if frames else 0
    for start, duration in frames:
        is_settled = start <= (last[-1].dts or 0)  # no frame is shown before it is decoded
        if is_settled or start <= end + duration / 2:
            end = start + duration
    return float(end * fraction(track.time_base))


def opened(file: BinaryIO, kind: str) -> InputContainer:
    length = file.seek(0, os.SEEK_END)
    broken = containers.first_break(file, kind)
    try:
        container = open_input(file, containers.demuxer(kind))
    except av.FFmpegError:
        raise _damaged(0, "its header or its index cannot be read") from None
    entries = (entry for stream in container.streams for entry in stream.index_entries)
    if broken is None and any(entry.pos + entry.size > length for entry in entries):
        broken = length
    if broken is not None:
        with container:
            seconds = _time_of(broken, container, picture_track(container, Header()))
        raise _damaged(seconds, "the file breaks off there")
    return container


def shown_between(track: av.VideoStream, header: Header) -> tuple[float, float]:
    """In the track's ticks. FFmpeg follows an edit list, except in a clip of fragments."""
    edits = header.edits.get(track.id, [])
    played = [edit for edit in edits if edit.start is not None]
    pauses = any(a.start is not None and b.start is None for a, b in pairwise(edits))
    if (
        not all(edit.is_at_pace for edit in edits)
        or (edits and not played)
        or (header.is_fragmented and len(played) > 1)
        or pauses  # before 9.1, FFmpeg fills a pause with the track's first frames
    ):
        raise UnseeError(f"its edit list cannot be followed; {EXPORT_AGAIN}")
    if not (header.is_fragmented and played):
        return -math.inf, math.inf
    start = sum(edit.length or 0 for edit in edits[: edits.index(played[0])])
    tick = fraction(track.time_base)
    return math.floor(start / tick), float((start + (played[0].length or math.inf)) / tick)


class Reader:
    def __init__(
        self, container: InputContainer, file: BinaryIO, header: Header, *, with_sound: bool
    ) -> None:
        self._container, self.track = container, picture_track(container, header)
        # Without this, the decoder paints over damage.
        self.track.codec_context.options = {"err_detect": "crccheck+explode"}
        self._decoder, self._between = Decoder(self.track), shown_between(self.track, header)
        self.time_base = fraction(self.track.time_base) or Fraction(1, 1000)
        self.sounds: list[av.AudioStream] = [
            s for s in _enabled(container, header, "audio") if with_sound and s.codec_context
        ]
        self.duration, self._end = (container.duration or 0) / av.time_base, 0.0
        # MPEG-TS has a broadcast's clock, and players count from its first reading.
        is_broadcast = container.format.name == "mpegts"
        self._start = Fraction(is_broadcast * (container.start_time or 0), av.time_base)
        with self._naming_damage():
            sounds = (Sound(s, file, header.edits.get(s.id, [])) for s in self.sounds)
            self.trimmed = {sound.track.index: sound for sound in sounds if sound.is_trimmed()}
        self._items, self._early = self._read(), []
        for item in self._items:
            self._early.append(item)
            if isinstance(item, Shown):
                self.layout = item.layout
                return
        raise _damaged(0, "it has no frame")

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise _damaged(self._end, error.strerror or "a frame does not decode") from None

    def _read(self) -> "Iterator[Shown | Packet]":
        last, copied = None, [s for s in self.sounds if s.index not in self.trimmed]
        # AVI stores no times. Its frames are shown at the pace at which they are stored.
        is_avi, due = self._container.format.name == "avi", deque[int | None]()
        with self._naming_damage():
            for packet in self._container.demux([self.track, *copied]):
                if packet.is_corrupt:
                    raise _damaged(self._end, "part of the data is missing")
                if self._start and packet.pts is not None:
                    ticks = round(self._start / fraction(packet.time_base))
                    packet.pts, packet.dts = packet.pts - ticks, (packet.dts or packet.pts) - ticks
                if packet.stream.index != self.track.index:
                    yield from [packet] * bool(packet.size)
                    continue
                if is_avi and packet.size:
                    due.append(packet.dts)
                for shown in self._decoder.decode(packet):
                    frame = shown.stored
                    frame.pts = due.popleft() if due else frame.pts
                    if frame.is_corrupt:
                        raise _damaged(self._end, "a frame does not decode whole")
                    if self._between[0] <= (time := frame.pts or 0) < self._between[1]:
                        # No container takes two frames at one time.
                        frame.pts = last = time if last is None else max(time, last + 1)
                        self._end = float((last + frame.duration) * self.time_base)
                        yield shown

    def frames(self, writer: Writer | None) -> Iterator[Planes]:
        """The sound goes to the writer meanwhile."""
        early, self._early = self._early, []
        trimmed = {index: sound.frames() for index, sound in self.trimmed.items()}
        reached = dict.fromkeys(trimmed, -math.inf)

        def pass_sound(until: float) -> None:
            for index, frames in trimmed.items():
                while writer and reached[index] < until:
                    with self._naming_damage():
                        frame = next(frames, None)
                    writer.encode(index, frame)
                    reached[index] = frame.time or 0 if frame else math.inf

        for item in chain(early, self._items):
            if isinstance(item, Shown):
                pass_sound(self._end)
                planes = Planes.of(item.picture, self.layout)
                planes.video.pts, planes.video.duration = item.stored.pts, item.stored.duration
                planes.video.time_base = self.time_base
                yield planes
            elif writer:
                writer.copy(item)
        pass_sound(math.inf)

    @property
    def tags(self) -> dict[str, str]:
        return self.track.metadata | self._container.metadata

    def left_behind(self) -> Counter[str]:
        """What the file has beside this video and these sounds."""
        nouns = {"video": "further video track", "audio": "sound track", "attachment": "attachment"}
        kept, left = {stream.index for stream in (self.track, *self.sounds)}, Counter[str]()
        for stream in self._container.streams:
            if stream.disposition & Disposition.attached_pic:
                left["cover picture"] += 1
            elif stream.type == "audio" and stream.codec_context is None:
                left["unknown sound track"] += 1
            elif stream.index not in kept:
                left[nouns.get(stream.type, f"{stream.type} track")] += 1
        tags = chain(self._container.metadata, *(one.metadata for one in self._container.streams))
        left["chapter"] = len(self._container.chapters())
        left["location tag"] = int(any("location" in tag.lower() for tag in tags))
        left["transparency layer"] = int(self._decoder.has_alpha)
        left["cropped border"] = int(self._decoder.is_cropped)
        left["trimmed sound passage"] = len(self.trimmed)
        return +left
