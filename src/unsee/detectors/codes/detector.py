"""Propose, verify, and then try to decode what is left."""

import math
from functools import cache
from pathlib import Path

import cv2

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.networks import Network
from unsee.core.pyramid import Pyramid
from unsee.detectors.codes.decoder import still_readable
from unsee.detectors.codes.verifier import verify
from unsee.detectors.focus import Focus
from unsee.detectors.proposals import Candidate, propose

DEFAULT_THRESHOLD = 0.5

# Chosen on the dev sets. The verifier is trained on an even share of codes, far more than it meets.
_FLOOR = 0.35  # the least score of a candidate at the default threshold
_BESIDE_A_CODE = 0.6  # of the floor: codes come in rows and sheets
_PROPOSERS_SAY, _BIAS = 5.0, -5.35
_SMALLEST = 8  # pixels a side; no code fits in less


@cache
def _network(name: str) -> Network:
    return Network(Path(__file__).with_name(f"{name}.onnx"))


def _promise(candidate: Candidate) -> float:
    """Sure and large first: one look at a whole code saves many at its parts."""
    return float(candidate.score**6 * cv2.contourArea(candidate.outline))


def _is_repeat(outline: Array, earlier: Array) -> bool:
    shared = polygons.shared_area(outline, earlier)
    return shared > 0.6 * max(cv2.contourArea(outline), cv2.contourArea(earlier))


def _is_neighbour(outline: Array, code: Array) -> bool:
    """Within three sides of the code, and not far smaller."""
    area = cv2.contourArea(code)
    distance = math.dist(outline[0].tolist(), code[0].tolist())
    return distance**2 < 9 * area and area < 12 * cv2.contourArea(outline)


def by_networks(pyramid: Pyramid, threshold: float, focus: Focus | None = None) -> list[Array]:
    least = math.log(threshold / (1 - threshold))
    floor = _FLOOR * min(max(threshold / DEFAULT_THRESHOLD, 0.25), 1) ** 0.5
    found: list[Array] = []
    refused: list[Array] = []
    candidates = propose(_network("proposer"), pyramid, floor * _BESIDE_A_CODE, focus)
    for candidate in sorted(candidates, key=lambda c: (c.score < floor, -_promise(c))):
        if candidate.score < floor and not any(_is_neighbour(candidate.outline, o) for o in found):
            continue
        if any(polygons.share_inside(candidate.outline, outline) > 0.7 for outline in found):
            continue
        if any(_is_repeat(candidate.outline, outline) for outline in refused):
            continue
        verdict = verify(_network("verifier"), pyramid, candidate.outline)
        if verdict.logit + _PROPOSERS_SAY * candidate.score + _BIAS >= least:
            found += verdict.outlines
        else:
            refused.append(candidate.outline)
    return found


def find(grey: Array, threshold: float | None, focus: Focus | None = None) -> list[Array]:
    """Convex outlines of the codes in an H×W uint8 picture. They may overlap."""
    if min(grey.shape) < _SMALLEST:
        return []
    pyramid = Pyramid(grey)
    found = by_networks(pyramid, DEFAULT_THRESHOLD if threshold is None else threshold, focus)
    for _ in range(3):
        missed = still_readable(pyramid, found, focus)
        if not missed:
            break
        for outline in missed:
            verdict = verify(_network("verifier"), pyramid, outline)
            found.append(polygons.hull(outline, *(verdict.outlines if verdict.logit > -2 else [])))
    return found
