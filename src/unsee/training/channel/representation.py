"""What every channel for one secret starts from: principal components, and a classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.data import splits
from unsee.data.contents import Contents
from unsee.data.store import Store
from unsee.nn import architectures, classifiers, components
from unsee.nn.budget import Budget
from unsee.nn.classifiers import Split
from unsee.nn.components import Basis
from unsee.training.checkpoint import StageCache
from unsee.transforms.redrawing import shrunk

MOST_COMPONENTS = 512
_PICTURES_A_COMPONENT = 2
_READING, _PROBING = 1.5, 0.3  # lengths of training
PLANNED = 2 * _READING + _PROBING
_FEW = 600  # pictures, which are enough to check on or to take a mean over
_TEMPERATURES = 2 ** torch.linspace(-5, 1, 49)


@dataclass(frozen=True)
class Examples:
    """Pictures as a channel's transport sees them. Mirror images are rows of their own."""

    codes: Tensor
    beliefs: Tensor
    """N×C: log likelihoods of the secret's values, from a classifier that never saw the picture."""
    labels: Array
    places: Array
    is_mirrored: Array

    def __getitem__(self, rows: Array) -> "Examples":
        return Examples(*(values[rows] for values in vars(self).values()))

    @property
    def truths(self) -> Tensor:
        """N×C: 1 for the true value, and 0 for the others."""
        labels = torch.from_numpy(self.labels).to(self.codes.device)
        return functional.one_hot(labels, self.beliefs.shape[1]).float()


class Classifier(nn.Module):
    """From pictures on [0, 1] to calibrated log likelihoods, whose mean over the values is 0."""

    gain: Tensor

    def __init__(self, network: nn.Module, gain: Tensor) -> None:
        super().__init__()
        self.network = network.eval().requires_grad_(False)
        self.register_buffer("gain", gain)

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.network(2 * pictures - 1)
        return self.gain * (logits - logits.mean(1, keepdim=True))


def _calibration(logits: Tensor, labels: Array) -> Tensor:
    truth = torch.from_numpy(labels).to(logits.device)
    weights = 1 / torch.bincount(truth, minlength=logits.shape[1]).clamp(min=1)
    losses = [functional.cross_entropy(gain * logits, truth, weights) for gain in _TEMPERATURES]
    return _TEMPERATURES[int(torch.stack(losses).argmin())].clone()


