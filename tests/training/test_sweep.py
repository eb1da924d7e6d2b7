"""Sweeps, and the baselines that they compare with."""

import csv
import json
import math
import shlex
import sys
from types import SimpleNamespace

import attributes
import numpy as np
import pytest
import torch
from brief import run_in_process  # noqa: F401
from PIL import Image
from test_channel import guessed

import unsee
from unsee import UnseeError, audit
from unsee.audit import sample
from unsee.audit.attacks import averaging
from unsee.audit.subjects import external, subjects
from unsee.core import filter_file
from unsee.core.progress import silent
from unsee.nn.budget import Budget
from unsee.training.channel import record
from unsee.training.sweeps import curves, plan, runner

FADE = """
import pathlib, sys
from PIL import Image
if sys.argv[3] == "=bad":
    sys.exit("no such strength")
for path in pathlib.Path(sys.argv[1]).iterdir():
    grey = Image.new("RGB", (16, 16), "grey")
    faded = Image.blend(Image.open(path), grey, float(sys.argv[3]))
    faded.save(pathlib.Path(sys.argv[2], path.name))
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return attributes.write(tmp_path_factory.mktemp("set"), 560)


@pytest.fixture(scope="module")
def contents(data):
    return audit.PictureSet.from_table(data[1], secret="waves")._contents


def budget():
    return Budget(math.inf, 0, torch.device("cpu"), silent)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Local DP", "blur", "detect-and-perturb", "leace"])
def test_a_baseline_matches_a_distortion(contents, name):
    subject = audit.baseline(name, max_mse=0.004, seed=0).fitted(contents, budget())
    drawn = sample.drawn(contents, {})
    givens = [drawn.given(place, subject) for place in range(len(drawn.rows))]
    assert {given.value for given in givens} == {None}
    before = np.array([subjects.pixels(given.file) for given in givens])
    after = np.array([release.rgb for release in subject.release(givens)])
    assert 0.003 < np.square(after / 255 - before / 255).mean() < 0.005
    if name == "leace":
        assert guessed(before, drawn.labels) > 0.9 > 0.65 > guessed(after, drawn.labels)


@pytest.mark.slow
def test_a_baseline_that_cannot_keep_to_its_budget_says_so(contents):
    [warning] = audit.baseline("leace", max_mse=1e-5).fitted(contents, budget()).warnings
    assert "MSE of 1e-05 was not reached" in warning and isinstance(warning, subjects.Shortfall)


def test_attackers_get_pictures_of_their_own_where_the_table_gives_them_none(contents):
    assert np.array_equal(contents.apart().sides, contents.sides)
    plain = contents.resplit(contents.on(0), contents.on(3))
    counts = [[len(one.on(side)) for side in (0, 1, 3)] for one in (plain, plain.apart())]
    assert counts == [[320, 0, 80], [160, 160, 80]]


@pytest.mark.slow
def test_averaging_finds_what_one_noisy_release_hides(contents):
    drawn, noisy = sample.drawn(contents, {}), audit.baseline("laplace", epsilon=700, seed=0)
    releases = noisy.release(drawn.given(place, noisy) for place in range(len(drawn.rows)))
    assert guessed([release.rgb for release in releases], drawn.labels) < 0.7
    assert averaging.is_random(drawn, noisy) and not averaging.is_random(
        drawn, audit.baseline("blur")
    )
    assert max(result.accuracy for result in averaging.attacked(drawn, noisy, 256, budget())) > 0.8


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_sweep_writes_its_curves_and_resumes(data, run, tmp_path):
    (tmp_path / "fade.py").write_text(FADE)
    command = f"{shlex.quote(sys.executable)} fade.py {{in}} {{out}} {{strength}}"
    words = ["sweep", *data, "-o", "out", "--methods", "Channel", "--max-mse", "0.004", "--json"]
    done = run(*words, "--command", command, "--strengths", "0.1, =bad")
    assert done.returncode == 2 and "FAILED: command, strength =bad" in done.stderr
    assert done.stderr.count("FAILED") == 1, done.stderr
    channel, faded = json.loads(done.stdout)
    # These attackers are shortened. That the channel hides the secret is shown by `guessed` below.
    assert channel["accuracy"] < 0.75 < 0.9 < faded["accuracy"] and 0.003 < channel["mse"] < 0.005
    out = tmp_path / "out"
    leak = filter_file.read(out / f"{channel['files']}.unsee").training["leak"]
    assert leak["accuracy"] == channel["accuracy"]
    filter, (pictures, labels) = unsee.load(out / f"{channel['files']}.unsee"), attributes.many(300)
    outputs = [filter.apply(picture, seed=0).picture for picture in pictures]
    assert guessed(outputs, labels) < 0.75 < 0.9 < guessed(pictures, labels)
    table = list(csv.DictReader((out / "table.csv").read_text("utf-8-sig").splitlines()))
    assert [row["method"] for row in table] == ["channel", "command"]
    assert Image.open(out / "curves.png").width > 500 and not (out / "originals.png").exists()
    assert Image.open(out / f"{faded['files']}.png").size == (12 * 96, 96)
    assert f"{faded['files']}.png" in (out / "index.html").read_text()

    again = run(*words, "--show-originals")
    assert again.returncode == 0 and json.loads(again.stdout) == [channel]
    assert "Attacking" not in again.stderr and (out / "originals.png").exists()
    assert "differs in: seed" in run(*words, "--seed", 1).stderr
    assert "holds other things" in run("sweep", *data, "-o", ".").stderr

    saved = out / f"{faded['files']}.json"
    found, point = json.loads(saved.read_bytes()), plan.Point("command")
    assert runner._is_done(saved) and not curves.Result(point, saved, found).cautions
    unlisted = {name: value for name, value in found.items() if name != "shortfalls"}
    for older in (found | {"settings": {"unsee": "0"}}, unlisted):
        saved.write_text(json.dumps(older))
        assert not runner._is_done(saved)
    found["summary"].append("Exposed: codes.")
    found["shortfalls"] += record.shortfalls(
        filter_file.read(out / f"{channel['files']}.unsee"), leak | {"is_secret_visible": False}
    )
    curves.write(out, [result := curves.Result(point, saved, found)], has_originals=False)
    assert len(result.shortfalls) == 1 and "Exposed: codes." in (out / "index.html").read_text()


@pytest.mark.parametrize(
    ("system", "typed", "expected"),
    [
        ("nt", r"C:\new\tool.exe \\host\x", [r"C:\new\tool.exe", r"\\host\x"]),
        ("nt", r'"C:\My Tools\t.exe" "D:\" #1', [r"C:\My Tools\t.exe", "D:\\", "#1"]),
        ("nt", r"'C:\My Tools\t.exe'", [r"C:\My Tools\t.exe"]),
        ("posix", r"my\ tool 'a\b' #1", ["my tool", r"a\b", "#1"]),
    ],
)
def test_a_sweep_and_an_audit_split_a_command_alike(monkeypatch, system, typed, expected):
    monkeypatch.setattr(external, "os", SimpleNamespace(name=system))
    monkeypatch.setattr(external, "program", lambda words, shown: words)
    typed, strength = f"{typed} {{in}} {{out}}", r"it's a\b"
    assert audit.command(typed) == [*expected, "{in}", "{out}"]
    point = plan.Point("command", "strength", strength, command=f"{typed} -s={{strength}}")
    words = runner.Sweep._subject(None, point, None, silent)
    assert words == [*expected, "{in}", "{out}", f"-s={strength}"]


def points(**given):
    names = "methods mses epsilons bounds lambdas utilities command strengths".split()
    return [(p.curve, p.asked) for p in plan.points(**dict.fromkeys(names) | given)]


def test_each_method_gets_its_own_kind_of_setting():
    assert len(points()) == 12
    assert points(
        methods=["aware channel", "autoencoder", "none"], epsilons=[0.1], lambdas=[0.2]
    ) == [
        ("aware-channel", "ε 0.1"),
        ("autoencoder", "λ 0.2"),
        ("none", ""),
    ]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"methods": ["magic"]}, "ours are: channel"),
        ({"command": "tool {in} {out}", "strengths": ["1"]}, "needs {strength}"),
        ({"lambdas": [0.1]}, "goes with autoencoder"),
        ({"methods": ["leace"], "epsilons": [0.1]}, "go with a channel"),
        ({"mses": [0.01, -1]}, "above 0"),
    ],
)
def test_a_wrong_plan_is_refused(given, said):
    with pytest.raises(UnseeError, match=said):
        points(**given)
