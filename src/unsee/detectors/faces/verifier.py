"""The second look, which tells a face from the hands, animals and plants that YuNet also marks."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window

SIDE = 96
_CONTEXT = 2.4  # a window's side over a face's
_LEAST_IN_VIEW = 0.4


@cache
def _session() -> networks.Session:
    return networks.session(Path(__file__).with_name("verifier.onnx").read_bytes())


def window(box: Array, turns: int) -> Window:
    """It shows the face upright, with the hair and shoulders."""
    side = _CONTEXT * math.sqrt((box[2:] - box[:2]).prod())
    x, y = ((box[:2] + box[2:]) / 2).tolist()
    return Window(x, y, side, side, turns * math.pi / 2)


def logit(pyramid: Pyramid, box: Array, turns: int) -> float:
    """It needs the surroundings, so a face that fills the picture gets the benefit of the doubt."""
    framed, size = window(box, turns), pyramid.level(0).shape[1::-1]
    corners = np.add((framed.x, framed.y), np.outer((-1, 1), (framed.width, framed.height)) / 2)
    if np.ptp(corners.clip(0, size), axis=0).prod() < _LEAST_IN_VIEW * framed.width**2:
        return math.inf
    seen = np.ascontiguousarray(pyramid.cut(framed, SIDE)[None])
    return float(_session().run(None, {"rgb": seen})[0][0])
