"""A 360° picture's right edge goes on at its left, and half a face is hard to find."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.detectors.kind import Found, Scene, Scored

if TYPE_CHECKING:
    from unsee.detectors.focus import Focus

_LEAST_WIDTH = 500


class Finder(Protocol):
    def __call__(self, rgb: Array, threshold: float | None, focus: "Focus | None") -> list[Scored]:
        """Outlines in an H×W×3 uint8 picture."""


def _on_seam(find: Finder, rgb: Array, threshold: float | None, reach: int) -> Iterator[Scored]:
    height, width = rgb.shape[:2]
    for outline, score in find(np.hstack([rgb[:, -reach:], rgb[:, :reach]]), threshold, None):
        if outline[:, 0].min() < reach - 2 and reach + 2 < outline[:, 0].max():
            for shift in (-reach, width - reach):
                moved = polygons.hull(outline + np.array([shift, 0]))
                yield Scored(polygons.clipped(moved, (width, height)), score)


def searched(
    find: Finder, rgb: Array, threshold: float | None, focus: "Focus | None"
) -> list[Scored]:
    """With what lies across the seam, in any picture that is wide enough to be a panorama."""
    found, (height, width) = find(rgb, threshold, focus), rgb.shape[:2]
    reach = width // 8
    has_changed = not focus or (np.abs(focus.windows[:, ::2] - width / 2) > 3 * reach).any()
    if width >= max(2 * height - 2, _LEAST_WIDTH) and has_changed:
        found += _on_seam(find, rgb, threshold, reach)
    return found


def detect(scene: Scene, label: str, find: Finder) -> Found:
    for rgb in scene.views:
        yield from scene.scored(label, searched(find, rgb, scene.threshold, scene.focus))
