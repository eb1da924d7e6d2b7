"""Time and memory, each as a ratio to a peer or a floor in the same run. Needs Linux."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import zxingcpp
from PIL import Image

from benchmarks import sets
from benchmarks.commands import measured
from unsee.core.pyramid import Pyramid
from unsee.detectors.codes import detector

_OPEN_AND_SAVE = """
import sys, pathlib
from PIL import Image
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.jpg")):
    Image.open(path).save(pathlib.Path(sys.argv[2]) / path.name, quality="keep")
"""


def _compare(title: str, ours: list[str], floor: list[str], repeats: int) -> None:
    runs = [(*measured(ours), *measured(floor)) for _ in range(repeats)]
    seconds, memory, floor_seconds, floor_memory = map(statistics.median, zip(*runs, strict=True))
    print(
        f"{title}: time {seconds / floor_seconds:.2f} ({seconds:.2f} s, {floor_seconds:.2f} s),"
        f" memory {memory / floor_memory:.2f} ({memory:.0f} MB, {floor_memory:.0f} MB)",
        flush=True,
    )


def _hide(source: Path, out: Path) -> list[str]:
    return ["-m", "unsee", "hide", str(source), "-o", str(out), "--overwrite"]


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def networks_against_zxing() -> None:
    """Both networks and all the work between them. zxing-cpp has one thread, so both get one."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    detector.find(np.zeros((64, 64), np.uint8), None)
    for name in ("codes-dev", "ean-dev", "scenes/dev"):
        ours = theirs = 0.0
        for path in sets.pictures(sets.unpacked(name)):
            grey = np.asarray(Image.open(path).convert("L"))
            ours += _seconds(detector.by_networks, Pyramid(grey), detector.DEFAULT_THRESHOLD)
            theirs += _seconds(zxingcpp.read_barcodes, grey)
        print(
            f"networks over zxing-cpp, {name}: {ours / theirs:.2f} ({ours:.1f} s, {theirs:.1f} s)"
        )
    os.sched_setaffinity(0, cores)


def main() -> None:
    large = sets.large_photos()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        floor = ["-c", _OPEN_AND_SAVE, str(large), name]
        _compare("12 MP batch over Pillow", _hide(large, work / "batch"), floor, 3)

        small = work / "small.jpg"
        Image.open(sets.pictures(sets.unpacked("ean-dev"))[0]).save(small, quality=90)
        floor = ["-c", "import numpy, cv2, onnxruntime"]
        _compare("one small photo over imports", _hide(small, work / "a.jpg"), floor, 15)

        huge, photo = Image.new("RGB", (20_000, 6_000)), sets.pictures(large)[0]
        for index in range(10):
            huge.paste(Image.open(photo), (4000 * (index % 5), 3000 * (index // 5)))
        huge.save(work / "huge.jpg", quality=90)
        ours, floor = _hide(work / "huge.jpg", work / "b.jpg"), _hide(photo, work / "c.jpg")
        _compare("120 MP over 12 MP", ours, floor, 3)
    networks_against_zxing()


if __name__ == "__main__":
    main()
