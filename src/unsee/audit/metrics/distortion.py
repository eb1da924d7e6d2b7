"""How far an output is from its original, and whether a secret came through untouched."""

from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.regions import Region, mask
from unsee.data.boxes import bounds

_WINDOW = 11
MISSED, UNTOUCHED = 0.1, 0.9
"""A secret is so if more than this share of it is intact."""
_RESAVED = 24  # levels by which saving a JPEG again may move a small patch's brightness


@dataclass(frozen=True, slots=True)
class Distortion:
    l1: float
    mse: float
    ssim: float
    changed: float
    looks_the_same: bool


def _ssim(x: Array, y: Array) -> float:
    """Of Wang et al. (2004), with their Gaussian window, for one channel from 0 to 1."""

    def local(values: Array) -> Array:
        return cv2.GaussianBlur(values, (_WINDOW, _WINDOW), 1.5)

    means, squares = local(x) * local(y), local(x) ** 2 + local(y) ** 2
    light = (2 * means + 0.01**2) / (squares + 0.01**2)
    structure = (2 * (local(x * y) - means) + 0.03**2) / (local(x * x + y * y) - squares + 0.03**2)
    edge = _WINDOW // 2
    inner = slice(edge, -edge) if min(x.shape) >= _WINDOW else slice(None)
    return float((light * structure)[inner, inner].mean())


def between(original: Array, output: Array) -> Distortion:
    apart = cv2.absdiff(original, output)
    channels = (cv2.split(picture / np.float32(255)) for picture in (original, output))
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (original, output)]
    return Distortion(
        l1=cv2.norm(apart, cv2.NORM_L1) / apart.size / 255,
        mse=cv2.norm(apart, cv2.NORM_L2SQR) / apart.size / 255**2,
        ssim=float(np.mean([_ssim(x, y) for x, y in zip(*channels, strict=True)])),
        changed=float(apart.any(2).mean()),
        looks_the_same=bool(cv2.blur(cv2.absdiff(*greys), (4, 4)).max() <= _RESAVED),
    )


def intact(original: Array, output: Array, outline: Array) -> float:
    """The share of the secret's strong edges that are still as they were.

    Pixels would not do: a black box leaves half of a code's pixels black.
    """
    left, top, right, bottom = bounds(outline, original.shape[1::-1])
    before, after = (p[top:bottom, left:right].astype(np.int16) for p in (original, output))
    inside = mask([Region("", (outline - (left, top)).tolist())], *before.shape[:2]) > 0
    moved = np.abs(before - after).max(2)
    steps, shifts = [], []
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        both = inside[one] & inside[other]
        steps.append(np.abs(before[one] - before[other]).max(2)[both])
        shifts.append(np.maximum(moved[one], moved[other])[both])
    step, shift = np.concatenate(steps), np.concatenate(shifts)
    strong = step >= step.max(initial=0) / 2
    return float(np.sum(shift[strong] <= step[strong] / 5) / max(strong.sum(), 1))
