"""Where an output is painted, and whether that paint covers a label.

The geometry shares no code with unsee's own, so that a mistake there cannot hide itself here.
"""

import glob
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from benchmarks import labelled
from benchmarks.labelled import InputError, Label
from unsee.core.arrays import Array
from unsee.io.pictures import formats

COLOUR = "#ff00ff"
GONE_FROM = 0.98
"""The share of a secret that must be painted."""
_KEPT_BELOW = 0.25
_BOX_MIDDLE, _BOX_SPAN = 0.7, 0.95  # shares of each side of a box
_RGB_RANGE = (216, 0, 216), (255, 49, 255)  # magenta, after lossy compression
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def _output(outputs: Path, name: str) -> Path:
    """The file of that name, or else the one that has it in another format."""
    if (path := outputs / name).is_file():
        return path
    named = path.parent.glob(f"{glob.escape(path.stem)}.*")
    alike = sorted(other for other in named if formats.by_name(other))
    for stem in (path.name, path.stem):
        if len(found := [other for other in alike if other.stem == stem]) == 1:
            return found[0]
        if found:
            raise InputError(f"{found[0]} and {found[1]} could both be the output for {name}.")
    raise InputError(f"The output {path} is missing. Every picture needs one, painted or not.")


def _orientation(path: Path) -> int:
    with labelled.opened(path) as image:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))


def _aligned(output: Path, original: Path) -> Image.Image:
    """The output, turned like the upright original.

    A tool that drops a photo's orientation tag may or may not have turned its pixels first.
    Of those two readings, the one that looks more like the original is taken.
    """
    readings, shown = [labelled.upright(output)], labelled.upright(original)
    if (tag := _orientation(original)) != 1 and _orientation(output) == 1:
        tagged = readings[0].copy()
        tagged.getexif()[ExifTags.Base.Orientation] = tag
        readings.append(ImageOps.exif_transpose(tagged))
    match [reading for reading in readings if reading.size == shown.size]:
        case []:
            sizes = ("{}×{}".format(*image.size) for image in (readings[0], shown))
            raise InputError("{} is {}, but its original is {}.".format(output, *sizes))
        case [only]:
            return only
        case both:  # A bare mask is like neither, and counts as upright.
            same = [(cv2.absdiff(np.asarray(one), np.asarray(shown)) < 16).mean() for one in both]
            return both[1] if same[1] > max(same[0], 0.5) else both[0]


@dataclass(frozen=True, eq=False)
class Paint:
    mask: Array
    """H×W bool."""

    @classmethod
    def of(cls, image: Image.Image) -> "Paint":
        """Specks under 3 px across do not count, and 1 px is added for the rim that JPEG blurs."""
        magenta = cv2.inRange(np.asarray(image.convert("RGB")), *_RGB_RANGE)
        cores = cv2.erode(magenta, _NEIGHBOURS)
        return cls(cv2.dilate(cores, _NEIGHBOURS, iterations=2) > 0)

    @classmethod
    def read(cls, folder: Path, outputs: Path, name: str) -> "Paint":
        """That of the output for the picture `name` of a labelled folder."""
        return cls.of(_aligned(_output(outputs, name), folder / name))

    def grown(self, pixels: int) -> "Paint":
        return Paint(cv2.dilate(self.mask.view(np.uint8), _NEIGHBOURS, iterations=pixels) > 0)

    def _around(self, label: Label) -> tuple[Array, Array, Array, Array]:
        """The paint in the label's bounds, that patch's corner, and the bounds' centre and size."""
        corners = np.rint(label.corners).astype(int)
        start, stop = corners.min(axis=0), corners.max(axis=0) + 1
        (left, top), (right, bottom) = np.maximum([start, stop], 0)
        patch = self.mask[top:bottom, left:right]
        return patch, np.array([left, top]), (start + stop) / 2, stop - start

    def shows(self, label: Label) -> bool:
        """Whether any of the label's bounds lie inside the picture."""
        return self._around(label)[0].size > 0

    def hides(self, label: Label) -> bool:
        """Whether the label is gone.

        The corners of a box are empty if its object is tilted, so only the ellipse in its middle
        must be painted, provided that the paint spans the box both ways.
        """
        patch, corner, centre, size = self._around(label)
        if not patch.size:
            return False
        needed, spans = np.zeros(patch.shape, np.uint8), True
        if label.is_box:
            ellipse = (centre - corner).tolist(), (_BOX_MIDDLE * size).tolist(), 0
            cv2.ellipse(needed, ellipse, 1, cv2.FILLED)
            spans = all(patch.any(axis).mean() >= _BOX_SPAN for axis in (0, 1))
        else:
            cv2.fillPoly(needed, [np.rint(label.corners - corner).astype(np.int32)], 1)
        area = np.count_nonzero(needed)
        return bool(spans and area and np.count_nonzero(needed & patch) / area >= GONE_FROM)

    def spares(self, label: Label) -> bool:
        """Whether the label is kept."""
        patch = self._around(label)[0]
        return bool(np.count_nonzero(patch) < _KEPT_BELOW * patch.size)

    def collateral(self, secrets: list[Label]) -> float:
        """The share of the picture that is painted outside every secret at twice its size."""
        rest = self.mask.astype(np.uint8)
        for secret in secrets:
            outward = secret.corners - secret.corners.mean(axis=0)
            cv2.fillPoly(rest, [(secret.corners + outward).astype(np.int32)], 0)
        return np.count_nonzero(rest) / rest.size
