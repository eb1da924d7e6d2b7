"""Hiding presence in photos: tight outlines, the margin that they need, and decoys like them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from unsee.core import quadrilaterals
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.progress import counting
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.detectors.kind import Scene
from unsee.nn.budget import Budget
from unsee.pipeline.outlined import Finder, OutlinedDetector, Outlining
from unsee.pipeline.slanted_decoys import SlantedDistribution
from unsee.training.region import distribution, rims
from unsee.training.region.dataset import Partners

LEAST_PICTURES = 8
_MOST_PICTURES = 600
_MARGINS = (0.5, 1, 1.5, 2, 3, 4, 6, 8)
_JITTER = 0.02


@dataclass(frozen=True)
class Outlined:
    outlining: Outlining
    decoys: SlantedDistribution
    rim_accuracy: float
    """Of an attacker who looks just outside the regions."""


def _rims(rgb: Array, shape: Array, outlining: Outlining) -> list[Array]:
    """For each margin."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    wider = (quadrilaterals.grown(shape[None], margin) for margin in _MARGINS)
    return [rims.features(grey, *outlining.regions(one, (0, 0), "", 0)) for one in wider]


def _examiner(
    contents: Contents, detector: OutlinedDetector
) -> Callable[[tuple[int, int]], tuple[Array, list[list[Array]]]]:
    def examined(pair: tuple[int, int]) -> tuple[Array, list[list[Array]]]:
        """A private picture's outlines, and the first one's rims there and in a public picture."""
        private, public = map(contents.rgb, pair)
        if not len(found := detector.found(Scene(Canvas(private, "rgb")))):
            return found, []
        shift = np.subtract(public.shape[1::-1], private.shape[1::-1]) / private.shape[1::-1]
        moved = found[0] + found[0].mean(0) * shift
        return found, [
            _rims(*one, detector.outlining) for one in ((private, found[0]), (public, moved))
        ]

    return examined


def learned(
    contents: Contents, places: Array, finder: Finder, outlining: Outlining, budget: Budget
) -> Outlined | None:
    """None if the finder sees too few secrets in these pictures."""
    private, public = (places[contents.labels[places] == label] for label in (1, 0))
    private = private[:_MOST_PICTURES]
    partners = Partners(contents.groups, contents.labels, public)(private, public).tolist()
    if np.mean(contents.formats[private] == b"JPEG") > 0.5:
        outlining = replace(outlining, block=8)
    examined = _examiner(contents, OutlinedDetector(finder, outlining))
    results = mapped(examined, zip(private.tolist(), partners, strict=True))
    found, features = {}, []
    for place, (shapes, pair) in zip(
        private.tolist(), counting(results, len(private), "Outlining", budget.progress), strict=True
    ):
        if pair:
            found[place] = shapes
            features.append(pair)
        if budget.is_behind and len(found) >= _MOST_PICTURES / 10:
            break
    if len(found) < LEAST_PICTURES:
        return None
    accuracies = np.array([rims.accuracy(*pair) for pair in np.transpose(features, (2, 1, 0, 3))])
    luck = (2 * len(found)) ** -0.5 / 2
    chosen = int(np.argmax(accuracies <= max(accuracies.min(), 0.5) + luck))
    sizes, rng = contents.sizes[list(found)], np.random.default_rng(budget.seed)
    decoys = distribution.slanted(list(found.values()), sizes, _JITTER, rng)
    margin = _MARGINS[chosen]
    return Outlined(replace(outlining, margin=margin), decoys, float(accuracies[chosen]))
