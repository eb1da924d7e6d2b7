"""The pictures that a filter is trained on, shrunk and put on disk."""

import numpy as np

from unsee.core import boxes, quadrilaterals, regions
from unsee.core.arrays import Array
from unsee.core.boxes import Size
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress
from unsee.data import splits
from unsee.data.contents import Contents
from unsee.data.store import Store
from unsee.detectors import taught

Found = dict[int, Array]
"""The boxes in each private picture, by its place in the dataset."""
SMALL = 64
"""Pictures up to this long are never resampled, and their secrets are covered to the pixel."""
LONGEST = 1024
FEW = 40
"""Private pictures, which a head on their labels would learn by heart."""
PLENTY = 300
"""Validation pictures a class, with which a leak in a few of a hundred shows."""
_VALIDATION_SHARE, _MOST_VALIDATION = 0.2, 4000
_LEAST_VALIDATION = 8  # a class; with fewer, even a perfect attacker may pass for lucky
_MOST_PIXELS, _MOST_PICTURES = 4e8, 20_000  # a class


def shrunk(rgb: Array, longest: int) -> Array:
    height, width = rgb.shape[:2]
    scale = min(longest / max(height, width), 1)
    return taught.resized(rgb, (max(round(width * scale), 1), max(round(height * scale), 1)))


class Partners:
    def __init__(self, groups: Array, labels: Array, among: Array) -> None:
        self._groups, self._labels = groups, labels
        pairs = zip(groups[among].tolist(), labels[among].tolist(), strict=True)
        self._members = dict(zip(pairs, among.tolist(), strict=True))

    def __call__(self, places: Array, others: Array) -> Array:
        """For each, its copy in the other class if there is one, or else the next of `others`."""
        own = self._groups[places].tolist(), (1 - self._labels[places]).tolist()
        wanted = zip(*own, strict=True)
        return np.array(list(map(self._members.get, wanted, np.resize(others, len(places)))), int)


class Dataset:
    """Places count in the store. `sources` gives each one's place in the picture set."""

    def __init__(self, contents: Contents, places: Array, store: Store, progress: Progress) -> None:
        sizes = contents.sizes[places]
        pixels = sizes.prod(1, float) * np.minimum(LONGEST / sizes.max(1), 1) ** 2
        most = min(int(_MOST_PIXELS / pixels.mean()), _MOST_PICTURES)
        by_group = places[np.argsort(contents.groups[places], kind="stable")]
        kept = [by_group[contents.labels[by_group] == label][:most] for label in (0, 1)]
        self.sources, self.pictures = np.concatenate(kept), store
        self.labels, self.groups = contents.labels[self.sources], contents.groups[self.sources]
        store.extend(contents.shrunk(self.sources, shrunk, LONGEST, progress))
        self.true_sizes, self.sizes = contents.sizes[self.sources], store.sizes
        self.is_small = bool(self.sizes.max() <= SMALL)
        share = min(_VALIDATION_SHARE, _MOST_VALIDATION / len(self.labels))
        share = max(share, min(_LEAST_VALIDATION / np.bincount(self.labels).min(), 0.5))
        self.is_held = splits.held_out(self.groups, self.labels, share)
        """The validation split."""
        for label in np.unique(self.labels).tolist():
            if not (len(self.of(label, held=True)) and len(self.of(label, held=False))):
                raise UnseeError(
                    f"the pictures of the class {contents.classes[label]!r} are copies of one or"
                    " two, or of one group, so none can be set aside; give more that differ"
                )
        self.has_plenty = len(self.of(0, held=True)) >= PLENTY <= len(self.of(1, held=True))
        self.has_few = 0 < len(self.of(1)) <= FEW
        self.partners = Partners(self.groups, self.labels, np.arange(len(self.labels)))

    def of(self, label: int, *, held: bool | None = None) -> Array:
        is_wanted = self.labels == label
        return np.flatnonzero(is_wanted if held is None else is_wanted & (self.is_held == held))

    def size(self, place: int) -> Size:
        width, height = self.sizes[place].tolist()
        return width, height

    def holes(self, place: int, found: Found, owner: int) -> Array:
        """H×W bool: the owner's boxes or quadrilaterals, moved into this picture.

        An attacker sees the same holes in both classes, so that only what is left can tell.
        """
        size = self.size(place)
        if found[owner].ndim == 2:
            return boxes.mask(boxes.scaled(found[owner], self.size(owner), size), size)
        shapes = quadrilaterals.scaled(found[owner], self.size(owner), size)
        return regions.mask(quadrilaterals.as_regions(shapes, "", 0), *size[::-1]) > 0
