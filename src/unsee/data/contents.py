"""Labelled pictures, checked, grouped and split. Their pixels stay encoded until asked for."""

import copy
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress, counting
from unsee.core.threads import mapped
from unsee.data import confounds, duplicates, splits
from unsee.data.rows import Listing, Row, Side
from unsee.io.pictures import formats
from unsee.io.pictures.picture import Picture

TEST_SHARE = 0.3
_SURVEY = np.dtype(
    [
        ("digest", "S16"),
        ("size", np.int32, 2),
        ("format", "S8"),
        ("sketch", np.uint8, duplicates.CELLS),
    ]
)


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnseeError(
            f"cannot read {path}: {error.strerror}; make it readable, or take it out of the set"
        ) from None
    except UnseeError as error:
        raise UnseeError(f"cannot use {path}: {error}") from None


def file_of(row: Row) -> bytes:
    """It may have gone since the set was read."""
    with _naming(row.path):
        return row.file or formats.bytes_of(Path(row.path))


def opened(path: str | Path, data: bytes = b"") -> tuple[bytes, Picture]:
    """The file is read unless its `data` is given."""
    with _naming(path):
        data = data or formats.bytes_of(Path(path))
        return data, formats.read(data)


def _surveyed(row: Row) -> tuple[bytes, tuple[int, int], str, Array]:
    _, picture = opened(row.path, row.file)
    canvas = picture.frames[0].canvas
    rgb = canvas.rgb()
    digest = hashlib.sha256(str(rgb.shape).encode() + rgb.data).digest()
    return digest[:16], canvas.size, picture.format, duplicates.sketch(rgb)


