"""How many faces are gone, and how fast, beside deface."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks import commands, labelled, score, sets

_LEAST_SIDE = 24
# deface has no magenta fill, so its own drawing of solid masks is run on a magenta picture.
_DEFACE_MASKS = """
import pathlib, sys, numpy, imageio.v2 as io
from deface.centerface import CenterFace
from deface.deface import anonymize_frame
detector = CenterFace()
for path in pathlib.Path(sys.argv[1]).iterdir():
    picture = io.imread(path)
    mask = numpy.full_like(picture, 255)
    anonymize_frame(detector(picture, threshold=0.2)[0], mask, 1.3, "solid", False, False, None, 20)
    io.imsave(pathlib.Path(sys.argv[2]) / path.name, (255 - mask) * numpy.uint8((1, 0, 1)))
"""


def _by_deface(folder: Path, work: Path) -> Path:
    """deface reads one flat folder, so it gets copies with numbers for names."""
    plain, masks, names = work / "plain", work / "masks", list(labelled.read(folder))
    plain.mkdir()
    masks.mkdir()
    for number, name in enumerate(names):
        with labelled.opened(path := folder / name) as image:
            if image.mode == "RGB":
                shutil.copy(path, plain / f"{number}{path.suffix}")
            else:
                labelled.upright(path).save(plain / f"{number}.png")
    commands.seconds([commands.peer("python"), "-c", _DEFACE_MASKS, plain, masks])
    for mask in masks.iterdir():
        target = work / "deface" / f"{names[int(mask.stem)]}{mask.suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        mask.rename(target)
    return work / "deface"


def cover(folders: list[Path], with_peers: bool) -> None:
    for folder in folders or map(sets.unpacked, ("faces-dev", "scenes/dev")):
        ours = score.of_unsee(folder, "--kinds", "faces", min_side=_LEAST_SIDE)
        print(sets.title(folder), "unsee", ours, flush=True)
        if with_peers:
            with tempfile.TemporaryDirectory() as work:
                masks = _by_deface(folder, Path(work))
                theirs = score.of_outputs(folder, masks, min_side=_LEAST_SIDE)
            print(sets.title(folder), "deface", theirs, flush=True)


def speed(work: Path) -> None:
    """Whole commands at their defaults, on the set's own WebP files and on JPEGs of them."""
    for suffix in (".webp", ".jpg"):
        (folder := work / suffix[1:]).mkdir()
        for path in sets.pictures(sets.unpacked("faces-dev")):
            copy = (folder / path.name).with_suffix(suffix)
            shutil.copy(path, copy) if suffix == ".webp" else Image.open(path).save(
                copy, quality=90
            )
        ours = commands.words("hide", folder, "-o", work / "out", "--kinds", "faces", "--overwrite")
        mine = statistics.median(commands.seconds(ours) for _ in range(3))
        theirs = commands.seconds([commands.peer("deface"), *sets.pictures(folder)])
        print(f"speed over deface, {suffix}: {theirs / mine:.2f} ({mine:.1f} s, {theirs:.1f} s)")


def audit() -> None:
    table = sets.unpacked("celeba64") / "labels.csv"
    arguments = "--labels", table, "--secret", "male", "--kinds", "faces"
    result = commands.audited(sets.CACHE / "faces-male.json", *arguments)
    print(json.dumps({key: result[key] for key in ("presence", "utility")}, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    covering = parts.add_parser("cover")
    sets.add_folders(covering)
    covering.add_argument("--no-peers", action="store_true", help="leave deface out")
    parts.add_parser("speed")
    parts.add_parser("audit")
    args = parser.parse_args()
    if args.part == "cover":
        cover(args.folders, not args.no_peers)
    elif args.part == "audit":
        audit()
    else:
        with tempfile.TemporaryDirectory() as name:
            speed(Path(name))


if __name__ == "__main__":
    main()
