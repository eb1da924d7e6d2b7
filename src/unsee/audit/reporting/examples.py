"""The scores and the few pictures that a report keeps once the audit's stores are gone."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import nn

from unsee.audit.attacks.presence import Attempt, tallies
from unsee.audit.evidence import Evidence
from unsee.audit.metrics.bounds import pairs
from unsee.audit.sample import Sample
from unsee.core.arrays import Array
from unsee.detectors.codes.decoder import decoded
from unsee.nn import devices

_COUNT = 6


@dataclass(frozen=True)
class Example:
    name: str
    label: int
    score: float
    original: Array
    output: Array
    attention: Array
    """H×W, from 0 to 1."""
    why_withheld: str
    """Why the output is as good as an original, or nothing."""


@dataclass(frozen=True)
class Predictions:
    """`names`, `labels` and each of `scores` have one entry for each test picture.

    Of more than two classes, they have only the pair that is told apart best.
    """

    classes: tuple[str, str]
    names: list[str]
    labels: Array
    scores: dict[str, Array]
    scored_by: str
    """The attacker whose scores the examples have."""
    attention_of: str
    """The one whose attention they have."""
    examples: list[Example]
    worst: list[Example]
    strip: list[Array]
    """The outputs at `example_places`, with grey for those that are as good as their originals."""


def _attention(network: nn.Module, batch: Array, shape: tuple[int, ...], pair: list[int]) -> Array:
    """How much the score moves with each part of the picture, too coarse to show its content."""
    given = devices.tensor(batch, next(network.parameters()).device).requires_grad_()
    [slope] = torch.autograd.grad(network(given)[:, pair].diff().sum(), given)
    steepness = slope[0, :, : shape[0], : shape[1]].abs().sum(0).cpu().numpy()
    smooth: Array = cv2.GaussianBlur(steepness, (0, 0), max(shape) / 24)
    return smooth / np.float32(smooth.max() + 1e-20)


def example_places(sample: Sample) -> list[int]:
    """Places of test pictures of every class, the same whatever is audited."""
    each, labels = max(2 * _COUNT // len(sample.classes), 1), sample.labels[sample.test]
    classes = reversed(range(len(sample.classes)))
    return [place for label in classes for place in sample.test[labels == label][:each].tolist()]


def chosen(
    sample: Sample, evidence: Evidence, attempts: dict[str, Attempt], read: dict[str, set[int]]
) -> Predictions:
    """`read` has the pictures in which a secret "code", "word" or "face" got through."""
    truth = sample.labels[sample.test]
    merits = {n: [t.accuracy for t in tallies(a.test, truth)] for n, a in attempts.items()}
    column = int(np.max(list(merits.values()), 0).argmax())
    pair = list(pairs(len(sample.classes))[column])
    is_member = np.isin(truth, pair)
    test, labels = sample.test[is_member], (truth[is_member] == pair[1]).astype(int)
    ranked = sorted(attempts, key=lambda name: -merits[name][column])
    scorers = {name: attempts[name].scorer for name in ranked}
    attention_of, network = next(
        (name, s.network) for name, s in scorers.items() if s and s.network
    )
    scores = attempts[ranked[0]].test[is_member, column]

    def why_withheld(place: int) -> str:
        checks, output = evidence.checks[place], evidence.outputs.pictures[place]
        reasons = {
            "a code in it can be read": place in read["code"] or bool(decoded(output)),
            "a word in it can be read": place in read["word"],
            "a face in it can be matched": place in read["face"],
            "its secret was missed": any(checks.missed),
            "it looks like its original": checks.distortion.looks_the_same,
        }
        return next((reason for reason, holds in reasons.items() if holds), "")

    def example(index: int) -> Example:
        place = int(test[index])
        output = evidence.outputs.pictures[place]
        return Example(
            sample.rows[place].name,
            int(labels[index]),
            float(scores[index]),
            evidence.originals.pictures[place],
            output,
            _attention(network, evidence.outputs.pictures.batch([place]), output.shape[:2], pair),
            why_withheld(place),
        )

    def harm(index: int) -> tuple[bool, bool, float]:
        place = int(test[index])
        is_read = any(place in places for places in read.values())
        return is_read, any(evidence.checks[place].missed), scores[index]

    ones, zeros = (np.flatnonzero(labels == label).tolist() for label in (1, 0))
    outputs = [(evidence.outputs.pictures[place], place) for place in example_places(sample)]
    return Predictions(
        (sample.classes[pair[0]], sample.classes[pair[1]]),
        [sample.rows[place].name for place in test],
        labels,
        {name: attempt.test[is_member, column] for name, attempt in attempts.items()},
        ranked[0],
        attention_of,
        [example(index) for index in ones[:_COUNT] + zeros[:_COUNT]],
        [example(index) for index in sorted(ones, key=harm, reverse=True)[:_COUNT]],
        [np.full_like(output, 128) if why_withheld(place) else output for output, place in outputs],
    )
