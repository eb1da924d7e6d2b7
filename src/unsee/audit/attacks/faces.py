"""Whether a face is still detected, and whether it can be matched to its original among others.

The embedding is the aligned face's cosine transform, each frequency weighted by how well it
survives the filter. It links an output to the very photo, as Newton, Sweeney and Malin (2005) did,
and not to other photos of the person.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from unsee.audit.reporting.findings import Faces, Rate
from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.detectors.faces import alignment, detector
from unsee.detectors.faces.alignment import Face, Pose
from unsee.fills.inpaint import surfaces

_SIDE, _FREQUENCIES = 32, 20
_INNER = Pose(0.12j, 0.44)  # of a frame: from the brows to the lips, without hair or ground
_SURE, _STILL = 0.75, 0.6
_TURN = 0.2  # radians, and as much in the logarithm of the size
_MOST = 6  # of a picture's faces
_LEAST_LEARNED, _USUAL, _CLOSEST = 10, 0.5, 0.98


@dataclass(frozen=True)
class Seen:
    place: int
    is_detected: bool
    embeddings: Array
    """3×D: in the original, in the output, and with the face guessed from its surroundings."""


def _embedding(crop: Array) -> Array:
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32)
    spectrum = cv2.dct((grey - grey.mean()) / (grey.std() + 2))
    return np.asarray(spectrum[:_FREQUENCIES, :_FREQUENCIES].ravel()[1:])


def _guessed(rgb: Array, inner: Pose, outline: Array) -> Array:
    """The control. Light that falls on a face falls beside it too, and no cover can hide that."""
    view, side = inner.widened(5), 5 * _SIDE
    corners = (view.inside(outline @ (1, 1j)) + (1 + 1j) / 2) * side
    hole = np.column_stack([corners.real, corners.imag]).astype(np.int32)
    holes = cv2.fillPoly(np.zeros((side, side), np.uint8), [hole], [1]) > 0
    patch = Canvas(view.crop(rgb, side) * ~holes[..., None], "rgb")
    return patch.fitted(surfaces.surface(patch, holes))[
        2 * _SIDE : 3 * _SIDE, 2 * _SIDE : 3 * _SIDE
    ]


def _rough(pose: Pose) -> Pose:
    """The exact pose comes from the original, and would tell of it in the crop of any output."""
    side = np.exp(np.round(np.log(pose.side) / _TURN) * _TURN)
    step = abs(side) * _TURN
    return Pose(complex(np.round(pose.centre / step) * step), complex(side))


def _is_wanted(face: Face | None, outlines: list[Array]) -> bool:
    if not (face and face.can_be_aligned and face.score >= _SURE):
        return False
    centre = face.centre.real, face.centre.imag
    return not outlines or any(cv2.pointPolygonTest(o, centre, False) >= 0 for o in outlines)


def seen(place: int, original: Array, output: Array, outlines: list[Array]) -> list[Seen]:
    """The clear faces of the original. If it has boxes, only those inside one."""
    found = []
    hulls = [polygons.hull(one.outline) for one in detector.find(original, None)]
    hulls.sort(key=cv2.contourArea)
    for outline in hulls[::-1][:_MOST]:
        face = alignment.measured(original, alignment.guess(outline))
        if face and _is_wanted(face, outlines):
            pose, after = face.pose, alignment.looked(output, face.pose)
            inner = _rough(Pose(pose.centre + pose.side * _INNER.centre, pose.side * _INNER.side))
            crops = (
                *(inner.crop(rgb, _SIDE) for rgb in (original, output)),
                _guessed(original, inner, outline),
            )
            is_detected = bool(after and after.score >= _STILL)
            found.append(Seen(place, is_detected, np.array([*map(_embedding, crops)])))
    return found


def _matched(training: Array, tests: Array, view: int) -> Array:
    """For each test, whether its own original is the likeliest, if frequencies are Gaussian."""
    every = np.concatenate([training, tests])
    training, tests = ((one - every.mean(0)) / (every.std(0) + 1e-6) for one in (training, tests))
    kept = np.full(every.shape[2], _USUAL)
    if len(training) >= _LEAST_LEARNED:
        shared = (training[:, 0] * training[:, view]).mean(0)
        kept = (shared / (training[:, 0].std(0) * training[:, view].std(0) + 1e-6)).clip(
            0, _CLOSEST
        )
    gains, originals = kept / (1 - kept**2), tests[:, 0]
    scores = tests[:, view] * gains @ originals.T - originals**2 @ (gains * kept) / 2
    return np.asarray(scores.argmax(1) == np.arange(len(tests)))


def attacked(
    training: list[Seen], tests: list[Seen], *, is_secret: bool
) -> tuple[Faces | None, set[int]]:
    """Also give the pictures in which a face was matched. None without two faces to tell apart."""
    if len(tests) < 2:
        return None, set()
    asked = np.array([one.embeddings for one in tests])
    known = np.reshape([one.embeddings for one in training], (-1, *asked.shape[1:]))
    matched, guessed = (_matched(known, asked, view).tolist() for view in (1, 2))
    detected = Rate.of([one.is_detected for one in tests])
    found = Faces(detected, Rate.of(matched), Rate.of(guessed), is_secret)
    return found, {one.place for one, is_matched in zip(tests, matched, strict=True) if is_matched}
