"""Those who learn to tell whether the secret was there. A higher score means that it was."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, overload

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import nn

from unsee.arrays import Array
from unsee.audit.evidence import Material
from unsee.errors import UnseeError
from unsee.neural import architectures, classifiers
from unsee.neural.classifiers import Lesson
from unsee.neural.fitting import Effort
from unsee.sets.store import Store

_MOST_ROWS = 20_000
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Scorer:
    scores: Callable[[Material, Array], Array]
    is_logit: bool = True
    """Zero is then the natural threshold."""
    network: nn.Module | None = None


Attacker: TypeAlias = Callable[[Material, Lesson, Effort], Scorer]
OwnAttacker: TypeAlias = Callable[[Sequence[Array], Array], Callable[[Array], float]]
"""From H×W×3 uint8 pictures and their labels, to a function that scores one picture."""


def _network(
    architecture: classifiers.Architecture,
    is_moved: bool,
    seen: Material,
    lesson: Lesson,
    effort: Effort,
) -> Scorer:
    network = classifiers.trained(architecture, seen.pictures, lesson, effort, is_moved=is_moved)

    def scores(material: Material, places: Array) -> Array:
        return np.diff(classifiers.logits(network, material.pictures, places))[:, 0]

    return Scorer(scores, network=network)


def _statistics(seen: Material, lesson: Lesson, effort: Effort) -> Scorer:
    def rows(material: Material, places: Array) -> Array:
        return material.features.batch(places).reshape(len(places), -1)

    by_class = (lesson.training[lesson.labels[lesson.training] == label] for label in (0, 1))
    places = np.concatenate([members[: _MOST_ROWS // 2] for members in by_class])
    trees = HistGradientBoostingClassifier(
        max_iter=round(100 * min(effort.length, 1)),
        max_leaf_nodes=15,
        min_samples_leaf=int(np.clip(len(places) // 20, 2, 20)),
        early_stopping=False,  # its own split would part a picture from its stamped copy
        random_state=effort.seed % 2**32,
    ).fit(rows(seen, places), labels := lesson.labels[places])
    prior = np.log(labels.mean() / (1 - labels.mean()))

    def scores(material: Material, places: Array) -> Array:
        parts = np.array_split(places, len(places) // _ROWS_AT_ONCE + 1)
        return np.concatenate([trees.decision_function(rows(material, p)) - prior for p in parts])

    return Scorer(scores)


# Only one is shown mirrored pictures, since a secret may lie in which way something faces.
NETWORKS: dict[str, Attacker] = {
    "patches": partial(_network, architectures.patches, False),
    "resnet": partial(_network, architectures.resnet, True),
}
BUILT_IN: dict[str, Attacker] = {**NETWORKS, "statistics": _statistics}


class _OnDisk(Sequence[Array]):
    def __init__(self, pictures: Store, places: Array) -> None:
        self._pictures, self._places = pictures, places

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, index: int) -> Array: ...
    @overload
    def __getitem__(self, index: slice) -> "_OnDisk": ...
    def __getitem__(self, index: Any) -> "Array | _OnDisk":
        places = self._places[index]
        return _OnDisk(self._pictures, places) if np.ndim(places) else self._pictures[places]


def from_user(name: str, learn: OwnAttacker) -> Attacker:
    def attacker(seen: Material, lesson: Lesson, effort: Effort) -> Scorer:
        score = learn(_OnDisk(seen.pictures, lesson.training), lesson.labels[lesson.training])
        if not callable(score):
            raise UnseeError(f"the attacker {name!r} must return a function that scores a picture")

        def scores(material: Material, places: Array) -> Array:
            found = np.array([score(material.pictures[place]) for place in places], float)
            if found.size != len(places) or not np.isfinite(found).all():
                raise UnseeError(f"the attacker {name!r} must give each picture one finite number")
            return found.ravel()

        return Scorer(scores, is_logit=False)

    return attacker
