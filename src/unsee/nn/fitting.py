"""The training loop of every network but the autoencoder's."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import torch
from torch import Tensor, nn

from unsee.nn.optimiser import Optimiser

_RATE = 0.03
LEAST_STEPS = 200
_WARM_UP = 20
_CHECKS = 5
_SOLVED = 0.004  # a loss at which more training would change no answer


@dataclass
class Effort:
    """How one network is trained."""

    device: torch.device
    seed: int
    report: Callable[[float], None]
    """Told the share that is done."""
    length: float = 1
    """Multiplies the number of steps that suits the task."""
    seconds: float = math.inf
    """Ends the training sooner, though never before the least number of steps."""
    width: int = 1
    done: float = 1
    """Set by `fit`: the share of the steps that there was time for."""


def shares(steps: int, least: float, seconds: float) -> Iterator[tuple[int, float]]:
    """Steps, and the share of the training that is done, by their count or by the time."""
    started = time.monotonic()
    for step in count():
        share = max(step / steps, min((time.monotonic() - started) / seconds, step / least))
        if share >= 1:
            return
        yield step, share


def fit(
    network: nn.Module,
    losses: Iterator[Tensor],
    steps: int,
    effort: Effort,
    error: Callable[[], float] | None = None,
    rate: float = _RATE,
) -> None:
    """Minimise the losses at a rate that falls to zero, and leave the network ready for use.

    `error` is measured on pictures held out. The state in which it was least is the one kept.
    """
    network.to(effort.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser, best, least = Optimiser(network), None, math.inf
    checks, recent = 1, 1.0

    def check() -> float:
        nonlocal best, least
        network.eval()
        if error is not None and (value := error()) <= least:
            best, least = copy.deepcopy(network.state_dict()), value
        return least

    steps, least_steps = math.ceil(steps * effort.length), LEAST_STEPS * min(effort.length, 1)
    for step, share in shares(steps, least_steps, effort.seconds):
        network.zero_grad()
        loss = next(losses)
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step(rate * min((step + 1) / _WARM_UP, 1) * (1 - share))
        recent += (loss.item() - recent) / 20
        effort.report(share)
        if share >= checks / _CHECKS:
            checks += 1
            if check() == 0 and recent < _SOLVED:
                break
            network.train()
    else:
        effort.done = (step + 1) / steps
    check()
    if best is not None:
        network.load_state_dict(best)
    network.requires_grad_(False)
    effort.report(1)
