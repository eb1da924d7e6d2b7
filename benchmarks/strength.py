"""Whether the audit, at its default effort, notices leaks that are known to be there."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from benchmarks import commands, sets, stamped
from unsee.core.arrays import Array


def _pixelated(under: Array, code: Array) -> Array:
    return cv2.resize(code, (2, 2), interpolation=cv2.INTER_AREA).repeat(5, 0).repeat(5, 1)


STAMPS: dict[str, stamped.Stamp] = {
    "codes": lambda under, code: code,
    "blurred": lambda under, code: cv2.GaussianBlur(code, (0, 0), 3),
    "pixelated": _pixelated,
    "black": lambda under, code: np.zeros_like(code),
    "faint": lambda under, code: np.rint(0.7 * under + 0.3 * code),
}


def presence(out: Path) -> None:
    print("| The code is | Best attacker | Lower bound on TV | Verdict |\n|---|---|---|---|")
    for name, stamp in STAMPS.items():
        data = commands.table(stamped.cifar(f"cifar-{name}", stamp))
        found = commands.audited(out / f"{name}.json", *data, "--baseline", "none")
        accuracy, bound = found["best_accuracy"], found["tv_lower_bound"]
        print(f"| {name} | {accuracy:.1%} | {bound:.3f} | {found['verdict']} |", flush=True)


def content(out: Path) -> None:
    print("| Blur | Codes | Read as they are | Read after restoration |\n|---|---|---|---|")
    for sigma in (3, 5):
        data = [*commands.table(stamped.readable()), "--baseline", "blur", "--sigma", sigma]
        before, after = commands.audited(out / f"blur-{sigma}.json", *data)["content"].values()
        print(
            f"| {sigma} px | {before['count']} | {before['hits']} | {after['hits']} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=sets.CACHE / "strength", help="keeps the audits"
    )
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    content(out)
    print()
    presence(out)


if __name__ == "__main__":
    main()
