"""One pass over the originals and their outputs, which keeps what the attacks will need."""

from contextlib import ExitStack
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.audit import kinds, unshrunk
from unsee.audit.attacks import codes, features, templates
from unsee.audit.attacks.cases import Collection, Detection
from unsee.audit.metrics import distortion
from unsee.audit.metrics.distortion import Distortion
from unsee.audit.reporting.findings import Exposed
from unsee.audit.sample import Sample
from unsee.audit.subjects.subjects import Release, Subject, pixels
from unsee.audit.unshrunk import Packed, Unshrunk
from unsee.core.arrays import Array
from unsee.core.progress import Progress, counting
from unsee.core.threads import mapped
from unsee.data.contents import file_of
from unsee.data.store import Store


@dataclass(frozen=True)
class Inputs:
    """What an attacker is shown, for each place in the sample."""

    pictures: Store
    features: Store
    unshrunk: Unshrunk | None = None
    """Where `pictures` are shrunk, and an attacker is to see them whole as well."""


@dataclass(frozen=True, slots=True)
class Checks:
    """Of one test picture, at its full size."""

    distortion: Distortion
    missed: tuple[bool, ...]
    is_template_found: bool


@dataclass(frozen=True)
class _Examined:
    pictures: list[Array]
    features: list[Array]
    unshrunk: list[Packed]
    was_resized: bool
    intact: list[float]
    is_unchanged: bool
    detections: list[Detection]
    others: kinds.Seen | None
    checks: Checks | None


def resized(rgb: Array, width: int, height: int) -> Array:
    smaller = width * height < rgb.shape[0] * rgb.shape[1]
    return cv2.resize(
        rgb, (width, height), interpolation=cv2.INTER_AREA if smaller else cv2.INTER_CUBIC
    )


def working(rgb: Array, size: int) -> Array:
    height, width = rgb.shape[:2]
    scale = min(size / max(height, width), 1)
    return resized(rgb, max(round(width * scale), 1), max(round(height * scale), 1))


class Evidence:
    def __init__(
        self, sample: Sample, size: int, stack: ExitStack, *, is_thorough: bool = False
    ) -> None:
        """A thorough one is for a whole audit: it keeps large pictures whole, and has `kinds`."""
        keeps_unshrunk = is_thorough and sample.sizes.max() > size
        self._sample, self._size, self._test = sample, size, set(sample.test.tolist())
        self._training = set(sample.split.training.tolist())
        self.originals, self.outputs = (
            Inputs(
                stack.enter_context(Store()),
                stack.enter_context(Store(np.float32)),
                Unshrunk(stack) if keeps_unshrunk else None,
            )
            for _ in range(2)
        )
        self.codes = Collection("codes", codes.reads, stack)
        self.kinds = kinds.Kinds(sample, stack) if is_thorough else None
        self.checks: dict[int, Checks] = {}
        self.exposed = Exposed(0, 0)
        self.warnings: list[str] = []

    def _packed(
        self, place: int, original: Release, release: Release, output: Array
    ) -> list[Packed]:
        if self.outputs.unshrunk is None:
            return []
        is_known = place in self._training  # of the others, an attacker has the output alone
        changed = unshrunk.changes(original.rgb, output) if is_known else np.zeros((1, 1), np.uint8)
        return [unshrunk.packed(one, changed) for one in (original, release)]

    def _examined(self, numbered: tuple[int, Release]) -> _Examined:
        place, release = numbered
        original = pixels(file := file_of(self._sample.rows[place]))
        output = resized(release.rgb, *original.shape[1::-1])
        outlines, is_test = self._sample.boxes.get(place, []), place in self._test
        intact, checks = [distortion.intact(original, output, o) for o in outlines], None
        if is_test:
            checks = Checks(
                distortion.between(original, output),
                tuple(share > distortion.MISSED for share in intact),
                bool(outlines) and templates.is_found(original, output, outlines[0]),
            )
        has_secret = self._sample.has_secret[place]
        # Where no class is the private one, every picture counts as having a secret.
        is_private = has_secret and not self._sample.has_secret.all()
        return _Examined(
            # As it was released: the original's size is not the attacker's to know.
            [working(picture, self._size) for picture in (original, release.rgb)],
            # Without the original's file, the control can pass only by seeing the pixels.
            [features.of(original), features.of(release.rgb, release.file)],
            self._packed(place, Release(original, file), release, output),
            release.rgb.shape != original.shape,
            intact,
            is_private and not outlines and np.array_equal(original, output),
            codes.detected(original, output, release.rgb, outlines) if has_secret else [],
            self.kinds.seen(place, original, output, release.file) if self.kinds else None,
            checks,
        )

    @property
    def changed(self) -> float:
        """The mean share of a test picture's pixels that the subject changed."""
        return float(np.mean([checks.distortion.changed for checks in self.checks.values()]))

    def gather(self, subject: Subject, progress: Progress) -> None:
        count, intact = len(self._sample.rows), []
        of_other_size = read = unchanged = 0
        givens = (self._sample.given(place, subject) for place in range(count))
        examined = mapped(self._examined, enumerate(subject.release(givens)))
        for place, one in enumerate(counting(examined, count, "Filtering", progress)):
            for index, inputs in enumerate((self.originals, self.outputs)):
                inputs.pictures.append(one.pictures[index])
                inputs.features.append(one.features[index])
                if inputs.unshrunk is not None:
                    inputs.unshrunk.append(one.unshrunk[index])
            of_other_size += one.was_resized
            read += sum(detection.is_read for detection in one.detections)
            unchanged += bool(one.is_unchanged)
            intact += one.intact
            self.codes.add(place, one.detections, is_test=place in self._test)
            if self.kinds and one.others:
                self.kinds.add(place, one.others)
            if one.checks:
                self.checks[place] = one.checks
        untouched = sum(share > distortion.UNTOUCHED for share in intact)
        missed = sum(share > distortion.MISSED for share in intact) - untouched
        self.exposed = Exposed(read, untouched, missed, unchanged)
        if of_other_size:
            self.warnings.append(
                f"Outputs of another size were scaled for the utility figures: {of_other_size}."
            )
        if (longest := int(self._sample.sizes.max())) > self._size:
            self.warnings.append(
                f"Pictures of up to {longest} pixels a side were shrunk to {self._size} (--size)"
                " for most attackers. Only crops and statistics saw them at their full size."
            )
