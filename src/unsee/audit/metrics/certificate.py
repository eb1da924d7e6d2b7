"""An upper bound on the total variation between classes of codes, under standard normal noise.

The mixtures of unit Gaussians at the codes of two samples are at least as far apart, on average,
as the classes' true distributions. McDiarmid's inequality allows for the choice of the samples, and
Hoeffding's for the draws that measure the distance. The codes must be independent, and their
pictures must have played no part in making the channel.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from unsee.audit.metrics.bounds import ALPHA, pairs
from unsee.core.arrays import Array

DRAWS = 100_000
_AT_ONCE = 1000


def plug_in(one: Array, other: Array, draws: int, rng: Generator) -> float:
    """The mean of |q₁ - q₀| / (q₁ + q₀), over draws from the two mixtures in equal parts."""
    total = 0.0
    for start in range(0, draws, _AT_ONCE):
        count = min(_AT_ONCE, draws - start)
        is_first = rng.random((count, 1)) < 0.5
        points = np.where(is_first, rng.choice(one, count), rng.choice(other, count))
        points = points + rng.standard_normal(points.shape)
        first, second = (
            logsumexp(cdist(points, codes, "sqeuclidean") / -2, axis=1) - math.log(len(codes))
            for codes in (one, other)
        )
        total += np.tanh(np.abs(first - second) / 2).sum()
    return float(total / draws)


def allowances(counts: Sequence[int], draws: int = DRAWS, alpha: float = ALPHA) -> Array:
    """What is added to the plug-in of each pair of classes. The pairs share α."""
    each = pairs(len(counts))
    level = math.log(2 * len(each) / alpha) / 2
    samples = np.array([1 / counts[one] + 1 / counts[other] for one, other in each])
    return np.asarray(np.sqrt(level * samples) + math.sqrt(level / draws))


def bound(
    classes: Sequence[Array], rng: Generator, draws: int = DRAWS, alpha: float = ALPHA
) -> float:
    """For every pair of the classes at once, with a confidence of 1 - α. Each is N×K codes."""
    found = [
        plug_in(classes[one], classes[other], draws, rng) for one, other in pairs(len(classes))
    ]
    return min(float((found + allowances(list(map(len, classes)), draws, alpha)).max()), 1)
