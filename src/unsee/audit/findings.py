"""What an audit measured. These fields, under these names, are its JSON."""

from dataclasses import dataclass
from typing import Literal

from unsee.audit.bounds import ALPHA, Tally, rate_limits

Verdict = Literal["leaks", "no leak found", "inconclusive"]


@dataclass(frozen=True)
class Accuracy:
    attacker: str
    accuracy: float
    """Balanced."""
    lower: float
    upper: float
    counts: Tally

    @classmethod
    def of(cls, attacker: str, tally: Tally, rivals: int) -> "Accuracy":
        """`rivals` is the number of attackers, this one too, whose limits must hold together."""
        return cls(attacker, tally.accuracy, *tally.limits(ALPHA / rivals), tally)


@dataclass(frozen=True)
class Rate:
    rate: float
    lower: float
    upper: float
    hits: int
    count: int

    @classmethod
    def of(cls, outcomes: list[bool]) -> "Rate":
        hits, count = int(sum(outcomes)), len(outcomes)
        return cls(hits / count, *rate_limits(hits, count), hits, count)


@dataclass(frozen=True)
class Controls:
    unfiltered: list[Accuracy]
    shuffled: list[Accuracy]


@dataclass(frozen=True)
class Place:
    template_matching: Rate
    localiser: Rate | None
    random_box: Rate
    usual_place: Rate
    """A guess from where other pictures have their secret, without a look at this one."""


@dataclass(frozen=True)
class Content:
    """Of the codes that decode in the originals."""

    decoded: Rate
    decoded_after_restoration: Rate | None
    """None if there were too few codes to learn from. It counts those of `decoded` too."""

    @property
    def most(self) -> Rate:
        return self.decoded_after_restoration or self.decoded


@dataclass(frozen=True)
class Exposed:
    """What takes no training to see, so it is counted in every split."""

    codes_read: int
    secrets_untouched: int


@dataclass(frozen=True)
class Task:
    """Balanced accuracies at the useful task."""

    column: str
    clean: float
    filtered: float
    retrained: float


@dataclass(frozen=True)
class Utility:
    """Means over the test pictures, with samples from 0 to 1."""

    l1: float
    mse: float
    psnr: float | None
    """None if nothing changed."""
    ssim: float
    pixels_changed: float
    task: Task | None


@dataclass(frozen=True)
class Findings:
    """An attack that could not run is None."""

    subject: str
    classes: tuple[str, str]
    pictures: dict[str, tuple[int, int]]
    """For training, validation and test: the count of each class."""
    presence: list[Accuracy]
    controls: Controls
    place: Place | None
    miss_rate: Rate | None
    content: Content | None
    exposed: Exposed
    replay: Accuracy | None
    utility: Utility
    training_done: float
    """The least share of its usual steps that a strong network had time for."""
    warnings: list[str]
    settings: dict[str, float | str | None]

    @property
    def best(self) -> Accuracy:
        return max(self.presence, key=lambda result: result.accuracy)

    @property
    def is_read(self) -> bool:
        return bool(self.exposed.codes_read or (self.content and self.content.most.hits))

    @property
    def gated(self) -> list[Accuracy]:
        """Every attacker for whom a coin gets 50%."""
        return [*self.presence, self.replay] if self.replay else self.presence
