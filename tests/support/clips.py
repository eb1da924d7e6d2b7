"""Small seeded clips, and what FFmpeg reads back from them."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
from pictures import background, code

INK = cv2.resize(code(), (116, 116), interpolation=cv2.INTER_NEAREST)
SIZE = (480, 320)


def scene(place, seed=0, blur=0, size=SIZE):
    """A frame with a code at this left and top, which may be out of view, and the code's mask."""
    picture = background(*size, seed=seed)
    if place is None:
        return picture, np.zeros(picture.shape[:2], bool)
    shift = np.float32([(1, 0, place[0] - 16), (0, 1, place[1] - 16)])
    label = np.pad(INK, 16, constant_values=255)
    layers = np.dstack([label, np.full_like(label, 255), np.pad(np.full_like(INK, 255), 16)])
    drawn = cv2.warpAffine(layers, shift, size)
    picture[drawn[..., 1] > 0] = drawn[drawn[..., 1] > 0][:, :1]
    return cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture, drawn[..., 2] > 0


def sliding(count=12, size=SIZE):
    return [scene((40 + 5 * number, 60 + number), size=size)[0] for number in range(count)]


def focusing():
    """Scenes in which a moving code comes out of a deep blur."""
    return [scene((100 + 2 * number, 80), blur=max(14 - number, 0)) for number in range(16)]


def write(
    path, frames, codec="libx264", format="yuv420p", times=None, sounds=(), prepare=None, **options
):
    """`times` are in thousandths. Sounds, given by their encoders, come before the video."""
    options = {"fflags": "+bitexact"} | options  # or Matroska has random names for its tracks
    with av.open(path, "w", container_options=options) as file:
        audio = [file.add_stream(name, 48000, layout="mono") for name in sounds]
        settings = {
            "libx264": {"x264-params": "cpu-independent=1:threads=1"},  # or it varies between runs
            "libx265": {"x265-params": "log-level=none", "preset": "ultrafast"},
            "libvpx-vp9": {"deadline": "realtime", "crf": "20"},
        }
        track = file.add_stream(codec, 25, settings.get(codec, {}))
        track.codec_context.height, track.codec_context.width = frames[0].shape[:2]
        track.codec_context.pix_fmt = format
        track.time_base = track.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(file, track)
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame = frame.reformat(
                format=format, dst_color_range=track.codec_context.color_range or 1
            )
            frame.pts, frame.time_base = times[number] if times else 40 * number, Fraction(1, 1000)
            for packet in track.encode(frame):
                packet.duration = 40
                file.mux(packet)
            for pitch, sound in enumerate(audio, 1):
                wave = np.sin((np.arange(1920) + 1920 * number) * pitch / 20, dtype=np.float32)
                samples = av.AudioFrame.from_ndarray(wave[None] / 2, "flt", "mono")
                samples.sample_rate, samples.pts = 48000, 1920 * number
                file.mux(sound.encode(samples))
        for packet in track.encode(None):
            packet.duration = 40
            file.mux(packet)
        for sound in audio:
            file.mux(sound.encode(None))
    return path


def decoded(path):
    with av.open(path) as file:
        return list(file.decode(video=0))


def stored(path):
    """Each frame's first byte and its time, in the file's order."""
    with av.open(path) as file:
        return [(p.pos, float(p.pts * p.time_base)) for p in file.demux(video=0) if p.size]


def length(path):
    """As the header has it. FFmpeg's figure for an MP4 depends on the order of decoding."""
    if b"mvhd" in (data := path.read_bytes()):
        unit, count = struct.unpack_from(">2I", data, data.index(b"mvhd") + 16)
        return Fraction(count, unit)
    with av.open(path) as file:
        return Fraction(file.duration, av.time_base)


def pictures(path):
    return [frame.to_ndarray(format="rgb24") for frame in decoded(path)]


def timeline(path):
    return [
        (f.pts * f.time_base, f.width, f.height, f.rotation, f.format.name, f.color_range == 2)
        for f in decoded(path)
    ]


def sound(path):
    """Each track's place among the streams, and its packets."""
    with av.open(path) as file:
        tracks = {stream.index: [] for stream in file.streams.audio}
        names = {stream.index: stream.codec_context.name for stream in file.streams.audio}
        for packet in file.demux():
            if packet.size and packet.stream.type == "audio":
                tracks[packet.stream.index].append((packet.pts * packet.time_base, bytes(packet)))
    for index, track in tracks.items():
        if names[index].startswith("pcm"):
            track[:] = [(track[0][0], b"".join(data for _, data in track))]  # PCM has no packets
    return tracks
