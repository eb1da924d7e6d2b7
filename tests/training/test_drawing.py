"""A channel's learned drawing, and its training on the faces of whole pictures."""

import cv2
import numpy as np
import pytest
import skimage.data
from brief import attackers_in_full  # noqa: F401
from pictures import background, covered

import unsee
from unsee import audit, training

HEAD = skimage.data.astronaut()[:256, 96:352]


def striped(rng, value):
    """Smooth colours, under sharp lines that are lost at half the size."""
    smooth = cv2.resize(rng.normal(110, 35, (3, 3, 3)) + 25 * value, (16, 16))
    return (smooth + 25 * (-1) ** np.arange(16)[:, None, None]).clip(0, 255).astype(np.uint8)


@pytest.mark.slow
@pytest.mark.usefixtures("briefly")
def test_it_draws_as_large_and_as_sharp_as_the_pictures_within_the_mse(monkeypatch):
    monkeypatch.setattr("unsee.training.channel.decoding.LEAST_PICTURES", 100)
    monkeypatch.setattr("unsee.training.channel.rounds.COUNT", 0)
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    pictures = [striped(rng, label) for label in labels]
    given = audit.PictureSet.from_arrays(pictures, labels=labels)
    filter = training.train_channel(given, max_mse=0.006, size=8, strict=False, device="cpu")
    outputs = np.array([filter.apply(one, seed=0).picture for one in pictures], float)
    assert (outputs[:, ::2] - outputs[:, 1::2]).mean() == pytest.approx(50, abs=12)
    small = (np.reshape(one, (-1, 8, 2, 8, 2, 3)).mean((2, 4)) / 255 for one in (outputs, pictures))
    assert filter.record["mse"] <= 0.006
    assert np.square(np.subtract(*small)).mean() == pytest.approx(filter.record["mse"], rel=0.25)


@pytest.mark.slow
@pytest.mark.usefixtures("briefly", "models")
def test_on_faces_it_learns_from_whole_pictures_and_redraws_the_face_alone(monkeypatch, tmp_path):
    monkeypatch.setattr("unsee.training.channel.rounds.COUNT", 0)
    rng, labels = np.random.default_rng(0), np.arange(100) % 2

    def scene(seed, label):
        head = (HEAD * rng.uniform(0.6, 1, 3)).astype(np.uint8)
        head[135:160, 105:150, 2] += np.uint8(35 * label)
        matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(-8, 8), rng.uniform(0.3, 0.4))
        matrix[:, 2] = rng.uniform(0, 50, 2)
        ground = background(160, 144, seed)
        return cv2.warpAffine(head, matrix, (160, 144), ground, borderMode=cv2.BORDER_TRANSPARENT)

    pictures = [background(160, 144), *map(scene, range(1, 100), labels[1:])]
    given = audit.PictureSet.from_arrays(pictures, labels=labels, split=["train"] * 100)
    filter = training.train_channel(given, max_mse=0.004, on="faces", size=16, strict=False)
    assert filter.record["without_a_face"] in range(1, 6)
    filter.save(tmp_path / "lips.unsee")
    result = unsee.load(tmp_path / "lips.unsee").apply(before := scene(100, 1))
    assert [region.kind for region in result.regions] == ["lips"]
    inside, is_same = covered(result.regions, before.shape), (result.picture == before).all(2)
    assert inside.mean() < 0.3 and is_same[~inside].all() and is_same[inside].mean() < 0.2
