"""A small network that reads clear Latin print, far faster than the reader.

It knows when it is in doubt, and that other scripts are other. `recipes/skimmer` rebuilds it.
"""

import string
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array

HEIGHT, STEP = 32, 4
"""Of a strip, and from one of the network's outputs to the next, in pixels."""

FOREIGN = "\ufffd"
"""Stands for any character that is not in the alphabet."""
_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýąćčďęěğłńňőœřśšşťůűźżžășț"
ALPHABET = [
    "",
    *f" {FOREIGN}{string.ascii_letters}{string.digits}{string.punctuation}",
    *f"{_ACCENTED}{_ACCENTED.upper()}ßı€£¥°§«»·¿¡©®",
]
"""By the network's classes. The first is "no character here"."""
_LEAST_CONTRAST, _LEAST_CHANCE = 24, 0.2


def ink(strip: Array) -> Array:
    """H×W: how far each pixel is from the paper's colour, with 1 for the strongest strokes."""
    paper = np.median(strip[::2, ::2], axis=(0, 1))
    apart = np.maximum.reduce(cv2.split(cv2.absdiff(strip, np.append(paper, 0))))
    contrast = max(np.quantile(apart[::2, ::2], 0.99), _LEAST_CONTRAST)
    return np.asarray(np.minimum(apart / contrast, 2), np.float32)


@cache
def session() -> networks.Session:
    return networks.session(Path(__file__).with_suffix(".onnx").read_bytes())


def chances(strip: Array) -> Array:
    """N×classes, for each step along an RGB strip.

    The network may share a character's chance among neighbouring steps, so that it wins none. Here
    it is gathered at one, and a character that may be there wins over none, with its low chance.
    """
    shared = np.pad(session().run(None, {"ink": ink(strip)[None, None]})[0], ((1, 1), (0, 0)))
    before, own, after = shared[:-2], shared[1:-1], shared[2:]
    gathered: Array = np.minimum(before + own + after, 1) * ((own >= before) & (own > after))
    gathered[:, 0] = _LEAST_CHANCE
    return gathered
