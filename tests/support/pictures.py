"""Seeded pictures for the tests, and independent checks of what is left in them."""

from io import BytesIO

import cv2
import numpy as np
import zxingcpp
from PIL import Image

PAYLOAD = "https://example.org/secret-4711"
MAGENTA = (255, 0, 255)
BOX = np.s_[60:176, 150:266]
"""Where `photo` has its code."""


def code(symbology="QRCode", payload=PAYLOAD, scale=4):
    """Black on white, with no quiet zone."""
    made = zxingcpp.create_barcode(payload, getattr(zxingcpp.BarcodeFormat, symbology))
    return np.array(zxingcpp.write_barcode_to_image(made, scale=scale, add_quiet_zones=False))


def background(width=400, height=300, seed=0):
    rng = np.random.default_rng(seed)
    blobs = cv2.resize(
        rng.uniform(60, 220, (4, 5, 3)), (width, height), interpolation=cv2.INTER_CUBIC
    )
    return np.clip(blobs + rng.normal(0, 2, blobs.shape), 0, 255).astype(np.uint8)


def stick(picture, ink, left, top, quiet=16):
    """Put a code on a white label into the picture, and return the mask of the code."""
    height, width = ink.shape
    picture[
        max(top - quiet, 0) : top + height + quiet, max(left - quiet, 0) : left + width + quiet
    ] = 255
    picture[top : top + height, left : left + width] = ink[..., None]
    where = np.zeros(picture.shape[:2], bool)
    where[top : top + height, left : left + width] = True
    return where


def photo(seed=0):
    picture = background(seed=seed)
    stick(picture, cv2.resize(code(), (116, 116), interpolation=cv2.INTER_NEAREST), 150, 60)
    return picture


def encoded(picture, format="PNG", **options):
    buffer = BytesIO()
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(buffer, format, **options)
    return buffer.getvalue()


def opened(data):
    return Image.open(BytesIO(data))


def decodes(picture):
    if isinstance(picture, bytes):
        picture = opened(picture)
    if isinstance(picture, Image.Image):
        picture = np.asarray(picture.convert("RGB"))
    return [found.text for found in zxingcpp.read_barcodes(np.ascontiguousarray(picture))]


def roughness(samples):
    """High on a code, and low on a fill."""
    return np.abs(np.diff(samples.astype(float), axis=1)).mean()


def covered(regions, shape, frame=0):
    mask = np.zeros(shape[:2], np.uint8)
    for region in regions:
        if region.frame == frame:
            cv2.fillPoly(mask, [np.array(region.polygon).round().astype(np.int32)], 1)
    return mask.astype(bool)


def hot_pixel(picture):
    samples = picture.astype(np.uint16) * 4
    samples[-3, -3] = 65535
    return samples


def hot_pixels(picture):
    samples, rng = picture.astype(np.uint16) + 500, np.random.default_rng(0)
    rows, columns = (rng.integers(side, size=300) for side in picture.shape[:2])
    samples[rows, columns] = rng.integers(2000, 65535, samples[rows, columns].shape)
    return samples


def lamp(picture):
    samples = picture.astype(np.uint16) + 500
    samples[-12:-2, -12:-2] = np.linspace(3000, 65535, samples[:10, :10].size).reshape(
        samples[:10, :10].shape
    )
    return samples


def no_data(picture):
    samples = picture * np.float32(0.7) + 40
    samples[-len(picture) // 5 :] = -9999
    return samples


def no_number(picture):
    samples = picture * np.float32(0.7) + 40
    samples[-len(picture) // 5 :] = np.nan
    return samples


def least_float(picture):
    samples = picture / np.float32(2550)
    samples[-1, -1] = np.finfo(np.float32).min
    return samples


SPOILED = (hot_pixel, hot_pixels, lamp, no_data, no_number, least_float)
"""From 8 bits to deep samples as sensors and maps have them, spoiled near the bottom."""
