"""HEIC, through the `heic` extra. Every top-level picture is a frame; 10 bits are kept."""

import struct
from contextlib import suppress
from io import BytesIO
from typing import cast

import numpy as np
from PIL import Image

from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.io.pictures import limits, metadata, profiles
from unsee.io.pictures.picture import Frame, Picture
from unsee.io.pictures.tags import Tags

try:
    import pillow_heif
except ImportError:
    raise UnseeError("HEIC needs the heic extra: pip install pillow-heif") from None

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


def read(data: bytes) -> Picture:
    file = pillow_heif.open_heif(BytesIO(data), convert_hdr_to_8bit=False)
    limits.check([image.size for image in file])
    frames = []
    for image in file:
        samples = np.atleast_3d(np.array(image))[:, : image.size[0]]
        frame = Frame(Canvas(samples, "rgb" if samples.shape[2] > 2 else "grey"))
        if profile := profiles.cleaned(image.info.get("icc_profile")):
            frame.settings["icc_profile"] = profile
        if space := image.info.get("nclx_profile"):  # a few numbers that name a colour space
            frame.settings["nclx_profile"] = space
        with suppress(SyntaxError, ValueError, struct.error):
            (exif := Image.Exif()).load(cast(bytes, image.info.get("exif") or b""))
            frame.tags = Tags.of(exif, image.info.get("xmp"))
        if image.premultiplied_alpha:
            frame.canvas.unpremultiply()
        frames.append(frame)
    named = frames[file.primary_index].settings.get("nclx_profile", {})
    numbers = bytes(named.get(name, 1) for name in ("color_primaries", "transfer_characteristics"))
    return Picture("HEIC", frames, {"primary_index": file.primary_index}, numbers)


def write(picture: Picture) -> bytes:
    file = pillow_heif.HeifFile()
    for frame in picture.frames:
        samples = frame.canvas.stored
        mode = _MODES[samples.shape[2]] + (";16" if samples.itemsize == 2 else "")
        image = file.add_frombytes(mode, frame.canvas.size, samples.tobytes())
        image.info.update(
            frame.settings, exif=metadata.exif(frame) or None, xmp=frame.tags.xmp or None
        )
    buffer = BytesIO()
    file.save(buffer, quality=80, enc_params={"preset": "faster"}, **picture.settings)
    return buffer.getvalue()
