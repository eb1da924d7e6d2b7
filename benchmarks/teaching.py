"""Filters taught from photos: how much is gone, what else is painted, and how fast they run.

Run it again to resume. Delete the output folder to start afresh.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import zxingcpp
from PIL import Image

import unsee
from benchmarks import commands, photos, score, sets
from unsee.core.arrays import Array

LOGO_SIDES, SMALL_SIDES = (32, 200), (36, 56)


def scored(file: Path, folder: Path) -> str:
    result = score.of_unsee(folder, "--filter", file)
    gone = f"{result.gone:.1%} of {result.regions} gone, " if result.regions else ""
    return f"{gone}collateral {result.collateral:.2%}, {result.touched:.1%} touched"


def speed(file: Path, folder: Path) -> str:
    """Finding and filling, of pictures in memory."""
    pictures = [np.array(Image.open(path).convert("RGB")) for path in sets.pictures(folder)[:100]]

    def seconds(filter: unsee.Filter, **key: bytes) -> float:
        started = time.perf_counter()
        for picture in pictures:
            filter.apply(picture, **key)
        return time.perf_counter() - started

    ours, codes = unsee.load(file), unsee.load()
    key = {"key": bytes(range(32))} if ours._redactor.hides_presence else {}
    times = np.min([(seconds(ours, **key), seconds(codes)) for _ in range(3)], axis=0)
    return f"{times[0] / times[1]:.2f} times the code detector's time"


def plates(out: Path, seed: int) -> None:
    folder, file = photos.plates(seed), out / f"plates-{seed}.unsee"
    data = ["--private", folder / "private", "--public", folder / "public"]
    minutes = commands.taught(file, *data, "--seed", seed, "--minutes", 15) / 60
    unseen = folder / "unseen"
    print(f"Plates, taught in {minutes:.1f} minutes: {scored(file, unseen)}; {speed(file, unseen)}")


def few(out: Path, seed: int) -> None:
    folder, file = photos.few_plates(seed), out / f"few-{seed}.unsee"
    data = ["--private", folder / "private", "--public", folder / "public"]
    minutes = commands.taught(file, *data, "--seed", seed, "--minutes", 5) / 60
    print(f"Plates from 20 photos, in {minutes:.1f} minutes: {scored(file, folder / 'unseen')}")


def _dev(name: str, sides: tuple[int, int], items: list[Array] | None = None) -> Path:
    return photos.write(sets.CACHE / name, sets.pictures(sets.unpacked("scenes/dev")), sides, items)


def logo(out: Path, seed: int) -> None:
    file, clean = out / f"logo-{seed}.unsee", sets.unpacked("scenes/dev")
    data = ["--examples", photos.cutouts(), "--public", sets.unpacked("scenes/train")]
    minutes = commands.taught(file, *data, "--seed", seed) / 60
    print(f"Logo, taught in {minutes:.1f} minutes: {scored(file, _dev('logo-dev', LOGO_SIDES))}")
    print(f"  scenes/dev: {scored(file, clean)}; {speed(file, clean)}")


def _symbol(format: zxingcpp.BarcodeFormat, rng: np.random.Generator) -> Array:
    code = zxingcpp.create_barcode(rng.bytes(6).hex(), format)
    modules = np.array(zxingcpp.write_barcode_to_image(code, add_quiet_zones=False))
    return np.array(
        Image.fromarray(np.pad(modules, 1, constant_values=255))
        .convert("RGBA")
        .resize((256, 256), Image.Resampling.NEAREST)
    )


def whole(out: Path, seed: int) -> None:
    """100 photos with a small QR code and 100 without. Then things that it never saw."""
    rng, file = np.random.default_rng(0), out / f"whole-{seed}.unsee"
    scenes = [
        p
        for p in sets.pictures(sets.unpacked("scenes/train"))
        if np.prod(Image.open(p).size) >= 160_000
    ]
    scenes = [scenes[place] for place in rng.permutation(len(scenes))]
    codes = [_symbol(zxingcpp.BarcodeFormat.QRCode, rng) for _ in range(300)]
    private = photos.write(sets.CACHE / "whole-private", scenes[:100], SMALL_SIDES, codes[:100])
    public = photos.write(sets.CACHE / "whole-public", scenes[100:200], None)
    minutes = commands.taught(file, "--private", private, "--public", public, "--seed", seed) / 60
    print(f"Whole photos, taught in {minutes:.1f} minutes")
    print(f"  scenes/dev: {scored(file, sets.unpacked('scenes/dev'))}")
    matrices = [_symbol(zxingcpp.BarcodeFormat.DataMatrix, rng) for _ in range(200)]
    for name, items in {"QR code": codes[100:], "Data Matrix": matrices, "logo": None}.items():
        print(f"  With a {name}: {scored(file, _dev(f'small-{name}-dev', SMALL_SIDES, items))}")


def main() -> None:
    tasks = {"plates": plates, "few": few, "logo": logo, "whole": whole}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=sets.CACHE / "teaching")
    parser.add_argument("--tasks", nargs="+", choices=tasks, default=list(tasks))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in given.tasks:
        tasks[name](given.out, given.seed)


if __name__ == "__main__":
    main()
