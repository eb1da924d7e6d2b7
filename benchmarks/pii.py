"""Personal items covered, and other words left readable, in seeded pictures, beside Presidio."""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks import commands, labelled, peers
from benchmarks.documents import scenes
from benchmarks.paint import COLOUR, GONE_FROM, Paint
from unsee.core.arrays import Array

NEWER = "person name,user name,street address,birth date,identifier,signature"
"""The drawn pictures count names and addresses among the words that should stay."""


def is_gone(paint: Paint, pieces: list[Array]) -> bool:
    """98% of the box of its ink is painted, in every row that it takes."""
    shares = []
    for piece in pieces:
        shape = np.zeros(paint.mask.shape, np.uint8)
        cv2.fillPoly(shape, [np.round(piece).astype(np.int32)], [1])
        shares.append(cv2.mean(paint.mask.view(np.uint8), shape)[0])
    return min(shares) >= GONE_FROM


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]{2,}", text.lower()))


def _read(folder: Path, rows: list[dict]) -> list[Counter[str]]:
    """The words, apart from the items, that each picture has and that OCR reads in it."""

    def read(row: dict) -> Counter[str]:
        lines = peers.by_ocr(folder / row["file"])
        return _words(" ".join(text for text, _ in lines)) & _words(" ".join(row["words"]))

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(read, rows))


def _report_cover(title: str, folder: Path, rows: list[dict], margin: int = 0) -> None:
    gone: dict[str, list[bool]] = {"all": []}
    for row in rows:
        paint = Paint.of(labelled.upright(folder / row["file"])).grown(margin)
        for item in row["items"]:
            for group in ("all", item["kind"], row["file"][4:]):
                gone.setdefault(group, []).append(is_gone(paint, item["pieces"]))
    shares = {group: f"{sum(own)}/{len(own)}" for group, own in sorted(gone.items())}
    print(f"{title}: {np.mean(gone['all']):.2%} of items gone", json.dumps(shares), flush=True)


def _report_words(title: str, before: list[Counter[str]], after: list[Counter[str]]) -> None:
    kept = sum((old & new).total() for old, new in zip(before, after, strict=True))
    total = sum(old.total() for old in before)
    print(f"{title}: {kept / total:.2%} of {total} other words still read", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", choices=scenes.FAMILIES, default="scoring")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--presidio", type=int, default=100, help="how many pictures it gets")
    parser.add_argument("--except", dest="exclude", default=NEWER, help="'' leaves no label")
    args = parser.parse_args()
    folder, rows = scenes.built(args.family, args.count)
    with tempfile.TemporaryDirectory() as name:
        work, narrower = Path(name), ("--kinds", "pii", "--except", args.exclude)
        scan = commands.words("scan", folder, "--json", *narrower[: 4 if args.exclude else 2])
        (found := work / "found.json").write_bytes(subprocess.run(scan, capture_output=True).stdout)
        painted = commands.hide(folder, work / "paint", "--regions", found, "--fill", COLOUR)
        _report_cover("unsee", painted, rows)
        before = _read(folder, rows)
        after = _read(commands.hide(folder, work / "bars", "--regions", found), rows)
        _report_words("unsee", before, after)
        if some := rows[: args.presidio]:
            _report_cover(f"unsee, first {len(some)}", painted, some)
            _report_words(f"unsee, first {len(some)}", before[: len(some)], after[: len(some)])
            paths = [folder / row["file"] for row in some]
            commands.seconds(peers.presidio(work, paths))
            _report_cover("Presidio, given a margin of 3 px", work, some, 3)
            _report_words("Presidio", before[: len(some)], _read(work, some))


if __name__ == "__main__":
    main()
