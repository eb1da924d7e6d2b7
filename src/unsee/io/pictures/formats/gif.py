"""GIF. Frames are laid out here, since Pillow's writer would choose their colours anew."""

import struct

import numpy as np
from PIL import GifImagePlugin, Image

from unsee.core.arrays import Array
from unsee.io.pictures import palettes, pillow
from unsee.io.pictures.picture import Frame, Picture

_KEEP, _CLEAR = 1, 2  # what becomes of a frame when the next is drawn


def read(data: bytes) -> Picture:
    with pillow.opened(data, "GIF") as image:
        loop = image.info.get("loop")
        frames = list(pillow.each_frame(image))
    for frame in frames:  # a later frame may be larger than the header said
        if frame.canvas.size != frames[0].canvas.size:
            raise OSError("a frame lies outside the picture")
    return Picture("GIF", frames, {"loop": loop})


def _colours(frame: Frame) -> Array:
    """Packed colours, each either opaque or wholly transparent."""
    colours = palettes.packed(frame)
    alpha = palettes.unpacked(colours)[..., 3]
    clear = alpha < 128
    alpha[:] = 255
    colours[clear] = 0
    return colours


def _block(frame: Frame, colours: Array, before: Array | None) -> Image.Image:
    """The frame with a palette of its own: as what changed since `before` where that is exact."""
    exact = ~palettes.filled(frame)
    found = None
    if before is not None:
        same = colours == before
        found = palettes.indexed(np.where(same, 0, colours), exact | same)
    found = found or palettes.indexed(colours, exact) or palettes.indexed(colours, colours == 0)
    assert found is not None  # the last try has at most one exact colour
    image = palettes.image(*found)
    image.info = {"transparency": 0} if found[1][0] == 0 else {}
    return image


def write(picture: Picture) -> bytes:
    is_opaque = all(_colours(frame).all() for frame in picture.frames)
    parts: list[bytes] = []
    before, coming = None, _colours(picture.frames[0])
    for frame, following in zip(
        picture.frames, picture.frames[1:] + picture.frames[:1], strict=True
    ):
        colours, coming = coming, _colours(following)
        must_clear = bool(colours[coming == 0].any())
        image = _block(frame, colours, before)
        if not is_opaque and "transparency" not in image.info:
            _reserve_transparent(image)
        parts = parts or _header(image, picture.settings.get("loop"))
        is_first = frame is picture.frames[0]
        parts += GifImagePlugin.getdata(
            image,
            include_color_table=not is_first,
            duration=frame.duration,
            disposal=_CLEAR if must_clear else _KEEP,
            transparency=image.info.get("transparency"),
        )
        before = None if must_clear else colours
    return b"".join([*parts, b";"])


def _reserve_transparent(image: Image.Image) -> None:
    """Some readers, Pillow among them, clear a frame to transparent only if it has that index."""
    palette = image.getpalette() or []
    if len(palette) < 3 * palettes.SIZE:
        image.putpalette([*palette, 0, 0, 0])
        image.info["transparency"] = len(palette) // 3


def _header(first: Image.Image, loop: int | None) -> list[bytes]:
    table = bytes(first.getpalette() or []).ljust(3 * palettes.SIZE, b"\0")
    background = first.info.get("transparency", 0)
    parts = [b"GIF89a", struct.pack("<HHBBx", *first.size, 0xF7, background), table]
    if loop is not None:
        parts.append(b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<Hx", loop))
    return parts
