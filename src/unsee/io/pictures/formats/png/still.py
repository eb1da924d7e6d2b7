"""One PNG picture. Pillow keeps 8 of 16 bits of colour, so those are read by OpenCV."""

import struct
import zlib

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.io.pictures import metadata, pillow
from unsee.io.pictures.formats.png import chunks
from unsee.io.pictures.picture import Frame, Picture

_COLOUR_CHUNKS = {b"gAMA": 4, b"cHRM": 32, b"sRGB": 1, b"cICP": 4}  # and the length that each has
_CHANNELS_FROM_OPENCV = {2: [2, 1, 0], 4: [0, 3], 6: [2, 1, 0, 3]}  # by colour type
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by number of channels
_UP = 2  # the filter that stores each row less the one above


def _deep_samples(data: bytes, colour_type: int) -> Array:
    # Without the other chunks OpenCV adds no alpha, turns nothing and warns of nothing.
    bare = chunks.joined(chunk for chunk in chunks.split(data) if chunk[0] in (b"IHDR", b"IDAT"))
    samples = cv2.imdecode(np.frombuffer(bare, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise OSError("its 16-bit data does not decode")
    return np.ascontiguousarray(samples[..., _CHANNELS_FROM_OPENCV[colour_type]])


def read(data: bytes) -> Picture:
    with pillow.opened(data, "PNG") as image:
        depth, colour_type = data[24:26]
        key = image.info.pop("transparency", None) if colour_type in (0, 2) else None
        frame = pillow.to_frame(image)
    colour = {n: body for n, body in chunks.split(data) if _COLOUR_CHUNKS.get(n) == len(body)}
    picture = Picture("PNG", [frame], {"colour": colour}, colour.get(b"cICP", b"")[:2])
    if depth == 16 and colour_type != 0:
        frame.canvas.stored = _deep_samples(data, colour_type)
        frame.canvas.colours = "grey" if colour_type == 4 else "rgb"
    if key is not None:
        if depth in (2, 4) and key < 2**depth:  # Pillow scales such samples to 8 bits, not the key
            key *= 255 // (2**depth - 1)
            picture.settings["depth"] = depth
        pillow.unkey(frame, key)
    return picture


def _rows(samples: Array, depth: int) -> Array:
    if depth == 16:
        return samples.astype(">u2").view(np.uint8).reshape(len(samples), -1)
    bits = np.unpackbits(samples, axis=2)[..., :depth]
    return np.packbits(bits.reshape(len(samples), -1), axis=1)


def _own_chunks(frame: Frame, depth: int, exif: bytes) -> list[chunks.Chunk]:
    """For the depths that Pillow does not write: 16 bits of colour, and 2 or 4 of grey."""
    samples, settings = pillow.keyed_samples(frame), frame.settings
    height, width, channels = samples.shape
    made = {b"IHDR": struct.pack(">IIBB3x", width, height, depth, _COLOUR_TYPES[channels])}
    if "icc_profile" in settings:
        made[b"iCCP"] = b"ICC Profile\0\0" + zlib.compress(settings["icc_profile"])
    if "dpi" in settings:
        made[b"pHYs"] = struct.pack(">IIB", *(round(n / 0.0254) for n in settings["dpi"]), 1)
    if "transparency" in settings:
        key = np.atleast_1d(settings["transparency"]) % 2**depth
        made[b"tRNS"] = key.astype(">u2").tobytes()
    if exif:
        made[b"eXIf"] = exif.removeprefix(b"Exif\0\0")
    differences = np.diff(_rows(samples, depth), axis=0, prepend=np.uint8(0))
    made[b"IDAT"] = zlib.compress(np.insert(differences, 0, _UP, axis=1).tobytes())
    return list(made.items())


def write(picture: Picture) -> bytes:
    [frame] = picture.frames
    exif = metadata.exif(frame)
    if frame.canvas.stored.itemsize == 2 and pillow.keyed_samples(frame).shape[2] > 1:
        header, *rest = _own_chunks(frame, 16, exif)
    elif "depth" in picture.settings:
        header, *rest = _own_chunks(frame, picture.settings["depth"], exif)
    else:
        data = pillow.saved([pillow.to_image(frame)], "PNG", exif=exif, **frame.settings)
        header, *rest = chunks.split(data)
    rest[:0] = [(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + frame.tags.xmp)] * bool(frame.tags.xmp)
    return chunks.joined([header, *picture.settings.get("colour", {}).items(), *rest])
