"""Weak covers: writing or a code that reads again after a contrast stretch."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from unsee.check import findings, stretch
from unsee.check.findings import Finding
from unsee.check.scope import Scope
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.detectors import ocr
from unsee.detectors.codes import decoder
from unsee.detectors.kind import Scene
from unsee.detectors.memory import Memory
from unsee.pipeline import plan

_LEAST_CHARACTERS, _SURE = 4, 0.9
_LEAST_CODE, _QUIET_ZONE = 16, 16  # pixels
_SHRINKING = 4  # brings a large code's bars so close that they form one patch
_CODE, _TEXT = (f"{what} that reads after a contrast stretch" for what in ("a code", "text"))
_UNDER = "a weak cover"


def _codes(patches: Iterable[stretch.Patch]) -> Iterator[Array]:
    for patch in (one for one in patches if min(one.stretched.shape) >= _LEAST_CODE):
        corner = np.array([patch.window[1].start, patch.window[0].start]) - _QUIET_ZONE
        ways = (np.where(patch.mask, one, 255) for one in (patch.stretched, ~patch.stretched))
        padded = (np.pad(one, _QUIET_ZONE, constant_values=255) for one in ways)
        for code in next(filter(None, map(decoder.decoded, padded)), []):
            x, y, width, height = cv2.boundingRect(decoder.corners(code))
            box = findings.rectangle(x, y, width + 3, height + 3)  # a barcode may be one row
            yield np.add(box, corner).astype(np.float32)


def _large_codes(rgb: Array) -> Iterator[Array]:
    if min(rgb.shape[:2]) >= _SHRINKING * _LEAST_CODE:
        share = 1 / _SHRINKING
        small = cv2.resize(rgb, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
        yield from (outline * _SHRINKING for outline in _codes(stretch.patches(small)))


def _lines(rgb: Array, scene: Scene) -> Iterator[Array]:
    for line in (line for page in scene.pages for row in page.rows for line in row.lines):
        # A texture reads as one or two characters, over and over.
        is_varied = len(set(filter(str.isalnum, line.text))) >= _LEAST_CHARACTERS
        along, down = line.box.length / 2, line.box.height / 5
        middle = line.box.part(-along, along, -down, down)
        if is_varied and line.confidence > _SURE and stretch.is_faint(rgb, middle):
            yield line.box.outline


def _touches(outline: Array, others: Iterable[Array]) -> bool:
    return any(cv2.intersectConvexConvex(outline, other)[0] > 0 for other in others)


def _outline(patch: stretch.Patch) -> Array:
    corner = patch.window[1].start, patch.window[0].start
    return np.array(findings.rectangle(*corner, *patch.mask.shape[::-1]), np.float32)


def find(rgb: Array, frame: int, scope: Scope) -> Iterator[Finding]:
    """What reads there is searched too, so that a key under a marker counts as a credential."""
    codes, lines, items = list(_large_codes(rgb)), list[Array](), list[tuple[str, Array]]()
    kinds = [kind for kind in scope.redactor.searches if kind.tracking.is_writing]
    for ceiling in stretch.CEILINGS:
        known = [*codes, *lines]
        patches = [p for p in stretch.patches(rgb, ceiling) if not _touches(_outline(p), known)]
        codes += _codes(patches)
        if patches and scope.can_read and (kinds or scope.wants(findings.WEAK_COVER)):
            sheet = Canvas(stretch.sheet(patches, rgb.shape[:2])[..., None], "grey")
            scene = scope.redactor.scene(sheet, Memory())
            lines += (read := ocr.unquoted(_lines(rgb, scene)))
            for kind in kinds if read else ():
                items += [item for item in plan.detected(kind, scene) if _touches(item[1], read)]
    if "codes" in scope.redactor.names:
        items += [("code", outline) for outline in codes]
    for place, found in (
        (_CODE, [(findings.WEAK_COVER, outline) for outline in codes]),
        (_TEXT, [(findings.WEAK_COVER, outline) for outline in lines]),
        (_UNDER, items),
    ):
        regions = plan.regions(plan.merged(found), frame, (rgb.shape[1], rgb.shape[0]))
        yield from (Finding.of(region, place) for region in regions)
