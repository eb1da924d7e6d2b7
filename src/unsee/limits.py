"""The least distortion with which any filter can bring the total variation down to ε."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unsee.core import extras
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError

__all__ = ["Optimum", "binary", "gaussians", "optimum"]

_MOST_ENTRIES = 2_000_000  # of the constraints' matrix


@dataclass(frozen=True, eq=False, kw_only=True)
class Optimum:
    """The least mean distortion, and a channel that reaches it."""

    distortion: float
    """The mean cost."""
    channel: Array
    """S×X×Y: the chance of output y for input x and secret s. If blind, the same for every s."""


def _numbers(values: ArrayLike, dimensions: int, name: str) -> Array:
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.ndim != dimensions or not array.size or not np.isfinite(array).all():
        form = ("a finite number", "a list of finite numbers", "a table of finite numbers")
        raise UnseeError(f"{name} must be {form[dimensions]}")
    return array


def _distributions(values: ArrayLike, dimensions: int, name: str) -> Array:
    chances = _numbers(values, dimensions, name)
    if chances.min() < 0 or not np.allclose(chances.sum(-1), 1, rtol=0, atol=1e-6):
        raise UnseeError(f"{name} must be chances that add up to 1")
    return np.asarray(chances / chances.sum(-1, keepdims=True))


def _share(value: float, name: str) -> float:
    if not 0 <= (share := float(_numbers(value, 0, name))) <= 1:
        raise UnseeError(f"{name} must be from 0 to 1, not {share:g}")
    return share


def _solved(sources: Array, weights: Array, costs: Array, epsilon: float) -> Optimum:
    """`weights` is C×X: the chance of each input together with each of the C channels."""
    from scipy import optimize, sparse

    (secrets, inputs), outputs, channels = sources.shape, costs.shape[1], len(weights)
    pairs = np.array(list(combinations(range(secrets), 2)))
    if 2 * len(pairs) * costs.size > _MOST_ENTRIES:
        raise UnseeError(f"pairs of secrets × inputs × outputs is over {_MOST_ENTRIES // 2:,}")
    # The unknowns are the channels, and then a slack for each pair of secrets and each output,
    # which is at least the one's excess over the other there. Their sum is the pair's TV.
    gaps = np.zeros((len(pairs), channels, inputs))
    for gap, (one, other) in zip(gaps, pairs, strict=True):
        gap[one % channels] += sources[one]
        gap[other % channels] -= sources[other]
    rows, slacks = channels * inputs, len(pairs) * outputs
    excesses = sparse.kron(gaps.reshape(len(pairs), rows), sparse.eye_array(outputs), "csr")
    totals = sparse.kron(sparse.eye_array(len(pairs)), np.ones((1, outputs)), "csr")
    sums = sparse.kron(sparse.eye_array(rows), np.ones((1, outputs)), "csr")
    blocks: Any = [[excesses, -sparse.eye_array(slacks)], [None, totals]]
    below: Any = sparse.block_array(blocks)  # SciPy's stubs know only dense constraints
    equal: Any = sparse.hstack([sums, sparse.csr_array((rows, slacks))])
    result = optimize.linprog(
        np.concatenate([(weights[..., None] * costs).ravel(), np.zeros(slacks)]),
        A_ub=below,
        b_ub=np.repeat([0, epsilon], [slacks, len(pairs)]),
        A_eq=equal,
        b_eq=np.ones(rows),
    )
    if result.x is None or result.fun is None or not result.success:
        raise UnseeError(f"the linear program was not solved: {result.message}")
    channel = result.x[:-slacks].clip(0).reshape(channels, inputs, outputs)
    channel /= channel.sum(2, keepdims=True)
    return Optimum(distortion=float(result.fun), channel=channel.repeat(secrets // channels, 0))


def optimum(
    sources: ArrayLike, *, priors: ArrayLike, costs: ArrayLike, epsilon: float, aware: bool = False
) -> Optimum:
    """Solve for D*(ε) on finite alphabets, by linear programming.

    Args:
        sources: S×X: the input's distribution under each of two or more values of the secret.
        priors: The chance of each value of the secret.
        costs: X×Y: the distortion of giving output y for input x.
        epsilon: The most total variation between the outputs of any two values of the secret.
        aware: Whether the channel is told the secret, and not the input alone.

    Raises:
        UnseeError: These are not chances, their shapes do not agree, or they are too large.
    """
    chances, shares = (
        _distributions(sources, 2, "each of the sources"),
        _distributions(priors, 1, "the priors"),
    )
    table, most = _numbers(costs, 2, "the costs"), _share(epsilon, "epsilon")
    if len(chances) < 2 or chances.shape != (len(shares), len(table)):
        raise UnseeError(
            "give two or more sources, a prior for each, and a row of costs for each input"
        )
    extras.check_train("the exact limit", ("scipy",))
    joint = shares[:, None] * chances
    return _solved(chances, joint if aware else joint.sum(0, keepdims=True), table, most)


def binary(p0: float, p1: float, *, prior: float, epsilon: float, aware: bool = False) -> float:
    """D*(ε) as a chance of flipping one bit, which is 1 with chance `p0` or `p1`.

    `prior` is the chance of the secret's value that goes with `p1`.
    """
    p0, p1, prior = _share(p0, "p0"), _share(p1, "p1"), _share(prior, "the prior")
    if (excess := abs(p1 - p0) - _share(epsilon, "epsilon")) <= 0:
        return 0.0
    if aware:
        return min(prior, 1 - prior) * excess
    ones = prior * p1 + (1 - prior) * p0
    return min(ones, 1 - ones) * excess / abs(p1 - p0)


def gaussians(distance: float, *, prior: float) -> float:
    """Aware D*(0) in squared error, for Gaussians of one covariance with means this far apart."""
    prior = _share(prior, "the prior")
    return prior * (1 - prior) * float(_numbers(distance, 0, "the distance")) ** 2
