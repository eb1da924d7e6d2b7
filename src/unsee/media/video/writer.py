"""A new clip, from safe frames and another clip's sound packets. Nothing else is carried over."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from threading import Lock

import av
from av.stream import Disposition

from unsee.errors import UnseeError
from unsee.media.video import containers
from unsee.media.video.encoders import Encoder
from unsee.media.video.planes import Layout, Planes
from unsee.media.video.pyav import Packet


class Writer:
    """One thread may write frames while another copies sound."""

    def __init__(self, path: Path, container: str, time_base: Fraction, *, is_live: bool) -> None:
        # Bit-exact leaves out random track names, so that one input always gives one file.
        options = {"fflags": "+bitexact", "avoid_negative_ts": "disabled"}
        if not containers.is_matroska(container):
            options |= {
                # In fragments until it is closed, so that even a kill leaves a playable file.
                "movflags": "frag_keyframe+hybrid_fragmented" if is_live else "faststart",
                "video_track_timescale": str(time_base.denominator),
            }
        self._file = av.open(f"file:{path}", "w", container, container_options=options)
        self._container, self._time_base, self._lock = container, time_base, Lock()
        self._sounds: dict[int, av.AudioStream] = {}
        self._durations: dict[int | None, int] = {}

    def add_video(
        self, encoder: Encoder, layout: Layout, rate: Fraction, aspect: Fraction | None = None
    ) -> None:
        track = self._file.add_stream(encoder.name, rate, encoder.options)
        assert isinstance(track, av.VideoStream)
        self._track, codec = track, track.codec_context
        codec.width, codec.height, codec.pix_fmt = layout.width, layout.height, encoder.format
        codec.time_base = track.time_base = self._time_base
        codec.color_range, codec.colorspace = layout.range, layout.space
        codec.color_primaries, codec.color_trc = layout.primaries, layout.transfer
        codec.thread_type = "AUTO"
        if aspect:
            codec.sample_aspect_ratio = aspect
        if layout.display:
            track.set_display_matrix(layout.display)
        if encoder.name == "libx265" and not containers.is_matroska(self._container):
            codec.codec_tag = "hvc1"  # Apple's players open no other

    def _unfit(self) -> UnseeError:
        container = self._container.upper()
        return UnseeError(
            f"its sound cannot be copied into {container}; write an .mkv, or give --mute"
        )

    def add_sound(self, source: av.AudioStream) -> None:
        try:
            track = self._file.add_stream_from_template(source, opaque=True)
        except ValueError:
            raise self._unfit() from None
        track.time_base, track.disposition = (
            source.time_base,
            source.disposition & Disposition.default,
        )
        if re.fullmatch("[a-z]{3}", source.language or ""):
            track.metadata["language"] = source.language or ""
        self._sounds[source.index] = track

    def start(self) -> None:
        if not containers.is_matroska(self._container):
            # A track's start is stored in the film's own unit, which must hold each exactly.
            bases = [self._time_base, *(track.time_base for track in self._sounds.values())]
            unit = math.lcm(*(base.denominator for base in bases if base))
            exact = unit if unit < 2**31 else self._time_base.denominator
            self._file.container_options["movie_timescale"] = str(exact)
        try:
            self._file.start_encoding()
        except av.FFmpegError as error:
            if isinstance(error, OSError) or not self._sounds:
                raise
            raise self._unfit() from None

    def _mux(self, packets: Sequence[Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, 0)
        with self._lock:
            self._file.mux(packets)

    def write(self, frame: Planes) -> None:
        self._durations[frame.video.pts] = frame.video.duration
        self._mux(self._track.encode(frame.video))

    def copy(self, packet: Packet) -> None:
        packet.stream = self._sounds[packet.stream.index]
        with self._lock:
            self._file.mux(packet)

    def finish(self) -> None:
        self._mux(self._track.encode(None))

    def close(self) -> None:
        self._file.close()
