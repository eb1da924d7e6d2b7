"""Numbered tracks: listing them, saving them, and leaving some visible."""

import json
import re
import stat
from itertools import pairwise

import clips
import cv2
import numpy as np
import pytest
import skimage.data
from pictures import background, encoded, photo
from PIL import Image
from writing import written

from unsee.core import keyframes, polygons

SIZE, SIDE = (480, 200), 96
SQUARE = [[10, 10], [50, 10], [50, 50], [10, 50]]
HEADS = {
    "speaker": cv2.resize(skimage.data.astronaut()[20:220, 125:325], (SIDE, SIDE), None, 0, 0, 3),
    "passer": np.dstack(
        [cv2.resize(np.uint8(255 * skimage.data.lfw_subset()[1]), (52, 60), None, 0, 0, 2)] * 3
    ),
}


def frame(seed=0, **middles):
    """The later heads stand in front. It gives the middle of each face as rows and columns."""
    picture, faces = background(*SIZE, seed=seed), {}
    for name, x in middles.items():
        height, width = (head := HEADS[name]).shape[:2]
        picture[100 - height // 2 :, x - width // 2 :][:height, :width] = head
        faces[name] = np.s_[85:120, x - 15 : x + 15]
    return picture, faces


def painted(path):
    return [cv2.inRange(rgb, (200, 0, 200), (255, 70, 255)) > 0 for rgb in clips.pictures(path)]


def hidden(path, frames, name):
    return [paint[own[name]].all() for paint, (_, own) in zip(painted(path), frames, strict=True)]


def test_a_face_that_passes_in_front_of_a_spared_one_is_covered(call, models, tmp_path):
    frames = [frame(speaker=240, passer=x) for x in range(420, 60, -10)]
    clips.write(tmp_path / "a.mp4", [picture for picture, _ in frames])
    status, listed, _ = call("scan", "a.mp4", "--kinds", "faces", "--sheet", "sheet.png")
    assert status == 1
    assert re.search(r"^  track 1: face, 0:00\.000-0:01\.400, score 0\.9\d$", listed, re.M)
    assert Image.open(tmp_path / "sheet.png").height > 200
    assert stat.S_IMODE((tmp_path / "sheet.png").stat().st_mode) == 0o600
    (tmp_path / "a.json").write_text(call("scan", "a.mp4", "--kinds", "faces", "--tracks")[1])
    made = tmp_path / "a.unsee.mp4"
    for source in (("--kinds", "faces"), ("--regions", "a.json")):
        options = "hide", "a.mp4", *source, "--fill", "#ff00ff", "--overwrite"
        assert call(*options)[0] == 0
        assert all(hidden(made, frames, "speaker"))
        said = call(*options, "--except-track", "1")[2]
        assert "Left visible on purpose: track 1: face, 0:00.000-0:01.400." in said
        assert all(hidden(made, frames, "passer"))
        speaker = hidden(made, frames, "speaker")
        assert not any(speaker[:8] + speaker[-8:])


@pytest.mark.parametrize("seed", [0, 1], ids=["same room", "new shot"])
def test_a_number_does_not_pass_to_the_face_after_a_cut(call, models, tmp_path, seed):
    frames = [frame(speaker=240)] * 4 + [frame(seed, passer=240)] * 4
    clips.write(tmp_path / "a.mp4", [picture for picture, _ in frames])
    call("hide", "a.mp4", "--kinds", "faces", "--fill", "#ff00ff", "--except-track", "1")
    shown = [paint[85:120, 225:255].all() for paint in painted(tmp_path / "a.unsee.mp4")]
    assert (shown[0], shown[4:]) == (False, [True] * 4)


def test_a_faces_region_ends_at_a_cut(call, models, tmp_path):
    cup = cv2.resize(skimage.data.coffee(), SIZE)
    clips.write(
        tmp_path / "a.mp4", [cup] * 3 + [frame(speaker=x)[0] for x in (230, 236, 242)] + [cup] * 3
    )
    call("hide", "a.mp4", "--kinds", "faces", "--fill", "#ff00ff")
    assert [one.any() for one in painted(tmp_path / "a.unsee.mp4")] == [0] * 3 + [1] * 3 + [0] * 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hide", "a.mp4", "--except-track", "2"], "it has no track 2"),
        (["hide", "a.mp4", "--except-track", "one"], "takes numbers"),
        (["hide", "a.mp4", "a.png", "--except-track", "1"], "takes one clip"),
        (["hide", "a.png", "--except-track", "1"], "only a clip has tracks"),
        (["scan", "a.mp4", "--sheet", "a.png"], "give --overwrite"),
        (["scan", "a.png", "--sheet", "a.png", "--overwrite"], "never overwritten"),
    ],
)
def test_mistakes_write_nothing(call, tmp_path, words, message):
    clips.write(tmp_path / "a.mp4", clips.sliding(2))
    (tmp_path / "a.png").write_bytes(data := encoded(photo()))
    status, _, said = call(*words)
    assert (status, message in said, len(list(tmp_path.iterdir()))) == (2, True, 2)
    assert (tmp_path / "a.png").read_bytes() == data


