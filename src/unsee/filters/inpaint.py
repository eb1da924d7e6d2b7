"""Continuing the surface round a hole across it.

A code is printed on something plain, with lettering and edges close by. Methods that carry the
border inward drag those into streaks. Here the border is first sorted into the surface and what
merely lies on it, and only the surface is continued, with its lighting and its grain.
"""

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters.canvas import Canvas

_WORKING_SIDE = 96
_RING = 3  # working pixels of border that the surface is read from


def _resized(values: Array, size: tuple[int, int], method: int) -> Array:
    return cv2.resize(values, size, interpolation=method).reshape(size[1], size[0], -1)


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


def _on_surface(values: Array, ring: Array, white: float) -> Array:
    """H×W×1: how well each pixel of the ring agrees with the ring's main, evenly lit surface."""
    rows, columns = np.nonzero(ring)
    seen = values[rows, columns].astype(np.float64) / white
    places = np.column_stack([np.ones(len(rows)), rows / ring.shape[0], columns / ring.shape[1]])
    places[:, 1:] -= places[:, 1:].mean(axis=0)
    tried = seen[:: len(seen) // 48 + 1]
    distances = np.abs(seen - tried[:, None]).max(axis=2)
    misses = distances[np.exp(-distances / 0.05).sum(axis=1).argmax()]
    for _ in range(3):
        weights = _agreement(misses)[:, None]
        stiffness = np.diag([1e-9, 0.004, 0.004]) * weights.sum()
        plane = np.linalg.solve(
            places.T @ (places * weights) + stiffness, places.T @ (seen * weights)
        )
        misses = np.abs(seen - places @ plane).max(axis=1)
    agreement = np.zeros((*ring.shape, 1), np.float32)
    agreement[rows, columns, 0] = _agreement(misses)
    return agreement


def _agreement(misses: Array) -> Array:
    """Strict on plain paper, and lenient where nothing is plain."""
    tolerance = 0.02 + 4 * np.quantile(misses, 0.35)
    return np.asarray(1 / (1 + (misses / tolerance) ** 6) + 1e-6)


def surface(patch: Canvas, holes: Array) -> Array:
    """H×W×C float32 values for the holes, from the pixels outside them."""
    height, width, _ = patch.stored.shape
    if holes.all():
        return np.tile(patch.samples((235, 235, 235)).astype(np.float32), (height, width, 1))
    values: Array = patch.stored.astype(np.float32)
    if patch.stored.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0, neginf=0)
    if patch.has_alpha:  # so that the colour of faint pixels counts for little
        values[..., :-1] *= values[..., -1:] / patch.white
    shrink = min(_WORKING_SIDE / (height * width) ** 0.5, 1)
    size = (max(round(width * shrink), 1), max(round(height * shrink), 1))
    known = _resized((~holes).astype(np.float32), size, cv2.INTER_AREA)
    values = _resized(values, size, cv2.INTER_AREA) / np.maximum(known, 1e-6)
    near = cv2.dilate((known < 0.999).view(np.uint8), np.ones((2 * _RING - 1,) * 2, np.uint8))
    ring = near.reshape(known.shape[:2]).astype(bool) & (known[..., 0] > 0)
    if not ring.any():
        ring = known[..., 0] > 0
    smooth = _spread(values, known * _on_surface(values, ring, patch.white))
    if patch.has_alpha:
        smooth[..., :-1] *= patch.white / np.maximum(smooth[..., -1:], patch.white * 1e-4)
    return _resized(smooth, (width, height), cv2.INTER_LINEAR)


def grain(patch: Canvas, holes: Array) -> Array:
    """Noise as strong as that of the calmer surroundings: none in a screenshot."""
    if patch.has_alpha or patch.stored.dtype.kind == "f":
        return np.zeros(1, np.float32)
    clear = cv2.dilate(holes.view(np.uint8), np.ones((3, 3), np.uint8)) == 0
    if not clear.any():
        return np.zeros(1, np.float32)
    plane = patch.stored[..., min(1, patch.stored.shape[2] - 1)].astype(np.float32)
    detail = np.abs(plane - cv2.blur(plane, (3, 3)))[clear]
    strength = min(2 * float(np.quantile(detail, 0.35)), patch.white / 100)
    # The noise only imitates a look, so a fixed seed costs no privacy and keeps runs repeatable.
    noise = np.random.default_rng(0).standard_normal(holes.shape, np.float32)
    return np.asarray(cv2.GaussianBlur(noise, (3, 3), 0.7)[..., None] * (2 * strength))
