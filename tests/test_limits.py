"""The least distortion for a given total variation, against values worked out elsewhere."""

import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from places import ROOT

from unsee import UnseeError, limits

THREE = [(0.5, 0.3, 0.2), (0.1, 0.3, 0.6)]
GRID = np.linspace(-5, 5, 161)
BELLS = np.exp(-np.square(GRID - [[-1], [1]]) / 2)
BELLS /= BELLS.sum(1, keepdims=True)


def squares(points):
    return np.square(np.subtract.outer(points, points))


@pytest.mark.parametrize(
    ("sources", "prior", "costs", "epsilons", "blind", "aware", "error"),
    [
        (
            [(0.8, 0.2), (0.2, 0.8)],
            0.5,
            1 - np.eye(2),
            (0, 0.1, 0.3, 0.6),
            (0.5, 5 / 12, 0.25, 0),
            (0.3, 0.25, 0.15, 0),
            1e-7,
        ),
        (
            [(0.9, 0.1), (0.3, 0.7)],
            0.3,
            1 - np.eye(2),
            (0, 0.1, 0.3, 0.6),
            (0.28, 7 / 30, 0.14, 0),
            (0.18, 0.15, 0.09, 0),
            1e-7,
        ),
        (
            THREE,
            0.5,
            1 - np.eye(3),
            (0, 0.1, 0.2, 0.4),
            (0.3, 0.225, 0.15, 0),
            (0.2, 0.15, 0.1, 0),
            1e-7,
        ),
        (
            THREE,
            0.5,
            squares([0, 1, 2]),
            (0, 0.1, 0.2, 0.4),
            (0.7, 0.525, 0.35, 0),
            (0.4, 0.3, 0.2, 0),
            1e-7,
        ),
        (
            BELLS,
            0.5,
            squares(GRID),
            (0, 0.1, 0.2, 0.4),
            (1.855, 1.170, 0.766, 0.273),
            (1, 0.595, 0.353, 0.090),
            0.002,
        ),
    ],
)
@pytest.mark.slow
def test_the_known_curves(sources, prior, costs, epsilons, blind, aware, error):
    problem = {"priors": (1 - prior, prior), "costs": costs}
    for is_aware, curve in ((False, blind), (True, aware)):
        found = [limits.optimum(sources, **problem, epsilon=e, aware=is_aware) for e in epsilons]
        assert [one.distortion for one in found] == pytest.approx(curve, abs=error)


shares = st.integers(0, 20).map(lambda n: n / 20)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(p0=shares, p1=shares, prior=shares, epsilon=shares, aware=st.booleans())
def test_the_closed_form_for_a_bit_agrees_with_the_solver(p0, p1, prior, epsilon, aware):
    sources, options = [(1 - p0, p0), (1 - p1, p1)], {"epsilon": epsilon, "aware": aware}
    solved = limits.optimum(sources, priors=(1 - prior, prior), costs=1 - np.eye(2), **options)
    assert limits.binary(p0, p1, prior=prior, **options) == pytest.approx(
        solved.distortion, abs=1e-7
    )


def test_the_closed_form_for_gaussians_agrees_with_the_solver():
    solved = limits.optimum(BELLS, priors=(0.8, 0.2), costs=squares(GRID), epsilon=0, aware=True)
    assert limits.gaussians(2, prior=0.2) == pytest.approx(solved.distortion, abs=0.002)


@pytest.mark.parametrize("aware", [False, True])
def test_the_channel_holds_every_pair_of_four_secrets_to_epsilon_at_the_stated_cost(aware):
    rng = np.random.default_rng(0)
    sources, priors, costs = (
        rng.dirichlet(np.ones(6), 4),
        rng.dirichlet(np.ones(4)),
        rng.random((6, 5)),
    )

    def worst(epsilon):
        best = limits.optimum(sources, priors=priors, costs=costs, epsilon=epsilon, aware=aware)
        assert np.einsum("s,sx,sxy,xy", priors, sources, best.channel, costs) == pytest.approx(
            best.distortion
        )
        assert np.allclose(best.channel, best.channel[0]) == (not aware or epsilon == 1)
        laws = np.einsum("sx,sxy->sy", sources, best.channel)
        return max(np.abs(one - other).sum() / 2 for one, other in combinations(laws, 2))

    assert worst(1) > 0.3
    assert worst(0.1) == pytest.approx(0.1, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sources": [(5, 3, 2), (1, 3, 6)]}, "add up to 1"),
        ({"sources": [(0.5, 0.5), (1,)]}, "a table of finite numbers"),
        ({"priors": (1,)}, "a prior for each"),
        ({"costs": np.eye(2)}, "a row of costs for each input"),
        ({"costs": np.ones((3, 400_000))}, "is over 1,000,000"),
        ({"epsilon": -0.1}, "from 0 to 1"),
    ],
)
def test_a_wrong_problem_is_named(change, cause):
    problem = {"sources": THREE, "priors": (0.5, 0.5), "costs": 1 - np.eye(3), "epsilon": 0.1}
    with pytest.raises(UnseeError, match=cause):
        limits.optimum(**problem | change)


def test_the_documented_example_prints_what_it_says(capsys):
    page = (ROOT / "docs/how/least-distortion.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.split() == re.findall(r"# ([\d.]+)$", example, re.MULTILINE)
