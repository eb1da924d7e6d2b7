"""Fitting a frame to a format, or to Pillow, that cannot hold all that it has."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image

from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.io.pictures import formats, pillow
from unsee.io.pictures.picture import Frame, Picture

_LOSSLESS = ("PNG", "TIFF", "GIF", "BMP")
_LIKE_SRGB = ({1, 2}, {1, 2, 6, 13})  # H.273 primaries, and transfer curves


def _shallow(frame: Frame) -> Frame:
    """The frame at 8 bits."""
    if frame.canvas.stored.dtype != np.uint16:
        return frame
    canvas = replace(
        frame.canvas, stored=np.rint(frame.canvas.stored / np.float32(257)).astype(np.uint8)
    )
    settings = {name: value for name, value in frame.settings.items() if name != "transparency"}
    return replace(frame, canvas=canvas, settings=settings)


def to_pillow(frame: Frame) -> Image.Image:
    """Upright, so that it needs no EXIF. Pillow holds more than 8 bits only in plain grey."""
    frame = frame.upright()
    frame = frame if pillow.keyed_samples(frame).shape[2] == 1 else _shallow(frame)
    image = pillow.to_image(frame)
    kept = ("icc_profile", "dpi", "transparency")
    image.info |= {name: value for name, value in frame.settings.items() if name in kept}
    return image


def to_pillow_frames(picture: Picture) -> Image.Image:
    """Only an image opened from a file holds frames, so they go through a lossless one."""
    frames = [frame.upright() for frame in picture.frames]
    if picture.format == "HEIC":
        picture = Picture("TIFF", frames)
    elif picture.format in _LOSSLESS:
        picture = replace(picture, frames=frames)
    else:
        picture = Picture("PNG", frames, {"loop": picture.settings.get("loop", 0)})
    return Image.open(BytesIO(formats.write(picture)))


def _as_rgb(canvas: Canvas, profile: bytes | None) -> Canvas:
    image = pillow.from_samples(canvas.stored, "cmyk")
    if profile is None:
        return pillow.to_frame(image.convert("RGB")).canvas
    from PIL import ImageCms

    screen = ImageCms.createProfile("sRGB")
    converted = ImageCms.profileToProfile(image, BytesIO(profile), screen, outputMode="RGB")
    return pillow.to_frame(converted or image).canvas


def _would_lose(picture: Picture, format: str) -> str:
    canvas = picture.frames[0].canvas
    if len(picture.frames) > 1:
        return f"{len(picture.frames)} frames"
    if canvas.stored.dtype not in (np.uint8, np.uint16):
        return "signed or floating-point samples"
    if any(n not in usual for n, usual in zip(picture.colour_space, _LIKE_SRGB, strict=False)):
        return "wide-gamut or HDR colours"
    if canvas.has_alpha and format in ("JPEG", "GIF"):
        held = (canvas.white,) if format == "JPEG" else (0, canvas.white)
        if not np.isin(canvas.stored[..., -1], held).all():
            return "transparency"
    return ""


def converted(picture: Picture, format: str) -> Picture:
    """The picture in another format, unless that would lose more than depth and compression do."""
    if format == picture.format:
        return picture
    if loss := _would_lose(picture, format):
        raise UnseeError(f"as {format} it would lose its {loss}; keep it as {picture.format}")
    frame = picture.frames[0].upright()
    settings = {k: v for k, v in frame.settings.items() if k in ("icc_profile", "dpi")}
    canvas = (frame if format in ("PNG", "TIFF", "HEIC") else _shallow(frame)).canvas
    if canvas.colours == "cmyk" and format not in ("JPEG", "TIFF"):
        canvas = _as_rgb(canvas, settings.pop("icc_profile", None))
    if canvas.has_alpha and format == "JPEG":
        canvas.stored = canvas.stored[..., :-1]
    lossless = {"lossless": True} if format == "WebP" and picture.format in _LOSSLESS else {}
    made = Frame(canvas, settings=settings, filled=frame.filled, tags=frame.tags)
    return Picture(format, [made], lossless)
