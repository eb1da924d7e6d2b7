"""The autoencoder's settings, and the presets that fill in those not given."""

import math
from dataclasses import dataclass, replace
from typing import Any

from unsee.core.errors import UnseeError
from unsee.transforms.autoencoder import SIZES

LOSSES = ("log", "linear")
MOST_WIDTH = 1.5


@dataclass(frozen=True, kw_only=True)
class Settings:
    size: int = 32
    width: float = 0.25
    privacy_weight: float = 0.08
    """λ in objective (2)."""
    loss: str = "log"
    """Whether the attacker maximises objective (1) as printed, or with a logarithm in each term."""
    learning_rate: float = 5e-4
    batch_size: int = 50
    epochs: int = 30
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {
            f"the size must be a multiple of 16, up to {SIZES[-1]}": self.size in SIZES,
            f"the width must be above 0 and at most {MOST_WIDTH}": 0 < self.width <= MOST_WIDTH,
            "lambda must be from 0 to 1": 0 <= self.privacy_weight <= 1,
            f"the loss must be {' or '.join(LOSSES)}": self.loss in LOSSES,
            "the learning rate must be above 0 and below 1": 0 < self.learning_rate < 1,
            "the batch size must be from 1 to 4096": 1 <= self.batch_size <= 4096,
            "there must be at least one epoch": self.epochs >= 1,
        }
        if broken := [limit for limit, holds in limits.items() if not holds]:
            raise UnseeError("; ".join(broken))

    def steps_an_epoch(self, pictures: int) -> int:
        return math.ceil(pictures / self.batch_size)


PRESETS = {"cpu": Settings(), "paper": Settings(width=1.0, learning_rate=1e-4, epochs=1000)}


def chosen(preset: str, **given: Any) -> Settings:
    if preset not in PRESETS:
        raise UnseeError(f"the preset must be {' or '.join(PRESETS)}, not {preset!r}")
    return replace(PRESETS[preset], **{k: v for k, v in given.items() if v is not None})
