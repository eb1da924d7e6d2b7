"""Draw things into photos, train the outliner on them, and write it as ONNX."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes import fitting
from recipes.outliner import windows
from unsee.detectors import outliner
from unsee.nn import devices
from unsee.nn.architectures import UNet
from unsee.training import export

_WIDTHS = (16, 32, 48, 64)


class _Network(nn.Module):
    """From N×H×W×3 uint8 to N×H×W logits."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, 1, _WIDTHS)

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.body((pictures.float().permute(0, 3, 1, 2) - 128) / 64)
        return logits[:, 0]


def _loss(network: nn.Module, batch: Tensor) -> Tensor:
    """A pixel of the thing that is missed costs more than one too many."""
    with devices.quickly(batch.device):
        logits = network(batch[..., :3]).float()
    truth = batch[..., 3] / 255
    errors = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return (errors * (1 + 0.3 * truth)).mean()


def main() -> None:
    given = fitting.arguments(__doc__, examples=12_000, steps=3600, batch=24)
    torch.manual_seed(0)
    fitting.train(network := _Network(), windows.made, _loss, given)
    example = torch.zeros(1, outliner.SIDE, outliner.SIDE, 3, dtype=torch.uint8)
    given.target.write_bytes(export.graph(network, example, outliner.INPUT, {0: "count"}))


if __name__ == "__main__":
    main()
