"""Those who learn to tell whether the secret was there. A higher score means that it was."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, overload

import numpy as np
import torch
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import nn

from unsee.audit.attacks import crops
from unsee.audit.evidence import Inputs
from unsee.audit.metrics import bounds
from unsee.audit.unshrunk import Unshrunk
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.data.store import Store
from unsee.nn import architectures, classifiers, components
from unsee.nn.classifiers import Split
from unsee.nn.components import Basis
from unsee.nn.fitting import Effort

_MOST_ROWS = 20_000
_ROWS_AT_ONCE = 2000
_COMPONENTS = 256


@dataclass(frozen=True)
class Scorer:
    scores: Callable[[Inputs, Array], Array]
    """For N places, N×pairs."""
    is_logit: bool = True
    """Zero is then the natural threshold."""
    network: nn.Module | None = None


Attacker: TypeAlias = Callable[[Inputs, Split, Effort], Scorer]
OwnAttacker: TypeAlias = Callable[[Sequence[Array], Array], Callable[[Array], float]]
"""From H×W×3 uint8 pictures and their labels, to a function that scores one picture."""


def _by_pair(logits: Array) -> Array:
    one, other = np.transpose(bounds.pairs(logits.shape[1]))
    odds: Array = logits[:, other] - logits[:, one]
    return odds


def _network(
    architecture: classifiers.Architecture,
    is_augmented: bool,
    seen: Inputs,
    split: Split,
    effort: Effort,
) -> Scorer:
    network = classifiers.trained(
        architecture, seen.pictures, split, effort, is_augmented=is_augmented
    )

    def scores(inputs: Inputs, places: Array) -> Array:
        return _by_pair(classifiers.logits(network, inputs.pictures, places))

    return Scorer(scores, network=network)


def _statistics(seen: Inputs, split: Split, effort: Effort) -> Scorer:
    def rows(inputs: Inputs, places: Array) -> Array:
        return inputs.features.batch(places).reshape(len(places), -1)

    classes = range(split.labels.max() + 1)
    by_class = (split.training[split.labels[split.training] == label] for label in classes)
    places = np.concatenate([members[: _MOST_ROWS // len(classes)] for members in by_class])
    trees = HistGradientBoostingClassifier(
        max_iter=round(100 * min(effort.length, 1)),
        max_leaf_nodes=15,
        min_samples_leaf=int(np.clip(len(places) // 20, 2, 20)),
        early_stopping=False,  # its own split would part a picture from its stamped copy
        random_state=effort.seed % 2**32,
    ).fit(rows(seen, places), labels := split.labels[places])
    priors = _by_pair(np.log(np.bincount(labels))[None])

    def scores(inputs: Inputs, places: Array) -> Array:
        parts = np.array_split(places, len(places) // _ROWS_AT_ONCE + 1)
        found = np.concatenate([trees.decision_function(rows(inputs, part)) for part in parts])
        odds: Array = (found[:, None] if len(classes) == 2 else _by_pair(found)) - priors
        return odds

    return Scorer(scores)


def _components(seen: Inputs, split: Split, effort: Effort) -> Scorer:
    pictures, places = seen.pictures, split.training[: 5 * _MOST_ROWS]
    side = min(classifiers.side_of(pictures), 64)
    basis = Basis.of(pictures, places[:4000], side, _COMPONENTS, effort.seed, effort.device)
    codes = torch.cat([basis.codes(pictures, places, mirrored=flag) for flag in (False, True)])
    held = basis.codes(pictures, split.validation), split.labels[split.validation]
    labels = np.tile(split.labels[places], 2)
    probe = components.trained_probe(basis, lambda rows: codes[rows], labels, effort, held)
    return Scorer(lambda inputs, some: _by_pair(probe.logits(basis.codes(inputs.pictures, some))))


def _crops(seen: Inputs, split: Split, effort: Effort) -> Scorer:
    def whole(inputs: Inputs) -> Unshrunk:
        assert inputs.unshrunk is not None
        return inputs.unshrunk

    logits = crops.learned(whole(seen), split, effort)
    return Scorer(lambda inputs, places: _by_pair(logits(whole(inputs), places)))


# One is never shown mirrored pictures, since a secret may lie in which way something faces.
NETWORKS: dict[str, Attacker] = {
    "patches": partial(_network, architectures.patches, False),
    "resnet": partial(_network, architectures.resnet, True),
}
BUILT_IN: dict[str, Attacker] = {**NETWORKS, "statistics": _statistics}
FOR_REDRAWN: dict[str, Attacker] = {"components": _components}
"""For filters that change most of a picture, whose outputs are smooth or noisy all over."""
FOR_SHRUNK: dict[str, Attacker] = {"crops": _crops}
"""For pictures that are larger than the other networks see them."""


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
    """It is trained on each pair of classes by itself."""

    def attacker(seen: Inputs, split: Split, effort: Effort) -> Scorer:
        training, learned = split.training, []
        for pair in bounds.pairs(split.labels.max() + 1):
            places = training[np.isin(split.labels[training], pair)]
            labels = (split.labels[places] == pair[1]).astype(int)
            learned.append(learn(_OnDisk(seen.pictures, places), labels))
        if not all(map(callable, learned)):
            raise UnseeError(f"the attacker {name!r} must return a function that scores a picture")

        def scores(inputs: Inputs, places: Array) -> Array:
            found = np.array([[s(inputs.pictures[p]) for s in learned] for p in places], float)
            if found.size != len(places) * len(learned) or not np.isfinite(found).all():
                raise UnseeError(f"the attacker {name!r} must give each picture one finite number")
            return found.reshape(len(places), -1)

        return Scorer(scores, is_logit=False)

    return attacker