class Contents:
    """The pictures lie in the order of a hash of their pixels, which says nothing of a label."""

    def __init__(self, listing: Listing, progress: Progress) -> None:
        self.classes, self.knows_private = listing.classes, listing.knows_private
        self.secret_column, self.useful_column = listing.secret, listing.useful
        self.folder, self.warnings = listing.folder, list(listing.warnings)
        count = len(listing.rows)
        surveys = counting(mapped(_surveyed, listing.rows), count, "Reading pictures", progress)
        survey = np.fromiter(surveys, _SURVEY, count)
        order = np.argsort(survey["digest"], kind="stable")
        survey = survey[order]
        self.rows = [listing.rows[place] for place in order]
        self.digests, self.sizes, self.formats = (
            survey[key].copy() for key in ("digest", "size", "format")
        )
        self.labels, self.useful = self._column(lambda r: r.label), self._column(lambda r: r.useful)
        self.groups = self._grouped(survey["sketch"])
        self.sides = self._split()
        self.warnings += confounds.warnings(self.sizes, self.formats, self.labels)

    def _column(self, cell: Callable[[Row], int | None]) -> Array:
        return np.array([cell(row) for row in self.rows], int)

    def _grouped(self, sketches: Array) -> Array:
        count = len(self.rows)
        copies, alike = duplicates.sharing(self.digests), duplicates.alike(sketches)
        for one, other in copies[self.labels[copies[:, 0]] != self.labels[copies[:, 1]]][:1]:
            names = f"{self.rows[one].name} and {self.rows[other].name}"
            self.warnings.append(f"Some pictures are in both classes, such as {names}.")
        looks = duplicates.groups(count, alike)
        is_crowd = np.zeros(count, bool)  # for each look, whether over half of a class has it
        for label in range(len(self.classes)):
            members = np.bincount(looks[self.labels == label], minlength=count)
            is_crowd |= members > max(members.sum() / 2, 2)
        if is_crowd.any():
            alike = alike[~is_crowd[looks[alike[:, 0]]]]
            self.warnings.append(
                "Most pictures of a class look alike, so stamped copies could not be found among"
                " them. Give such copies one name in the two folders, or one value under --group."
            )
        numbers: dict[str | int, int] = {}
        named = [numbers.setdefault(r.group or place, place) for place, r in enumerate(self.rows)]
        return duplicates.groups(count, copies, alike, duplicates.sharing(np.array(named)))

    def _split(self) -> Array:
        """Each picture's side, or -1 if it is left out."""
        if self.rows[0].side is None:
            is_test = splits.held_out(self.groups, self.labels, TEST_SHARE)
            return np.where(is_test, Side.TEST, Side.TRAIN)
        sides = self._column(lambda row: row.side)
        [behind] = np.nonzero(splits.straddling(self.groups, sides))
        if len(behind):
            self.warnings.append(
                "Pictures were left out of training because a copy, or one of their group, is in"
                f" a later split: {len(behind)}, such as {self.rows[behind[0]].name}."
            )
        sides[behind] = -1
        return sides

    def on(self, side: Side) -> Array:
        return np.flatnonzero(self.sides == side)

    def check_enough(
        self, places: Array, least: int, purpose: str, labels: tuple[int, ...] = ()
    ) -> None:
        """Of these classes, or of every one."""
        for label in labels or range(len(self.classes)):
            if (count := int(np.sum(self.labels[places] == label))) < least:
                raise UnseeError(
                    f"too few pictures {purpose}: the class {self.classes[label]!r} has {count}"
                    f" there, of {np.sum(self.labels == label)} in all, and needs {least}."
                    " Copies, and pictures of one group, stay on one side of the split; the largest"
                    f" such group has {np.bincount(self.groups).max()}."
                    f" {' '.join(self.warnings)}".strip()
                )

    def to_train_on(self, least: int, labels: tuple[int, ...] = (0, 1)) -> Array:
        """The places of the pictures that a filter may learn from, if it needs a private class."""
        if len(self.classes) > 2:
            raise UnseeError(
                f"the secret must have two values, and has {len(self.classes)}:"
                f" {', '.join(map(repr, self.classes))}. Only --method channel takes more"
            )
        if not self.knows_private:
            one, other = self.classes
            raise UnseeError(
                f"cannot tell which of {one!r} and {other!r} is private; write the secret's column"
                " as 1 and 0, yes and no, true and false, or private and public"
            )
        places = self.on(Side.TRAIN)
        self.check_enough(places, least, "to train on", labels)
        return places

    def parted(self, places: Array, share: float) -> tuple[Array, Array]:
        """The rest, and about this share of the places. Groups stay whole."""
        is_held = splits.held_out(self.groups[places], self.labels[places], share)
        return places[~is_held], places[is_held]

    def resplit(self, training: Array, test: Array) -> "Contents":
        """The same pictures, of which only these are used."""
        other = copy.copy(self)
        other.sides = np.full_like(self.sides, -1)
        other.sides[training], other.sides[test] = Side.TRAIN, Side.TEST
        return other

    def replaced(self, paths: dict[int, Path], side: int) -> "Contents":
        """With these square pictures in the place of its own. The others are left out.

        Their digests differ from the originals', so that no checkpoint serves both.
        """
        other, places = copy.copy(self), list(paths)
        other.rows = [
            replace(row, path=str(paths[place]), file=b"") if place in paths else row
            for place, row in enumerate(self.rows)
        ]
        other.sizes, other.sides = np.full_like(self.sizes, side), np.full_like(self.sides, -1)
        other.sides[places] = self.sides[places]
        other.digests = np.array([digest[::-1] for digest in self.digests], self.digests.dtype)
        return other

    def apart(self) -> "Contents":
        """With an attack split, from half of the training split if there is none.

        What is fitted to pictures hides those best, so attackers would learn too little from them.
        """
        other = copy.copy(self)
        if not len(self.on(Side.ATTACK)):
            other.sides = self.sides.copy()
            other.sides[self.parted(self.on(Side.TRAIN), 0.5)[1]] = Side.ATTACK
        return other

    def working_size(self) -> int:
        """For a filter that redraws: the usual longer side, from 8 to 64."""
        return int(np.clip(np.median(self.sizes.max(1)), 8, 64))

    def digest(self, places: Array) -> str:
        labelled = self.digests[places].tobytes() + bytes(self.labels[places].tolist())
        return hashlib.sha256(labelled).hexdigest()

    def rgb(self, place: int) -> Array:
        row = self.rows[place]
        return opened(row.path, row.file)[1].frames[0].canvas.rgb()

    def shrunk(
        self, places: Array, shrink: Callable[[Array, int], Array], side: int, progress: Progress
    ) -> Iterator[Array]:
        """These pictures at the size that a network works at, for a `Store`."""
        read = mapped(lambda place: shrink(self.rgb(place), side), places)
        return counting(read, len(places), "Preparing pictures", progress)
