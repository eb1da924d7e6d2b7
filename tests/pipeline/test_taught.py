"""Running a taught filter: its file, its regions, its decoys and their key."""

import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnx.parser
import pytest
from pictures import background, covered, decodes, encoded, opened, photo
from PIL import Image

import unsee
from unsee import UnseeError
from unsee.pipeline import keys

KEY, OTHER_KEY = b"0123456789abcdef", b"fedcba9876543210"
PINNED = (25, 33)
HEAD = '<ir_version: 8, opset_import: ["" : 17]> '
FINDS_RED = """finder (uint8[1, H, W, 3] picture) => (float[1, H, W] logits) {
    weights = Constant <value = float[3] {0.1, -0.1, -0.1}> ()
    bias = Constant <value = float {-20}> ()
    real = Cast <to = 1> (picture)
    redness = MatMul(real, weights)
    logits = Add(redness, bias)
}"""
FILLS_WITH_THE_MEAN = """fill (float[1, 32, 32, 5] window) => (float[1, 32, 32, 3] drawn) {
    first = Constant <value = int64[3] {0, 1, 2}> ()
    shape = Constant <value = int64[4] {1, 32, 32, 3}> ()
    colours = Gather <axis = 3> (window, first)
    mean = ReduceMean <axes = [1, 2]> (colours)
    drawn = Expand(mean, shape)
}"""
SEARCH = {"scale": 1, "side": 64, "least_side": 33, "sureness": 2, "margin": 1, "margin_share": 0}
BLUR = {"size": 0, "shape": 0, "across": 10, "down": 10, "follows": False}


