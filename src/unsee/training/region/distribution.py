"""Learning the decoys' distribution from the boxes that the detector gives in private pictures.

Each blur is the one under which every layout is likeliest, given all the others. Of those that are
as good as luck can tell, the widest is taken: it keeps the least of the training pictures.
"""

from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from unsee.core import boxes, quadrilaterals
from unsee.core.arrays import Array
from unsee.pipeline.decoys import ANYWHERE, Blur, Distribution
from unsee.pipeline.slanted_decoys import SlantedDistribution

MOST_LAYOUTS = 10_000
_MOST_ROWS, _RANKS = 1200, 3
_PLACES = (ANYWHERE, 0.3, 0.15, 0.07, 0.03, 0.012, 0.0)
_OFFSETS = (0.15, 0.07, 0.03, 0.012, 0.0)
_SIZES = (0.4, 0.2, 0.1, 0.05, 0.02, 0.0)
_MOST_SLANTED = 0.05
_Choice = TypeVar("_Choice")


def _landing(centres: Array, low: Array, high: Array, blur: float) -> Array:
    """N×N: the chance that each column's centre, blurred, lands between each row's two ends."""
    ends = [(end[:, None] - centres).astype(np.float32) / max(blur, 1e-9) for end in (high, low)]
    return np.asarray(ndtr(ends[0]) - ndtr(ends[1]))


def _likelihoods(chances: Array, floor: Array | float) -> Array:
    """Of each row under the others. The floor keeps one oddity from deciding."""
    others = (chances.sum(1) - chances.diagonal()) / max(len(chances) - 1, 1)
    return np.asarray(np.log(others.clip(0) + 0.01 * floor))


def _widest(likelihoods: dict[_Choice, Array]) -> _Choice:
    """The choices are in order of preference."""
    best = max(likelihoods.values(), key=np.sum)
    losses = {choice: best - each for choice, each in likelihoods.items()}
    return next(c for c, loss in losses.items() if loss.sum() <= 2 * loss.std() * len(loss) ** 0.5)


def _size_blur(sides: Array, pictures: Array) -> tuple[float, float]:
    zooms = np.sqrt(pictures.prod(1, keepdims=True))
    logarithms = np.log(sides / zooms).astype(np.float32)
    apart = logarithms[:, None] - logarithms
    together, against = np.square(apart.sum(2)) / 2, np.square(np.diff(apart)[..., 0]) / 2
    rounding = (0.3 / sides).mean(1, keepdims=True).astype(np.float32) ** 2

    def chances(size: float, shape: float) -> Array:
        along, across = 2 * size**2 + shape**2 + rounding, shape**2 + rounding
        exponents = np.minimum(together / along + against / across, 120) / -2
        return np.asarray(np.exp(exponents) / np.sqrt(along * across))

    return _widest({pair: _likelihoods(chances(*pair), 1) for pair in product(_SIZES, _SIZES[1:])})


def _place_blur(own: Array, first: Array | None, pictures: Array) -> tuple[float, float, bool]:
    places = pictures - boxes.sides(own) + 1
    low, high, floor = own[:, :2] / places, (own[:, :2] + 1) / places, 1 / places.prod(1)

    def free(axis: int, blur: float) -> Array:
        start, end = low[:, axis], high[:, axis]
        if blur == ANYWHERE:
            return np.repeat((end - start)[:, None], len(own), 1)
        mirrored = ((start + end) / 2 * sign + shift for sign, shift in ((1, 0), (-1, 0), (-1, 2)))
        return np.asarray(sum(_landing(centres, start, end, blur) for centres in mirrored))

    def following(axis: int, blur: float) -> Array:
        assert first is not None
        offsets, cell = (own - first)[:, axis] / pictures[:, axis], 0.5 / pictures[:, axis]
        return _landing(offsets, offsets - cell, offsets + cell, blur)

    found = {}
    for chances, blurs in (
        (free, _PLACES),
        *([(following, _OFFSETS)] if first is not None else []),
    ):
        across, down = ({blur: chances(axis, blur) for blur in blurs} for axis in (0, 1))
        for x, y in sorted(product(blurs, blurs), key=lambda pair: -sum(pair)):
            found[x, y, chances is following] = _likelihoods(across[x] * down[y], floor)
    return _widest(found)


def _largest_first(seen: Array, spans: Array, rng: Generator) -> Array:
    mixed = rng.permutation(len(seen))  # or of two equal ones, the upper would always be first
    return np.asarray(seen[mixed[np.argsort(-spans[mixed], kind="stable")]])


def _blurs(layouts: list[tuple[list[int], Array]]) -> list[Blur]:
    blurs = []
    for rank in range(min(max(len(seen) for _, seen in layouts), _RANKS)):
        rows = [(size, seen[rank], seen[0]) for size, seen in layouts if len(seen) > rank]
        pictures, own, first = map(np.array, zip(*rows[:_MOST_ROWS], strict=True))
        place = _place_blur(own, first if rank else None, pictures)
        size_blur, shape_blur = _size_blur(boxes.sides(own), pictures)
        blurs.append(Blur(size_blur, shape_blur, *place))
    return blurs


def fitted(found: list[Array], sizes: Array, jitter: float, rng: Generator) -> Distribution | None:
    """From each picture's boxes, and its width and height. None if there is no box."""
    layouts = [
        (size, _largest_first(seen, boxes.spans(seen), rng))
        for seen, size in zip(found[:MOST_LAYOUTS], sizes.tolist(), strict=False)
        if len(seen)
    ]
    if not layouts:
        return None
    gaps = [boxes.gaps(seen).min() for _, seen in layouts if len(seen) > 1]
    least_gap = int(np.quantile(gaps, 0.02, method="lower")) if len(gaps) >= 100 else 1
    rows = [[*size, *seen.ravel().tolist()] for size, seen in layouts]
    return Distribution(rows, _blurs(layouts), least_gap, jitter)


def slanted(found: list[Array], sizes: Array, jitter: float, rng: Generator) -> SlantedDistribution:
    """From each picture's quadrilaterals, of which it has at least one."""
    layouts = [
        (size, _largest_first(seen, quadrilaterals.spans(seen), rng))
        for seen, size in zip(found, sizes.tolist(), strict=True)
    ]
    upright = [(size, quadrilaterals.bounds(seen, size)) for size, seen in layouts]
    # Shapes are seen again in other turns and places, so their sizes need little blur.
    blurs = [replace(blur, size=min(blur.size, _MOST_SLANTED)) for blur in _blurs(upright)]
    rows = [[*size, *seen.ravel().round(2).tolist()] for size, seen in layouts]
    return SlantedDistribution(rows, blurs, jitter)
