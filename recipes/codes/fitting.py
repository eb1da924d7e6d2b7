"""The training loop that both networks share. It resumes from its checkpoint."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from unsee.arrays import Array


class _Orthogonal:
    """Momentum with whitened updates (the idea of Muon), for filters that feed a batch norm.

    Their scale does not matter there, so they are held at unit length and `rate` is an angle.
    """

    def __init__(self, filters: list[nn.Parameter]) -> None:
        self.filters = filters
        self.momenta = [torch.zeros(len(f), f[0].numel()) for f in filters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weights, momentum in zip(self.filters, self.momenta, strict=True):
            if weights.grad is None:
                continue
            gradient = weights.grad.flatten(1)
            update = gradient + 0.9 * momentum.mul_(0.9).add_(gradient)
            update /= update.norm() + 1e-12
            values, vectors = torch.linalg.eigh(update @ update.T)
            update = (vectors * (values.clamp(min=0) + 1e-5).rsqrt()) @ vectors.T @ update
            weights *= len(weights) ** 0.5 / weights.norm()
            weights -= rate * update.view(weights.shape)


def restore(network: nn.Module, checkpoint: Path) -> int:
    """Load the weights, and return the number of steps behind them."""
    state = torch.load(checkpoint, weights_only=True)
    network.load_state_dict(state["weights"])
    return int(state["step"])


def fit(
    network: nn.Module,
    batch: Callable[[Generator], list[Array]],
    loss: Callable[..., Tensor],
    *,
    checkpoint: Path,
    steps: int,
    rate: float,
    seed: int,
) -> None:
    """Minimise `loss(*batch(rng))`. The rate falls in a line to zero at `steps`."""
    done = restore(network, checkpoint) if checkpoint.exists() else 0
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    convolutions = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
    filters = [p for convolution in convolutions for p in convolution.parameters()]
    others = [p for p in network.parameters() if all(p is not f for f in filters)]
    orthogonal, adam = _Orthogonal(filters), torch.optim.AdamW(others, weight_decay=0.01)
    rng, started, losses = np.random.default_rng([seed, done]), time.monotonic(), []
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(batch, rng)
        for step in range(done + 1, steps + 1):
            tensors = [torch.from_numpy(part) for part in coming.result()]
            coming = ahead.submit(batch, rng)
            share = min((step - done) / 50, 1) * (1 - (step - 1) / steps)
            adam.param_groups[0]["lr"] = rate * share / 4
            network.zero_grad()
            value = loss(*tensors)
            value.backward()  # type: ignore[no-untyped-call]
            orthogonal.step(rate * share)
            adam.step()
            losses.append(value.item())
            if step % 250 == 0 or step == steps:
                partial = checkpoint.with_suffix(".partial")
                torch.save({"weights": network.state_dict(), "step": step}, partial)
                partial.replace(checkpoint)
                minutes = (time.monotonic() - started) / 60
                print(f"step {step}: loss {np.mean(losses):.4f}, {minutes:.1f} min", flush=True)
                losses.clear()
