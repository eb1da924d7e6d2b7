"""The attacker who sees pictures at their full size. It needs no boxes.

It trains on crops: from where the filter changed a training picture, from its busiest and
smoothest parts, and from where the network itself is surest so far. It then judges whole outputs,
with no knowledge of their originals.
"""

from collections.abc import Callable, Iterator
from itertools import cycle

import cv2
import numpy as np
import torch
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from unsee.audit.unshrunk import Unshrunk
from unsee.core.arrays import Array
from unsee.core.threads import mapped
from unsee.data.store import Store
from unsee.nn import devices, fitting
from unsee.nn.classifiers import Split
from unsee.nn.fitting import Effort, fit
from unsee.nn.instances import CELL, Instances

_KEPT, _CROP = 56, 40  # pixels a side: a crop is kept with room to shift
_BAGS, _PROPOSED, _MINED = 16, 3, 3  # bags in a batch, and the crops of each sort in a bag
_EPOCHS, _MOST_STEPS = 20, 800
_MOST_PICTURES, _MOST_PIXELS = 3000, 2**31  # to take crops from
_MINED_PIXELS = 2**19  # for each step, on average
_HELD_SHARE, _MOST_HELD = 0.15, 200  # of each class, to weigh the ways of pooling


def _peaks(values: Array, count: int) -> list[tuple[int, int]]:
    """The highest cells, no two of them in one crop's middle."""
    values, apart, found = values.astype(np.float32), _CROP // CELL // 2, []
    for _ in range(count):
        x, y = cv2.minMaxLoc(values)[3]
        values[max(y - apart, 0) : y + apart + 1, max(x - apart, 0) : x + apart + 1] = -1e30
        found.append((y, x))
    return found


