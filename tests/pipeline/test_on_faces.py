"""A channel on faces, in use. This one keeps 16×16 pixels, and trusts the landmarks' frame."""

from dataclasses import replace
from functools import cache

import clips
import cv2
import numpy as np
import onnx
import pytest
import skimage.data
from pictures import background, covered, decodes, encoded
from PIL import Image

import unsee
from unsee.core import filter_file
from unsee.detectors.faces import alignment
from unsee.detectors.faces.alignment import Pose

HEAD = skimage.data.astronaut()[:256, 96:352]
FACE, MOUTH = np.s_[68:175, 86:172], np.s_[135:160, 105:150]
FRAME = Pose(128 + 102j, 190)
GRAPHS = {
    "encoder": """(float[N,3,16,16] pictures) => (float[N,768] code)
        <float gain = {200}> { flat = Flatten(pictures) code = Mul(flat, gain) }""",
    "decoder": """(float[N,768] code) => (float[N,3,16,16] drawn)
        <float gain = {200}, int64[4] shape = {-1,3,16,16}>
        { flat = Div(code, gain) drawn = Reshape(flat, shape) }""",
    "aligner": """(float[2,3,40,40] pictures) => (float[2,4] offsets)
        <float[2,4] none = {0,0,0,0,0,0,0,0}> { offsets = Identity(none) }""",
}


@cache
def made():
    head = '<ir_version: 8, opset_import: ["" : 17]> graph '
    graphs = {
        f"{name}.onnx": onnx.parser.parse_model(head + text).SerializeToString()
        for name, text in GRAPHS.items()
    }
    settings = {"size": 16, "values": ["0", "1"], "aware": False, "radius": 1e4, "warnings": []}
    return filter_file.FilterFile("channel", settings | {"on": "faces"}, {}, graphs)


def written(path, **changes):
    path.write_bytes(filter_file.dumps(replace(made(), **changes)))
    return path


@pytest.fixture
def smile(models, tmp_path):
    return written(tmp_path / "smile.unsee")


def scene(head=HEAD, degrees=0, zoom=1, shift=(70, 20)):
    matrix = cv2.getRotationMatrix2D((128, 128), degrees, zoom) + np.c_[np.zeros((2, 2)), shift]
    flags = {"borderMode": cv2.BORDER_TRANSPARENT}
    return cv2.warpAffine(head, matrix, (400, 300), background(400, 300), **flags)


def fine_detail(picture):
    return picture - cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 1)


@pytest.mark.parametrize(("degrees", "zoom"), [(0, 1), (10, 0.5), (90, 1), (180, 0.7)])
def test_no_pixel_of_a_face_passes_and_the_rest_stays(smile, degrees, zoom):
    marked = np.zeros_like(HEAD)
    marked[FACE] = 255
    face = (scene(marked, degrees, zoom) == 255).all(axis=2)
    grain = np.random.default_rng(0).choice([-6, 6], (300, 400, 1))
    before = (scene(HEAD, degrees, zoom) + grain).clip(0, 255).astype(np.uint8)
    result = unsee.load(smile).apply(before)
    assert [region.kind for region in result.regions] == ["smile"]
    shown, left = ((fine_detail(p) * grain)[face].mean() / 36 for p in (before, result.picture))
    assert shown > 0.7 and abs(left) < 0.05
    outside = ~covered(result.regions, before.shape)
    assert np.array_equal(result.picture[outside], before[outside])
    assert (~outside).sum() < 3.5 * face.sum()
    assert np.abs(result.picture[face] - before[face].astype(int)).mean() < 25


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_deep_samples_and_alpha_are_redrawn_alike(smile, dtype):
    filter, white = unsee.load(smile), 1 if dtype == np.float32 else 65535
    rgba = np.dstack([scene(), np.full((300, 400), 255)])
    deep = filter.apply((rgba / 255 * white).astype(dtype), seed=0).picture
    assert deep.dtype == dtype and np.allclose(deep[..., 3], white)
    assert np.abs(deep[..., :3] / white * 255 - filter.apply(scene(), seed=0).picture).mean() < 1


def test_a_picture_that_is_a_face_and_no_more_is_redrawn_whole(smile):
    tight = alignment.measured(HEAD, FRAME).pose.crop(HEAD, 64)
    result = unsee.load(smile).apply(tight)
    assert covered(result.regions, tight.shape).all() and (result.picture != tight).mean() > 0.8


def test_a_square_picture_with_room_round_the_face_keeps_its_corners(smile):
    roomy = alignment.measured(HEAD, FRAME).pose.widened(1.45).crop(HEAD, 128)
    is_same = (unsee.load(smile).apply(roomy).picture == roomy).all(axis=2)
    assert is_same[:16].all() and is_same[:, :16].all() and is_same[54:74, 54:74].mean() < 0.1


