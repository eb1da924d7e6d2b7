"""Fine detail for a hole, copied block by block from the surroundings that look most like it.

This is the image quilting of Efros and Freeman (2001), on the high frequencies alone.
"""

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.fills.inpaint import edges, surfaces

_FINEST = 2.5  # pixels; anything smaller is detail, however small the hole
_BLOCK = 8  # cells of the network's window
_ROUGHNESS_COUNTS = 3
_WEIGHTS = np.array([1, 1, 1, _ROUGHNESS_COUNTS], np.float32)
_STRENGTH = 0.85  # copied detail is never the true one, so the last of it would only add error
_STRONGEST = 4  # times the mean; clipping there keeps letters and outlines from being copied


def detail(colours: Array, known: Array) -> Array:
    """H×W×1: the brightness that is too fine for the network's window. It is zero in holes."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    across, down = (max(round(min(n / _FINEST, edges.SIDE / 2)), 1) for n in (width, height))
    sums, shares = (
        cv2.resize(surfaces.shrunk(layer, (across, down)), (width, height))
        for layer in (grey, known)
    )
    return np.atleast_3d((grey - sums / np.maximum(shares, 1e-3)) * known)


def _looks(whole: Array) -> Array:
    """For the block that starts at each cell: the mean of each layer in each of its quarters."""
    half = _BLOCK // 2
    means = cv2.blur(whole, (half, half), anchor=(0, 0)) * _WEIGHTS
    count = edges.SIDE - _BLOCK + 1
    return np.dstack([means[y : y + count, x : x + count] for y in (0, half) for x in (0, half)])


def quilted(detail: Array, whole: Array, shares: Array) -> Array:
    """H×W×1 detail for the holes, which `whole` shows at the network's size."""
    quilt, looks = np.zeros_like(detail), _looks(whole)
    block = np.ones((_BLOCK, _BLOCK), np.uint8)
    is_known = cv2.erode(shares, block, anchor=(0, 0))[: len(looks), : len(looks)] > 0.999
    sources = 2 * np.argwhere(is_known[::2, ::2])
    if not len(sources):
        return quilt
    wanted = _BLOCK * np.argwhere(~is_known[::_BLOCK, ::_BLOCK])
    offered, sought = looks[*sources.T], looks[*wanted.T]
    distances = np.square(sought[:, None] - offered).sum(axis=2) + 1e-4
    # Without a little chance, neighbours would all take the same source, and show a pattern.
    distances *= np.random.default_rng(0).uniform(1, 2.5, distances.shape)
    chosen, step = distances.argmin(axis=1), np.divide(detail.shape[:2], edges.SIDE)
    roughness = sought[:, 3::4].mean(axis=1) / _ROUGHNESS_COUNTS
    for place, source, strength in zip(wanted, sources[chosen], (roughness / 2) ** 2, strict=True):
        start, end = (np.rint(cell * step).astype(int) for cell in (place, place + _BLOCK))
        (y, x), (down, across) = (source * step).astype(int), end - start
        piece = detail[y : y + down, x : x + across].clip(*_STRONGEST * strength * np.r_[-1, 1])
        if piece.size:
            gain = _STRENGTH * min(strength / (np.abs(piece).mean() + 1e-6), 1.3)
            quilt[start[0] :, start[1] :][: piece.shape[0], : piece.shape[1]] = gain * piece
    return quilt
