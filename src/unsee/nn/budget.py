"""Sharing the time between the networks that one command trains."""

import math
import time
from functools import partial

import torch

from unsee.core.progress import Progress
from unsee.nn.fitting import Effort

_LEAST_SECONDS = 5
_KEPT_BACK = 0.15  # of each share, for checking and scoring the network


class Budget:
    """Without a deadline, each network gets the steps that suit its task, and results repeat."""

    def __init__(
        self, deadline: float, seed: int, device: torch.device, progress: Progress
    ) -> None:
        self.deadline, self.seed, self.device, self.progress = deadline, seed, device, progress
        self.planned = 0.0
        """The lengths of the trainings to come, in sum."""
        self._given = 0

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 1e-3)

    @property
    def is_behind(self) -> bool:
        """Whether what is left of the time is too little for anything that can be done without."""
        return self.seconds_left < _LEAST_SECONDS

    def restart(self, *, stage: int) -> None:
        """The seeds from here on are the same, whether or not the earlier stages ran just now."""
        self._given = 100 * stage

    def effort(self, task: str, length: float = 1, width: int = 1) -> Effort:
        share = length / max(self.planned, length) * (1 - _KEPT_BACK)
        self.planned, self._given = max(self.planned - length, 0), self._given + 1
        self.progress(task, 0)
        seconds = self.seconds_left * share if self.deadline < math.inf else math.inf
        report = partial(self.progress, task)
        return Effort(self.device, self.seed * 1000 + self._given, report, length, seconds, width)
