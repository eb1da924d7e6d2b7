"""Endless pictures for the detector to train on, each with the mask that it should give."""

from collections import deque
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from numpy.random import Generator

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.detectors import taught
from unsee.training.region import augmentation, cutouts
from unsee.training.region.dataset import Dataset, Found

CROP = 96
SPANS = (17, 50)
"""The sizes at which the network learns a secret in photos. Halving brings larger ones here."""
# A box that is copied elsewhere has an exact edge, even where the attacker's tends to be off.
_COPIES = 0.6
_HARD = -1.5  # a logit at which a public crop is worth seeing again


class Sampler(Protocol):
    recall: float
    """How many false pixels one missed pixel weighs."""

    def batch(self, rng: Generator) -> tuple[Array, Array]:
        """N×H×W×3 and N×H×W uint8."""

    def observe(self, peaks: Array) -> None:
        """Told the highest logit outside the secret, in each picture of the last batch."""


class ExactSampler:
    """Small pictures as they are, and with the secrets of others copied in."""

    recall = 1.0

    def __init__(self, dataset: Dataset, found: Found, places: Array) -> None:
        self._dataset, self._found = dataset, found
        self._private = [place for place in places.tolist() if len(found.get(place, ()))]
        self._public = places[dataset.labels[places] == 0]
        self._shape = tuple(-(-dataset.sizes.max(0)[::-1] // 16) * 16)
        self._count = 64 if np.prod(self._shape) <= 32**2 else 32

    def _copy_into(self, rgb: Array, mask: Array, rng: Generator) -> None:
        donor = self._private[rng.integers(len(self._private))]
        left, top, right, bottom = self._found[donor][rng.integers(len(self._found[donor]))]
        piece = self._dataset.pictures[donor][top:bottom, left:right][: len(rgb), : rgb.shape[1]]
        y, x = rng.integers(np.subtract(mask.shape, piece.shape[:2]) + 1)
        where = np.s_[y : y + piece.shape[0], x : x + piece.shape[1]]
        rgb[where], mask[where] = piece, 1

    def batch(self, rng: Generator) -> tuple[Array, Array]:
        pictures = np.full((self._count, *self._shape, 3), taught.GREY, np.uint8)
        masks = np.zeros(pictures.shape[:3], np.uint8)
        for picture, mask in zip(pictures, masks, strict=True):
            is_copy = rng.random() < _COPIES
            choices = self._public if rng.random() < (0.6 if is_copy else 0.1) else self._private
            place = int(choices[rng.integers(len(choices))])
            width, height = size = self._dataset.size(place)
            rgb, mask = picture[:height, :width], mask[:height, :width]
            rgb[:], mask[:] = (
                self._dataset.pictures[place],
                boxes.mask(self._found.get(place, boxes.of()), size),
            )
            if is_copy:
                self._copy_into(rgb, mask, rng)
        return pictures, masks

    def observe(self, peaks: Array) -> None:
        pass


@dataclass(frozen=True)
class _View:
    place: int
    centre: Array
    zoom: float


class AugmentedSampler:
    """Crops of photos under changes of angle, size and light, with secrets pasted in too.

    The secrets are the boxes in `found`, or else the `examples`.
    """

    recall = 2.5

    def __init__(
        self, dataset: Dataset, found: Found, examples: list[Array], places: Array, zoom: float
    ) -> None:
        """`zoom` is the finest at which the detector will see these pictures."""
        self._dataset, self._found, self._zoom = dataset, found, zoom
        self._examples = cutouts.variants(examples)
        self._private = [place for place in places.tolist() if len(found.get(place, ()))]
        self._public = places[dataset.labels[places] == 0].tolist()
        self._hard_negatives: deque[_View] = deque(maxlen=1500)
        self._last: list[_View] = []

    def _anywhere(self, places: list[int], rng: Generator) -> _View:
        place = places[rng.integers(len(places))]
        size = self._dataset.sizes[place]
        coarsest = min(0.4 * CROP / size.max(), self._zoom)
        zoom = max(self._zoom * 1.3 * 2 ** -rng.exponential(1), coarsest)
        edge = np.minimum(0.35 * CROP / zoom, size / 2)
        return _View(place, rng.uniform(edge, size - edge), zoom)

    def _at_secret(self, rng: Generator) -> tuple[_View, Array]:
        place = self._private[rng.integers(len(self._private))]
        box = self._found[place][rng.integers(len(self._found[place]))]
        zoom = augmentation.spread(rng, *SPANS) / float(boxes.spans(box))
        return _View(place, (box[:2] + box[2:]) / 2, zoom), box

    def _seen(self, view: _View, slack: float, rng: Generator) -> tuple[Array, Array, Array]:
        """The crop, its mask, and the map that made them."""
        linear = augmentation.pose(rng, view.zoom, turn=0.6 * rng.random() ** 2, squash=1.5)
        linear[:, 0] *= rng.choice((-1, 1))
        target = CROP * (0.5 + rng.uniform(-slack, slack, 2))
        matrix = augmentation.about(linear, view.centre, target)
        rgb = augmentation.warped(self._dataset.pictures[view.place], matrix, CROP, taught.GREY)
        mask = np.zeros((CROP, CROP), np.uint8)
        for box in self._found.get(view.place, ()):
            _draw(mask, _corners(box, matrix))
        return rgb, mask, matrix

    def _transplant(self, rgb: Array, mask: Array, rng: Generator) -> None:
        """The secret goes elsewhere, so that the detector will not need its usual surroundings."""
        view, box = self._at_secret(rng)
        donor, _, matrix = self._seen(view, 0.3, rng)
        own = np.zeros_like(mask)
        _draw(own, _corners(box, matrix))
        shares = cv2.blur(cv2.dilate(own, np.ones((3, 3))).astype(np.float32), (7, 7))
        rgb[:] = cv2.blendLinear(augmentation.lit(donor, rng, 0.5), rgb, shares, 1 - shares)
        mask |= own

    def _paste(self, rgb: Array, mask: Array, is_secret: bool, rng: Generator) -> None:
        cutout = self._examples[rng.integers(len(self._examples))]
        if not is_secret:
            other = self._dataset.pictures[self._public[rng.integers(len(self._public))]]
            cutout = cutouts.lookalike(cutout, other, rng)
        centre, span = (
            rng.uniform(0.12, 0.88, 2) * CROP,
            augmentation.spread(rng, SPANS[0], 1.2 * SPANS[1]),
        )
        outline = cutouts.paste(rgb, cutout, centre, span, rng)
        if is_secret:
            _draw(mask, outline)

    def _one(self, rng: Generator) -> tuple[Array, Array, _View]:
        draw, has_private = rng.random(), bool(self._private)
        if has_private and draw < 0.3:
            view, slack = self._at_secret(rng)[0], 0.35
        elif has_private and draw < 0.45:
            view, slack = self._anywhere(self._private, rng), 0
        elif self._hard_negatives and rng.random() < 0.4:
            view, slack = self._hard_negatives[rng.integers(len(self._hard_negatives))], 0.1
        else:
            view, slack = self._anywhere(self._public, rng), 0
        rgb, mask, _ = self._seen(view, slack, rng)
        # So few backgrounds show too little of the world.
        if self._dataset.has_few and not mask.any():
            rgb = np.ascontiguousarray(np.rot90(rgb, rng.choice(4, p=(0.55, 0.2, 0.05, 0.2))))
        if self._dataset.has_few and rng.random() < 0.2:
            rgb = np.where(mask[..., None], rgb, augmentation.fenced(rgb, rng))
        if self._examples and rng.random() < 0.25:
            self._paste(rgb, mask, False, rng)
        if self._examples and draw < 0.5:
            self._paste(rgb, mask, True, rng)
        elif has_private and draw > 0.78:
            self._transplant(rgb, mask, rng)
        return (
            augmentation.recorded(augmentation.lit(rgb, rng, 0.6 if self._examples else 1), rng),
            mask,
            view,
        )

    def batch(self, rng: Generator) -> tuple[Array, Array]:
        pictures, masks, views = zip(*(self._one(rng) for _ in range(32)), strict=True)
        self._last = list(views)
        return np.stack(pictures), np.stack(masks)

    def observe(self, peaks: Array) -> None:
        # A private picture may hold a secret that the attacker missed, so it is not brought back,
        # unless the public ones are too few to do without it.
        for view, peak in zip(self._last, peaks, strict=True):
            if peak > _HARD and (self._dataset.has_few or not self._dataset.labels[view.place]):
                self._hard_negatives.append(view)


def _corners(box: Array, matrix: Array) -> Array:
    points = box[[[0, 1], [2, 1], [2, 3], [0, 3]]] - 0.5
    return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2])


def _draw(mask: Array, outline: Array) -> None:
    cv2.fillConvexPoly(mask, np.rint(outline).astype(np.int32), [1])
