"""Running commands as a user does, and keeping what they found or cost."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# A child's peak memory starts from its parent's, so a small process in between measures it.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(arguments: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes of one Python process."""
    output = subprocess.check_output([sys.executable, "-c", _MEASURE, sys.executable, *arguments])
    elapsed, kilobytes = map(float, output.split())
    return elapsed, kilobytes / 1024


def words(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "unsee", *map(str, arguments)]


def hide(source: Path, out: Path, *options: object) -> Path:
    done = subprocess.run(words("hide", source, "-o", out, *options), capture_output=True)
    if done.returncode:
        raise SystemExit(f"unsee hide failed:\n{done.stderr.decode(errors='replace').rstrip()}")
    return out


def peer(program: str) -> Path:
    """A program in the peers' own environment, whose OpenCV must not meet ours."""
    path = Path(os.environ.get("UNSEE_PEERS", ".peers")) / "bin" / program
    if not path.exists():
        raise SystemExit(f"{path} is missing. docs/benchmarks.md says how to install the peers.")
    return path


def seconds(command: Sequence[object]) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def table(folder: Path) -> list[object]:
    """The arguments that name a set of `stamped`."""
    return ["--labels", folder / "labels.csv", "--secret", "code"]


def taught(file: Path, *arguments: object) -> float:
    """The seconds that it took to train the filter. They are saved, and it is not trained again."""
    if not (saved := file.with_suffix(".seconds")).exists():
        started = time.perf_counter()
        subprocess.check_call(words("train", *arguments, "-o", file, "--overwrite"))
        saved.write_text(str(time.perf_counter() - started))
    return float(saved.read_text())


def audited(saved: Path, *arguments: object) -> dict[str, Any]:
    """The JSON of an audit. It is saved beside its report, and not run again."""
    if not saved.exists():
        command = words(
            "audit", *arguments, "--json", "-o", saved.with_suffix(".html"), "--overwrite"
        )
        saved.write_bytes(subprocess.check_output(command))
    return json.loads(saved.read_bytes())


def accuracies(result: dict[str, Any]) -> tuple[float, float]:
    """The weak attacker's, and the best of the strong ones'."""
    found = {row["attacker"]: row["accuracy"] for row in result["presence"]}
    return found.pop("weak"), max(found.values())
