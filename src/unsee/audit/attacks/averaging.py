"""The attacker who gets several releases of each picture, and averages their noise away."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from unsee.audit.attacks import presence
from unsee.audit.attacks.attackers import FOR_REDRAWN, NETWORKS
from unsee.audit.evidence import Inputs, resized, working
from unsee.audit.reporting.findings import RELEASES, Accuracy
from unsee.audit.sample import Sample
from unsee.audit.subjects.subjects import Given, Subject
from unsee.core.arrays import Array
from unsee.core.progress import counting
from unsee.data.store import Store
from unsee.nn.budget import Budget

_ATTACKERS = {"resnet": NETWORKS["resnet"], **FOR_REDRAWN}
PLANNED = len(_ATTACKERS)
_MOST_PICTURES, _MOST_PIXELS = 4000, 2**26  # where every release must be asked for
_LEAST = 10  # of each class on each side, whatever their size


def _repeated(givens: Iterable[Given], count: int) -> Iterator[Given]:
    return (replace(given, copy=copy) for given in givens for copy in range(count))


def is_random(sample: Sample, subject: Subject) -> bool:
    """Whether two releases of a picture differ, for one picture of each class."""
    if subject.channel or not subject.can_replay:
        return bool(subject.channel)
    places = np.unique(sample.labels, return_index=True)[1]
    twice = subject.release(_repeated((sample.given(place, subject) for place in places), 2))
    return any([not np.array_equal(a.rgb, b.rgb) for a, b in zip(twice, twice, strict=True)])  # noqa: C419 (a command's folders go at the end)


def _means(subject: Subject, givens: Iterable[Given]) -> Iterator[Array]:
    releases = (release.rgb for release in subject.release(_repeated(givens, RELEASES)))
    for first in releases:
        total = first.astype(np.uint16)
        for other in islice(releases, RELEASES - 1):
            total += resized(other, *first.shape[1::-1])
        yield ((total + RELEASES // 2) // RELEASES).astype(np.uint8)


def _fewer(sample: Sample) -> Sample:
    pixels = sample.sizes.prod(1, float).sum()
    share = min(_MOST_PICTURES / len(sample.rows), _MOST_PIXELS / pixels)

    def some(places: Array) -> Array:
        by_class = (places[sample.labels[places] == label] for label in range(len(sample.classes)))
        return np.concatenate([own[: max(round(share * len(own)), _LEAST)] for own in by_class])

    split = sample.split
    split = replace(split, training=some(split.training), validation=some(split.validation))
    return replace(sample, split=split, test=some(sample.test))


def attacked(sample: Sample, subject: Subject, size: int, budget: Budget) -> list[Accuracy]:
    sample = sample if subject.means else _fewer(sample)
    old = sample.split
    used = np.sort(np.concatenate([old.training, old.validation, sample.test]))
    split = replace(
        old,
        labels=old.labels[used],
        groups=old.groups[used],
        training=used.searchsorted(old.training),
        validation=used.searchsorted(old.validation),
    )
    givens, attempts = (sample.given(place, subject) for place in used), {}
    means = subject.means(givens, RELEASES) if subject.means else _means(subject, givens)
    with Store() as pictures:
        counted = counting(means, len(used), "Averaging releases", budget.progress)
        pictures.extend(working(mean, size) for mean in counted)
        inputs = Inputs(pictures, pictures)  # neither attacker looks at features
        for name, attacker in _ATTACKERS.items():
            scorer = attacker(inputs, split, budget.effort(f"Attacking the means ({name})"))
            test = used.searchsorted(sample.test)
            attempts[name] = presence.attempted(scorer, inputs, split, test)
    return presence.scored(attempts, sample)
