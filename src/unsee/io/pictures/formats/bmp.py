"""BMP. Pillow writes no alpha that it could read back, so that header is written here."""

import struct

from unsee.io.pictures import pillow
from unsee.io.pictures.picture import Picture

_HEADERS = 14 + 108


def read(data: bytes) -> Picture:
    with pillow.opened(data, "BMP") as image:
        frame = pillow.to_frame(image)
    if frame.canvas.has_alpha and not frame.canvas.stored[..., -1].any():
        frame.canvas.stored = frame.canvas.stored[..., :-1].copy()  # padding, as viewers take it
    return Picture("BMP", [frame])


def write(picture: Picture) -> bytes:
    [frame] = picture.frames
    if not frame.canvas.has_alpha:
        return pillow.saved([pillow.to_image(frame)], "BMP", **frame.settings)
    image = pillow.to_image(frame).convert("RGBA")
    pixels = image.tobytes("raw", "BGRA", 0, -1)
    per_metre = (round(dpi / 0.0254) for dpi in frame.settings.get("dpi", (96, 96)))
    head = struct.pack("<2sI4xI", b"BM", _HEADERS + len(pixels), _HEADERS)
    head += struct.pack("<IiiHHIIii8x", 108, *image.size, 1, 32, 3, len(pixels), *per_metre)
    head += struct.pack("<4I4s48x", 0xFF0000, 0xFF00, 0xFF, 0xFF000000, b"BGRs")
    return head + pixels
