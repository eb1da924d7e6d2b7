"""Pictures of the secret alone, and pasting them into others."""

import hashlib
import math
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.data import arrays, rows
from unsee.data.contents import opened
from unsee.data.picture_set import Pictures
from unsee.training.region import augmentation
from unsee.training.region.dataset import shrunk

MOST = 100
_LONGEST, _LEAST_SIDE = 160, 8


def _cutout(canvas: Canvas, name: object) -> Array:
    opaque = np.full(canvas.size[::-1], 255, np.uint8)
    alpha = np.rint(canvas.upright[..., -1] * (255 / canvas.white)) if canvas.has_alpha else opaque
    rgba = np.dstack([canvas.rgb(), alpha.clip(0, 255).astype(np.uint8)])
    x, y, width, height = cv2.boundingRect((rgba[..., 3] > 32).view(np.uint8))
    if min(width, height) < _LEAST_SIDE:
        raise UnseeError(f"the example {name} is transparent, or under {_LEAST_SIDE} pixels a side")
    # Colour under transparent pixels would bleed into the edge when it is resampled.
    weighted = shrunk(
        cv2.cvtColor(rgba[y : y + height, x : x + width], cv2.COLOR_RGBA2mRGBA), _LONGEST
    )
    return np.ascontiguousarray(weighted)


def read(examples: Path | Pictures) -> list[Array]:
    """H×W×4 uint8, with the colour multiplied by the alpha."""
    if not isinstance(examples, Path):
        given = list(islice(arrays.canvases(examples, "example"), MOST + 1))
        if len(given) > MOST:
            raise UnseeError(f"the limit for cut-outs is {MOST}; whole pictures go in the set")
        return [_cutout(canvas, number) for number, canvas in enumerate(given)]
    listed = rows.from_folder(examples, "examples").rows
    if len(listed) > MOST:
        raise UnseeError(
            f"{examples} has {len(listed)} pictures, and the limit for cut-outs is {MOST}. Whole"
            " pictures that show the secret go under --private"
        )
    return [_cutout(opened(row.path)[1].frames[0].canvas, row.path) for row in listed]


def _without_ground(cutout: Array) -> Array:
    """A cut-out that has no transparency, less the plain ground that its corners show."""
    corners = cutout[[0, 0, -1, -1], [0, -1, 0, -1]].astype(int)
    if cutout[..., 3].min() < 255 or np.ptp(corners, axis=0).max() > 24:
        return cutout
    is_ground = np.abs(cutout - corners.mean(0)).max(2) < 32
    parts = cv2.connectedComponents(np.pad(is_ground, 1, constant_values=True).view(np.uint8))[1]
    is_kept = parts[1:-1, 1:-1] != parts[0, 0]
    return cutout * is_kept[..., None] if is_kept.mean() > 0.15 else cutout


def variants(cutouts: list[Array]) -> list[Array]:
    """A logo that was given on white may turn up without it."""
    return cutouts + [_without_ground(cutout) for cutout in cutouts]


def lookalike(cutout: Array, other: Array, rng: Generator) -> Array:
    """Something pasted that is not the secret, so that pasting alone is no evidence.

    It is a piece of another picture, or a drawing in the cut-out's own colours.
    """
    height, width = cutout.shape[:2]
    if rng.random() < 0.5:
        side = max(round(min(other.shape[:2]) * rng.uniform(0.2, 1)), 1)
        y, x = rng.integers(np.subtract(other.shape[:2], side) + 1)
        rgb = cv2.resize(other[y : y + side, x : x + side], (width, height))
    else:
        own = cutout[..., :3][cutout[..., 3] == cutout[..., 3].max()]
        colours = np.where(
            rng.random((5, 1)) < 0.5, rng.choice(own, 5), rng.integers(256, size=(5, 3))
        )
        rgb = np.full((height, width, 3), colours[0], np.uint8)
        for colour in colours[1:-1].tolist():
            points = rng.integers((width, height), size=(rng.integers(3, 6), 2))
            cv2.fillPoly(rgb, [points.astype(np.int32)], colour)
        word = "".join(map(chr, rng.integers(65, 91, rng.integers(7))))
        start = (width // 8, int(rng.integers(height // 3, height)))
        cv2.putText(rgb, word, start, cv2.FONT_HERSHEY_DUPLEX, width / 130, colours[-1].tolist(), 2)
    alpha = cutout[..., 3] if rng.random() < 0.6 else np.full((height, width), 255, np.uint8)
    return cv2.cvtColor(np.dstack([rgb, alpha]), cv2.COLOR_RGBA2mRGBA)


def paste(scene: Array, cutout: Array, centre: Array, span: float, rng: Generator) -> Array:
    """In place, at any angle and in any light. Give the convex outline that it has there."""
    height, width = cutout.shape[:2]
    turn = math.pi if rng.random() < 0.6 else 0.4
    linear = augmentation.pose(rng, span / math.sqrt(width * height), turn=turn, squash=2.2)
    side = math.ceil(1.4 * np.abs(linear @ [[width, width], [height, -height]]).max()) + 2
    matrix = augmentation.about(linear, np.array([width, height]) / 2, np.zeros(2))
    matrix[2] += rng.uniform(-0.4, 0.4, 2) / side @ matrix[:2]  # perspective
    matrix = augmentation.about(np.eye(2), np.zeros(2), np.full(2, side / 2)) @ matrix
    moved = cv2.cvtColor(augmentation.warped(cutout, matrix, side, 0), cv2.COLOR_mRGBA2RGBA)
    rgb, alpha = augmentation.lit(augmentation.shaded(moved[..., :3], rng), rng, 1), moved[..., 3]
    if rng.random() < 0.5:
        sigma = rng.uniform(0.4, 1.3)
        rgb = np.where(
            alpha[..., None] > 0, rgb, cv2.dilate(rgb * (alpha[..., None] > 0), np.ones((3, 3)))
        )
        rgb, alpha = (
            cv2.GaussianBlur(rgb, (5, 5), sigma),
            cv2.GaussianBlur(alpha, (3, 3), sigma / 2),
        )
    corner = np.rint(centre - side / 2).astype(int)
    (left, top), (right, bottom) = corner.clip(0), (corner + side).clip(0, scene.shape[1::-1])
    if left < right and top < bottom:
        part = np.s_[top - corner[1] : bottom - corner[1], left - corner[0] : right - corner[0]]
        shares, under = alpha[part] / np.float32(255), scene[top:bottom, left:right]
        under[:] = cv2.blendLinear(rgb[part], under, shares, 1 - shares)
    points = cv2.findNonZero((alpha >= alpha.max() // 4).view(np.uint8))
    return np.asarray(cv2.convexHull(points).reshape(-1, 2) + corner)


def stamped(rgb: Array, cutouts: list[Array], seed: int) -> tuple[Array, Array]:
    """A copy of the picture with one of the cut-outs somewhere in it, and that one's outline."""
    rng, size, copy = np.random.default_rng(seed), np.array(rgb.shape[1::-1]), rgb.copy()
    span = max(size.min() * augmentation.spread(rng, 0.07, 0.35), min(24, size.min() / 2), 2)
    edge = np.minimum(0.8 * span, size / 2)
    cutout = cutouts[rng.integers(len(cutouts))]
    return copy, paste(copy, cutout, rng.uniform(edge, size - edge), span, rng)


def digest(cutouts: list[Array]) -> str | None:
    return hashlib.sha256(b"".join(c.tobytes() for c in cutouts)).hexdigest() if cutouts else None
