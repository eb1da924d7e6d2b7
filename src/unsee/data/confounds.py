"""Whether the classes differ in how their files were made, which any attacker would use."""

from itertools import combinations

import numpy as np
from scipy.stats import ks_2samp

from unsee.core.arrays import Array


def _accuracy(measures: list[Array], labels: Array) -> float | None:
    """That of the best cut through one measure, if it is more than luck."""
    pairs = combinations(np.unique(labels), 2)
    tests = [
        ks_2samp(measure[labels == one], measure[labels == other], method="asymp")
        for one, other in pairs
        for measure in measures
    ]
    gaps = [float(test.statistic) for test in tests if test.pvalue < 0.01 / len(tests)]
    return (1 + max(gaps)) / 2 if gaps else None


def warnings(sizes: Array, formats: Array, labels: Array) -> list[str]:
    if np.bincount(labels, minlength=2).min() < 2:
        return []
    width, height = sizes.T
    cues: dict[str, list[Array]] = {
        "Size": [width, height, width / height],
        "Format": [(formats == format).astype(int) for format in np.unique(formats)],
    }
    return [
        f"{what} alone tells the classes apart, {accuracy:.0%} of the time. A network may learn"
        f" that and not the secret: give both classes the same {what.lower()}s."
        for what, measures in cues.items()
        if (accuracy := _accuracy(measures, labels))
    ]
