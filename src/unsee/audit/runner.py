"""An audit, from start to end."""

import math
import os
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from torch import nn

import unsee
from unsee.audit.attacks import averaging, content, faces, place, presence, replay
from unsee.audit.attacks.attackers import (
    BUILT_IN,
    FOR_REDRAWN,
    FOR_SHRUNK,
    Attacker,
    OwnAttacker,
    from_user,
)
from unsee.audit.attacks.presence import Attempt, Presence
from unsee.audit.evidence import Evidence
from unsee.audit.metrics import utility
from unsee.audit.metrics.bounds import Tally
from unsee.audit.reporting import examples, verdict
from unsee.audit.reporting.findings import Accuracy, Controls, Findings, Rate, Text, together
from unsee.audit.reporting.report import Report
from unsee.audit.sample import drawn
from unsee.audit.subjects import subjects
from unsee.audit.subjects.subjects import Auditable, Learner, Subject
from unsee.core import seeds
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress, silent
from unsee.data import boxes as box_files
from unsee.data.contents import Contents
from unsee.data.picture_set import PictureSet
from unsee.data.rows import Side
from unsee.nn import devices
from unsee.nn.budget import Budget

SIZES = range(16, 1025)
_LOCALISER = 0.6  # its length of training


def check(max_accuracy: float | None, minutes: float | None, size: int, seed: int) -> None:
    if max_accuracy is not None and not 0.5 < max_accuracy <= 1:
        raise UnseeError(
            f"the gate must be above 0.5, which a coin gets, and at most 1, not {max_accuracy:g}"
        )
    if minutes is not None and not 0 < minutes < math.inf:
        raise UnseeError(f"the minutes must be above 0, not {minutes:g}")
    if size not in SIZES:
        raise UnseeError(f"the size must be from {SIZES[0]} to {SIZES[-1]}, not {size}")
    seeds.check(seed)


def _own(own: Mapping[str, OwnAttacker], *, restore: bool) -> dict[str, Attacker]:
    if taken := own.keys() & {*BUILT_IN, *presence.RESERVED, "replay", *["restoration"] * restore}:
        raise UnseeError(f"the name {min(taken)!r} is that of an attacker of unsee's")
    return {name: from_user(name, learn) for name, learn in own.items()}


@dataclass
class Series:
    """For the audits of one sweep. They have the same attackers, and share the controls and what
    is learned from the originals."""

    unfiltered: dict[str, Attempt] | None = None
    shuffled: dict[str, list[Tally]] | None = None
    classifier: nn.Module | None = None


def _seen_before(subject: Subject, contents: Contents) -> list[str]:
    if not subject.channel or len(contents.on(Side.ATTACK)):
        return []
    warning = (
        "The attackers trained partly on the pictures that the channel was fitted to. It hides"
        " those better than new ones, so they may have learned less than they could. Give a table"
        " with an attack split, or other pictures."
    )
    return [warning] * (
        subject.channel.training.get("pictures") == contents.digest(contents.on(Side.TRAIN))
    )