def test_a_face_that_cannot_be_aligned_is_covered_and_the_summary_says_so(smile, run, tmp_path):
    picture = scene()
    picture[200:232, 340:372] = cv2.resize(HEAD, (32, 32), interpolation=cv2.INTER_AREA)
    (tmp_path / "two.png").write_bytes(encoded(picture))
    done = run("hide", "two.png", "--filter", smile, "--fill", "#ff00ff")
    assert done.returncode == 0 and "Redrawn by smile.unsee: 1 face." in done.stderr
    assert "Covered instead: 1 face that could not be aligned" in done.stderr
    is_paint = (np.array(Image.open(tmp_path / "two.unsee.png")) == (255, 0, 255)).all(axis=2)
    assert is_paint[209:221, 351:361].all() and not is_paint[:, :320].any()


def test_a_region_that_holds_a_second_face_is_covered(smile):
    picture, filter = scene(), unsee.load(smile)
    wide = [unsee.Region("smile", [(120, 40), (300, 40), (300, 220), (120, 220)])]
    assert [r.kind for r in filter.apply(picture, regions=wide).regions] == ["smile"]
    picture[150:220, 245:300] = cv2.resize(HEAD[40:180, 73:183], (55, 70))
    assert [r.kind for r in filter.apply(picture, regions=wide).regions] == ["unaligned face"]


def test_a_code_beside_a_face_is_covered_and_never_reaches_the_channel(smile):
    filter, label = unsee.load(smile, kinds="codes"), np.pad(clips.INK, 8, constant_values=255)
    one, other = scene(shift=(20, 20)), scene(shift=(20, 20))
    one[60:192, 215:347], other[60:192, 215:347] = label[..., None], label.T[..., None] // 2
    assert decodes(encoded(one)) and not decodes(encoded(filter.apply(one).picture))
    face = next(region for region in filter.scan(one) if region.kind == "smile")
    regions = [face, unsee.Region("code", [(215, 60), (346, 60), (346, 191), (215, 191)])]
    first, second = (filter.apply(p, regions=regions, seed=0).picture for p in (one, other))
    assert np.array_equal(first, second)


def test_in_a_clip_a_mouth_that_closes_changes_nothing(smile):
    closed, filter = HEAD.copy(), unsee.load(smile)
    closed[142:150, 110:146] = closed[152:160, 110:146]
    frames = [scene(head, shift=(0, 0)) for head in (HEAD, HEAD, closed, closed)]
    apart = [filter.apply(frame, seed=0).picture for frame in frames]
    assert np.abs(apart[0][MOUTH] - apart[3][MOUTH].astype(int)).max() > 10
    outputs = [result.picture for result in filter.stream(frames)]
    assert np.abs(outputs[0][FACE] - outputs[3][FACE].astype(int)).max() <= 1


def test_in_a_clip_the_drawn_face_moves_with_the_head_and_ends_at_a_cut(smile):
    frames = [scene(shift=(3 * number, 0)) for number in range(5)]
    frames.append(frames[-1] // 3)
    first, *_, last, cut = (r.picture.astype(int) for r in unsee.load(smile).stream(frames))
    assert np.abs(first[FACE] - last[FACE]).mean() > 10
    assert np.abs(first[FACE] - last[:, 12:][FACE]).mean() < 1.5
    assert cut[FACE].mean() < last[FACE].mean() / 2


@pytest.mark.slow
def test_hide_redraws_the_faces_of_a_video_file(smile, run, tmp_path):
    clips.write(tmp_path / "a.mp4", [scene(shift=(2 * number, 0)) for number in range(4)])
    done = run("hide", "a.mp4", "--filter", smile)
    assert (
        done.returncode == 0 and "in 4 of 4 frames" in done.stderr and "averaged" not in done.stderr
    )
    before, after = (clips.pictures(tmp_path / name)[0] for name in ("a.mp4", "a.unsee.mp4"))
    assert fine_detail(after)[MOUTH].std() < fine_detail(before)[MOUTH].std() / 4


def test_a_damaged_or_newer_filter_is_refused(tmp_path):
    file = made()
    without = file.graphs | {"aligner.onnx": file.graphs["encoder.onnx"]}
    with pytest.raises(unsee.UnseeError, match="damaged"):
        unsee.load(written(tmp_path / "f.unsee", graphs=without))
    with pytest.raises(unsee.UnseeError, match="newer unsee"):
        unsee.load(written(tmp_path / "f.unsee", settings=file.settings | {"on": "cars"}))
