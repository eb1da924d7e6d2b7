"""The game: attack, erase what gave the pictures away, and attack afresh."""

import math
from dataclasses import dataclass

import numpy as np

from unsee.core import boxes
from unsee.nn.budget import Budget
from unsee.training.region.attack import Attacker
from unsee.training.region.dataset import Dataset, Found

_MOST_COVER = 0.5  # of a picture, which later rounds may not exceed
_KEPT_FOR_THE_DETECTOR = 0.6  # of the time
_MOST_GROWTH = 5  # times the first round's cover


@dataclass(frozen=True)
class Round:
    """What was erased, and how a fresh attacker then did."""

    found: Found
    cover: float
    leak: float
    """Zero if luck can explain it."""
    auc: float


def cover(dataset: Dataset, found: Found) -> float:
    shares = [boxes.sides(b).prod(1).sum() / dataset.sizes[p].prod() for p, b in found.items()]
    return float(np.mean(shares))


def tolerance(dataset: Dataset) -> float:
    """The least fall of the leak that is worth covering more for."""
    return 0.01 if dataset.has_plenty else 0.6


def played(attacker: Attacker, dataset: Dataset, budget: Budget, most: int) -> list[Round]:
    """The first is the attack on the originals."""
    found, rounds = {place: boxes.of() for place in dataset.of(1).tolist()}, list[Round]()
    needed = budget.seconds_left * _KEPT_FOR_THE_DETECTOR if budget.deadline < math.inf else 0
    while True:
        attack = attacker(found, f"Round {len(rounds) + 1}: attacking what is left")
        leak = attack.leak
        rounds.append(Round(found, cover(dataset, found), leak, attack.auc))
        is_late = len(rounds) > 1 and budget.seconds_left < needed
        if leak <= tolerance(dataset) * (len(rounds) > 1) or len(rounds) > most or is_late:
            return rounds
        new = attack.located(attack.sure)
        found = {
            place: boxes.merged(np.vstack([found[place], more])) for place, more in new.items()
        }
        if len(rounds) > 1 and cover(dataset, found) > min(
            _MOST_COVER, _MOST_GROWTH * rounds[1].cover
        ):
            return rounds


def only(attacker: Attacker, dataset: Dataset) -> tuple[list[Round], Round]:
    """For few pictures, in which no later round could tell a leak from luck.

    Give the one attack, and what it found. That is not attacked again, so it has no figures.
    """
    nothing = {place: boxes.of() for place in dataset.of(1).tolist()}
    attack = attacker(nothing, "Looking for what the private pictures share")
    found = attack.located(attack.sure) if attack.leak else nothing
    first = Round(nothing, 0, attack.leak, attack.auc)
    return [first], Round(found, cover(dataset, found), math.nan, math.nan)


def chosen(rounds: list[Round], dataset: Dataset) -> Round:
    """The least cover that leaks about as little as any.

    The rest of a secret is soon used up, and the leak then falls. Its surroundings, such as the car
    round a number plate, never are: rounds that only ate into those are dropped.
    """
    erased = rounds[1:] or rounds
    least = min(one.leak for one in erased)
    return next(one for one in erased if one.leak <= least + tolerance(dataset))
