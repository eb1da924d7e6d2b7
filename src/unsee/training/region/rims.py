"""An attacker who knows where each region is, and looks at the pixels just outside it.

That is where a margin that is too narrow shows: in a sliver of the label, its blur, or the ringing
that JPEG spreads round it.
"""

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import quantile_transform

from unsee.core import regions
from unsee.core.arrays import Array
from unsee.core.regions import Region

_BANDS = (1.5, 3, 6, 12)  # where each ends, in pixels from the region
_FOLDS = 4


def features(grey: Array, region: Region) -> Array:
    """How the bands nearest to a region differ from those further out."""
    corners, reach = regions.corners(region), int(_BANDS[-1]) + 1
    left, top = start = (corners.min(0) - reach).clip(0)
    right, bottom = (corners.max(0) + reach).clip(1)
    near = grey[top:bottom, left:right].astype(np.float32)
    if not near.size:
        return np.zeros(4 * len(_BANDS) - 4)
    is_left = cv2.fillPoly(np.ones(near.shape, np.uint8), [corners - start], [0])
    distances = cv2.distanceTransform(is_left, cv2.DIST_L2, 3)
    found = []
    for side in (3, 7):
        sums, counts = (cv2.blur(one, (side, side)) for one in (near * is_left, is_left * 1.0))
        detail = near - sums / np.maximum(counts, 1e-3)
        found += [np.log(np.abs(detail) + 0.5), np.log1p(np.abs(detail)) * np.sign(detail)]
    bands = np.digitize(distances, (0.5, *_BANDS)).ravel()
    sums = np.array([np.bincount(bands, one.ravel(), len(_BANDS) + 2) for one in found])
    means = sums / np.bincount(bands, minlength=len(_BANDS) + 2).clip(1)
    return np.asarray(means[:, 1:-2] - means[:, -2:-1]).ravel()


def accuracy(real: Array, decoys: Array) -> float:
    """From as many rows of features of each. Each pair is judged by a fit to the other folds."""
    rows, labels = np.vstack([real, decoys]), np.repeat([1, 0], len(real))
    ranks = quantile_transform(rows, n_quantiles=min(len(rows), 100))
    pairs = np.tile(np.arange(len(real)), 2)
    guesses = cross_val_predict(
        LogisticRegression(), ranks, labels, groups=pairs, cv=GroupKFold(_FOLDS)
    )
    return float(np.mean(guesses == labels))
