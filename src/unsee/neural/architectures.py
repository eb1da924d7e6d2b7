"""Small networks for pictures whose longer side is `side`. `width` multiplies their channels."""

from torch import Tensor, nn

from unsee.neural.layers import Pooled, Residual, Traces, convolution


def first_stride(side: int) -> int:
    """It keeps the first grid to 64 cells a side, up to pictures of 256."""
    return 1 if side <= 48 else 2 if side <= 128 else 4


def _stem(side: int, width: int) -> list[nn.Module]:
    first = convolution(Traces.CHANNELS, 16 * width, stride=first_stride(side))
    return [Traces(), first, convolution(16 * width, 32 * width, stride=2)]


def _verdict(channels: int, cells: int, classes: int) -> list[nn.Module]:
    last = nn.Linear(channels * (1 + cells**2), classes)
    nn.init.zeros_(last.weight)
    return [Pooled(cells), last]


def patches(side: int, width: int, classes: int) -> nn.Sequential:
    """Sees only small patches, so it learns a local trace wherever that lies, from few pictures."""
    channels = 32 * width
    body = [Residual(channels), Residual(channels)]
    return nn.Sequential(*_stem(side, width), *body, *_verdict(channels, 1, classes))


def resnet(side: int, width: int, classes: int) -> nn.Sequential:
    """Sees the whole picture, and its layout."""
    channels, grid = 32 * width, side / first_stride(side) / 2
    body: list[nn.Module] = [Residual(channels)]
    while grid > 6:
        given, channels, grid = channels, min(channels * 2, 96 * width), grid / 2
        body += [convolution(given, channels, stride=2), Residual(channels)]
    return nn.Sequential(*_stem(side, width), *body, *_verdict(channels, 2, classes))


class Mapper(nn.Module):
    """Gives N×H×W: a logit for each pixel."""

    def __init__(self, side: int, width: int) -> None:
        super().__init__()
        channels, stride = 32 * width, 2 * first_stride(side)
        self.layers = nn.Sequential(
            *_stem(side, width),
            *(Residual(channels, dilation) for dilation in (1, 2, 3)),
            nn.Conv2d(channels, stride**2, 1),
            nn.PixelShuffle(stride),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.layers(pictures)
        return logits[:, 0, : pictures.shape[2], : pictures.shape[3]]
