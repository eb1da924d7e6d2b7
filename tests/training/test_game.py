"""The channel's trainer, on sources whose optimum is known."""

import math
from dataclasses import replace

import attributes
import numpy as np
import pytest
import torch

from unsee import audit, limits
from unsee.core.progress import silent
from unsee.nn import classifiers
from unsee.nn.budget import Budget
from unsee.training.channel import finite, game, trainer, utilities
from unsee.training.channel.settings import Goal, Settings
from unsee.training.channel.solver import Solver

BITS = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([0.7, 0.3]), 1 - np.eye(2)
THREE = np.array([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.3, 0.6]]), np.ones(3) / 3, 1 - np.eye(3)


@pytest.fixture(autouse=True)
def shorter(monkeypatch):
    monkeypatch.setattr(finite, "PACE", replace(finite.PACE, rounds=2000, generator_rate=0.02))


@pytest.mark.slow
@pytest.mark.parametrize(("source", "aware"), [(BITS, False), (BITS, True), (THREE, False)])
def test_the_learned_channel_is_near_the_optimum(source, aware):
    sources, priors, costs = source
    channel = finite.learned(*source, Goal(epsilon=0.1), aware=aware)
    distortion, tv = finite.measures(channel, *source)
    best = limits.optimum(sources, priors=priors, costs=costs, epsilon=0.1, aware=aware)
    assert distortion == pytest.approx(best.distortion, rel=0.05, abs=0.01)
    assert tv == pytest.approx(0.1, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("goal", "expected"),
    [(Goal(max_mse=0.14), 0.3), (Goal(weight=0.2), 0.6), (Goal(weight=1), 0)],
)
def test_a_budget_gives_a_point_of_the_curve_and_a_fixed_lambda_one_of_its_ends(goal, expected):
    tv = finite.measures(finite.learned(*BITS, goal, aware=False), *BITS)[1]
    assert tv == pytest.approx(expected, abs=0.02)


def test_the_dual_never_passes_the_total_variation():
    distributions = torch.tensor(BITS[0].T).float()
    soft, hard = game.duals(1e6 * distributions.log(), distributions, 1)
    assert soft.item() == hard.item() == pytest.approx(0.6)
    assert 0 < game.duals(distributions.log(), distributions, 1)[0] < 0.6


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    table = attributes.write(folder, 560)[1]
    contents = audit.PictureSet.from_table(table, secret="waves", useful="red")._contents
    partition, budget = (
        trainer.Partition(contents),
        Budget(math.inf, 0, torch.device("cpu"), silent),
    )
    with trainer.opened(partition, None, folder / "checkpoint", budget) as channels:
        yield channels, partition, folder / "checkpoint", budget


@pytest.mark.slow
def test_a_filter_its_attackers_and_their_scoring_share_no_picture(opened):
    partition = opened[1]
    parts = partition.training, partition.attack, partition.scoring
    assert [set(partition.contents.sides[part]) for part in parts] == [{0}, {1}, {1}]
    assert len(set(np.concatenate(parts))) == sum(map(len, parts))


@pytest.mark.slow
def test_the_curvature_of_a_squared_error_is_exact(opened):
    representation = opened[0]._representation
    found = utilities.curvature(utilities.l2, representation, representation.basis.leading(30))
    assert torch.allclose(found * 3 * 16**2, torch.eye(30), atol=1e-3)


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_the_utility_decides_what_is_kept(opened, tmp_path):
    channels, _, _, budget = opened
    representation, errors = channels._representation, {}
    for name, plane in (("red", 0), ("blue", 2)):
        code = (
            f"def {name}(x, y): e = ((x - y) ** 2).mean((2, 3)); return e[:, {plane}] + e.sum(1)/50"
        )
        (tmp_path / "own.py").write_text(code)
        settings = Settings(goal=Goal(max_mse=0.004), utility=f"{tmp_path}/own.py:{name}")
        generator = Solver(representation, settings, channels._cache, budget).made(settings.goal)[0]
        some = representation.some(200)
        outputs = generator.received(generator.codes(some), torch.Generator())
        errors[name] = (
            (
                representation.basis.leading(outputs.shape[1]).pictures(outputs)
                - representation.originals(some)
            )
            .square()
            .mean((0, 2, 3))
        )
    assert errors["red"][0] < errors["blue"][0] / 1.5 and errors["blue"][2] < errors["red"][2] / 1.5


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_smaller_epsilon_costs_more_distortion(opened):
    channels, _, _, budget = opened
    loose, tight = (channels.trained(Settings(goal=Goal(epsilon=e)), budget) for e in (0.95, 0.3))
    assert loose.training["mse"] < tight.training["mse"] < channels._representation.variance / 2


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_second_run_takes_its_stages_from_the_checkpoint(opened, monkeypatch):
    channels, partition, checkpoint, budget = opened
    settings = Settings(goal=Goal(weight=0.02), utility="useful")
    first = channels.trained(settings, budget)
    for module, name in ((classifiers, "trained"), (game, "play")):
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("it trained again"))
    with trainer.opened(partition, None, checkpoint, budget) as again:
        assert again.trained(settings, budget) == first
