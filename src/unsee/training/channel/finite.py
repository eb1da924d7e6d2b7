"""The game on finite sources, where `unsee.limits` says how far from the best it ends."""

from functools import partial

import numpy as np
import torch
from torch import nn

from unsee.core.arrays import Array
from unsee.core.progress import silent
from unsee.nn.fitting import Effort
from unsee.training.channel import game
from unsee.training.channel.settings import Goal

_DRAWS = 1_000_000  # from each source, for each player, at each step
PACE = game.Pace(
    rounds=6000,
    critic_steps=1,
    generator_steps=1,
    critic_rate=0.05,
    generator_rate=0.007,
    momentum=0.5,
    sharpness=20,
)


def learned(
    sources: Array, priors: Array, costs: Array, goal: Goal, *, aware: bool, seed: int = 0
) -> Array:
    """S×X×Y, as in `limits.optimum`. The players see only samples of the sources."""
    rng, (secrets, _), outputs = np.random.default_rng(seed), sources.shape, costs.shape[1]
    shares, table = (torch.tensor(values, dtype=torch.float32) for values in (priors, costs))
    generator = nn.Parameter((-3 * table / table.mean()).repeat(secrets if aware else 1, 1, 1))
    critic = nn.Embedding.from_pretrained(torch.zeros(outputs, secrets), freeze=False)  # type: ignore[no-untyped-call]

    def released(is_critics: bool) -> game.Batch:
        drawn = torch.from_numpy(rng.multinomial(_DRAWS, sources) / _DRAWS).float()
        joint = drawn[..., None] * generator.softmax(2)
        distortion = shares @ (joint * table).sum((1, 2))
        return game.Batch(torch.arange(outputs), joint.sum(1).T, distortion)

    effort = Effort(torch.device("cpu"), seed, partial(silent, ""))
    multiplier = game.Multiplier(goal, float(costs.mean()), 0.01)
    game.play(generator, critic, released, multiplier, PACE, effort)
    channel: Array = generator.detach().softmax(2).expand(secrets, -1, -1).numpy()
    return channel


def measures(channel: Array, sources: Array, priors: Array, costs: Array) -> tuple[float, float]:
    """The exact distortion, and the largest TV between any two values of the secret."""
    joint = sources[..., None] * channel
    distributions = joint.sum(1)
    return float(priors @ (joint * costs).sum((1, 2))), float(
        abs(distributions[:, None] - distributions).sum(2).max() / 2
    )
