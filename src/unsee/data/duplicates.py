"""Finding copies of one picture: saved again, resized, or with something stamped on a part."""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from unsee.core.arrays import Array

CELLS = (16, 16)
"""A sketch is a 16×16 grey thumbnail, held as 16 cells of 4×4 samples."""
_NEIGHBOURS = 4
_FURTHEST = 24  # between two cells that are worth comparing
_FLAT = 0.6  # a cell with a smaller deviation says nothing of where it came from
_PAIRS_AT_ONCE = 4096


def sketch(rgb: Array) -> Array:
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (16, 16), interpolation=cv2.INTER_AREA)
    return grey.reshape(4, 4, 4, 4).swapaxes(1, 2).reshape(CELLS)


def _candidates(sketches: Array) -> Array:
    """Pairs that are near in some cell. A stamp leaves the other cells as they were."""
    count, found = len(sketches), [np.empty(0, np.int64)]
    for cell in sketches.swapaxes(0, 1):
        [detailed] = np.nonzero(cell.std(1) >= _FLAT)
        if len(detailed) > 1:
            points = cell[detailed]
            _, near = KDTree(points).query(points, _NEIGHBOURS, 3, distance_upper_bound=_FURTHEST)
            own, rank = np.nonzero(np.asarray(near) < len(points))
            ends = detailed[own], detailed[np.asarray(near)[own, rank]]
            found.append(np.unique(np.minimum(*ends) * count + np.maximum(*ends)))
    pairs: Array = np.stack(np.divmod(np.unique(np.concatenate(found)), count), 1)
    return pairs.compress(pairs[:, 0] != pairs[:, 1], axis=0)


def _are_alike(both: Array) -> Array:
    """For N×2 sketches: whether many cells differ by little, compared with their own detail."""
    both = both.astype(np.float32)
    detail = both.std(3)
    apart = np.sqrt(np.square(both[:, 0] - both[:, 1]).mean(2))
    matched = ((apart <= 0.25 * detail.min(1)) & (detail.min(1) >= _FLAT)).sum(1)
    alike: Array = matched >= np.maximum(3, 0.4 * (detail >= _FLAT).sum(2).min(1))
    return alike


def alike(sketches: Array) -> Array:
    """N×2: the places of pictures that are copies of each other."""
    pairs = _candidates(sketches)
    parts = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    return np.concatenate([part[_are_alike(sketches[part])] for part in parts])


def sharing(keys: Array) -> Array:
    """N×2: each place, beside the first that has its key."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.stack([np.arange(len(keys)), first[inverse]], 1)


def groups(count: int, *links: Array) -> Array:
    """A number for each picture. Linked ones share it, and it rises with a group's first place."""
    ends = np.concatenate(links)
    graph = coo_array((np.ones(len(ends), bool), (ends[:, 0], ends[:, 1])), (count, count))
    return connected_components(graph, directed=False)[1]
