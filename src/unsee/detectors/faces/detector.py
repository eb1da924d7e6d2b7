"""Faces, from YuNet's answers on several sizes and turns of a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.networks import windows
from unsee.core.pyramid import Pyramid
from unsee.detectors.faces import verifier, yunet
from unsee.detectors.focus import Focus
from unsee.detectors.kind import Scored

# Chosen on faces-dev and scenes/dev.
_FLOOR, _SURE, _CERTAIN = 0.15, 0.72, 0.88
_IN_COMPANY, _ALONE = 0.26, 0.55  # the least score of a small face, with and without a sure one
_SMALL, _PER_DOUBLING = 0.035, 0.18  # a larger false alarm spoils more, so it needs a higher score
_DOUBTED, _BELIEVED = 0.84, 0.66  # the most that a face needs, by the verifier's answer
_CLEAR, _VERIFIERS_SAY = 2, 0.01  # a logit that is a clear answer, and the score that one adds
_TURNED_COST = 0.25  # most faces are upright
_BESIDE, _ABOVE, _BELOW = 0.2, 0.28, 0.16  # margins, which take in the ears and the hair line
_STEPS, _OUTWARD = 12, np.array([-1, -1, 1, 1])
_CIRCLE = np.exp(2j * np.pi * np.arange(32) / 32).view(float).reshape(-1, 2).round(6)
_OVAL = _CIRCLE / np.linalg.norm(_CIRCLE, 3.3, axis=1, keepdims=True)  # a superellipse
_DOUBLE_BELOW = 250_000  # pixels
_SMALLEST = 8
_CONTEXT = 24  # pixels of each view round a focus


@dataclass(frozen=True)
class _View:
    scale: float
    turns: int = 0
    """Quarter turns, anticlockwise."""
    is_mirrored: bool = False
    border: int = 0


@dataclass(frozen=True, eq=False)
class Face:
    box: Array
    score: float
    turns: int


def _thorough(shape: tuple[int, ...], area: int, turns: int) -> Iterator[_View]:
    scale = 2.0 if area < _DOUBLE_BELOW else 1
    yield _View(scale, turns)
    yield _View(0.7 * scale, turns, is_mirrored=True)
    while (scale := scale / 4) * max(shape) > 160:
        yield _View(scale, turns)
    yield _View(96 / max(shape), turns, border=32)  # for a face that fills the frame


def _glances(shape: tuple[int, ...], turns: int) -> Iterator[_View]:
    scale = min(max(0.35, 320 / max(shape)), 1)
    yield _View(scale, turns)
    while (scale := scale / 3.5) * max(shape) > 80:
        yield _View(scale, turns)


def _resized(halvings: list[Array], scale: float) -> Array:
    """Halving and then interpolating is several times as fast as one step by area."""
    size = [max(round(side * scale), 1) for side in halvings[0].shape[1::-1]]
    while halvings[-1].shape[1] >= 2 * size[0] and halvings[-1].shape[0] >= 2 * size[1]:
        halvings.append(cv2.resize(halvings[-1], None, fx=0.5, fy=0.5))
    source = next((one for one in halvings[::-1] if one.shape[1] >= size[0]), halvings[0])
    return source if list(source.shape[1::-1]) == size else cv2.resize(source, size)


def _seen(halvings: list[Array], view: _View, focus: Focus | None) -> Array:
    """N×5, as YuNet gives them, in the picture's own pixels."""
    rgb = _resized(halvings, view.scale)
    steps = np.divide(halvings[0].shape[1::-1], rgb.shape[1::-1])
    height, width = rgb.shape[:2]
    parts = (
        [(0, 0, width, height)]
        if focus is None or view.border
        else focus.parts(view.scale, _CONTEXT, rgb.shape)
    )
    found = [_in_part(rgb[y:v, x:u], view) + np.array([x, y, x, y, 0]) for x, y, u, v in parts]
    return np.asarray(np.concatenate(found) * (*steps, *steps, 1))


def _in_part(rgb: Array, view: _View) -> Array:
    if view.turns:
        rgb = cv2.rotate(rgb, 3 - view.turns)
    if view.is_mirrored:
        rgb = cv2.flip(rgb, 1)
    height, width = rgb.shape[:2]
    if edge := view.border:
        rgb = cv2.copyMakeBorder(rgb, edge, edge, edge, edge, cv2.BORDER_CONSTANT, value=[96] * 3)
    parts = [(x, y, yunet.answers(part, _FLOOR)[:, :5]) for x, y, part in windows(rgb, 2048)]
    boxes = np.concatenate([found + np.array([x, y, x, y, 0]) for x, y, found in parts])
    boxes[:, :4] -= edge
    if view.is_mirrored:
        boxes[:, [0, 2]] = width - boxes[:, [2, 0]]
    for _ in range(view.turns):
        left, top, right, bottom, score = boxes.T
        boxes = np.column_stack([height - bottom, left, height - top, right, score])
        height, width = width, height
    return boxes