def written(path, *, decoys=False, jitter=0, search=SEARCH, warnings=(), detector=FINDS_RED):
    """A region filter of format version 1, spelt out. Every later release must open it."""
    members = {
        name: onnx.parser.parse_model(HEAD + text).SerializeToString()
        for name, text in (("finder.onnx", detector), ("fill.onnx", FILLS_WITH_THE_MEAN))
    }
    if decoys:
        distribution = {
            "layouts": [[64, 48, 5, 5, 15, 15]],
            "blurs": [BLUR],
            "least_gap": 1,
            "jitter": jitter,
        }
        members["decoys.json"] = json.dumps(distribution)
    manifest = {
        "format": "unsee-filter",
        "version": 1,
        "method": "region",
        "settings": {"search": search, "hides_presence": decoys, "warnings": warnings},
        "training": {},
        "graphs": list(members),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {"manifest.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def plain(tmp_path):
    return written(tmp_path / "red.unsee")


@pytest.fixture
def hiding(tmp_path):
    return written(tmp_path / "hiding.unsee", decoys=True)


def scene(seed=0, red=None):
    picture = background(64, 48, seed)
    if red:
        picture[20:30, 30:40] = (red, 0, 0)
    return picture


def changed(before, after):
    return (before != after).any(-1)


def test_the_secret_is_covered_with_its_margin_and_nothing_else_is(plain):
    filter, before = unsee.load(plain), scene(red=255)
    result = filter.apply(before)
    assert result.regions == (unsee.Region("red", [(29, 19), (40, 19), (40, 30), (29, 30)]),)
    assert np.array_equal(changed(before, result.picture), covered(result.regions, before.shape))
    assert filter.scan(before) == result.regions
    assert filter.scan(result.picture) == ()
    assert np.array_equal(filter.apply(scene()).picture, scene())


def test_the_threshold_moves_what_is_found(plain):
    faint = scene(red=210)
    assert not unsee.load(plain).scan(faint)
    assert unsee.load(plain, threshold=0.2).scan(faint)
    assert not unsee.load(plain, threshold=0.99).scan(scene(red=255))


def test_a_picture_of_many_tiles_is_searched_to_its_last_corner(plain):
    picture = background(2600, 1300)
    picture[1280:, 2580:] = picture[660:690, 860:920] = (255, 0, 0)
    after = unsee.load(plain, fill="#000000").apply(picture).picture
    assert not (after == (255, 0, 0)).all(-1).any()
    assert changed(picture, after).sum() < 8000


def test_a_turned_photo_is_searched_upright_and_transparency_hides_nothing(plain):
    exif, filter = Image.Exif(), unsee.load(plain)
    exif[0x0112] = 6
    turned = encoded(np.rot90(scene(red=255)), exif=exif)
    assert filter.scan(turned) == filter.scan(scene(red=255))
    faint = np.dstack([scene(red=255), np.full((48, 64), 1, np.uint8)])
    assert filter.scan(faint) == filter.scan(scene(red=255))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("corner", [(9, 9), (140, 110), (300, 8)])
def test_the_learned_fill_never_sees_what_any_region_covers(plain, channels, dtype, corner):
    x, y = corner
    regions = [
        unsee.Region("red", [(0, 0), (x, 0), (x, y), (0, y)]),
        unsee.Region("other", [(5, 5), (160, 12), (20, 118)]),
    ]
    under, top = covered(regions, (120, 200)), 1 if dtype == np.float32 else np.iinfo(dtype).max
    first, second = (
        np.random.default_rng(0).uniform(0.01, 1, (2, 120, 200, channels)) * top
    ).astype(dtype)
    second[~under] = first[~under]
    one, other = (unsee.load(plain).apply(p, regions=regions).picture for p in (first, second))
    assert not np.array_equal(first, second)
    assert np.array_equal(one, other)
    assert np.array_equal(one[~under], first[~under])


def test_the_filters_own_fill_is_the_default_and_can_be_replaced(plain):
    picture = np.full((48, 64, 3), 255, np.uint8)
    picture[20:30, 30:40] = (255, 0, 0)
    own, asked = (unsee.load(plain, fill=f).apply(picture).picture for f in (None, "inpaint"))
    assert own[25, 35].tolist() == [round(127.5 * (2 - 12**2 / 32**2))] * 3
    assert asked[25, 35].tolist() == [255] * 3


def test_it_works_beside_the_code_detector(plain):
    picture = photo()
    picture[10:30, 10:30] = (255, 0, 0)
    assert decodes(unsee.load(plain).apply(picture).picture)
    result = unsee.load(plain, kinds="codes").apply(picture)
    assert sorted(region.kind for region in result.regions) == ["code", "red"]
    assert not decodes(result.picture)


def test_only_a_picture_without_the_secret_gets_a_decoy(hiding):
    filter = unsee.load(hiding)
    real, decoy = (filter.apply(scene(red=red), key=KEY).regions for red in (255, None))
    assert [region.kind for region in (*real, *decoy)] == ["hiding", "decoy"]
    assert filter.scan(scene()) == ()
    places = [filter.apply(scene(seed), key=KEY).regions[0].polygon for seed in range(300)]
    (left, top), (right, bottom) = np.transpose(places, (1, 2, 0))[[0, 2]]
    assert (left.min(), top.min(), right.max(), bottom.max()) == (0, 0, 63, 47)
    assert np.median(right - left) == np.median(bottom - top) == 11


def test_the_same_key_and_picture_give_the_same_decoy_in_every_release(hiding):
    flat = np.full((48, 64, 3), 100, np.uint8)
    assert unsee.load(hiding).apply(flat, key=KEY).regions[0].polygon[0] == PINNED
    assert unsee.load(hiding).apply(flat, key=OTHER_KEY).regions[0].polygon[0] != PINNED


def test_jitter_moves_real_regions_and_decoys_alike_and_only_outward(tmp_path):
    filter = unsee.load(written(tmp_path / "f.unsee", decoys=True, jitter=0.25))
    widths = {}
    for red in (255, None):
        regions = [filter.apply(scene(seed, red), key=KEY).regions[0] for seed in range(200)]
        inner = [r.polygon for r in regions if r.polygon[0][0] > 0 and r.polygon[1][0] < 63]
        widths[red] = {polygon[1][0] - polygon[0][0] + 1 for polygon in inner}
        assert not red or all(covered([r], (48, 64))[19:31, 29:41].all() for r in regions)
    assert widths[255] == widths[None] == set(range(12, 19))


def test_the_decoys_of_an_animation_hold_still(hiding):
    frames = [Image.fromarray(scene(seed)) for seed in range(3)]
    data = encoded(frames[0], save_all=True, append_images=frames[1:])
    regions = unsee.load(hiding).apply(data, key=KEY).regions
    assert [region.frame for region in regions] == [0, 1, 2]
    assert len({region.polygon for region in regions}) == 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (3, 3), (4, 700), (9, 9)])
def test_pictures_smaller_than_the_secret_work(hiding, shape):
    picture = np.full((*shape, 3), 90, np.uint8)
    assert unsee.load(hiding).apply(picture, key=KEY).picture.shape == picture.shape


@pytest.mark.slow
def test_the_default_key_is_made_once_for_its_owner_alone(run, hiding, home, tmp_path):
    assert run("scan", "photo.png", "--filter", hiding).returncode == 0
    assert not list(home.rglob("key"))
    first, second = (run("hide", "photo.png", "--filter", hiding, "-o", "-") for _ in range(2))
    [key] = home.rglob("key")
    assert str(key) in first.stderr
    assert str(key) not in second.stderr
    assert key.read_text().strip() not in first.stderr
    assert os.name == "nt" or key.stat().st_mode & 0o777 == 0o600
    assert first.stdout == second.stdout == unsee.load(hiding).apply(encoded(photo())).picture
    assert changed(photo(), np.array(opened(first.stdout))).any()

    other = run("hide", "photo.png", "--filter", hiding, "--key", "mine.key", "-o", "-")
    assert other.stdout != first.stdout
    (tmp_path / "edited.key").write_text(f" {(tmp_path / 'mine.key').read_text().strip()}\r\n")
    assert (
        run("hide", "photo.png", "--filter", hiding, "--key", "edited.key", "-o", "-").stdout
        == other.stdout
    )


