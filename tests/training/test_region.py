"""Training a region filter from picture-level labels, and from cut-outs."""

import json
import math
from pathlib import Path

import cv2
import labelled
import numpy as np
import pytest
import torch
from brief import attackers_in_full, command, run_in_process  # noqa: F401
from pictures import background, covered
from PIL import Image

import unsee
from unsee import UnseeError, audit, training
from unsee.core import boxes, filter_file
from unsee.core.progress import silent
from unsee.data.store import Store
from unsee.nn.budget import Budget
from unsee.training.region import backbone, evaluation, few, rounds, trainer
from unsee.training.region.attack import Attack
from unsee.training.region.dataset import Dataset

SIDE = 24
KEY = b"0123456789abcdef"


def budget():
    return Budget(math.inf, 0, torch.device("cpu"), silent)


def contents(folder):
    return audit.PictureSet.from_folders(
        private=folder / "private", public=folder / "public"
    )._contents


def with_marker(picture, rng):
    """The stamp, and a green marker that lies apart from it."""
    stamped, polygon = labelled.stamp(picture, rng)
    while True:
        x, y = rng.integers(SIDE - 2, size=2)
        if max(abs(x + 1 - polygon[0][0] - 2.5), abs(y + 1 - polygon[0][1] - 2.5)) > 6:
            stamped[y : y + 3, x : x + 3] = (0, 230, 0)
            return stamped, polygon


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A folder with mine.unsee, from pictures that are not copies of each other; and the log."""
    folder = labelled.write(
        tmp_path_factory.mktemp("set"), 400, side=SIDE, are_paired=False, stamp=with_marker
    )
    words = [
        "train",
        *labelled.folders(folder),
        "--hide-presence",
        "--device",
        "cpu",
        "-o",
        folder / "mine.unsee",
    ]
    done = command(*words, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder, done.stderr


@pytest.mark.slow
def test_all_of_the_secret_and_its_marker_is_covered_and_little_else(taught):
    filter, rng, whole, shares = (
        unsee.load(taught[0] / "mine.unsee"),
        np.random.default_rng(7),
        [],
        [],
    )
    for _ in range(200):
        public = labelled.scene(rng, SIDE)[0]
        private = with_marker(public, rng)[0]
        mask = covered(filter.scan(private), public.shape)
        whole.append(mask[(public != private).any(-1)].all() and not filter.scan(public))
        shares.append(mask.sum() / (8**2 + 5**2))
    assert np.mean(whole) >= 0.98
    assert np.median(shares) < 1.15  # one box may take in both, where they are close


@pytest.mark.slow
def test_decoys_hide_that_there_was_a_secret(taught, tmp_path):
    folder = labelled.write(tmp_path, 1100, side=SIDE, stamp=with_marker)
    pictures = audit.PictureSet.from_table(folder / "labels.csv", secret="secret")
    file = taught[0] / "mine.unsee"
    report = audit.run(pictures, unsee.load(file), boxes=folder / "boxes.jsonl", restore=True)
    found = json.loads(report.to_json())
    assert (report.verdict, found["training_done"]) == ("no leak found", 1)
    assert max(row["accuracy"] for row in found["controls"]["unfiltered"]) > 0.97
    assert "restoration" in [row["attacker"] for row in found["presence"]]
    assert report.best_accuracy < 0.57
    assert found["replay"]["accuracy"] < 0.62


@pytest.mark.slow
def test_the_person_is_told_how_it_went(taught):
    folder, log = taught
    assert "Misses, where nothing was found: 0 of 120" in log
    assert "False alarms, in public pictures: 0 of 120" in log
    assert "Warning" not in log
    sheet = np.array(Image.open(folder / "mine.sheet.jpg")).astype(int)
    assert (np.abs(sheet - (255, 0, 255)).max(-1) < 40).mean() > 0.03
    assert not list(folder.glob("*.checkpoint"))
    file = filter_file.read(folder / "mine.unsee")
    assert file.settings["hides_presence"]
    assert ("fill.onnx" in file.graphs) == (
        file.training["fill"]["learned"] < 0.97 * file.training["fill"]["inpaint"]
    )
    assert (folder / "mine.unsee").stat().st_size < 3e6


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_folders_that_do_not_differ_give_a_plain_warning(run, tmp_path):
    labelled.write(tmp_path, 60, are_paired=False, stamp=lambda picture, rng: (picture, []))
    done = run("train", *labelled.folders(tmp_path), "-o", "f.unsee", "--hide-presence")
    assert (done.returncode, "Warning: It learned nothing" in done.stderr) == (1, True)
    assert "It learned nothing" in run("hide", "photo.png", "--filter", "f.unsee").stderr


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_difference_in_the_background_is_named_and_a_kill_loses_one_stage(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_EXACT_STEPS", 100)

    def greener(picture, rng):
        return cv2.add(picture, (0, 90, 0, 0)), []

    labelled.write(tmp_path, 40, are_paired=False, stamp=greener)
    pictures = training.PictureSet.from_table(tmp_path / "labels.csv", secret="secret")
    tasks, saved = [], tmp_path / "f.checkpoint"

    def killing(task, share):
        if task.startswith("Training the detector"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train_region(pictures, checkpoint=saved, progress=killing, device="cpu")
    assert saved.exists()
    with pytest.warns(UserWarning) as issued:
        filter = training.train_region(
            pictures, checkpoint=saved, progress=lambda task, _: tasks.append(task), device="cpu"
        )
    assert not any(task.startswith("Round") for task in tasks)
    assert "probably learned the background" in filter.warnings[0]
    assert filter.warnings[0] in [str(one.message) for one in issued]
    with pytest.raises(UnseeError, match="differs in: hides presence"):
        training.train_region(pictures, hide_presence=True, checkpoint=saved)


def badge(side=60):
    drawn = np.zeros((side, side, 4), np.uint8)
    cv2.circle(drawn, (side // 2,) * 2, side // 2 - 1, (250, 240, 20, 255), -1)
    cv2.putText(
        drawn, "X", (side // 4, side * 3 // 4), 0, side / 42, (10, 10, 120, 255), side // 10
    )
    return Image.fromarray(drawn)


def photos(folder, count, *, has_badge=False, seed=0):
    folder.mkdir(parents=True)
    rng, places = np.random.default_rng(seed), {}
    for number in range(seed, seed + count):
        picture, (x, y) = Image.fromarray(background(160, 128, number)), rng.integers(80, size=2)
        if has_badge:
            picture.paste(badge(40), (x, y), badge(40))
        picture.save(path := folder / f"{number}.png")
        places[str(path)] = (x, y)
    return places


@pytest.mark.slow
def test_one_cut_out_trains_it_at_other_sizes_and_angles(tmp_path, monkeypatch, device):
    monkeypatch.setattr(trainer, "_AUGMENTED_STEPS", 250)
    photos(tmp_path / "public", 30)
    public, clean = training.PictureSet.from_public(tmp_path / "public"), background(500, 400, 99)
    filter = training.train_region(
        public, examples=[badge()], hide_presence=True, device=device, strict=False
    )
    assert filter.reached_goal
    assert filter.scan(clean) == ()
    assert {region.kind for region in filter.apply(clean, key=KEY).regions} == {"decoy"}
    for side, degrees in ((30, 0), (70, 130), (200, 40)):
        picture, item = Image.fromarray(clean), badge(side).rotate(degrees)
        picture.paste(item, (150, 90), item)
        mask = covered(filter.scan(picture), clean.shape)
        assert mask[(np.array(picture) != clean).any(-1)].all()
        assert mask.sum() < 4 * side**2


@pytest.mark.slow
def test_a_backbone_in_a_folder_locates_the_secret_in_photos(tmp_path):
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    Dinov2Model(
        Dinov2Config(hidden_size=48, num_hidden_layers=1, num_attention_heads=2)
    ).save_pretrained(tmp_path / "model")
    places = photos(tmp_path / "private", 40, has_badge=True)
    photos(tmp_path / "public", 40, seed=100)
    pictures = contents(tmp_path)
    with Store() as store:
        dataset = Dataset(pictures, pictures.to_train_on(10), store, silent)
        attacker = backbone.Backbone(backbone.loaded(str(tmp_path / "model")), dataset, budget())
        kept = rounds.chosen(rounds.played(attacker, dataset, budget(), 2), dataset)
    hits = []
    for place, found in kept.found.items():
        x, y = places[pictures.rows[dataset.sources[place]].path]
        hits.append(boxes.mask(found, (160, 128))[y : y + 40, x : x + 40].any())
    assert np.mean(hits) > 0.7  # its weights are random, so it sees little more than colour
    assert kept.cover < 0.05
    with pytest.raises(UnseeError, match="cannot load the backbone"):
        backbone.loaded(str(tmp_path / "public"))


@pytest.mark.parametrize(("leaks", "kept"), [((1, 1, 0), 2), ((1, 0.9, 0.7, 0.7), 1), ((0,), 0)])
def test_later_rounds_are_kept_only_if_they_end_the_leak(tmp_path, leaks, kept):
    pictures, left = contents(labelled.write(tmp_path, 30)), iter(leaks)

    def attacker(found, task):
        private = (np.arange(100) < 100 * next(left)).astype(float)
        more = {
            place: boxes.of([(4 * len(seen), 0, 4 * len(seen) + 3, 3)])
            for place, seen in found.items()
        }
        return Attack(private, np.zeros(100), 0.05, lambda sure: more)

    with Store() as store:
        dataset = Dataset(pictures, pictures.to_train_on(10), store, silent)
        played = rounds.played(attacker, dataset, budget(), 3)
    assert len(played) == len(leaks)
    assert {len(seen) for seen in rounds.chosen(played, dataset).found.values()} == {kept}


def test_a_background_that_still_gives_it_away_is_named():
    result = evaluation.Evaluation(
        private=30, missed=0, public=30, false_alarms=1, cover=0.05, sheet=b""
    )
    for auc, count in ((0.55, 0), (0.95, 1)):
        record = {"rounds": [{"is_kept": True, "cover": 0.05, "auc": auc}], "training_done": 1}
        assert len(evaluation.warnings(result, record)) == count


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--private private --public public --width 0.5", "--width goes with --method autoencoder"),
        (
            "--private private --public public --method autoencoder --hide-presence",
            "goes with --method region",
        ),
        ("--examples private --private private --public public", "--examples goes with --public"),
        ("--examples blank --public public", "is transparent"),
        ("--examples public --public public", "are the same"),
        ("--private private --public public", "too few pictures to train on"),
    ],
)
def test_wrong_usage_is_named(run, tmp_path, words, cause):
    labelled.write(tmp_path, 4)
    Path.mkdir(tmp_path / "blank")
    Image.new("RGBA", (40, 40)).save(tmp_path / "blank" / "logo.png")
    done = run("train", *words.split(), "-o", "f.unsee")
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("f.*"))


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_a_class_of_one_group_is_refused_and_a_table_without_a_test_split_is_named(tmp_path):
    labelled.write(tmp_path, 20, stamp=lambda picture, rng: (picture[::-1], []))
    head, *lines = (tmp_path / "labels.csv").read_text().splitlines()
    (table := tmp_path / "all.csv").write_text(
        "\n".join([f"{head},split,clip", *(f"{line},train,1" for line in lines)])
    )

    def train(**columns):
        return training.train_region(audit.PictureSet.from_table(table, secret="secret", **columns))

    with pytest.raises(UnseeError, match="of one group"):
        train(group="clip")
    with pytest.raises(training.MissedGoalError, match="It learned nothing") as missed:
        train()
    held = (filter := missed.value.filter).record["held_out"]
    assert (held["was_taught"], held["private"], filter.reached_goal) == (True, 20, False)


def test_from_few_pictures_it_picks_what_all_private_ones_share_and_no_public_one_has():
    """Each has a wheel, a thing of its own and, in the first half alone, a lamp."""
    noise = torch.Generator().manual_seed(0)
    plate, wheel, lamp = 2 * torch.randn(3, 32, generator=noise)
    features, labels = list(torch.randn(20, 50, 32, generator=noise)), [1, 0] * 10
    for number, (own, label) in enumerate(zip(features, labels, strict=True)):
        own[:3] += label * plate
        own[3:9] += wheel
        own[9:12] += 2 * torch.randn(32, generator=noise)
        own[12:15] += lamp * label * (number < 10)
    scores = few.scores(features, labels)
    assert all(set(own.topk(3).indices.tolist()) == {0, 1, 2} for own in scores[::2])
    assert min(own.max() for own in scores[::2]) > max(own.max() for own in scores[1::2])
