"""The attack on whether the secret was there, and its two controls."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve
from torch import nn

from unsee.audit.attacks import inversion, place
from unsee.audit.attacks.attackers import FOR_SHRUNK, NETWORKS, Attacker, Scorer
from unsee.audit.evidence import Evidence, Inputs
from unsee.audit.metrics import bounds
from unsee.audit.metrics.bounds import Tally
from unsee.audit.reporting.findings import Accuracy, together
from unsee.audit.sample import Sample
from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn.budget import Budget
from unsee.nn.classifiers import Split

_UNFILTERED, _SHUFFLED = 0.6, 0.2  # the controls' lengths of training
_LONGEST = 8
RESTORING = 1.5
RESERVED = ("weak", "localiser", "ensemble", *(f"large {name}" for name in NETWORKS))


@dataclass(frozen=True)
class Attempt:
    """An attacker's N×pairs scores, less its thresholds. Nothing was chosen by the test's."""

    validation: Array
    test: Array
    thresholds: Array
    scorer: Scorer | None = None
    training_done: float = 1


def tallies(scores: Array, labels: Array) -> list[Tally]:
    """One for each pair of classes."""
    return [Tally.of(own > 0, truth) for own, truth in bounds.between(scores, labels)]


def scored(attempts: dict[str, Attempt], sample: Sample) -> list[Accuracy]:
    labels = sample.labels[sample.test]
    return together({name: tallies(a.test, labels) for name, a in attempts.items()}, sample.classes)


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


def _cuts(held: Array, labels: Array, *, is_logit: bool) -> Array:
    return np.array([threshold(*pair, is_logit=is_logit) for pair in bounds.between(held, labels)])


def attempted(scorer: Scorer, inputs: Inputs, split: Split, test: Array) -> Attempt:
    held = scorer.scores(inputs, split.validation)
    cuts = _cuts(held, split.labels[split.validation], is_logit=scorer.is_logit)
    return Attempt(held - cuts, scorer.scores(inputs, test) - cuts, cuts, scorer)


def _ensemble(attempts: list[Attempt], labels: Array) -> Attempt:
    def weights(attempt: Attempt) -> list[float]:
        return [
            max(roc_auc_score(truth, scores) - 0.5, 0) ** 2 / (scores.std() + 1e-9)
            for scores, truth in bounds.between(attempt.validation, labels)
        ]

    shares = np.array([weights(attempt) for attempt in attempts])[:, None]
    held = (shares * [attempt.validation for attempt in attempts]).sum(0)
    test = (shares * [attempt.test for attempt in attempts]).sum(0)
    cuts = _cuts(held, labels, is_logit=True)
    return Attempt(held - cuts, test - cuts, cuts)


class Presence:
    def __init__(
        self, sample: Sample, evidence: Evidence, attackers: dict[str, Attacker], budget: Budget
    ) -> None:
        self._sample, self._evidence = sample, evidence
        self._attackers, self._budget = attackers, budget
        self._held = sample.labels[sample.split.validation]
        timed = [*NETWORKS.values(), *FOR_SHRUNK.values()]
        self._networks = {name: one for name, one in attackers.items() if one in timed}
        self.planned = len(self._networks) * (1 + _UNFILTERED + _SHUFFLED)

    def _tried(self, task: str, inputs: Inputs, split: Split, length: float) -> dict[str, Attempt]:
        attempts = {}
        for name, attacker in self._attackers.items():
            self._budget.planned += 0 if name in self._networks else length  # only those are timed
            effort = self._budget.effort(f"{task} ({name})", length)
            scorer = attacker(inputs, split, effort)
            attempt = attempted(scorer, inputs, split, self._sample.test)
            attempts[name] = replace(attempt, training_done=effort.done)
        return attempts

    def unfiltered(self) -> dict[str, Attempt]:
        """The first control."""
        originals, split = self._evidence.originals, self._sample.split
        return self._tried("Attacking the originals", originals, split, _UNFILTERED)

    def weak(self, unfiltered: dict[str, Attempt]) -> Attempt:
        """The best of those who trained on originals, shown the outputs."""

        def merit(attempt: Attempt) -> float:
            return sum(tally.accuracy for tally in tallies(attempt.validation, self._held))

        best = max(unfiltered.values(), key=merit)
        assert best.scorer is not None
        scores = best.scorer.scores(self._evidence.outputs, self._sample.test)
        return replace(best, test=scores - best.thresholds)

    def shuffled(self) -> dict[str, list[Tally]]:
        """The second control. The test's labels are shuffled too: any network has some leaning
        that goes with the true ones."""
        split, test = self._sample.split, self._sample.test
        labels, rng = split.labels.copy(), np.random.default_rng(self._budget.seed)
        for places in (split.training, split.validation, test):
            labels[places] = rng.permutation(labels[places])
        mixed = replace(split, labels=labels)
        attempts = self._tried(
            "Attacking shuffled labels", self._evidence.outputs, mixed, _SHUFFLED
        )
        return {name: tallies(attempt.test, labels[test]) for name, attempt in attempts.items()}

    def usual(self) -> dict[str, Attempt]:
        return self._tried("Attacking the outputs", self._evidence.outputs, self._sample.split, 1)

    def _large(self, usual_seconds: float) -> dict[str, Attempt]:
        """Time that is left buys wider networks and longer training, beside the usual ones."""
        sample, budget, attempts = self._sample, self._budget, {}
        times = budget.seconds_left / usual_seconds
        if math.isinf(times) or times < 2:
            return {}
        width = 4 if times > 60 or budget.device.type == "cuda" else 2 if times > 6 else 1
        budget.planned = _LONGEST * len(self._networks)
        for name, attacker in self._networks.items():
            if f"large {name}" in self._attackers:  # the name of a user's own
                name = f"unsee's {name}"
            effort = budget.effort(f"Attacking the outputs (large {name})", _LONGEST, width)
            scorer = attacker(self._evidence.outputs, sample.split, effort)
            attempts[f"large {name}"] = attempted(
                scorer, self._evidence.outputs, sample.split, sample.test
            )
        return attempts

    def _restored(self) -> Attempt:
        sample, evidence, budget = self._sample, self._evidence, self._budget
        outputs = evidence.outputs
        learning = budget.effort("Learning to restore pictures", RESTORING - 1)
        with Store() as restored:
            originals = evidence.originals.pictures
            restored.extend(inversion.restored(outputs.pictures, originals, sample.split, learning))
            inputs = replace(outputs, pictures=restored)
            effort = budget.effort("Attacking the restored outputs")
            scorer = NETWORKS["patches"](inputs, sample.split, effort)
            attempt = attempted(scorer, inputs, sample.split, sample.test)
        return replace(attempt, scorer=None, training_done=min(learning.done, effort.done))

    def strong(self, localiser: nn.Module | None, *, restore: bool) -> dict[str, Attempt]:
        sample, outputs, started = self._sample, self._evidence.outputs, time.monotonic()
        attempts = self.usual()
        usual_seconds = time.monotonic() - started
        if localiser is not None:

            def peaks(inputs: Inputs, places: Array) -> Array:
                found = [[m.max()] for m in place.maps(localiser, inputs.pictures, places)]
                return np.repeat(found, len(bounds.pairs(sample.labels.max() + 1)), 1)

            attempts["localiser"] = attempted(
                Scorer(peaks, is_logit=False), outputs, sample.split, sample.test
            )
        if restore:
            attempts["restoration"] = self._restored()
        attempts |= self._large(usual_seconds)
        return {**attempts, "ensemble": _ensemble(list(attempts.values()), self._held)}
