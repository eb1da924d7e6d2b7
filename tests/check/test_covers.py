"""Weak covers are told, and strong ones and plain writing are not."""

from io import BytesIO

import numpy as np
import pytest
import skimage.data
from pictures import BOX, encoded, photo
from PIL import Image, ImageFilter
from writing import written

from unsee.batch.jobs import Watch
from unsee.check.examination import examine
from unsee.check.scope import Scope
from unsee.pipeline.settings import Settings

LINE = np.s_[30:70, 20:340]


def kinds(picture, only, format="PNG"):
    scope = Scope.of(Settings.of(kinds="codes,pii"), only)
    report = examine(BytesIO(encoded(np.asarray(picture), format)), scope, Watch())
    return {one.kind for one in report.findings}, {one.kind for one in report.warnings}


def marked(picture, place, opacity, colour=0):
    picture = np.array(picture)
    picture[place] = np.rint(picture[place] * (1 - opacity) + colour * opacity)
    return picture


def card():
    return written("Card 4111 1111 1111 1111", canvas=(360, 100), place=(30, 36))[0]


@pytest.mark.parametrize(("opacity", "colour"), [(0.98, 0), (0.75, 0), (0.96, 255)])
def test_text_under_a_marker(opacity, colour):
    found, _ = kinds(marked(card(), LINE, opacity, colour), "weak-cover,card-number")
    assert found == {"weak cover", "card number"}


@pytest.mark.parametrize("opacity", [0, 1])
def test_plain_text_and_an_opaque_bar_are_no_weak_cover(opacity):
    assert kinds(marked(card(), LINE, opacity), "weak-cover", "JPEG") == (set(), set())


def test_a_code_under_a_marker():
    wider = np.s_[BOX[0].start - 12 : BOX[0].stop + 12, BOX[1].start - 12 : BOX[1].stop + 12]
    assert kinds(marked(photo(), wider, 0.97), "weak-cover")[0] == {"weak cover"}
    assert kinds(marked(photo(), wider, 1), "weak-cover")[0] == set()


def test_pixelation_and_blur_are_only_warnings():
    picture, box = Image.fromarray(skimage.data.astronaut()), (160, 60, 288, 188)
    face, only = picture.crop(box), "pixelated-patch,blurred-patch"
    assert kinds(picture, only) == kinds(card(), only) == kinds(photo(), only) == (set(), set())
    picture.paste(face.reduce(8).resize(face.size, Image.Resampling.NEAREST), box)
    assert kinds(picture, only) == (set(), {"pixelated patch"})
    assert kinds(card().filter(ImageFilter.GaussianBlur(4)), only) == (set(), {"blurred patch"})
