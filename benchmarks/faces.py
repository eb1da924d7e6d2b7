"""How many faces are gone, and how fast, beside deface."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks import commands, sets

_LEAST_SIDE = 24
# deface has no magenta fill, so its own drawing of solid masks is run on a magenta picture.
_DEFACE_MASKS = """
import pathlib, sys, numpy, imageio.v2 as io
from deface.centerface import CenterFace
from deface.deface import anonymize_frame
finder = CenterFace()
for path in pathlib.Path(sys.argv[1]).iterdir():
    picture = io.imread(path)
    mask = numpy.full_like(picture, 255)
    anonymize_frame(finder(picture, threshold=0.2)[0], mask, 1.3, "solid", False, False, None, 20)
    io.imsave(pathlib.Path(sys.argv[2]) / path.name, (255 - mask) * numpy.uint8((1, 0, 1)))
"""


def _report(title: str, labelled: Path, out: Path) -> None:
    scores = sets.scorer()["score"](labelled, out, _LEAST_SIDE)
    del scores["missed"]
    print(title, json.dumps(scores), flush=True)


def cover(work: Path) -> None:
    for name in ("faces-dev", "scenes/dev"):
        out = work / name.replace("/", "-")
        commands.hide(sets.unpacked(name), out, "--kinds", "faces", "--fill", "#ff00ff")
        _report(f"{name} unsee", sets.unpacked(name), out)
        (plain := work / f"{out.name}-plain").mkdir()
        (masks := work / f"{out.name}-masks").mkdir()
        for path in sets.pictures(sets.unpacked(name)):
            shutil.copy(path, plain)
        commands.seconds([commands.peer("python"), "-c", _DEFACE_MASKS, plain, masks])
        _report(f"{name} deface", sets.unpacked(name), masks)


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


def audit(work: Path) -> None:
    table = sets.unpacked("celeba64") / "labels.csv"
    arguments = "--labels", table, "--secret", "male", "--kinds", "faces"
    result = commands.audited(sets.CACHE / "faces-male.json", *arguments)
    print(json.dumps({key: result[key] for key in ("presence", "utility")}, indent=1))


def main() -> None:
    parts = {part.__name__: part for part in (cover, speed, audit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as name:
        parts[parser.parse_args().part](Path(name))


if __name__ == "__main__":
    main()
