"""What both networks' training crops have in common: targets, and augmentation."""

import cv2
import numpy as np
from numpy.random import Generator

from recipes.codes.camera import log_uniform
from unsee.core.arrays import Array


def moved(polygon: Array, matrix: Array) -> Array:
    return np.asarray(polygon @ matrix[:, :2].T + matrix[:, 2], np.float32)


def draw(canvas: Array, polygon: Array, value: float) -> None:
    """Fill a polygon given in continuous coordinates."""
    corners = np.clip((polygon - 0.5) * 16, -1e6, 1e6).round().astype(np.int32)
    cv2.fillPoly(canvas, [corners], value, shift=4)


def retoned(rng: Generator, grey: Array) -> Array:
    """Another exposure, contrast, curve and sometimes polarity."""
    tones = np.linspace(0, 1, 256) ** log_uniform(rng, 0.65, 1.5)
    if rng.random() < 0.12:
        tones = 1 - tones
    contrast = 1 - 0.75 * rng.random() ** 3
    tones = tones * contrast + rng.uniform(0, 1 - contrast)
    return cv2.LUT(grey, (tones * 255).round().astype(np.uint8))


def turned(rng: Generator, *layers: Array) -> list[Array]:
    """The same one of the square's eight symmetries, applied to each layer."""
    turns, step = rng.choice([0, 0, 0, 1, 2, 3]), rng.choice([1, 1, -1])
    return [np.rot90(layer, turns)[:, ::step] for layer in layers]
