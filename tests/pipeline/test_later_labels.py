"""A label that a release adds takes nothing from users who had the same word for their own."""

import json
import pickle
import shutil
from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
import pytest
from pictures import background
from places import STORED

import unsee
from unsee.detectors import registry
from unsee.io import saved_regions

BOX = [(10, 10), (60, 10), (60, 30), (10, 30)]
OWN, OTHER = np.s_[60:70, 90:100], np.s_[12:28, 12:58]


@pytest.fixture(autouse=True)
def finds_a_signature(monkeypatch):
    found = [("signature", np.float32(BOX))]
    kind = replace(registry.BUILT_IN["pii"], detect=lambda scene: found, load=lambda: None)
    monkeypatch.setitem(registry.BUILT_IN, "pii", kind)


def page():
    picture = background(128, 96)
    picture[OWN] = (255, 0, 0)
    return picture


def fill_of(hider, region):
    hidden = hider.apply(page(), regions=[region]).picture
    ways = {fill: unsee.hide(page(), fill=fill, regions=[region]) for fill in ("bar", "inpaint")}
    [fill] = [fill for fill, picture in ways.items() if np.array_equal(picture, hidden)]
    return fill


@pytest.mark.parametrize("kinds", ["codes", "pii"])
def test_only_a_region_that_was_found_gets_the_bar(kinds):
    hider, [found] = unsee.load(kinds=kinds), unsee.scan(page(), kinds="pii")
    [streamed] = next(unsee.load(kinds="pii").stream([page()])).regions
    [row] = saved_regions.rows(saved_regions.Entry("", (found,)))
    saved, older = saved_regions.listed(json.dumps([row, asdict(found)]))
    for region in (found, streamed, saved, pickle.loads(pickle.dumps(found))):
        assert fill_of(hider, region) == "bar"
    for region in (older, unsee.Region("signature", BOX), unsee.Region("identifier", BOX)):
        assert fill_of(hider, region) == "inpaint"
    assert fill_of(hider, unsee.Region("IBAN", BOX)) == "bar"


def test_a_taught_filter_keeps_its_label_and_its_fill(tmp_path):
    path = shutil.copy(STORED / "1" / "region.unsee", tmp_path / "signature.unsee")
    alone, beside, narrower = (
        unsee.load(path, **options).apply(page(), key=b"0123456789abcdef")
        for options in ({}, {"kinds": "pii"}, {"kinds": "pii", "exclude": "signature"})
    )
    assert [region.kind for region in beside.regions] == ["signature"] * 2
    assert (alone.picture[OWN] != page()[OWN]).any()
    assert np.array_equal(beside.picture[OWN], alone.picture[OWN])
    assert np.ptp(beside.picture[OTHER]) == 0 < np.ptp(alone.picture[OTHER])
    assert np.array_equal(narrower.picture, alone.picture)


@pytest.mark.parametrize("order", [1, -1])
def test_a_detector_keeps_its_name_and_its_fill(order):
    own = SimpleNamespace(name="signature", detect=lambda rgb: [(90, 60, 100, 70)], fill="#0000ff")
    hider = unsee.load(kinds=[own, "pii"][::order])
    still, streamed = hider.apply(page()).picture, next(hider.stream([page()])).picture
    assert (still[OWN] == (0, 0, 255)).all()
    assert (streamed[OWN] == (0, 0, 255)).all()
    assert np.ptp(still[OTHER]) == 0 < np.ptp(page()[OTHER])
