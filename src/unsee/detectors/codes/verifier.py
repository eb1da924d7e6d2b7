"""The second look: a slower network sees each candidate at its own scale and tilt."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.networks import Network
from unsee.core.pyramid import LOOK_SIDE, MIDDLE, Pyramid, Window, levelled

_MOST_LOOKS = 5
_CLEARLY_NOT, _CLEARLY = -1.5, 4.0  # logits beyond which another look would change nothing
_HOPELESS, _LIKELY = -5.0, 2.0  # between these, a long candidate gets a closer look


@dataclass(frozen=True, eq=False)
class Verdict:
    logit: float
    outlines: list[Array]


@dataclass(frozen=True, eq=False)
class _Look:
    logit: float
    outline: Array | None
    is_cut: bool = False
    """The code runs out of the window."""
    is_framed: bool = False
    """The code lies well inside the window, and is large enough there to be outlined closely."""


def _look(network: Network, pyramid: Pyramid, window: Window, mirrored: bool) -> _Look:
    step = -1 if mirrored else 1
    marks, logit = network(levelled(pyramid.cut(window))[::step])
    if logit < _CLEARLY_NOT:
        return _Look(float(logit), None)
    marks = cv2.resize(marks[0, ::step], (LOOK_SIDE, LOOK_SIDE), interpolation=cv2.INTER_LINEAR)
    # Where the network doubts that this is a code, its whole map is low.
    level = min(-0.4, float(marks[MIDDLE, MIDDLE].max()) - 1.2)
    _, labels = cv2.connectedComponents((marks > level).view(np.uint8), connectivity=4)
    counts = np.bincount(labels[MIDDLE, MIDDLE].ravel())[1:]
    if not counts.size:
        return _Look(float(logit), None)
    own = np.zeros(labels.shape, bool)
    for label in 1 + np.flatnonzero(counts >= counts.max() / 3):
        own |= labels == label
    borders = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    points = polygons.hull(*(border.reshape(-1, 2) for border in borders)) + 0.5
    if len(points) < 3:
        return _Look(float(logit), None)
    is_cut = points.min() < 2 or points.max() > LOOK_SIDE - 2
    is_framed = points.min() > 5 and points.max() < LOOK_SIDE - 5
    is_framed &= np.ptp(points, axis=0).max() > 0.42 * LOOK_SIDE
    matrix = window.to_picture()
    outline = polygons.hull(points / LOOK_SIDE @ matrix[:, :2].T + matrix[:, 2])
    return _Look(float(logit), outline, bool(is_cut), bool(is_framed))


def _parts(candidate: Array) -> list[Window]:
    """Closer windows on a long candidate, whose bars blur together when it is seen whole."""
    (x, y), sides, degrees = cv2.minAreaRect(candidate)
    length, height = max(sides), min(sides)
    if length < max(80, 2.5 * height):
        return []
    angle = math.radians(degrees + 90 * (sides[0] < sides[1]))
    part = min(length / 2, 5 * height)
    size = max(part, 1.6 * height), max(part / 2, 1.6 * height)
    shifts = (-length / 5, length / 5)
    return [Window(x + s * math.cos(angle), y + s * math.sin(angle), *size, angle) for s in shifts]


def verify(network: Network, pyramid: Pyramid, candidate: Array) -> Verdict:
    """Look, frame what was seen, and look again until the answer and the outline are settled."""
    looks = [_look(network, pyramid, Window.around(candidate), mirrored=False)]
    while len(looks) < _MOST_LOOKS:
        last = looks[-1]
        if last.outline is None:
            break
        if last.is_framed and (last.logit > _CLEARLY or len(looks) > 1):
            break
        if len(looks) > 1 and last.logit < 0:
            break
        window = Window.around(polygons.scaled(last.outline, 1.2 if last.is_cut else 1))
        looks.append(_look(network, pyramid, window, mirrored=len(looks) % 2 == 1))
    logit = float(np.mean([look.logit for look in looks]))
    if _HOPELESS < logit < _LIKELY and (parts := _parts(candidate)):
        closer = sum(_look(network, pyramid, part, mirrored=False).logit for part in parts) / 2
        if closer > max(logit, 0):
            return Verdict(closer, [candidate])
    outlined = [look for look in looks if look.outline is not None]
    believed = [look for look in outlined if look.logit > 0]
    believed = believed or sorted(outlined, key=lambda look: look.logit)[-1:]
    whole = [look for look in believed if look.is_framed] or believed
    return Verdict(logit, [look.outline for look in whole if look.outline is not None])
