"""Giving each thing in a clip a number that lasts from frame to frame.

A person may leave a number visible, so a number must never pass to another thing. In any doubt a
region gets a new one, and so do two things together while they cross. A number that was lost
returns only to a region nearby that looks just as its thing did.
"""

from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid
from unsee.pipeline.tracking import looks
from unsee.pipeline.tracking.changes import Motion
from unsee.pipeline.tracking.looks import Look
from unsee.pipeline.tracking.search import Find

_TOUCHING, _CROSSING, _REPEATED = 0.02, 0.3, 0.55  # intersections over unions
_FOLLOWS, _RETURNS, _SURVIVES_CUT, _LEAD = 0.88, 0.91, 0.95, 0.08  # likenesses
_MOST_UNSEEN, _MOST_LOST = 8, 75  # frames
_REMEMBERED = 6  # lost things


@dataclass(eq=False)
class _Chain:
    """One thing, or several that are crossing."""

    number: int
    label: str
    outline: Array
    last: Look
    clear: Look
    """As it was when nothing last touched it."""
    is_crossing: bool = False
    velocity: Array = field(default_factory=lambda: np.zeros(2, np.float32))
    unseen: int = 0
    age: int = 0

    def expected(self, motion: Motion) -> Array:
        step = motion.scroll if motion.scroll is not None and motion.scroll.any() else self.velocity
        return np.asarray(self.outline + step * (self.unseen + 1), np.float32)


