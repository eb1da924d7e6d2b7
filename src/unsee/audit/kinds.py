"""What the attacks on words, on faces and on the output's file need, picture by picture."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from unsee.audit.attacks import faces, words
from unsee.audit.attacks.cases import Collection, Detection
from unsee.audit.reporting.findings import Riders
from unsee.audit.sample import Sample
from unsee.check import findings, pictures, scope
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError

_MOST_PICTURES = {"text": (100, 60), "faces": (400, 300)}  # to learn from, and to test on
_LEAST_SIDE, _AROUND = 48, 16
_COPIES = {findings.THUMBNAIL, findings.SECOND_PICTURE, findings.VIDEO, findings.TRANSPARENT}


@dataclass(frozen=True)
class Seen:
    words: list[Detection]
    faces: list[faces.Seen]
    riders: set[str] | None
    """None if the subject gave no file."""


def _riders(file: bytes) -> set[str]:
    kinds: set[str] = set()
    try:
        kinds.update(one.kind for one in pictures.riders(file))
    except UnseeError:  # its pixels were read, so the fault lies in what rides along
        kinds.add(findings.OTHER_METADATA)
    return kinds.intersection(findings.RIDERS)


class Kinds:
    """Words and faces are looked for in a sample of the pictures that have the secret."""

    def __init__(self, sample: Sample, stack: ExitStack) -> None:
        self._sample, self._test = sample, set(sample.test.tolist())
        self.words = Collection("words", words.reads, stack)
        self.faces: tuple[list[faces.Seen], list[faces.Seen]] = [], []
        """To learn from, and to test on."""
        self.obstacles: dict[str, str] = {}
        self._chosen: dict[str, set[int]] = {}
        self._riders, self._files, self._copies = Counter[str](), 0, 0
        is_fit = sample.has_secret & (sample.sizes.max(1) >= _LEAST_SIDE)
        sides = [
            np.sort(side)[is_fit[np.sort(side)]] for side in (sample.split.training, sample.test)
        ]
        for kind, counts in _MOST_PICTURES.items():
            if len(sides[1]) and (obstacle := scope.obstacle(kind)):
                self.obstacles[kind] = obstacle
            elif len(sides[1]):
                some = (side[:count].tolist() for side, count in zip(sides, counts, strict=True))
                self._chosen[kind] = set().union(*some)

    def seen(self, place: int, original: Array, output: Array, file: bytes) -> Seen:
        """Safe to call from several threads at once."""
        outlines, is_test = self._sample.boxes.get(place, []), place in self._test
        is_usable = bool(outlines) or not self._sample.boxes  # or its words would count as secret
        wanted = {kind for kind, places in self._chosen.items() if place in places and is_usable}
        if outlines and wanted:  # only the boxes and what lies round them need a look
            points = np.concatenate(outlines)
            reach = _AROUND + np.ptp(points, axis=0).min() // 2
            left, top = start = (points.min(0) - reach).clip(0)
            right, bottom = points.max(0) + reach
            original, output = (rgb[top:bottom, left:right].copy() for rgb in (original, output))
            outlines = [(outline - start).astype(np.int32) for outline in outlines]
        return Seen(
            words.detected(original, output, outlines, is_test=is_test) if "text" in wanted else [],
            faces.seen(place, original, output, outlines) if "faces" in wanted else [],
            _riders(file) if file else None,
        )

    def add(self, place: int, seen: Seen) -> None:
        self.words.add(place, seen.words, is_test=place in self._test)
        self.faces[place in self._test].extend(seen.faces)
        if seen.riders is not None:
            self._files += 1
            self._riders.update(seen.riders)
            self._copies += bool(self._sample.has_secret[place] and seen.riders & _COPIES)

    @property
    def riders(self) -> Riders | None:
        found = dict(sorted(self._riders.items()))
        return Riders(self._files, found, self._copies) if self._files else None
