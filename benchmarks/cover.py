"""How many codes are gone, and what else is painted, beside zxing-cpp and OpenCV."""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import zxingcpp
from PIL import Image

from benchmarks import peers, sets
from benchmarks.commands import hide
from unsee.core.arrays import Array
from unsee.core.regions import mask
from unsee.pipeline import plan

SCORER = sets.scorer()


def _paint(size: tuple[int, int], outlines: list[Array], path: Path) -> None:
    """A peer's finds get the same margin as ours."""
    outlines = [outline for outline in outlines if np.abs(outline).max() < 4 * max(size)]
    found = [("code", outline) for outline in plan.with_margins(outlines)]
    painted = mask(plan.regions(found, 0, size), *size[::-1])
    image = Image.frombytes("P", size, painted.tobytes())
    image.putpalette([0, 0, 0, 255, 0, 255])
    path.parent.mkdir(exist_ok=True)
    image.save(path, "PNG", compress_level=1)


def by_peers(folder: Path, work: Path) -> dict[str, Path]:
    def one(path: Path) -> None:
        image = Image.open(path).convert("L")
        decoded = peers.by_zxing(np.asarray(image))
        _paint(image.size, decoded, work / "zxing" / path.name)
        detected = peers.by_opencv(np.asarray(image))
        _paint(image.size, decoded + detected, work / "both" / path.name)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(one, sets.pictures(folder)))
    return {"zxing-cpp": work / "zxing", "zxing-cpp + OpenCV": work / "both"}


def gone_of_width(folder: Path, out: Path, low: float, high: float) -> dict[str, float]:
    """The scorer's own test, on the codes in a range of widths."""
    gone = []
    for file, polygons in sets.labels(folder).items():
        paint = SCORER["painted"](out / file)
        gone += [SCORER["is_gone"](paint, p) for p in polygons if low <= sets.width(p) <= high]
    return {"regions": len(gone), "gone": round(float(np.mean(gone)), 4)}


def decodable(folder: Path) -> list[str]:
    """Pictures in which zxing-cpp, with either of two binarisers, or OpenCV reads a code."""

    def reads(path: Path) -> bool:
        grey = np.asarray(Image.open(path).convert("L"))
        ways = (zxingcpp.Binarizer.LocalAverage, zxingcpp.Binarizer.GlobalHistogram)
        if any(zxingcpp.read_barcodes(grey, binarizer=way) for way in ways):
            return True
        return any(cv2.QRCodeDetectorAruco().detectAndDecodeMulti(grey)[1])

    paths = sets.pictures(folder)
    with ThreadPoolExecutor(2) as pool:
        return [p.name for p, read in zip(paths, pool.map(reads, paths), strict=True) if read]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threshold", help="passed to unsee hide")
    parser.add_argument("--no-peers", action="store_true", help="they take most of the time")
    args = parser.parse_args()
    options = ["--threshold", args.threshold] if args.threshold else []
    cases = [(sets.unpacked(n), None) for n in ("codes-dev", "ean-dev", "scenes/dev", "screens")]
    cases += [(sets.small_codes(), (16, 48)), (sets.large_photos(), (32, 64))]
    for folder, widths in cases:
        with tempfile.TemporaryDirectory() as name:
            outputs = {"unsee": hide(folder, Path(name) / "ours", "--fill", "#ff00ff", *options)}
            outputs |= {} if args.no_peers else by_peers(folder, Path(name))
            for method, out in outputs.items():
                if widths:
                    scores = gone_of_width(folder, out, *widths)
                else:
                    scores = SCORER["score"](folder, out)
                    del scores["missed"]
                print(folder.relative_to(sets.CACHE), method, json.dumps(scores), flush=True)
    for folder in map(sets.unpacked, ("codes-dev", "ean-dev", "codes-closeup")):
        with tempfile.TemporaryDirectory() as name:
            after = decodable(hide(folder, Path(name), *options))
        print(f"{folder.name}: {len(decodable(folder))} decode before, {len(after)} after", *after)


if __name__ == "__main__":
    main()
