"""Other people's detectors, as objects and as installed packages."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import clips
import numpy as np
import pytest
from pictures import background, decodes, encoded, opened, photo, roughness
from places import ROOT
from serving import served

import unsee

NOTE, YELLOW = np.s_[200:270, 30:110], (255, 232, 110)


def desk():
    picture = photo() // 2 * np.uint8([1, 1, 2])
    picture[NOTE] = (250, 230, 90)
    picture[220:250:4, 45:95] = 0
    return picture


def detector(found, **members):
    return SimpleNamespace(**{"name": "spots", "detect": lambda picture: found} | members)


@pytest.mark.parametrize(
    "found", [(30, 200, 110, 270), [(30, 200), (110, 200), (110, 270), (30, 270)]]
)
def test_an_object_is_a_kind_beside_the_built_in_ones(found):
    result = unsee.load(kinds=["codes", detector([found], fill="#102030")]).apply(desk())
    assert [region.kind for region in result.regions] == ["code", "spots"]
    assert decodes(desk())
    assert not decodes(result.picture)
    assert (result.picture[193:277, 23:117] == (16, 32, 48)).all()  # with the usual margin


def test_an_object_alone_replaces_the_default_kind_and_works_on_a_stream():
    hider = unsee.load(kinds=detector([(30, 200, 110, 270)], margin=0))
    for result in hider.stream([desk()] * 3):
        assert decodes(result.picture)
        assert (
            roughness(result.picture[NOTE].swapaxes(0, 1))
            < 3
            < roughness(desk()[NOTE].swapaxes(0, 1))
        )


@pytest.mark.parametrize(
    "found",
    [
        *([one] for one in [(0.1, 0.1, 1.002, 0.5), (50, 50, 20, 20), (500, 500, 600, 600), "box"]),
        *([one] for one in [(1, 2, 3), [(5, 5), (9, 9)], (0, 0, np.nan, 9), [], None]),
        (30, 200, 110, 270),
    ],
)
def test_what_is_no_outline_fails_the_run(found):
    with pytest.raises(unsee.UnseeError, match="the detector spots gave something"):
        unsee.hide(background(), kinds=[detector(found)])


def test_a_detector_that_fails_or_writes_gives_no_output_and_is_not_quoted():
    with pytest.raises(unsee.UnseeError, match=r"spots failed \(ValueError\)$"):
        unsee.hide(photo(), kinds=[detector([], detect=lambda picture: int("4711 secret"))])
    with pytest.raises(unsee.UnseeError, match="spots failed"):
        unsee.hide(photo(), kinds=[detector([], detect=lambda picture: picture.fill(0) or [])])
    with pytest.raises(unsee.UnseeError, match="spots failed"):
        unsee.hide(photo(), kinds=[detector(None)])


@pytest.mark.parametrize(
    ("kinds", "cause"),
    [
        ([detector([], fill="blur")], "the fill must be"),
        ([detector([], margin=-1)], "margin"),
        ([detector([], name="Two Words")], "needs a name"),
        ([detector([], name="faces")], "unsee itself uses"),
        ([detector([]), detector([])], "two detectors"),
        ([lambda picture: []], "a method detect"),
    ],
)
def test_a_mistake_in_a_detector_is_named_before_any_picture(kinds, cause):
    with pytest.raises(unsee.UnseeError, match=cause):
        unsee.load(kinds=kinds)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder, ROOT / "examples" / "unsee-notes"], check=True)
    return folder


@pytest.fixture
def installed(site, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    (tmp_path / "desk.png").write_bytes(encoded(desk()))
    return site


def is_blank(picture):
    return np.abs(np.asarray(picture)[NOTE].astype(int) - YELLOW).max() < 12


@pytest.mark.slow
def test_an_installed_package_adds_a_kind_to_the_command_but_not_to_all(installed, run, tmp_path):
    clips.write(tmp_path / "desk.mp4", [desk()] * 2)
    done = run("hide", "desk.png", "desk.mp4", "--kinds", "codes,notes")
    assert "Looked for: QR codes and barcodes; yellow sticky notes." in done.stderr
    output = (tmp_path / "desk.unsee.png").read_bytes()
    assert not is_blank(desk())
    assert is_blank(opened(output))
    assert is_blank(clips.pictures(tmp_path / "desk.unsee.mp4")[1])
    (tmp_path / "r.json").write_bytes(
        run("scan", "desk.png", "--kinds", "codes,notes", "--json").stdout
    )
    assert run("hide", "desk.png", "--regions", "r.json", "-o", "-").stdout == output
    assert "from the package unsee-notes 1.0" in run("scan", "--help").stdout.decode()
    program = "from unsee.detectors.registry import *; print(*parsed('all'), '/', *names())"
    listed = subprocess.check_output([sys.executable, "-c", program], text=True).split("/")
    assert ["notes" in names for names in listed] == [False, True]


@pytest.mark.slow
def test_an_installed_kind_is_served(installed):
    with served() as client:
        assert "notes" in client.post("/page/settings").json()["available"]
        assert "notes" in json.dumps(client.get("/openapi.json").json())
        assert is_blank(
            opened(client.post("/v1/hide?kinds=notes", content=encoded(desk())).content)
        )


@pytest.mark.slow
def test_an_installed_kind_runs_on_ray(installed, run, tmp_path):
    assert run("hide", "desk.png", "--kinds", "notes", "--engine", "ray").returncode == 0
    assert is_blank(opened((tmp_path / "desk.unsee.png").read_bytes()))


@pytest.mark.slow
def test_a_broken_package_fails_only_when_its_kind_is_asked_for(run, tmp_path, monkeypatch):
    (info := tmp_path / "site" / "broken-2.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: broken\nVersion: 2.0\n")
    (info / "entry_points.txt").write_text("[unsee.kinds]\nbad = gone:It\ncodes = gone:It\n")
    monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)
    assert run("hide", "--help").returncode == run("hide", "photo.png").returncode == 0
    done = run("scan", "photo.png", "--kinds", "bad")
    assert done.returncode == 2
    assert "the kind bad of broken 2.0 cannot be loaded" in done.stderr
