"""An optimiser for short runs of small convolutional networks.

PyTorch's own would weaken the attackers. `python -m benchmarks.optimisers` gives each the same 300
steps on a faint trace. These are the means of 8 seeds, on one x86 core without native bfloat16:

                         patches          resnet
    this one             86.3%   5.6 s    92.0%    6.4 s
    torch.optim.Muon     85.0%   6.6 s    91.8%   12.4 s
    AdamW at 0.0075      87.9%   4.9 s    88.8%    5.8 s
    AdamW at 0.002       83.7%   5.1 s    89.4%    5.8 s

AdamW costs the best attacker about three points. Muon is as good for each step, but it always
whitens in bfloat16, and under a deadline that attacker would get half the steps.
"""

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
