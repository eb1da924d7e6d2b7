"""Animated PNG, as a series of still ones.

Pillow blends frames by their stored values, which is wrong for palettes, colour keys and partial
transparency, and it merges frames when it writes. So they are composed and laid out here.
"""

import struct
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.io.pictures import limits
from unsee.io.pictures.formats.png import chunks, still
from unsee.io.pictures.picture import Frame, Picture

_CONTROL = struct.Struct(
    ">4xIIIIHHBB"
)  # width, height, x, y, seconds as a fraction, disposal, blend
_CLEAR, _RESTORE = 1, 2  # disposals
_NEEDED_TO_DECODE = (b"PLTE", b"tRNS")


@dataclass
class _Part:
    control: bytes | None
    """None for a first picture that only viewers without animation show."""
    data: list[bytes] = field(default_factory=list)


def _parts(data: bytes) -> list[_Part]:
    parts: list[_Part] = []
    for name, body in chunks.split(data):
        if name == b"fcTL" or (name == b"IDAT" and not parts):
            parts.append(_Part(body if name == b"fcTL" else None))
            limits.check_count(len(parts))
        if name in (b"IDAT", b"fdAT"):
            parts[-1].data.append(body[4:] if name == b"fdAT" else body)
    return parts


def _with_alpha(canvas: Canvas) -> Array:
    if canvas.has_alpha:
        return canvas.stored
    return np.dstack([canvas.stored, np.full_like(canvas.stored[..., 0], canvas.white)])


def _over(top: Array, below: Array, canvas: Canvas) -> Array:
    upper = top[..., -1:] / canvas.white
    lower = below[..., -1:] / canvas.white * (1 - upper)
    colour = (top[..., :-1] * upper + below[..., :-1] * lower) / np.maximum(upper + lower, 1e-12)
    return canvas.fitted(np.dstack([colour, (upper + lower) * canvas.white]))


def read(data: bytes) -> Picture:
    parts, named = _parts(data), dict(chunks.split(data))
    limits.check([struct.unpack_from(">II", named[b"IHDR"])] * len(parts))
    announced, loop = struct.unpack(">II", named[b"acTL"])
    if sum(part.control is not None for part in parts) < announced:
        raise OSError("frames are missing")
    animated = (b"acTL", b"fcTL", b"fdAT")
    picture = still.read(chunks.joined(c for c in chunks.split(data) if c[0] not in animated))
    first = picture.frames.pop()
    settings = {name: value for name, value in first.settings.items() if name != "transparency"}
    shared = [(name, named[name]) for name in _NEEDED_TO_DECODE if name in named]
    screen = np.zeros_like(_with_alpha(first.canvas))
    for part in parts:
        shown, duration = _with_alpha(first.canvas), 0.0
        if part.control is not None:
            width, height, x, y, ticks, rate, disposal, blend = _CONTROL.unpack(part.control)
            if x + width > screen.shape[1] or y + height > screen.shape[0]:
                raise OSError("a frame lies outside the picture")
            header = (b"IHDR", struct.pack(">II", width, height) + named[b"IHDR"][8:])
            piece = still.read(chunks.joined([header, *shared, (b"IDAT", b"".join(part.data))]))
            top, place = _with_alpha(piece.frames[0].canvas), np.s_[y : y + height, x : x + width]
            shown, duration = screen.copy(), 1000 * ticks / (rate or 100)
            shown[place] = _over(top, screen[place], first.canvas) if blend else top
            if disposal != _RESTORE:
                screen[place] = 0 if disposal == _CLEAR else shown[place]
        canvas = replace(first.canvas, stored=shown)
        picture.frames.append(Frame(canvas, "", settings, duration, tags=first.tags))
    is_opaque = all(c.stored[..., -1].min() == c.white for c in picture.canvases)
    if is_opaque and not first.canvas.has_alpha:
        for canvas in picture.canvases:
            canvas.stored = np.ascontiguousarray(canvas.stored[..., :-1])
    picture.settings.pop("depth", None)
    picture.settings |= {"loop": loop, "default_image": parts[0].control is None}
    return picture


def write(picture: Picture) -> bytes:
    """Each frame after the first replaces the rectangle in which it differs from the last."""
    skipped, numbers = int(picture.settings.get("default_image", False)), count()
    made: list[chunks.Chunk] = []
    for index, frame in enumerate(picture.frames):
        samples = frame.canvas.stored
        x, y, (height, width) = 0, 0, samples.shape[:2]
        if index > skipped:
            changed = (samples != picture.frames[index - 1].canvas.stored).any(axis=2)
            x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
            width, height = max(width, 1), max(height, 1)
        piece = replace(frame.canvas, stored=samples[y : y + height, x : x + width])
        alone = replace(picture, frames=[Frame(piece, settings=frame.settings, tags=frame.tags)])
        written = list(chunks.split(still.write(alone)))
        if index == 0:
            made += [chunk for chunk in written if chunk[0] != b"IDAT"]
            shown = len(picture.frames) - skipped
            made.append((b"acTL", struct.pack(">II", shown, picture.settings.get("loop", 0))))
        if index >= skipped:
            delay = Fraction(frame.duration / 1000).limit_denominator(65535).as_integer_ratio()
            control = _CONTROL.pack(width, height, x, y, *delay, 0, 0)
            made.append((b"fcTL", next(numbers).to_bytes(4) + control[4:]))
        pixels = b"".join(body for name, body in written if name == b"IDAT")
        made.append((b"fdAT", next(numbers).to_bytes(4) + pixels) if index else (b"IDAT", pixels))
    return chunks.joined(made)
