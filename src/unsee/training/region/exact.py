"""The detector for small pictures, whose boxes must be right to the pixel.

A box that moves by one pixel when the secret says something else gives the content away to whoever
can run the filter on a guess. The attacker's boxes are too rough to teach that: one in ten has an
edge that is off, or takes in two secrets. So the network first learns only from copies, whose edges
are known. Then it goes on with the pictures in which it and the attacker agree.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.detectors import taught
from unsee.nn import devices
from unsee.nn.architectures import UNet
from unsee.nn.fitting import Effort, fit
from unsee.nn.layers import convolution
from unsee.training.region import detector
from unsee.training.region.dataset import Dataset, Found

_FIRST = 0.25  # of the training
_AS_IT_IS = 0.2  # of the pictures, once they can be trusted
_LEAST_AGREED = 0.25
_MOST_CHECKED = 4000
_WORST_SAY = 0.01
_WIDTHS, _FINE = (24, 32, 48), 8


class _Network(nn.Module):
    """From N×H×W×3 uint8 to N×H×W logits. Its last layers see each pixel for itself."""

    def __init__(self, narrowest: int) -> None:
        """Once it is trained, it drops any spur or bridge that is narrower than this odd width."""
        super().__init__()
        self.body, self.pixels = UNet(3, _FINE, _WIDTHS), convolution(3, _FINE)
        self.last, self.narrowest = nn.Conv2d(_FINE, 1, 3, padding=1), narrowest

    def forward(self, pictures: Tensor) -> Tensor:
        seen = (pictures.float().permute(0, 3, 1, 2) - taught.GREY) / 64
        logits: Tensor = self.last((self.body(seen) + self.pixels(seen)).relu()) - 2
        for _ in range(0 if self.training else 2):
            logits = functional.max_pool2d(-logits, self.narrowest, 1, self.narrowest // 2)
        return logits[:, 0]


class _Sampler:
    """Public pictures with secrets copied in: of any size that secrets have, and side by side."""

    def __init__(self, dataset: Dataset, found: Found, public: Array, real: float) -> None:
        """`real` is the share of private pictures, as they are."""
        self._dataset, self._found, self._public, self._real = dataset, found, public, real
        self._pieces: list[Array] = [
            dataset.pictures[place][top:bottom, left:right]
            for place, seen in found.items()
            for left, top, right, bottom in seen.tolist()
        ]
        self._private = list(found)
        self.shape = tuple(-(-dataset.sizes.max(0)[::-1] // 16) * 16)
        self.count = 64 if np.prod(self.shape) <= 32**2 else 32

    def _piece(self, rng: Generator) -> Array:
        piece, other = (self._pieces[int(n)] for n in rng.integers(len(self._pieces), size=2))
        if rng.random() < 0.5:
            return piece
        method = (cv2.INTER_NEAREST_EXACT, cv2.INTER_NEAREST)[rng.integers(2)]
        return cv2.resize(piece, other.shape[1::-1], interpolation=method)

    def _copy_into(self, rgb: Array, mask: Array, rng: Generator) -> None:
        height, width = mask.shape
        piece = self._piece(rng)[:height, :width]
        down, across = piece.shape[:2]
        for draws in rng.random((8, 2)).tolist():
            y, x = int(draws[0] * (height - down + 1)), int(draws[1] * (width - across + 1))
            if not mask[where := np.s_[y : y + down, x : x + across]].any():
                rgb[where], mask[where] = piece, 1
                return

    def batch(self, rng: Generator) -> tuple[Array, Array]:
        pictures = np.full((self.count, *self.shape, 3), taught.GREY, np.uint8)
        masks = np.zeros(pictures.shape[:3], np.uint8)
        for picture, mask in zip(pictures, masks, strict=True):
            choices = self._private if (is_real := rng.random() < self._real) else self._public
            place = int(choices[rng.integers(len(choices))])
            width, height = size = self._dataset.size(place)
            rgb, mask = picture[:height, :width], mask[:height, :width]
            rgb[:] = self._dataset.pictures[place]
            if is_real:
                mask[:] = boxes.mask(self._found[place], size)
                continue
            if rng.random() < 0.25:  # a ground in the secret's own colours hides its edge best
                colour = rng.choice(self._piece(rng)[0])
                rgb[:] = rgb + (colour - rgb.astype(np.float32)) * min(rng.uniform(0.5, 1.1), 0.99)
            for _ in range((0, 1, 2, 2, 2, 3, 3, 3)[rng.integers(8)]):
                self._copy_into(rgb, mask, rng)
        return pictures, masks


def _fit(network: _Network, sampler: _Sampler, steps: int, effort: Effort) -> None:
    rng, device = np.random.default_rng(effort.seed), effort.device

    def losses() -> Iterator[Tensor]:
        while True:
            pictures, masks = (torch.from_numpy(one).to(device) for one in sampler.batch(rng))
            with devices.quickly(device):
                logits = network(pictures).float()
            errors = functional.binary_cross_entropy_with_logits(
                logits, masks.float(), reduction="none"
            )
            # One wrong pixel moves a box, and counts for nothing among so many.
            yield errors.mean() + _WORST_SAY * errors.flatten(1).topk(4).values.mean()

    fit(network.requires_grad_(), losses(), steps, effort)


def _agreed(graph: bytes, search: taught.Search, dataset: Dataset, found: Found) -> Found:
    own, checked = taught.MaskDetector(graph, search), list(found.items())[:_MOST_CHECKED]
    agreed = {
        place: seen
        for place, seen in checked
        if sorted(own.find(dataset.pictures[place]).tolist()) == sorted(seen.tolist())
    }
    return agreed if len(agreed) >= _LEAST_AGREED * len(checked) else found


def _narrowest(found: Found) -> int:
    """An odd width that all but the oddest secrets exceed."""
    sides = boxes.sides(np.vstack([boxes.of(), *found.values()])).min(1)
    return int(np.clip(np.quantile(sides, 0.01) // 2 * 2 - 1, 1, 5)) if len(sides) else 1


def trained(
    dataset: Dataset, found: Found, places: Array, search: taught.Search, steps: int, effort: Effort
) -> bytes:
    """The detector's graph."""
    found = {place: found[place] for place in places.tolist() if len(found.get(place, ()))}
    public = places[dataset.labels[places] == 0]
    with devices.seeded(effort.seed):
        network = _Network(_narrowest(found))
    if found:
        first = replace(effort, seconds=_FIRST * effort.seconds, report=lambda share: None)
        _fit(network, _Sampler(dataset, found, public, 0), round(_FIRST * steps), first)
        found = _agreed(detector.exported(network), search, dataset, found)
        effort.seconds *= 1 - _FIRST
        sampler = _Sampler(dataset, found, public, _AS_IT_IS)
        _fit(network, sampler, round((1 - _FIRST) * steps), effort)
    return detector.exported(network)
