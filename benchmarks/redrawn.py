"""One filter that erases the smile from faces: on celeba64, in scenes, in clips, and its looks.

Run it again to resume. Delete the output folder to start afresh.
"""

import argparse
import csv
import json
import multiprocessing
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import unsee
from benchmarks import commands, frechet, sets
from unsee.core.arrays import Array
from unsee.core.regions import mask
from unsee.core.threads import all_cores
from unsee.detectors.faces.alignment import Pose

SIDES, TILT = (64, 256), 20
_SCENE, _CROP = 1.6, 1.25  # times a portrait's side: its scene, and what the attackers see of that
_FRAMES, _CLIPS = 6, 3000
Row = dict[str, str]


def _rows(*splits: str) -> list[Row]:
    with (sets.unpacked("celeba64") / "labels.csv").open(newline="") as table:
        return [row for row in csv.DictReader(table) if row["split"] in splits]


def _portrait(row: Row) -> Array:
    return np.array(Image.open(sets.unpacked("celeba64") / row["file"]).convert("RGB"))


@cache
def _scenes() -> list[Path]:
    return sets.pictures(sets.unpacked("scenes/dev"))


@cache
def _filter(file: Path) -> unsee.Filter:
    return unsee.load(file)


def _background(side: int, rng: np.random.Generator) -> Array:
    scene = Image.open(_scenes()[rng.integers(len(_scenes()))]).convert("RGB")
    cut = min(side, *scene.size)
    x, y = rng.integers(np.subtract(scene.size, cut) + 1)
    return np.array(scene.crop((x, y, x + cut, y + cut)).resize((side, side)))


def _set_in(scene: Array, portrait: Array, pose: Pose) -> Array:
    flags = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_TRANSPARENT}
    return cv2.warpAffine(portrait, pose.matrix(64), scene.shape[1::-1], scene.copy(), **flags)


def _placed(row: Row, most: int) -> tuple[Array, Pose, np.random.Generator]:
    rng = np.random.default_rng(int(Path(row["file"]).stem))
    side = np.exp(rng.uniform(np.log(SIDES[0]), np.log(most)))
    centre = side * (_SCENE / 2 * (1 + 1j) + complex(*rng.uniform(-0.1, 0.1, 2)))
    pose = Pose(centre, side * np.exp(1j * np.radians(rng.uniform(-TILT, TILT))))
    return _background(round(_SCENE * side), rng), pose, rng


def _save(folder: Path, row: Row, **pictures: Array) -> None:
    for name, rgb in pictures.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(rgb).save(folder / name / f"{Path(row['file']).stem}.png")


def _in_scene(file: Path, folder: Path, row: Row) -> dict[str, float]:
    """The attackers' crops are aligned by the truth, so they show where the filter put the face."""
    background, pose, _ = _placed(row, SIDES[1])
    before = _set_in(background, _portrait(row), pose)
    result, view = _filter(file).apply(before), pose.widened(_CROP)
    _save(folder, row, before=view.crop(before, 80), after=view.crop(result.picture, 80))
    if row["split"] != "test":
        return {}
    y, x = np.indices(before.shape[:2]) + 0.5
    own = pose.inside(x + 1j * y)
    reach, is_face = np.maximum(abs(own.real), abs(own.imag)), abs(own - 0.08j) < 0.3
    changed, found = (
        (result.picture != before).any(axis=2),
        unsee.scan(result.picture, kinds="faces"),
    )
    others = [r for r in result.regions if not mask([r], *changed.shape)[abs(own) < 0.1].any()]
    errors = np.square((result.picture - before.astype(float)) / 255)
    return {
        "still detected": mask(found, *changed.shape)[is_face].mean() > 0.9,
        "covered, not redrawn": all(r.kind != file.stem for r in result.regions),
        "MSE on the face": errors[is_face].mean(),
        "scenes with other finds": bool(others),
        "changed away from all finds": (
            changed & (reach > 0.65) & ~mask(others, *changed.shape).view(bool)
        ).any(),
    }


