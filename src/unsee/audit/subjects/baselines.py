"""Baselines as subjects: at a strength that is given, or at one that matches a distortion."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from unsee.audit.subjects import erasers
from unsee.audit.subjects.erasers import Obfuscator
from unsee.audit.subjects.subjects import Given, Learner, Release, Shortfall, Subject, pixels
from unsee.core.errors import UnseeError
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.data.rows import Side
from unsee.nn.budget import Budget
from unsee.transforms import baselines
from unsee.transforms.baselines import Baseline

_USUAL_MSE = 0.01
_MOST_PIXELS, _LEAST_PICTURES, _MOST_PICTURES = 2**22, 8, 1000  # that a distortion is matched on
_DIALS = {
    "blur": ("sigma", 0.1, 500),
    "pixelation": ("block", 1, 1000),
    "laplace": ("epsilon", 1e12, 1e-2),
    "dp-pixelation": ("epsilon", 1e6, 1e-3),
}
"""The setting that matches a distortion, and its weakest and strongest values."""


def baseline(
    name: str,
    *,
    sigma: float | None = None,
    block: int | None = None,
    epsilon: float | None = None,
    pixels: int | None = None,
    max_mse: float | None = None,
    seed: int | None = None,
) -> Subject | Learner:
    """A usual way of obscuring whole pictures, to audit beside a filter.

    Args:
        name: "none", "blur", "pixelation", "laplace" (or "local-dp"), "dp-pixelation",
            "detect-and-perturb" or "leace". The last two learn from the training split.
        sigma: The blur's standard deviation, in pixels.
        block: The side of a pixelation's cells.
        epsilon: The ε of differential privacy.
        pixels: How many changed pixels DP pixelation hides.
        max_mse: Sets the strength, to about this distortion on the training split. For those that
            learn, the default is 0.01.
        seed: Repeats the noise, which otherwise comes from the operating system.
    """
    key = baselines.spelled(name)
    given = {"sigma": sigma, "block": block, "epsilon": epsilon, "pixels": pixels}
    if max_mse is not None and not 0 < max_mse <= 1:
        raise UnseeError(f"the MSE must be above 0 and at most 1, not {max_mse:g}")
    if key in baselines.LEARNED_BASELINES:
        if any(value is not None for value in given.values()):
            raise UnseeError(f"the baseline {key} has no setting but its MSE")
        return Learner(partial(_learned, key, max_mse or _USUAL_MSE, seed))
    chosen = Baseline.of(key, **given)
    if max_mse is None:
        return _subject(chosen, seed)
    if key not in _DIALS or given[_DIALS[key][0]] is not None:
        raise UnseeError(f"the baseline {chosen} has no strength left for an MSE to set")
    return Learner(partial(_dialled, chosen, max_mse, seed))


def _subject(obfuscate: Obfuscator, seed: int | None) -> Subject:
    def released(numbered: tuple[int, Given]) -> Release:
        number, given = numbered
        content = int.from_bytes(hashlib.sha256(given.file).digest())
        rng = np.random.default_rng(None if seed is None else [abs(seed), number, content])
        return Release(obfuscate(pixels(given.file), rng))

    warning = "The noise is seeded. Whoever knows the seed can remove it, and no attacker here did."
    return Subject(
        f"the baseline {obfuscate}",
        lambda givens: mapped(released, enumerate(givens)),
        warnings=(warning,) if obfuscate.is_random and seed is not None else (),
    )


def _matched(
    make: Callable[[float], Obfuscator],
    most: float,
    seed: int | None,
    contents: Contents,
    budget: Budget,
) -> Subject:
    """The strongest that keeps to the MSE. `make` takes a strength from 0 to 1."""
    places = np.concatenate([contents.on(Side.TRAIN), contents.on(Side.ATTACK)])
    count = _MOST_PIXELS / contents.sizes[places].prod(1, float).mean()
    chosen = places[: int(np.clip(count, _LEAST_PICTURES, _MOST_PICTURES))]
    pictures, low, high = [contents.rgb(place) for place in chosen], 0.0, 1.0

    def mse(strength: float) -> float:
        obfuscate, rng = make(strength), np.random.default_rng(0)
        errors = [cv2.norm(p, obfuscate(p, rng), cv2.NORM_L2SQR) / p.size for p in pictures]
        return float(np.mean(errors)) / 255**2

    for step in range(11):
        budget.progress("Matching the distortion", step / 11)
        middle = (low + high) / 2
        low, high = (middle, high) if mse(middle) <= most else (low, middle)
    subject = _subject(make(low), seed)
    if low == 0 and (least := mse(0)) > most:
        warning = f"The asked MSE of {most:g} was not reached: at its weakest it has {least:.2g}."
        return replace(subject, warnings=(*subject.warnings, Shortfall(warning)))
    return subject


def _dialled(
    chosen: Baseline, most: float, seed: int | None, contents: Contents, budget: Budget
) -> Subject:
    setting, weakest, strongest = _DIALS[chosen.name]

    def make(strength: float) -> Baseline:
        value = weakest * math.pow(strongest / weakest, strength)
        value = round(value) if setting == "block" else float(f"{value:.3g}")
        return replace(chosen, settings=chosen.settings | {setting: value})

    return _matched(make, most, seed, contents, budget)


def _learned(
    name: str, most: float, seed: int | None, contents: Contents, budget: Budget
) -> Subject:
    return _matched(erasers.learned(name, contents, budget), most, seed, contents, budget)
