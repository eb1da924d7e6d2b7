"""A new clip, from safe frames and another clip's sound. Nothing else is carried over."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from threading import Lock

import av
from av.stream import Disposition

from unsee.core.errors import UnseeError
from unsee.io.video import containers, encoders, spherical
from unsee.io.video.encoders import Encoder
from unsee.io.video.planes import Layout, Planes
from unsee.io.video.pyav import Packet
from unsee.io.video.spherical import Sphere

_SOUND_BITS = 96_000  # a second, for each channel of lossy sound that is encoded again


class Writer:
    """One thread may write frames while another copies sound."""

    def __init__(self, path: Path, container: str, time_base: Fraction, *, is_live: bool) -> None:
        # Bit-exact leaves out random track names, so that one input always gives one file.
        options = {"fflags": "+bitexact", "avoid_negative_ts": "disabled"}
        if container == "mpegts":  # its clock cannot run before zero
            options["avoid_negative_ts"] = "make_non_negative"
        elif containers.has_boxes(container):
            options |= {
                "movflags": "frag_every_frame+hybrid_fragmented" if is_live else "faststart",
                "video_track_timescale": str(time_base.denominator),
            }
        elif is_live:
            options["cluster_time_limit"] = "0"
        if is_live:  # each frame is in the file once the next is written, so a kill loses no more
            options["flush_packets"] = "1"
        self._file = av.open(f"file:{path}", "w", container, container_options=options)
        self._container, self._time_base, self._lock = container, time_base, Lock()
        self._sounds: dict[int, av.AudioStream] = {}
        self._durations: dict[int | None, int] = {}
        self._last, self._is_live, self._path = 0, is_live, path
        self._sphere: Sphere | None = None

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
        codec.thread_type = "SLICE" if self._is_live else "AUTO"  # threads by frame hold some back
        if aspect:
            codec.sample_aspect_ratio = aspect
        if layout.display:
            track.set_display_matrix(layout.display)
        if encoder.name == "libx265" and containers.has_boxes(self._container):
            codec.codec_tag = "hvc1"  # Apple's players open no other

    def add_tags(self, tags: dict[str, str], sphere: Sphere | None) -> None:
        """After the video."""
        self._file.metadata.update(tags)
        if self._container == "mp4" and tags.keys() & {"make", "model"}:  # it has no box for these
            self._file.container_options["movflags"] += "+use_metadata_tags"
        if sphere:
            self._sphere, self._track.metadata["title"] = sphere, spherical.ROOM
            if containers.is_matroska(self._container):
                self._file.container_options["write_crc32"] = "0"

    def _unfit(self) -> UnseeError:
        container = self._container.upper()
        return UnseeError(
            f"its sound cannot be copied into {container}; write an .mkv, or give --mute"
        )

    def _sound_encoder(self, source: av.AudioCodecContext) -> av.AudioStream:
        codec = av.Codec(encoders.for_sound(source.codec.canonical_name, self._container), "w")
        rate = source.sample_rate
        rate = rate if rate in (codec.audio_rates or [rate]) else 48_000
        track = self._file.add_stream(codec.name, rate)
        assert isinstance(track, av.AudioStream)
        own, formats = track.codec_context, [format.name for format in codec.audio_formats or []]
        own.format = source.format.name if source.format.name in formats else formats[-1]
        own.layout, own.bit_rate = f"{source.channels}c", _SOUND_BITS * source.channels
        own.time_base = track.time_base = Fraction(1, rate)
        return track

    def add_sound(self, source: av.AudioStream, *, is_copied: bool) -> None:
        try:
            if is_copied:
                track = self._file.add_stream_from_template(source, opaque=True)
                track.time_base = source.time_base
            else:
                track = self._sound_encoder(source.codec_context)
        except ValueError:
            raise self._unfit() from None
        track.disposition = source.disposition & Disposition.default
        if re.fullmatch("[a-z]{3}", source.language or ""):
            track.metadata["language"] = source.language or ""
        self._sounds[source.index] = track

    def start(self) -> None:
        if containers.has_boxes(self._container):
            # A track's start is stored in the film's own unit, which must hold each exactly.
            bases = [self._time_base, *(track.time_base for track in self._sounds.values())]
            unit = math.lcm(*(base.denominator for base in bases if base))
            exact = unit if unit < 2**31 else self._time_base.denominator
            self._file.container_options["movie_timescale"] = str(exact)
        try:
            with encoders.at_same_priority():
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
        # Of reordered frames, FFmpeg 8 gives the steps of decoding as their durations.
        time = frame.video.pts or 0
        if self._last in self._durations:
            self._durations[self._last] = time - self._last
        self._last, self._durations[time] = time, frame.video.duration
        self._mux(self._track.encode(frame.video))

    def copy(self, packet: Packet) -> None:
        packet.stream = self._sounds[packet.stream.index]
        with self._lock:
            self._file.mux(packet)

    def encode(self, index: int, frame: av.AudioFrame | None) -> None:
        """For the sound track that had this index. None ends it."""
        packets = self._sounds[index].encode(frame)
        with self._lock:
            self._file.mux(packets)

    def finish(self) -> None:
        self._mux(self._track.encode(None))
        if self._sphere:
            self.close()
            spherical.write(self._path, self._container, self._sphere)

    def close(self) -> None:
        self._file.close()
