"""What differs between PyAV 18, the last for Python 3.11, and later versions."""

import re
import struct
from fractions import Fraction
from threading import Lock
from typing import Any, TypeAlias

import av
import av.logging
from av.container import InputContainer

from unsee.core.errors import UnseeError

Packet: TypeAlias = "av.Packet[Any]"
_IS_18 = av.__version__.startswith("18.")
_LOGGING = Lock()


def open_input(file: Any, demuxer: str | None = None, **settings: Any) -> InputContainer:
    """Tags that are not UTF-8 are no reason to refuse a clip."""
    if _IS_18:
        settings["metadata_errors"] = "replace"
    container: InputContainer = av.open(file, "r", demuxer, **settings)
    return container


def fraction(ratio: Any) -> Fraction:
    """Zero where FFmpeg does not know it. Later versions have a type of their own for ratios."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(0)


def crop(track: av.VideoStream) -> tuple[int, ...]:
    """What the container takes off the left, right, top and bottom of the stored picture."""
    if (side_data := getattr(track.codec_context, "coded_side_data", None)) is not None:
        top, bottom, left, right = struct.unpack("<4I", side_data.get("frame_cropping", bytes(16)))
        return left, right, top, bottom
    with _LOGGING:  # PyAV 18 has it only in FFmpeg's description of the file, which is logged
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            text = track.container.dumps_format()  # type: ignore[attr-defined]
        finally:
            av.logging.set_level(level)
    if not (own := re.search(rf"(?m)^ +Stream #0:{track.index}\b.*(\n   .*)*", text)):
        raise UnseeError("its crop cannot be read; use Python 3.12 or later")
    found = re.search(r"(?mi)^ +Frame cropping: (\d+)/(\d+)/(\d+)/(\d+)$", own[0])
    return tuple(map(int, found.groups())) if found else (0, 0, 0, 0)
