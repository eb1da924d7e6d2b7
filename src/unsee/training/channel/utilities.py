"""Distortions. Each takes originals and outputs, N×3×S×S on [0, 1], and gives N numbers."""

import pkgutil
import runpy
from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from unsee.core.errors import UnseeError
from unsee.nn.budget import Budget
from unsee.nn.components import Basis
from unsee.training.channel.representation import Classifier, Representation
from unsee.training.channel.settings import UTILITIES

Distance: TypeAlias = Callable[[Tensor, Tensor], Tensor]
_PROBES = 2048
_NUDGE = 0.03  # the root mean square of a probe, per sample
_STEADINESS = 2  # the power of a pixel's variance that likeness divides by
_USEFUL = 0.01  # the squared error that one nat of the useful column is worth


def l2(originals: Tensor, outputs: Tensor) -> Tensor:
    return (outputs - originals).square().mean((1, 2, 3))


def l1(originals: Tensor, outputs: Tensor) -> Tensor:
    return (outputs - originals).abs().mean((1, 2, 3))


def perceptual(originals: Tensor, outputs: Tensor) -> Tensor:
    """1 - SSIM (Wang et al., 2004), in windows of 8×8 that overlap by half."""

    def local(values: Tensor) -> Tensor:
        return functional.avg_pool2d(values.contiguous(), 8, 4)

    x, y = local(originals), local(outputs)
    means, squares = x * y, x**2 + y**2
    light = (2 * means + 0.01**2) / (squares + 0.01**2)
    shared, apart = local(originals * outputs) - means, local(originals**2 + outputs**2) - squares
    return 1 - (light * (2 * shared + 0.03**2) / (apart + 0.03**2)).mean((1, 2, 3))


def _likeness(basis: Basis) -> Distance:
    """Squared error that counts for more where the pictures agree: on faces, not backgrounds."""
    variances = torch.einsum("k,kchw->hw", basis.spreads.square(), basis.vectors.square())
    weights = (variances.clamp(min=variances.mean() / 4)) ** -_STEADINESS
    roots = (weights / weights.mean()).sqrt()
    return lambda originals, outputs: l2(originals * roots, outputs * roots)


def _useful(classifier: Classifier) -> Distance:
    def distance(originals: Tensor, outputs: Tensor) -> Tensor:
        before, after = (classifier(pictures).log_softmax(1) for pictures in (originals, outputs))
        surprise: Tensor = (before.exp() * (before - after)).sum(1)
        return l2(originals, outputs) + _USEFUL * surprise

    return distance


def _imported(name: str) -> Distance:
    place, _, function = name.rpartition(":")
    try:
        is_file = place.endswith(".py")
        found: Distance = runpy.run_path(place)[function] if is_file else pkgutil.resolve_name(name)
    except Exception as error:  # their code may raise anything
        raise UnseeError(f"cannot load the utility {name}: {error!r}") from error
    return found


def check(name: str, size: int, device: torch.device) -> None:
    """Try the user's own function, so that a fault in it shows before any training."""
    if name in UTILITIES:
        return
    distance = _imported(name)
    originals = torch.linspace(0, 1, 6 * size**2, device=device).view(2, 3, size, size)
    try:
        result = distance(originals, originals.flip(2).requires_grad_())
    except Exception as error:
        raise UnseeError(f"the utility {name} failed: {error!r}") from error
    if not (isinstance(result, Tensor) and result.shape == (2,) and result.requires_grad):
        raise UnseeError(
            f"the utility {name} must take two N×3×S×S tensors, originals and outputs, and give a"
            " tensor of N distances that PyTorch can differentiate"
        )


def named(name: str, representation: Representation, budget: Budget) -> Distance:
    if name == "likeness":
        return _likeness(representation.basis)
    if name == "useful":
        return _useful(representation.useful_classifier(budget))
    return {"l2": l2, "l1": l1, "perceptual": perceptual}.get(name) or _imported(name)


def curvature(distance: Distance, representation: Representation, basis: Basis) -> Tensor:
    """K×K: the Q for which an error e in a code costs about eᵀQe.

    For such a cost the slopes at e and -e differ by 4Qe. The probes are orthogonal, so the root
    of those differences' mean square is Q exactly.
    """
    count, device = len(basis), representation.device
    generator, length = torch.Generator().manual_seed(0), _NUDGE * basis.mean.numel() ** 0.5
    examples, total = representation.some(_PROBES), torch.zeros(count, count, device=device)
    rounds = max(len(examples.labels) // count, 1)
    for rows in torch.arange(rounds * count).remainder(len(examples.labels)).split(count):
        some = examples[rows.numpy()]
        probes = torch.linalg.qr(torch.randn(count, count, generator=generator))[0].to(device)
        originals, slopes = representation.originals(some), []
        for sign in (1, -1):
            codes = (some.codes[:, :count] + sign * length * probes).requires_grad_()
            slopes += torch.autograd.grad(distance(originals, basis.pictures(codes)).sum(), codes)
        bent = (slopes[0] - slopes[1]) / (4 * length)
        total += bent.T @ bent / rounds
    if not (total.isfinite().all() and total.any()):
        raise UnseeError("the utility must be finite, and must grow as outputs leave originals")
    values, vectors = torch.linalg.eigh(total.double())
    root: Tensor = (vectors * values.clamp(min=0).sqrt()) @ vectors.T
    return root.float()
