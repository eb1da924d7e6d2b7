"""Continuing the surface round a hole across it.

A code is printed on something plain, with lettering and edges close by. Methods that carry the
border inward drag those into streaks. Here the border is first sorted into the surface and what
merely lies on it, and only the surface is continued, with its lighting and its grain.
"""

import random
from functools import cache

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas, finite

_WORKING_SIDE = 80
_RING = 3  # working pixels of border that the surface is read from


def reach(width: int, height: int) -> int:
    """How far round a hole of this size its surface is read."""
    return 6 + min(width, height) // 8


def resized(values: Array, size: tuple[int, int], method: int) -> Array:
    return cv2.resize(values, size, interpolation=method).reshape(size[1], size[0], -1)


def shrunk(values: Array, size: tuple[int, int]) -> Array:
    """Means of areas. Exact halvings come first, since they are several times as fast."""
    while values.shape[0] >= 2 * size[1] and values.shape[1] >= 2 * size[0]:
        values = cv2.resize(values, (values.shape[1] // 2, values.shape[0] // 2))
    return resized(values, size, cv2.INTER_AREA)


def _spread(values: Array, weights: Array) -> Array:
    """Interpolate H×W×C values from where their H×W×1 weights are high (push-pull)."""

    def pull(sums: Array, weights: Array) -> Array:
        height, width = weights.shape[:2]
        if max(height, width) <= 2:
            return np.broadcast_to(sums.sum((0, 1)) / weights.sum(), sums.shape).copy()
        coarse = pull(*(np.atleast_3d(cv2.pyrDown(layer)) for layer in (sums, weights)))
        guess = np.atleast_3d(cv2.pyrUp(coarse))[:height, :width]
        return np.asarray((sums + 0.06 * guess) / (weights + 0.06), np.float32)

    return pull(values * weights, weights)


def _calm(values: Array) -> float:
    """A low quantile: the typical size of a deviation where nothing stands out."""
    rank = int(0.35 * len(values))
    return float(np.partition(values, rank)[rank])


def _on_surface(values: Array, ring: Array, white: float) -> Array:
    """H×W×1: how well each pixel of the ring agrees with the ring's main, evenly lit surface."""
    rows, columns = np.nonzero(ring)
    seen = np.ascontiguousarray(values[rows, columns].T, np.float64) / white  # C×N
    places = np.stack([np.ones(len(rows)), rows / ring.shape[0], columns / ring.shape[1]])
    places[1:] -= places[1:].mean(axis=1, keepdims=True)
    tried = seen[:, :: len(rows) // 64 + 1]
    company = np.exp(-np.abs(tried[:, None] - tried[:, :, None]).max(axis=0) / 0.05).sum(axis=1)
    misses = np.abs(seen - tried[:, company.argmax(), None]).max(axis=0)
    for _ in range(3):
        weighted = places * _agreement(misses)
        stiffness = np.diag([1e-9, 0.004, 0.004]) * weighted[0].sum()
        plane = np.linalg.solve(weighted @ places.T + stiffness, weighted @ seen.T)
        misses = np.abs(seen - plane.T @ places).max(axis=0)
    agreement = np.zeros((*ring.shape, 1), np.float32)
    agreement[rows, columns, 0] = _agreement(misses)
    return agreement


def _agreement(misses: Array) -> Array:
    """Strict on plain paper, and lenient where nothing is plain."""
    squares = np.square(misses / (0.02 + 4 * _calm(misses)))
    return np.asarray(1 / (1 + squares * squares * squares) + 1e-6)


def surface(patch: Canvas, holes: Array, wanted: tuple[int, int] | None = None) -> Array:
    """H×W×C float32 values for the holes, from the pixels outside them. Or at a `wanted` size."""
    height, width, _ = patch.stored.shape
    if holes.all():
        return np.tile(
            patch.samples((235, 235, 235)).astype(np.float32), (*(wanted or patch.size)[::-1], 1)
        )
    values: Array = finite(patch.stored).astype(np.float32)
    if patch.has_alpha:  # so that the colour of faint pixels counts for little
        values[..., :-1] *= values[..., -1:] / patch.white
    shrink = min(_WORKING_SIDE / (height * width) ** 0.5, 1)
    size = (max(round(width * shrink), 1), max(round(height * shrink), 1))
    known = shrunk((~holes).astype(np.float32), size)
    values = shrunk(values, size) / np.maximum(known, 1e-6)
    near = cv2.dilate((known < 0.999).view(np.uint8), np.ones((2 * _RING - 1,) * 2, np.uint8))
    ring = near.reshape(known.shape[:2]).astype(bool) & (known[..., 0] > 0)
    if not ring.any():
        ring = known[..., 0] > 0
    smooth = _spread(values, known * _on_surface(values, ring, patch.white))
    if patch.has_alpha:
        smooth[..., :-1] *= patch.white / np.maximum(smooth[..., -1:], patch.white * 1e-4)
    return shrunk(smooth, wanted) if wanted else resized(smooth, (width, height), cv2.INTER_LINEAR)


@cache
def _noise() -> Array:
    """It only imitates a look, so a fixed seed costs no privacy and keeps runs repeatable."""
    noise = np.frombuffer(random.Random(0).randbytes(512**2), np.int8).reshape(512, 512)
    return cv2.GaussianBlur(noise.astype(np.float32), (3, 3), 0.7) / 37  # bytes deviate by 74


def grain(patch: Canvas, holes: Array) -> Array | None:
    """H×W×C noise as strong as that of the calmer surroundings: none in a screenshot."""
    if patch.has_alpha or patch.stored.dtype.kind == "f":
        return None
    (height, width, channels), step = patch.stored.shape, holes.size // 40_000 + 1
    clear = cv2.dilate(holes.view(np.uint8), np.ones((3, 3), np.uint8))[::step] == 0
    if not clear.any():
        return None
    plane = patch.stored[..., min(1, channels - 1)].astype(np.float32)
    detail = np.abs(plane[::step] - cv2.blur(plane, (3, 3))[::step])[clear]
    strength = min(2 * _calm(detail[:: len(detail) // 4096 + 1]), patch.white / 100)
    noise = np.tile(_noise()[:height, :width], (-(-height // 512), -(-width // 512)))
    return np.atleast_3d(cv2.merge([noise[:height, :width] * np.float32(strength)] * channels))


def with_grain(patch: Canvas, holes: Array, smooth: Array) -> Array:
    """A surface as samples."""
    noise = grain(patch, holes)
    return patch.fitted(smooth if noise is None else smooth + noise)


def paint(patch: Canvas, holes: Array, box: Array) -> Array:
    return with_grain(patch, holes, surface(patch, holes))
