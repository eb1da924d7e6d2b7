"""The attack on what a code says. The attacker is told where the code's corners are."""

from unsee.audit.attacks import codes
from unsee.audit.attacks.restoration import Restorer
from unsee.audit.reporting.findings import Content, Rate
from unsee.audit.sample import LEAST_TRAINING
from unsee.nn.budget import Budget
from unsee.nn.fitting import Effort


def _restored(shelf: codes.Shelf, effort: Effort) -> list[bool]:
    lessons = shelf.fair_lessons()
    if all(trial.is_read for trial in shelf.trials) or len(lessons) < LEAST_TRAINING:
        return [trial.is_read for trial in shelf.trials]
    restorer = Restorer(shelf.lessons, lessons, effort)
    return [
        trial.is_read
        or any(
            codes.reads(guess, trial.payload) for guess in restorer.guesses(shelf.tests[i][..., 0])
        )
        for i, trial in enumerate(shelf.trials)
    ]


def attacked(shelves: list[codes.Shelf], budget: Budget) -> tuple[Content | None, set[int], float]:
    """The findings, the pictures in which a code was read, and the share of training done."""
    if not (trials := [trial for shelf in shelves for trial in shelf.trials]):
        return None, set(), 1
    restored, done = [], 1.0
    for shelf in shelves:
        restored += _restored(shelf, effort := budget.effort("Learning to restore codes"))
        done = min(done, effort.done)
    could_learn = any(len(shelf.fair_lessons()) >= LEAST_TRAINING for shelf in shelves)
    content = Content(
        Rate.of([trial.is_read for trial in trials]), Rate.of(restored) if could_learn else None
    )
    read = {trial.place for trial, is_read in zip(trials, restored, strict=True) if is_read}
    return content, read, done
