"""Channels, from the command that trains one to the audit of it."""

import json
import math
import subprocess
import sys
from dataclasses import replace

import attributes
import numpy as np
import pytest
import torch
from brief import attackers_in_full, command, run_in_process  # noqa: F401
from pictures import photo
from PIL import Image
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import unsee
from unsee import UnseeError, audit
from unsee.core import filter_file
from unsee.nn.components import Basis, Probe
from unsee.training.channel import record, utilities
from unsee.training.channel.record import shortfalls
from unsee.transforms import noise

MSE = 0.004


def trained(folder, data, *options):
    words = ["train", *data, "--method", "channel", "-o", folder / "f.unsee", *options]
    done = command(*words, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert not (folder / "f.unsee.checkpoint").exists()
    return folder / "f.unsee", done.stderr


@pytest.fixture(scope="module")
def blind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blind")
    return trained(folder, attributes.write(folder, 1400), "--max-mse", MSE)


@pytest.fixture(scope="module")
def aware(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aware")
    data = attributes.write(folder, 1400, ("Calm", "Choppy", "Rough"))
    return trained(folder, data, "--aware", "--max-mse", MSE, "--utility", "L1")[0]


def guessed(pictures, labels):
    """By an attacker that shares nothing with unsee."""
    rows = np.reshape(pictures, (len(labels), -1)) / 255
    return cross_val_score(LogisticRegression(max_iter=500), rows, labels, cv=3).mean()


@pytest.mark.slow
def test_a_blind_channel_hides_the_secret_within_its_budget(blind):
    filter, (pictures, labels) = unsee.load(blind[0]), attributes.many(900)
    outputs = [filter.apply(picture, seed=0).picture for picture in pictures]
    assert guessed(pictures, labels) > 0.95
    assert guessed(outputs, labels) < 0.62
    assert (
        0.8 * MSE
        < np.mean(np.square(np.divide(outputs, 255) - np.divide(pictures, 255)))
        < 1.05 * MSE
    )


@pytest.mark.slow
def test_the_file_records_the_measured_leak(blind):
    training = filter_file.read(blind[0]).training
    leak = training["leak"]
    assert leak["unfiltered_accuracy"] > 0.95 and leak["accuracy"] < 0.7
    assert leak["tv_estimate"] == pytest.approx(max(2 * leak["accuracy"] - 1, 0))
    assert f"right {leak['accuracy']:.1%}" in blind[1] and "no guarantee" in blind[1]
    assert training["pictures_of_each_value"] == [400, 400] and training["lambda"] > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("goal", "leak", "said"),
    [
        ({"epsilon": 0.1}, {"tv_estimate": 0.2}, "ε of 0.1 was not reached"),
        ({"max_mse": 1e-5}, {}, "MSE of 1e-05 was not reached"),
        ({}, {"is_secret_visible": False}, "even in unfiltered pictures"),
    ],
)
def test_a_shortfall_is_recorded_and_told_at_each_use(blind, run, tmp_path, goal, leak, said):
    file = filter_file.read(blind[0])
    assert file.settings["warnings"] == []
    file.training["goal"] |= goal
    short = record.with_leak(file, file.training["leak"] | leak)
    (tmp_path / "f.unsee").write_bytes(filter_file.dumps(short))
    assert said in run("hide", "photo.png", "--filter", "f.unsee").stderr


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_goal_that_is_not_reached_gives_status_1(run, tmp_path):
    data = attributes.write(tmp_path, 280)
    goal = "--max-mse", 0.00001, "--minutes", 0.01
    done = run("train", *data, "--method", "channel", *goal, "-o", "f.unsee")
    assert done.returncode == 1 and "MSE of 1e-05 was not reached" in done.stderr
    goal = "--epsilon", 0, "--minutes", 0.01
    done = run("train", *data, "--method", "channel", *goal, "-o", "e.unsee")
    file = filter_file.read(tmp_path / "e.unsee")
    assert done.returncode == (file.training["leak"]["tv_estimate"] > 0)
    # On so few pictures that is luck, so both cases are also given.
    file.training["goal"] = {"epsilon": 0.1, "max_mse": None}
    for measured, count in ((0.05, 0), (0.2, 1)):
        leak = {"tv_estimate": measured, "is_secret_visible": True}
        assert sum("ε of 0.1 was not reached" in one for one in shortfalls(file, leak)) == count


@pytest.mark.slow
def test_noise_is_fresh_unless_it_is_seeded(blind):
    filter, ([one, other], _) = unsee.load(blind[0]), attributes.many(2)
    fresh, again, same, seeded, reseeded = (
        filter.apply(one, seed=seed).picture.tobytes() for seed in (None, None, 1, 1, 2)
    )
    assert len({fresh, again, seeded, reseeded}) == 4 and same == seeded
    assert abs(np.corrcoef(noise.normal(999, 1, one), noise.normal(999, 1, other))[0, 1]) < 0.1
    assert stats.kstest(noise.normal(50_000, 1, one), "norm").pvalue > 0.01


@pytest.mark.slow
def test_the_bound_on_the_code_holds_for_any_picture(blind):
    [channel] = unsee.load(blind[0])._redactor.channels
    pictures = np.array(attributes.many(20)[0])
    assert np.linalg.norm(channel.codes(pictures), axis=1).min() > 0.5
    tight = replace(channel, radius=0.5)
    assert np.linalg.norm(tight.codes(pictures), axis=1) == pytest.approx(0.5)
    assert tight.tv_upper_bound == pytest.approx(stats.norm.cdf(0.5) - stats.norm.cdf(-0.5))


@pytest.mark.slow
def test_no_pixel_of_a_larger_picture_passes_through(blind):
    filter, flat = unsee.load(blind[0]), np.full((64, 96, 4), 128, np.uint8)
    checked = (flat + 40 * (np.indices((64, 96)).sum(0) % 2 * 2 - 1)[..., None]).astype(np.uint8)
    one, other = (filter.apply(picture, seed=0).picture for picture in (flat, checked))
    assert np.array_equal(one, other) and one.shape == flat.shape and one[..., 3].min() == 255


@pytest.mark.slow
def test_hide_needs_no_pytorch_and_warns_of_size_and_seed(blind, run, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError")  # the folder is first on the path
    words = [
        sys.executable,
        "-m",
        "unsee",
        "hide",
        "photo.png",
        "--filter",
        blind[0],
        "--seed",
        "3",
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "works at 16×16" in done.stderr and "seeded" in done.stderr
    assert Image.open(tmp_path / "photo.unsee.png").size == Image.open(tmp_path / "photo.png").size


@pytest.mark.slow
def test_an_aware_channel_hides_three_values_when_it_is_told_them(aware):
    filter, (pictures, labels) = unsee.load(aware), attributes.many(600, 3)
    names = np.array(["calm", " CHOPPY", "Rough"])[labels]
    outputs = [
        filter.apply(p, secret_value=n, seed=0).picture
        for p, n in zip(pictures, names, strict=True)
    ]
    assert guessed(pictures, labels) > 0.95 and guessed(outputs, labels) < 0.6
    lied = filter.apply(pictures[0], secret_value="rough", seed=0).picture
    assert not np.array_equal(lied, outputs[0])


@pytest.mark.slow
def test_a_secret_value_goes_to_aware_channels_alone(aware, blind, run, tmp_path):
    for options, said in [
        (["--filter", aware], "needs the picture's own secret value"),
        (["--filter", aware, "--secret-value", "stormy"], "it knows: calm, choppy, rough"),
        (["--filter", blind[0], "--secret-value", "yes"], "no filter is aware"),
        (["--seed", 1], "no filter adds noise"),
    ]:
        done = run("hide", "photo.png", *options)
        assert done.returncode == 2 and said in done.stderr and "stormy" not in done.stderr
    assert not (tmp_path / "photo.unsee.png").exists()
    assert run("hide", "photo.png", "--filter", aware, "--secret-value", "Calm").returncode == 0
    with pytest.raises(UnseeError, match="is aware"):
        unsee.load(aware).apply(photo())
    [channel] = unsee.load(blind[0])._redactor.channels
    assert [channel.told(value).secret for value in ("Yes", True, 1.0, "-1", 0)] == [1, 1, 1, 0, 0]


@pytest.mark.slow
def test_an_audit_takes_every_pair_of_values_and_averages_releases(aware):
    pictures = audit.PictureSet.from_table(aware.with_name("labels.csv"), secret="waves")
    report = audit.run(pictures, unsee.load(aware))
    found = json.loads(report.to_json())
    pairs = {tuple(row["values"]) for row in found["presence"] if row["attacker"] == "components"}
    assert pairs == {("calm", "choppy"), ("calm", "rough"), ("choppy", "rough")}
    assert min(row["accuracy"] for row in found["controls"]["unfiltered"][-3:]) > 0.9
    assert report.best_accuracy == max(row["accuracy"] for row in found["presence"]) < 0.85
    assert found["training_done"] == 1
    assert len(found["averaged"]) == 6 and "16 releases" in str(report) and "Proof:" in str(report)
    assert report.tv_lower_bound < found["tv_upper_bound"] <= 1
    other = audit.PictureSet.from_table(aware.with_name("labels.csv"), secret="red")
    with pytest.raises(UnseeError, match="aware of 'waves'"):
        audit.run(other, unsee.load(aware))
    assert "calm" in report.to_html() and len(report.to_csv().splitlines()) > 100


@pytest.mark.slow
@pytest.mark.parametrize(
    "change", [{"radius": math.inf}, {"values": ["1"]}, {"size": 32}, {"aware": True}]
)
def test_a_damaged_channel_is_refused(blind, tmp_path, change):
    file = filter_file.read(blind[0])
    (tmp_path / "f.unsee").write_bytes(
        filter_file.dumps(replace(file, settings=file.settings | change))
    )
    with pytest.raises(UnseeError, match="damaged"):
        unsee.load(tmp_path / "f.unsee")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "give one of --epsilon"),
        (["--epsilon", 0.1, "--max-mse", 0.01], "give one of --epsilon"),
        (["--epsilon", "nan"], "is a total variation"),
        (["--max-mse", 650], "from 0 to 1"),
        (["--lambda", 1, "--size", 500], "from 8 to 128"),
        (["--lambda", 1, "--utility", "useful"], "needs --useful"),
        (["--lambda", 1, "--utility", "lpips"], "there is no utility"),
        (["--lambda", 1, "--hide-presence"], "goes with --method region"),
    ],
)
def test_wrong_settings_are_refused_before_any_picture_is_read(run, options, said):
    done = run(
        "train",
        "--labels",
        "x.csv",
        "--secret",
        "s",
        "--method",
        "channel",
        "-o",
        "f.unsee",
        *options,
    )
    assert done.returncode == 2 and said in done.stderr


