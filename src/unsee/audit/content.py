"""The attack on what a code says. The attacker is told where the code's corners are."""

from unsee.audit import codes
from unsee.audit.budget import Budget
from unsee.audit.findings import Content, Rate
from unsee.audit.restoration import Restorer
from unsee.audit.sample import LEAST_TRAINING, Sample

_LEAST_SHARE = 0.05  # with fewer, codes are not what makes these pictures private


def shelves(sample: Sample, collection: codes.Collection) -> list[codes.Shelf]:
    """Those that are worth attacking."""
    filled = [shelf for shelf in collection.shelves.values() if shelf.trials]
    with_codes = {trial.place for shelf in filled for trial in shelf.trials}
    return filled if len(with_codes) >= _LEAST_SHARE * sample.has_secret[sample.test].sum() else []


def _restored(shelf: codes.Shelf, budget: Budget) -> list[bool]:
    effort = budget.effort("Learning to restore codes")
    if all(trial.is_read for trial in shelf.trials) or len(shelf.lessons) < LEAST_TRAINING:
        return [trial.is_read for trial in shelf.trials]
    restorer = Restorer(shelf.lessons, effort)
    return [
        trial.is_read
        or any(
            codes.reads(guess, trial.payload) for guess in restorer.guesses(shelf.tests[i][..., 0])
        )
        for i, trial in enumerate(shelf.trials)
    ]


def attacked(shelves: list[codes.Shelf], budget: Budget) -> tuple[Content | None, set[int]]:
    """The findings, and the places of the pictures in which a code was read."""
    if not (trials := [trial for shelf in shelves for trial in shelf.trials]):
        return None, set()
    restored = [is_read for shelf in shelves for is_read in _restored(shelf, budget)]
    could_learn = any(len(shelf.lessons) >= LEAST_TRAINING for shelf in shelves)
    content = Content(
        Rate.of([trial.is_read for trial in trials]), Rate.of(restored) if could_learn else None
    )
    return content, {trial.place for trial, read in zip(trials, restored, strict=True) if read}
