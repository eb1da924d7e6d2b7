"""Small networks for pictures whose longer side is `side`. `width` multiplies their channels."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from unsee.nn.layers import Pooled, Residual, Traces, convolution


def first_stride(side: int) -> int:
    """It keeps the first grid to 64 cells a side, up to pictures of 256."""
    return 1 if side <= 48 else 2 if side <= 128 else 4


def _stem(side: int, width: int) -> list[nn.Module]:
    first = convolution(Traces.CHANNELS, 16 * width, stride=first_stride(side))
    return [Traces(), first, convolution(16 * width, 32 * width, stride=2)]


def _head(channels: int, cells: int, classes: int) -> list[nn.Module]:
    last = nn.Linear(channels * (1 + cells**2), classes)
    nn.init.zeros_(last.weight)
    return [Pooled(cells), last]


def patches(side: int, width: int, classes: int) -> nn.Sequential:
    """Sees only small patches, so it learns a local trace wherever that lies, from few pictures."""
    channels = 32 * width
    body = [Residual(channels), Residual(channels)]
    return nn.Sequential(*_stem(side, width), *body, *_head(channels, 1, classes))


def resnet(side: int, width: int, classes: int) -> nn.Sequential:
    """Sees the whole picture, and its layout."""
    channels, grid = 32 * width, side / first_stride(side) / 2
    body: list[nn.Module] = [Residual(channels)]
    while grid > 6:
        given, channels, grid = channels, min(channels * 2, 96 * width), grid / 2
        body += [convolution(given, channels, stride=2), Residual(channels)]
    return nn.Sequential(*_stem(side, width), *body, *_head(channels, 2, classes))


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


class UNet(nn.Module):
    """From N×given×H×W to N×made×H×W, where H and W are multiples of 2 ** len(widths).

    Each width is the number of channels at the next halving of the size.
    """

    def __init__(self, given: int, made: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        steps = list(pairwise(widths))
        self.first = convolution(given, widths[0], stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(convolution(fine, coarse, stride=2), Residual(coarse))
            for fine, coarse in steps
        )
        self.bottom = Residual(widths[-1])
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps[::-1])
        self.up = nn.ModuleList([*(Residual(fine) for fine, _ in steps[:0:-1]), nn.ReLU()])
        self.last = nn.Conv2d(widths[0], 4 * made, 3, padding=1)
        nn.init.zeros_(self.last.weight)

    def forward(self, pictures: Tensor) -> Tensor:
        levels = [self.first(pictures)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = self.bottom(levels.pop())
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2))
        return functional.pixel_shuffle(self.last(features), 2)
