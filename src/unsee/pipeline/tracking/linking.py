"""Giving each thing in a clip a number that lasts from frame to frame.

A person may leave a number visible, so a number must never pass to another thing. In any doubt a
region gets a new one. While two things cross, their regions have both numbers. A number that was
lost returns only to a region nearby that looks just as its thing did.
"""

from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window
from unsee.pipeline.tracking.changes import Motion
from unsee.pipeline.tracking.search import Find

_TOUCHING, _CROSSING, _REPEATED = 0.02, 0.3, 0.55  # intersections over unions
_FOLLOWS, _RETURNS, _SURVIVES_CUT, _LEAD = 0.88, 0.91, 0.95, 0.08  # correlations
_MOST_UNSEEN, _LEAST_CROSSING, _MOST_CROSSING, _MOST_LOST = 8, 12, 50, 75  # frames
_REMEMBERED = 6  # lost things
_SIDE, _AROUND, _ZOOMS = 32, 56, (1, 0.9, 1.1)


def _patch(grey: Pyramid, outline: Array, sides: Array, side: int) -> Array:
    (x, y), (width, height) = polygons.centre(outline).tolist(), sides.tolist()
    return cv2.blur(grey.cut(Window(x, y, width, height, 0), side), (2, 2))


class _Look:
    """Of an outline's middle, since its margin shows the background."""

    def __init__(self, grey: Pyramid, outline: Array) -> None:
        self._sides = 0.6 * np.ptp(outline, axis=0) + 1
        self._patch = _patch(grey, outline, self._sides, _SIDE)
        # What a match loses by falling between pixels, which is much for a code or for print
        shifted = self._patch[1:, 1:], self._patch[:-1, :-1]
        self._loss = (1 - float(cv2.matchTemplate(*shifted, cv2.TM_CCOEFF_NORMED)[0, 0])) / 4

    def likeness(self, grey: Pyramid, outline: Array, enough: float = 1) -> float:
        """With what lies about the middle of this outline."""
        best = -1.0
        for zoom in _ZOOMS:
            around = _patch(grey, outline, self._sides * zoom * _AROUND / _SIDE, _AROUND)
            scores = cv2.matchTemplate(around, self._patch, cv2.TM_CCOEFF_NORMED)
            if (best := max(best, float(scores.max()) + self._loss)) >= enough:
                break
        return best


@dataclass(eq=False)
class _Chain:
    """One thing, or several that are crossing."""

    label: str
    outline: Array
    looks: dict[int, _Look]
    """By number: each thing as it was when nothing last touched it."""
    last: _Look
    """As it was in the last frame."""
    velocity: Array = field(default_factory=lambda: np.zeros(2, np.float32))
    unseen: int = 0
    crossed: int = 0
    age: int = 0

    def expected(self, motion: Motion) -> Array:
        step = motion.scroll if motion.scroll is not None and motion.scroll.any() else self.velocity
        return np.asarray(self.outline + step * (self.unseen + 1), np.float32)


@dataclass(frozen=True, eq=False)
class _Lost:
    number: int
    look: _Look
    chain: _Chain
    frame: int
    newest: int
    """The highest number at that time. What had a number then is another thing."""

    def is_near(self, chain: _Chain) -> bool:
        own, other = self.chain.outline, chain.outline
        distance = np.linalg.norm(polygons.centre(own) - polygons.centre(other))
        return chain.label == self.chain.label and distance < 2 * np.ptp(own, axis=0).max()


def _things(outlines: list[Array]) -> list[list[Array]]:
    """The tracker may cover one thing twice: where it was carried to, and where it was found."""
    things: list[list[Array]] = []
    for outline in sorted(outlines, key=cv2.contourArea):
        same = (own for own in things if polygons.overlap(own[0], outline) > _REPEATED)
        if (own := next(same, None)) is None:
            things.append(own := [])
        own.append(outline)
    return things


