"""Carrying one region through the frames, forward or backward."""

import cv2
import numpy as np

from unsee.arrays import Array
from unsee.filters import polygons
from unsee.filters.codes.pyramid import Pyramid
from unsee.filters.kinds import BAR, FILLS
from unsee.filters.stream.changes import Motion
from unsee.filters.stream.templates import Match, Template

_SAME, _ALIKE, _FAINT = 0.85, 0.62, 0.35  # scores of a match
_MOST_BLIND = 4  # frames in a row that a moving region is carried without a match
_REACH = 40  # pixels that a region may stray from where it is expected, and half its own side


class Track:
    def __init__(self, label: str, outline: Array, frame: Pyramid) -> None:
        self.label, self.is_writing = label, FILLS.get(label) == BAR
        self._size = np.array(frame.level(0).shape[::-1])
        self.outline = self._exact = outline if self.is_writing else self._past_edges(outline)
        self.cover = self.outline
        """What to fill in this frame. It is larger than the outline when the place is unsure."""
        self.velocity: Array | None = None
        self.hits, self._blind = 0, 0
        self.confirm(frame)

    def _past_edges(self, outline: Array) -> Array:
        """A thing that the frame's edge cuts goes on beyond it, and may come in."""
        outward = (outline > self._size - 2.5).astype(int) - (outline < 1.5)
        return polygons.hull(outline, outline + outward * np.ptp(outline, axis=0).max())

    def _template(self, frame: Pyramid) -> Template:
        return Template(frame, self._exact, 0.15 if self.is_writing else 0.08)

    def confirm(self, frame: Pyramid) -> None:
        """A finder has seen it here."""
        self._anchor = self._recent = self._template(frame)
        self.hits, self.age, self._blind, self.is_sure = self.hits + 1, 0, 0, True

    @property
    def is_in_view(self) -> bool:
        return bool(
            (self.cover.max(axis=0) > 1).all() and (self.cover.min(axis=0) < self._size - 1).all()
        )

    def _best(self, template: Template, frame: Pyramid, shifts: list[Array]) -> Match | None:
        """Close to each guess first, and then far round the likeliest."""
        side = float(np.ptp(np.clip(self._exact, 0, self._size), axis=0).min())
        tries = [(shift, 6.0) for shift in shifts]
        if template is self._recent:
            tries.append((shifts[0], _REACH + side / 2))
        best = None
        for shift, reach in tries:
            match = template.sought(frame, self._exact + shift, reach)
            if match and (best is None or match.score > best.score + 0.02):
                best = match
            if best and best.score > (0.95 if self.is_writing else _SAME):
                break
        return best

    def step(self, frame: Pyramid, motion: Motion, direction: int = 1) -> bool:
        """Move into the next frame, or with -1 the one before. False once it is lost."""
        if motion.is_still and self._blind == 0:
            return True
        centre, still = np.clip(self._exact, 0, self._size).mean(axis=0), np.zeros(2)
        guesses = [direction * guess for guess in motion.guesses(centre)]
        own = [] if self.velocity is None else [self.velocity]
        shifts = (
            [*guesses[:1], *own, *guesses[1:], still]
            if self.is_writing
            else [*own, *guesses, still]
        )
        match = self._best(self._anchor, frame, shifts)
        if (match is None or match.score < _SAME) and self._recent is not self._anchor:
            match = self._best(self._recent, frame, shifts)
            again = self._anchor.sought(frame, match.outline, 2) if match else None
            match = again if again and again.score >= _SAME else match
            self.is_sure = match is not None and match is again
        else:
            self.is_sure = match is not None and match.score >= _SAME
        self.age += 1
        expected = (self._exact + shifts[0]).astype(np.float32)
        is_leaving = (expected < 0).any() or (expected > self._size).any()
        if match and match.score >= (_SAME if motion.is_cut else _ALIKE):
            self._moved(match.outline, frame)
            is_slipping = is_leaving and not self.is_sure and bool(own)
            self.cover = polygons.hull(self.outline, expected) if is_slipping else self.outline
            self.cover = self.cover if self.is_sure else self._loosened(self.cover, 0.05)
            return self.is_in_view
        self._blind += 1
        is_moving = np.abs(shifts[0]).max() > 0.5
        patience = _MOST_BLIND * (3 if is_leaving and is_moving else 1)
        is_faint = match is not None and match.score >= _FAINT
        if (
            (motion.is_cut and not is_faint)
            or self._blind > patience
            or not (own or is_faint or is_leaving)
        ):
            return False
        self.outline = self._exact = expected
        near = [match.outline] if match and is_faint and not self.is_writing else []
        self.cover = self._loosened(polygons.hull(expected, *near), 0.08 * min(self._blind, 3))
        return self.is_in_view

    def _moved(self, outline: Array, frame: Pyramid) -> None:
        shift = (outline[0] - self._exact[0]).astype(float)
        self.velocity = shift if self._blind == 0 or self.velocity is None else self.velocity
        self._exact, self._blind = outline, 0
        if np.abs(outline[0] - self.outline[0]).max() > 1:  # less, and the fill would shiver
            self.outline = self.outline + np.rint(outline[0] - self.outline[0])
        self._recent = self._template(frame)

    def _loosened(self, outline: Array, share: float) -> Array:
        reach = share * min(cv2.minAreaRect(self.outline)[1])
        steps = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * reach
        return polygons.hull((outline[:, None] + steps).reshape(-1, 2))
