"""The two networks of a GAN that turns a smooth picture into one that looks photographed.

Both know where in the picture they are, so on aligned faces they soon learn where an eye belongs.
"""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from unsee.nn.layers import Residual, convolution

_HIGH_PASS = 0.8  # the share of the coarse picture that the discriminator does not see


def _grids(side: int) -> list[int]:
    """The side at each halving."""
    grids = [(side + 1) // 2]
    while grids[-1] > 4:
        grids.append((grids[-1] + 1) // 2)
    return grids


def _channels(grid: int) -> int:
    """A fine grid gets few, so that each costs about the same."""
    return 8 * round(min(24 * math.pow(grid, -0.6), 12))


class _Placed(nn.Module):
    """Adds a learned picture."""

    def __init__(self, channels: int, grid: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(1, channels, grid, grid))

    def forward(self, features: Tensor) -> Tensor:
        return features + 4 * self.bias


class Refiner(nn.Module):
    """A U-Net that gives what to add to N×3×side×side pictures."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self._side, self._grids = side, _grids(side)
        widths = [_channels(grid) for grid in self._grids]
        self.down = nn.ModuleList(
            nn.Sequential(convolution(given, made, stride=2), _Placed(made, grid))
            for (given, made), grid in zip(pairwise([3, *widths]), self._grids, strict=True)
        )
        self.bottom = nn.Sequential(Residual(widths[-1]), Residual(widths[-1]))
        self.narrow = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in pairwise(widths[::-1]))
        self.up = nn.ModuleList(
            nn.Sequential(*(Residual(width) for _ in range(1 + (grid <= 16))))
            for width, grid in zip(widths[-2::-1], self._grids[-2::-1], strict=True)
        )
        self.last = nn.Conv2d(widths[0], 12, 3, padding=1)
        nn.init.zeros_(self.last.weight)

    def forward(self, pictures: Tensor) -> Tensor:
        levels = [pictures]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = self.bottom(levels.pop())
        for narrow, up, grid in zip(self.narrow, self.up, self._grids[-2::-1], strict=True):
            finer = functional.interpolate(narrow(features), grid, mode="bilinear")
            features = up(levels.pop() + finer)
        change = functional.pixel_shuffle(self.last(features), 2)
        return change[..., : self._side, : self._side] / 4


class Discriminator(nn.Module):
    """Judges patches of several sizes, mostly by their fine detail."""

    def __init__(self, side: int) -> None:
        super().__init__()
        grids = _grids(side)
        widths = [_channels(grid) for grid in grids]
        self.layers = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(given, made, 5 if given == 3 else 3, 2, 1 + (given == 3))),
                _Placed(made, grid),
                nn.LeakyReLU(0.2),
            )
            for (given, made), grid in zip(pairwise([3, *widths]), grids, strict=True)
        )
        self.verdicts = nn.ModuleList(nn.Conv2d(width, 1, 3, padding=1) for width in widths[-3:])

    def forward(self, pictures: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Maps of logits, and the features that they come from."""
        smooth = functional.avg_pool2d(pictures, 4, ceil_mode=True)
        smooth = functional.interpolate(smooth, pictures.shape[2:], mode="bilinear")
        features = [(pictures - _HIGH_PASS * smooth) * (1 + 4 * _HIGH_PASS)]
        for layer in self.layers:
            features.append(layer(features[-1]))
        judged = zip(self.verdicts, features[-len(self.verdicts) :], strict=True)
        return [verdict(own).float() for verdict, own in judged], features[1:]
