"""Learning a fill from public pictures, and keeping it only if it does better than `inpaint`."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from unsee import fills
from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.data.store import Store
from unsee.fills import cover, learned
from unsee.nn import architectures, classifiers, devices
from unsee.nn.budget import Budget
from unsee.nn.fitting import fit
from unsee.training import export
from unsee.training.region.dataset import Dataset, shrunk

_WIDTHS = (24, 48, 64)
_STEPS, _BATCH = 1200, 48
_MOST_COMPARED = 1000
_TASK_SIDE = 128


class _Network(nn.Module):
    """From windows to N×SIDE×SIDE×3."""

    def __init__(self) -> None:
        super().__init__()
        self.body = architectures.UNet(learned.CHANNELS, 3, _WIDTHS)

    def forward(self, windows: Tensor) -> Tensor:
        drawn: Tensor = self.body(windows.permute(0, 3, 1, 2))
        return drawn.permute(0, 2, 3, 1)


@dataclass(frozen=True)
class Comparison:
    measure: str
    learned: float
    inpaint: float
    """Errors on public pictures that the fill did not learn from. Lower is better."""

    @property
    def is_learned_better(self) -> bool:
        return self.learned < 0.97 * self.inpaint


class Filling:
    def __init__(self, dataset: Dataset, shapes: Array, budget: Budget) -> None:
        """`shapes` are the widths and heights of the regions, in the dataset's pictures."""
        self._dataset, self._shapes, self._budget = dataset, shapes, budget

    def _hole(self, place: int, rng: Generator) -> Array:
        size = self._dataset.sizes[place]
        sides = np.minimum(self._shapes[rng.integers(len(self._shapes))], size)
        start = rng.integers(size - sides + 1)
        return np.concatenate([start, start + sides])

    def _example(self, place: int, rng: Generator) -> tuple[Array, Array]:
        rgb, box = self._dataset.pictures[place][:, :: rng.choice((-1, 1))], self._hole(place, rng)
        holes = boxes.mask(box[None], self._dataset.size(place))
        return learned.window(rgb, holes, box), learned.window(rgb, np.zeros_like(holes), box)

    def trained(self) -> bytes:
        effort, public = self._budget.effort("Learning a fill", 2), self._dataset.of(0, held=False)
        rng = np.random.default_rng(effort.seed)
        with devices.seeded(effort.seed):
            network = _Network()

        def losses() -> Iterator[Tensor]:
            while True:
                pairs = zip(
                    *(self._example(p, rng) for p in rng.choice(public, _BATCH)), strict=True
                )
                seen, whole = (torch.from_numpy(np.stack(one)).to(effort.device) for one in pairs)
                with devices.quickly(effort.device):
                    drawn = network(seen).float()
                hole = (whole - seen)[..., 3:4]
                errors = functional.smooth_l1_loss(
                    drawn, whole[..., :3], reduction="none", beta=0.1
                )
                yield (errors * hole).sum() / (3 * hole.sum() + 1e-6)

        fit(network, losses(), min(_STEPS, 3 * len(public)) // 2 + 50, effort)
        example = torch.zeros(1, learned.SIDE, learned.SIDE, learned.CHANNELS)
        return export.graph(network, example, learned.INPUT, {})

    def _filled(self, places: Array, how: fills.Fill) -> Iterator[Array]:
        rng = np.random.default_rng(self._budget.seed)
        for place in places.tolist():
            canvas, size = Canvas(self._dataset.pictures[place], "rgb"), self._dataset.size(place)
            if min(size) >= boxes.LEAST_SIDE:
                hole = boxes.grown(self._hole(place, rng)[None], 0, size)
                cover.cover(canvas, [(boxes.as_regions(hole, "", 0), how)])
            yield canvas.stored

    def _task_errors(
        self, places: Array, candidates: list[fills.Fill], useful: Array
    ) -> list[float]:
        """The cross-entropy of a classifier that has seen only whole pictures."""
        dataset, effort = self._dataset, self._budget.effort("Learning the useful task", 0.5)
        public = dataset.of(0)
        held, truth, errors = dataset.is_held[public], torch.from_numpy(useful[places]), []
        split = classifiers.Split(
            useful[public], np.arange(len(public)), np.flatnonzero(~held), np.flatnonzero(held)
        )
        with Store() as store:
            store.extend(shrunk(dataset.pictures[place], _TASK_SIDE) for place in public)
            network = classifiers.trained(
                architectures.resnet, store, split, effort, is_augmented=True
            )
            for how in candidates:
                new = store.extend(shrunk(rgb, _TASK_SIDE) for rgb in self._filled(places, how))
                logits = torch.from_numpy(classifiers.logits(network, store, new))
                errors.append(functional.cross_entropy(logits, truth).item())
        return errors

    def compared(self, graph: bytes, useful: Array | None) -> Comparison:
        candidates = [learned.fill(graph), fills.INPAINT]
        places = self._dataset.of(0, held=True)[:_MOST_COMPARED]
        if useful is not None:
            return Comparison(
                "the useful task's loss", *self._task_errors(places, candidates, useful)
            )

        def error(how: fills.Fill) -> float:
            pairs = zip(
                self._filled(places, how),
                map(self._dataset.pictures.__getitem__, places),
                strict=True,
            )
            return float(np.mean([cv2.absdiff(*pair).mean() for pair in pairs]) / 255)

        return Comparison("the error in the pixels", *map(error, candidates))
