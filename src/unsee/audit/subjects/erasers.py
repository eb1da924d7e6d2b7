"""The baselines that learn from labelled pictures. Each has a strength, from 0 to 1."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from unsee.core import extras
from unsee.core.arrays import Array
from unsee.data.contents import Contents
from unsee.data.rows import Side
from unsee.data.store import Store
from unsee.nn import components, devices
from unsee.nn.budget import Budget
from unsee.nn.components import Basis
from unsee.nn.fitting import fit
from unsee.transforms import redrawing

_CPU = torch.device("cpu")
_LEAST_PICTURES, _MOST_PICTURES = 5, 40_000
_SIDE, _CELLS = 64, 16  # of what the detector sees, and of its grid
_NOISE = 0.3 * 255  # the standard deviation of a perturbation


class Obfuscator(Protocol):
    @property
    def is_random(self) -> bool: ...
    def __call__(self, rgb: Array, rng: Generator) -> Array: ...


@dataclass(frozen=True)
class _Leace:
    """Belrose et al. (2023), on leading components.

    Erasure alone changes a picture very little. The rest of the distortion goes into dropping
    components, which hides far more than noise does.
    """

    basis: Basis
    erase: Callable[[Tensor], Tensor]
    keeps_rest: bool
    is_random = False

    def __str__(self) -> str:
        return f"leace, on {len(self.basis)} components{', keeping the rest' * self.keeps_rest}"

    def __call__(self, rgb: Array, rng: Generator) -> Array:
        small = redrawing.shrunk(rgb, self.basis.mean.shape[-1])
        picture = devices.tensor(small[None], _CPU) / 2 + 0.5
        drawn = self.basis.pictures(self.erase(codes := self.basis(picture)))
        drawn += (picture - self.basis.pictures(codes)) * self.keeps_rest
        levels: Array = redrawing.levels(2 * drawn.numpy() - 1)[0]
        return cv2.resize(levels, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _leace(pictures: Store, labels: Array, budget: Budget) -> Callable[[float], Obfuscator]:
    extras.check_train("the baseline leace", ("concept_erasure",))
    from concept_erasure import LeaceEraser

    budget.progress("Finding the pictures' components", 0)
    places = np.arange(len(labels))
    basis = Basis.of(
        pictures, places, pictures.shape[0], min(512, len(labels) // 2), budget.seed, _CPU
    )
    codes, truths = basis.codes(pictures, places), functional.one_hot(torch.from_numpy(labels))

    def make(strength: float) -> Obfuscator:
        count = round(len(basis) ** (1 - strength))
        eraser = LeaceEraser.fit(codes[:, :count], truths)
        return _Leace(basis.leading(count), eraser, keeps_rest=strength == 0)

    return make


class _Detector(nn.Module):
    """For each patch by itself, the log chances of the secret's values: N×C×16×16."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.looking, self.mixing = nn.Conv2d(3, 32, 8, 4, 2), nn.Conv2d(32, 32, 1)
        self.places = nn.Parameter(torch.zeros(32, _CELLS, _CELLS))
        self.heads = nn.Parameter(torch.zeros(classes, 32, _CELLS, _CELLS))

    def forward(self, pictures: Tensor) -> Tensor:
        hidden = self.mixing((self.looking(pictures) + self.places).relu()).relu()
        return torch.einsum("nkhw,ckhw->nchw", hidden, self.heads).log_softmax(1)


@dataclass(frozen=True)
class _Perturber:
    """After Hsu et al. (2019): noise on patches whose information density passes a limit."""

    detector: _Detector
    threshold: float
    is_random = True

    def __str__(self) -> str:
        return f"detect-and-perturb, above {self.threshold:.3g} nats"

    def __call__(self, rgb: Array, rng: Generator) -> Array:
        [chances] = self.detector(devices.tensor(redrawing.shrunk(rgb, _SIDE)[None], _CPU))
        is_leaky = (chances + math.log(len(chances))).abs().amax(0) > self.threshold
        marked = (
            cv2.resize(is_leaky.byte().numpy(), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)
            > 0
        )
        output, own = rgb.copy(), rgb[marked]
        output[marked] = np.rint(own + rng.normal(0, _NOISE, own.shape)).clip(0, 255)
        return output


def _perturber(pictures: Store, labels: Array, budget: Budget) -> Callable[[float], Obfuscator]:
    effort = budget.effort("Learning which patches leak")
    effort.seconds /= 10  # the audit is still to come
    with devices.seeded(effort.seed):
        detector = _Detector(int(labels.max()) + 1)

    def losses() -> Iterator[Tensor]:
        for places in components.evenly(labels, 64, np.random.default_rng(effort.seed)):
            chances = detector(devices.tensor(pictures.batch(places), effort.device))
            truth = torch.from_numpy(labels[places]).to(effort.device)
            yield functional.nll_loss(chances.mean((2, 3)), truth)

    fit(detector, losses(), int(np.clip(len(labels) // 16, 100, 800)), effort)
    detector.cpu()
    return lambda strength: _Perturber(detector, 10 ** (1.5 - 5 * strength))


def learned(name: str, contents: Contents, budget: Budget) -> Callable[[float], Obfuscator]:
    places = contents.on(Side.TRAIN)[:_MOST_PICTURES]
    contents.check_enough(places, _LEAST_PICTURES, f"to fit {name} to")
    learn, side = (_leace, contents.working_size()) if name == "leace" else (_perturber, _SIDE)
    with Store() as pictures:
        pictures.extend(contents.shrunk(places, redrawing.shrunk, side, budget.progress))
        return learn(pictures, contents.labels[places], budget)
