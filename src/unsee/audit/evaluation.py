"""The short audit with which the training of a channel ends, and the record of a leak."""

import math
from contextlib import ExitStack
from typing import Any

import numpy as np

from unsee.audit.attacks import presence
from unsee.audit.attacks.attackers import FOR_REDRAWN, NETWORKS
from unsee.audit.attacks.presence import Presence
from unsee.audit.evidence import Evidence
from unsee.audit.metrics import utility
from unsee.audit.reporting.findings import Accuracy
from unsee.audit.sample import Sample
from unsee.audit.subjects.subjects import Subject
from unsee.nn.budget import Budget

PLANNED = 2
_LONGEST = 256


def _is_sure(results: list[Accuracy]) -> bool:
    return any(result.lower > 0.5 for result in results)


def record(
    filtered: list[Accuracy], unfiltered: list[Accuracy], mse: float, test_pictures: int
) -> dict[str, Any]:
    """As a filter file holds it."""
    best = max(filtered, key=lambda result: result.accuracy)
    return {
        "attacker": best.name,
        "accuracy": best.accuracy,
        "lower": best.lower,
        "upper": best.upper,
        "tv_estimate": max(2 * best.accuracy - 1, 0),
        "tv_lower_bound": max(2 * max(result.lower for result in filtered) - 1, 0),
        "unfiltered_accuracy": max(result.accuracy for result in unfiltered),
        "is_secret_visible": _is_sure(unfiltered),
        "mse": mse,
        "test_pictures": test_pictures,
    }


def measured(sample: Sample, subject: Subject, side: int, budget: Budget) -> dict[str, Any]:
    """`side` is the channel's. No deadline shortens the attackers, whose failure would mislead."""
    budget = Budget(math.inf, budget.seed, budget.device, budget.progress)
    shape = np.median(sample.sizes.max(1) / sample.sizes.min(1))
    attackers = {**FOR_REDRAWN, "resnet": NETWORKS["resnet"]}
    with ExitStack() as stack:
        evidence = Evidence(sample, min(round(side * shape), _LONGEST), stack)
        evidence.gather(subject, budget.progress)
        for name, attacker in attackers.items():  # the control needs only one to succeed
            attack = Presence(sample, evidence, {name: attacker}, budget)
            if _is_sure(unfiltered := presence.scored(attack.unfiltered(), sample)):
                break
        filtered = presence.scored(Presence(sample, evidence, attackers, budget).usual(), sample)
    return record(filtered, unfiltered, utility.measured(evidence, None).mse, len(sample.test))
