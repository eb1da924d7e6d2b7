import json

import numpy as np
import pytest
from pictures import MAGENTA, decodes, photo
from PIL import Image

import unsee

# Users have stored files like this one. It must open in every release.
VERSION_1 = """{
  "format": "unsee-regions",
  "version": 1,
  "looked_for": ["codes"],
  "pictures": [
    {"file": "photo.png", "width": 400, "height": 300, "regions": [
      {"kind": "my name", "frame": 0, "polygon": [[10, 200], [89, 200], [89, 229], [10, 229]]}
    ]}
  ],
  "not_examined": []
}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.slow
def test_exactly_the_saved_regions_are_covered(run, tmp_path, encoding):
    (tmp_path / "r.json").write_text(VERSION_1, encoding=encoding)
    done = run("hide", "./photo.png", "--regions", "r.json", "--fill", "#ff00ff")
    expected = photo()
    expected[200:230, 10:90] = MAGENTA
    assert np.array_equal(Image.open(tmp_path / "photo.unsee.png"), expected)
    assert decodes(expected)
    assert "Looked for: nothing" in done.stderr


@pytest.mark.slow
def test_scanning_and_then_hiding_is_the_same_as_hiding(run, tmp_path):
    (tmp_path / "r.json").write_bytes(run("scan", "photo.png", "--json").stdout)
    (tmp_path / "elsewhere").mkdir()
    run("hide", "photo.png", "-o", "direct.png")
    run("hide", "../photo.png", "--regions", "../r.json", cwd=tmp_path / "elsewhere")
    assert (tmp_path / "direct.png").read_bytes() == (tmp_path / "photo.unsee.png").read_bytes()
    assert not decodes(Image.open(tmp_path / "direct.png"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "needs a newer unsee"),
        ('"version": 1,', '"version": 1', "line 4"),
        ("photo.png", "other.png", "not listed in r.json"),
        ('"width": 400', '"width": 800', "its regions are for 800×300"),
        ('"frame": 0', '"frame": 1', "in frame 1; the last is 0"),
        ('"width"', '"frame": 2, "width"', "a picture has no 'frame'"),
        ('"frame": 0', '"page": 1', "not 'page'"),
        ('"frame": 0', '"polygon": []', "given twice"),
        ("[89, 229], [10, 229]", "[10, 229], [89, 229]", "region 1: a region's edges cross"),
        ("[10, 200], [89, 200], [89, 229], [10, 229]", "[500, 0], [600, 0], [600, 9]", "outside"),
    ],
)
@pytest.mark.slow
def test_a_mistake_in_the_file_gives_its_cause_and_no_output(run, tmp_path, old, new, message):
    (tmp_path / "r.json").write_text(VERSION_1.replace(old, new))
    done = run("hide", "photo.png", "--regions", "r.json")
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "photo.unsee.png").exists()


def test_the_file_of_regions_is_an_input_too(run, tmp_path):
    (tmp_path / "r.json").write_text(VERSION_1)
    assert (
        run("hide", "photo.png", "--regions", "r.json", "-o", "r.json", "--overwrite").returncode
        == 2
    )
    assert json.loads((tmp_path / "r.json").read_text())["version"] == 1


@pytest.mark.parametrize(
    "polygon",
    [
        [(0, 0), (5, 5)],
        [(0, 0), (5, 5), (9, 9)],
        [(0, 0), (5, 0), ("5", 5)],
        [(0, 0), (5, 0), (5, float("nan"))],
        [(0, 0), (5, 0), (5, 1e30)],
        [(0.1, 0.2), (0.8, 0.2), (0.8, 0.9), (0.1, 0.9)],
        [0, 0, 5, 5],
        None,
    ],
)
def test_a_polygon_that_is_none_is_refused(polygon):
    with pytest.raises(unsee.UnseeError, match="polygon"):
        unsee.Region("test", polygon)
