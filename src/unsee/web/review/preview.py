"""A small copy of a clip that any browser plays, with the very frames that unsee filters.

A browser cannot play every codec, and may crop or trim the original otherwise than unsee does.
"""

from collections.abc import Iterable
from fractions import Fraction
from io import BytesIO

import av
import cv2
import numpy as np

from unsee.io.video.planes import Planes

_LONGEST = 1280
_RATE = 1000
"""Ticks in a second. The first frame is at 0."""


def of(frames: Iterable[Planes]) -> bytes:
    start, last = None, -1
    with av.open(made := BytesIO(), "w", "webm") as file:
        options = {"deadline": "realtime", "cpu-used": "8", "crf": "32", "b": "0", "g": "15"}
        track = file.add_stream("libvpx-vp9", 30, options)
        assert isinstance(track, av.VideoStream)
        track.time_base = track.codec_context.time_base = Fraction(1, _RATE)
        for frame in frames:
            rgb = frame.rgb()
            scale = min(_LONGEST / max(rgb.shape), 1)
            size = [max(round(side * scale / 2), 8) * 2 for side in rgb.shape[1::-1]]
            if start is None:
                start, (track.width, track.height) = frame.video.time, size
            shown = av.VideoFrame.from_ndarray(np.asarray(cv2.resize(rgb, size), np.uint8), "rgb24")
            shown.pts = last = max(round((frame.video.time - start) * _RATE), last + 1)
            shown.time_base = track.codec_context.time_base
            file.mux(track.encode(shown))
        file.mux(track.encode(None))
    return made.getvalue()
