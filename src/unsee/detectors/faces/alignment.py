"""Where a face lies: the square that frames it as a portrait, from its landmarks.

Points are complex numbers, so that a product turns and scales them.
"""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array

_SIDE = 4.4  # of the frame, over the way from the eyes to the mouth, which a turn of the head keeps
_RISE = 0.13  # of the frame's middle above the middle of that way, as a share of its side
_LOOK, _AROUND = 128, 1.15  # the pixels of a look, and the frames that it spans
_SURE, _LEAST_SCORE = 0.85, 0.6
_LEAST_EYES = 0.45  # their distance, over the way to the mouth; less is a profile
_LEAST_SIDE = 32  # pixels of a frame
_FILLS = 0.17  # the distance from a picture's own frame within which a face fills it
_LEAST_FILLING = 0.8  # of that frame's side; round a smaller face there is a scene to keep


@dataclass(frozen=True)
class Pose:
    """A frame. Its point w, from -0.5 to 0.5 each way, is `centre + side * w` in the picture."""

    centre: complex
    side: complex

    @classmethod
    def filling(cls, size: tuple[int, int]) -> "Pose":
        return cls(complex(*size) / 2, float(size[0] * size[1]) ** 0.5)

    def fills(self, size: tuple[int, int]) -> bool:
        """Whether a picture of this size is this frame and no more."""
        whole, is_square = Pose.filling(size), max(size) <= 1.05 * min(size)
        is_large = abs(self.side) > _LEAST_FILLING * abs(whole.side)
        return bool(is_square and is_large and whole.distance(self) < _FILLS)

    def inside(self, points: Array) -> Array:
        """From the picture's points to its own."""
        return (points - self.centre) / self.side

    def offset(self, other: "Pose") -> Array:
        """What `moved` takes to the other: a shift, a logarithm of scale, and a turn."""
        shift, zoom = (other.centre - self.centre) / self.side, cmath.log(other.side / self.side)
        return np.array([shift.real, shift.imag, zoom.real, zoom.imag])

    def moved(self, offset: Array) -> "Pose":
        shift, zoom = complex(*offset[:2]), complex(*offset[2:])
        return Pose(self.centre + self.side * shift, self.side * cmath.exp(zoom))

    def distance(self, other: "Pose") -> float:
        """About how far the rim of the face moves, as a share of the frame's side."""
        offset = self.offset(other)
        return float(np.hypot(*offset[:2]) + 0.35 * np.hypot(*offset[2:]))

    def widened(self, times: float) -> "Pose":
        return Pose(self.centre, self.side * times)

    def matrix(self, pixels: int) -> Array:
        """2×3: from the pixels of a crop of this side to those of the picture."""
        step = self.side / pixels
        first = self.centre + step * (1 - pixels) / 2 * (1 + 1j) - (1 + 1j) / 2
        return np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])

    def crop(self, picture: Array, pixels: int) -> Array:
        """Beyond its edges, the picture is continued by its last pixels."""
        fine = int(np.clip(np.ceil(abs(self.side) / pixels - 0.2), 1, 8))  # against aliasing
        large = cv2.warpAffine(
            picture,
            self.matrix(fine * pixels),
            (fine * pixels,) * 2,
            flags=(cv2.INTER_CUBIC if fine == 1 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return cv2.resize(large, (pixels, pixels), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True, eq=False)
class Face:
    landmarks: Array
    """Five points of the picture."""
    centre: complex
    """Of its box."""
    score: float

    @property
    def pose(self) -> Pose:
        eyes, mouth = self.landmarks[:2].mean(), self.landmarks[3:].mean()
        across = self.landmarks[[1, 4]].sum() - self.landmarks[[0, 3]].sum()
        side = complex(cmath.rect(_SIDE * abs(mouth - eyes) + 1e-6, cmath.phase(across)))
        return Pose(complex(eyes + mouth) / 2 - _RISE * 1j * side, side)

    @property
    def can_be_aligned(self) -> bool:
        side, eyes = abs(self.pose.side), abs(self.landmarks[1] - self.landmarks[0])
        is_profile = eyes * _SIDE < _LEAST_EYES * side
        return bool(self.score >= _LEAST_SCORE and side >= _LEAST_SIDE and not is_profile)


def _answers(rgb: Array, floor: float) -> Array:
    from unsee.detectors.faces import yunet  # every command loads this module, and few need that

    return yunet.answers(rgb, floor)


def _points(answers: Array) -> Array:
    """N×6: the landmarks, and the middle of the box."""
    pairs = np.column_stack([answers[:, 5:], (answers[:, :2] + answers[:, 2:4]) / 2])
    return np.asarray(pairs[:, ::2] + 1j * pairs[:, 1::2])


def looked(rgb: Array, pose: Pose) -> Face | None:
    """The face that about fills this frame, as the mean of YuNet's best answers."""
    found = _answers((view := pose.widened(_AROUND)).crop(rgb, _LOOK), _LEAST_SCORE / 2)
    points = _points(found) / _LOOK - (1 + 1j) / 2
    sides = (found[:, 2:4] - found[:, :2]) / _LOOK
    scores = found[:, 4] * (np.abs(points[:, 5] - 0.07j) < 0.25) * (sides[:, 1] > 0.25)
    if not scores.any():
        return None
    is_same = np.abs(points[:, 5] - points[scores.argmax(), 5]) < 0.1
    weights = (scores * is_same - 0.8 * scores.max()).clip(0)
    mean = view.centre + view.side * np.average(points, 0, weights)
    return Face(mean[:5], mean[5], scores.max())


def guess(outline: Array) -> Pose:
    """From the outline that the detector gave, with its margins."""
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    return Pose(complex(*middle), 1.35 * max(cv2.contourArea(outline), 1) ** 0.5)


def measured(rgb: Array, near: Pose) -> Face | None:
    """The face about there, at any quarter turn."""
    first: Face | None = None
    for turn in (1, 1j, -1j, -1):
        face = looked(rgb, Pose(near.centre, near.side * turn))
        first = face if face and (not first or face.score > first.score) else first
        if first and first.score >= _SURE:
            break
    return first and looked(rgb, first.pose)


def largest(rgb: Array) -> Face | None:
    from unsee.detectors.faces import detector

    face = measured(rgb, Pose.filling(size := rgb.shape[1::-1]))
    if face and face.pose.fills(size):  # this spares a search
        return face
    outlines = (polygons.hull(one.outline) for one in detector.find(rgb, None))
    outline = max(outlines, key=cv2.contourArea, default=None)
    return None if outline is None else measured(rgb, guess(outline))


def is_alone(rgb: Array, pose: Pose, outline: Array, others: Iterable[Array]) -> bool:
    """Whether the outline holds no further face, apart from those in the other outlines.

    Finds that overlap are merged, so one outline may stand for two faces.
    """
    view, rest = pose.widened(1.5), list(others)
    pixels = int(np.clip(abs(view.side) // 32 * 32, _LOOK, 3 * _LOOK))
    middles = _points(_answers(view.crop(rgb, pixels), _LEAST_SCORE))[:, 5]
    points = view.centre + view.side * (middles / pixels - (1 + 1j) / 2)

    def holds(one: Array, point: complex) -> bool:
        return cv2.pointPolygonTest(one, (point.real, point.imag), False) >= 0

    return not any(
        holds(outline, point) and not any(holds(other, point) for other in rest)
        for point in points[np.abs(pose.inside(points) - 0.09j) > 0.2].tolist()
    )
