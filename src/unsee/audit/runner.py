"""An audit, from start to end."""

import math
import os
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import unsee
from unsee.audit import content, exhibits, place, presence, replay, subjects, utility, verdict
from unsee.audit.attackers import BUILT_IN, Attacker, OwnAttacker, from_user
from unsee.audit.bounds import Tally
from unsee.audit.evidence import Evidence
from unsee.audit.findings import Accuracy, Controls, Exposed, Findings, Rate
from unsee.audit.presence import Presence
from unsee.audit.report import Report
from unsee.audit.sample import drawn
from unsee.audit.subjects import Auditable
from unsee.errors import UnseeError
from unsee.neural import devices
from unsee.neural.budget import Budget
from unsee.progress import Progress, silent
from unsee.sets import boxes as box_files
from unsee.sets.picture_set import PictureSet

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
    if not 0 <= seed <= 2**32:
        raise UnseeError("the seed must be from 0 to 2³²")


def _with_own(own: Mapping[str, OwnAttacker], *, restore: bool) -> dict[str, Attacker]:
    if taken := own.keys() & {*BUILT_IN, *presence.RESERVED, "replay", *["restoration"] * restore}:
        raise UnseeError(f"the name {min(taken)!r} is that of an attacker of unsee's")
    return BUILT_IN | {name: from_user(name, learn) for name, learn in own.items()}


def _together(tallies: dict[str, Tally]) -> list[Accuracy]:
    return [Accuracy.of(name, tally, len(tallies)) for name, tally in tallies.items()]


def run(
    pictures: PictureSet,
    subject: Auditable,
    *,
    boxes: str | os.PathLike[str] | None = None,
    attackers: Mapping[str, OwnAttacker] | None = None,
    max_accuracy: float | None = None,
    minutes: float | None = None,
    restore: bool = False,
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
        max_accuracy: The gate that sets `Report.passed`.
        minutes: The time to aim for. More of it buys larger attackers.
        restore: Adds an attacker who first learns to turn outputs back into originals.
        size: Longer pictures are shrunk to this many pixels a side for the networks.
        seed: For the attackers. Without `minutes`, the same seed gives the same report.
        device: "cpu" or "cuda". The default is a CUDA GPU if there is one.
        progress: Called with what is being done, and the share of it that is done.

    Raises:
        UnseeError: There are too few pictures, the subject failed, or a setting is wrong.
    """
    check(max_accuracy, minutes, size, seed)
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    budget = Budget(deadline, seed, devices.chosen(device), progress)
    contents, audited, team = (
        pictures._contents,
        subjects.of(subject, seed),
        _with_own(attackers or {}, restore=restore),
    )
    outlines, unmatched = ({}, []) if boxes is None else box_files.read(Path(boxes), contents)
    sample = drawn(contents, outlines)
    with ExitStack() as stack:
        evidence = Evidence(sample, size, stack)
        evidence.gather(audited, progress)
        replayed = replay.attacked(
            sample, audited, set(contents.formats.astype(str)), seed, progress
        )

        shelves, has_boxes = (
            [s for s in evidence.codes.shelves.values() if s.trials],
            place.can_learn(sample),
        )
        budget.planned = Presence.PLANNED + len(shelves) + _LOCALISER * has_boxes
        budget.planned += utility.PLANNED if contents.useful_column else 0
        budget.planned += presence.RESTORING * restore
        attack = Presence(sample, evidence, team, budget)
        (unfiltered, weak), shuffled = attack.unfiltered(), attack.shuffled()
        costs = utility.measured(contents.useful_column, sample, evidence, budget)
        payloads, read = content.attacked(shelves, budget)
        localiser = None
        if has_boxes:
            effort = budget.effort("Learning where the secrets were", _LOCALISER)
            localiser = place.localiser(sample, evidence.outputs.pictures, effort)
        places = place.attacked(sample, evidence, localiser, seed)
        attempts = {"weak": weak, **attack.strong(localiser, restore=restore)}
        shown = exhibits.chosen(sample, evidence, attempts, read)

    labels = sample.labels[sample.test]
    missed = [one for checks in evidence.checks.values() for one in checks.missed]
    findings = Findings(
        subject=audited.description,
        classes=contents.classes,
        pictures=sample.counts(),
        presence=_together({name: attempt.tally(labels) for name, attempt in attempts.items()}),
        controls=Controls(_together(unfiltered), _together(shuffled)),
        place=places,
        miss_rate=Rate.of(missed) if missed else None,
        content=payloads,
        exposed=Exposed(evidence.codes_read, evidence.secrets_untouched),
        replay=Accuracy.of("replay", replayed, 1) if replayed else None,
        utility=costs,
        training_done=min(attempts[name].training_done for name in BUILT_IN),
        warnings=[*sample.warnings, *unmatched, *audited.warnings, *evidence.warnings],
        settings={
            "max_accuracy": max_accuracy,
            "minutes": minutes,
            "size": size,
            "seed": seed,
            "device": budget.device.type,
            "unsee": unsee.__version__,
        },
    )
    return Report(findings, verdict.judged(findings, max_accuracy), shown)
