"""10,000 pictures: killed and resumed, on Ray with a worker killed, and memory by their number."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

import psutil
from PIL import Image, ImageOps

from benchmarks import commands, sets
from unsee.core.files import sha256


def _pictures(count: int) -> Path:
    """Thumbnails of 400 px, with and without codes, each cropped its own way."""
    folder = sets.CACHE / f"many-{count}"
    if not folder.exists():
        rng, work = Random(0), folder.with_suffix(".partial")
        paths = [
            *sets.pictures(sets.unpacked("codes-dev"))[::2],
            *sets.pictures(sets.unpacked("scenes/dev")),
        ]
        photos = [ImageOps.contain(Image.open(path).convert("RGB"), (400, 400)) for path in paths]
        for number in range(count):
            (part := work / f"{number // 500:02}").mkdir(parents=True, exist_ok=True)
            photo = ImageOps.crop(rng.choice(photos), tuple(rng.randrange(20) for _ in range(4)))
            photo.save(part / f"{number:05}.jpg", quality=85)
        work.rename(folder)
    return folder


def _tree(folder: Path) -> dict[Path, str]:
    return {p.relative_to(folder): sha256(p) for p in folder.rglob("*") if p.is_file()}


def _until(words: list[str], number: int) -> subprocess.Popen[str]:
    """The running command, once it has reported this many files."""
    command = subprocess.Popen(words, stderr=subprocess.PIPE, text=True)
    next(line for line in command.stderr if re.match(rf"\[{number}/", line))
    return command


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    count, rng = parser.parse_args().count, Random(0)
    with tempfile.TemporaryDirectory() as name:
        work, os.environ["XDG_CACHE_HOME"] = Path(name), name

        def words(out: str, *options: object, count: int = count) -> list[str]:
            manifest = work / f"{out}.jsonl"
            return commands.words(
                "hide", _pictures(count), "-o", work / out, "--manifest", manifest, *options
            )

        small = commands.measured(words("small", count=count // 10)[1:])[1]
        local, large = commands.measured(words("whole")[1:])
        whole = _tree(work / "whole")
        print(
            f"peak memory for ten times the files: {large / small:.2f} ({large:.0f} MB)", flush=True
        )

        for moment in sorted(rng.sample(range(1, count - 100), 3)):
            with _until(words("killed", "--resume"), moment) as command:
                time.sleep(rng.uniform(0, 0.2))
                command.kill()
        commands.seconds(words("killed", "--resume"))
        print(
            f"killed three times, the same {len(whole)} files: {_tree(work / 'killed') == whole}",
            flush=True,
        )

        start = time.perf_counter()
        with _until(words("ray", "--engine", "ray"), count // 3) as command:
            own = psutil.Process(command.pid).children(recursive=True)
            next(one for one in own if "ray::_Worker" in " ".join(one.cmdline())).kill()
            command.stderr.read()
        on_ray = time.perf_counter() - start
        print(
            f"Ray with a worker killed, the same files: {_tree(work / 'ray') == whole};"
            f" {local / on_ray:.2f} of the local speed ({on_ray:.0f} s, {local:.0f} s)"
        )


if __name__ == "__main__":
    main()
