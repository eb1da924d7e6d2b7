"""Which parts of a frame show something that no search has seen.

Each frame is predicted from the last, as it stood and as it moved. What neither explains is a
debt, which moves with the picture and adds up until that place is searched.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters.codes.pyramid import Pyramid

CELL = 16
_FLOW_SIDE = 330  # the longest side on which motion is measured
_NOISE, _DUE = 4, 6.0  # levels: what a pixel may differ by, and a cell's mean debt that is searched
_NOISE_OF_WRITING, _DUE_OF_WRITING = 30, 0.5
_KEPT = 0.8  # of a debt, each frame: small errors of the motion must not add up for ever
_GROWTH, _NOISE_OF_CONTRAST = 1.5, 4
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Motion:
    """From the last frame to this one."""

    is_still: bool = False
    is_cut: bool = False
    scroll: Array | None = None
    """The shift of most of the picture, where that was measured."""
    flow: Array | None = None
    """For each cell of this frame, the way that it came."""

    def guesses(self, point: Array) -> list[Array]:
        """How something at this place may have moved, the likeliest first."""
        guesses = [] if self.scroll is None else [self.scroll]
        if self.flow is not None:
            x, y = np.clip(point // CELL, 0, np.subtract(self.flow.shape[1::-1], 1)).astype(int)
            guesses.append(self.flow[y, x].astype(float))
        return guesses


def _by_cell(values: Array, cell: int) -> Array:
    """Means."""
    below, beside = (-side % cell for side in values.shape)
    sums = cv2.integral(cv2.copyMakeBorder(values, 0, below, 0, beside, cv2.BORDER_REFLECT))
    return np.asarray(np.diff(np.diff(sums[::cell, ::cell], axis=0), axis=1) / cell**2, np.float32)


class Changes:
    def __init__(self, *, for_writing: bool) -> None:
        """One changed letter matters, so writing is compared at full size and with no slack."""
        self._for_writing = for_writing
        self._last: Pyramid | None = None
        self._cells: Array = np.zeros((0, 0, 4), np.float32)
        """Each one's debt, its contrast when it was searched, and how far it is from its place."""
        self._contrast = self._cells[..., 1]
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._grid = np.zeros((0, 0, 2), np.float32)

    @property
    def due(self) -> Array:
        """For each cell, whether to search it. What is faint or comes slowly runs up no debt."""
        debt, seen = cv2.split(self._cells)[:2]
        has_grown = self._contrast > _GROWTH * cv2.dilate(seen, _SQUARE) + _NOISE_OF_CONTRAST
        return np.asarray(has_grown | (debt > (_DUE_OF_WRITING if self._for_writing else _DUE)))

    def pay(self, box: Array) -> None:
        left, top = -(-box[:2] // CELL)
        right, bottom = -(-box[2:] // CELL)
        self._cells[top:bottom, left:right, 0] = 0
        self._cells[top:bottom, left:right, 1] = self._contrast[top:bottom, left:right]

    def _unexplained(self, now: Array, expected: Array, spread: Array) -> Array:
        if self._for_writing:
            excess = cv2.subtract(cv2.absdiff(now, expected), _NOISE_OF_WRITING)  # type: ignore[call-overload]
            return _by_cell(excess, CELL)
        # Half a pixel of slack, for motion that was measured roughly
        excess = cv2.addWeighted(cv2.absdiff(now, expected), 1, spread, -0.25, -_NOISE)
        return _by_cell(excess, CELL // 2)

    def _move(self, flow: Array) -> None:
        """By whole cells, so that nothing is smeared."""
        way = flow / CELL + cv2.blur(self._cells[..., 2:], (3, 3))
        steps, (rows, columns) = np.rint(way), np.indices(flow.shape[:2], np.float32)
        came = columns - steps[..., 0], rows - steps[..., 1]
        self._cells = cv2.remap(self._cells, *came, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
        self._cells[..., 2:] = way - steps

    def _scrolled(self, last: Pyramid, now: Pyramid) -> tuple[Array, Array]:
        """The shift of whatever moved, in whole pixels, and the last frame so shifted."""
        before, after = last.level(0), now.level(0)
        moved = cv2.dilate((cv2.absdiff(before, after) > _NOISE_OF_WRITING).view(np.uint8), _SQUARE)
        parts = [cv2.Laplacian(grey, cv2.CV_32F) * moved for grey in (before, after)]
        shift = np.rint(cv2.phaseCorrelate(*parts)[0])
        matrix = np.column_stack([np.eye(2), shift])
        return shift, cv2.warpAffine(before, matrix, before.shape[::-1], flags=cv2.INTER_NEAREST)

    def _flowed(self, last: Pyramid, now: Pyramid, level: int) -> tuple[Array, Array]:
        """Each cell's way here, and the last frame so moved, at this level."""
        small = level
        while max(now.level(small).shape) > _FLOW_SIDE:
            small += 1
        back = self._flow.calc(now.level(small), last.level(small), None)  # type: ignore[call-overload]
        height, width = now.level(level).shape
        if self._grid.shape[:2] != (height, width):
            self._grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype("f")
        places = cv2.scaleAdd(cv2.resize(back, (width, height)), 2 ** (small - level), self._grid)
        moved = cv2.remap(
            last.level(level), places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return cv2.resize(back, self._cells.shape[1::-1]) * -(2**small), moved

    def see(self, now: Pyramid) -> Motion:
        last, spread = self._last, cv2.morphologyEx(now.level(1), cv2.MORPH_GRADIENT, _SQUARE)
        self._contrast = _by_cell(spread, CELL // 2)
        if last is None:
            self._last, self._cells = now, np.zeros((*self._contrast.shape, 4), np.float32)
            return Motion(is_cut=True)
        level, limit = (0, _DUE_OF_WRITING) if self._for_writing else (1, _DUE)
        seen, scroll, flow = now.level(level), None, None
        news = self._unexplained(seen, last.level(level), spread)
        if news.max() < limit / 10:  # the last frame stays, so that a slow change adds up
            return Motion(is_still=True)
        self._last, changed = now, (news > limit).mean()
        if self._for_writing:
            scroll, moved = self._scrolled(last, now)
            rest = np.minimum(news, self._unexplained(seen, moved, spread))
            scroll, news = (scroll, rest) if rest.sum() < 0.8 * news.sum() else (0 * scroll, news)
            if scroll.any():  # the contrast that was searched has moved too
                old = cv2.morphologyEx(Pyramid(moved).level(1), cv2.MORPH_GRADIENT, _SQUARE)
                self._cells[..., 1] = np.maximum(self._cells[..., 1], _by_cell(old, CELL // 2))
        if min(seen.shape) >= 64 and max(seen.shape) <= 4 * min(seen.shape):
            flow, moved = self._flowed(last, now, level)
            if not self._for_writing or (news > limit).mean() > 0.2:  # flow can bend letters
                news = np.minimum(news, self._unexplained(seen, moved, spread))
                self._move(flow)
        self._cells[..., 0] = self._cells[..., 0] * _KEPT + news
        is_cut = bool((news > limit).mean() > max(0.3, 0.6 * changed))
        return Motion(False, is_cut, scroll, flow)
