"""The attack on whether the secret was there, and its two controls."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve
from torch import nn

from unsee.arrays import Array
from unsee.audit import place, undoing
from unsee.audit.attackers import NETWORKS, Attacker, Scorer
from unsee.audit.bounds import Tally
from unsee.audit.evidence import Evidence, Material
from unsee.audit.sample import Sample
from unsee.neural.budget import Budget
from unsee.neural.classifiers import Lesson
from unsee.sets.store import Store

_UNFILTERED, _SHUFFLED = 0.6, 0.2  # the controls' lengths of training
_LONGEST = 8
RESTORING = 1.5
RESERVED = ("weak", "localiser", "ensemble", *(f"large {name}" for name in NETWORKS))


@dataclass(frozen=True)
class Attempt:
    """An attacker's scores, less its threshold. Nothing was chosen by the test's."""

    validation: Array
    test: Array
    threshold: float
    scorer: Scorer | None = None
    training_done: float = 1

    def tally(self, labels: Array) -> Tally:
        return Tally.of(self.test > 0, labels)


def threshold(scores: Array, labels: Array, *, is_logit: bool) -> float:
    """The cut that parts the classes best, either way round, so that a reversed attacker shows.

    A logit keeps zero unless the pictures speak clearly against that.
    """
    false, true, cuts = roc_curve(labels, scores, drop_intermediate=False)
    best = int(np.abs(true - false).argmax())
    at_zero = 2 * Tally.of(scores > 0, labels).accuracy - 1
    if is_logit and abs(true - false)[best] - abs(at_zero) <= 1 / np.sqrt(len(scores)):
        return 0.0
    return float(cuts[best : best + 2].mean() if best else scores.max())


def _attempt(scorer: Scorer, material: Material, lesson: Lesson, test: Array) -> Attempt:
    held = scorer.scores(material, lesson.validation)
    cut = threshold(held, lesson.labels[lesson.validation], is_logit=scorer.is_logit)
    return Attempt(held - cut, scorer.scores(material, test) - cut, cut, scorer)


def _ensemble(attempts: list[Attempt], labels: Array) -> Attempt:
    leads = [max(roc_auc_score(labels, a.validation) - 0.5, 0) for a in attempts]
    weights = np.square(leads) / [attempt.validation.std() + 1e-9 for attempt in attempts]
    held, test = weights @ [a.validation for a in attempts], weights @ [a.test for a in attempts]
    cut = threshold(held, labels, is_logit=True)
    return Attempt(held - cut, test - cut, cut)


class Presence:
    PLANNED = len(NETWORKS) * (1 + _UNFILTERED + _SHUFFLED)

    def __init__(
        self, sample: Sample, evidence: Evidence, attackers: dict[str, Attacker], budget: Budget
    ) -> None:
        self._sample, self._evidence, self._attackers, self._budget = (
            sample,
            evidence,
            attackers,
            budget,
        )
        self._held = sample.labels[sample.lesson.validation]

    def _tried(
        self, task: str, material: Material, lesson: Lesson, length: float
    ) -> dict[str, Attempt]:
        attempts = {}
        for name, attacker in self._attackers.items():
            self._budget.planned += 0 if name in NETWORKS else length  # only networks are timed
            effort = self._budget.effort(f"{task} ({name})", length)
            scorer = attacker(material, lesson, effort)
            attempt = _attempt(scorer, material, lesson, self._sample.test)
            attempts[name] = replace(attempt, training_done=effort.done)
        return attempts

    def unfiltered(self) -> tuple[dict[str, Tally], Attempt]:
        """The first control, and the weak attacker: the best of these, shown the outputs."""
        sample, evidence = self._sample, self._evidence
        attempts = self._tried(
            "Attacking the originals", evidence.originals, sample.lesson, _UNFILTERED
        )
        best = max(attempts.values(), key=lambda a: Tally.of(a.validation > 0, self._held).accuracy)
        assert best.scorer is not None
        weak = replace(
            best, test=best.scorer.scores(evidence.outputs, sample.test) - best.threshold
        )
        return {name: a.tally(sample.labels[sample.test]) for name, a in attempts.items()}, weak

    def shuffled(self) -> dict[str, Tally]:
        """The second control. The test's labels are shuffled too: any network has some leaning
        that goes with the true ones."""
        lesson, test = self._sample.lesson, self._sample.test
        labels, rng = lesson.labels.copy(), np.random.default_rng(self._budget.seed)
        for places in (lesson.training, lesson.validation, test):
            labels[places] = rng.permutation(labels[places])
        mixed = replace(lesson, labels=labels)
        attempts = self._tried(
            "Attacking shuffled labels", self._evidence.outputs, mixed, _SHUFFLED
        )
        return {name: attempt.tally(labels[test]) for name, attempt in attempts.items()}

    def _large(self, usual_seconds: float) -> dict[str, Attempt]:
        """Time that is left buys wider networks and longer training, beside the usual ones."""
        sample, budget, attempts = self._sample, self._budget, {}
        times = budget.seconds_left / usual_seconds
        if math.isinf(times) or times < 2:
            return {}
        width = 4 if times > 60 or budget.device.type == "cuda" else 2 if times > 6 else 1
        budget.planned = _LONGEST * len(NETWORKS)
        for name, attacker in NETWORKS.items():
            effort = budget.effort(f"Attacking the outputs (large {name})", _LONGEST, width)
            scorer = attacker(self._evidence.outputs, sample.lesson, effort)
            attempts[f"large {name}"] = _attempt(
                scorer, self._evidence.outputs, sample.lesson, sample.test
            )
        return attempts

    def _restored(self) -> Attempt:
        sample, evidence, budget = self._sample, self._evidence, self._budget
        outputs, effort = (
            evidence.outputs,
            budget.effort("Learning to restore pictures", RESTORING - 1),
        )
        with Store() as restored:
            for picture in undoing.restored(
                outputs.pictures, evidence.originals.pictures, sample.lesson, effort
            ):
                restored.append(picture)
            material, effort = (
                replace(outputs, pictures=restored),
                budget.effort("Attacking the restored outputs"),
            )
            scorer = NETWORKS["patches"](material, sample.lesson, effort)
            return replace(_attempt(scorer, material, sample.lesson, sample.test), scorer=None)

    def strong(self, localiser: nn.Module | None, *, restore: bool) -> dict[str, Attempt]:
        sample, outputs, started = self._sample, self._evidence.outputs, time.monotonic()
        attempts = self._tried("Attacking the outputs", outputs, sample.lesson, 1)
        usual_seconds = time.monotonic() - started
        if localiser is not None:

            def peaks(material: Material, places: Array) -> Array:
                return np.array([m.max() for m in place.maps(localiser, material.pictures, places)])

            attempts["localiser"] = _attempt(
                Scorer(peaks, is_logit=False), outputs, sample.lesson, sample.test
            )
        if restore:
            attempts["restoration"] = self._restored()
        attempts |= self._large(usual_seconds)
        return {**attempts, "ensemble": _ensemble(list(attempts.values()), self._held)}
