"""What an audit measured. These fields, under these names, are its JSON."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from unsee.audit.metrics.bounds import ALPHA, Tally, pairs, rate_limits, tv_lower_bound

RELEASES = 16
Verdict = Literal["leaks", "no leak found", "inconclusive"]


@dataclass(frozen=True)
class Accuracy:
    attacker: str
    accuracy: float
    """Balanced."""
    lower: float
    upper: float
    counts: Tally
    values: tuple[str, str] | None = None
    """Of a secret with more than two: the pair that it tells apart."""

    @classmethod
    def of(cls, attacker: str, tally: Tally, comparisons: int) -> "Accuracy":
        """`comparisons` counts the attackers, this one too, whose limits must hold together."""
        return cls(attacker, tally.accuracy, *tally.limits(ALPHA / comparisons), tally)

    @property
    def name(self) -> str:
        return self.attacker + (" ({} or {})".format(*self.values) if self.values else "")


def together(tallies: dict[str, list[Tally]], classes: tuple[str, ...]) -> list[Accuracy]:
    """From each attacker's tally for each pair of classes. All their limits hold at once."""
    named = [(classes[a], classes[b]) if len(classes) > 2 else None for a, b in pairs(len(classes))]
    return [
        replace(Accuracy.of(attacker, tally, len(tallies) * len(named)), values=values)
        for attacker, own in tallies.items()
        for tally, values in zip(own, named, strict=True)
    ]


def each_best(results: list[Accuracy]) -> list[Accuracy]:
    """For each attacker, the pair that it tells apart best."""
    by_attacker = groupby(results, lambda result: result.attacker)
    return [max(own, key=lambda result: result.accuracy) for _, own in by_attacker]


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
class Text(Content):
    """Of words that are legible in the originals."""

    is_secret: bool
    """They lie in the boxes, or the subject is meant to cover all text."""


@dataclass(frozen=True)
class Faces:
    """Of clear faces in the originals."""

    detected: Rate
    matched: Rate
    matched_by_surroundings: Rate
    """The control, with each face filled in from what lies round it."""
    is_secret: bool

    @property
    def is_recognised(self) -> bool:
        return self.is_secret and self.matched.lower > self.matched_by_surroundings.upper


@dataclass(frozen=True)
class Riders:
    """What `check` finds in the output files, beside their pixels."""

    files: int
    found: dict[str, int]
    """The files with each kind of finding."""
    private_with_a_copy: int


@dataclass(frozen=True)
class Exposed:
    """What takes no training to see, so it is counted in every split."""

    codes_read: int
    secrets_untouched: int
    secrets_missed: int = 0
    """Those of which only a part is as it was."""
    pictures_unchanged: int = 0
    """Private ones that have no box."""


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
    classes: tuple[str, ...]
    pictures: dict[str, tuple[int, ...]]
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
    """The least share of its usual steps that a network behind the verdict had time for."""
    warnings: list[str]
    settings: dict[str, float | str | None]
    averaged: list[Accuracy] | None = None
    """On the mean of several releases of each picture."""
    tv_upper_bound: float | None = None
    """A channel's, for any two pictures. It is proved and not measured."""
    tv_proved_bound: float | None = None
    """From a channel's certificate, if the channel runs alone and this is its own secret."""
    text: Text | None = None
    faces: Faces | None = None
    riders: Riders | None = None

    @property
    def best(self) -> Accuracy:
        return max(self.presence, key=lambda result: result.accuracy)

    @property
    def tv_lower_bound(self) -> float:
        return tv_lower_bound([result.counts for result in self.presence])

    @property
    def is_read(self) -> bool:
        return bool(self.exposed.codes_read or (self.content and self.content.most.hits))

    @property
    def exposure(self) -> str:
        """The plainest way in which a secret got through, or nothing."""
        ways = {
            "a code was read": self.is_read,
            "a secret came through untouched": self.exposed.secrets_untouched,
            "a word was read": self.text and self.text.is_secret and self.text.most.hits,
            "faces were matched to their originals": self.faces and self.faces.is_recognised,
        }
        return next((way for way, holds in ways.items() if holds), "")

    @property
    def gated(self) -> list[Accuracy]:
        """Every attacker for whom a coin gets 50%."""
        return [*self.presence, self.replay] if self.replay else self.presence
