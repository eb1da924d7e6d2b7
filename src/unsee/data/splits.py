"""Dividing pictures between the sides, a whole group at a time."""

import numpy as np

from unsee.core.arrays import Array


def held_out(groups: Array, labels: Array, share: float) -> Array:
    """A mask of about that share of the groups of each kind, by the classes that they hold.

    Groups are numbered by a hash of their content, so the first ones are a fair sample.
    """
    numbers, member = np.unique(groups, return_inverse=True)
    kinds = np.zeros(len(numbers), int)
    np.bitwise_or.at(kinds, member, 1 << labels)
    chosen = np.zeros(len(numbers), bool)
    for kind in np.unique(kinds):
        [places] = np.nonzero(kinds == kind)
        chosen[places[: round(len(places) * share)]] = True
    return chosen[member]


def straddling(groups: Array, sides: Array) -> Array:
    """A mask of the pictures whose group also has one on a later side."""
    latest = np.zeros(groups.max() + 1, sides.dtype)
    np.maximum.at(latest, groups, sides)
    behind: Array = sides < latest[groups]
    return behind


def one_each(places: Array, groups: Array, labels: Array) -> Array:
    """Of these places, the first of each class in each group. Those are independent."""
    _, first = np.unique(groups[places] * (labels.max() + 1) + labels[places], return_index=True)
    return places[np.sort(first)]
