"""The usual ways of obscuring a whole picture, to compare filters with. `hide` offers none."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError

_RANGE = 255 * 3  # by how much one pixel's samples can change, in sum


def _levels(values: Array) -> Array:
    levels: Array = np.rint(values).clip(0, 255).astype(np.uint8)
    return levels


def _none(rgb: Array, rng: Generator) -> Array:
    return rgb


def _blur(rgb: Array, rng: Generator, sigma: float) -> Array:
    return cv2.GaussianBlur(rgb, (0, 0), sigma)


def _laplace(rgb: Array, rng: Generator, epsilon: float) -> Array:
    """ε-DP between any two pictures of one size: the sensitivity is that of all the pixels."""
    height, width = rgb.shape[:2]
    return _levels(rgb + rng.laplace(0, _RANGE * height * width / epsilon, rgb.shape))


def _dp_pixelation(rgb: Array, rng: Generator, block: int, epsilon: float, pixels: int) -> Array:
    """ε-DP between pictures that differ in at most `pixels` pixels (Fan, 2018).

    The noise goes on each cell's sum, so the smaller cells at the edges get more of it.
    """
    rows, columns = (np.arange(0, length, block) for length in rgb.shape[:2])
    sums = np.add.reduceat(np.add.reduceat(rgb.astype(np.float64), rows, 0), columns, 1)
    heights, widths = np.diff(rows, append=rgb.shape[0]), np.diff(columns, append=rgb.shape[1])
    sums += rng.laplace(0, _RANGE * pixels / epsilon, sums.shape)
    means = _levels(sums / np.outer(heights, widths)[..., None])
    return means.repeat(heights, 0).repeat(widths, 1)


def _pixelation(rgb: Array, rng: Generator, block: int) -> Array:
    return _dp_pixelation(rgb, rng, block, math.inf, 0)


BASELINES: dict[str, tuple[Callable[..., Array], dict[str, float]]] = {
    "none": (_none, {}),
    "blur": (_blur, {"sigma": 2.0}),
    "pixelation": (_pixelation, {"block": 4}),
    "laplace": (_laplace, {"epsilon": 1.0}),
    "dp-pixelation": (_dp_pixelation, {"block": 4, "epsilon": 1.0, "pixels": 16}),
}
"""Each one's function, and its settings with their defaults."""
LEARNED_BASELINES = ("detect-and-perturb", "leace")
"""Those that learn from labelled pictures. They live with the audit."""
_MOST = {"sigma": 500, "block": 10**5, "epsilon": 10**12, "pixels": 10**9}


def spelled(name: str) -> str:
    key = "-".join(name.lower().replace("_", " ").split()).replace("pixelate", "pixelation")
    if (key := {"local-dp": "laplace"}.get(key, key)) not in (*BASELINES, *LEARNED_BASELINES):
        names = ", ".join([*BASELINES, *LEARNED_BASELINES])
        raise UnseeError(f"there is no baseline {name!r}; they are: {names}")
    return key


@dataclass(frozen=True)
class Baseline:
    name: str
    settings: dict[str, float]

    @classmethod
    def of(cls, name: str, **given: float | None) -> "Baseline":
        """Check the name and settings as a person gave them."""
        settings = dict(BASELINES[key := spelled(name)][1])
        for setting, value in given.items():
            if value is None:
                continue
            if setting not in settings:
                raise UnseeError(f"the baseline {key} has no {setting}")
            if not 0 < value <= _MOST[setting]:
                raise UnseeError(f"{setting} must be above 0 and at most {_MOST[setting]:,}")
            if isinstance(settings[setting], int) and not float(value).is_integer():
                raise UnseeError(f"{setting} must be a whole number, not {value}")
            settings[setting] = type(settings[setting])(value)
        return cls(key, settings)

    @property
    def is_random(self) -> bool:
        return "epsilon" in self.settings

    def __str__(self) -> str:
        return ", ".join([self.name, *(f"{key} {value:g}" for key, value in self.settings.items())])

    def __call__(self, rgb: Array, rng: Generator) -> Array:
        """H×W×3 uint8, in and out."""
        return BASELINES[self.name][0](rgb, rng, **self.settings)
