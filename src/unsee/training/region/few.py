"""Scoring a backbone's patches where there are too few pictures to train a head on their labels.

A patch of the secret has a close match in every other private picture, and in no public one. That
is the diverse density of Maron and Lozano-Pérez (1998). The best patches then give a linear
discriminant, as in Hariharan, Malik and Ramanan (2012), which picks better ones in turn.
"""

import torch
from torch import Tensor
from torch.nn import functional

_MOST_PUBLIC = 40
_BEST, _REFINEMENTS, _SHRINKAGE = 2, 3, 0.3
_NEAREST = 2  # public pictures; one alone may hold the secret by mistake


def _closeness(patches: Tensor, pictures: list[Tensor]) -> Tensor:
    """Of each patch to its best match in each picture."""
    return torch.stack([(patches @ other.T).amax(1) for other in pictures], 1)


def scores(features: list[Tensor], labels: list[int]) -> list[Tensor]:
    """For each picture's T×D standardised features. Its own patches never vote for it."""
    every = [functional.normalize(own) for own in features]
    private, public = ([x for x, y in zip(every, labels, strict=True) if y == n] for n in (1, 0))
    found = [
        _closeness(own, [other for other in private if other is not own]).mean(1)
        - _closeness(own, public[:_MOST_PUBLIC]).topk(_NEAREST).values.mean(1)
        for own in private
    ]
    moments = torch.stack([own.T @ own for own in every]).sum(0) / sum(map(len, every))
    moments.diagonal().add_(_SHRINKAGE * moments.diagonal().mean())
    for _ in range(_REFINEMENTS):
        pairs = zip(private, found, strict=True)
        best = torch.stack([own[score.topk(_BEST).indices].mean(0) for own, score in pairs])
        heads = torch.linalg.solve(moments, (best.sum(0) - best).T).T
        found = [own @ head for own, head in zip(private, heads, strict=True)]
    by_label = iter([own @ heads.mean(0) for own in public]), iter(found)
    return [next(by_label[label]) for label in labels]
