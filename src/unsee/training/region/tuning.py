"""Setting the detector's scale, margin and jitter from the pictures."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.detectors.taught import MaskDetector, Search
from unsee.training.region import rounds, samplers
from unsee.training.region.attack import Attacker
from unsee.training.region.dataset import Dataset, Found

_SMALL_SECRET = 26  # pixels: what the finest scale makes of the smaller secrets
_SURE = 0.38  # of the usual peak
_MARGINS = (0, 1, 2)
_SWAPS = 200
MOST_JITTER = 0.25
"""Photos always get it: their edges also lie on the grid of the scale that they were found at."""


def zoom(found: Found) -> float:
    """The finest scale at which to search the dataset's photos."""
    spans = boxes.spans(np.concatenate([boxes.of(), *found.values()]))
    return min(_SMALL_SECRET / float(np.quantile(spans, 0.1)), 1) if len(spans) else 1.0


def search(dataset: Dataset, zoom: float, *, has_examples: bool) -> Search:
    longest = dataset.sizes.max(1)
    if dataset.is_small and not has_examples:
        side = int(longest.max())
        return Search(side=side, least_side=side // 2 + 1, margin=1)
    shrink = float(np.median(longest / dataset.true_sizes.max(1)))
    return Search(
        scale=1.0 if has_examples else zoom * shrink,
        side=max(round(zoom * float(np.median(longest))), samplers.CROP),
        least_side=samplers.CROP // 3,
        margin=2,
        margin_share=0.12 if has_examples else 0.08 if dataset.has_few else 0.03,
    )


def peak(detector: MaskDetector, rgb: Array) -> float:
    return float(max((one.height for one in detector.candidates(rgb)), default=0))


def calibrated(detector: MaskDetector, private: Iterable[Array], *, has_few: bool) -> Search:
    """A lookalike lights up less than a secret, so the threshold follows the secrets' peaks."""
    peaks = [peak(detector, rgb) for rgb in private]
    low, usual = np.quantile(peaks, [0.1, 0.5])
    sureness = max(detector.search.sureness, min(_SURE * usual, 0.7 * low))
    if has_few:  # it knows these few far better than it will know others
        sureness /= 2
    return replace(detector.search, sureness=round(float(sureness), 2))


def margin(
    attacker: Attacker, dataset: Dataset, found: Found, search: Search
) -> tuple[Search, float]:
    """The least margin that leaves a fresh attacker about as little as any, and that leak."""
    leaks = {}
    for pixels in _MARGINS:
        wider = replace(search, margin=pixels)
        covered = {p: wider.with_margin(seen, dataset.size(p)) for p, seen in found.items()}
        attack = attacker(covered, f"Attacking the detector's regions: with a margin of {pixels}")
        leaks[wider] = attack.leak
        if leaks[wider] <= rounds.tolerance(dataset):
            break
    least = min(leaks.values()) + rounds.tolerance(dataset)
    return next((wider, leak) for wider, leak in leaks.items() if leak <= least)


def jitter(detector: MaskDetector, dataset: Dataset, found: Found) -> float:
    """Ten times the mean move of an edge, as a share of the side, when a secret's content changes.

    A steady detector needs none, and so covers no more than it must.
    """
    everything = [(place, box) for place, seen in found.items() for box in seen]
    owners, every = np.array([p for p, _ in everything]), boxes.of(box for _, box in everything)
    shapes, moves = np.log(boxes.sides(every)), []
    for index, (place, own) in enumerate(everything[:_SWAPS]):
        unlike = np.abs(shapes - shapes[index]).sum(1) + 100 * (owners == place)
        nearest = (int(np.roll(unlike, -index).argmin()) + index) % len(every)
        (donor, other), rgb = everything[nearest], dataset.pictures[place]
        piece = dataset.pictures[donor][other[1] : other[3], other[0] : other[2]]
        sides: Array = boxes.sides(own)
        rgb[own[1] : own[3], own[0] : own[2]] = cv2.resize(
            piece, sides.tolist(), interpolation=cv2.INTER_NEAREST_EXACT
        )
        shifts = np.abs(detector.find(rgb) - own) / np.tile(sides, 2)
        moves.append(min([MOST_JITTER, *shifts.mean(1)]))
    return round(min(10 * float(np.mean(moves or [0])), MOST_JITTER), 3)