def saved(tmp_path, file, *regions, version=2):
    document = {"version": version, "pictures": [{"file": file, "regions": regions}]}
    (tmp_path / "a.json").write_text(json.dumps(document))
    return "hide", file, "--regions", "a.json"


def test_a_region_lasts_moves_and_has_its_own_fill(call, tmp_path):
    clips.write(tmp_path / "a.mp4", [background(*SIZE)] * 10)
    later = (np.array(SQUARE) + np.array([200, 0])).tolist()[::-1]
    moving = [{"time": 0.32, "polygon": later}, {"time": "0:00.12", "polygon": SQUARE}]
    region = {"from": 0.05, "to": "0:00.33", "fill": "#FF00FF", "keyframes": moving}
    assert call(*saved(tmp_path, "a.mp4", region), "--fill", "bar")[0] == 0
    rows = [paint[30] for paint in painted(tmp_path / "a.unsee.mp4")]
    lefts = [int(row.argmax()) if row.any() else None for row in rows]
    assert lefts == [None, 10, 10, 10, 50, 90, 130, 170, 210, None]
    assert all(40 <= row.sum() <= 44 for row in rows[1:9])


def test_a_region_covers_a_frame_that_is_held_and_may_leave_the_picture(call, tmp_path):
    clips.write(tmp_path / "a.mkv", [background(*SIZE)] * 4, times=[0, 40, 5000, 9000])
    away = [
        {"time": 2, "polygon": SQUARE},
        {"time": 4, "polygon": (np.array(SQUARE) + 900).tolist()},
    ]
    call(*saved(tmp_path, "a.mkv", {"from": 2, "to": 6, "keyframes": away}), "--fill", "#ff00ff")
    assert [paint.any() for paint in painted(tmp_path / "a.unsee.mkv")] == [0, 1, 0, 0]


def test_a_number_that_two_saved_tracks_have_is_refused(call, tmp_path):
    clips.write(tmp_path / "a.mp4", [background(*SIZE)] * 2)
    words = saved(tmp_path, "a.mp4", *({"track": 1, "kind": n, "polygon": SQUARE} for n in "ab"))
    assert "two tracks 1" in call(*words, "--except-track", "1")[2]


@pytest.mark.slow
def test_a_number_does_not_pass_to_other_writing(call, tmp_path):
    pages = [written(f"Call ⟦+44 20 7946 09{end}⟧", canvas=(340, 70)) for end in ("58", "53")]
    clips.write(tmp_path / "a.mp4", [np.array(page[0]) for page in pages for _ in range(3)])
    call("hide", "a.mp4", "--kinds", "pii", "--fill", "#ff00ff", "--except-track", "1")
    assert [paint.any() for paint in painted(tmp_path / "a.unsee.mp4")] == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("version", "expected"), [(1, [1, 0]), (2, [1, 1])])
def test_a_region_with_no_time_is_in_every_frame_from_version_2(call, tmp_path, version, expected):
    clips.write(tmp_path / "a.mp4", [background(*SIZE)] * 2)
    call(*saved(tmp_path, "a.mp4", {"polygon": SQUARE}, version=version), "--fill", "#ff00ff")
    assert [paint.any() for paint in painted(tmp_path / "a.unsee.mp4")] == expected


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ({"from": 9, "to": 10}, "is in no frame"),
        ({"from": 2, "to": 1}, "earlier than"),
        ({"from": "soon"}, "must be in seconds"),
        ({"from": 0, "frame": 0}, 'has no "from"'),
        ({"fill": "blur"}, "the fill must be"),
        ({"keyframes": []}, "not both"),
        ({"track": "3"}, "whole number"),
    ],
)
def test_a_wrong_region_is_refused(call, tmp_path, region, message):
    clips.write(tmp_path / "a.mp4", [background(*SIZE)] * 2)
    status, _, said = call(*saved(tmp_path, "a.mp4", region | {"polygon": SQUARE}))
    assert (status, message in said, (tmp_path / "a.unsee.mp4").exists()) == (2, True, False)


@pytest.mark.parametrize("seed", range(5))
def test_few_keyframes_cover_every_outline(seed):
    rng, times = np.random.default_rng(seed), np.arange(80) / 25
    shape = rng.uniform(0, 150, (9, 2))
    outlines = [
        polygons.hull(shape * (1 + t / 9) + 60 * np.sin(t) + rng.normal(0, 0.4, (9, 2)))
        for t in times
    ]
    few = keyframes.fewest(times.tolist(), outlines)
    assert len(few) < 20
    for (start, first), (end, second) in pairwise(few):
        for time, outline in zip(times, outlines, strict=True):
            if start <= time <= end:
                moved = polygons.between(first, second, (time - start) / (end - start))
                assert polygons.share_inside(outline, moved) > 0.9999
                assert polygons.overlap(outline, moved) > 0.8
