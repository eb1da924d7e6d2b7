"""AVIF, still or animated. Pillow reads and writes it at 8 bits."""

import re
import struct

from unsee.io.pictures import metadata, pillow
from unsee.io.pictures.picture import Picture

# Primaries and transfer curve. Pillow labels everything sRGB, which would shift wide-gamut colours.
_COLOUR_SPACE = re.compile(rb"(?<=\0\0\0\x13colrnclx)....", re.DOTALL)


def read(data: bytes) -> Picture:
    with pillow.opened(data, "AVIF") as image:
        found = _COLOUR_SPACE.search(data)
        frames = list(pillow.each_frame(image))
    return Picture("AVIF", frames, colour_space=found[0][1::2] if found else b"")


def write(picture: Picture) -> bytes:
    # Pillow 13 crashes when it saves an animation with an orientation.
    frames = picture.frames if len(picture.frames) == 1 else [f.upright() for f in picture.frames]
    first = frames[0]
    data = pillow.saved(
        [pillow.to_image(frame) for frame in frames],
        "AVIF",
        quality=90,
        speed=8,
        subsampling="4:0:0" if first.canvas.colours == "grey" else "4:4:4",
        duration=[round(frame.duration) for frame in picture.frames],
        exif=metadata.exif(first.canvas.orientation),
        **first.settings,
    )
    if picture.colour_space:
        space = struct.pack(">HH", *picture.colour_space)
        return _COLOUR_SPACE.sub(lambda _: space, data)
    return data
