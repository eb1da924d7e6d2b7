"""Random changes of angle, size and light, which stretch a few pictures into many."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from unsee.core.arrays import Array


def spread(rng: Generator, low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def pose(rng: Generator, zoom: float, *, turn: float, squash: float) -> Array:
    """A 2×2 map that turns by up to `turn` radians, and squashes one way by up to `squash`."""

    def turning(angle: float) -> Array:
        return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])

    axis, ratio = turning(rng.uniform(0, math.pi)), squash ** (rng.random() ** 2 / 2)
    squashing = axis @ np.diag([ratio, 1 / ratio]) @ axis.T
    return np.asarray(zoom * turning(rng.uniform(-turn, turn)) @ squashing)


def about(linear: Array, source: Array, target: Array) -> Array:
    """The 3×3 map with that linear part which takes one point to the other."""
    matrix = np.eye(3)
    matrix[:2, :2], matrix[:2, 2] = linear, target - linear @ source
    return matrix


def warped(picture: Array, matrix: Array, side: int, border: int) -> Array:
    """The side×side picture that a 3×3 map gives. What it would alias is halved first."""
    while abs(np.linalg.det(matrix[:2, :2])) < 0.3 and min(picture.shape[:2]) >= 4:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
        matrix = matrix @ [[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]
    return cv2.warpPerspective(picture, matrix, (side, side), borderValue=[border] * 4)


def lit(rgb: Array, rng: Generator, strength: float) -> Array:
    """Another exposure, contrast, colour of light and saturation."""
    gains = np.exp(strength * (rng.normal(-0.1, 0.3) + rng.normal(0, 0.08, 3)))
    haze, gamma = strength * rng.uniform(0, 0.7) ** 3, math.exp(strength * rng.normal(0, 0.2))
    curves = (
        np.linspace(0, 1, 256)[:, None] ** gamma * gains * (1 - haze) + haze * rng.random()
    ) * 255
    saturation = math.exp(strength * rng.normal(-0.1, 0.3))
    mixed = cv2.transform(rgb, saturation * np.eye(3) + (1 - saturation) / 3)
    return cv2.LUT(mixed, curves.clip(0, 255).astype(np.uint8)[None])


def shaded(rgb: Array, rng: Generator) -> Array:
    """Uneven light, with soft or hard edges."""
    coarse = rng.random((3, 3), np.float32)
    field = cv2.resize(coarse, rgb.shape[1::-1], interpolation=cv2.INTER_LINEAR) - coarse.mean()
    light = 1 + rng.uniform(0, 0.35) * np.tanh(field * np.float32(spread(rng, 2, 60)))
    return np.asarray(cv2.convertScaleAbs(rgb * light[..., None].astype(np.float32)))


def recorded(rgb: Array, rng: Generator) -> Array:
    """Through a lens, a sensor and a codec."""
    if rng.random() < 0.3:
        rgb = cv2.GaussianBlur(rgb, (5, 5), rng.uniform(0.4, 1.2))
    if rng.random() < 0.2:
        noise = rng.integers(0, 256, rgb.shape[:2], np.uint8)
        share = rng.uniform(0.01, 0.08)
        rgb = cv2.addWeighted(rgb, 1, cv2.merge([noise] * 3), share, -128 * share)
    if rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))]
        rgb = np.asarray(cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR))
    return rgb


def fenced(rgb: Array, rng: Generator) -> Array:
    """Behind a long row of even bars. Such things pass for print until they have been seen."""
    side = len(rgb)
    period, height = spread(rng, 2.5, 14), side * spread(rng, 0.12, 1.5)
    bars = (np.arange(4 * side) / (2 * period) % 1 < rng.uniform(0.15, 0.6)).astype(np.float32)
    fence = np.tile(bars, (round(2 * height), 1))
    fence[:: round(2 * height * rng.uniform(0.2, 1.2))] = 1
    linear = pose(rng, 0.5, turn=math.pi * rng.random() ** 4, squash=1.3)
    matrix = about(linear, np.array(fence.shape[::-1]) / 2, rng.uniform(0, side, 2))
    shares = warped(fence, matrix, side, 0)
    colour = np.full_like(rgb, rng.choice([15, 40, 230]) + rng.integers(20, size=3))
    return np.asarray(cv2.blendLinear(colour, rgb, shares, 1 - shares))
