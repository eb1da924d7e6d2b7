"""Sound that a clip holds but does not play, and the sound without it.

Packets overlap their neighbours, so none can be cut out cleanly. A trimmed track is decoded.
"""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.io.video import pyav
from unsee.io.video.headers import Edit
from unsee.io.video.pyav import fraction

_PRIMING = {  # the samples that the usual encoders put before the sound
    "aac": (1024, 1600, 2048, 2112, 2624, 5058, 5186, 7106),
    "ac3": (256,),
    "eac3": (256,),
    "mp2": (481,),
    "mp3": (528, 576, 1105, 2257),
    "opus": (120, 312, 356, 3840),
    "vorbis": (128, 256, 512, 1024),
}
_ROUNDING = Fraction(1, 600)  # seconds: the coarsest unit in which containers give times
_PRE_ROLL = Fraction(1, 2)  # seconds that a decoder gets to settle after a seek
_SILENT_SAMPLES = 4096  # in one frame


class _Cursor(io.RawIOBase):
    """Reads a file without moving it, since another demuxer is at work there."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._place = file, 0

    @contextmanager
    def _here(self) -> Iterator[BinaryIO]:
        theirs = self._file.tell()
        self._file.seek(self._place)
        try:
            yield self._file
        finally:
            self._place = self._file.tell()
            self._file.seek(theirs)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        with self._here() as file:
            return file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self._here() as file:
            return file.seek(offset, whence)


def _skips(packet: pyav.Packet) -> tuple[int, int]:
    """The samples that are not played, at its start and at its end."""
    data = (
        bytes(packet.get_sidedata("skip_samples")) if packet.has_sidedata("skip_samples") else b""
    )
    return int.from_bytes(data[:4], "little"), int.from_bytes(data[4:8], "little")


@dataclass(frozen=True)
class Sound:
    track: av.AudioStream
    file: BinaryIO
    edits: Sequence[Edit]

    @contextmanager
    def _stored(self) -> Iterator[tuple[InputContainer, av.AudioStream]]:
        """All of the track, in its own time."""
        demuxer = self.track.container.format.name.partition(",")[0]
        options = {"ignore_editlist": "1"} if demuxer == "mov" else {}
        with pyav.open_input(_Cursor(self.file), demuxer, container_options=options) as container:
            for stream in container.streams:
                stream.discard = (
                    Discard.default if stream.index == self.track.index else Discard.all
                )
            yield container, next(s for s in container.streams.audio if s.index == self.track.index)

    def is_trimmed(self) -> bool:
        """Whether more goes unplayed than an encoder's priming and the padding of a last packet."""
        codec, tick = self.track.codec_context, fraction(self.track.time_base)
        name, sample = codec.codec.canonical_name, Fraction(1, codec.sample_rate or 1)
        played = [edit for edit in self.edits if edit.start is not None]
        if len(played) != bool(self.edits) or not all(edit.is_at_pace for edit in played):
            return True
        first, end, longest, priming, padding = None, 0, 0, 0, 0
        with self._stored() as (container, track):
            for packet in (packet for packet in container.demux(track) if packet.size):
                before, after = _skips(packet)
                if padding or (before and first is not None):
                    return True
                if first is None:
                    first, priming = packet.pts or 0, before
                end, padding = (packet.pts or 0) + (packet.duration or 0), after
                longest = max(longest, packet.duration or 0)
        leads, tail = [priming * sample], padding * sample
        if name == "opus":
            leads.append(int.from_bytes((codec.extradata or b"")[10:12], "little") * sample)
        for edit in played:
            start = edit.start or Fraction(0)
            leads.append(max(start - (first or 0) * tick, Fraction(0)))
            if edit.length is not None:
                tail = max(tail, end * tick - start - edit.length)
        usual = [count * sample for count in (0, *_PRIMING.get(name, ()))]
        is_priming = all(min(abs(lead - one) for one in usual) <= _ROUNDING for lead in leads)
        return not is_priming or tail > _ROUNDING + longest * tick * (name in _PRIMING)

    def _decoded(self, start: Fraction | None) -> Iterator[tuple[int, Array]]:
        """From before `start`: the number of a first sample, and samples × channels."""
        rate, channels = self.track.codec_context.sample_rate, self.track.codec_context.channels
        with self._stored() as (container, track):
            tick, packed, due = fraction(track.time_base), av.AudioResampler("dbl"), None
            if start and start > _PRE_ROLL:
                container.seek(int((start - _PRE_ROLL) / tick), stream=track)
            for packet in container.demux(track):
                for frame in track.decode(packet):
                    if (frame.sample_rate, frame.layout.nb_channels) != (rate, channels):
                        raise UnseeError("its sound is trimmed and changes format; give --mute")
                    stated = round((frame.pts or 0) * tick * rate)
                    if due is None or abs(stated - due) > 2 * tick * rate:
                        due = stated
                    for own in packed.resample(frame):
                        yield due, own.to_ndarray().reshape(-1, channels)
                        due += own.samples

    def _played(self) -> Iterator[tuple[int, Array]]:
        """The same in the clip's time, for what the edits choose."""
        rate, clock = self.track.codec_context.sample_rate, Fraction(0)
        for edit in self.edits or [Edit(Fraction(0), None)]:
            if not edit.is_at_pace:
                raise UnseeError("its edit list changes the speed of its sound; give --mute")
            if edit.start is not None:
                start = round(edit.start * rate)
                end = math.inf if edit.length is None else start + round(edit.length * rate)
                for first, samples in self._decoded(edit.start):
                    if first >= end:
                        break
                    kept = samples[max(start - first, 0) : int(min(end - first, len(samples)))]
                    yield round(clock * rate) + max(first - start, 0), kept
            clock += edit.length or 0

    def frames(self) -> Iterator[av.AudioFrame]:
        """What is played, with silence in its pauses."""
        codec, due = self.track.codec_context, None
        is_named = all(channel.name != "NONE" for channel in codec.layout.channels)
        layout = codec.layout.name if is_named else f"{codec.channels}c"

        def frame(samples: Array, first: int) -> av.AudioFrame:
            made = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "dbl", layout)
            made.pts, made.sample_rate = first, codec.sample_rate
            made.time_base = Fraction(1, codec.sample_rate)
            return made

        for first, samples in self._played():
            due = first if due is None else due
            while due < first:
                count = min(first - due, _SILENT_SAMPLES)
                yield frame(np.zeros((count, codec.channels)), due)
                due += count
            if len(samples := samples[due - first :]):
                yield frame(samples, due)
                due += len(samples)