def _faces(answers: list[tuple[_View, Array]], upright: set[int]) -> Iterator[Face]:
    """Answers that overlap are one face. A second view that agrees raises its score."""
    boxes = np.concatenate([found for _, found in answers])
    views = np.concatenate([np.full(len(found), n) for n, (_, found) in enumerate(answers)])
    turns = np.array([view.turns for view, _ in answers])[views]
    scores = boxes[:, 4] - _TURNED_COST * ~np.isin(turns, list(upright))
    areas, left = (boxes[:, 2:4] - boxes[:, :2]).prod(axis=1), np.argsort(-scores)
    while len(left) and scores[best := left[0]] > _FLOOR:
        starts = np.maximum(boxes[left, :2], boxes[best, :2])
        shared = (np.minimum(boxes[left, 2:4], boxes[best, 2:4]) - starts).clip(0).prod(axis=1)
        is_same = shared >= 0.35 * (areas[left] + areas[best] - shared)
        same, left = left[is_same], left[~is_same]
        second = scores[same[views[same] != views[best]]].max(initial=0)
        good = boxes[same[scores[same] >= 0.8 * scores[best]]]
        box = np.concatenate([good[:, :2].min(axis=0), good[:, 2:4].max(axis=0)])
        score = scores[best] if scores[best] > 0.8 else 0.7 * scores[best] + 0.3 * second
        yield Face(box, float(score), int(turns[best]))


def _outline(face: Face, size: Array) -> Array:
    """An oval with full corners. Where it meets the picture's edge, the corners there are kept."""
    margins = np.roll([_BESIDE, _ABOVE, _BESIDE, _BELOW], face.turns)
    sides = np.tile(face.box[2:] - face.box[:2], 2)
    step = 2 ** max(np.rint(np.log2(sides.min() / _STEPS)), 0)  # its exact size tells of the face
    box = _OUTWARD * step * np.rint((_OUTWARD * face.box + margins * sides + 1) / step)
    corners = box[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    outside = corners[((corners <= 0) | (corners >= size)).any(axis=1)]
    return polygons.hull((box[:2] + box[2:]) / 2 + _OVAL * (box[2:] - box[:2]) / 2, outside)


def candidates(halvings: list[Array], focus: Focus | None) -> list[Face]:
    shape, area, upright = halvings[0].shape[:2], halvings[0][..., 0].size, {0}

    def answered(views: Iterator[_View]) -> list[tuple[_View, Array]]:
        return [(view, _seen(halvings, view, focus)) for view in views]

    answers = answered(_thorough(shape, area, 0))
    for turns in (1, 2, 3):
        answers += answered(_glances(shape, turns))
    faces = list(_faces(answers, {0, 1, 2, 3}))
    if faces and faces[0].turns and faces[0].score > 0.6:  # the whole picture may be on its side
        upright.add(faces[0].turns)
        answers += answered(_thorough(shape, area, faces[0].turns))
    return list(_faces(answers, upright))


def _is_body(face: Face, others: list[Face]) -> bool:
    """A doubtful find that has a far smaller face in its upper half is that face's body."""
    start, sides = face.box[:2], face.box[2:] - face.box[:2]
    for other in (other for other in others if other.score > _CERTAIN):
        x, y = ((other.box[:2] + other.box[2:]) / 2 - start) / sides
        if 0 < x < 1 and 0 < y < 0.5 and 6 * (other.box[2:] - other.box[:2]).prod() < sides.prod():
            return True
    return False


def find(rgb: Array, threshold: float | None, focus: Focus | None = None) -> list[Scored]:
    """Points round each face in an H×W×3 uint8 picture, with margins.

    A focus gets every view that the whole picture would, so that it shows the same faces.
    """
    size, area, halvings = np.array(rgb.shape[1::-1]), rgb[..., 0].size, [rgb]
    if min(size) < _SMALLEST:
        return []
    faces = candidates(halvings, focus)

    pyramid = Pyramid(rgb)
    # A sure face may be out of focus.
    company = cache(
        lambda: faces + (candidates(halvings, focus.on_known()) if focus and focus.known else [])
    )
    verdict = cache(lambda face: verifier.logit(pyramid, face.box, face.turns))

    def passes(face: Face, least: float, logit: float) -> bool:
        share = ((face.box[2:] - face.box[:2]).prod() / area) ** 0.5
        most = np.interp(logit, (-_CLEAR, _CLEAR), (_DOUBTED, _BELIEVED))
        bar = max(least, min(_IN_COMPANY + _PER_DOUBLING * np.log2(share / _SMALL), most))
        score = face.score + _VERIFIERS_SAY * np.clip(logit, -2 * _CLEAR, 2 * _CLEAR)
        return bool(score > np.interp(threshold or 0.5, (0, 0.5, 1), (0, bar, 1)))

    def is_accepted(face: Face, least: float) -> bool:
        """The verifier is asked only where its answer can matter."""
        if not passes(face, least, np.inf) or (focus and not focus.holds(_outline(face, size))):
            return False
        if not (passes(face, least, -np.inf) or passes(face, least, verdict(face))):
            return False
        return face.score > _CERTAIN or not _is_body(face, company())

    def accepted(least: float) -> list[Scored]:
        return [Scored(_outline(f, size), f.score) for f in faces if is_accepted(f, least)]

    alone, in_company = accepted(_ALONE), accepted(_IN_COMPANY)
    has_company = len(alone) < len(in_company) and any(face.score > _SURE for face in company())
    return in_company if has_company else alone
