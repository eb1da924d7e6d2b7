"""Training from Python: the public functions, the example, and the guide."""

import copy
import pickle
import re
import runpy
import subprocess
import sys
import tempfile

import labelled
import numpy as np
import pytest
from brief import run_in_process  # noqa: F401
from PIL import Image
from places import ROOT

import unsee
from unsee import UnseeError, training
from unsee.training import PictureSet

SMALL = {"size": 16, "width": 0.06, "epochs": 2, "device": "cpu"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return labelled.write(tmp_path_factory.mktemp("set"), 60, are_paired=False)


@pytest.fixture(scope="module")
def arrays(folder):
    paths = sorted(folder.glob("p*/*.png"))
    images = np.array([Image.open(path) for path in paths])
    return images, np.array([path.parent.name == "private" for path in paths])


@pytest.fixture(scope="module")
def pictures(arrays):
    return PictureSet.from_arrays(arrays[0], labels=arrays[1])


@pytest.fixture
def quickly(briefly, monkeypatch, tmp_path):
    """For tests that conclude nothing from an attacker's failure."""
    monkeypatch.setattr("unsee.training.region.trainer._EXACT_STEPS", 100)
    monkeypatch.setattr("unsee.training.region.trainer._AUGMENTED_STEPS", 3)
    monkeypatch.setattr("unsee.training.region.filling._STEPS", 0)
    monkeypatch.setattr("unsee.nn.classifiers.LEAST_STEPS", 20)
    monkeypatch.setattr("unsee.nn.components._LEAST_STEPS", 5)
    monkeypatch.setattr("unsee.training.channel.rounds.COUNT", 1)
    monkeypatch.chdir(tmp_path)


def test_importing_it_and_asking_for_help_need_no_extra_and_training_names_it():
    program = """
import sys
sys.modules.update(dict.fromkeys(("torch", "scipy", "sklearn", "charset_normalizer")))
import numpy, unsee.cli
from unsee.training import PictureSet, train_region
print(unsee.cli.parsers()[1]["train"].format_help())
for call in (lambda: PictureSet.from_public([numpy.ones((9, 9))]), lambda: train_region(PictureSet(0))):
    try:
        call()
    except unsee.UnseeError as error:
        print(error)
"""  # noqa: E501
    said = subprocess.check_output([sys.executable, "-c", program]).decode(errors="replace")
    assert "--method" in said and said.count("pip install 'unsee[train]'") == 2


@pytest.mark.slow
def test_arrays_give_the_very_file_that_the_command_writes(run, folder, pictures, tmp_path):
    flags = [word for name, value in SMALL.items() for word in (f"--{name}", value)]
    words = "--method", "autoencoder", "--lambda", 1, "--seed", 2, *flags, "-o", "command.unsee"
    assert run("train", *labelled.folders(folder), *words).returncode == 0
    with pytest.warns(UserWarning, match="leak is not measured"):
        trained = training.train_autoencoder(pictures, privacy_weight=1, seed=np.int64(2), **SMALL)
    assert isinstance(trained, unsee.Filter) and trained.reached_goal is None
    (path := tmp_path / "library.unsee").write_text("mine")
    with pytest.raises(UnseeError, match="exists"):
        trained.save(path)
    assert path.read_text() == "mine"
    trained.save(path, overwrite=True)
    assert path.read_bytes() == (tmp_path / "command.unsee").read_bytes()


@pytest.mark.slow
def test_a_copy_still_filters_and_saving_ends_the_checkpoint(arrays, pictures, tmp_path):
    saved, picture = tmp_path / "checkpoint", arrays[0][0]
    options = {**SMALL, "checkpoint": saved, "strict": False}
    training.train_autoencoder(pictures, minutes=1e-6, **options).save(tmp_path / "early.unsee")
    assert saved.exists()
    trained = training.train_autoencoder(pictures, **options)
    trained.save(tmp_path / "late.unsee")
    assert not saved.exists()
    output = trained.apply(picture).picture
    assert not np.array_equal(output, picture)
    for other in (copy.deepcopy(trained), pickle.loads(pickle.dumps(trained))):
        assert np.array_equal(other.apply(picture).picture, output)


@pytest.mark.parametrize(
    ("train", "given", "said"),
    [
        (training.train_region, {"minutes": 0}, "above 0"),
        (training.train_region, {"seed": -1}, "the seed must be"),
        (training.train_region, {"examples": [np.ones((9, 9))]}, "public pictures alone"),
        (training.train_channel, {}, "give one of"),
        (training.train_channel, {"epsilon": "0.1"}, "epsilon must be a number"),
        (training.train_channel, {"epsilon": 0.1, "utility": "useful"}, "needs --useful"),
        (training.train_autoencoder, {"size": 16.0}, "size must be a whole number"),
        (training.train_autoencoder, {"preset": "gpu"}, "cpu or paper"),
        (training.sweep, {"folder": "unused", "methods": "magic"}, "ours are: channel"),
    ],
)
def test_a_wrong_setting_is_named(pictures, train, given, said):
    with pytest.raises(UnseeError, match=said):
        train(pictures, **given)


def test_a_sweep_whose_point_fails_raises(pictures, tmp_path):
    with pytest.raises(UnseeError, match="command, strength 1: the command no-such-tool cannot"):
        command = "no-such-tool {in} {out} {strength}"
        training.sweep(pictures, folder=tmp_path, command=command, strengths=[1])


@pytest.mark.slow
@pytest.mark.usefixtures("quickly")
def test_the_example_goes_from_two_folders_to_an_audit(folder, tmp_path, monkeypatch, capsys):
    example = ROOT / "examples" / "train_and_audit.py"
    monkeypatch.setattr(sys, "argv", ["", str(folder / "private"), str(folder / "public")])
    with pytest.raises(SystemExit, match="1"):  # so few pictures can pass no gate
        runpy.run_path(str(example))
    assert "Gate: failed" in capsys.readouterr().out and (tmp_path / "report.html").exists()
    assert unsee.load("secret.unsee").scan(folder / "private" / "b0.png")
    assert len(example.read_text().splitlines()) <= 20


@pytest.mark.slow
@pytest.mark.usefixtures("quickly")
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_guide_runs_and_leaves_no_picture_on_disk(folder, arrays, tmp_path, monkeypatch):
    for name in ("private", "public"):
        (tmp_path / name).symlink_to(folder / name)
    for name in ("cut-outs", "temporary"):
        (tmp_path / name).mkdir()
    Image.new("RGB", (12, 12), "green").save("cut-outs/logo.png")
    np.save("images.npy", arrays[0])
    np.save("labels.npy", arrays[1])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    before, made = set(tmp_path.iterdir()), {}
    text = (ROOT / "docs/guides/training-in-python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), made)

    assert {path.name for path in set(tmp_path.iterdir()) - before} == {"badge.unsee", "sweep"}
    assert not [path for path in (tmp_path / "temporary").rglob("*") if path.is_file()]
    trained, (images, labels) = made["trained"], arrays
    assert trained.reached_goal and trained.contact_sheet.startswith(b"\xff\xd8")
    assert np.mean([bool(trained.scan(image)) for image in images] == labels) > 0.9
    [streamed] = trained.stream([images[0]])
    assert labels[0] and not np.array_equal(streamed.picture, images[0])
    assert np.array_equal(
        unsee.load("badge.unsee").apply(images[0]).picture, made["result"].picture
    )
    assert made["report"].best_accuracy > 0.7  # the patch gives it away
    assert made["channel"].reached_goal is False and "not reached" in made["channel"].warnings[0]
    assert made["logo"].record["examples"] and made["points"][0].row["verdict"] == "leaks"
