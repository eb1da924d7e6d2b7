"""An attacker who sees 5×5 pixels at a time, and is told only each picture's label.

Its best answer for a patch is the logarithm of how much likelier that patch is in a private
picture. So it lights up on all of a secret, and not only on the most telling part.
"""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.nn import devices
from unsee.nn.budget import Budget
from unsee.nn.fitting import fit
from unsee.nn.layers import convolution
from unsee.training.region.attack import Attack
from unsee.training.region.dataset import Dataset, Found, shrunk

_RADIUS = 2
_LONGEST = 192
_STEPS, _PIXELS_A_STEP = 250, 2**16
_EVIDENCE = 1.0  # the logit at which a patch counts as showing the secret
_FALSE_ALARMS = 0.005
_RAGGED = 0.05


def _network() -> nn.Module:
    last = nn.Conv2d(24, 1, 1)
    nn.init.zeros_(last.weight)
    return nn.Sequential(convolution(4, 24), convolution(24, 24), last)


def _narrowed(lit: Array) -> Array:
    """From the centres of the patches that show something, to that thing."""
    inward = np.minimum((boxes.sides(lit) - 1) // 2, _RADIUS)
    return np.asarray(lit + np.hstack([inward, -inward]) - _RADIUS)


class Patches:
    def __init__(self, dataset: Dataset, budget: Budget) -> None:
        self._dataset, self._budget = dataset, budget
        scales = np.minimum(_LONGEST / dataset.sizes.max(1, keepdims=True), 1)
        self._sizes = np.rint(dataset.sizes * scales).clip(1).astype(int)
        self._shape = (*self._sizes.max(0)[::-1] + 2 * _RADIUS, 4)
        self._at_once = min(max(_PIXELS_A_STEP // int(self._sizes.max(0).prod()), 8), 64)
        self._solidities: dict[int, float] = {}

    @property
    def doubtful(self) -> set[int]:
        """Pictures whose first boxes are unusually empty, as where two secrets ran together."""
        usual = np.median([*self._solidities.values()] or [1])
        return {place for place, solidity in self._solidities.items() if solidity < usual - _RAGGED}

    def _seen(self, places: Array, owners: Array, found: Found) -> Tensor:
        """The colours, and a channel that marks the holes. Beyond the edge all is hole."""
        batch = np.zeros((len(places), *self._shape), np.uint8)
        for layers, place, owner in zip(batch, places.tolist(), owners.tolist(), strict=True):
            rgb = shrunk(self._dataset.pictures[place], _LONGEST)
            holes = self._dataset.holes(place, found, owner)
            if holes.shape != rgb.shape[:2]:
                shares = holes.astype(np.float32)
                holes = cv2.resize(shares, rgb.shape[1::-1], interpolation=cv2.INTER_AREA) > 0
            inside = layers[_RADIUS:, _RADIUS:][: len(rgb), : rgb.shape[1]]
            inside[..., :3], inside[..., 3] = rgb, 255
            inside[holes] = 0
        return devices.tensor(batch, self._budget.device)

    def _logits(self, network: nn.Module, seen: Tensor) -> Tensor:
        with devices.quickly(seen.device):
            logits: Tensor = network(seen)
        return logits[:, 0].float()

    def _maps(
        self, network: nn.Module, places: Array, owners: Array, found: Found
    ) -> Iterator[Array]:
        for start in range(0, len(places), self._at_once):
            part = slice(start, start + self._at_once)
            seen = self._seen(places[part], owners[part], found)
            yield from self._logits(network, seen).cpu().numpy()

    def _trained(self, found: Found, task: str) -> nn.Module:
        dataset, effort = self._dataset, self._budget.effort(task)
        rng, half = np.random.default_rng(effort.seed), self._at_once // 2
        private, public = dataset.of(1, held=False), dataset.of(0, held=False)
        with devices.seeded(effort.seed):
            network = _network()
        signs = torch.tensor([1.0, -1.0], device=effort.device).repeat_interleave(half)[:, None]

        def losses() -> Iterator[Tensor]:
            while True:
                owners = rng.choice(private, half)
                places = np.concatenate(
                    [owners, dataset.partners(owners, rng.choice(public, half))]
                )
                logits = self._logits(
                    network, self._seen(places, np.tile(owners, 2), found)
                ).flatten(1)
                # The second term finds a trace that is too rare to count among all the patches.
                whole = logits.logsumexp(1, keepdim=True) - np.log(logits.shape[1])
                each = functional.softplus(-signs * logits).mean()
                yield each + 0.1 * functional.softplus(-signs * whole).mean()

        fit(network, losses(), _STEPS, effort)
        return network

    def __call__(self, found: Found, task: str) -> Attack:
        dataset, network = self._dataset, self._trained(found, task)
        private, public = dataset.of(1, held=True), dataset.of(0, held=True)
        owners = np.resize(private, max(len(private), len(public)))
        peaks = [
            np.array([logits.max() for logits in self._maps(network, places, whose, found)])
            for places, whose in ((private, private), (np.resize(public, len(owners)), owners))
        ]

        def located(sure: float) -> Found:
            places, new = dataset.of(1), {}
            for place, logits in zip(
                places.tolist(), self._maps(network, places, places, found), strict=True
            ):
                lit, heights = boxes.peaks(logits, boxes.borders(logits, min(_EVIDENCE, sure)))
                size = tuple(self._sizes[place])
                lit = lit[heights > sure]
                inside = _narrowed(lit).clip(0, np.tile(size, 2))
                if len(lit):
                    shares = ((logits[y:v, x:u] > _EVIDENCE).mean() for x, y, u, v in lit)
                    self._solidities.setdefault(place, float(min(shares)))
                new[place] = boxes.scaled(
                    inside[boxes.spans(inside) > 0], size, dataset.size(place)
                )
            return new

        return Attack(peaks[0], peaks[1][: len(public)], _FALSE_ALARMS, located)
