"""Confidence limits. They hold for an attacker and threshold that were fixed before the test."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.stats import beta

from unsee.core.arrays import Array

ALPHA = 0.05


def rate_limits(hits: int, count: int, alpha: float = ALPHA) -> tuple[float, float]:
    """Clopper and Pearson's. Each of the two fails with a probability of at most α/2."""
    low = beta.ppf(alpha / 2, hits, count - hits + 1) if hits else 0
    high = beta.ppf(1 - alpha / 2, hits + 1, count - hits) if hits < count else 1
    return float(low), float(high)


def pairs(classes: int) -> list[tuple[int, int]]:
    """Attackers give a score for each. A higher one speaks for its second class."""
    return list(combinations(range(classes), 2))


def between(values: Array, labels: Array) -> Iterator[tuple[Array, Array]]:
    """From N×pairs values: those of each pair's own pictures, and which are of its second class."""
    for column, pair in zip(values.T, pairs(labels.max() + 1), strict=True):
        is_member = np.isin(labels, pair)
        yield column[is_member], labels[is_member] == pair[1]


@dataclass(frozen=True)
class Tally:
    true_positives: int
    positives: int
    false_positives: int
    negatives: int

    @classmethod
    def of(cls, guesses: Array, labels: Array) -> "Tally":
        ones, zeros = guesses[labels == 1], guesses[labels == 0]
        return cls(int(np.sum(ones)), len(ones), int(np.sum(zeros)), len(zeros))

    @property
    def accuracy(self) -> float:
        """Balanced: the mean of the two classes' accuracies."""
        gap = self.true_positives / self.positives - self.false_positives / self.negatives
        return (1 + gap) / 2

    def limits(self, alpha: float = ALPHA) -> tuple[float, float]:
        """On the balanced accuracy. Each of the two fails with a probability of at most α."""
        low, high = rate_limits(self.true_positives, self.positives, alpha)
        false_low, false_high = rate_limits(self.false_positives, self.negatives, alpha)
        return (1 + low - false_high) / 2, (1 + high - false_low) / 2


def tv_lower_bound(tallies: list[Tally], alpha: float = ALPHA) -> float:
    """No attacker's balanced accuracy is above (1 + TV) / 2. They share α between them."""
    return max(0.0, *(2 * tally.limits(alpha / len(tallies))[0] - 1 for tally in tallies))
