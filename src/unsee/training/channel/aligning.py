"""Training the aligner: faces are moved in their frames at random, and it learns the way back."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn import components, devices
from unsee.nn.fitting import Effort, fit
from unsee.nn.layers import Residual, convolution
from unsee.pipeline.faces.aligner import SIDE, VIEW
from unsee.training import export
from unsee.transforms import redrawing

PLANNED = 0.7
STEPS, _BATCH = 2000, 64
_SPREADS = (0.035, 0.035, 0.09, 0.3)  # of the largest moves
_UNIT = 0.02  # an error of the frame's rim, as a share of its side
_ALIKE = 8  # the weight of a difference between the classes' mean errors


class _Network(nn.Module):
    disc: Tensor

    def __init__(self) -> None:
        super().__init__()
        last = nn.Linear(64 * (SIDE // 8) ** 2, 4)
        nn.init.zeros_(last.weight)
        self.layers = nn.Sequential(
            *(convolution(3, 24, stride=2), convolution(24, 48, stride=2), Residual(48)),
            *(convolution(48, 64, stride=2), Residual(64), nn.Flatten(), last),
        )
        # The corners would show where a training picture ends, and so give its frame away.
        self.register_buffer("disc", (_grid().abs() < 0.5).float())

    def forward(self, pictures: Tensor) -> Tensor:
        offsets: Tensor = self.layers(pictures * self.disc) * _UNIT
        return offsets


def _grid() -> Tensor:
    steps = (torch.arange(SIDE) + 0.5) / SIDE - 0.5
    return steps + 1j * steps[:, None]


def _moved(faces: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """What the aligner sees from frames that are off, in another light, and their offsets."""
    count = len(faces)
    moves = rng.normal(0, _SPREADS, (count, 4)) * rng.uniform(0.15, 1.2, (count, 1))
    shift, zoom = torch.view_as_complex(torch.tensor(moves).float().view(count, 2, 2)).unbind(1)
    points = shift.view(-1, 1, 1) + zoom.exp().view(-1, 1, 1) * (VIEW.centre + VIEW.side * _grid())
    where = 2 * torch.view_as_real(points).to(faces)
    seen = functional.grid_sample(faces, where, padding_mode="border", align_corners=False)
    light = rng.normal(0, 0.25, (count, 1, 1, 1)) + rng.normal(0, 0.06, (count, 3, 1, 1))
    seen = ((seen + 1) * torch.tensor(np.exp(light - 0.1)).to(seen) - 1).clamp(max=1)
    back = torch.view_as_real(torch.stack([-shift / zoom.exp(), -zoom], 1)).flatten(1)
    return seen, back.to(faces)


def trained(faces: Store, labels: Array, effort: Effort) -> bytes:
    """From faces that lie right in their frames. Its errors are made alike for every class."""
    rng, classes = np.random.default_rng(effort.seed), len(np.unique(labels))
    rim = torch.tensor([1, 1, 0.5, 0.35], device=effort.device) / _UNIT
    with devices.seeded(effort.seed):
        network = _Network()

    def losses() -> Iterator[Tensor]:
        for step, places in enumerate(components.evenly(labels, _BATCH, rng)):
            batch = devices.tensor(faces.batch(places), effort.device)
            seen, back = _moved(batch.flip(3) if step % 2 else batch, rng)
            errors = (network(seen) - back) * rim
            bias = errors.clamp(-2, 2).view(classes, -1, 4).mean(1).var(0, correction=0).mean()
            yield functional.smooth_l1_loss(errors, 0 * errors, beta=0.3) + _ALIKE * bias

    fit(network, losses(), STEPS, effort)
    return export.graph(network, torch.zeros(2, 3, SIDE, SIDE), redrawing.INPUT, {})
