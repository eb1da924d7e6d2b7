"""Codes or words, straightened, in outputs and in their originals. What they say stays here."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

from unsee.core.arrays import Array
from unsee.data.store import Store

_MOST_TRAINING = 5000
Reads = Callable[[Array, bytes], bool]
"""Whether a grey crop can be read as this very payload."""


@dataclass(frozen=True)
class Detection:
    payload: bytes
    crops: Array
    """H×W×2: it, straightened, in the output and in the original."""
    is_read: bool


@dataclass(frozen=True, slots=True)
class Case:
    place: int
    payload: bytes = field(repr=False)
    is_read: bool


@dataclass(frozen=True)
class CropSet:
    """The crops of one shape. `payloads` go with `training`, and `cases` with `tests`."""

    training: Store
    tests: Store
    payloads: list[bytes] = field(default_factory=list, repr=False)
    cases: list[Case] = field(default_factory=list)

    def fair_training(self) -> list[int]:
        """A network that had seen a test's payload could draw it from memory."""
        asked = {case.payload for case in self.cases}
        return [place for place, payload in enumerate(self.payloads) if payload not in asked]


class Collection:
    def __init__(self, noun: str, reads: Reads, stack: ExitStack) -> None:
        self.noun, self.reads, self._stack = noun, reads, stack
        self._by_shape: dict[tuple[int, ...], CropSet] = {}

    @property
    def crop_sets(self) -> list[CropSet]:
        """Those that have something to test."""
        return [one for _, one in sorted(self._by_shape.items(), reverse=True) if one.cases]

    def add(self, place: int, detections: list[Detection], *, is_test: bool) -> None:
        for detection in detections:
            if (shape := detection.crops.shape) not in self._by_shape:
                stores = (self._stack.enter_context(Store()) for _ in range(2))
                self._by_shape[shape] = CropSet(next(stores), next(stores))
            crop_set = self._by_shape[shape]
            if is_test:
                crop_set.tests.append(detection.crops)
                crop_set.cases.append(Case(place, detection.payload, detection.is_read))
            elif len(crop_set.training) < _MOST_TRAINING:
                crop_set.training.append(detection.crops)
                crop_set.payloads.append(detection.payload)
