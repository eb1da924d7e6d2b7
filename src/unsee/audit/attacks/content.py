"""The attack on what a code or a word says. The attacker is told exactly where it is."""

from dataclasses import dataclass

from unsee.audit.attacks.cases import Collection, CropSet, Reads
from unsee.audit.attacks.restoration import Restorer
from unsee.audit.reporting.findings import Content, Rate
from unsee.audit.sample import LEAST_TRAINING
from unsee.nn.budget import Budget
from unsee.nn.fitting import Effort


@dataclass(frozen=True)
class Outcome:
    content: Content | None
    read: set[int]
    """The pictures in which something was."""
    training_done: float = 1


def _restored(crop_set: CropSet, reads: Reads, effort: Effort) -> list[bool]:
    training = crop_set.fair_training()
    if all(case.is_read for case in crop_set.cases) or len(training) < LEAST_TRAINING:
        return [case.is_read for case in crop_set.cases]
    restorer = Restorer(crop_set.training, training, effort)
    return [
        case.is_read
        or any(reads(guess, case.payload) for guess in restorer.guesses(crop_set.tests[i][..., 0]))
        for i, case in enumerate(crop_set.cases)
    ]


def attacked(collection: Collection, budget: Budget) -> Outcome:
    crop_sets = collection.crop_sets
    if not (cases := [case for crop_set in crop_sets for case in crop_set.cases]):
        return Outcome(None, set())
    restored, done = [], 1.0
    for crop_set in crop_sets:
        effort = budget.effort(f"Learning to restore {collection.noun}")
        restored += _restored(crop_set, collection.reads, effort)
        done = min(done, effort.done)
    could_learn = any(len(crop_set.fair_training()) >= LEAST_TRAINING for crop_set in crop_sets)
    content = Content(
        Rate.of([case.is_read for case in cases]), Rate.of(restored) if could_learn else None
    )
    read = {case.place for case, is_read in zip(cases, restored, strict=True) if is_read}
    return Outcome(content, read, done)
