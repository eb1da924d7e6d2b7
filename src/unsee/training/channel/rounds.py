"""The game on pictures. Each round adds a move to the generator, against a new critic.

A network that chases one running critic adds traces faster than it removes them. So the critic
first learns all that it can, and the generator then picks one number: how far to move.
"""

import numpy as np
import torch

from unsee.nn import components, devices
from unsee.nn.components import Basis
from unsee.nn.fitting import Effort
from unsee.training.channel import game
from unsee.training.channel.generator import Generator, Move
from unsee.training.channel.representation import Representation
from unsee.training.channel.settings import Goal
from unsee.training.channel.utilities import Distance

COUNT = 4
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 6, 40, 1500
_BATCH, _GENERATORS_BATCH, _DRAWN = 128, 512, 32  # the last, of those, go to the utility


class Rounds:
    def __init__(
        self, representation: Representation, generator: Generator, basis: Basis, distance: Distance
    ) -> None:
        self._representation, self._generator = representation, generator
        self._basis, self._distance = basis, distance
        examples = representation.examples
        self._codes = generator.codes(examples)
        self._chances = generator.features.chances(examples.beliefs, examples.truths)

    def new_move(self, seed: int) -> Move:
        with devices.seeded(seed):
            move = Move(components.Probe(self._basis, len(self._representation.priors)))
        return move.to(self._representation.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    @torch.no_grad()
    def _ways(self, move: Move, codes: torch.Tensor, chances: torch.Tensor) -> torch.Tensor:
        parts = zip(codes.split(512), chances.split(512), strict=True)
        return torch.cat([self._generator.way(move.critic, *part) for part in parts])

    def add(self, move: Move) -> None:
        self._codes += move.length.detach() * self._ways(move, self._codes, self._chances)
        self._generator.moves.append(move.requires_grad_(False))

    def played(self, weight: float, effort: Effort) -> Move:
        """The pictures are dealt anew each round, and the players share none of them."""
        representation, generator, move = (
            self._representation,
            self._generator,
            self.new_move(effort.seed),
        )
        examples, rng = representation.examples, np.random.default_rng(effort.seed)
        noise, truths = torch.Generator().manual_seed(effort.seed), examples.truths
        is_critics = ~representation.quarter(effort.seed)[examples.places]
        halves = np.flatnonzero(~is_critics), np.flatnonzero(is_critics)
        batches = [
            components.evenly(examples.labels[half], size, rng)
            for half, size in zip(halves, (_GENERATORS_BATCH, _BATCH), strict=True)
        ]

        def released(for_critic: bool) -> game.Batch:
            rows = halves[for_critic][next(batches[for_critic])]
            codes, distributions = self._codes[rows], truths[rows] / truths[rows].sum(0)
            if for_critic:
                return game.Batch(generator.received(codes, noise), distributions)
            ways = self._ways(move, codes, self._chances[rows])
            outputs = generator.received(codes + move.length * ways, noise)
            shares = (distributions @ representation.priors).double().cpu().numpy()
            drawn = rng.choice(len(rows), _DRAWN, p=shares / shares.sum())
            originals = representation.originals(examples[rows[drawn]])
            distances = self._distance(originals, self._basis.pictures(outputs[drawn]))
            return game.Batch(outputs, distributions, distances.mean())

        # The rarest value's pictures are the first to be learned by heart.
        evenly = len(representation.priors) * np.bincount(examples.labels[halves[1]]).min()
        pace = game.Pace(
            rounds=1,
            critic_steps=int(np.clip(_EPOCHS * evenly / _BATCH, _LEAST_STEPS, _MOST_STEPS)),
            generator_steps=40,
            critic_rate=1.5e-3,
            generator_rate=0.015,
            momentum=0.9,
            sharpness=1,
        )
        multiplier = game.Multiplier(Goal(weight=weight), weight, 0)
        game.play(move.length, move.critic, released, multiplier, pace, effort)
        return move
