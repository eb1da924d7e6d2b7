"""The attack on what a code says. The attacker is told where the code's corners are."""

from unsee.audit import codes
from unsee.audit.findings import Content, Rate
from unsee.audit.restoration import Restorer
from unsee.audit.sample import LEAST_TRAINING
from unsee.neural.budget import Budget


def _restored(shelf: codes.Shelf, budget: Budget) -> list[bool]:
    effort, lessons = budget.effort("Learning to restore codes"), shelf.fair_lessons()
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


def attacked(shelves: list[codes.Shelf], budget: Budget) -> tuple[Content | None, set[int]]:
    """The findings, and the places of the pictures in which a code was read."""
    if not (trials := [trial for shelf in shelves for trial in shelf.trials]):
        return None, set()
    restored = [is_read for shelf in shelves for is_read in _restored(shelf, budget)]
    could_learn = any(len(shelf.fair_lessons()) >= LEAST_TRAINING for shelf in shelves)
    content = Content(
        Rate.of([trial.is_read for trial in trials]), Rate.of(restored) if could_learn else None
    )
    return content, {trial.place for trial, read in zip(trials, restored, strict=True) if read}
