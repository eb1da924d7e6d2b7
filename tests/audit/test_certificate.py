"""The proved bound, on sources whose true total variation is known."""

import numpy as np
import pytest
from scipy import stats

from unsee.audit.metrics import certificate


def apart(distance):
    """The total variation between two unit Gaussians."""
    return 2 * stats.norm.cdf(distance / 2) - 1


@pytest.mark.parametrize("distance", [0, 0.5, 2, 40])
def test_the_plug_in_of_two_points_is_that_of_two_gaussians(distance):
    one, other = np.zeros((3, 2)), np.tile([0.6 * distance, 0.8 * distance], (5, 1))
    found = certificate.plug_in(one, other, 40_500, np.random.default_rng(0))
    assert found == pytest.approx(apart(distance), abs=0.005)


def test_the_allowance_is_mcdiarmids_and_hoeffdings_and_pairs_share_alpha():
    assert certificate.allowances([1000, 500], 10_000) == pytest.approx([0.074386 + 0.013581], 1e-4)
    three = certificate.allowances([1000, 500, 500], 10_000)
    assert three[0] == pytest.approx(certificate.allowances([1000, 500], 10_000, 0.05 / 3)[0])


def gaussians(rng, count):
    return [rng.normal(mean, 1, (count, 1)) for mean in (0, 1)], apart(1 / 2**0.5)


def coins(rng, count):
    """The noise hides nothing, so the plug-in has no bias to lean on."""
    return [30.0 * (rng.random((count, 1)) < share) for share in (0.3, 0.7)], 0.4


@pytest.mark.parametrize("source", [gaussians, coins])
def test_the_bound_covers_the_truth_and_the_plug_in_alone_does_not(source):
    rng, runs = np.random.default_rng(0), 200
    truth = source(rng, 1)[1]
    bounds = np.array([certificate.bound(source(rng, 150)[0], rng, 1000) for _ in range(runs)])
    assert np.mean(bounds < truth) <= 0.05 and bounds.mean() < truth + 0.25
    assert np.mean(bounds - certificate.allowances([150, 150], 1000) < truth) > 0.25


def test_the_worst_pair_counts_and_a_long_code_proves_nothing():
    rng = np.random.default_rng(0)
    same, far = np.zeros((2000, 1)), np.full((2000, 1), 3.0)
    assert certificate.bound([same, same], rng, 2000) < 0.1
    assert certificate.bound([same, same, far], rng, 2000) > apart(3)
    assert certificate.bound(list(rng.normal(0, 3, (2, 300, 30))), rng, 500) == 1
