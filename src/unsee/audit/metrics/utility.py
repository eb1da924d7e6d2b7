"""What the filter costs: distortion, and accuracy at a useful task."""

import math
from dataclasses import replace

import numpy as np
from torch import nn

from unsee.audit.evidence import Evidence
from unsee.audit.reporting.findings import Task, Utility
from unsee.audit.sample import Sample
from unsee.data.store import Store
from unsee.nn import architectures, classifiers
from unsee.nn.budget import Budget

_LENGTH = 1.5
PLANNED = 2 * _LENGTH


def classifier(sample: Sample, pictures: Store, what: str, budget: Budget) -> nn.Module:
    """For the useful task. `what` names the pictures."""
    # A picture's stamped copy adds nothing new about the task, so they need not come together.
    split = replace(sample.split, labels=sample.useful, groups=np.arange(len(sample.useful)))
    effort = budget.effort(f"Learning the useful task from the {what}", _LENGTH)
    return classifiers.trained(architectures.resnet, pictures, split, effort, is_augmented=True)


def task(column: str, sample: Sample, evidence: Evidence, clean: nn.Module, budget: Budget) -> Task:
    """`clean` is the classifier of the originals."""
    originals, outputs = evidence.originals.pictures, evidence.outputs.pictures
    truth, retrained = sample.useful[sample.test], classifier(sample, outputs, "outputs", budget)

    def accuracy(network: nn.Module, pictures: Store) -> float:
        is_right = classifiers.logits(network, pictures, sample.test).argmax(1) == truth
        return float(np.mean([is_right[truth == value].mean() for value in np.unique(truth)]))

    return Task(
        column, accuracy(clean, originals), accuracy(clean, outputs), accuracy(retrained, outputs)
    )


def measured(evidence: Evidence, task: Task | None) -> Utility:
    rows = [
        (d.l1, d.mse, d.ssim, d.changed) for d in (c.distortion for c in evidence.checks.values())
    ]
    l1, mse, ssim, changed = np.mean(rows, 0).tolist()
    return Utility(l1, mse, -10 * math.log10(mse) if mse else None, ssim, changed, task)
