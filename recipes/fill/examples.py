"""Holes in photos, in printed labels and in drawn screens, each with what was truly there."""

import cv2
import numpy as np
from numpy.random import Generator

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.fills import inpaint
from unsee.fills.inpaint import edges, surfaces, texture
from unsee.training.region import augmentation


def _write(rgb: Array, rng: Generator, ink: Array, count: int) -> None:
    for _ in range(count):
        word = "".join(map(chr, rng.integers(48, 123, rng.integers(2, 24))))
        start = rng.integers(-20, rgb.shape[1::-1]).tolist()
        size, weight = augmentation.spread(rng, 0.3, 1.5), int(rng.integers(1, 3))
        cv2.putText(rgb, word, start, int(rng.integers(3)), size, ink.tolist(), weight, cv2.LINE_AA)


def _colour(rng: Generator) -> Array:
    grey = rng.choice([255, 255, 240, 225, 30, rng.integers(256)])
    return rng.integers(256, size=3) if rng.random() < 0.35 else np.full(3, grey)


def _screen(photo: Array, rng: Generator) -> Array:
    """Panels, bars, rules, pictures and words."""
    height, width = photo.shape[:2]
    rgb = np.full_like(photo, _colour(rng))
    for _ in range(rng.integers(2, 14)):
        (x, y), (across, down) = rng.integers((width, height), size=(2, 2))
        x, across = (0, width) if rng.random() < 0.35 else (x, across)
        down = rng.integers(1, 3) if rng.random() < 0.25 else down // rng.integers(1, 4)
        part = np.s_[y : y + down, x : x + across]
        rgb[part] = photo[part] if rng.random() < 0.2 else _colour(rng)
    _write(rgb, rng, _colour(rng), rng.integers(12))
    return rgb


def _outline(size: Array, rng: Generator) -> Array:
    span = augmentation.spread(rng, 10, 0.5 * size.min())
    sides = span * augmentation.spread(rng, 0.6, 1.7) ** np.array([1, -1])
    degrees = rng.uniform(0, 90) * (rng.random() < 0.6)
    return cv2.boxPoints((rng.uniform(0, size).tolist(), sides.tolist(), degrees))


def _label(rgb: Array, outline: Array, rng: Generator) -> None:
    """Blank paper under the hole, a little larger or smaller than it, with lettering round it."""
    centre, paper = outline.mean(0), np.full_like(rgb, rng.uniform(0.5, 1) * _colour(rng).max())
    blank = paper.copy()
    _write(paper, rng, np.full(3, rng.integers(60)), rng.integers(40))
    hole, sheet = np.zeros((2, *rgb.shape[:2]), np.uint8)
    cv2.fillConvexPoly(hole, np.rint(centre + 0.95 * (outline - centre)).astype(np.int32), [1])
    paper[hole > 0] = blank[hole > 0]
    grown = centre + (outline - centre) * rng.uniform(1.05, 1.8) * (1 + rng.normal(0, 0.04, 2))
    grown += rng.normal(0, 0.06, 2) * np.ptp(outline, axis=0)
    cv2.fillConvexPoly(sheet, np.rint(grown).astype(np.int32), [1])
    rgb[sheet > 0] = cv2.GaussianBlur(augmentation.shaded(paper, rng), (3, 3), 0.7)[sheet > 0]


def example(photo: Array, rng: Generator) -> Array:
    """SIDE×SIDE×12: the network's input, and then what it should draw."""
    draw = rng.random()
    rgb = np.ascontiguousarray(np.rot90(photo, rng.choice(4, p=(0.7, 0.1, 0.1, 0.1))))
    rgb = cv2.flip(rgb, 1) if rng.random() < 0.5 else rgb
    rgb = _screen(rgb, rng) if draw < 0.2 else augmentation.lit(rgb, rng, 0.7)
    size = np.array(rgb.shape[1::-1])
    outline, holes = _outline(size, rng), np.zeros(rgb.shape[:2], np.uint8)
    if draw > 0.88:
        _label(rgb, outline, rng)
    cv2.fillConvexPoly(holes, np.rint(outline).astype(np.int32), [1])
    x, y, across, down = cv2.boundingRect(holes)
    if rng.random() < 0.2:  # another region may lie close by
        cv2.fillConvexPoly(holes, np.rint(_outline(size, rng)).astype(np.int32), [1])
    reach = inpaint.reach(across, down)
    left, top = max(x - reach, 0), max(y - reach, 0)
    around = np.s_[top : y + down + reach, left : x + across + reach]
    true, holes = rgb[around], holes[around] > 0
    blanked, size = true * ~holes[..., None], holes.shape[::-1]
    part = inpaint.near(np.array([x, y, x + across, y + down]) - (left, top, left, top), size)
    surface = surfaces.surface(Canvas(blanked[part], "rgb"), holes[part])
    surface = inpaint.as_colours(inpaint.spread(surface, part, size), 255)

    def seen(samples: Array, known: Array) -> tuple[Array, Array]:
        colours, known = inpaint.as_colours(samples, 255), known.astype(np.float32)
        return edges.shrunk(colours, texture.detail(colours, known), known)

    wanted = seen(true, np.ones_like(holes))[0]
    wanted[edges.COLOURS] -= surface
    return np.dstack([edges.window(*seen(blanked, ~holes), surface), wanted]).astype(np.float16)
