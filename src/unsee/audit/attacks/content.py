"""The attack on what a code says. The attacker is told where the code's corners are."""

from unsee.audit.attacks import codes
from unsee.audit.attacks.restoration import Restorer
from unsee.audit.reporting.findings import Content, Rate
from unsee.audit.sample import LEAST_TRAINING
from unsee.nn.budget import Budget
from unsee.nn.fitting import Effort


def _restored(crop_set: codes.CropSet, effort: Effort) -> list[bool]:
    training = crop_set.fair_training()
    if all(case.is_read for case in crop_set.cases) or len(training) < LEAST_TRAINING:
        return [case.is_read for case in crop_set.cases]
    restorer = Restorer(crop_set.training, training, effort)
    return [
        case.is_read
        or any(
            codes.reads(guess, case.payload)
            for guess in restorer.guesses(crop_set.tests[i][..., 0])
        )
        for i, case in enumerate(crop_set.cases)
    ]


def attacked(
    crop_sets: list[codes.CropSet], budget: Budget
) -> tuple[Content | None, set[int], float]:
    """The findings, the pictures in which a code was read, and the share of training done."""
    if not (cases := [case for crop_set in crop_sets for case in crop_set.cases]):
        return None, set(), 1
    restored, done = [], 1.0
    for crop_set in crop_sets:
        restored += _restored(crop_set, effort := budget.effort("Learning to restore codes"))
        done = min(done, effort.done)
    could_learn = any(len(crop_set.fair_training()) >= LEAST_TRAINING for crop_set in crop_sets)
    content = Content(
        Rate.of([case.is_read for case in cases]), Rate.of(restored) if could_learn else None
    )
    read = {case.place for case, is_read in zip(cases, restored, strict=True) if is_read}
    return content, read, done
