import dataclasses
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pictures import BOX, PAYLOAD, covered, decodes, encoded, opened, photo, roughness
from PIL import Image
from places import ROOT

import unsee


def test_each_type_comes_back_as_it_was_given(tmp_path):
    array, path = photo(), tmp_path / "photo.png"
    array.flags.writeable = False
    image, data = Image.fromarray(array), encoded(array)
    path.write_bytes(data)
    assert decodes(array) == [PAYLOAD]
    cases = [(array, np.ndarray), (image, Image.Image), (data, bytes), (bytearray(data), bytearray)]
    for given, kind in [*cases, (path, Image.Image), (str(path), Image.Image)]:
        hidden = unsee.hide(given)
        assert isinstance(hidden, kind)
        assert not decodes(bytes(hidden) if kind is bytearray else hidden)
        assert unsee.scan(given) == unsee.scan(array)
    assert np.array_equal(image, photo())
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    "array",
    [
        photo()[..., 1],
        photo()[..., 1:2],
        photo()[..., ::-1],
        np.asfortranarray(photo()),
        photo().astype(">u2") * 16,
        photo().astype(np.float32) / 255,
        photo()[..., 0] > 40,
    ],
    ids=["grey", "one channel", "reversed", "columns first", "12 bits", "float", "bool"],
)
def test_an_array_keeps_its_shape_and_type(array):
    original = array.copy()
    result = unsee.load().apply(array)
    assert (result.picture.shape, result.picture.dtype) == (array.shape, array.dtype)
    assert covered(result.regions, array.shape)[BOX].all()
    assert roughness(result.picture[BOX]) < roughness(array[BOX]) / 5
    assert np.array_equal(array, original)


@pytest.mark.parametrize(
    ("dtype", "outlier"), [("uint16", 65535), ("float32", -9999), ("float32", -3e38)]
)
@pytest.mark.parametrize("rows", [1, 40])
def test_outlying_samples_do_not_blind_the_detector(dtype, outlier, rows):
    array = photo()[..., 1].astype(dtype)
    array[:rows, : 10 * rows] = outlier
    assert covered(unsee.scan(array), array.shape)[BOX].all()


def test_a_picture_without_codes_is_still_a_copy():
    array = np.full((50, 50, 3), 90, np.uint8)
    hidden = unsee.hide(array)
    assert np.array_equal(hidden, array)
    assert not np.shares_memory(hidden, array)


def test_a_pillow_image_comes_back_upright_and_without_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "at home"
    image = opened(encoded(np.rot90(photo()), "JPEG", exif=exif, comment=b"at home"))
    hidden = unsee.hide(image, fill="#000000")
    assert (image.size, hidden.size) == ((300, 400), (400, 300))
    assert not np.asarray(hidden)[BOX].any()
    assert b"at home" in encoded(image, "JPEG")
    assert b"at home" not in encoded(hidden, "JPEG")
    assert not hidden.getexif()


def test_an_animation_from_a_path_keeps_its_frames(tmp_path):
    frames = [Image.fromarray(photo(seed)) for seed in range(3)]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:])
    hidden = unsee.hide(tmp_path / "a.gif")
    assert hidden.n_frames == 3
    hidden.seek(2)
    assert decodes(frames[2])
    assert not decodes(hidden)


def test_one_filter_serves_many_threads():
    hider, pictures = unsee.load(fill="mosaic"), [np.roll(photo(n), 9 * n, 1) for n in range(12)]
    alone = [hider.apply(picture) for picture in pictures]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(hider.apply, pictures))
    for one, other in zip(alone, together, strict=True):
        assert len(one.regions) == 1
        assert one.regions == other.regions
        assert np.array_equal(one.picture, other.picture)
    with pytest.raises(dataclasses.FrozenInstanceError):
        hider._redactor = None


def test_no_regions_means_cover_nothing():
    assert np.array_equal(unsee.hide(photo(), regions=[]), photo())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: unsee.hide(42), TypeError, "not int"),
        (lambda: unsee.hide(b""), unsee.UnseeError, "empty"),
        (lambda: unsee.hide(b"just words"), unsee.UnseeError, "not a picture"),
        (lambda: unsee.hide("no such file.jpg"), FileNotFoundError, "no such file"),
        (lambda: unsee.hide(np.zeros((3, 50, 50), np.uint8)), unsee.UnseeError, "H×W"),
        (lambda: unsee.hide(np.zeros((50, 50), np.int64)), unsee.UnseeError, "int64"),
        (lambda: unsee.hide(np.zeros((0, 50), np.uint8)), unsee.UnseeError, "no pixels"),
        (lambda: unsee.hide(photo(), regions=[(1, 2, 3, 4)]), TypeError, "Region"),
        (lambda: unsee.load(kinds="codes,cats"), unsee.UnseeError, "'cats'"),
        (lambda: unsee.hide(photo(), regions=[], threshold=0.1), unsee.UnseeError, "not go with"),
        (lambda: unsee.load(kinds=[]), unsee.UnseeError, "the kinds are"),
        (lambda: unsee.load(threshold=1), unsee.UnseeError, "below 1"),
        (lambda: unsee.load(threshold=float("nan")), unsee.UnseeError, "below 1"),
    ],
)
def test_bad_input_gets_a_clear_error(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_hiding_imports_no_training_or_terminal_library(tmp_path):
    (tmp_path / "a.png").write_bytes(encoded(photo()))
    program = "import sys, unsee; unsee.hide('a.png'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "onnxruntime" in modules.split()
    assert not {"torch", "rich"} & set(modules.split())


@pytest.mark.parametrize("page", ["docs/guides/python.md", "docs/guides/own-detector.md"])
def test_the_documented_examples_run(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8")
    (tmp_path / "photo.jpg").write_bytes(encoded(photo(), "JPEG"))
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert decodes(Image.open("photo.jpg"))
    assert not decodes(Image.open("shareable.jpg"))