def test_a_users_utility_is_tried_before_training(tmp_path):
    (tmp_path / "own.py").write_text(
        "def good(x, y): return (x - y).abs().sum((1, 2, 3))\n"
        "def mean(x, y): return good(x, y).mean()"
    )
    utilities.check(f"{tmp_path}/own.py:good", 16, torch.device("cpu"))
    for name, said in [("mean", "N distances"), ("absent", "cannot load")]:
        with pytest.raises(UnseeError, match=said):
            utilities.check(f"{tmp_path}/own.py:{name}", 16, torch.device("cpu"))


def test_a_critics_written_out_slopes_are_autograds(device, monkeypatch):
    monkeypatch.setattr("unsee.nn.devices.quickly", lambda _: torch.autocast(device, enabled=False))
    torch.manual_seed(0)
    vectors = torch.linalg.qr(torch.randn(3 * 16 * 16, 20))[0].T.reshape(20, 3, 16, 16)
    critic = Probe(Basis(torch.zeros(3, 16, 16), vectors, torch.linspace(2, 1, 20)), 3).to(device)
    codes, weights = torch.randn(5, 20).to(device).requires_grad_(), torch.randn(5, 3).to(device)
    [expected] = torch.autograd.grad((critic(codes) * weights).sum(), codes)
    assert torch.allclose(critic.slopes(codes, weights), expected, atol=1e-3 * expected.abs().max())
