"""The things that an audit can attack, and the measures of one picture."""

import json
import shlex
import sys

import numpy as np
import pytest
from pictures import BOX, background, decodes, encoded, photo
from PIL import Image
from skimage.metrics import structural_similarity

import unsee
from unsee import UnseeError, audit
from unsee.audit.attacks import templates
from unsee.audit.metrics import distortion
from unsee.audit.subjects import subjects
from unsee.audit.subjects.subjects import Given

OUTLINE = np.array([[150, 60], [265, 60], [265, 175], [150, 175]], np.int32)
GREY = np.full((64, 64, 3), 128, np.uint8)


def released(subject, *pictures, names=None):
    files = [p if isinstance(p, bytes) else encoded(p) for p in pictures]
    givens = map(Given, files, names or [f"private/{n}.png" for n in range(len(files))])
    return [release.rgb for release in subjects.of(subject).release(givens)]


def python(code):
    return audit.command(f"{shlex.quote(sys.executable)} -c {shlex.quote(code)} {{in}} {{out}}")


def test_the_plain_baselines():
    assert decodes(*released(audit.baseline("none"), photo()))
    assert not decodes(*released(audit.baseline("Blur", sigma=6), photo()))
    [blocks] = released(audit.baseline("pixelation", block=7), photo())
    assert (blocks[:7, :7] == np.rint(photo()[:7, :7].mean((0, 1)))).all()
    assert (blocks[294:, 399:] == np.rint(photo()[294:, 399:].mean((0, 1)))).all()


def test_noise_has_the_scale_that_its_epsilon_requires():
    [noisy] = released(audit.baseline("laplace", epsilon=GREY.size * 255 / 10, seed=0), GREY)
    assert np.abs(noisy - 128.0).mean() == pytest.approx(10, rel=0.03)
    [cells] = released(
        audit.baseline("dp-pixelation", block=2, pixels=4, epsilon=76.5, seed=0), GREY
    )
    assert np.abs(cells - 128.0).mean() == pytest.approx(255 * 3 * 4 / 2**2 / 76.5, rel=0.06)


def test_noise_is_fresh_unless_seeded_and_each_picture_has_its_own():
    fresh, seeded = audit.baseline("laplace"), audit.baseline("laplace", seed=1)
    assert not np.array_equal(released(fresh, GREY), released(fresh, GREY))
    assert np.array_equal(released(seeded, GREY), released(seeded, GREY))
    assert not np.array_equal(*released(seeded, GREY, GREY))
    assert (len(fresh.warnings), len(seeded.warnings)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("fog", {}, "they are: none"),
        ("blur", {"epsilon": 1}, "has no epsilon"),
        ("laplace", {"epsilon": 0}, "above 0"),
    ],
)
def test_a_wrong_baseline(name, settings, cause):
    with pytest.raises(UnseeError, match=cause):
        audit.baseline(name, **settings)


def test_our_filter_is_audited_as_hide_writes_it():
    jpeg = encoded(photo(), "JPEG")
    [output] = released(unsee.load(), jpeg)
    assert decodes(jpeg) and not decodes(output)
    assert np.array_equal(output, subjects.pixels(unsee.hide(jpeg)))


@pytest.mark.parametrize("form", [np.copy, Image.fromarray, encoded, lambda rgb: rgb / 255])
def test_a_function_may_return_any_form_of_picture(form):
    assert np.array_equal(released(form, photo()), [photo()])


@pytest.mark.parametrize("form", [lambda rgb: None, lambda rgb: rgb * 1.0])
def test_a_function_that_returns_no_picture(form):
    with pytest.raises(UnseeError, match=r"gave no picture for private/0\.png"):
        released(form, photo())


def test_a_command_learns_nothing_from_names_formats_or_times(tmp_path):
    seen = tmp_path / "seen.json"
    spy = python(
        "import json, os, shutil, sys\n"
        "rows = [(e.path, e.stat().st_mtime) for e in os.scandir(sys.argv[1])]\n"
        f"json.dump(sorted(rows), open({str(seen)!r}, 'w'))\n"
        "shutil.copytree(*sys.argv[1:], dirs_exist_ok=True)"
    )
    files = encoded(photo(), "JPEG"), encoded(GREY)
    outputs = released(spy, *files, names=["private/me.jpg", "public/you.png"])
    assert all(np.array_equal(o, subjects.pixels(f)) for o, f in zip(outputs, files, strict=True))
    (one, time), (other, other_time) = json.loads(seen.read_text())
    assert one.endswith("0000000.png") and other == one.replace("0.png", "1.png")
    assert time == other_time


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: python("raise SystemExit('out of ink')"), "status 1; it said: out of ink"),
        (lambda: python("pass"), r"wrote no outputs for private/0\.png"),
        (lambda: audit.command("no-such-tool {in} {out}"), "no-such-tool cannot be run"),
        (lambda: audit.command("tool {in}"), "needs {in} and {out}"),
        (lambda: audit.command("tool '{in} {out}"), "cannot be split"),
    ],
)
def test_a_failing_command_is_named_with_the_cause(make, cause):
    with pytest.raises(UnseeError, match=cause):
        released(make(), GREY)


def test_earlier_outputs_are_found_by_name(tmp_path):
    names = ["private/a.png", "public/a.png"]
    for name, level in (("private.unsee/a.bmp", 1), ("public/a.unsee.png", 2), ("other/a.png", 3)):
        (tmp_path / name).parent.mkdir()
        Image.new("L", (4, 4), level).save(tmp_path / name)
    assert [o.max() for o in released(audit.outputs(tmp_path), GREY, GREY, names=names)] == [1, 2]
    with pytest.raises(UnseeError, match=r"no output for private/b\.png"):
        released(audit.outputs(tmp_path), GREY, names=["private/b.png"])
    with pytest.raises(UnseeError, match="could be the output of"):
        released(audit.outputs(tmp_path / "other"), GREY, GREY, names=names)


def test_distortion_agrees_with_closed_forms_and_with_scikit_image():
    changed = GREY.copy()
    changed[:16] += 51
    found = distortion.between(GREY, changed)
    assert (found.l1, found.mse, found.changed) == pytest.approx((0.05, 0.01, 0.25))
    [blurred] = released(audit.baseline("blur"), photo())
    expected = structural_similarity(
        photo(), blurred, channel_axis=2, gaussian_weights=True, use_sample_covariance=False
    )
    assert distortion.between(photo(), blurred).ssim == pytest.approx(expected, abs=1e-4)


def test_a_secret_is_missed_unless_nearly_all_of_it_changed():
    black, partly = photo(), photo()
    black[BOX], partly[60:150, 150:266] = 0, 0
    resaved = subjects.pixels(encoded(photo(), "JPEG", quality=60))
    outputs = photo(), resaved, partly, black, background()
    missed = [distortion.intact(photo(), output, OUTLINE) > distortion.MISSED for output in outputs]
    assert missed == [True, True, True, False, False]
    same = [distortion.between(photo(), output).looks_the_same for output in outputs]
    assert same == [True, True, False, False, False]


def test_template_matching_needs_more_than_half_an_overlap():
    assert templates.is_found(photo(), photo() // 2, OUTLINE)
    assert not templates.is_found(photo(), np.roll(photo(), 100, axis=1), OUTLINE)
    assert [templates.is_hit((0, 0, 12, 12), left, 0) for left in (3, 4)] == [True, False]
