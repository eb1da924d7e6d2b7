"""TIFF, page by page. Pillow keeps 8 of 16 bits of colour, so those go through OpenCV."""

import re
import zlib
from io import BytesIO
from itertools import count
from typing import Any

import cv2
import numpy as np
from PIL import TiffImagePlugin
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.io.pictures import limits, pillow
from unsee.io.pictures.picture import Frame, Picture

_KEPT_COMPRESSIONS = ("raw", "tiff_lzw", "tiff_adobe_deflate", "packbits", "group3", "group4")
_REDUCED = 1  # the bit of NewSubfileType that marks a thumbnail
_ASSOCIATED_ALPHA, _PLAIN_ALPHA = 1, 2


def _pages(image: TiffImageFile) -> list[int]:
    """The pages that are not thumbnails, once their sizes have passed the limits."""
    sizes = {}
    for index in count():
        try:
            image.seek(index)
        except EOFError:
            break
        limits.check_count(index + 1)
        if not image.tag_v2.get(Tag.NewSubfileType, 0) & _REDUCED:
            sizes[index] = image.size
    if not sizes:
        raise UnseeError("it holds only a preview; export a camera's raw file as TIFF or JPEG")
    limits.check(list(sizes.values()))
    return list(sizes)


def _check_layout(image: TiffImageFile) -> None:
    """Refuse the layouts that Pillow decodes wrongly without saying so."""
    tags, is_wide = image.tag_v2, image.mode in ("I", "F")
    bits, is_signed = max(tags.get(Tag.BitsPerSample, (1,))), 2 in tags.get(Tag.SampleFormat, ())
    stack = re.match(r"ImageJ=.*?images=(\d+)", str(tags.get(Tag.ImageDescription)), re.DOTALL)
    faults = {
        "compressed big-endian numbers": is_wide
        and tags.prefix == b"MM"
        and tags.get(Tag.Compression, 1) != 1,
        "numbers in which white is zero": is_wide and tags.get(Tag.PhotometricInterpretation) == 0,
        "signed bytes": is_signed and bits == 8,
        "unsigned 32-bit samples": image.mode == "I" and not is_signed,
        "grey and alpha in separate planes": image.mode in ("LA", "PA")
        and tags.get(Tag.PlanarConfiguration) == 2,
        "an ImageJ stack in one page": stack and int(stack[1]) > 1 and not image.is_animated,
    }
    for layout, is_present in faults.items():
        if is_present:
            raise UnseeError(f"TIFF with {layout} is not supported")


def _deepen(frame: Frame, data: bytes, index: int, is_premultiplied: bool) -> None:
    """Replace Pillow's upper bytes with all 16 bits, if the two decoders agree on the former."""
    shallow = frame.canvas.stored
    stream = np.frombuffer(data, np.uint8)
    _, pages = cv2.imdecodemulti(stream, cv2.IMREAD_UNCHANGED, range=(index, index + 1))
    if pages and pages[0].shape == shallow.shape and pages[0].dtype == np.uint16:
        deep: Array = np.ascontiguousarray(pages[0][..., [2, 1, 0, 3][: shallow.shape[2]]])
        comparable = shallow[..., -1] == 255 if is_premultiplied else ...
        if np.array_equal((deep >> 8)[comparable], shallow[comparable]):
            frame.canvas.stored = deep
            if is_premultiplied:
                frame.canvas.unpremultiply()
            frame.settings["premultiplied"] = is_premultiplied
            return
    raise UnseeError("16-bit colour TIFF must be interleaved RGB or RGBA, as raw, LZW or Deflate")


