from functools import partial

import cv2
import numpy as np
import pytest
import skimage.data
from pictures import background, covered
from PIL import Image

import unsee
from unsee.detectors.faces import model

FACE = np.s_[68:175, 182:268]
"""From the hair line to the chin, in scikit-image's portrait of an astronaut."""


def portrait():
    picture, face = skimage.data.astronaut(), np.zeros((512, 512), np.uint8)
    face[FACE] = 1
    return picture, face


def shrunk(layer):
    """The face is 14 px wide, in a photo of ordinary size."""
    whole = background(800, 600) if layer.ndim == 3 else np.zeros((600, 800), np.uint8)
    whole[300:384, 500:584] = cv2.resize(layer, (84, 84), interpolation=cv2.INTER_AREA)
    return whole


@pytest.mark.parametrize(
    "change",
    [
        np.copy,
        np.rot90,
        partial(np.rot90, k=2),
        partial(np.rot90, k=3),
        shrunk,
        lambda layer: cv2.resize(layer[FACE], (1700, 2100)),
    ],
    ids=["plain", "left", "upside down", "right", "tiny", "filling the frame"],
)
def test_a_face_is_covered_from_hair_line_to_chin(models, change):
    picture, face = (np.ascontiguousarray(change(layer)) for layer in portrait())
    cover = covered(unsee.scan(picture, kinds="faces"), picture.shape)
    assert cover[face > 0].mean() > 0.99
    assert cover.sum() < 5 * face.sum()


def test_an_independent_detector_finds_the_face_only_before(models):
    cascade = skimage.feature.Cascade(skimage.data.lbp_frontal_face_cascade_filename())

    def faces(picture):
        return cascade.detect_multi_scale(picture[:256, 100:356], 1.2, 1, (60, 60), (130, 130))

    assert faces(portrait()[0])
    assert not faces(unsee.hide(portrait()[0], kinds="faces"))
    assert unsee.scan(background(), kinds="faces") == ()


@pytest.mark.slow
def test_all_names_every_kind(models, run, tmp_path):
    Image.fromarray(portrait()[0][:256, 100:356]).save(tmp_path / "face.png")
    done = run("hide", "face.png", "photo.png", "--kinds", "all")
    assert done.returncode == 0
    for words in ("1 face", "1 code", "all writing", "credentials", "Hair, clothes"):
        assert words in done.stderr


@pytest.mark.parametrize("content", [None, b"another file"])
def test_without_the_model_the_command_says_how_to_get_it(run, tmp_path, monkeypatch, content):
    monkeypatch.setenv("UNSEE_MODELS", str(tmp_path))
    if content:
        (tmp_path / model.NAME).write_bytes(content)
    done = run("hide", "photo.png", "--kinds", "faces")
    assert done.returncode == 2 and not (tmp_path / "photo.unsee.png").exists()
    assert model.NAME in done.stderr and "UNSEE_MODELS" in done.stderr
    assert ("SHA-256" in done.stderr) == bool(content)
