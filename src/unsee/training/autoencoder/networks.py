"""The two networks of Raval et al. (2017), section 2.1. Pictures are N×3×S×S, from -1 to 1.

`width` multiplies every count of filters and units; 1 is the paper's.
"""

from itertools import pairwise

from torch import nn


def _scaled(count: int, width: float) -> int:
    return max(round(count * width), 4)


def _halvings(filters: list[int]) -> list[nn.Module]:
    pairs = pairwise([3, *filters])
    return [layer for a, b in pairs for layer in (nn.Conv2d(a, b, 5, 2, 2), nn.ReLU())]


def attacker(size: int, width: float) -> nn.Sequential:
    """Gives N logits. The paper's last sigmoid is applied by the losses."""
    filters = [_scaled(count, width) for count in (64, 128, 256, 512)]
    head = nn.Linear(filters[-1] * (size // 16) ** 2, 1)
    return nn.Sequential(*_halvings(filters), nn.Flatten(), head, nn.Flatten(0))


def obfuscator(size: int, width: float) -> nn.Sequential:
    """The paper gives the last layer one filter; a colour picture needs three."""
    down = [_scaled(count, width) for count in (64, 128)]
    side = size // 16  # four doublings follow
    up = [_scaled(count, width) for count in (8192 // side**2, 512, 256, 128)]
    layers = [
        *_halvings(down),
        nn.Flatten(),
        nn.Linear(down[-1] * (size // 4) ** 2, up[0] * side**2),
        nn.Unflatten(1, (up[0], side, side)),
    ]
    for a, b in pairwise([*up, 3]):
        layers += [nn.ReLU(), nn.ConvTranspose2d(a, b, 5, 2, 2, output_padding=1)]
    return nn.Sequential(*layers, nn.Tanh())