@dataclass(frozen=True, eq=False)
class _Lost:
    chain: _Chain
    frame: int
    newest: int
    """The highest number at that time. What had a number then is another thing."""

    def may_be(self, chain: _Chain) -> bool:
        own, other = self.chain.outline, chain.outline
        distance = np.linalg.norm(polygons.centre(own) - polygons.centre(other))
        is_near = distance < 2 * np.ptp(own, axis=0).max()
        return chain.label == self.chain.label and chain.number > self.newest and bool(is_near)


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
    def __init__(self, writing: Collection[str], spared: Collection[int] = ()) -> None:
        """`writing` has the labels that stand for text."""
        self._writing, self._spared = writing, spared
        self._chains, self._lost = list[_Chain](), deque[_Lost](maxlen=_REMEMBERED)
        self._newest = self._frame = 0
        self._grey, self._motion = Pyramid(np.zeros((0, 0), np.uint8)), Motion()
        self.now: dict[int, Find] = {}
        """The last frame's tracks, by number. One that was only carried there has a score of 0."""

    def _look(self, label: str, outline: Array) -> Look:
        return (looks.Writing if label in self._writing else looks.Thing)(self._grey, outline)

    def _new(self, label: str, outline: Array, *, is_crossing: bool = False) -> _Chain:
        look = self._look(label, outline)
        chain = _Chain(self._newest + 1, label, outline, look, look, is_crossing)
        self._newest += is_crossing or not self._recognised(chain)
        return chain

    def _lose(self, chain: _Chain) -> None:
        if chain.age > 1 and not (chain.is_crossing or self._motion.is_cut):
            self._lost.append(_Lost(chain, self._frame, self._newest))

    def _recognised(self, chain: _Chain) -> bool:
        """Give it a lost number, if it clearly looks like that thing and like no other."""
        near = [one for one in self._lost if one.may_be(chain)]
        scores = [one.chain.clear.likeness(self._grey, chain.outline) for one in near]
        *_, second, best = [-1, -1, *sorted(scores)]
        if best < max(_RETURNS, second + _LEAD):
            return False
        self._lost.remove(lost := near[scores.index(best)])
        chain.number, chain.clear, chain.age = lost.chain.number, lost.chain.clear, lost.chain.age
        chain.is_crossing = False
        return True

    def _continued(self, chain: _Chain, outlines: list[Array]) -> list[_Chain]:
        """A chain for each of the outlines that lie where this one was expected, the best first."""
        is_apart = all(polygons.overlap(*two) < _CROSSING for two in combinations(outlines, 2))
        if chain.is_crossing and is_apart and len(outlines) > 1:
            return [self._new(chain.label, outline) for outline in outlines]
        count = len(outlines) if chain.is_crossing else 1
        own, least = (
            polygons.hull(*outlines[:count]),
            _SURVIVES_CUT if self._motion.is_cut else _FOLLOWS,
        )
        if chain.last.likeness(self._grey, own, least) < least:
            self._lose(chain)
            chain = self._new(chain.label, own, is_crossing=count > 1)
        else:
            step = (polygons.centre(own) - polygons.centre(chain.outline)) / (chain.unseen + 1)
            chain.velocity, chain.age = (chain.velocity + step) / 2, chain.age + 1
            chain.outline, chain.last, chain.unseen = own, self._look(chain.label, own), 0
        return [chain] * count + [self._new(chain.label, other) for other in outlines[count:]]

    def _expected(self, label: str) -> dict[_Chain, Array]:
        """Where each chain should be now. Those that cross give way to one new chain."""
        places = {one: one.expected(self._motion) for one in self._chains if one.label == label}
        for pair in combinations(list(places), 2):
            own = [places[chain] for chain in pair if chain in places]
            if len(own) == 2 and polygons.overlap(*own) > _CROSSING:
                for chain in pair:
                    self._lose(chain)
                    del places[chain]
                both = polygons.hull(*own)
                places[self._new(label, both, is_crossing=True)] = both
        return places

    def _linked(self, label: str, outlines: list[Array]) -> list[_Chain]:
        """A chain for each outline."""
        places = self._expected(label)
        self._chains = [chain for chain in self._chains if chain.label != label]

        def fit(chain: _Chain, outline: Array) -> float:
            if chain.is_crossing:  # its outline holds them all
                return 0.5 * polygons.share_inside(outline, places[chain])
            return polygons.overlap(outline, places[chain])

        claimed: dict[_Chain, list[int]] = {}
        linked: dict[int, _Chain] = {}
        for index, outline in enumerate(outlines):
            fits = [fit(chain, outline) for chain in places]
            if max(fits, default=0) > _CROSSING:
                claimed.setdefault(list(places)[np.argmax(fits)], []).append(index)
            else:
                linked[index] = self._new(label, outline)
        for chain, own in claimed.items():
            own.sort(key=lambda index: -fit(chain, outlines[index]))
            linked |= zip(own, self._continued(chain, [outlines[n] for n in own]), strict=True)
        for chain in places:
            if chain not in claimed and not self._motion.is_cut:
                chain.unseen += 1
                (self._chains.append if chain.unseen <= _MOST_UNSEEN else self._lose)(chain)
        self._chains += (counts := Counter(linked.values()))
        for chain in [chain for chain, count in counts.items() if count == 1]:
            self._recognised(chain)
            others = (other.outline for other in counts if other is not chain)
            if all(polygons.overlap(chain.outline, other) < _TOUCHING for other in others):
                chain.clear = chain.last
        return [linked[index] for index in range(len(outlines))]

    def link(
        self, covers: list[tuple[str, Array]], finds: list[Find], grey: Pyramid, motion: Motion
    ) -> list[tuple[str, Array]]:
        """Number the next frame's covers, and give those that are not spared."""
        self._grey, self._motion, self._frame = grey, motion, self._frame + 1
        self.now, kept = {}, []
        while self._lost and (motion.is_cut or self._lost[0].frame < self._frame - _MOST_LOST):
            self._lost.popleft()
        labels = [label for label, _ in covers] + [chain.label for chain in self._chains]
        for label in dict.fromkeys(labels):
            things = _things([outline for own, outline in covers if own == label])
            things.sort(key=lambda own: own[0].min(axis=0).tolist())
            for own, chain in zip(
                things, self._linked(label, [one[0] for one in things]), strict=True
            ):
                seen = (f for f in finds if f.label == label)
                scores = [f.score for f in seen if polygons.overlap(f.outline, own[0]) > _CROSSING]
                _, outline, score = self.now.get(chain.number, Find(label, own[0], 0))
                self.now[chain.number] = Find(
                    label, polygons.hull(outline, *own), max([score, *scores])
                )
                if chain.number not in self._spared:
                    kept += [(label, outline) for outline in own]
        return kept
