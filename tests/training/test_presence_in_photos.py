"""Decoys for the built-in code detector, and regions that hug a tilted label."""

import csv
from random import Random

import cv2
import numpy as np
import pytest
from brief import command, run_in_process  # noqa: F401
from pictures import background, code, covered, decodes, encoded

import unsee
from unsee.core import quadrilaterals
from unsee.core.canvas import Canvas
from unsee.pipeline.outlined import Outlining
from unsee.training.region import distribution

KEY, SIZE = b"0123456789abcdef", (256, 224)


def with_label(seed):
    """A scene, the same with a tilted code, and the mask of the code's whole label."""
    rng, scene = np.random.default_rng(seed), background(*SIZE, seed) // 4 * 3
    label = np.pad(code(payload=f"no. {seed}"), 4 * rng.integers(1, 5), constant_values=255)
    matrix = cv2.getRotationMatrix2D((len(label) / 2,) * 2, rng.uniform(0, 90), rng.uniform(0.7, 1))
    matrix[:, 2] += rng.uniform(85, np.subtract(SIZE, 85)) - len(label) / 2
    ink, alpha = (cv2.warpAffine(one, matrix, SIZE)[..., None] for one in (label, 0 * label + 255))
    return scene, (scene * (1 - alpha / 255) + ink).astype(np.uint8), alpha[..., 0] > 127


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    with (folder / "labels.csv").open("w", newline="") as table:
        rows = csv.writer(table)
        rows.writerow(["file", "code", "scene"])
        for seed in range(40):
            for has, picture in enumerate(with_label(seed)[:2]):
                (folder / f"{seed}-{has}.jpg").write_bytes(encoded(picture, "JPEG", quality=90))
                rows.writerow([f"{seed}-{has}.jpg", has, seed])
    data = "--labels", "labels.csv", "--secret", "code", "--group", "scene"
    done = command(
        "train", *data, "--kinds", "Codes", "--hide-presence", "-o", "f.unsee", cwd=folder
    )
    assert done.returncode == 0, done.stderr
    return folder / "f.unsee"


@pytest.mark.slow
def test_the_whole_label_goes_and_a_clean_photo_gets_a_patch_like_it(trained):
    filter, areas = unsee.load(trained), []
    for seed in range(100, 112):
        public, private, label = with_label(seed)
        real, decoy = (filter.apply(picture, key=KEY) for picture in (private, public))
        assert decodes(private) and not decodes(real.picture)
        assert [region.kind for region in (*real.regions, *decoy.regions)] == ["f", "decoy"]
        masks = [covered(one.regions, label.shape) for one in (real, decoy)]
        assert masks[0][label].all() and real.picture[label].max() < 220
        areas.append([label.sum(), *map(np.sum, masks)])
    own, real, decoy = np.sum(areas, 0)
    assert real < 1.45 * own and decoy == pytest.approx(real, rel=0.2)


@pytest.mark.slow
def test_a_clip_gets_a_patch_in_every_frame(trained):
    public, private, _ = with_label(100)
    results = list(unsee.load(trained).stream([public, public, private], key=KEY))
    assert all(result.regions for result in results)
    assert decodes(private) and not decodes(results[2].picture)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--kinds", "codes"], "goes with --hide-presence"),
        (["--kinds", "faces", "--hide-presence"], "only --kinds codes"),
        (["--kinds", "codes", "--method", "channel"], "goes with --method region"),
    ],
)
def test_kinds_is_refused_where_it_would_do_nothing(run, options, said):
    done = run("train", "--private", "a", "--public", "b", "-o", "f.unsee", *options)
    assert done.returncode == 2 and said in done.stderr


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_takes_whole_blocks_of_a_jpeg_however_it_is_turned(orientation):
    canvas = Canvas(np.zeros((101, 117, 3), np.uint8), "rgb", orientation)
    shape = quadrilaterals.of([[(30, 20), (75, 33), (66, 70), (21, 61)]])
    plain, whole = (
        covered(
            Outlining(core=1, block=block).regions(shape, canvas.origin, "", 0), canvas.size[::-1]
        )
        for block in (1, 8)
    )
    canvas.upright[whole] = 1
    shares = canvas.stored[:96, :112, 0].reshape(12, 8, 14, 8).mean((1, 3))
    assert set(shares.ravel()) == {0, 1} and whole[plain].all() and whole.sum() < 1.5 * plain.sum()


def test_decoys_have_the_sizes_turns_and_places_of_the_real_outlines():
    rng = np.random.default_rng(0)
    real = [
        quadrilaterals.rectangle(
            cv2.boxPoints(
                ((rng.uniform(40, 120), rng.uniform(40, 260)), (side, side), rng.uniform(10, 30))
            )
        )[None]
        for side in rng.uniform(20, 50, 300)
    ]
    fitted = distribution.slanted(real, np.tile((400, 300), (300, 1)), 0.02, rng)
    again = type(fitted).loads(fitted.dumps())
    real, drawn = (
        np.vstack(real),
        np.vstack([again.drawn((400, 300), Random(n)) for n in range(600)]),
    )
    for measure in (
        quadrilaterals.spans,
        lambda shapes: shapes[..., 0].mean(1),
        lambda shapes: shapes[..., 1].mean(1),
        lambda shapes: 100 * np.ptp(shapes[..., 0], axis=1) / quadrilaterals.spans(shapes),
    ):
        wanted, got = (np.quantile(measure(one), [0.1, 0.5, 0.9]) for one in (real, drawn))
        assert got == pytest.approx(wanted, rel=0.12)
    assert np.abs(drawn[:, None] - real).max((2, 3)).min() > 0.1
