"""The detector's small network. It learns the attackers' boxes, and averages out their errors."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.detectors import taught
from unsee.nn import devices
from unsee.nn.architectures import UNet
from unsee.nn.fitting import Effort, fit
from unsee.training import export
from unsee.training.region.samplers import Sampler

_WIDTHS = (16, 32, 48, 64)
_FAR = 9  # the side of the square round a secret's pixel in which no alarm is false
_PEAKS_SAY = 0.02


class _Network(nn.Module):
    """From N×H×W×3 uint8 to N×H×W logits."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, 1, _WIDTHS)

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.body((pictures.float().permute(0, 3, 1, 2) - taught.GREY) / 64)
        return logits[:, 0] - 3


def trained(sampler: Sampler, steps: int, effort: Effort) -> bytes:
    """The detector's graph. With no steps, it finds nothing."""
    rng, device = np.random.default_rng(effort.seed), effort.device
    with devices.seeded(effort.seed):
        network = _Network()
    recall = torch.tensor(sampler.recall, device=device)

    def losses() -> Iterator[Tensor]:
        while True:
            pictures, masks = sampler.batch(rng)
            near = np.stack([cv2.dilate(mask, np.ones((_FAR, _FAR), np.uint8)) for mask in masks])
            with devices.quickly(device):
                logits = network(torch.from_numpy(pictures).to(device)).float()
            truth = torch.from_numpy(masks).to(logits)
            each = functional.binary_cross_entropy_with_logits(logits, truth, pos_weight=recall)
            # One bright speck is a false alarm, and counts for nothing among so many pixels.
            peaks = (logits - 100 * torch.from_numpy(near).to(logits)).flatten(1).max(1).values
            sampler.observe(peaks.detach().cpu().numpy())
            yield each + _PEAKS_SAY * functional.softplus(peaks).mean()

    if steps:
        fit(network, losses(), steps, effort)
    example = torch.zeros(1, 32, 32, 3, dtype=torch.uint8)
    return export.graph(network, example, taught.INPUT, {1: "height", 2: "width"})
