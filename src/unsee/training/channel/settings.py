"""What a channel is asked for."""

import math
from dataclasses import dataclass, field

from unsee.core.errors import UnseeError
from unsee.transforms.channel import FACES, SIZES

UTILITIES = ("likeness", "l2", "l1", "perceptual", "useful")


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Exactly one of the four."""

    epsilon: float | None = None
    """The most total variation between the outputs of any two values of the secret."""
    max_mse: float | None = None
    weight: float | None = None
    """The poster's λ."""
    prove: float | None = field(default=None, repr=False)  # a repr names checkpoints' stages
    """Like `epsilon`, but as a bound that holds against every attacker."""

    def __post_init__(self) -> None:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise UnseeError("give one of --epsilon, --max-mse, --lambda and --prove")
        if self.prove is not None and not 0 < self.prove < 1:
            raise UnseeError("--prove is a total variation: above 0, and below 1")
        if not 0 <= (self.epsilon or 0) < 1:
            raise UnseeError("--epsilon is a total variation: at least 0, and below 1")
        if self.max_mse is not None and not 0 < self.max_mse <= 1:
            raise UnseeError("--max-mse is for samples from 0 to 1: above 0, and at most 1")
        if self.weight is not None and not 0 < self.weight < math.inf:
            raise UnseeError("--lambda must be above 0")

    def __str__(self) -> str:
        names = {"ε": self.epsilon, "MSE": self.max_mse, "λ": self.weight, "proved": self.prove}
        return next(f"{name} {value:g}" for name, value in names.items() if value is not None)


@dataclass(frozen=True, kw_only=True)
class Settings:
    goal: Goal
    aware: bool = False
    on_faces: bool = False
    utility: str = "likeness"
    """One of `UTILITIES`, or a function as module:name or file.py:name."""


def utility_named(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError('a utility must be a name, such as "l1" or "module:function"')
    name = text.strip() if ":" in text else text.strip().lower()
    if ":" not in name and name not in UTILITIES:
        raise UnseeError(
            f"there is no utility {text!r}; give {', '.join(UTILITIES)}, or file.py:function"
        )
    return name


def is_on_faces(on: str | None) -> bool:
    if on is not None and str(on).strip().lower() != FACES:
        raise UnseeError(f"--on takes {FACES}, not {on!r}; leave it out to redraw whole pictures")
    return on is not None


def check_useful(utility: str, column: str | None) -> None:
    if utility_named(utility) == "useful" and column is None:
        raise UnseeError("the utility useful needs --useful COLUMN")


def check_size(size: int | None) -> None:
    if size is not None and size not in SIZES:
        raise UnseeError(f"a channel's size must be from {SIZES[0]} to {SIZES[-1]}, not {size}")
