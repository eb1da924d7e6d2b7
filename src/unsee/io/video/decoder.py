"""A track's frames as a player shows them: cropped, and over black where they are transparent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import av
import cv2
import numpy as np
from av.codec.context import Flags
from av.filter import Graph

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.io.video import pyav
from unsee.io.video.planes import Layout, check_size, converted, samples_of

_WITH_ALPHA_BESIDE = ("vp8", "vp9", "av1")
_ALPHA = (1).to_bytes(8)  # Matroska's BlockAddID
_HEVC_ALPHA = b"\x4e\x01\xa5"  # how the message starts that announces an alpha layer


def _has_alpha(frame: av.VideoFrame) -> bool:
    if frame.format.has_palette:
        return bool((np.frombuffer(bytes(frame.planes[1]), np.uint32) >> 24 < 255).any())
    return any(component.is_alpha for component in frame.format.components)


def _opacity(frame: av.VideoFrame, plane: int) -> Array:
    bits = frame.format.components[plane].bits
    return samples_of(frame, bits)[plane] * np.float32(1 / (2**bits - 1))


def _over_black(frame: av.VideoFrame, alpha: av.VideoFrame | None) -> av.VideoFrame:
    """Colour is weighted before any scaling, which would spread it into what is visible."""
    layout = Layout.of(frame)
    if not frame.format.name.startswith("yuv"):
        layout = replace(layout, chroma="444")
    format = layout.format(layout.chroma)
    frame = converted(frame, layout, format if alpha else format.replace("yuv", "yuva"))
    opacity = _opacity(alpha, 0) if alpha else _opacity(frame, 3)
    if opacity.shape != (frame.height, frame.width):
        raise UnseeError("its transparency is not of the picture's size; export it without that")
    flat = av.VideoFrame(frame.width, frame.height, format)
    layout.tag(flat)
    planes = samples_of(flat, layout.bits), samples_of(frame, layout.bits), layout.black
    for own, given, black in zip(*planes, strict=False):
        odd = [(0, -side % part) for side, part in zip(opacity.shape, own.shape, strict=True)]
        weight = cv2.resize(np.pad(opacity, odd), own.shape[::-1], interpolation=cv2.INTER_AREA)
        own[:] = np.rint((given - np.float32(black)) * weight + black)
    return flat


@dataclass(frozen=True)
class Shown:
    picture: av.VideoFrame
    stored: av.VideoFrame
    """For its time and its marks."""

    @property
    def layout(self) -> Layout:
        return replace(Layout.of(self.stored), width=self.picture.width, height=self.picture.height)


class Decoder:
    def __init__(self, track: av.VideoStream) -> None:
        self._codec, self._crop = track.codec_context, pyav.crop(track)
        self._codec.thread_type = "SLICE"  # threads by frame hold frames back, and damage with them
        self._codec.flags |= Flags.unaligned  # or it crops less at the left than the stream says
        self._alpha_codec: av.VideoCodecContext | None = None
        self._alphas: dict[int | None, av.VideoFrame] = {}
        self.has_alpha, self.is_cropped = False, any(self._crop)
        if self._codec.name == "hevc" and _HEVC_ALPHA in (self._codec.extradata or b""):
            format = self._codec.format
            if not (format and format.name.startswith("yuva")):
                raise UnseeError(
                    f"PyAV {av.__version__} cannot decode its HEVC with transparency; export it as"
                    " ProRes 4444, or try the newest Python and PyAV"
                )

    def _decode_alpha(self, packet: pyav.Packet) -> None:
        """WebM keeps it as a second video beside the packets, which FFmpeg's decoders pass over."""
        if self._codec.codec.canonical_name not in _WITH_ALPHA_BESIDE:
            return
        for side in packet.iter_sidedata():
            if side.data_type == "matroska_block_additional" and bytes(side).startswith(_ALPHA):
                if self._alpha_codec is None:
                    codec = av.CodecContext.create(self._codec.name, "r")
                    assert isinstance(codec, av.VideoCodecContext)
                    self._alpha_codec, codec.thread_count = codec, 1  # so that none is held back
                for alpha in self._alpha_codec.decode(av.Packet(bytes(side)[len(_ALPHA) :])):
                    self._alphas[packet.pts] = alpha

    def _cropped(self, frame: av.VideoFrame) -> av.VideoFrame:
        left, right, top, bottom = self._crop
        width, height = frame.width - left - right, frame.height - top - bottom
        if min(width, height) <= 0:
            raise UnseeError("its crop leaves nothing of the picture; correct the crop")
        graph = Graph()
        graph.link_nodes(
            graph.add_buffer(
                width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
            ),
            graph.add("crop", f"{width}:{height}:{left}:{top}:exact=1"),
            graph.add("buffersink"),
        ).configure()
        graph.push(frame)
        cropped = graph.pull()
        assert isinstance(cropped, av.VideoFrame)
        return cropped

    def decode(self, packet: pyav.Packet) -> Iterator[Shown]:
        self._decode_alpha(packet)
        for frame in self._codec.decode(packet):
            check_size(frame.width, frame.height)
            shown, alpha = frame, self._alphas.pop(frame.pts, None)
            if alpha or _has_alpha(frame):
                self.has_alpha, shown = True, _over_black(frame, alpha)
            yield Shown(self._cropped(shown) if self.is_cropped else shown, frame)
