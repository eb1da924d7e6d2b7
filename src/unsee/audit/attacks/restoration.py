"""Learning to invert a filter on straightened codes: a linear deconvolution, and then a network."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn import devices
from unsee.nn.architectures import Mapper
from unsee.nn.fitting import Effort, fit

_BATCH = 16
_STEPS = 500
_SIDE = 128  # sets the network's stride and reach


def _spectrum(grey: Array) -> Array:
    """Of the picture at a standard brightness and contrast."""
    standard: Array = (grey - grey.mean()) / (grey.std() + 1)
    return cv2.dct(standard.astype(np.float32))


def _black_and_white(grey: Array) -> Array:
    return cv2.threshold(np.ascontiguousarray(grey), 0, 1, cv2.THRESH_OTSU)[1]


def _levels(standard: Array) -> Array:
    levels: Array = (128 + 80 * standard).clip(0, 255).astype(np.uint8)
    return levels


class Restorer:
    def __init__(self, pairs: Store, places: list[int], effort: Effort) -> None:
        """Each of the pairs is H×W×2: a code in an output, and in its original."""
        shared, power = np.zeros((2, *pairs.shape[:2]), np.float32)
        for place in places:
            seen, true = (_spectrum(grey) for grey in cv2.split(pairs[place]))
            shared, power = shared + seen * true, power + seen**2
        # Wiener's filter, as a regression at each frequency.
        self._gains = shared / (power + 1e-6 * len(places))
        self._device, rng = effort.device, np.random.default_rng(effort.seed)
        with devices.seeded(effort.seed):
            self._network = Mapper(_SIDE, 2 * effort.width)

        def losses() -> Iterator[Tensor]:
            while True:
                batch = pairs.batch(rng.choice(places, _BATCH))
                views = np.stack([self._views(crops[..., 0]) for crops in batch])
                truth = np.stack([_black_and_white(crops[..., 1]) for crops in batch])
                if rng.random() < 0.5:
                    views, truth = views[:, ::-1].copy(), truth[:, ::-1].copy()
                if rng.random() < 0.5:
                    views, truth = views[:, :, ::-1].copy(), truth[:, :, ::-1].copy()
                logits = self._network(devices.tensor(views, self._device))
                yield functional.binary_cross_entropy_with_logits(
                    logits, torch.tensor(truth).to(logits)
                )

        fit(self._network, losses(), min(_STEPS, 100 + 2 * len(places)), effort)

    def _views(self, grey: Array) -> Array:
        spectrum = _spectrum(grey)
        return np.dstack(
            [grey, _levels(cv2.idct(spectrum)), _levels(cv2.idct(spectrum * self._gains))]
        )

    def guesses(self, grey: Array) -> list[Array]:
        """What the code may have looked like."""
        views = self._views(grey)
        chances = self._network(devices.tensor(views[None], self._device))[0].sigmoid()
        return [(chances * 255).byte().cpu().numpy(), np.ascontiguousarray(views[..., 2])]
