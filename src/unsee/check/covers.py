"""Weak covers: writing or a code that reads again after a contrast stretch."""

from collections.abc import Iterator

import cv2
import numpy as np

from unsee.check import findings, stretch
from unsee.check.findings import Finding
from unsee.check.scope import Scope
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.detectors import ocr
from unsee.detectors.codes import decoder
from unsee.detectors.memory import Memory
from unsee.detectors.ocr.boxes import Box
from unsee.pipeline import plan

_LEAST_CHARACTERS, _SURE = 4, 0.9
_LEAST_CODE, _QUIET_ZONE = 16, 16  # pixels


def _codes(patch: stretch.Patch) -> Iterator[Array]:
    if min(patch.stretched.shape) >= _LEAST_CODE:
        corner = np.array([patch.window[1].start, patch.window[0].start]) - _QUIET_ZONE
        for code in decoder.decoded(np.pad(patch.stretched, _QUIET_ZONE, "edge")):
            points = decoder.corners(code) + corner
            yield np.array(
                findings.rectangle(
                    *np.add(cv2.boundingRect(points.astype(np.int32)), (0, 0, 3, 3))
                ),
                np.float32,
            )


def _is_writing(text: str, confidence: float) -> bool:
    """A texture reads as one or two characters, over and over."""
    return confidence > _SURE and len(set(filter(str.isalnum, text))) >= _LEAST_CHARACTERS


def _middle(box: Box) -> Array:
    return box.part(-box.length / 2, box.length / 2, -box.height / 5, box.height / 5)


def find(rgb: Array, frame: int, scope: Scope) -> Iterator[Finding]:
    """What reads there is searched too, so that a key under a marker counts as a credential."""
    patches, size = list(stretch.patches(rgb)), (rgb.shape[1], rgb.shape[0])

    def placed(label: str, outlines: list[Array], place: str) -> Iterator[Finding]:
        merged = plan.merged((label, outline) for outline in outlines)
        return (Finding.of(region, place) for region in plan.regions(merged, frame, size))

    codes = [outline for patch in patches for outline in _codes(patch)]
    yield from placed(findings.WEAK_COVER, codes, "a code that reads after a contrast stretch")
    if "codes" in scope.redactor.names:
        yield from placed("code", codes, "a weak cover")
    if not (patches and scope.can_read):
        return
    scene = scope.redactor.scene(
        Canvas(stretch.sheet(patches, rgb.shape[:2])[..., None], "grey"), Memory()
    )
    lines = ocr.unquoted(line for page in scene.pages for row in page.rows for line in row.lines)
    boxes = [line.box for line in lines if _is_writing(line.text, line.confidence)]
    if read := [box.outline for box in boxes if stretch.is_faint(rgb, _middle(box))]:
        yield from placed(findings.WEAK_COVER, read, "text that reads after a contrast stretch")
        for kind in (kind for kind in scope.redactor.searches if kind.tracking.is_writing):
            found = [
                (label, outline)
                for label, outline in plan.detected(kind, scene)
                if any(cv2.intersectConvexConvex(outline, line)[0] > 0 for line in read)
            ]
            yield from (Finding.of(one, "a weak cover") for one in plan.regions(found, frame, size))
