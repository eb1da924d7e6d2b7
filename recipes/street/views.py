"""Crops of photos, as other cameras might have taken them."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from recipes.codes.camera import cloud, log_uniform
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window


def tilt(rng: Generator, usual: float = 7) -> float:
    """In radians. Some pictures lie on their side."""
    degrees = rng.normal(0, usual) if rng.random() < 0.88 else rng.uniform(-45, 45)
    return math.radians(degrees + 90 * rng.integers(4) * (rng.random() < 0.05))


def cut(pyramid: Pyramid, window: Window, side: int) -> tuple[Array, Array]:
    """The crop, and the 2×3 map into it from the photo."""
    return pyramid.cut(window, side), cv2.invertAffineTransform(window.to_picture()) * side


def warped(mask: Array, matrix: Array, side: int) -> Array:
    return cv2.warpAffine(mask, matrix, (side, side), flags=cv2.INTER_NEAREST)


def mirrored(rng: Generator, *layers: Array) -> list[Array]:
    step = rng.choice([1, -1])
    return [layer[:, ::step] for layer in layers]


def _lit(rng: Generator, rgb: Array) -> Array:
    tones = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.65, 1.5)
    contrast = 1 - 0.6 * rng.random() ** 3
    tones = (tones * contrast + rng.uniform(0, 1 - contrast)) * rng.normal(1, 0.05, 3)
    if rng.random() < 0.15:  # at night, under street lamps or in headlights
        tones = tones ** rng.uniform(1, 2.5) * rng.uniform(0.25, 1.3) * rng.uniform(0.7, 1, 3)
    rgb = cv2.LUT(rgb, (tones.clip(0, 1) * 255).astype(np.uint8)[:, None])
    if rng.random() < 0.2:
        shade = (cloud(rng, rgb.shape[:2], 3) * rng.uniform(1, 12) - 0.3).clip(0.3, 1)
        rgb = (rgb * shade[..., None]).astype(np.uint8)
    if rng.random() < 0.08:
        rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return rgb


def photographed(rng: Generator, rgb: Array, scale: float = 1) -> Array:
    """In another light, blurred, noisy and compressed, with this share of its resolution."""
    size = rgb.shape[1::-1]
    small = [max(round(side * min(scale, 1)), 8) for side in size]
    rgb = _lit(rng, cv2.resize(rgb, small, interpolation=cv2.INTER_AREA))
    if (blur := rng.random()) < 0.2:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1))
    elif blur < 0.3:
        rgb = cv2.blur(rgb, (int(rng.choice([3, 3, 5])), 1))
    if rng.random() < 0.2:
        noise = rng.standard_normal((*rgb.shape[:2], 1), np.float32) * log_uniform(rng, 2, 9)
        rgb = (rgb + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.4:
        _, data = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))])
        rgb = cv2.imdecode(data, cv2.IMREAD_COLOR)
    return cv2.resize(rgb, size)