def run(
    pictures: PictureSet,
    subject: Auditable,
    *,
    boxes: str | os.PathLike[str] | None = None,
    attackers: Mapping[str, OwnAttacker] | None = None,
    max_accuracy: float | None = None,
    minutes: float | None = None,
    restore: bool = False,
    average: bool = True,
    size: int = 256,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> Report:
    """Filter the pictures, train fresh attackers on the outputs, and score them on the test split.

    Args:
        pictures: With and without the secret.
        subject: A `Filter`; a function from an H×W×3 uint8 array to a picture; or what
            `baseline`, `command` or `outputs` gives.
        boxes: A file that says where the secrets are, for the attacks on place and by replay.
        attackers: Your own, by name, to run beside unsee's. Each takes pictures and their labels
            (1 is private), and returns a function that gives a private picture a higher score.
        max_accuracy: The gate that sets `Report.passed`. An exposed secret fails any gate.
        minutes: The time to aim for. More of it buys larger attackers.
        restore: Adds an attacker who first learns to turn outputs back into originals.
        average: Whether a random subject is also run 16 times a picture, to attack the means.
        size: Longer pictures are shrunk to this many pixels a side for the networks. One
            more attacker then sees them at their full size.
        seed: For the attackers. Without `minutes`, the same seed gives the same report.
        device: "cpu" or "cuda". The default is a CUDA GPU if there is one.
        progress: Called with what is being done, and the share of it that is done.

    Raises:
        UnseeError: There are too few pictures, the subject failed, or a setting is wrong.
    """
    check(max_accuracy, minutes, size, seed)
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    budget = Budget(deadline, seed, devices.chosen(device), progress)
    own = _own(attackers or {}, restore=restore)
    return audited(
        pictures._contents,
        subject,
        budget,
        own,
        boxes=boxes,
        max_accuracy=max_accuracy,
        minutes=minutes,
        restore=restore,
        average=average,
        size=size,
    )


def audited(
    contents: Contents,
    auditable: Auditable,
    budget: Budget,
    own: Mapping[str, Attacker],
    *,
    boxes: str | os.PathLike[str] | None = None,
    max_accuracy: float | None = None,
    minutes: float | None = None,
    restore: bool = False,
    average: bool = False,
    size: int = 256,
    series: Series | None = None,
) -> Report:
    seed, progress, shared = budget.seed, budget.progress, series or Series()
    subject = subjects.of(auditable, seed)
    contents = contents.apart() if isinstance(subject, Learner) else contents
    outlines, unmatched = ({}, []) if boxes is None else box_files.read(Path(boxes), contents)
    sample, column = drawn(contents, outlines), contents.useful_column
    if isinstance(subject, Learner):
        subject = subject.fitted(contents, budget)
        budget.restart(stage=0)
    subjects.check_secret(subject, contents.secret_column)
    with ExitStack() as stack:
        evidence = Evidence(sample, size, stack, is_thorough=True)
        evidence.gather(subject, progress)
        replayed = replay.attacked(
            sample, subject, set(contents.formats.astype(str)), seed, progress
        )
        kinds = evidence.kinds
        assert kinds is not None
        restorers = len(evidence.codes.crop_sets) + len(kinds.words.crop_sets)
        has_boxes = place.can_learn(sample)
        can_average = average and averaging.is_random(sample, subject)
        extra = FOR_REDRAWN if series or evidence.changed > 0.5 else {}
        extra = extra | (FOR_SHRUNK if evidence.outputs.unshrunk else {})
        attacking = (
            BUILT_IN | {"unsee's " * (n in own) + n: one for n, one in extra.items()} | dict(own)
        )
        attack = Presence(sample, evidence, attacking, budget)
        budget.planned = attack.planned + restorers + _LOCALISER * has_boxes
        budget.planned += utility.PLANNED * bool(column) + presence.RESTORING * restore
        budget.planned += averaging.PLANNED * can_average

        unfiltered = shared.unfiltered = shared.unfiltered or attack.unfiltered()
        if column and shared.classifier is None:
            shared.classifier = utility.classifier(
                sample, evidence.originals.pictures, "originals", budget
            )
        shuffled = shared.shuffled = shared.shuffled or attack.shuffled()
        budget.restart(stage=1)
        task = localiser = None
        if column and shared.classifier is not None:
            task = utility.task(column, sample, evidence, shared.classifier, budget)
        codes, words = (content.attacked(one, budget) for one in (evidence.codes, kinds.words))
        is_secret = {
            kind: bool(sample.boxes) or kind in subject.covers for kind in ("text", "faces")
        }
        matching, matched = faces.attacked(*kinds.faces, is_secret=is_secret["faces"])
        done = min(codes.training_done, words.training_done)
        read = {
            "code": codes.read,
            "word": words.read if is_secret["text"] else set(),
            "face": matched if matching and matching.is_recognised else set(),
        }
        if has_boxes:
            effort = budget.effort("Learning where the secrets were", _LOCALISER)
            localiser = place.localiser(sample, evidence.outputs.pictures, effort)
            done = min(done, effort.done)
        places = place.attacked(sample, evidence, localiser, seed)
        averaged = averaging.attacked(sample, subject, size, budget) if can_average else None
        attempts = {"weak": attack.weak(unfiltered), **attack.strong(localiser, restore=restore)}
        shown = examples.chosen(sample, evidence, attempts, read)

    missed = [one for checks in evidence.checks.values() for one in checks.missed]
    findings = Findings(
        subject=subject.description,
        classes=contents.classes,
        pictures=sample.counts(),
        presence=presence.scored(attempts, sample),
        controls=Controls(presence.scored(unfiltered, sample), together(shuffled, sample.classes)),
        place=places,
        miss_rate=Rate.of(missed) if missed else None,
        content=codes.content,
        exposed=evidence.exposed,
        replay=Accuracy.of("replay", replayed, 1) if replayed else None,
        utility=utility.measured(evidence, task),
        training_done=min(done, *(attempt.training_done for attempt in attempts.values())),
        warnings=[
            *sample.warnings,
            *unmatched,
            *subject.warnings,
            *_seen_before(subject, contents),
            *evidence.warnings,
            *(f"No attack on {kind} ran: {why}." for kind, why in kinds.obstacles.items()),
        ],
        settings={
            "max_accuracy": max_accuracy,
            "minutes": minutes,
            "size": size,
            "seed": seed,
            "device": budget.device.type,
            "unsee": unsee.__version__,
        },
        averaged=averaged,
        tv_upper_bound=subject.channel.tv_upper_bound if subject.channel else None,
        tv_proved_bound=subjects.proved_bound(subject, contents.secret_column),
        text=Text(**vars(words.content), is_secret=is_secret["text"]) if words.content else None,
        faces=matching,
        riders=kinds.riders,
    )
    return Report(findings, verdict.concluded(findings, max_accuracy), shown)
