"""An optimiser for short runs of small convolutional networks."""

import torch
from torch import nn


class Optimiser:
    """Filters that feed a batch norm get whitened momentum (the idea of Muon); the rest, AdamW.

    The scale of such filters does not matter, so they are held at unit length and `rate` is an
    angle. They are known by having no bias.
    """

    def __init__(self, network: nn.Module) -> None:
        bare = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
        self._filters = [p for convolution in bare for p in convolution.parameters()]
        self._momenta = [f.new_zeros(len(f), f[0].numel()) for f in self._filters]
        others = [p for p in network.parameters() if all(p is not f for f in self._filters)]
        self._adam = torch.optim.AdamW(others, weight_decay=0.01)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weights, momentum in zip(self._filters, self._momenta, strict=True):
            if weights.grad is None:
                continue
            gradient = weights.grad.flatten(1)
            update = gradient + 0.9 * momentum.mul_(0.9).add_(gradient)
            update /= update.norm() + 1e-12
            # The matrix is small, and a GPU takes longer over it than a CPU does.
            values, vectors = torch.linalg.eigh((update @ update.T).cpu())
            whitening = (vectors * (values.clamp(min=0) + 1e-5).rsqrt()) @ vectors.T
            weights.mul_(len(weights) ** 0.5 / weights.norm())
            weights.sub_(rate * (whitening.to(update.device) @ update).view(weights.shape))
        self._adam.param_groups[0]["lr"] = rate / 4
        self._adam.step()