class Representation:
    """Places count in `pictures`. The components and the classifier come from their first half."""

    def __init__(
        self,
        contents: Contents,
        sources: Array,
        size: int,
        pictures: Store,
        cache: StageCache,
        budget: Budget,
    ) -> None:
        self.contents, self.sources, self.size, self.pictures = contents, sources, size, pictures
        self._cache, self._budget, self.device = cache, budget, budget.device
        self.labels, self._groups = contents.labels[sources], contents.groups[sources]
        self._add(sources)
        self._is_second = splits.held_out(self._groups, self.labels, 0.5)
        self.halves = np.flatnonzero(~self._is_second), np.flatnonzero(self._is_second)
        counts = torch.from_numpy(np.bincount(self.labels)).float()
        self.priors, self.fewest = (counts / counts.sum()).to(self.device), int(counts.min())

        self.basis = Basis(**cache.kept("basis", self._basis)).to(self.device)
        self.may_mirror = cache.kept("mirror", self._may_mirror)
        # Each half is read by a classifier from the other, so beliefs err as they will in use.
        self.classifier, other = (
            self._classifier("the secret", self.labels, half, budget) for half in (0, 1)
        )
        parts = [self._read(self.halves[1], self.classifier), self._read(self.halves[0], other)]
        self.examples = _joined(parts)
        some = self.some(2048)
        self.variance = (self.originals(some) - self.basis.mean).square().mean().item()
        self.floors = self.variance - some.codes.square().mean(0).cumsum(0) / (3 * size**2)
        """The MSE of keeping the first component whole, the first two, and so on."""

    def _add(self, sources: Array) -> Array:
        read = self.contents.shrunk(sources, shrunk, self.size, self._budget.progress)
        return self.pictures.extend(read)

    def _basis(self) -> dict[str, Any]:
        self._budget.progress("Finding the pictures' components", 0)
        own, seed = self.halves[0], self._budget.seed
        count = min(MOST_COMPONENTS, len(own) // _PICTURES_A_COMPONENT)
        return Basis.of(self.pictures, own, self.size, count, seed, self.device).state_dict()

    def _may_mirror(self) -> bool:
        """Mirror images double the pictures, unless the secret lies in which way things face."""
        (own, other), basis = self.halves, self.basis
        codes, held = basis.codes(self.pictures, own), other[: 4 * _FEW]
        effort = self._budget.effort("Trying mirror images", _PROBING)
        effort.length = 1
        probe = components.trained_probe(basis, lambda rows: codes[rows], self.labels[own], effort)
        plain, mirrored = (
            classifiers.error_of(
                probe.logits(basis.codes(self.pictures, held, mirrored=flag)), self.labels[held]
            )
            for flag in (False, True)
        )
        return bool(mirrored - plain < 0.02 + 0.5 / len(held) ** 0.5)

    def _classifier(self, what: str, labels: Array, half: int, budget: Budget) -> Classifier:
        own, other = self.halves[half], self.halves[1 - half]
        other = np.random.default_rng(0).permutation(other)

        def trained() -> dict[str, Any]:
            budget.restart(stage=1 + half)
            effort = budget.effort(f"Training a classifier of {what} ({half + 1})", _READING)
            split = Split(labels, self._groups, own, other[:_FEW])
            network = classifiers.trained(
                architectures.resnet, self.pictures, split, effort, is_augmented=self.may_mirror
            )
            held = other[: 4 * _FEW]
            logits = torch.from_numpy(classifiers.logits(network, self.pictures, held))
            return Classifier(network, _calibration(logits, labels[held])).state_dict()

        classifier = Classifier(
            architectures.resnet(self.size, 1, int(labels.max()) + 1), torch.ones(())
        )
        classifier.load_state_dict(self._cache.kept(f"reader of {what} {half}", trained))
        return classifier.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def useful_classifier(self, budget: Budget) -> Classifier:
        budget.planned += _READING
        column = f"the column {self.contents.useful_column}"
        return self._classifier(column, self.contents.useful[self.sources], 0, budget)

    def _read(self, places: Array, classifier: Classifier, labels: Array | None = None) -> Examples:
        def read(is_mirrored: bool) -> Examples:
            codes, beliefs = [], []
            for batch in components.squared(self.pictures, places, self.size, self.device):
                seen = batch.flip(3) if is_mirrored else batch
                codes.append(self.basis(seen))
                beliefs.append(classifier(seen))
                self._budget.progress("Classifying the secret", sum(map(len, codes)) / len(places))
            known = self.labels[places] if labels is None else labels
            flags = np.full(len(places), is_mirrored)
            return Examples(torch.cat(codes), torch.cat(beliefs), known, places, flags)

        return _joined([read(flag) for flag in (False, True)[: 1 + self.may_mirror]])

    def quarter(self, seed: int) -> Array:
        """A mask of about a quarter of the groups, with pictures of every class in it and out."""
        numbers = np.random.default_rng(seed).permutation(self._groups.max() + 1)
        is_in = splits.held_out(numbers[self._groups], self.labels, 0.25)
        classes = (len(np.unique(self.labels[mask])) for mask in (is_in, ~is_in))
        return is_in if min(classes) == len(self.priors) else self._is_second

    def others(self, sources: Array) -> Examples:
        """Further pictures of the set, which nothing here was learned from."""
        return self._read(self._add(sources), self.classifier, self.contents.labels[sources])

    def originals(self, examples: Examples) -> Tensor:
        batches = components.squared(self.pictures, examples.places, self.size, self.device)
        pictures = torch.cat(list(batches))
        flags = torch.from_numpy(examples.is_mirrored).to(self.device).view(-1, 1, 1, 1)
        return torch.where(flags, pictures.flip(3), pictures)

    def some(self, count: int) -> Examples:
        """Of the second half, which the components and the classifier were not found from."""
        is_fair = self._is_second[self.examples.places] & ~self.examples.is_mirrored
        return self.examples[np.random.default_rng(0).permutation(np.flatnonzero(is_fair))[:count]]


def _joined(parts: list[Examples]) -> Examples:
    codes, beliefs, *others = zip(*(vars(part).values() for part in parts), strict=True)
    return Examples(torch.cat(codes), torch.cat(beliefs), *map(np.concatenate, others))
