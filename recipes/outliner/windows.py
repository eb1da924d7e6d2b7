"""Things set into photos, and the windows on them that the outliner is shown."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from recipes.outliner import things
from unsee.core import quadrilaterals
from unsee.core.arrays import Array
from unsee.detectors import outliner
from unsee.training.region import augmentation

EACH = 3
"""Windows on one thing."""
_EMPTY = 0.06  # of the scenes, in which the detector was wrong


def _corners(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) - 0.5


def _moved(points: Array, matrix: Array) -> Array:
    return np.asarray(cv2.perspectiveTransform(points[None].astype(float), matrix)[0])


def _ground(photo: Array, side: int, rng: Generator) -> Array:
    taken = int(min(side * augmentation.spread(rng, 0.6, 1.5), *photo.shape[:2]))
    y, x = rng.integers(np.subtract(photo.shape[:2], taken) + 1)
    ground = cv2.resize(photo[y : y + taken, x : x + taken], (side, side))
    return augmentation.lit(ground, rng, 0.7) if rng.random() < 0.5 else ground


def _photographed(rgb: Array, rng: Generator) -> Array:
    if rng.random() < 0.15:
        rgb = augmentation.shaded(rgb, rng)
    if rng.random() < 0.25:
        rgb = cv2.GaussianBlur(rgb, (7, 7), rng.uniform(0.4, 1.3))
    if rng.random() < 0.2:
        noise = rng.integers(0, 256, rgb.shape, np.uint8)
        rgb = cv2.addWeighted(rgb, 1, noise, share := rng.uniform(0.01, 0.1), -128 * share)
    if rng.random() < 0.85:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 97))]
        rgb = np.asarray(cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR))
    return rgb


def _lit(rgb: Array, rng: Generator) -> Array:
    if rng.random() < 0.15:
        return rgb
    rgb = augmentation.lit(augmentation.shaded(rgb, rng), rng, 1)
    return np.asarray(cv2.convertScaleAbs(rgb, alpha=min(rng.uniform(0.4, 1.6), 1)))


def _scene(photo: Array, rng: Generator) -> tuple[Array, Array, Array, Array]:
    """The picture, the mask of what is to be outlined, its corners, and those of its core."""
    thing, span = things.drawn(rng), augmentation.spread(rng, 18, 150)
    x, y, width, height = cv2.boundingRect(thing.own)
    zoom, own = span / math.sqrt(width * height), _corners(x, y, x + width, y + height)
    is_upright = rng.random() < 0.12
    linear = augmentation.pose(rng, zoom, turn=math.pi * (not is_upright), squash=2.2 - is_upright)
    side = round(2.3 * np.linalg.norm(linear @ np.diag([width, height]), axis=0).max())
    matrix = augmentation.about(linear, own.mean(0), np.zeros(2))
    matrix[2] += rng.uniform(-0.7, 0.7, 2) * (rng.random() < 0.7) / side @ matrix[:2]
    matrix = augmentation.about(np.eye(2), np.zeros(2), side / 2 + rng.random(2)) @ matrix
    masks = cv2.merge([thing.alpha, thing.own])
    masks = cv2.copyMakeBorder(masks, 8, 8, 8, 8, cv2.BORDER_CONSTANT, value=[0, 0])
    rgb = cv2.copyMakeBorder(_lit(thing.rgb, rng), 8, 8, 8, 8, cv2.BORDER_REPLICATE)
    padded = matrix @ [[1, 0, -8], [0, 1, -8], [0, 0, 1]]
    rgb, masks = (augmentation.warped(layers, padded, side, 0) for layers in (rgb, masks))
    alpha = masks[..., 0] / np.float32(255)
    if rng.random() < 0.25:
        alpha = alpha.round()
    elif rng.random() < 0.2:
        alpha = cv2.GaussianBlur(alpha, (3, 3), 0.7)
    if rng.random() < 0.2:
        rgb = cv2.GaussianBlur(rgb, (3, 3), rng.uniform(0.5, 1))
    if rng.random() < _EMPTY:
        alpha, masks = alpha * 0, masks * 0
    picture = cv2.blendLinear(rgb, _ground(photo, side, rng), alpha, 1 - alpha)
    outline = cv2.convexHull(cv2.findNonZero(thing.own))[:, 0]
    core = _moved(_corners(*thing.core), matrix)
    return _photographed(picture, rng), masks[..., 1], _moved(outline, matrix), core


def _framed(outline: Array, core: Array, rng: Generator) -> Array:
    """As a last look is framed, or as roughly as a detector finds it."""
    draw = rng.random()
    points, error = (
        (outline, 0.025) if draw < 0.5 else (core, 0.07) if draw < 0.75 else (outline, 0.1)
    )
    if draw > 0.85:
        points = _corners(*outline.min(0), *outline.max(0))
    rectangle = quadrilaterals.rectangle(points)
    centre, sides = rectangle.mean(0), (rectangle[1:3] - rectangle[:2]) / 2
    change = np.diag(np.exp(rng.normal(0, 1.5 * error) + rng.normal(0, error, 2)))
    moved = (_corners(-0.5, -0.5, 1.5, 1.5) @ change + rng.normal(0, 1.5 * error, 2)) @ sides
    turned = moved @ augmentation.pose(rng, 1, turn=2 * error, squash=1)
    return np.roll(centre + turned, rng.integers(4), 0)


def made(photo: Array, rng: Generator) -> Array:
    """EACH×SIDE×SIDE×4 uint8: the colours, and the share of each pixel that is to be outlined."""
    picture, mask, outline, core = _scene(photo, rng)
    matrices = [outliner.framing(_framed(outline, core, rng)) for _ in range(EACH)]
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (outliner.SIDE, outliner.SIDE)
    return np.array(
        [
            np.dstack([outliner.window(picture, m), cv2.warpAffine(mask, m, size, flags=flags)])
            for m in matrices
        ]
    )
