"""A channel whose bound can be proved, and the certificate of the frozen one.

The plug-in is minimised on the first half of the training pictures, and the noise is set on the
second. The certificate takes those that were held out, which share no group with either.
"""

from typing import Any

import numpy as np
import torch
from numpy.random import Generator as Random
from torch import Tensor

from unsee.audit.metrics import certificate
from unsee.audit.metrics.bounds import ALPHA, pairs
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress
from unsee.data.contents import Contents
from unsee.nn.fitting import Effort
from unsee.training.channel.representation import Representation
from unsee.training.channel.settings import Goal
from unsee.training.channel.transport import Transport
from unsee.transforms.channel import Channel
from unsee.transforms.redrawing import shrunk

COMPONENTS = 32
"""The certificate says nothing of a code with more than about a dozen bits, so few are needed."""
_MOST_PICTURES = 5000  # of one value
_DRAWS, _TRIALS, _TRIAL_DRAWS = 256, 6, 1500  # in a step; samples, and draws in each, for a gain
_LEAST_AIM = 0.01
_MARGIN = 0.4  # times √(1/n₀ + 1/n₁), since the certificate's own sample will differ


def _one_of_each_group(groups: Array, labels: Array, counts: list[int], rng: Random) -> list[Array]:
    """For each value, up to its count of places. The choice in a group is blind to values."""
    order = rng.permutation(len(groups))
    chosen = rng.permutation(order[np.unique(groups[order], return_index=True)[1]])
    return [chosen[labels[chosen] == label][:count] for label, count in enumerate(counts)]


def _plug_in(one: Tensor, other: Tensor, noise: torch.Generator) -> Tensor:
    """As the certificate has it, but with a gradient."""
    points = torch.cat(
        [own[torch.randint(len(own), (_DRAWS,), generator=noise)] for own in (one, other)]
    )
    points = points + torch.randn(points.shape, generator=noise).to(points)
    first, second = (
        (points @ own.T - own.square().sum(1) / 2).logsumexp(1) - np.log(len(own))
        for own in (one, other)
    )
    distance: Tensor = ((first - second).abs() / 2).tanh().mean()
    return distance


class Proof:
    """The certifying pictures are chosen here, and only their number is used before `certified`."""

    def __init__(self, contents: Contents, held: Array, bound: float, seed: int) -> None:
        self._contents, self._seed = contents, seed
        most, rng = [_MOST_PICTURES] * len(contents.classes), np.random.default_rng([seed, 0])
        chosen = _one_of_each_group(contents.groups[held], contents.labels[held], most, rng)
        self._places = [held[own] for own in chosen]
        self._counts = [max(len(own), 1) for own in chosen]
        margin = _MARGIN * (1 / np.sort(self._counts)[:2]).sum() ** 0.5
        self._aim = bound - margin
        if (least := certificate.allowances(self._counts).max() + margin + _LEAST_AIM) > bound:
            raise UnseeError(
                f"too few pictures to prove {bound:g}: the rarest value has {min(self._counts)}"
                " held out, counting one of each group. With these, --prove must be above"
                f" {least:.3f}; four times as many would halve that"
            )

    def solved(
        self,
        representation: Representation,
        transport: Transport,
        curvature: Tensor,
        effort: Effort,
    ) -> tuple[Tensor, float]:
        """The transport's map, and its λ."""
        rng, noise = np.random.default_rng(effort.seed), torch.Generator().manual_seed(effort.seed)
        examples = representation.examples[~representation.examples.is_mirrored]
        features = transport.features.of(examples)
        groups = self._contents.groups[representation.sources[examples.places]]
        allowances = certificate.allowances(self._counts)

        def sample(half: int) -> list[Tensor]:
            rows = np.flatnonzero(np.isin(examples.places, representation.halves[half]))
            chosen = _one_of_each_group(groups[rows], examples.labels[rows], self._counts, rng)
            return [features[rows[own] if len(own) else rows[:1]] for own in chosen]

        def leak(sending: Tensor) -> Tensor:
            codes = [own @ sending for own in sample(0)]
            found = [_plug_in(codes[one], codes[other], noise) for one, other in pairs(len(codes))]
            return (
                torch.stack(found) + torch.tensor(allowances - allowances.max()).to(sending)
            ).max()

        goal = Goal(epsilon=float(self._aim - allowances.max()))
        sending, weight = transport.solved(goal, curvature, effort, leak)
        trials = [[(own @ sending).cpu().numpy() for own in sample(1)] for _ in range(_TRIALS)]

        def expected(gain: float) -> float:
            same = np.random.default_rng(effort.seed)
            found = [
                [
                    certificate.plug_in(gain * codes[one], gain * codes[other], _TRIAL_DRAWS, same)
                    for one, other in pairs(len(codes))
                ]
                for codes in trials
            ]
            return float((np.mean(found, axis=0) + allowances).max())

        low, high = 0.0, 2.0  # a last gain, which sets how much the noise masks
        for _ in range(8):
            middle = (low + high) / 2
            low, high = (middle, high) if expected(middle) <= self._aim else (low, middle)
        return sending * low, weight

    def certified(self, channel: Channel, progress: Progress) -> dict[str, Any]:
        """From the codes that its own file gives, as `hide` would make them."""
        classes = []
        for value, places in zip(channel.values, self._places, strict=True):
            pictures = np.stack(list(self._contents.shrunk(places, shrunk, channel.size, progress)))
            told = channel.told(value) if channel.is_aware else channel
            parts = np.array_split(pictures, len(pictures) // 64 + 1)
            classes.append(np.concatenate([told.codes(part) for part in parts]))
        progress("Proving the bound", 0)
        return {
            "tv_proved_bound": certificate.bound(classes, np.random.default_rng([self._seed, 1])),
            "confidence": 1 - ALPHA,
            "pictures_of_each_value": self._counts,
        }
