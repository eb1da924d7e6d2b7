"""Train the network that continues edges across a hole, and write its ONNX file."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes import fitting
from recipes.fill.examples import example
from unsee.core.arrays import Array
from unsee.fills.inpaint import edges
from unsee.nn import devices
from unsee.nn.architectures import UNet
from unsee.training import export

_WIDTHS = (16, 32, 48, 64)
_GIVEN = 8


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(_GIVEN, 4, _WIDTHS)

    def forward(self, windows: Tensor) -> Tensor:
        return self.body(windows.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) / 4


def _loss(network: nn.Module, batch: Tensor) -> Tensor:
    """The absolute error draws the median, which is blank paper unless an edge is sure."""
    given, wanted = batch[..., :_GIVEN].float(), batch[..., _GIVEN:].float()
    with devices.quickly(batch.device):
        errors = network(given).float() - wanted
    holes = 0.5 - given[..., -1:]
    near = functional.avg_pool2d(errors[..., 3:].permute(0, 3, 1, 2), 5, 1, 2).permute(0, 2, 3, 1)
    return ((errors[..., :3].abs() + near.abs() / 3) * holes).mean() / holes.mean()


def _made(photo: Array, rng: np.random.Generator) -> Array:
    return example(photo, rng)[None]


def main() -> None:
    given = fitting.arguments(__doc__, examples=20_000, steps=2400, batch=32)
    torch.manual_seed(0)
    fitting.train(network := _Network(), _made, _loss, given)
    window = torch.zeros(1, edges.SIDE, edges.SIDE, _GIVEN)
    given.target.write_bytes(export.graph(network, window, edges.INPUT, {}))


if __name__ == "__main__":
    main()
