"""Training a network to tell stored pictures apart, and asking it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn import architectures, devices
from unsee.nn.fitting import LEAST_STEPS, Effort, fit

Architecture = Callable[[int, int, int], nn.Module]
"""From the longer side, the width and the number of classes."""
_EPOCHS = 30
_MOST_CELLS = 56_000 * 32**2  # of the first grid, over all the pictures that are seen
_PIXELS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Split:
    """`labels` and `groups` are those of all the pictures. The other two are places among them."""

    labels: Array
    groups: Array
    training: Array
    validation: Array


def side_of(pictures: Store) -> int:
    return max(pictures.shape[:2])


def schedule(pictures: Store, split: Split) -> tuple[int, int]:
    """A batch's size, and the number of steps."""
    cells = np.prod(pictures.shape[:2]) / architectures.first_stride(side_of(pictures)) ** 2
    size = 64 if cells <= 32**2 and len(split.training) >= 1000 else 32
    seen = min(_EPOCHS * len(split.training), _MOST_CELLS / max(cells, 32**2))
    return size, max(round(seen / size), LEAST_STEPS)


def batches(split: Split, size: int, rng: Generator) -> Iterator[Array]:
    """Endless. A picture comes with its stamped copy, so that the stamp is all that differs."""
    places, labels = split.training, split.labels[split.training]
    _, group, members = np.unique(split.groups[places], return_inverse=True, return_counts=True)
    is_pair = (members == 2) & (np.bincount(group, labels) == 1)
    units = np.where(is_pair[group], group, len(members) + np.arange(len(places)))
    while True:
        order = places[np.argsort(rng.random(units.max() + 1)[units], kind="stable")]
        yield from np.array_split(order, max(round(len(order) / size), 1))


def _augmented(pictures: Tensor, rng: Generator) -> Tensor:
    """Mirrored half the time, and shifted by up to an eighth."""
    height, width = pictures.shape[2:]
    down, across = height // 8, width // 8
    padded = functional.pad(pictures.contiguous(), (across, across, down, down), mode="reflect")
    top, left = rng.integers(2 * down + 1), rng.integers(2 * across + 1)
    shifted = padded[..., top : top + height, left : left + width]
    return shifted.flip(3) if rng.random() < 0.5 else shifted


def answers(network: nn.Module, pictures: Store, places: Array) -> Iterator[Array]:
    """The network's outputs, a batch at a time."""
    device = next(network.parameters()).device
    size = max(_PIXELS_AT_ONCE // (pictures.shape[0] * pictures.shape[1]), 1)
    for start in range(0, len(places), size):
        with torch.no_grad():
            batch = devices.tensor(pictures.batch(places[start : start + size]), device)
            result = network(batch).cpu().numpy()
        yield result


def logits(network: nn.Module, pictures: Store, places: Array) -> Array:
    return np.concatenate(list(answers(network, pictures, places)))


def error_of(scores: Array, labels: Array) -> float:
    """For N×C logits. Every class weighs the same."""
    if scores.shape[1] == 2 and len(np.unique(labels)) == 2:
        return 1 - float(roc_auc_score(labels, scores[:, 1] - scores[:, 0]))
    is_wrong = scores.argmax(1) != labels
    return float(np.mean([is_wrong[labels == label].mean() for label in np.unique(labels)]))


def trained(
    architecture: Architecture, pictures: Store, split: Split, effort: Effort, *, is_augmented: bool
) -> nn.Module:
    """Every class weighs the same, however many pictures it has."""
    rng, (size, steps) = np.random.default_rng(effort.seed), schedule(pictures, split)
    counts = np.bincount(split.labels[split.training], minlength=split.labels.max() + 1)
    weights = torch.tensor(
        counts.mean() / counts.clip(1), dtype=torch.float32, device=effort.device
    )
    with devices.seeded(effort.seed):
        network = architecture(side_of(pictures), effort.width, len(counts))

    def losses() -> Iterator[Tensor]:
        for places in batches(split, size, rng):
            batch = devices.tensor(pictures.batch(places), effort.device)
            if is_augmented and rng.random() < 0.8:
                batch = _augmented(batch, rng)
            labels = torch.from_numpy(split.labels[places]).to(effort.device)
            with devices.quickly(effort.device):
                scores = network(batch)
            yield functional.cross_entropy(scores.float(), labels, weights, reduction="none").mean()

    def error() -> float:
        held = split.validation
        return error_of(logits(network, pictures, held), split.labels[held])

    fit(network, losses(), steps, effort, error)
    return network