def read(data: bytes) -> Picture:
    if data[8:10] == b"CR":
        raise UnseeError("it is a camera's raw file; export it as TIFF or JPEG")
    frames = []
    with TiffImageFile(BytesIO(data)) as image:
        for index in _pages(image):
            image.seek(index)
            tags, compression = dict(image.tag_v2), image.info.get("compression")
            if Tag.InterColorProfile not in tags:  # or Pillow gives it that of an earlier page
                image.info.pop("icc_profile", None)
            if image.mode not in ("P", "PA"):  # Pillow 12 keeps that of another page, too
                image.palette = None
            _check_layout(image)
            frame = pillow.to_frame(image)
            frame.canvas.orientation = 1  # Pillow has turned it
            if tags.get(Tag.Orientation, 1) > 4 and "dpi" in frame.settings:
                frame.settings["dpi"] = frame.settings["dpi"][::-1]
            if frame.mode.startswith("I;16") and tags.get(Tag.PhotometricInterpretation) == 0:
                frame.canvas.stored = (
                    ~frame.canvas.stored
                )  # white is zero; Pillow does so at 8 bits
            if max(tags.get(Tag.BitsPerSample, (1,))) == 16 and frame.canvas.stored.itemsize == 1:
                _deepen(frame, data, index, tags.get(Tag.ExtraSamples) == (_ASSOCIATED_ALPHA,))
            if compression in _KEPT_COMPRESSIONS:
                frame.settings["compression"] = compression
            elif compression == "jpeg":
                frame.settings |= {"compression": "jpeg", "quality": 95}
            frames.append(frame)
    return Picture("TIFF", frames)


def _kept(frame: Frame) -> dict[int, Any]:
    return frame.tags.exif | ({Tag.XMLPacket: frame.tags.xmp} if frame.tags.xmp else {})


def _deep_page(frame: Frame) -> bytes:
    samples = frame.canvas.stored.astype("<u2")
    height, width, channels = samples.shape
    tags = TiffImagePlugin.ImageFileDirectory_v2(prefix=b"II")
    if frame.settings.get("premultiplied"):
        samples[..., :-1] = np.rint(samples[..., :-1] * (samples[..., -1:] / 65535))
        tags[Tag.ExtraSamples] = _ASSOCIATED_ALPHA
    elif frame.canvas.has_alpha:
        tags[Tag.ExtraSamples] = _PLAIN_ALPHA
    strip = zlib.compress(np.diff(samples, axis=1, prepend=np.uint16(0)).astype("<u2").tobytes())
    tags.update(
        {
            Tag.ImageWidth: width,
            Tag.ImageLength: height,
            Tag.BitsPerSample: (16,) * channels,
            Tag.Compression: 8,  # Deflate
            Tag.Predictor: 2,  # each sample less its left neighbour
            Tag.PhotometricInterpretation: {"grey": 1, "rgb": 2, "cmyk": 5}[frame.canvas.colours],
            Tag.SamplesPerPixel: channels,
            Tag.RowsPerStrip: height,
            Tag.StripOffsets: 0,  # Pillow counts it from the end of the tags
            Tag.StripByteCounts: len(strip),
        }
    )
    tags.update(_kept(frame))
    if "icc_profile" in frame.settings:
        tags[Tag.InterColorProfile] = frame.settings["icc_profile"]
    if "dpi" in frame.settings:
        tags[Tag.XResolution], tags[Tag.YResolution] = frame.settings["dpi"]
    page = BytesIO()
    tags.save(page)
    return page.getvalue() + strip


def write(picture: Picture) -> bytes:
    buffer = BytesIO()
    pages = TiffImagePlugin.AppendingTiffWriter(buffer)
    for frame in picture.frames:
        samples = frame.canvas.stored
        if samples.itemsize == 2 and samples.shape[2] > 1:
            pages.write(_deep_page(frame))
        else:
            settings: dict[str, Any] = {
                "compression": "tiff_adobe_deflate",
                "tiffinfo": _kept(frame),
            } | frame.settings
            if any(isinstance(value, dict) for value in settings["tiffinfo"].values()):
                settings |= {"compression": "raw"}  # libtiff would drop EXIF's directories
                settings.pop("quality", None)
            pages.write(pillow.saved([pillow.to_image(frame)], "TIFF", **settings))
        pages.newFrame()
    return buffer.getvalue()
