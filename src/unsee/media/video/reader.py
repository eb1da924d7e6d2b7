"""A clip's frames and sound, read to the end or refused with the time at which it fails."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from unsee.errors import NotAPictureError, UnseeError
from unsee.media.video import containers
from unsee.media.video.planes import Layout, Planes, check_size
from unsee.media.video.pyav import Packet, fraction, open_input

_MOST_REORDERED = 16  # frames, in H.264 and HEVC


def picture_track(container: InputContainer) -> av.VideoStream:
    tracks = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not tracks:
        raise NotAPictureError("it has no video track")
    track = max(tracks, key=lambda stream: bool(stream.disposition & Disposition.default))
    if track.codec_context is None:
        raise UnseeError("its video is in a codec that is not supported")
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
        demuxer = "matroska" if containers.is_matroska(kind) else "mov"
        container = open_input(file, demuxer)
    except av.FFmpegError:
        raise _damaged(0, "its header or its index cannot be read") from None
    entries = (entry for stream in container.streams for entry in stream.index_entries)
    if broken is None and any(entry.pos + entry.size > length for entry in entries):
        broken = length
    if broken is not None:
        with container:
            seconds = _time_of(broken, container, picture_track(container))
        raise _damaged(seconds, "the file breaks off there")
    return container


class Reader:
    def __init__(self, container: InputContainer, *, with_sound: bool) -> None:
        self._container, self.track = container, picture_track(container)
        # Without this, the decoder paints over damage. One thread reports it at the right frame.
        self.track.codec_context.options = {"err_detect": "crccheck+explode"}
        self.track.codec_context.thread_type = "SLICE"
        self.time_base = fraction(self.track.time_base) or Fraction(1, 1000)
        self.sounds = [s for s in container.streams.audio if with_sound and s.codec_context]
        self.duration = (container.duration or 0) / av.time_base
        self._end, self._items, self._early = 0.0, self._read(), []
        for item in self._items:
            self._early.append(item)
            if isinstance(item, av.VideoFrame):
                self.layout = Layout.of(item)
                return
        raise _damaged(0, "it has no frame")

    def _read(self) -> "Iterator[av.VideoFrame | Packet]":
        last = None
        try:
            for packet in self._container.demux([self.track, *self.sounds]):
                if packet.is_corrupt:
                    raise _damaged(self._end, "part of the data is missing")
                if packet.stream.index != self.track.index:
                    yield from [packet] * bool(packet.size)
                    continue
                for frame in self.track.codec_context.decode(packet):
                    if frame.is_corrupt:
                        raise _damaged(self._end, "a frame does not decode whole")
                    time = frame.pts or 0  # no container takes two frames at one time
                    frame.pts = last = time if last is None else max(time, last + 1)
                    self._end = float((last + frame.duration) * self.time_base)
                    yield frame
        except av.FFmpegError as error:
            raise _damaged(self._end, error.strerror or "a frame does not decode") from None

    def frames(self, on_sound: Callable[[Packet], None]) -> Iterator[Planes]:
        early, self._early = self._early, []
        for item in chain(early, self._items):
            if isinstance(item, av.VideoFrame):
                planes = Planes.of(item, self.layout)
                planes.video.pts, planes.video.duration = item.pts, item.duration
                planes.video.time_base = self.time_base
                yield planes
            else:
                on_sound(item)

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
        return +left
