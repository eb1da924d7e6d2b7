"""The poster's game: min over W of distortion + λ max over f of (E[f | S=b] - E[f | S=a])."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from unsee.nn.fitting import LEAST_STEPS, Effort, shares
from unsee.training.channel.settings import Goal

_SMALLEST_EPSILON = 0.02  # to measure an excess of TV in
_NOISE = 0.005  # an estimate of TV never settles at 0, and λ would grow without end
_REACH = 9  # how far log λ may go from its start


@dataclass(frozen=True)
class Batch:
    """What the generator released for some of its inputs."""

    outputs: Tensor
    distributions: Tensor
    """N×C: each output's chance under each value of the secret. A column adds up to 1."""
    distortion: Tensor | float = 0


@dataclass(frozen=True, kw_only=True)
class Pace:
    """In each round the critic takes its steps, and then the generator."""

    rounds: int
    critic_steps: int
    generator_steps: int
    critic_rate: float
    generator_rate: float
    momentum: float
    sharpness: float
    """f is the sigmoid of this times the critic's log odds. A step there would attain the TV."""


class Multiplier:
    """λ, by the exponential method of multipliers.

    Beside the running sum of the constraint's violations, the present one counts. That is the
    augmented Lagrangian's term, and damps the swing between no hiding and full hiding.
    """

    def __init__(self, goal: Goal, start: float, rate: float) -> None:
        self._goal, self._start, self._rate, self._sum = goal, goal.weight or start, rate, 0.0
        self.value = self._start

    def update(self, tv: float, mse: float) -> None:
        if self._goal.epsilon is not None:
            aim = max(self._goal.epsilon, _NOISE)
            want = (tv - aim) / max(aim, _SMALLEST_EPSILON)
        else:
            want = 3 * (1 - mse / self._goal.max_mse) if self._goal.max_mse else 0
        want = min(max(want, -1), 1)
        self._sum = min(max(self._sum + self._rate * want, -_REACH), _REACH)
        self.value = self._start * math.exp(self._sum + want)


def duals(logits: Tensor, distributions: Tensor, sharpness: float) -> tuple[Tensor, Tensor]:
    """For each pair of values: the dual under a critic from 0 to 1, and under its hard form."""
    one, other = torch.triu_indices(distributions.shape[1], distributions.shape[1], 1)
    gaps, odds = distributions[:, other] - distributions[:, one], logits[:, other] - logits[:, one]
    return (gaps * (sharpness * odds).sigmoid()).sum(0), (gaps.detach() * (odds > 0)).sum(0)


def _train_critic(
    critic: nn.Module, optimiser: torch.optim.Optimizer, batch: Batch, rate: float
) -> None:
    """By log loss, whose best f is the dual's, and which does not saturate."""
    optimiser.zero_grad()
    (batch.distributions * -critic(batch.outputs).log_softmax(1)).sum().backward()
    optimiser.param_groups[0]["lr"] = rate
    optimiser.step()


def play(
    weights: nn.Parameter,
    critic: nn.Module,
    released: Callable[[bool], Batch],
    multiplier: Multiplier,
    pace: Pace,
    effort: Effort,
) -> None:
    """Train the critic, and the generator's weights. Those end as a mean of their late states.

    `released(True)` draws on the critic's data, and `released(False)` on the generator's.
    """
    betas = pace.momentum, 0.99
    for_critic = torch.optim.Adam(critic.parameters(), betas=betas)
    for_generator = torch.optim.Adam([weights], betas=(0.5, 0.99))
    steps, mean, recent = pace.rounds * pace.generator_steps, weights.detach().clone(), None
    for step in range(steps):
        if step % pace.generator_steps == 0:
            least = min(pace.critic_steps, LEAST_STEPS)
            for _, share in shares(pace.critic_steps, least, effort.seconds / pace.rounds):
                with torch.no_grad():
                    seen = released(True)
                _train_critic(critic, for_critic, seen, pace.critic_rate * (1 - share))
                effort.report((step // pace.generator_steps + share) / pace.rounds)
        batch = released(False)
        soft, hard = duals(critic(batch.outputs), batch.distributions, pace.sharpness)
        recent = hard if recent is None else recent.lerp(hard, 0.1)
        multiplier.update(recent.abs().max().item(), torch.as_tensor(batch.distortion).item())
        # 1 - f is a critic too, so nothing is won by pushing the dual below 0.
        worst = (recent.abs() / _SMALLEST_EPSILON).softmax(0) @ soft.abs()
        # Dividing by 1 + λ changes no optimum, and keeps Adam's scale steady while λ moves.
        loss = (batch.distortion + multiplier.value * worst) / (1 + multiplier.value)
        [weights.grad] = torch.autograd.grad(loss, weights)
        for_generator.param_groups[0]["lr"] = pace.generator_rate * min(2 - 2 * step / steps, 1)
        for_generator.step()
        mean.lerp_(weights.detach(), max(8 / steps, 0.01))
    weights.data.copy_(mean)