def test_many_first_uses_at_once_agree_on_one_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(keys.read, [tmp_path / "new" / "key"] * 32))) == 1
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["key"]


def test_a_key_that_cannot_protect_is_refused(run, hiding, plain, tmp_path):
    (tmp_path / "short.key").write_text("hunter2")
    for filter, key, cause in (
        (hiding, "short.key", "16"),
        (hiding, ".", "key"),
        (plain, "k", "does nothing"),
    ):
        done = run("hide", "photo.png", "--filter", filter, "--key", key)
        assert (done.returncode, cause in done.stderr) == (2, True)
        assert "hunter2" not in done.stderr
    assert not (tmp_path / "photo.unsee.png").exists()
    assert not (tmp_path / "k").exists()


@pytest.mark.slow
def test_saved_regions_give_the_same_file_decoys_and_all(run, hiding, tmp_path):
    for name, red in (("a.png", 255), ("b.png", None)):
        (tmp_path / name).write_bytes(encoded(scene(red=red)))
        scanned = run("scan", name, "--filter", hiding, "--json")
        assert scanned.returncode == bool(red)
        (tmp_path / "r.json").write_bytes(scanned.stdout)
        direct, saved = (
            run("hide", name, "--filter", hiding, "-o", "-", *more)
            for more in ([], ["--regions", "r.json"])
        )
        assert direct.stdout == saved.stdout != encoded(scene(red=red))


def test_hide_repeats_the_trainings_warnings_and_needs_no_pytorch(tmp_path):
    file = written(tmp_path / "f.unsee", warnings=["It learned nothing."])
    (tmp_path / "a.png").write_bytes(encoded(scene(red=255)))
    program = "import sys; sys.modules['torch'] = None; from unsee.cli import main; main()"
    command = [sys.executable, "-c", program, "hide", tmp_path / "a.png", "--filter", file]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "hid 1 secret" in done.stderr
    assert "Warning about f.unsee: It learned nothing." in done.stderr


@pytest.mark.parametrize(
    "damage",
    [
        {"search": {}},
        {"search": {**SEARCH, "scale": 0}},
        {"search": {**SEARCH, "margin": -3}},
        {"search": {**SEARCH, "sureness": float("nan")}},
        {"decoys": True, "jitter": -1},
        {"detector": FILLS_WITH_THE_MEAN},
    ],
)
def test_a_damaged_file_is_named_when_it_is_opened(tmp_path, damage):
    with pytest.raises(UnseeError, match=r"bad\.unsee: it is damaged"):
        unsee.load(written(tmp_path / "bad.unsee", **damage))


def test_a_secret_that_leaves_an_animation_leaves_its_patch_in_place(hiding):
    frames = [Image.fromarray(scene(seed, red)) for seed, red in enumerate((None, 255, None))]
    data = encoded(frames[0], save_all=True, append_images=frames[1:])
    regions = unsee.load(hiding).apply(data, key=KEY).regions
    assert [region.kind for region in regions] == ["decoy", "hiding", "decoy"]
    assert len({region.polygon for region in regions}) == 1


def test_a_region_drawn_by_hand_is_treated_as_a_found_one(hiding):
    filter, picture = unsee.load(hiding), scene(red=255)
    drawn = [unsee.Region("by hand", filter.scan(picture)[0].polygon)]
    found, given = (filter.apply(picture, regions=r, key=KEY).picture for r in (None, drawn))
    assert np.array_equal(found, given)


def test_no_output_replaces_the_key(run, hiding, home, tmp_path):
    words = ["hide", "photo.png", "--filter", hiding, "--overwrite", "-o"]
    assert run(*words, "new.png", "--key", "new.png").returncode == 2
    assert run(*words, keys.default_path()).returncode == 2
    for key in (tmp_path / "new.png", keys.default_path()):
        assert len(bytes.fromhex(key.read_text())) == 32
    with pytest.raises(UnseeError, match="16"):
        unsee.load(hiding).apply(scene(), key=b"a" + b" " * 20)


def test_a_decoy_on_a_clear_ground_is_clear(hiding):
    clear = np.zeros((48, 64, 4), np.uint8)
    result = unsee.load(hiding).apply(clear, key=KEY)
    assert result.regions
    assert not result.picture.any()


def test_twelve_bits_in_a_file_of_sixteen_are_searched(plain):
    deep = scene(red=255).astype(np.uint16) * 16
    assert unsee.load(plain).scan(deep) == unsee.load(plain).scan(scene(red=255)) != ()
