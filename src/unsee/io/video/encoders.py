"""Which encoder writes a clip, and with what settings."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from unsee.core.errors import UnseeError
from unsee.io.video.containers import QUALITIES
from unsee.io.video.planes import Layout

REPEATABLE_X264 = {"x264-params": "cpu-independent=1"}
"""With AVX-512, x264's look-ahead otherwise depends on what its memory held before."""

_X264, _X265, _VP9, _AV1 = "libx264", "libx265", "libvpx-vp9", "libsvtav1"
_SAME = {"hevc": _X265, "vp9": _VP9, "av1": _AV1}
_FITS = {"webm": (_VP9, _AV1), "mov": (_X264, _X265), "mpegts": (_X264, _X265), "avi": (_X264,)}
_LEVELS = {  # a speed and a rate factor for each of QUALITIES
    _X264: (("veryfast", 26), ("faster", 20), ("medium", 16), ("faster", 0)),
    _X265: (("ultrafast", 28), ("superfast", 22), ("fast", 17), ("superfast", 0)),
    _VP9: (("8", 38), ("6", 28), ("3", 20), ("6", 0)),
    _AV1: (("11", 40), ("10", 30), ("7", 20), ("10", 0)),
}


@dataclass(frozen=True)
class Encoder:
    name: str
    format: str
    options: dict[str, str]


@contextmanager
def at_same_priority() -> Iterator[None]:
    """Under root, SVT-AV1 gives the thread that opens it real-time priority, for good."""
    if sys.platform != "linux":
        yield
        return
    policy, parameters = os.sched_getscheduler(0), os.sched_getparam(0)
    try:
        yield
    finally:
        if os.sched_getscheduler(0) != policy:
            os.sched_setscheduler(0, policy, parameters)


def _chroma(name: str, layout: Layout) -> str | None:
    """How this encoder would store the clip's colour. None if it cannot keep the clip."""
    shorter = min(layout.width, layout.height)
    if name == _AV1:
        return "420" if layout.chroma == "420" and shorter >= 64 else None
    if name == _VP9:
        return layout.chroma if layout.bits == 8 else None
    if name == _X265 and shorter < 16:
        return None
    return "444" if layout.is_odd else layout.chroma


def _options(name: str, quality: str) -> dict[str, str]:
    (speed, factor), exact = _LEVELS[name][QUALITIES.index(quality)], int(quality == "lossless")
    if name == _VP9:
        deadline = "good" if quality == "high" else "realtime"
        own = {"cpu-used": speed, "deadline": deadline, "row-mt": "1", "lossless": str(exact)}
        return own | {"crf": str(factor), "b": "0"}
    if name == _AV1:
        os.environ.setdefault("SVT_LOG", "0")  # it prints its settings otherwise
        return {"preset": speed, "svtav1-params": "lossless=1" if exact else f"crf={factor}"}
    if name == _X265:
        parameters = f"log-level=none:info=0:lossless={exact}"
        return {"preset": speed, "crf": str(factor), "x265-params": parameters}
    return {"preset": speed, "qp" if exact else "crf": str(factor)} | REPEATABLE_X264


def chosen(codec: str, container: str, layout: Layout, quality: str) -> Encoder:
    """The clip's own codec if the container takes it, and else the most widely played."""
    fits = _FITS.get(container, (_X264, _X265, _VP9, _AV1))
    for name in sorted(fits, key=lambda name: name != _SAME.get(codec)):
        if chroma := _chroma(name, layout):
            in_order = {"bf": "0"} if container == "avi" else {}  # it has no times to sort by
            return Encoder(name, layout.format(chroma), _options(name, quality) | in_order)
    raise UnseeError(f"its {layout.format(layout.chroma)} cannot be kept in WebM; write an .mkv")


def for_live(container: str, layout: Layout) -> Encoder:
    """Cheap, since it shares the cores with a filter that must keep up. It holds no frame back."""
    if container == "webm":
        encoder = chosen("vp9", container, layout, "low")
        return replace(encoder, options=encoder.options | {"lag-in-frames": "0"})
    options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "22", "g": "60"}
    return Encoder(_X264, layout.format(), options)


def for_sound(codec: str, container: str) -> str:
    """Lossless sound stays so."""
    if codec in ("opus", "vorbis") or container == "webm":
        return "libopus"
    return codec if codec in ("flac", "alac") or codec.startswith("pcm_") else "aac"
