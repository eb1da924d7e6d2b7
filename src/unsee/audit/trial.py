"""The short audit with which the training of a channel ends, and the record of a leak."""

from contextlib import ExitStack
from typing import Any

from unsee.audit import presence, utility
from unsee.audit.attackers import FOR_REDRAWN, NETWORKS
from unsee.audit.evidence import Evidence
from unsee.audit.findings import Accuracy
from unsee.audit.presence import Presence
from unsee.audit.sample import Sample
from unsee.audit.subjects import Subject
from unsee.neural.budget import Budget

PLANNED = 2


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
        "is_secret_visible": any(result.lower > 0.5 for result in unfiltered),
        "mse": mse,
        "test_pictures": test_pictures,
    }


def measured(sample: Sample, subject: Subject, size: int, budget: Budget) -> dict[str, Any]:
    with ExitStack() as stack:
        evidence = Evidence(sample, size, stack)
        evidence.gather(subject, budget.progress)
        budget.planned = PLANNED
        control = Presence(sample, evidence, FOR_REDRAWN, budget).unfiltered()
        team = {**FOR_REDRAWN, "resnet": NETWORKS["resnet"]}
        attempts = Presence(sample, evidence, team, budget).usual()
    scores = (presence.scored(own, sample) for own in (attempts, control))
    return record(
        next(scores), next(scores), utility.measured(evidence, None).mse, len(sample.test)
    )
