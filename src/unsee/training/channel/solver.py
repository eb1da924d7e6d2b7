"""Solving for one channel for pictures: the transport, and then the rounds of the game."""

import math
from dataclasses import replace

import numpy as np
import torch

from unsee.nn import components
from unsee.nn.budget import Budget
from unsee.training.channel import proof, rounds, utilities
from unsee.training.channel.game import duals
from unsee.training.channel.generator import Generator
from unsee.training.channel.representation import Examples, Representation
from unsee.training.channel.settings import Goal, Settings
from unsee.training.channel.transport import Transport
from unsee.training.checkpoint import StageCache

SOLVING, PLAYING = 0.4, 0.25  # lengths of training
STAGE_PREFIX = "channel"
"""Starts the names of one channel's own stages."""
PLANNED = SOLVING + rounds.COUNT * PLAYING
_COUNTS = {32: 0.1, 64: 0.1, 128: 0.1, 256: 0.5, 384: 0.5}
"""So many components will do if they lose under this share of the MSE. Work grows with the cube."""
_CLIPPED = 0.97  # about what clipping outputs to [0, 1] leaves of their MSE
_SPENT = 0.98  # of the MSE that is allowed, since other pictures will differ a little


class Solver:
    def __init__(
        self, representation: Representation, settings: Settings, cache: StageCache, budget: Budget
    ) -> None:
        self._representation, self._settings = representation, settings
        self._cache, self._budget = cache, budget
        self._distance = utilities.named(settings.utility, representation, budget)
        self._transports: dict[int, tuple[Transport, torch.Tensor]] = {}

    @property
    def least_mse(self) -> float:
        return 1.1 * self._representation.floors[-1].item()

    def _transport(self, goal: Goal) -> tuple[Transport, torch.Tensor]:
        floors, mse = self._representation.floors, goal.max_mse or self._representation.variance / 8
        enough = (n for n, share in _COUNTS.items() if n < len(floors) and floors[n] < share * mse)
        count = min(proof.COMPONENTS, len(floors)) if goal.prove else next(enough, len(floors))
        if count not in self._transports:
            self._budget.progress("Measuring the classes' moments", 0)
            transport = Transport(self._representation, count, aware=self._settings.aware)
            curvature = utilities.curvature(self._distance, self._representation, transport.basis)
            self._transports[count] = transport, curvature
        return self._transports[count]

    def mse(self, generator: Generator) -> float:
        """On pixels, for pictures that the components were not found from."""
        some, total = self._representation.some(4096), 0.0
        basis = self._representation.basis.leading(generator.features.count)
        noise = torch.Generator().manual_seed(self._budget.seed)
        outputs = generator.received(generator.codes(some), noise)
        for rows in np.array_split(np.arange(len(outputs)), len(outputs) // 256 + 1):
            drawn = basis.pictures(outputs[rows]).clamp(0, 1)
            total += utilities.l2(self._representation.originals(some[rows]), drawn).sum().item()
        return total / len(outputs)

    def _start(self, goal: Goal) -> tuple[torch.Tensor, float]:
        """The transport's map and its λ."""
        transport, curvature = self._transport(goal)
        effort = self._budget.effort(f"Moving the classes together, at {goal}", SOLVING)
        if goal.max_mse is None:
            return transport.solved(goal, curvature, effort)
        most = _SPENT * max(goal.max_mse, self.least_mse)
        sending, weight = transport.solved(Goal(max_mse=min(most / _CLIPPED, 1)), curvature, effort)
        low, high = -1.0, 3.0  # the logarithm of a last gain, which sets how much the noise masks
        for _ in range(6):
            middle = (low + high) / 2
            is_over = self.mse(transport.generator(sending * math.exp(middle))) > most
            low, high = (middle, high) if is_over else (low, middle)
        return sending * math.exp(high), weight

    def made(self, goal: Goal) -> tuple[Generator, float]:
        """For an MSE or a λ. Also give the λ."""
        (transport, _), budget = self._transport(goal), self._budget
        name = f"{STAGE_PREFIX} {self._settings.aware} {self._settings.utility} {goal!r}"
        budget.restart(stage=3)
        sending, weight = self._cache.kept(name, lambda: self._start(goal))
        generator = transport.generator(sending.to(budget.device))
        game = rounds.Rounds(self._representation, generator, transport.basis, self._distance)

        def played() -> dict[str, torch.Tensor]:
            budget.restart(stage=4 + len(generator.moves))
            task = f"Playing against critic {len(generator.moves) + 1}"
            return game.played(weight, budget.effort(task, PLAYING)).state_dict()

        while len(generator.moves) < rounds.COUNT and not (generator.moves and budget.is_behind):
            move = game.new_move(0)
            move.load_state_dict(self._cache.kept(f"{name} {len(generator.moves)}", played))
            if move.length <= 0:  # on other pictures, no move is worth its distortion
                break
            game.add(move)
        # The moves seldom cost more than the MSE has left. If they do, the last ones go.
        most = max(goal.max_mse or math.inf, self.least_mse)
        while generator.moves and self.mse(generator) > most:
            del generator.moves[-1]
        return generator, weight

    def provable(self, goal: Goal, plan: proof.Proof) -> tuple[Generator, float]:
        """No critic is played against, since the certificate itself has a gradient."""
        transport, curvature = self._transport(goal)
        self._budget.restart(stage=3)
        effort = self._budget.effort(f"Moving the classes together, at {goal}", SOLVING)
        sending, weight = plan.solved(self._representation, transport, curvature, effort)
        return transport.generator(sending), weight

    def leak(self, generator: Generator, learning: Examples, scoring: Examples) -> float:
        """The largest TV that a fresh attacker on the outputs' components finds."""
        self._budget.restart(stage=4 + rounds.COUNT)
        effort = replace(self._budget.effort("Attacking it", PLAYING), length=1)
        noise, codes = torch.Generator().manual_seed(effort.seed), generator.codes(learning)
        basis = self._representation.basis.leading(generator.features.count)
        probe = components.trained_probe(
            basis, lambda rows: generator.received(codes[rows], noise), learning.labels, effort
        )
        logits = probe.logits(generator.received(generator.codes(scoring), noise))
        truths = scoring.truths.cpu()
        return duals(torch.from_numpy(logits), truths / truths.sum(0), 1)[1].max().item()
