"""Start-up and the 12 MP batch, against another checkout of unsee in the same run."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from benchmarks import sets


def _seconds(checkout: Path, words: list[object]) -> float:
    started, source = time.perf_counter(), {"PYTHONPATH": str(checkout.absolute() / "src")}
    command = [sys.executable, "-m", "unsee", *map(str, words)]
    subprocess.run(command, env=os.environ | source, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the root of the other checkout")
    checkouts = Path(__file__).parents[1], parser.parse_args().other
    with tempfile.TemporaryDirectory() as name:
        small, out = Path(name) / "small.jpg", ["-o", f"{name}/out/", "--overwrite"]
        Image.open(sets.pictures(sets.unpacked("ean-dev"))[0]).save(small, quality=90)
        for title, words, repeats in (
            ("one small photo", ["hide", small, *out], 41),
            ("the same with faces", ["hide", small, "--kinds", "faces", *out], 21),
            ("the 12 MP batch", ["hide", sets.large_photos(), *out], 5),
        ):
            # The first pair compiles the modules.
            pairs = [[_seconds(one, words) for one in checkouts] for _ in range(repeats + 1)][1:]
            low, middle, high = statistics.quantiles(ours / other for ours, other in pairs)
            print(f"{title}: {middle:.2f} of the other's time (quartiles {low:.2f} and {high:.2f})")


if __name__ == "__main__":
    main()
