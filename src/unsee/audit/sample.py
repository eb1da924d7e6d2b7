"""The pictures that one audit uses, and the part that each plays."""

from dataclasses import dataclass

import numpy as np

from unsee.audit.subjects.subjects import Given, Subject
from unsee.core.arrays import Array
from unsee.data import splits
from unsee.data.boxes import Boxes
from unsee.data.contents import Contents, file_of
from unsee.data.rows import Row, Side
from unsee.nn.classifiers import Split

LEAST_TRAINING, LEAST_VALIDATION, LEAST_TEST = 6, 1, 3
_VALIDATION_SHARE = 0.15
_MOST_VALIDATION = 2000


@dataclass(frozen=True)
class Sample:
    """Places count in `rows`, whose order says nothing of labels or sides."""

    rows: list[Row]
    sizes: Array
    useful: Array
    split: Split
    test: Array
    has_secret: Array
    """The private pictures, or all if the classes do not say which those are."""
    boxes: Boxes
    warnings: list[str]
    classes: tuple[str, ...]

    @property
    def labels(self) -> Array:
        return self.split.labels

    def given(self, place: int, subject: Subject) -> Given:
        row = self.rows[place]
        value = self.classes[row.label] if subject.is_aware else None
        return Given(file_of(row), row.name, value=value)

    def boxed(self, places: Array) -> list[int]:
        return [place for place in places.tolist() if place in self.boxes]

    def counts(self) -> dict[str, tuple[int, ...]]:
        parts = {
            "training": self.split.training,
            "validation": self.split.validation,
            "test": self.test,
        }
        return {name: tuple(np.bincount(self.labels[p]).tolist()) for name, p in parts.items()}


def _learning(contents: Contents) -> tuple[Array, Array]:
    training, validation = contents.on(Side.ATTACK), contents.on(Side.VALIDATION)
    if not len(training):
        training = contents.on(Side.TRAIN)
    contents.check_enough(training, LEAST_TRAINING, "to train attackers on")
    if not len(validation):
        share = min(_VALIDATION_SHARE, _MOST_VALIDATION / len(training))
        training, validation = contents.parted(training, share)
    contents.check_enough(validation, LEAST_VALIDATION, "to set the attackers' thresholds")
    return training, validation


def drawn(contents: Contents, boxes: Boxes) -> Sample:
    training, validation = _learning(contents)
    every = contents.on(Side.TEST)
    test = splits.one_each(every, contents.groups, contents.labels)
    contents.check_enough(test, LEAST_TEST, "in the test split")
    warnings = list(contents.warnings)
    if len(test) < len(every):
        warnings.append(
            "Groups or copies repeat within the test set. The limits need independent pictures, so"
            f" one of each class in each group was scored: {len(test)} of {len(every)}."
        )
    used = np.sort(np.concatenate([training, validation, test]))
    labels = contents.labels[used]
    has_secret = (labels == 1) | (not contents.knows_private)
    return Sample(
        [contents.rows[place] for place in used],
        contents.sizes[used],
        contents.useful[used],
        Split(
            labels,
            contents.groups[used],
            used.searchsorted(training),
            used.searchsorted(validation),
        ),
        used.searchsorted(test),
        has_secret,
        {new: boxes[old] for new, old in enumerate(used) if old in boxes and has_secret[new]},
        warnings,
        contents.classes,
    )
