"""The paper's obfuscator, and the filter file that carries it."""

import json
import math
import subprocess
import sys
import time
import zipfile

import brief
import labelled
import numpy as np
import onnx
import pytest
import torch
from brief import run_in_process  # noqa: F401
from pictures import encoded, opened, photo
from PIL import Image

import unsee
from unsee import UnseeError, training
from unsee.audit import PictureSet
from unsee.core import files, filter_file
from unsee.nn import devices
from unsee.training.autoencoder import game, networks, settings, trainer

SMALL = {"size": 16, "width": 0.06, "batch_size": 20}
FLAGS = [
    "--method",
    "autoencoder",
    "--size",
    16,
    "--width",
    0.06,
    "--batch-size",
    20,
    "--device",
    "cpu",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return labelled.write(tmp_path_factory.mktemp("set"), 300)


def trained(folder, path, device="cpu", **changes):
    pictures = PictureSet.from_table(folder / "labels.csv", secret="secret")
    training.train_autoencoder(pictures, device=device, strict=False, **SMALL | changes).save(path)
    return path


def archive(path, graph, **changes):
    """A filter file of format version 1, spelt out. Every later release must open it."""
    manifest = {
        "format": "unsee-filter",
        "version": 1,
        "method": "autoencoder",
        "settings": {"size": 16},
        "training": {},
        "graphs": ["obfuscator.onnx"],
    }
    with zipfile.ZipFile(path, "w") as zipped:
        zipped.writestr("manifest.json", json.dumps(manifest | changes))
        zipped.writestr("obfuscator.onnx", graph)
    return path


def negative(**saving):
    """A graph that multiplies pictures by -1."""
    helper, shape = onnx.helper, ["batch", 3, 16, 16]
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name in ("pictures", "y")
    ]
    factor = onnx.numpy_helper.from_array(np.full((3, 16, 16), -1, np.float32), "factor")
    graph = helper.make_graph(
        [helper.make_node("Mul", ["pictures", "factor"], ["y"])], "g", *ends, [factor]
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    if saving:
        onnx.save(model, "model.onnx", **saving)
    return model.SerializeToString()


def test_the_networks_are_the_papers():
    def layers(network):
        return [tuple(p.shape) for name, p in network.named_parameters() if "weight" in name]

    paper = settings.PRESETS["paper"]
    assert (paper.width, paper.learning_rate, paper.epochs, paper.batch_size) == (1, 1e-4, 1000, 50)
    with torch.device("meta"):
        attacker, obfuscator = networks.attacker(32, 1), networks.obfuscator(32, 1)
    down = [(64, 3, 5, 5), (128, 64, 5, 5)]
    assert layers(attacker) == [*down, (256, 128, 5, 5), (512, 256, 5, 5), (1, 2048)]
    up = [(2048, 512, 5, 5), (512, 256, 5, 5), (256, 128, 5, 5), (128, 3, 5, 5)]
    assert layers(obfuscator) == [*down, (8192, 8192), *up]


def test_the_objectives_are_the_papers():
    chances, labels = torch.tensor([0.9, 0.7, 0.2]), torch.tensor([1, 1, 0])
    weights = torch.tensor([1.5, 1.5, 3])
    linear = game.attacker_loss(chances.logit(), labels, weights, "linear")
    assert -linear == pytest.approx((0.9 + 0.7) / 2 + (1 - 0.2))
    log = game.attacker_loss(chances.logit(), labels, weights, "log")
    assert -log == pytest.approx(math.log(0.9 * 0.7) / 2 + math.log(0.8))
    both = game.obfuscator_loss(chances.logit(), torch.tensor(0.1), 0.25)
    assert both == pytest.approx(0.25 * 0.6 + 0.75 * 0.1)


def test_a_filter_file_gives_pytorchs_output(tmp_path):
    with devices.seeded(0):
        network = networks.obfuscator(16, 0.1)
        for weights in network.parameters():
            torch.nn.init.normal_(weights, std=0.1)
    picture = labelled.scene(np.random.default_rng(0))[0]
    expected = network(devices.tensor(picture[None], "cpu"))[0].detach().permute(1, 2, 0).numpy()
    path = archive(tmp_path / "f.unsee", trainer.exported(network, 16))
    output = unsee.load(path).apply(picture).picture
    assert output.std() > 10
    assert np.abs(output - (expected + 1) * 127.5).max() < 0.51


@pytest.mark.slow
def test_training_keeps_the_picture_and_loses_the_stamp(folder, tmp_path, device):
    filter = unsee.load(
        trained(folder, tmp_path / "f.unsee", device, epochs=40, learning_rate=2e-3)
    )
    rng, before, after, blank = np.random.default_rng(1), [], [], []
    for _ in range(30):
        clean = labelled.scene(rng)[0]
        private = labelled.stamp(clean, rng)[0]
        where = (private != clean).any(2)
        output = filter.apply(private).picture.astype(float)
        before.append(np.abs(private - clean.astype(float))[where].mean())
        after.append(np.abs(output - clean)[where].mean())
        blank.append(np.abs(output - clean).mean() / np.abs(clean - 127.0).mean())
    assert np.mean(before) > 120 and np.mean(after) < 40
    assert np.mean(blank) < 0.8


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_very_same_filter(run, folder, tmp_path):
    shared = ["train", *labelled.folders(folder), *FLAGS]
    words = [*shared, "-o", "killed.unsee", "--seed", 3]
    saved = tmp_path / "killed.unsee.checkpoint"
    command = [sys.executable, brief.__file__, *map(str, words), "--epochs", "100000"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not saved.exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert not (tmp_path / "killed.unsee").exists()
    assert saved.stat().st_mode & 0o077 == 0 or sys.platform == "win32"
    with files.whole(saved, overwrite=True) as partial:  # a kill in mid-save leaves such a file
        partial.write_bytes(saved.read_bytes())
    partial.touch()
    assert "differs in: seed" in run(*shared, "-o", "killed.unsee", "--seed", 4).stderr
    epochs = torch.load(saved)["step"] // 21 + 2
    done = run(*words, "--epochs", epochs)
    assert done.returncode == 0 and "resumed at step" in done.stderr and not saved.exists()
    assert not list(tmp_path.glob("*.partial"))
    run(*shared, "-o", "whole.unsee", "--seed", 3, "--epochs", epochs)
    assert (tmp_path / "killed.unsee").read_bytes() == (tmp_path / "whole.unsee").read_bytes()


@pytest.mark.slow
def test_minutes_end_a_run_with_a_filter_that_needs_no_pytorch(run, folder, tmp_path):
    done = run("train", *labelled.folders(folder), *FLAGS, "-o", "f.unsee", "--minutes", 0.01)
    assert done.returncode == 0 and "time ran out" in done.stderr
    record = filter_file.read(tmp_path / "f.unsee").training
    assert (record["private_pictures"], record["is_finished"]) == (210, False)
    program = "import sys; sys.modules['torch'] = None; from unsee.cli import main; main()"

    def without_pytorch(*words):
        command = [sys.executable, "-c", program, *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    hidden = without_pytorch("hide", "photo.png", "--filter", "f.unsee")
    assert hidden.returncode == 0 and "works at 16×16" in hidden.stderr
    assert Image.open(tmp_path / "photo.unsee.png").size == (400, 300)
    for words in (["audit", "--filter", "f.unsee"], ["train", *FLAGS, "-o", "g.unsee"]):
        refused = without_pytorch(*words, *labelled.folders(folder))
        assert refused.returncode == 2 and "pip install 'unsee[train]'" in refused.stderr


def test_training_needs_to_know_which_class_is_private(folder, tmp_path):
    text = (
        (folder / "labels.csv")
        .read_text()
        .replace("png,0", "png,day")
        .replace("png,1", "png,night")
    )
    (tmp_path / "labels.csv").write_text(text.replace("\np", f"\n{folder}/p"))
    with pytest.raises(UnseeError, match="which of 'day' and 'night' is private"):
        trained(tmp_path, tmp_path / "f.unsee")


@pytest.mark.parametrize("setting", [{"size": 20}, {"width": 0}, {"privacy_weight": math.nan}])
def test_a_wrong_setting(setting):
    with pytest.raises(UnseeError, match="must be"):
        settings.chosen("cpu", **setting)


@pytest.mark.parametrize(
    ("mode", "format"), [("RGB", "PNG"), ("L", "PNG"), ("RGBA", "PNG"), ("CMYK", "TIFF")]
)
def test_a_version_1_file_opens_and_redraws_every_sample(tmp_path, mode, format):
    image = Image.fromarray(photo()[::16, ::16][:16, :16]).convert(mode)
    if mode == "RGBA":
        image.putalpha(image.convert("L"))
    filter = unsee.load(archive(tmp_path / "f.unsee", negative()))
    output = opened(filter.apply(encoded(image, format)).picture)
    assert output.mode == mode
    assert np.abs(255.0 - np.array(image.convert("RGB")) - output.convert("RGB")).max() <= 2
    assert output.convert("RGBA").getchannel("A").getextrema() == (255, 255)
    with pytest.raises(UnseeError, match="cannot scan"):
        filter.scan(image)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "version 2, which needs a newer unsee"),
        ({"method": "magic"}, "'magic' needs a newer unsee"),
        ({"settings": {}}, "damaged"),
        ({"settings": {"size": 32}}, "damaged"),
        ({"graphs": ["other.onnx"]}, "damaged"),
        ({"format": "other"}, "no filter file"),
    ],
)
def test_a_newer_or_faulty_filter_file(tmp_path, changes, cause):
    with pytest.raises(UnseeError, match=cause):
        unsee.load(archive(tmp_path / "f.unsee", negative(), **changes))


def test_a_cut_or_corrupted_filter_file(tmp_path):
    path = archive(tmp_path / "f.unsee", negative())
    whole = path.read_bytes()
    for damaged in (b"", whole[:-30], whole[:2000] + b"?" + whole[2001:]):
        path.write_bytes(damaged)
        with pytest.raises(UnseeError, match=r"f\.unsee: it is damaged"):
            unsee.load(path)


def test_a_filter_file_reads_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = negative(save_as_external_data=True, location="weights.bin")
    assert (tmp_path / "weights.bin").stat().st_size > len(graph)
    with pytest.raises(UnseeError, match="refers to other files"):
        unsee.load(archive(tmp_path / "f.unsee", graph))