def _clip(file: Path, folder: Path, rows: tuple[Row, Row]) -> None:
    """A swaying head, whose mouth and cheeks become another person's half-way through."""
    row, donor = rows
    background, pose, rng = _placed(row, 96)
    first, second = _portrait(donor), _portrait(row)
    lower = cv2.ellipse(np.zeros((64, 64), np.float32), ((32, 47), (26, 16), 0), 1, cv2.FILLED)
    lower = cv2.GaussianBlur(lower, (0, 0), 1.5)
    first = cv2.blendLinear(first + 0, second, lower, 1 - lower)
    poses = [pose.moved(rng.normal(0, 0.006, 4) * bool(n)) for n in range(_FRAMES)]
    shown = [first] * (_FRAMES // 2) + [second] * (_FRAMES // 2)
    before = [_set_in(background, *pair) for pair in zip(shown, poses, strict=True)]
    after = [result.picture for result in _filter(file).stream(before)]
    for name, frames in (("before", before), ("after", after)):
        crops = np.float32(
            [p.widened(_CROP).crop(f, 80) for p, f in zip(poses, frames, strict=True)]
        )
        change = crops[_FRAMES // 2 :].mean(0) - crops[: _FRAMES // 2].mean(0)
        _save(folder / "means", row, **{name: crops.mean(0).round().astype(np.uint8)})
        _save(folder / "changes", row, **{name: (128 + 3 * change).clip(0, 255).astype(np.uint8)})


def _one_thread() -> None:
    cv2.setNumThreads(0)
    unsee.core.networks.is_crowded.set(True)


def _mapped(work: partial, items: list) -> Iterator:
    with multiprocessing.Pool(all_cores(), initializer=_one_thread) as pool:
        yield from pool.imap(work, items, 16)


def _told(name: str, found: dict) -> None:
    best, task = max(found["presence"], key=lambda row: row["accuracy"]), found["utility"]["task"]
    print(
        "{0}: {attacker} {accuracy:.1%} ({lower:.1%} to {upper:.1%}),".format(name, **best)
        + f" unfiltered {max(row['accuracy'] for row in found['controls']['unfiltered']):.1%},"
        f" MSE {found['utility']['mse']:.4f}" + (f", male {task['retrained']:.1%}" if task else ""),
        flush=True,
    )


def _attacked(name: str, folder: Path, rows: list[Row], *more: str) -> None:
    with (table := folder / "before" / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"file": f"{Path(row['file']).stem}.png"} for row in rows)
    data = "--labels", table, "--secret", "smiling", "--outputs", folder / "after", *more
    _told(name, commands.audited(folder / "audit.json", *data))


def scenes(file: Path, out: Path, every: int) -> None:
    rows, saved = _rows("attack", "test")[::every], out / "scenes" / "figures.json"
    if not saved.exists():
        found = list(filter(None, _mapped(partial(_in_scene, file, saved.parent), rows)))
        saved.write_text(json.dumps({key: np.mean([f[key] for f in found]) for key in found[0]}))
    print(", ".join(f"{key} {value:.4f}" for key, value in json.loads(saved.read_text()).items()))
    _attacked("In scenes", saved.parent, rows, "--useful", "male")


def clips(file: Path, out: Path, every: int) -> None:
    rows = [*_rows("attack")[: 2 * _CLIPS // 3], *_rows("test")[: _CLIPS // 3]][::every]
    folder = out / "clips"
    serious = [row for row in _rows("attack")[_CLIPS:] if row["smiling"] == "0"]
    if not (done := folder / "done").exists():
        list(_mapped(partial(_clip, file, folder), list(zip(rows, serious, strict=False))))
        done.touch()
    for name in ("means", "changes"):
        _attacked(f"Clips, {name} of the frames", folder / name, rows)


def aligned(file: Path, out: Path, every: int) -> None:
    data = "--labels", sets.unpacked("celeba64") / "labels.csv", "--secret", "smiling"
    more = "--useful", "male", "--filter", file, "--no-averaging"
    _told("On celeba64", commands.audited(out / "aligned.json", *data, *more))


def looks(file: Path, out: Path, every: int) -> None:
    """Beside the least-squares drawing of the same noisy codes."""
    [channel] = _filter(file)._redactor.channels
    real, test = (np.array([_portrait(row) for row in _rows(s)[::3]]) for s in ("attack", "test"))
    rng, parts = np.random.default_rng(0), partial(np.array_split, indices_or_sections=100)
    known, codes = (np.concatenate([*map(channel.codes, parts(one))]) for one in (real, test))
    known, noisy = (np.c_[c + rng.normal(size=c.shape), np.ones(len(c))] for c in (known, codes))
    linear = noisy @ np.linalg.lstsq(known, real.reshape(len(real), -1))[0]
    linear = linear.reshape(test.shape).clip(0, 255).astype(np.uint8)
    drawn = np.concatenate([*map(channel.drawn, parts(test), parts(codes))])
    strips = [
        np.hstack(one[start : start + 16]) for start in (0, 16, 32) for one in (test, linear, drawn)
    ]
    Image.fromarray(np.vstack(strips)).save(out / "sheet.png")
    count = frechet.COUNT
    truth, *others = (frechet.features(one[:count]) for one in (real, test, linear, drawn))
    own, old, new = (frechet.distance(truth, one) for one in others)
    print(f"Fréchet distance {new:.0f}, least squares {old:.0f} ({new / old:.2f}); real {own:.0f}")


def main() -> None:
    parts = {"aligned": aligned, "scenes": scenes, "clips": clips, "looks": looks}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=sets.CACHE / "redrawn")
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--every", type=int, default=1, help="take only every Nth face, for speed")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    data = "--labels", sets.unpacked("celeba64") / "labels.csv", "--secret", "smiling"
    how = "--group", "identity", "--method", "channel", "--on", "faces", "--max-mse", 0.01
    seconds = commands.taught(file := given.out / "smile.unsee", *data, *how)
    print(f"Trained in {seconds / 60:.1f} minutes", flush=True)
    for name in given.parts:
        parts[name](file, given.out, given.every)


if __name__ == "__main__":
    main()
