"""Multiple-instance learning: a fully convolutional network that judges a picture of any size.

It learns from bags of crops, of which only the picture's label is known, and is then run on whole
pictures.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.nn import devices
from unsee.nn.layers import Residual, Traces, convolution

CELL = 4  # pixels a side
_TILE, _REACH = 768, 16  # pixels


class Instances(nn.Module):
    """Gives N×(2 classes + 1)×H×W logits, for each cell.

    For each class, one map is for a trace in one spot, and one for a trace that is spread over
    what was changed. The last map says what was changed.
    """

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        channels, self.classes = 32 * width, classes
        self.layers = nn.Sequential(
            Traces(),
            convolution(Traces.CHANNELS, channels // 2, stride=2),
            convolution(channels // 2, channels, stride=2),
            Residual(channels),
            Residual(channels),
            nn.Conv2d(channels, 2 * classes + 1, 1),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        with devices.quickly(pictures.device):
            logits: Tensor = self.layers(pictures)
        return logits.float()

    def _pooled(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        """From N×maps×cells, two sets of N×classes logits."""
        spots, spread, changed = cells.split(self.classes, 1)
        weights = changed.detach().sigmoid() ** 2 + 1e-4
        return spots.logsumexp(2), (spread * weights).sum(2) / weights.sum(2)

    def loss(self, bags: Tensor, changed: Tensor, labels: Tensor) -> Tensor:
        """`bags` has the crops of each label in a row, and `changed` is 0 or 1 for their cells."""
        logits = self(bags)
        cells = logits.unflatten(0, (len(labels), -1)).transpose(1, 2).flatten(2)
        spots, spread = (functional.cross_entropy(own, labels) for own in self._pooled(cells))
        where = functional.binary_cross_entropy_with_logits(logits[:, -1], changed)
        return spots + (spread + where) / 2

    @torch.no_grad()
    def maps(self, rgb: Array) -> Tensor:
        """Of a whole picture. It goes through in tiles, which overlap so that no cell can tell."""
        device = next(self.parameters()).device

        def tile(top: int, left: int) -> Tensor:
            y, x = max(top - _REACH, 0), max(left - _REACH, 0)
            part = rgb[None, y : top + _TILE + _REACH, x : left + _TILE + _REACH].copy()
            logits: Tensor = self(devices.tensor(part, device))[0]
            inner = logits[:, (top - y) // CELL :, (left - x) // CELL :]
            return inner[:, : _TILE // CELL, : _TILE // CELL]

        tops, lefts = (range(0, length, _TILE) for length in rgb.shape[:2])
        return torch.cat([torch.cat([tile(top, left) for left in lefts], 2) for top in tops], 1)

    def summary(self, rgb: Array) -> Array:
        """A whole picture's maps, each pooled in a few ways."""
        cells = self.maps(rgb).flatten(1)
        spots, spread, changed = cells.split(self.classes)
        parts = [own[0] for own in self._pooled(cells[None])]
        parts += [spots.amax(1), spread.mean(1), changed.amax(1)]
        parts += [(changed.sigmoid() ** 4).sum(1).log1p()]
        return np.asarray(torch.cat(parts).cpu())
