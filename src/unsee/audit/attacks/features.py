"""Numbers that describe a picture at its full size, and its file. Networks see neither."""

import cv2
import numpy as np

from unsee.core.arrays import Array

_HEAD = 48  # bytes of the file
_STEPS = np.array([0, 1, 2, 3, 5, 9, 17, 33, 65, 129, 225])


def _histogram(picture: Array, channel: int = 0) -> Array:
    counts = cv2.calcHist([picture], [channel], None, [256], [0, 256]).ravel()
    shares: Array = counts / (picture.shape[0] * picture.shape[1])
    return shares


def of(rgb: Array, file: bytes = b"") -> Array:
    levels = np.stack([_histogram(rgb, channel) for channel in range(3)])
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    detail = cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S))
    corners = rgb[[0, 0, -1, -1], [0, -1, 0, -1]]
    parts = [
        (*rgb.shape[:2], len(file)),
        tuple(file[:_HEAD].ljust(_HEAD, b"\0")),
        levels.reshape(3, 16, 16).sum(2),
        levels.reshape(3, 64, 4).sum(1),  # the two lowest bits
        levels[:, [0, 255]],
        levels.max(1),
        levels.argmax(1),
        np.add.reduceat(_histogram(detail), _STEPS),
        # The smoothest and the busiest patch, at three sizes.
        [cv2.minMaxLoc(cv2.boxFilter(detail, cv2.CV_32F, (n, n)))[:2] for n in (4, 8, 24)],
        cv2.resize(rgb, (4, 4), interpolation=cv2.INTER_AREA),
        corners,
        corners & 1,
    ]
    return np.concatenate(parts, axis=None, dtype=np.float32)
