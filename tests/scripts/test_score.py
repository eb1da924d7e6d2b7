"""The benchmarks' scorer, on pictures whose scores can be worked out by hand."""

import json

import cv2
import numpy as np
import pytest
from pictures import MAGENTA, background, photo
from PIL import ExifTags, Image

from benchmarks import score
from benchmarks.labelled import InputError

pytestmark = pytest.mark.slow

DIAMOND = [[100, 50], [150, 100], [100, 150], [50, 100]]
# How a camera stores an upright picture under each orientation tag.
STORED = {3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_90}


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def line(file="a.png", **polygons):
    regions = [{"kind": kind, "polygon": polygon} for kind, polygon in polygons.items()]
    return json.dumps({"file": file, "regions": regions})


def save(path, picture, orientation=1, is_tagged=True):
    image, exif = Image.fromarray(picture), Image.Exif()
    if orientation != 1:
        image = image.transpose(STORED[orientation])
    exif[ExifTags.Base.Orientation] = orientation if is_tagged else 1
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, exif=exif, quality=90)


def covered(*polygons):
    picture = background()
    for polygon in polygons:
        cv2.fillPoly(picture, [np.array(polygon)], MAGENTA)
    return picture


@pytest.fixture
def folders(tmp_path):
    """One picture with one secret, and an output in which it is painted."""
    save(tmp_path / "set" / "a.png", background())
    save(tmp_path / "out" / "a.png", covered(DIAMOND))
    (tmp_path / "set" / "labels.jsonl").write_text(line(code=DIAMOND))
    return tmp_path / "set", tmp_path / "out"


@pytest.mark.parametrize(
    ("label", "paint", "gone"),
    [
        (DIAMOND, [DIAMOND], 1),
        (DIAMOND, [], 0),
        (DIAMOND, [box(50, 50, 150, 130)], 0),  # 8% of the outline shows
        (box(50, 50, 150, 150), [DIAMOND], 1),  # a tilted object in its box
        (box(50, 50, 150, 150), [box(60, 60, 140, 140)], 0),  # the middle, but not the span
        (box(50, 50, 150, 150), [box(50, 90, 150, 110), box(90, 50, 110, 150)], 0),  # the reverse
        (box(-20, -20, 80, 80), [box(0, 0, 80, 80)], 1),  # cut by the frame
    ],
)
def test_what_counts_as_gone(folders, label, paint, gone):
    (folders[0] / "labels.jsonl").write_text(line(code=label))
    save(folders[1] / "a.png", covered(*paint))
    result = score.of_outputs(*folders)
    assert (result.gone, result.missed) == (gone, [] if gone else ["a.png"])


def test_the_measures_over_a_folder(folders):
    folder, out = folders
    word, face, stray = box(300, 20, 339, 39), box(20, 20, 29, 29), box(301, 201, 338, 228)
    lines = line(code=DIAMOND, keep=word), line("more/b.png", face=face, keep=word)
    (folder / "labels.jsonl").write_text("\n".join(lines))
    save(folder / "more" / "b.png", background())
    save(out / "more" / "b.png", covered(stray, box(301, 11, 318, 38)))
    assert score.of_outputs(folder, out) == score.Score(
        pictures=2,
        regions=2,
        gone=0.5,
        by_kind={"code": 1, "face": 0},
        kept=0.5,
        collateral=(40 * 30 + 20 * 30) / (400 * 300) / 2,  # the paint, with its rim of 1 px
        touched=0.5,
        missed=["more/b.png"],
    )
    assert score.of_outputs(folder, out, min_side=24).by_kind == {"code": 1}
    assert score.of_outputs(folder, out, max_side=24).by_kind == {"face": 0}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_as_windows_writes_them(folders, encoding):
    (folders[0] / "labels.jsonl").write_text(f"\r\n{line(code=DIAMOND)}\r\n \r\n", encoding)
    assert score.of_outputs(*folders).gone == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("\n", "names no picture"),
        (line() + "\n\n{oops", "line 3: it is not JSON"),
        ("[1]", 'line 1: it must be an object with a "file"'),
        ('{"file": "a.png", "regions": [{}]}', 'needs a "kind"'),
        (line(code=[1, 2, 3, 4]), "three or more"),
        (line(code=[[0, 0], [5, 5], [float("nan"), 0]]), "three or more"),
        (line("b.png"), "no picture b.png"),
        (line("../set/a.png"), "inside the folder"),
        (line() + "\n" + line(), "line 2: a.png has a line already"),
        (line(code=box(10, 320, 50, 380)), "outside .* 400×300 when upright"),
    ],
)
def test_bad_labels_are_explained(folders, labels, message):
    (folders[0] / "labels.jsonl").write_text(labels)
    with pytest.raises(InputError, match=message):
        score.of_outputs(*folders)


def test_outputs_that_are_resized_damaged_or_missing(folders):
    output = folders[1] / "a.png"
    save(output, background(200, 150))
    with pytest.raises(InputError, match="is 200×150, but its original is 400×300"):
        score.of_outputs(*folders)
    output.write_text("no picture")
    with pytest.raises(InputError, match="cannot be read"):
        score.of_outputs(*folders)
    output.unlink()
    with pytest.raises(InputError, match=r"a\.png is missing"):
        score.of_outputs(*folders)
    save(output.with_suffix(".jpg"), covered(DIAMOND))
    assert score.of_outputs(*folders).gone == 1


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("tool", ["keeps the tag", "turns the pixels", "drops the tag"])
def test_a_rotated_photo_is_scored_upright(folders, orientation, tool):
    folder, out = folders
    save(folder / "a.png", background(), orientation)
    stored = 1 if tool == "turns the pixels" else orientation
    save(out / "a.png", covered(DIAMOND), stored, is_tagged=tool == "keeps the tag")
    result = score.of_outputs(folder, out)
    assert (result.gone, result.collateral) == (1, 0)


def test_without_labels_all_paint_is_a_false_alarm(folders, capsys):
    folder, out = folders
    with pytest.raises(InputError, match="Name that folder"):
        score.of_outputs(folder.parent, out)
    (folder / "labels.jsonl").unlink()
    (folder / "notes.txt").touch()
    score.main([str(folder), "--painted", str(out)])
    printed = capsys.readouterr()
    assert "has no labels.jsonl" in printed.err
    assert [json.loads(printed.out)[key] for key in ("gone", "touched")] == [None, 1]


def test_the_command_paints_rotated_and_grey_photos_with_unsee(tmp_path, capsys):
    save(tmp_path / "phone.jpg", photo(), 6)
    save(tmp_path / "scans" / "grey.png", photo()[..., 0])
    lines = [line(name, code=box(150, 60, 265, 175)) for name in ("phone.jpg", "scans/grey.png")]
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    score.main([str(tmp_path), "--kinds", "codes"])
    result = json.loads(capsys.readouterr().out)
    assert (result["regions"], result["gone"], result["touched"]) == (2, 1, 0)
    with pytest.raises(SystemExit, match=r"(?s)unsee hide failed.*cats"):
        score.main([str(tmp_path), "--kinds", "cats"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("set --fill black", "--fill cannot be chosen"),
        ("set --painted out --kinds faces", "--kinds does not go with it"),
        ("set --painted set", "outside the labelled folder"),
        ("--kinds faces set", "before any option"),
    ],
)
def test_wrong_usage_is_explained(folders, monkeypatch, capsys, words, message):
    monkeypatch.chdir(folders[0].parent)
    with pytest.raises(SystemExit):
        score.main(words.split())
    assert message in capsys.readouterr().err
