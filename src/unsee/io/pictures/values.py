"""Pictures as Python programs hold them: paths, bytes, Pillow images and arrays."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.io import pdf
from unsee.io.pictures import conversion, formats, limits, pillow
from unsee.io.pictures.picture import Frame, Picture

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | Image.Image | Array

_SAMPLE_TYPES = ("bool", "uint8", "uint16", "float32", "float64")


def _from_array(array: Array) -> Frame:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise UnseeError(f"an array must be H×W, or H×W×C with 1 to 4 channels, not {array.shape}")
    if array.dtype.name not in _SAMPLE_TYPES:
        raise UnseeError(f"an array must be of {', '.join(_SAMPLE_TYPES)}, not {array.dtype}")
    limits.check([(array.shape[1], array.shape[0])])
    samples = np.atleast_3d(np.array(array, array.dtype.name, order="C"))
    if samples.dtype == bool:
        samples = samples * np.uint8(255)
    return Frame(Canvas(samples, "rgb" if samples.shape[2] > 2 else "grey"))


def pdf_bytes(source: Source) -> bytes | None:
    """All of it, if it is a PDF."""
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        with Path(source).open("rb") as file:
            return head + file.read() if formats.is_pdf(head := file.read(pdf.HEAD)) else None
    if isinstance(source, bytes | bytearray) and formats.is_pdf(bytes(source[: pdf.HEAD])):
        return bytes(source)
    return None


def read(source: Source) -> Picture:
    """A copy of the pixels. The source is left as it was."""
    if isinstance(source, np.ndarray):
        return Picture("", [_from_array(source)])
    if isinstance(source, Image.Image):
        try:
            with limits.in_place_of_pillows():
                return Picture("", [pillow.to_frame(source)])
        except (OSError, AssertionError) as error:  # Pillow asserts that its file is open
            raise UnseeError(f"the image is damaged or closed ({error!r})") from error
    if isinstance(source, bytes | bytearray):
        return formats.read(bytes(source))
    if isinstance(source, str | os.PathLike):
        try:
            return formats.read(formats.bytes_of(Path(source)))
        except UnseeError as error:
            raise UnseeError(f"{os.fspath(source)}: {error}") from error
    kind = type(source).__name__
    raise TypeError(f"a picture must be a path, bytes, a Pillow image or an array, not {kind}")


def like(source: Source, picture: Picture) -> bytes | bytearray | Image.Image | Array:
    """The picture in the type that its source had, or as a Pillow image for a path."""
    if isinstance(source, np.ndarray):
        samples = picture.frames[0].canvas.stored.reshape(source.shape)
        return samples > 127 if source.dtype == bool else samples.astype(source.dtype, copy=False)
    if isinstance(source, bytes | bytearray):
        data = formats.write(picture)
        return bytearray(data) if isinstance(source, bytearray) else data
    if len(picture.frames) == 1:
        return conversion.to_pillow(picture.frames[0])
    return conversion.to_pillow_frames(picture)
