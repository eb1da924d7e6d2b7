"""Giving each thing in a clip a number that lasts from frame to frame.

A person may leave a number visible, so a number must never pass to another thing. In any doubt a
region gets a new one. While two things cross, their regions have both numbers.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations, count

import cv2
import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window
from unsee.pipeline.tracking.changes import Motion
from unsee.pipeline.tracking.search import Find

_TOUCHING, _CROSSING, _REPEATED = 0.02, 0.3, 0.55  # intersections over unions
_FOLLOWS, _RETURNS, _SURVIVES_CUT, _LEAD = 0.75, 0.6, 0.92, 0.1  # correlations
_MOST_UNSEEN, _LEAST_CROSSING, _MOST_CROSSING = 8, 12, 50  # frames
_SIDE, _ZOOMS = 24, (1, 0.87, 1.15)


def _patch(grey: Pyramid, outline: Array, share: float, side: int) -> Array:
    low, high = outline.min(axis=0), outline.max(axis=0)
    (x, y), (width, height) = ((low + high) / 2).tolist(), (share * (high - low) + 1).tolist()
    return grey.cut(Window(x, y, width, height, 0), side)


def _look(grey: Pyramid, outline: Array) -> Array:
    """Of its middle, since its margin shows the background."""
    return _patch(grey, outline, 0.6, _SIDE)


def _likeness(look: Array, grey: Pyramid, outline: Array, enough: float = 1) -> float:
    best = -1.0
    for zoom in _ZOOMS:
        around = _patch(grey, outline, 1.1 * zoom, round(_SIDE * 1.1 / 0.6))
        best = max(best, float(cv2.matchTemplate(around, look, cv2.TM_CCOEFF_NORMED).max()))
        if best >= enough:
            break
    return best


@dataclass(eq=False)
class _Chain:
    """One thing, or several that are crossing."""

    label: str
    outline: Array
    looks: dict[int, Array]
    """By number: each thing as it was when nothing last touched it."""
    last: Array
    """As it was in the last frame."""
    velocity: Array = field(default_factory=lambda: np.zeros(2, np.float32))
    unseen: int = 0
    crossed: int = 0

    def expected(self, motion: Motion) -> Array:
        step = motion.scroll if motion.scroll is not None and motion.scroll.any() else self.velocity
        return np.asarray(self.outline + step * (self.unseen + 1), np.float32)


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
        self._spared, self._numbers, self._chains = set(spared), count(1), list[_Chain]()
        self.now: dict[int, Find] = {}
        """The last frame's tracks, by number. One that was only carried there has a score of 0."""

    def _new(self, label: str, outline: Array, grey: Pyramid) -> _Chain:
        look = _look(grey, outline)
        return _Chain(label, outline, {next(self._numbers): look}, look)

    def _parted(self, chain: _Chain, outlines: list[Array], grey: Pyramid) -> Iterator[_Chain]:
        """Each gets a number back only if it clearly looks like that thing, and no other does."""
        numbers = list(chain.looks)
        scores = np.array([[_likeness(chain.looks[n], grey, o) for n in numbers] for o in outlines])
        for row, outline in enumerate(outlines):
            best = int(scores[row].argmax())
            rivals = [*np.delete(scores[row], best), *np.delete(scores[:, best], row)]
            if scores[row, best] > max(_RETURNS, max(rivals) + _LEAD):
                looks = {numbers[best]: chain.looks[numbers[best]]}
                yield _Chain(chain.label, outline, looks, _look(grey, outline))
            else:
                yield self._new(chain.label, outline, grey)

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
                _likeness(look, grey, outlines[0]) > _SURVIVES_CUT for look in chain.looks.values()
            )
            if (is_apart and not is_alone) or is_clear or chain.crossed > _MOST_CROSSING:
                return list(self._parted(chain, outlines, grey))
            chain.outline, chain.unseen = polygons.hull(*outlines), 0
            return [chain] * len(outlines)
        least = _SURVIVES_CUT if motion.is_cut else _FOLLOWS
        own, *others = outlines
        made = [self._new(chain.label, outline, grey) for outline in others]
        if not motion.is_still and _likeness(chain.last, grey, own, least) < least:
            return [self._new(chain.label, own, grey), *made]
        step = (polygons.centre(own) - polygons.centre(chain.outline)) / (chain.unseen + 1)
        chain.velocity = (chain.velocity + step) / 2
        chain.outline, chain.last, chain.unseen = own, _look(grey, own), 0
        return [chain, *made]

    def _joined(self, chains: list[_Chain], outlines: dict[_Chain, Array]) -> None:
        """Those that cross become one chain."""
        for first, second in combinations(list(chains), 2):
            are_both = first in chains and second in chains
            if are_both and polygons.overlap(outlines[first], outlines[second]) > _CROSSING:
                first.looks |= second.looks
                first.outline = outlines[first] = polygons.hull(outlines[first], outlines[second])
                first.velocity, first.unseen = 0 * first.velocity, 0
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
            if chain not in claimed and chain.unseen < _MOST_UNSEEN and not motion.is_cut:
                chain.unseen += 1
                self._chains.append(chain)
        self._chains += (chains := list(dict.fromkeys(linked.values())))
        for chain in (chain for chain in chains if len(chain.looks) == 1):
            others = (other.outline for other in chains if other is not chain)
            if all(polygons.overlap(chain.outline, other) < _TOUCHING for other in others):
                chain.looks = dict.fromkeys(chain.looks, chain.last)
        return [linked[index] for index in range(len(outlines))]

    def link(
        self, covers: list[tuple[str, Array]], finds: list[Find], grey: Pyramid, motion: Motion
    ) -> list[tuple[str, Array]]:
        """Number the next frame's covers, and give those that are not spared."""
        self.now, kept = {}, []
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
