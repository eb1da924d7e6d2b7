"""A fast network proposes. A slower one sees each candidate with the vehicle round it."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from unsee.core import networks, polygons
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window
from unsee.detectors.focus import Focus
from unsee.detectors.kind import Scored
from unsee.detectors.proposals import propose

SIDE = 128
_CONTEXT = 2.6  # a window's side over a plate's length
# Chosen on the set plates and on scenes/dev.
_FLOOR = 0.3
_PROPOSERS_SAY, _BIAS = 3.0, -3.1
_CLEARLY_NOT = -3.0
_HALVE_ABOVE = 13_000_000  # pixels
_SMALLEST = 8


@cache
def _proposer() -> networks.Network:
    return networks.Network(Path(__file__).with_name("proposer.onnx"))


@cache
def _verifier() -> networks.Session:
    return networks.session(Path(__file__).with_name("verifier.onnx").read_bytes())


def window(outline: Array) -> Window:
    """Upright, since the way up tells a vehicle from a wall."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    side = _CONTEXT * max(float((high - low).max()), 12)
    x, y = ((low + high) / 2).tolist()
    return Window(x, y, side, side, 0)


@dataclass(frozen=True, eq=False)
class _Look:
    logit: float
    outline: Array


def _look(pyramid: Pyramid, around: Array, step: int = 1) -> _Look:
    """A step of -1 looks at the mirror image."""
    framed = window(around)
    seen = np.ascontiguousarray(pyramid.cut(framed, SIDE)[None, :, ::step])
    [logit], [marks] = _verifier().run(None, {"rgb": seen})
    if logit < _CLEARLY_NOT:
        return _Look(float(logit), around)
    marks = cv2.resize(marks[:, ::step], (SIDE, SIDE))
    middle = np.s_[3 * SIDE // 8 : 5 * SIDE // 8]
    # Where the network doubts that this is a plate, its whole map is low.
    inside = marks > min(-0.6, float(marks[middle, middle].max()) - 1.2)
    parts = cv2.connectedComponents(inside.view(np.uint8))[1]
    own = parts == 1 + np.bincount(parts[middle, middle].ravel())[1:].argmax()
    points = cv2.findNonZero(own.view(np.uint8)).reshape(-1, 2)
    corners = polygons.hull(*(points + step for step in np.ndindex(2, 2))) / SIDE
    matrix = framed.to_picture()
    return _Look(float(logit), polygons.hull(corners @ matrix[:, :2].T + matrix[:, 2]))


def _verified(pyramid: Pyramid, candidate: Array) -> _Look:
    """It looks again, framing what it saw, until the outline has settled."""
    looks = [_look(pyramid, candidate)]
    while looks[-1].logit > _CLEARLY_NOT and len(looks) < 4:
        looks.append(_look(pyramid, looks[-1].outline, (-1) ** len(looks)))
        if 0.85 < window(looks[-1].outline).width / window(looks[-2].outline).width < 1.2:
            break
    last = looks[-2:]
    logit = sum(look.logit for look in last) / len(last)
    return _Look(logit, polygons.hull(*(look.outline for look in last)))


def _is_same(candidate: Array, plate: Array) -> bool:
    return (
        polygons.overlap(candidate, plate) > 0.3 and polygons.share_inside(candidate, plate) > 0.6
    )


def _is_around(one: Scored, found: list[Scored]) -> bool:
    """From far off, the panel that holds a plate can look like one. The plate is then surer."""
    inner = (o for o in found if polygons.share_inside(o.outline, one.outline) > 0.7)
    area = cv2.contourArea(one.outline)
    return any(o.score > one.score and cv2.contourArea(o.outline) < 0.6 * area for o in inner)


def find(rgb: Array, threshold: float | None, focus: Focus | None = None) -> list[Scored]:
    """Convex outlines of the plates in an H×W×3 uint8 picture. They may overlap."""
    if min(rgb.shape[:2]) < _SMALLEST:
        return []
    threshold = threshold or 0.5
    grey, colour = Pyramid(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)), Pyramid(rgb)
    floor = _FLOOR * min(max(2 * threshold, 0.25), 1) ** 0.5
    candidates = propose(_proposer(), grey, floor, focus, _HALVE_ABOVE)
    found: list[Scored] = []
    refused: list[Array] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        outline = candidate.outline
        if any(_is_same(outline, one.outline) for one in found):
            continue
        if any(polygons.overlap(outline, one) > 0.5 for one in refused):
            continue
        look = _verified(colour, outline)
        logit = look.logit + _PROPOSERS_SAY * candidate.score + _BIAS
        if (score := 1 / (1 + math.exp(-logit))) > threshold:
            found.append(Scored(look.outline, score))
        else:
            refused.append(outline)
    return [one for one in found if not _is_around(one, found)]
