"""Parts of networks that look for faint traces. Pictures are N×C×H×W, from -1 to 1."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def convolution(given: int, made: int, *, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """Cell i of the result is centred on cell i × stride."""
    size = max(3, stride + 1)
    filters = nn.Conv2d(given, made, size, stride, size // 2 * dilation, dilation, bias=False)
    return nn.Sequential(filters, nn.BatchNorm2d(made), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = convolution(channels, channels, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = features + self.change(features)
        return changed


def _around(values: Tensor) -> Tensor:
    """Sums over 3×3. On so few channels this is several times as fast as pooling."""
    padded = functional.pad(values, (1, 1, 1, 1))
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]


class Traces(nn.Module):
    """The colours, their fine detail, and its logarithm, in which smoothed parts stand out."""

    CHANNELS = 8

    def forward(self, pictures: Tensor) -> Tensor:
        pictures = pictures.contiguous()  # with the channels last, these steps are far slower
        smooth = _around(pictures) / _around(torch.ones_like(pictures[:1, :1]))
        detail = (pictures - smooth) * 4
        grey = detail.mean(1, keepdim=True)
        strengths = [grey.abs(), (detail - grey).abs().mean(1, keepdim=True)]
        logarithms = [(strength + 0.01).log() / 2 + 1 for strength in strengths]
        parts, kind = [pictures, detail, *logarithms], pictures.device.type
        if torch.is_autocast_enabled(kind):  # the next layer would cast them, at more cost
            parts = [part.to(torch.get_autocast_dtype(kind)) for part in parts]
        return torch.cat(parts, 1).contiguous(memory_format=torch.channels_last)


class Pooled(nn.Module):
    """Each channel's maximum, and its means over a grid of `cells` by `cells`."""

    def __init__(self, cells: int) -> None:
        super().__init__()
        self.cells = cells

    def forward(self, features: Tensor) -> Tensor:
        most = functional.adaptive_max_pool2d(features, 1).flatten(1)
        # Adaptive pooling would be slow to differentiate, and ONNX lacks it for uneven cells.
        last, cells = features.permute(0, 2, 3, 1), self.cells
        rows, columns = (
            [
                slice(i * length // cells, ((i + 1) * length + cells - 1) // cells)
                for i in range(cells)
            ]
            for length in features.shape[2:]
        )
        means = [last[:, row, column].mean((1, 2)) for row in rows for column in columns]
        return torch.cat([most, torch.stack(means, 2).flatten(1)], 1)
