"""Learning to draw sharp pictures from the noisy code.

The least-squares drawing is the mean of all that a code may have come from, and so it is soft. A
GAN adds detail to it. That cannot raise the total variation, since it sees only the noisy code. But
invented detail is seldom the true one, so it is held to a small share of the MSE.
"""

import math
from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from unsee.nn import devices
from unsee.nn.adversarial import Discriminator, Refiner
from unsee.nn.fitting import Effort, shares

COST = 1.05
"""Its MSE, over that of least squares. The mean of its weights, which is kept, has about 1."""
STEPS, _LEAST_STEPS = 3000, 300
BATCH, _RATE = 16, 3e-3
_REMEMBERED = 1 / 15  # of the steps, in the mean of the weights that is kept
Pairs = Callable[[], tuple[Tensor, Tensor]]
"""Gives a batch of least-squares drawings and their originals, each N×3×S×S from -1 to 1."""


def _mean(losses: Iterable[Tensor]) -> Tensor:
    return torch.stack([loss.mean() for loss in losses]).mean()


def _cost(drawn: Tensor, smooth: Tensor, real: Tensor, size: int) -> Tensor:
    misses = (torch.stack([drawn.detach(), smooth]).clamp(-1, 1) - real).flatten(1, 2)
    own, least = functional.adaptive_avg_pool2d(misses, size).square().mean((1, 2, 3))
    return torch.div(own, least + 1e-8)


def trained(pairs: Pairs, side: int, size: int, steps: int, effort: Effort) -> nn.Module:
    """A refiner of pictures of this `side`, whose MSE counts at the channel's own `size`."""
    with devices.seeded(effort.seed):
        refiner, critic = Refiner(side), Discriminator(side)
    for network in (refiner, critic):
        network.to(effort.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    averaging = get_ema_multi_avg_fn(1 - 1 / (_REMEMBERED * steps))  # type: ignore[no-untyped-call]
    mean = AveragedModel(refiner, multi_avg_fn=averaging, use_buffers=True)
    own, critics = list(refiner.parameters()), list(critic.parameters())
    adam = torch.optim.Adam([*own, *critics], betas=(0.5, 0.99), fused=True)
    multiplier = torch.tensor(math.log(3), device=effort.device)  # of the MSE, as a logarithm
    for step, share in shares(steps, min(_LEAST_STEPS, steps), effort.seconds):
        smooth, real = pairs()
        with devices.quickly(effort.device):
            drawn = smooth + refiner(smooth).float()
            (truths, wanted), (fakes, got) = critic(real), critic(drawn.clamp(-1.05, 1.05))
        fooling = _mean(functional.softplus(-logits) for logits in fakes)
        telling = _mean(map(functional.softplus, [*fakes, *(-logits for logits in truths)]))
        matching = _mean(
            (one - other.detach()).abs() / other.detach().abs().mean()
            for one, other in zip(got, wanted, strict=True)
        )
        floor = functional.mse_loss(smooth.clamp(-1, 1), real) + 1e-8
        multiplier += 0.1 * (_cost(drawn, smooth, real, size) - COST).clamp(-0.1, 0.1)
        loss = (fooling + matching) / multiplier.clamp_(-3, 5).exp()
        loss = loss + functional.mse_loss(drawn, real) / floor
        adam.zero_grad()
        torch.autograd.backward([loss], inputs=own, retain_graph=True)
        torch.autograd.backward([telling], inputs=critics)
        adam.param_groups[0]["lr"] = _RATE * min((step + 1) / 50, 1, 0.1 + 2 * (1 - share))
        adam.step()
        mean.update_parameters(refiner)
        effort.report(share)
    made: nn.Module = mean.module.eval().requires_grad_(False)
    return made
