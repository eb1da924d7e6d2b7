"""The fill `label`: what it writes, where, and that a later scan passes over it."""

import clips
import cv2
import numpy as np
import pytest
from pictures import background, covered, encoded, opened
from places import STORED
from writing import read, written

import unsee
from unsee.batch.jobs import Job, Watch
from unsee.batch.local import attempt
from unsee.batch.work import Hiding
from unsee.io.locations import File
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings

PAPER = np.full((320, 320, 3), 255, np.uint8)


def bar(kind, middle=(160, 160), sides=(240, 32), degrees=0):
    return unsee.Region(kind, cv2.boxPoints((middle, sides, degrees)).tolist())


def labelled(picture, *regions):
    return unsee.hide(picture, fill="label", regions=regions)


@pytest.mark.slow
def test_each_bar_says_its_own_kind_unless_that_may_be_private():
    regions = [bar("phone number", (160, 30)), bar("IBAN", (160, 60)), bar("Roe", (160, 290))]
    regions += [bar("credential", (160, 170), degrees=-20)]
    said = read(labelled(PAPER, *regions))
    assert all(word in said for word in ("phone number", "IBAN", "credential", "hidden"))
    assert "Roe" not in said


@pytest.mark.parametrize("degrees", [0, 30, -60, 90])
def test_the_caption_runs_along_its_bar_and_stays_inside(degrees):
    hidden = labelled(PAPER, region := bar("e-mail address", degrees=degrees))
    assert (hidden[~covered([region], PAPER.shape)] == 255).all()
    assert max(cv2.minAreaRect(np.argwhere(hidden[..., 0] < 100).astype(np.int32))[1]) > 150


def test_a_short_bar_gets_a_short_word_and_a_tiny_one_none():
    assert labelled(PAPER, bar("social security number", sides=(44, 18))).min() < 60
    assert labelled(PAPER, bar("social security number", sides=(12, 6))).min() > 150


def test_it_is_the_same_in_deep_and_palette_pixels():
    region = bar("face")
    ink = labelled(PAPER, region)[..., 0] < 40
    assert ink.sum() > 100
    assert labelled(PAPER.astype(np.uint16) * 257, region)[ink].max() < 41 * 257
    assert labelled(np.ones(PAPER.shape[:2], np.float32), region)[ink].max() < 41 / 255
    gif = labelled(encoded(PAPER, "GIF"), region)
    assert np.asarray(opened(gif).convert("L"))[ink].max() < 41


def test_a_decoy_has_the_caption_of_a_real_region():
    hider, key = unsee.load(STORED / "1" / "region.unsee", fill="label"), b"0123456789abcdef"
    result = hider.apply(picture := background(640, 480), key=key)
    [decoy] = result.regions
    real = hider.apply(picture, regions=[unsee.Region("region", decoy.polygon)], key=key)
    assert np.ptp(result.picture[covered([decoy], picture.shape)]) > 50
    assert np.array_equal(real.picture, result.picture)


@pytest.mark.slow
def test_a_clip_has_captions(tmp_path):
    source, spreads = clips.write(tmp_path / "in.mp4", clips.sliding(2)), {}
    for fill in ("bar", "label"):
        work, target = Hiding(Redactor.of(Settings.of(fill=fill))), tmp_path / f"{fill}.mp4"
        assert attempt(work, Job(File(source), File(target)), Watch()).is_done
        spreads[fill] = np.ptp(clips.pictures(target)[0][90:146, 55:140])
    assert spreads["bar"] < 20 < 100 < spreads["label"]


@pytest.mark.slow
def test_a_scan_passes_over_captions_but_not_over_the_same_words_on_paper():
    page = written("password: hunter2xyz!\nCall +44 20 7946 0958 555 0132\npassword: [credential]x")
    hider = unsee.load(kinds="pii", match="phone number", fill="label")
    result = hider.apply(page[0])
    assert len(result.regions) >= 3
    assert hider.scan(encoded(np.asarray(result.picture), "JPEG")) == ()
    assert hider.scan(written("Call [phone number] today")[0])
