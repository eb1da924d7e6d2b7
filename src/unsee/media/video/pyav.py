"""What differs between PyAV 18, the last for Python 3.11, and later versions."""

from fractions import Fraction
from typing import Any, TypeAlias

import av
from av.container import InputContainer

Packet: TypeAlias = "av.Packet[Any]"
_IS_18 = av.__version__.startswith("18.")


def open_input(file: Any, demuxer: str | None = None, **settings: Any) -> InputContainer:
    """Tags that are not UTF-8 are no reason to refuse a clip."""
    if _IS_18:
        settings["metadata_errors"] = "replace"
    return av.open(file, "r", demuxer, **settings)


def fraction(ratio: Any) -> Fraction:
    """Zero where FFmpeg does not know it. Later versions have a type of their own for ratios."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(0)
