"""What one fresh attacker made of the pictures, once what had been found was erased."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import fisher_exact
from sklearn.metrics import roc_auc_score

from unsee.core.arrays import Array
from unsee.training.region.dataset import Found

_LUCK = 0.01


@dataclass(frozen=True)
class Attack:
    """`private` and `public` are the highest evidence in each picture that it did not train on."""

    private: Array
    public: Array
    false_alarms: float
    """The share of public pictures whose evidence may count as sure."""
    located: Callable[[float], Found]
    """Boxes round the evidence that reaches a given height."""

    @property
    def sure(self) -> float:
        return float(np.quantile(self.public, 1 - self.false_alarms, method="higher"))

    @property
    def leak(self) -> float:
        """The share of private pictures with sure evidence, less that of public ones.

        It is zero if luck can explain it.
        """
        if self._is_at_chance:
            return 0
        return float(np.mean(self.private > self.sure) - np.mean(self.public > self.sure))

    @property
    def _is_at_chance(self) -> bool:
        """It looks at the tail, where a trace that is left in a few pictures shows."""
        hits, alarms = (int(np.sum(scores > self.sure)) for scores in (self.private, self.public))
        table = [[hits, len(self.private) - hits], [alarms, len(self.public) - alarms]]
        return bool(fisher_exact(np.array(table), alternative="greater").pvalue > _LUCK)

    @property
    def auc(self) -> float:
        labels = np.repeat([1, 0], [len(self.private), len(self.public)])
        return float(roc_auc_score(labels, np.concatenate([self.private, self.public])))


Attacker = Callable[[Found, str], Attack]
"""From what to erase, and the words that name the step."""
