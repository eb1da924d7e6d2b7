"""The principal components of a set of pictures, and a classifier that works on them."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn import classifiers, devices
from unsee.nn.fitting import Effort, fit

_MOST_SAMPLES = 2**27  # in the pictures that a basis is found from
_AT_ONCE = 256
_BATCH, _EPOCHS, _LEAST_STEPS, _MOST_STEPS = 128, 6, 100, 1200
_RATE = 0.008


def squared(pictures: Store, places: Array, side: int, device: torch.device) -> Iterator[Tensor]:
    """Batches of N×3×side×side, from 0 to 1."""
    size = max(_AT_ONCE * side**2 // (pictures.shape[0] * pictures.shape[1]), 1)
    for start in range(0, len(places), size):
        batch = devices.tensor(pictures.batch(places[start : start + size]), device) / 2 + 0.5
        is_right = batch.shape[2:] == (side, side)
        yield batch if is_right else functional.adaptive_avg_pool2d(batch, side)


class Basis(nn.Module):
    """Orthonormal, so the squared distance between two codes is that between their pictures."""

    mean: Tensor
    vectors: Tensor
    """K×3×S×S."""
    spreads: Tensor
    """The standard deviation along each vector, falling."""

    def __init__(self, mean: Tensor, vectors: Tensor, spreads: Tensor) -> None:
        super().__init__()
        for name, values in (("mean", mean), ("vectors", vectors), ("spreads", spreads)):
            self.register_buffer(name, values.clone(memory_format=torch.contiguous_format))

    @classmethod
    def of(
        cls, pictures: Store, places: Array, side: int, count: int, seed: int, device: torch.device
    ) -> "Basis":
        """Of at most `count` vectors, from the pictures and their mirror images."""
        places = np.random.default_rng(seed).permutation(places)[: _MOST_SAMPLES // (3 * side**2)]
        samples = torch.empty(len(places), 3, side, side)
        parts = squared(pictures, places, side, torch.device("cpu"))
        done = 0
        for part in parts:
            part[::2] = part[::2].flip(3)
            samples[done : done + len(part)], done = part, done + len(part)
        mean = samples.mean(0)
        rows = samples.sub_(mean).flatten(1)
        with devices.seeded(seed):
            _, lengths, vectors = torch.svd_lowrank(rows, min(count + 64, *rows.shape), niter=1)
        spreads = (lengths[:count] / len(rows) ** 0.5).clamp(min=1e-3)
        return cls(mean, vectors.T[:count].reshape(-1, *mean.shape), spreads).to(device)

    def __len__(self) -> int:
        return len(self.spreads)

    def leading(self, count: int) -> "Basis":
        return Basis(self.mean, self.vectors[:count], self.spreads[:count])

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures - self.mean).flatten(1) @ self.vectors.flatten(1).T

    def pictures(self, codes: Tensor) -> Tensor:
        return (codes @ self.vectors.flatten(1)).reshape(-1, *self.mean.shape) + self.mean

    def codes(self, pictures: Store, places: Array, *, mirrored: bool = False) -> Tensor:
        batches = squared(pictures, places, self.mean.shape[-1], self.mean.device)
        return torch.cat([self(batch.flip(3) if mirrored else batch) for batch in batches])


def _bend(sums: Tensor) -> Tensor:
    """The derivative of SiLU."""
    gate = sums.sigmoid()
    return gate * (1 + sums * (1 - gate))


class Probe(nn.Module):
    """From codes to logits: the sum of a linear map, a perceptron and a convolutional network.

    Faint components are lifted, so it finds what is left in a smooth picture.
    """

    _gains: Tensor
    _drawing: Tensor

    def __init__(self, basis: Basis, classes: int) -> None:
        super().__init__()
        side = 32 if basis.mean.shape[-1] > 16 else 16
        self._grid = side // 2
        gains = basis.spreads.rsqrt() * 8 / basis.spreads.sum().sqrt()
        cells = functional.pixel_unshuffle(functional.adaptive_avg_pool2d(basis.vectors, side), 2)
        drawing = cells.permute(0, 2, 3, 1).flatten(1) * basis.spreads[:, None] ** -0.4
        drawing *= 0.65 / (basis.spreads.square() @ drawing.square()).mean().sqrt()
        self.register_buffer("_gains", gains, persistent=False)
        self.register_buffer("_drawing", drawing, persistent=False)
        self.looking = nn.ModuleList(
            [nn.Conv2d(12, 32, 4, 2, 1), nn.Conv2d(32, 32, 3, 1, 1), nn.Conv2d(32, 64, 4, 2, 1)]
        )
        for weights in list(self.looking.parameters())[::2]:
            nn.init.kaiming_normal_(weights)
        self.mixing = nn.Linear(len(basis), 128)
        # Checkpoints hold these three heads, and the layers above, under their names.
        self.verdicts = nn.ModuleList(nn.Linear(n, classes) for n in (side**2, 128, len(basis)))

    def _sums(self, codes: Tensor) -> tuple[list[Tensor], Tensor]:
        """Before their activations: those of each convolution, and those of the perceptron."""
        drawn = (codes @ self._drawing).view(-1, self._grid, self._grid, 12)
        sums = [self.looking[0](drawn.permute(0, 3, 1, 2))]
        for convolution in self.looking[1:]:
            sums.append(convolution(functional.silu(sums[-1])))
        return sums, self.mixing(codes * self._gains)

    def forward(self, codes: Tensor) -> Tensor:
        with devices.quickly(codes.device):
            looked, mixed = self._sums(codes)
            seen = (
                functional.silu(looked[-1]).flatten(1),
                functional.silu(mixed),
                codes * self._gains,
            )
            logits = torch.stack([layer(x) for layer, x in zip(self.verdicts, seen, strict=True)])
        return logits.float().sum(0) / 2

    def slopes(self, codes: Tensor, weights: Tensor) -> Tensor:
        """The gradient of the logits' sum under N×C weights. ONNX has no autograd to find it."""
        looked, mixed = self._sums(codes)
        seen, hidden, plain = (weights / 2 @ layer.weight for layer in self.verdicts)  # type: ignore[operator]
        back = seen.reshape(-1, 64, self._grid // 4, self._grid // 4)
        for sums, layer in zip(looked[::-1], list(self.looking)[::-1], strict=True):
            assert isinstance(layer, nn.Conv2d)
            back = functional.conv_transpose2d(
                back * _bend(sums), layer.weight, None, layer.stride, 1
            )
        lifted: Tensor = hidden * _bend(mixed) @ self.mixing.weight + plain
        return back.permute(0, 2, 3, 1).flatten(1) @ self._drawing.T + lifted * self._gains

    def logits(self, codes: Tensor) -> Array:
        with torch.no_grad():
            return torch.cat([self(part) for part in codes.split(_AT_ONCE)]).cpu().numpy()


def evenly(labels: Array, size: int, rng: np.random.Generator) -> Iterator[Array]:
    """Endless batches of about this many places, with as many of each class."""
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    while True:
        yield np.concatenate([rng.choice(members, size // len(classes)) for members in classes])


def trained_probe(
    basis: Basis,
    codes: Callable[[Array], Tensor],
    labels: Array,
    effort: Effort,
    held: tuple[Tensor, Array] | None = None,
) -> Probe:
    """`codes` gives those at some places among the labels. `held` picks the state that is kept."""
    with devices.seeded(effort.seed):
        probe = Probe(basis, int(labels.max()) + 1)

    def losses() -> Iterator[Tensor]:
        for places in evenly(labels, _BATCH, np.random.default_rng(effort.seed)):
            truth = torch.from_numpy(labels[places]).to(effort.device)
            yield functional.cross_entropy(probe(codes(places)), truth)

    error = held and (lambda: classifiers.error_of(probe.logits(held[0]), held[1]))
    steps = int(np.clip(_EPOCHS * len(labels) / _BATCH, _LEAST_STEPS, _MOST_STEPS))
    fit(probe, losses(), steps, effort, error, _RATE)
    return probe
