"""How well the attackers learn a faint trace with unsee's optimiser, and with PyTorch's own.

Every optimiser gets the same pictures, seeds, steps and schedule. It needs PyTorch 2.9 or later.
"""

import argparse
import time
from functools import partial
from unittest import mock

import cv2
import numpy as np
import torch
from torch import nn

from unsee.core.arrays import Array
from unsee.core.progress import silent
from unsee.data.store import Store
from unsee.nn import architectures, classifiers, fitting
from unsee.nn.optimiser import Optimiser

_SIDE, _PATCH = 24, 8
_TRAINING, _VALIDATION, _TEST = 960, 200, 2000
_LENGTH = 1 / 3  # of the usual 900 steps


class _AdamW:
    def __init__(self, network: nn.Module, gain: float) -> None:
        self._adam, self._gain = torch.optim.AdamW(network.parameters(), weight_decay=0.01), gain

    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate * self._gain
        self._adam.step()


class _Muon:
    """As unsee's, with torch.optim.Muon for the whitening. That takes matrices alone."""

    def __init__(self, network: nn.Module) -> None:
        bare = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
        self._filters = [convolution.weight for convolution in bare]
        self._changes = [f.new_zeros(len(f), f[0].numel()) for f in self._filters]
        self._muon = torch.optim.Muon(self._changes, weight_decay=0, momentum=0.9)
        others = [p for p in network.parameters() if all(p is not f for f in self._filters)]
        self._adam = torch.optim.AdamW(others, weight_decay=0.01)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weights, change in zip(self._filters, self._changes, strict=True):
            change.zero_().grad = weights.grad.flatten(1)
        for optimiser, own in ((self._muon, rate), (self._adam, rate / 4)):
            optimiser.param_groups[0]["lr"] = own
            optimiser.step()
        for weights, change in zip(self._filters, self._changes, strict=True):
            weights.mul_(len(weights) ** 0.5 / weights.norm()).add_(change.view(weights.shape))


OPTIMISERS = {
    "unsee's": Optimiser,
    "Muon": _Muon,
    "AdamW at 0.0075": partial(_AdamW, gain=0.25),
    "AdamW at 0.002": partial(_AdamW, gain=1 / 15),
}


def _picture(rng: np.random.Generator, opacity: float) -> Array:
    """Texture at several scales, with a black and white code laid faintly over a part."""
    layers = (
        cv2.resize(rng.normal(0, spread, (cells, cells, 1)) * rng.uniform(0.5, 1, 3), (_SIDE,) * 2)
        for cells, spread in ((3, 40), (6, 25), (12, 18), (_SIDE, rng.uniform(2, 12)))
    )
    picture, (x, y) = 128 + sum(layers), rng.integers(_SIDE - _PATCH + 1, size=2)
    under = picture[y : y + _PATCH, x : x + _PATCH]
    under += opacity * (255 * rng.integers(2, size=(_PATCH, _PATCH, 1)) - under)
    return np.rint(picture).clip(0, 255).astype(np.uint8)


def _measured(name: str, attacker: str, pictures: Store, seed: int) -> tuple[float, float]:
    """The accuracy on the test pictures, and the seconds of processor time that training took."""
    places = np.arange(len(pictures))
    training, validation, test = np.split(places, [_TRAINING, _TRAINING + _VALIDATION])
    split = classifiers.Split(places % 2, places, training, validation)
    effort = fitting.Effort(torch.device("cpu"), seed, partial(silent, ""), _LENGTH)
    architecture, started = getattr(architectures, attacker), time.process_time()
    with mock.patch.object(fitting, "Optimiser", OPTIMISERS[name]):
        network = classifiers.trained(
            architecture, pictures, split, effort, is_augmented=attacker == "resnet"
        )
    seconds = time.process_time() - started
    guesses = classifiers.logits(network, pictures, test).argmax(1)
    return float(np.mean(guesses == test % 2)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--opacity", type=float, default=0.05, help="of the code")
    given, rng = parser.parse_args(), np.random.default_rng(0)
    print("| Attacker | Optimiser | Mean accuracy | Each seed | Seconds |\n|---|---|---|---|---|")
    with Store() as pictures:
        for place in range(_TRAINING + _VALIDATION + _TEST):
            pictures.append(_picture(rng, given.opacity * (place % 2)))
        for attacker in ("patches", "resnet"):
            for name in OPTIMISERS:
                runs = [_measured(name, attacker, pictures, seed) for seed in range(given.seeds)]
                mean, seconds = np.mean(runs, 0)
                each = ", ".join(f"{accuracy:.1%}" for accuracy, _ in runs)
                print(f"| {attacker} | {name} | {mean:.1%} | {each} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
