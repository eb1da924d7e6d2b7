"""Plates, whole people, and the second look at faces."""

import zipfile

import cv2
import numpy as np
import pytest
import samples
import skimage.data
from pictures import MAGENTA, background, covered, opened
from places import SHARED

import unsee
from unsee.core import polygons
from unsee.demo import street
from unsee.detectors import registry
from unsee.detectors.faces import detector


def test_plates_go_and_signs_stay():
    picture = np.array(street.draw())
    cover = covered(unsee.scan(picture, kinds="plates"), picture.shape)
    assert cover[422:450, 212:338].all() and cover[355:373, 668:757].all()
    assert not cover[:300].any()


def test_a_person_is_outlined_and_an_animal_is_not():
    picture, body = samples.people()
    [region] = unsee.scan(picture, kinds="people")
    cover = covered([region], picture.shape)
    assert cover[body].all()
    assert not cover[:60, :50].any() and not cover[:60, 190:].any()
    assert unsee.scan(skimage.data.chelsea(), kinds="people") == ()


@pytest.mark.parametrize("name", ["soft-coated_wheaten_terrier", "voc100-2007_000175"])
def test_an_animal_that_yunet_takes_for_a_face_is_left(models, name):
    with zipfile.ZipFile(SHARED / "scenes.zip") as archive:
        [data] = (archive.read(one) for one in archive.namelist() if name in one)
    assert detector.candidates([np.array(opened(data).convert("RGB"))], None)[0].score > 0.75
    assert unsee.scan(data, kinds="faces") == ()


@pytest.mark.parametrize("kind", ["faces", "plates"])
def test_a_secret_across_a_panoramas_seam_is_covered(models, kind):
    picture, mask = samples.SAMPLES[kind]()
    whole, secret = background(1200, 600), np.zeros((600, 1200), bool)
    place = np.s_[100 : 100 + len(mask), : mask.shape[1]]
    whole[place], secret[place] = picture, mask
    shift = -round(np.nonzero(mask)[1].mean())
    whole, secret = np.roll(whole, shift, axis=1), np.roll(secret, shift, axis=1)
    assert secret[:, 0].any() and secret[:, -1].any()
    assert (unsee.hide(whole, kinds=kind, fill="#ff00ff")[secret] == MAGENTA).all()


def test_all_has_plates_and_not_people():
    assert registry.parsed("all") == ("codes", "faces", "text", "pii", "plates")


@pytest.mark.parametrize("name", ["plates", "people"])
def test_a_users_own_detector_keeps_a_name_that_is_now_built_in(name):
    class Own:
        def detect(self, picture):
            return [(10, 10, 40, 40)]

    Own.name = name
    assert [one.kind for one in unsee.scan(background(), kinds=[name, Own()])] == [name]


def test_convex_parts_hold_a_crowd_and_little_else():
    crowd = np.float32([(0, 0), (40, 0), (40, 90), (400, 90), (400, 120), (0, 120)])
    parts = polygons.convex_parts(crowd)
    inside, held = np.zeros((2, 130, 410), np.uint8)
    cv2.fillPoly(inside, [np.int32(crowd)], 1)
    for part in parts:
        cv2.fillConvexPoly(held, np.int32(part.round()), 1)
    assert (held >= inside).all()
    assert held.sum() < 1.5 * inside.sum() < cv2.contourArea(polygons.hull(crowd))
