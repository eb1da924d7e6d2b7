"""The attacker who holds the filter and two candidate originals, and runs the filter on both."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from unsee.audit.evidence import resized
from unsee.audit.metrics.bounds import Tally
from unsee.audit.sample import LEAST_TEST, Sample
from unsee.audit.subjects.subjects import Given, Subject, pixels
from unsee.core import quadrilaterals
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress
from unsee.data.contents import file_of
from unsee.io.pictures import conversion, formats, values

_MOST_PICTURES = 2000


def _frame(outline: Array) -> Array:
    """Four corners, clockwise from the top left."""
    corners = quadrilaterals.enclosing(outline).astype(np.float32)
    return np.roll(corners, -corners.sum(1).argmin(), axis=0)


def swapped(picture: Array, outline: Array, donor: Array, donor_outline: Array) -> Array:
    """The picture with the donor's secret in the place of its own."""
    height, width = picture.shape[:2]
    warp = cv2.getPerspectiveTransform(_frame(donor_outline), _frame(outline))
    moved = cv2.warpPerspective(
        donor, warp, (width, height), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], [1])
    return np.where(inside[..., None], moved, picture)


def _candidates(
    sample: Sample, subject: Subject, places: list[int], format: str
) -> Iterator[Given]:
    """Four a place: each of two candidates as the owner's picture, and again as the attacker's."""

    def opened(place: int) -> tuple[Array, Array]:
        return pixels(file_of(sample.rows[place])), sample.boxes[place][0]

    donor = opened(places[-1])
    for place in places:
        own = opened(place)
        other, donor = swapped(*own, *donor), own
        if not np.array_equal(own[0], other):
            pictures = (conversion.converted(values.read(rgb), format) for rgb in (own[0], other))
            files = [formats.write(picture) for picture in pictures]
            given = sample.given(place, subject)
            for whose in (False, True):
                yield from (replace(given, file=file, is_attackers=whose) for file in files)


def _outputs(subject: Subject, candidates: Iterator[Given]) -> Iterator[Array]:
    try:
        yield from (release.rgb for release in subject.release(candidates))
    except UnseeError as error:
        raise UnseeError(f"in the second run, for the replay attack: {error}") from error


def _distance(one: Array, other: Array) -> float:
    return cv2.norm(one, resized(other, *one.shape[1::-1]), cv2.NORM_L1)


def attacked(
    sample: Sample, subject: Subject, kinds: set[str], seed: int, progress: Progress
) -> Tally | None:
    """The attacker names the candidate whose output is nearer, and tosses a coin on a tie.

    `kinds` are the set's formats.
    """
    places = sample.boxed(sample.test)[:_MOST_PICTURES]
    if not subject.can_replay or len(places) < LEAST_TEST:
        return None
    outputs = _outputs(
        subject, _candidates(sample, subject, places, min(kinds) if len(kinds) == 1 else "PNG")
    )
    rng, guesses = np.random.default_rng(seed), []
    for *released, first, second in zip(outputs, outputs, outputs, outputs, strict=True):
        for output in released:
            lead = _distance(output, first) - _distance(output, second)
            guesses.append(lead > 0 if lead else rng.random() < 0.5)
        progress("Replaying", len(guesses) / 2 / len(places))
    if len(guesses) < len(places):  # most secrets are alike, so there is no content to guess
        return None
    return Tally.of(np.array(guesses), np.arange(len(guesses)) % 2)
