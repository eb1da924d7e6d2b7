"""The channel's start: the game against the best critic that is quadratic in the code.

That critic has a closed form in the classes' moments, so the generator cannot outrun it, and
neither pictures nor noise need be drawn.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from unsee.nn import devices
from unsee.nn.components import Basis
from unsee.nn.fitting import Effort, shares
from unsee.training.channel.game import Multiplier
from unsee.training.channel.generator import Features, Generator
from unsee.training.channel.representation import Representation
from unsee.training.channel.settings import Goal

STEPS, _LEAST_STEPS = 250, 120
_RANK = 64
_AT_ONCE = 4096
# What moments do not show is charged for by proxy, in the units of a squared separation:
_STEEP = 1.0  # passing on what the classifier looks at
_CROSSED = 0.5  # moving by estimates, which have errors of their own
_INFORMATION = 0.0005  # each nat of the code
_PLENTY = 9000  # pictures of the rarest value, for which those charges were chosen


def _steepness(representation: Representation, basis: Basis) -> Tensor:
    """The mean outer product of the classifier's slopes along standard components, of trace 1."""
    some = representation.some(512)
    pictures = representation.originals(some).requires_grad_()
    [slopes] = torch.autograd.grad(
        (representation.classifier(pictures) * some.truths).sum(), pictures
    )
    along = slopes.flatten(1) @ basis.vectors.flatten(1).T * basis.spreads
    return along.T @ along / along.square().sum().clamp(min=1e-12)


