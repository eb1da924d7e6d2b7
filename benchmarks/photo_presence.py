"""Hiding that there was a code or a marker in everyday photos, at their own size.

Run it again to resume. Delete the output folder to start afresh.
"""

import argparse
import csv
import json
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import zxingcpp
from PIL import Image

import unsee
from benchmarks import commands, labelled, photos, sets
from unsee.core import regions
from unsee.core.arrays import Array
from unsee.core.threads import all_cores

SIDES = (40, 200)
"""Of a secret with its quiet zone, before it leans."""
_QUALITIES = (75, 95)
_SYMBOLOGIES = ("QRCode", "QRCode", "QRCode", "DataMatrix", "Aztec")
_MOST_MEASURED, _LEAST_SIDE = 200, 200


def _item(rng: np.random.Generator, *, is_marker: bool) -> Array:
    """RGBA: an ArUco marker in a white border, or a code with a quiet zone of 1 to 4 modules."""
    if is_marker:
        family = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_1000)
        modules, rim = family.generateImageMarker(int(rng.integers(1000)), 7), 1
    else:
        format = getattr(zxingcpp.BarcodeFormat, rng.choice(_SYMBOLOGIES))
        square = {"force_square": True} if format == zxingcpp.BarcodeFormat.DataMatrix else {}
        code = zxingcpp.create_barcode(rng.bytes(rng.integers(6, 20)).hex(), format, **square)
        modules = np.array(zxingcpp.write_barcode_to_image(code, add_quiet_zones=False))
        rim = int(rng.integers(1, 5))
    drawn = Image.fromarray(np.pad(modules, rim, constant_values=255)).convert("RGBA")
    return np.array(drawn.resize((400, 400), Image.Resampling.NEAREST))


def _pair(job: tuple[Path, int, Path, bool]) -> str:
    """Write one photo without a secret and with one, at the same quality. Give the label."""
    folder, number, photo, has_markers = job
    rng, scene = np.random.default_rng(number), np.array(labelled.upright(photo).convert("RGB"))
    item = _item(rng, is_marker=has_markers and rng.random() < 0.4)
    private, outline = photos.set_into(scene, item, np.exp(rng.uniform(*np.log(SIDES))), rng)
    quality = int(rng.integers(*_QUALITIES))
    for part, picture in (("public", scene), ("private", private)):
        Image.fromarray(picture).save(folder / part / f"{number:05}.jpg", quality=quality)
    region = {"kind": "secret", "polygon": outline.tolist()}
    return json.dumps({"file": f"private/{number:05}.jpg", "regions": [region]})


def built(folder: Path, splits: dict[str, list[Path]], *, has_markers: bool) -> Path:
    """A folder with labels.csv (file, split, code, photo) and boxes.jsonl."""
    if not (folder / "labels.csv").exists():
        every = [(split, photo) for split, some in splits.items() for photo in some]
        for part in ("public", "private"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(all_cores()) as pool:
            jobs = [(folder, n, photo, has_markers) for n, (_, photo) in enumerate(every)]
            (folder / "boxes.jsonl").write_text("\n".join(pool.map(_pair, jobs, chunksize=8)))
        with (folder / "labels.csv").open("w", newline="") as table:
            rows = csv.writer(table)
            rows.writerow(["file", "split", "code", "photo"])
            for number, (split, photo) in enumerate(every):
                for has, part in enumerate(("public", "private")):
                    rows.writerow([f"{part}/{number:05}.jpg", split, has, photo.stem])
    return folder


def tightness(folder: Path, file: Path) -> str:
    """Of the test split's secrets: the area that is filled over their own, and those left whole."""
    with (folder / "labels.csv").open(newline="") as table:
        test = {row["file"] for row in csv.DictReader(table) if row["split"] == "test"}
    rows = map(json.loads, (folder / "boxes.jsonl").read_text().splitlines())
    filter, areas = unsee.load(file, fill="#000000"), []
    for row in islice((row for row in rows if row["file"] in test), _MOST_MEASURED):
        rgb = np.array(Image.open(folder / row["file"]))
        filled = regions.mask(filter.apply(rgb, key=bytes(range(32))).regions, *rgb.shape[:2])
        own = regions.mask([unsee.Region("", row["regions"][0]["polygon"])], *rgb.shape[:2])
        areas.append((filled.sum(), own.sum(), (own > filled).sum()))
    changed, own, left = np.transpose(areas)
    return (
        f"area changed {np.mean(changed / own):.2f} of the secret's on average, and"
        f" {changed.sum() / own.sum():.2f} in sum; wholly covered {np.mean(left == 0):.1%},"
        f" under half covered {np.mean(left > own / 2):.1%}"
    )


def splits(others: list[Path], training: int, test: int) -> dict[str, list[Path]]:
    """One in ten of the others joins `scenes/train`. Photos are used again if there are too few."""
    more = [photo for folder in others for photo in sets.pictures(folder)]
    more = [photo for photo in more if min(Image.open(photo).size) >= _LEAST_SIDE]
    pools = (
        sets.pictures(sets.unpacked("scenes/train")) + more[::10],
        [p for n, p in enumerate(more) if n % 10] + sets.pictures(sets.unpacked("scenes/dev")),
    )
    mixed = (np.random.default_rng(0).permutation(pool) for pool in pools)
    some = (list(islice(cycle(pool), n)) for pool, n in zip(mixed, (training, test), strict=True))
    return dict(zip(("train", "test"), some, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("others", nargs="*", type=Path, help="folders of photos beside `scenes`")
    parser.add_argument("--out", type=Path, default=sets.CACHE / "photo-presence")
    parser.add_argument("--count", type=int, default=2000, help="test pictures of each class")
    parser.add_argument("--training", type=int, default=2000, help="pictures of each class")
    parser.add_argument("--ways", nargs="+", choices=("built-in", "taught"), default=None)
    given = parser.parse_args()
    chosen = splits(given.others, given.training, given.count)
    print(f"{len(chosen['train'])} photos to train on, and {len(set(chosen['test']))} to test on")
    for way in given.ways or ("built-in", "taught"):
        folder = built(given.out / way, chosen, has_markers=way == "taught")
        file, data = given.out / f"{way}.unsee", [*commands.table(folder), "--group", "photo"]
        kinds = ["--kinds", "codes"] * (way == "built-in")
        minutes = commands.taught(file, *data, *kinds, "--hide-presence") / 60
        print(f"{way}, trained in {minutes:.1f} minutes: {tightness(folder, file)}", flush=True)
        saved, boxes = file.with_suffix(".json"), folder / "boxes.jsonl"
        result = commands.audited(saved, *data, "--filter", file, "--boxes", boxes, "--size", 128)
        unfiltered = max(row["accuracy"] for row in result["controls"]["unfiltered"])
        print(
            f"  {result['verdict']}; best attacker {result['best_accuracy']:.1%},"
            f" replay {result['replay']['accuracy']:.1%}, unfiltered {unfiltered:.1%}"
        )


if __name__ == "__main__":
    main()
