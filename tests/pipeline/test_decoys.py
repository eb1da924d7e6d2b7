"""Decoys must be distributed as the real regions are, and must not repeat those of training."""

from random import Random

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from unsee.core import boxes
from unsee.pipeline.decoys import ANYWHERE, Distribution
from unsee.training.region import distribution

SIZE = (48, 40)


def square(side, rng):
    start = rng.integers(np.subtract(SIZE, side) + 1)
    return [*start, *start + side]


def anywhere(rng):
    return boxes.of([square(10, rng)])


def one_or_two(rng):
    return boxes.merged(boxes.of(square(s, rng) for s in rng.integers(7, 15, rng.integers(1, 3))))


def in_a_corner(rng):
    return boxes.of([(36, 30, 46, 38)])


def near_the_bottom(rng):
    x, y = rng.integers(30), int(np.clip(rng.normal(26, 3), 0, 34))
    return boxes.of([(x, y, x + 18, y + 6)])


def with_a_marker_beside(rng):
    x, y = rng.integers(30), rng.integers(30)
    return boxes.of([(x, y, x + 10, y + 10), (x + 14, y + 2, x + 18, y + 6)])


def told_apart(one, other):
    def numbers(seen):
        seen = seen[np.lexsort([seen[:, 0], -boxes.spans(seen)])]
        two = np.vstack([seen, np.zeros((2, 4))])[:2]
        return [
            len(seen),
            *two.ravel(),
            *boxes.sides(two).ravel(),
            *two[1] - two[0],
            boxes.gaps(two).min(),
        ]

    rows, labels = np.array([numbers(s) for s in one + other]), np.repeat([0, 1], len(one))
    return (
        HistGradientBoostingClassifier(max_iter=40)
        .fit(rows[::2], labels[::2])
        .score(rows[1::2], labels[1::2])
    )


def fitted(source, count):
    rng = np.random.default_rng(0)
    seen = [source(rng) for _ in range(count)]
    return Distribution.loads(
        distribution.fitted(seen, np.tile(SIZE, (count, 1)), 0, rng).dumps()
    ), seen


@pytest.mark.parametrize(
    "source", [anywhere, one_or_two, in_a_corner, near_the_bottom, with_a_marker_beside]
)
@pytest.mark.slow
def test_decoys_cannot_be_told_from_fresh_real_regions(source):
    learned, rng, stream = fitted(source, 1000)[0], np.random.default_rng(1), Random(0)
    real = [source(rng) for _ in range(1500)]
    assert told_apart(real, [learned.drawn(SIZE, stream) for _ in real]) < 0.55
    assert told_apart(real, [boxes.of([square(rng.integers(8, 13), rng)]) for _ in real]) > 0.75


def test_decoys_do_not_favour_the_places_in_the_filter_file():
    (learned, seen), stream = fitted(anywhere, 100), Random(0)
    assert (learned.blurs[0].across, learned.blurs[0].down) == (ANYWHERE, ANYWHERE)
    known = {one.tobytes() for one in seen}
    assert np.mean([learned.drawn(SIZE, stream).tobytes() in known for _ in range(1000)]) < 0.12


def test_sizes_that_never_repeat_are_blurred():
    rng, stream, size = np.random.default_rng(0), Random(0), (900, 700)
    seen = [boxes.of([(0, 0, *np.exp(rng.normal((5, 4), 0.3)))]) for _ in range(80)]
    learned = distribution.fitted(seen, np.tile(size, (80, 1)), 0, rng)
    drawn = np.concatenate([boxes.sides(learned.drawn(size, stream)) for _ in range(500)])
    known = {tuple(boxes.sides(one)[0]) for one in seen}
    assert np.mean([tuple(sides) in known for sides in drawn]) < 0.1
    assert np.log(drawn).mean(0) == pytest.approx((5, 4), abs=0.12)