def _proposed(rgb: Array, changed: Array, rng: Generator) -> list[tuple[int, int]]:
    """Cells that are worth a look before anything is learned."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    detail = np.abs(cv2.Laplacian(grey, cv2.CV_32F))
    busy = cv2.blur(detail, (16, 16))[::CELL, ::CELL]
    unusual = busy - cv2.blur(busy, (16, 16))
    cells = [*_peaks(unusual, 3), *_peaks(busy, 1), *_peaks(-unusual, 1)]
    cells.append(divmod(rng.integers(busy.size), busy.shape[1]))
    rim = cv2.morphologyEx(changed, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    for mask, count in ((rim, 8), (changed, 2)):
        if len(marked := np.argwhere(mask)):
            cells += rng.choice(marked, count).tolist()
    return cells


def _cut(rgb: Array, changed: Array, cells: list[tuple[int, int]]) -> Array:
    """The crops around the cells, one below another. A fourth channel has what was changed."""
    crops = np.zeros((len(cells), _KEPT, _KEPT, 4), np.uint8)
    for crop, cell in zip(crops, cells, strict=True):
        rows, columns = (
            (np.arange(_KEPT) + max(min(CELL * at - _KEPT // 2, length - _KEPT), 0)) % length
            for at, length in zip(cell, rgb.shape, strict=False)
        )
        crop[..., :3] = rgb[np.ix_(rows, columns)]
        crop[..., 3] = changed[np.ix_(rows // CELL, columns // CELL)]
    return crops.reshape(-1, _KEPT, 4)


class _Bags:
    """The crops of the training pictures."""

    def __init__(self, seen: Unshrunk, labels: Array, store: Store, seed: int) -> None:
        self._seen, self._labels, self._store = seen, labels, store
        self._seed, self._rng = seed, np.random.default_rng(seed)
        self.proposed: dict[int, int] = {}
        self._mined: dict[int, int] = {}

    def propose(self, places: Array, most_pixels: float) -> None:
        def crops(place: int) -> tuple[Array, int]:
            rgb, changed = self._seen[place], self._seen.changed(place)
            cells = _proposed(rgb, changed, np.random.default_rng([self._seed, place]))
            return _cut(rgb, changed, cells), rgb.size // 3

        for place, (own, area) in zip(places.tolist(), mapped(crops, places), strict=True):
            [self.proposed[place]] = self._store.extend([own])
            most_pixels -= area
            if most_pixels < 0 and len(set(self._labels[list(self.proposed)])) > self._labels.max():
                break

    def mine(self, place: int, network: Instances) -> int:
        """Keep the crops that speak most for each class. Give the picture's area."""
        rgb, changed = self._seen[place], self._seen.changed(place)
        maps = network.eval().maps(rgb).cpu().numpy()
        network.train()
        spots = maps[: network.classes]
        cells = [cell for own in (*spots, maps[-1]) for cell in _peaks(own, 1)]
        [self._mined[place]] = self._store.extend([_cut(rgb, changed, cells)])
        return rgb.size // 3

    def _shifted(self, stored: int, count: int) -> list[Array]:
        crops = self._store[stored].reshape(-1, _KEPT, _KEPT, 4)
        starts = self._rng.integers(_KEPT - _CROP + 1, size=(count, 2))
        chosen = np.resize(self._rng.permutation(len(crops)), count)
        return [
            crops[i, y : y + _CROP, x : x + _CROP] for i, (y, x) in zip(chosen, starts, strict=True)
        ]

    def batch(self) -> tuple[Array, Array]:
        """Crops, and the label of each bag. Half the bags are of pictures that were mined."""
        classes, crops = self._labels.max() + 1, []
        labels = np.arange(max(_BAGS // classes, 2) * classes) % classes
        every, lately = np.array(list(self.proposed)), np.array(list(self._mined), int)[-300:]
        for number, label in enumerate(labels):
            own = lately[self._labels[lately] == label]
            if number // classes % 2 or len(own) < _BAGS:
                own = every[self._labels[every] == label]
            place = self._rng.choice(own)
            mined = self._shifted(self._mined[place], _MINED) if place in self._mined else []
            crops += mined + self._shifted(self.proposed[place], _PROPOSED + _MINED - len(mined))
        return np.stack(crops), labels


def _trained(seen: Unshrunk, labels: Array, places: Array, effort: Effort) -> Instances:
    with devices.seeded(effort.seed):
        network = Instances(effort.width, int(labels.max()) + 1)

    def losses(bags: _Bags) -> Iterator[Tensor]:
        turns, allowance = cycle(bags.proposed), 0
        while True:
            allowance = min(allowance, 0) + _MINED_PIXELS
            crops, truth = bags.batch()
            changed = torch.tensor(crops[:, ::CELL, ::CELL, 3], device=effort.device).float()
            pictures = devices.tensor(crops[..., :3].copy(), effort.device)
            yield network.loss(pictures, changed, torch.tensor(truth, device=effort.device))
            if allowance > 0:
                allowance -= bags.mine(next(turns), network)

    steps = max(min(_EPOCHS * len(places) // _BAGS, _MOST_STEPS), fitting.LEAST_STEPS)
    with Store() as store:
        bags = _Bags(seen, labels, store, effort.seed)
        bags.propose(places[: round(_MOST_PICTURES * effort.length)], _MOST_PIXELS * effort.length)
        fit(network, losses(bags), steps, effort)
    return network


def _parted(split: Split, rng: Generator) -> tuple[Array, Array]:
    """Pictures to train on, with the classes taking turns, and some that are held back."""
    labels, order = split.labels, rng.permutation(split.training)
    turns = np.zeros(len(order))
    for label in range(labels.max() + 1):
        is_own = labels[order] == label
        held = np.clip(round(_HELD_SHARE * is_own.sum()), 1, _MOST_HELD)
        turns[is_own] = np.arange(is_own.sum()) - held
    return order[np.argsort(turns, kind="stable")][np.sum(turns < 0) :], order[turns < 0]


def learned(seen: Unshrunk, split: Split, effort: Effort) -> Callable[[Unshrunk, Array], Array]:
    """A function from N places to N×classes logits."""
    training, held = _parted(split, np.random.default_rng(effort.seed))
    network = _trained(seen, split.labels, training, effort)

    def summaries(inputs: Unshrunk, places: Array) -> Array:
        return np.array([network.summary(inputs[place]) for place in places], float)

    weighing = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    weighing.fit(summaries(seen, held), split.labels[held])

    def logits(inputs: Unshrunk, places: Array) -> Array:
        found: Array = weighing.decision_function(summaries(inputs, places))
        return np.stack([0 * found, found], 1) if found.ndim == 1 else found

    return logits
