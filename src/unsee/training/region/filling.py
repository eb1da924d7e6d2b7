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
from unsee.training.region.course import Course, shrunk

_WIDTHS = (24, 48, 64)
_STEPS, _BATCH = 1200, 48
_MOST_TRIALS = 1000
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
class Contest:
    measure: str
    learned: float
    inpaint: float
    """Errors on public pictures that the fill did not learn from. Lower is better."""

    @property
    def is_won(self) -> bool:
        return self.learned < 0.97 * self.inpaint


class Filling:
    def __init__(self, course: Course, shapes: Array, budget: Budget) -> None:
        """`shapes` are the widths and heights of the regions, in the course's pictures."""
        self._course, self._shapes, self._budget = course, shapes, budget

    def _hole(self, place: int, rng: Generator) -> Array:
        size = self._course.sizes[place]
        sides = np.minimum(self._shapes[rng.integers(len(self._shapes))], size)
        start = rng.integers(size - sides + 1)
        return np.concatenate([start, start + sides])

    def _lesson(self, place: int, rng: Generator) -> tuple[Array, Array]:
        rgb, box = self._course.pictures[place][:, :: rng.choice((-1, 1))], self._hole(place, rng)
        holes = boxes.mask(box[None], self._course.size(place))
        return learned.window(rgb, holes, box), learned.window(rgb, np.zeros_like(holes), box)

    def trained(self) -> bytes:
        effort, public = self._budget.effort("Learning a fill", 2), self._course.of(0, held=False)
        rng = np.random.default_rng(effort.seed)
        with devices.seeded(effort.seed):
            network = _Network()

        def losses() -> Iterator[Tensor]:
            while True:
                lessons = zip(
                    *(self._lesson(p, rng) for p in rng.choice(public, _BATCH)), strict=True
                )
                seen, whole = (torch.from_numpy(np.stack(one)).to(effort.device) for one in lessons)
                with devices.quickly(effort.device):
                    drawn = network(seen).float()
                hole = (whole - seen)[..., 3:4]
                errors = functional.smooth_l1_loss(
                    drawn, whole[..., :3], reduction="none", beta=0.1
                )
                yield (errors * hole).sum() / (3 * hole.sum() + 1e-6)

        steps = _STEPS if self._course.is_small else _STEPS // 4
        fit(network, losses(), min(steps, 3 * len(public)) // 2 + 50, effort)
        example = torch.zeros(1, learned.SIDE, learned.SIDE, learned.CHANNELS)
        return export.graph(network, example, learned.INPUT, {})

    def _filled(self, places: Array, how: fills.Fill) -> Iterator[Array]:
        rng = np.random.default_rng(self._budget.seed)
        for place in places.tolist():
            canvas, size = Canvas(self._course.pictures[place], "rgb"), self._course.size(place)
            if min(size) >= boxes.LEAST_SIDE:
                hole = boxes.grown(self._hole(place, rng)[None], 0, size)
                cover.cover(canvas, [(boxes.as_regions(hole, "", 0), how)])
            yield canvas.stored

    def _task_errors(self, places: Array, rivals: list[fills.Fill], useful: Array) -> list[float]:
        """The cross-entropy of a classifier that has seen only whole pictures."""
        course, effort = self._course, self._budget.effort("Learning the useful task", 0.5)
        public = course.of(0)
        held, errors = course.is_held[public], []
        lesson = classifiers.Lesson(
            useful[public], np.arange(len(public)), np.flatnonzero(~held), np.flatnonzero(held)
        )
        with Store() as store:
            for place in public:
                store.append(shrunk(course.pictures[place], _TASK_SIDE))
            network = classifiers.trained(
                architectures.resnet, store, lesson, effort, is_moved=True
            )
            for how in rivals:
                first = len(store)
                for rgb in self._filled(places, how):
                    store.append(shrunk(rgb, _TASK_SIDE))
                logits = torch.from_numpy(
                    classifiers.logits(network, store, np.arange(first, len(store)))
                )
                errors.append(
                    functional.cross_entropy(logits, torch.from_numpy(useful[places])).item()
                )
        return errors

    def contest(self, graph: bytes, useful: Array | None) -> Contest:
        rivals = [learned.fill(graph), fills.INPAINT]
        places = self._course.of(0, held=True)[:_MOST_TRIALS]
        if useful is not None:
            return Contest("the useful task's loss", *self._task_errors(places, rivals, useful))

        def error(how: fills.Fill) -> float:
            pairs = zip(
                self._filled(places, how),
                map(self._course.pictures.__getitem__, places),
                strict=True,
            )
            return float(np.mean([cv2.absdiff(*pair).mean() for pair in pairs]) / 255)

        return Contest("the error in the pixels", *map(error, rivals))