class Transport:
    """For one number of components and one kind of channel. `solved` is for any goal."""

    def __init__(self, representation: Representation, count: int, *, aware: bool) -> None:
        self.basis, self._priors = representation.basis.leading(count), representation.priors
        self.features = Features(self.basis.spreads, representation.priors, aware=aware)
        examples, width, values = representation.examples, self.features.width, len(self._priors)
        rows = np.arange(len(examples.labels))
        parts = [examples[part] for part in np.array_split(rows, len(rows) // _AT_ONCE + 1)]
        self.features.centre += sum(self.features.of(part).sum(0) for part in parts) / len(rows)
        masses, firsts, seconds = (
            self._priors.new_zeros(values, *[width] * order) for order in range(3)
        )
        for part in parts:
            features = self.features.of(part)
            # The classifier's chances have the labels' mean with less noise. Labels keep it honest.
            weights = (part.truths + self.features.chances(part.beliefs, part.truths)) / 2
            masses += weights.sum(0)
            firsts += weights.T @ features
            for second, column in zip(seconds, weights.T, strict=True):
                second += features.T @ (features * column[:, None])
        self._all = seconds.sum(0) / masses.sum()
        firsts, seconds = firsts / masses[:, None], seconds / masses[:, None, None]
        # Scaled so that, for two values, they give the difference between the classes.
        ways = torch.linalg.qr(torch.eye(values)[:, 1:] - 1 / values)[0].T.to(masses)
        ways *= (2 / (values - 1)) ** 0.5
        self._even, self._means = seconds.mean(0), ways @ firsts
        self._squares = torch.einsum("wc,cij->wij", ways, seconds)
        self._targets = self._all[:, :count] * self.basis.spreads
        self._steepness = _steepness(representation, self.basis)
        self._scarcity = max(_PLENTY / representation.fewest, 0.25) ** 0.5
        self.floor = representation.floors[count - 1].item()

    def _root(self, sending: Tensor, moments: Tensor) -> Tensor:
        """Of the noisy code's second moments."""
        covariance = (sending.T @ moments @ sending).double()
        root: Tensor = torch.linalg.cholesky(covariance + torch.eye(len(covariance)).to(covariance))
        return root.float()

    def _whitened(self, sending: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
        root = self._root(sending, moments)
        return torch.linalg.solve_triangular(root, sending.T, upper=False), root

    def _measures(self, sending: Tensor, curvature: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The utility's distortion, the MSE, and an estimate of TV that holds while it is small."""
        count, (white, root) = len(self.basis), self._whitened(sending, self._all)
        kept = white @ self._targets
        errors = self._targets[:count] * self.basis.spreads[:, None] - kept.T @ kept
        even = self._whitened(sending, self._even)[0]
        plain, crossed = even[:, :count], even[:, self.features.plain :]
        separation = (
            (self._means @ even.T).square().sum()
            + (even @ self._squares @ even.T).square().sum() / 2
            + _STEEP * (plain @ self._steepness * plain).sum()
            + _CROSSED * self._scarcity * crossed.square().sum()
            + _INFORMATION * self._scarcity * root.diagonal().log().sum()
        )
        mse = errors.trace() / self.basis.mean.numel() + self.floor
        return (errors * curvature).sum(), mse, ((separation + 1e-6) / (2 * math.pi)).sqrt()

    def solved(
        self,
        goal: Goal,
        curvature: Tensor,
        effort: Effort,
        leak: Callable[[Tensor], Tensor] | None = None,
    ) -> tuple[Tensor, float]:
        """F×K, from features to the code, and the λ that it ended with.

        `leak` measures such a map in place of the moments. It is flat for all but noisy codes, so
        the search then starts from one.
        """
        spreads, plain = self.basis.spreads, self.features.plain
        count, rank = len(spreads), min(_RANK, len(spreads))
        noise = spreads[0] / 2 if leak else self.basis.mean.numel() ** 0.5 * 0.0055
        typical = (spreads / noise).log()
        lean = slice(count, count + len(self._means))
        with devices.seeded(effort.seed):
            down = torch.randn(self.features.width - plain, rank).to(spreads) / count**0.5
        down *= typical[: self.features.crossed].repeat(len(self._means))[:, None].div(2).exp()
        shifts = spreads.new_zeros(plain - count, count)
        shifts[: len(self._means)] = -_solution(self._means[:, lean], self._means[:, :count])
        rates = (0.05, 0.004, 0.01, 0.01, 0.01)
        starts = (
            typical,
            spreads.new_zeros(count, count),
            shifts,
            down,
            spreads.new_zeros(rank, count),
        )
        gains, mixing, shifts, down, up = weights = [nn.Parameter(start) for start in starts]
        optimiser = torch.optim.Adam([{"params": [w]} for w in weights], betas=(0.8, 0.99))
        identity, unit = torch.eye(count).to(spreads), curvature.trace().item() / count
        multiplier = Multiplier(goal, 0.03 * unit * self.basis.mean.numel(), 0.12)

        def sending() -> Tensor:
            return torch.cat([identity, shifts, down @ up]) @ (identity + mixing) * gains.exp()

        for _, share in shares(STEPS, _LEAST_STEPS, effort.seconds):
            distortion, mse, tv = self._measures(sending(), curvature)
            tv = leak(sending()) if leak else tv
            multiplier.update(tv.item(), mse.item())
            optimiser.zero_grad()
            ((distortion + multiplier.value * tv) / (unit * self.basis.mean.numel())).backward()  # type: ignore[no-untyped-call]
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(3 * (1 - share), 1)
            optimiser.step()
            effort.report(share)
        return sending().detach(), multiplier.value

    def generator(self, sending: Tensor) -> Generator:
        """With this map, and the best linear way back from its noisy code."""
        generator, shared = Generator(self.features), sending.T @ self._targets
        generator.sending.copy_(sending)
        generator.receiving.copy_(torch.cholesky_solve(shared, self._root(sending, self._all)))
        generator.steering.copy_(shared.T)
        return generator


def _solution(left: Tensor, right: Tensor) -> Tensor:
    """Of left @ X = right, damped for a classifier that has learned nothing."""
    damping = 0.01 * torch.eye(len(left)).to(left)
    solution: Tensor = torch.linalg.solve(left.T @ left + damping, left.T @ right)
    return solution
