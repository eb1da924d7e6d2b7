"""The checks that every kind gets, whether it is built in or not."""

from dataclasses import replace

import clips
import numpy as np
import pytest
from pictures import MAGENTA, covered, encoded, opened
from PIL import Image
from samples import SAMPLES

import unsee
from unsee import cli, fills
from unsee.core.canvas import Canvas
from unsee.detectors import registry
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings


@pytest.fixture(params=registry.BUILT_IN)
def case(request):
    """A filter that paints, a picture, and the mask of its secret."""
    if request.param == "faces":
        request.getfixturevalue("models")
    assert request.param in SAMPLES, "add a picture of the new kind to tests/support/samples.py"
    picture, mask = SAMPLES[request.param]()
    assert not (picture[mask] == MAGENTA).all(axis=1).any()
    return unsee.load(kinds=request.param, fill="#ff00ff"), picture, mask


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_it_is_covered_at_every_quarter_turn(case, turns):
    hider, picture, mask = case
    assert (hider.apply(np.rot90(picture, turns)).picture[np.rot90(mask, turns)] == MAGENTA).all()


def test_it_is_covered_in_a_photo_that_is_stored_on_its_side(case):
    hider, picture, mask = case
    (exif := Image.Exif())[0x0112] = 6
    hidden = hider.apply(encoded(np.rot90(picture).copy(), exif=exif)).picture
    assert (np.asarray(opened(hidden))[np.rot90(mask)] == MAGENTA).all()


@pytest.mark.parametrize("gain", [257, 4])
def test_it_is_covered_in_16_bits(case, gain):
    hider, picture, mask = case
    assert (hider.apply(picture.astype(np.uint16) * gain).picture[mask] == (65535, 0, 65535)).all()


def test_it_is_covered_under_faint_alpha(case):
    hider, picture, mask = case
    alpha = np.full(mask.shape, 3, np.uint8)
    alpha[:2] = 255
    assert (hider.apply(np.dstack([picture, alpha])).picture[mask] == (*MAGENTA, 255)).all()


def test_it_is_covered_in_a_clip_as_in_a_still(case, tmp_path):
    hider, picture, mask = case
    frames = [np.full_like(picture, 128), picture, picture, np.full_like(picture, 128)]
    frames = clips.pictures(clips.write(tmp_path / "in.mp4", frames))
    assert covered(hider.scan(frames[1]), mask.shape)[mask].all()
    assert all((one.picture[mask] == MAGENTA).all() for one in list(hider.stream(frames))[1:3])


@pytest.mark.parametrize("fill", [*fills.FILLS, "#123456"])
@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_every_region_is_filled_whatever_its_kinds_default(name, fill):
    """Two pictures that differ only inside the region must come out the same."""
    kind = replace(registry.BUILT_IN[name], fill=fills.named(fill))
    for label in kind.labels:
        region, outputs = unsee.Region(label, [(10, 10), (30, 10), (30, 30), (10, 30)]), []
        for shade in (0, 255):
            outputs.append(samples := np.full((48, 48, 3), 90, np.uint8))
            samples[10:31, 10:31] = shade
            redactor = Redactor(Settings(), (kind,))
            assert redactor.cover([Canvas(samples, "rgb")], [region]) == (region,)
        assert (outputs[0] == outputs[1]).all()


def test_a_label_that_a_kind_does_not_list_fails_the_run():
    outline = np.float32([(5, 5), (20, 5), (20, 20)])
    kind = replace(registry.BUILT_IN["codes"], detect=lambda scene: [("other", outline)])
    with pytest.raises(unsee.UnseeError, match="label that it does not list"):
        Redactor(Settings(), (kind,)).find([Canvas(np.zeros((32, 32, 3), np.uint8), "rgb")])


def test_the_help_lists_every_kind_and_no_label_belongs_to_two():
    kinds = registry.BUILT_IN.values()
    assert all(kind.description in cli.parsers()[1]["hide"].format_help() for kind in kinds)
    labels = [label for kind in kinds for label in kind.labels]
    assert len(labels) == len(set(labels))