class Linker:
    def __init__(self, spared: Collection[int] = ()) -> None:
        self._spared, self._chains, self._newest, self._frame = set(spared), list[_Chain](), 0, 0
        self._lost = deque[_Lost](maxlen=_REMEMBERED)
        self.now: dict[int, Find] = {}
        """The last frame's tracks, by number. One that was only carried there has a score of 0."""

    def _new(self, label: str, outline: Array, grey: Pyramid) -> _Chain:
        look = _Look(grey, outline)
        chain = _Chain(label, outline, {self._newest + 1: look}, look)
        self._newest += not self._recognised(chain, grey)
        return chain

    def _lose(self, chain: _Chain) -> None:
        for number, look in chain.looks.items() if chain.age > 1 else ():
            self._lost.append(_Lost(number, look, chain, self._frame, self._newest))

    def _recognised(self, chain: _Chain, grey: Pyramid) -> bool:
        """Give it a lost number, if it clearly looks like that thing and like no other."""
        near = [one for one in self._lost if one.newest < min(chain.looks) and one.is_near(chain)]
        scores = [one.look.likeness(grey, chain.outline) for one in near]
        *_, second, best = [-1, -1, *sorted(scores)]
        if best < max(_RETURNS, second + _LEAD):
            return False
        self._lost.remove(lost := near[scores.index(best)])
        chain.looks, chain.crossed = {lost.number: lost.look}, 0
        chain.last, chain.age = _Look(grey, chain.outline), lost.chain.age
        return True

    def _continued(
        self, chain: _Chain, outlines: list[Array], grey: Pyramid, motion: Motion
    ) -> list[_Chain]:
        """A chain for each of the outlines that lie where this one was expected."""
        if len(chain.looks) > 1:
            chain.crossed += 1
            is_apart = all(polygons.overlap(*two) < _CROSSING for two in combinations(outlines, 2))
            is_alone = len(outlines) == 1
            is_clear = is_alone and chain.crossed > _LEAST_CROSSING
            is_clear = is_clear and any(
                look.likeness(grey, outlines[0]) > _SURVIVES_CUT for look in chain.looks.values()
            )
            is_over = (is_apart and not is_alone) or is_clear or chain.crossed > _MOST_CROSSING
            if is_over or motion.is_new_shot:
                self._lose(chain)
                return [self._new(chain.label, outline, grey) for outline in outlines]
            chain.outline, chain.unseen = polygons.hull(*outlines), 0
            return [chain] * len(outlines)
        least = _SURVIVES_CUT if motion.is_cut else _FOLLOWS
        own, *others = outlines
        made = [self._new(chain.label, outline, grey) for outline in others]
        if not motion.is_still and chain.last.likeness(grey, own, least) < least:
            if not motion.is_cut:
                self._lose(chain)
            return [self._new(chain.label, own, grey), *made]
        step = (polygons.centre(own) - polygons.centre(chain.outline)) / (chain.unseen + 1)
        chain.velocity, chain.age = (chain.velocity + step) / 2, chain.age + 1
        chain.outline, chain.last, chain.unseen = own, _Look(grey, own), 0
        return [chain, *made]

    def _joined(self, chains: list[_Chain], outlines: dict[_Chain, Array]) -> None:
        """Those that cross become one chain."""
        for first, second in combinations(list(chains), 2):
            are_both = first in chains and second in chains
            if are_both and polygons.overlap(outlines[first], outlines[second]) > _CROSSING:
                first.looks |= second.looks
                first.outline = outlines[first] = polygons.hull(outlines[first], outlines[second])
                first.velocity, first.unseen = 0 * first.velocity, 0
                first.age = max(first.age, second.age)
                chains.remove(second)

    def _linked(
        self, label: str, outlines: list[Array], grey: Pyramid, motion: Motion
    ) -> list[_Chain]:
        """A chain for each outline."""
        before = [chain for chain in self._chains if chain.label == label]
        expected = {chain: chain.expected(motion) for chain in before}
        self._chains = [chain for chain in self._chains if chain.label != label]
        self._joined(before, expected)

        def fit(chain: _Chain, outline: Array) -> float:
            if len(chain.looks) > 1:  # its outline holds them all
                return 0.5 * polygons.share_inside(outline, expected[chain])
            return polygons.overlap(outline, expected[chain])

        claimed: dict[_Chain, list[int]] = {}
        linked: dict[int, _Chain] = {}
        for index, outline in enumerate(outlines):
            fits = [fit(chain, outline) for chain in before]
            if max(fits, default=0) > _CROSSING:
                claimed.setdefault(before[np.argmax(fits)], []).append(index)
            else:
                linked[index] = self._new(label, outline, grey)
        for chain, own in claimed.items():
            own.sort(key=lambda index: -fit(chain, outlines[index]))
            made = self._continued(chain, [outlines[index] for index in own], grey, motion)
            linked |= zip(own, made, strict=True)
        for chain in before:
            if chain not in claimed and not motion.is_cut:
                chain.unseen += 1
                (self._chains.append if chain.unseen <= _MOST_UNSEEN else self._lose)(chain)
        self._chains += (chains := list(dict.fromkeys(linked.values())))
        for chain in [chain for chain, count in Counter(linked.values()).items() if count == 1]:
            others = (other.outline for other in chains if other is not chain)
            self._recognised(chain, grey)
            is_clear = all(polygons.overlap(chain.outline, other) < _TOUCHING for other in others)
            if is_clear and len(chain.looks) == 1:
                chain.looks = dict.fromkeys(chain.looks, chain.last)
        return [linked[index] for index in range(len(outlines))]

    def link(
        self, covers: list[tuple[str, Array]], finds: list[Find], grey: Pyramid, motion: Motion
    ) -> list[tuple[str, Array]]:
        """Number the next frame's covers, and give those that are not spared."""
        self.now, self._frame, kept = {}, self._frame + 1, []
        while self._lost and (motion.is_cut or self._lost[0].frame < self._frame - _MOST_LOST):
            self._lost.popleft()
        labels = [label for label, _ in covers] + [chain.label for chain in self._chains]
        for label in dict.fromkeys(labels):
            things = _things([outline for own, outline in covers if own == label])
            things.sort(key=lambda own: own[0].min(axis=0).tolist())
            chains = self._linked(label, [own[0] for own in things], grey, motion)
            for own, chain in zip(things, chains, strict=True):
                seen = (f for f in finds if f.label == label)
                scores = (f.score for f in seen if polygons.overlap(f.outline, own[0]) > _CROSSING)
                score = max(scores, default=0) if len(chain.looks) == 1 else 0
                for number in chain.looks:
                    earlier = [self.now[number].outline] if number in self.now else []
                    self.now[number] = Find(label, polygons.hull(*own, *earlier), score)
                if not self._spared.issuperset(chain.looks):
                    kept += [(label, outline) for outline in own]
        return kept
