"""Hiding that there was a code in CIFAR pictures: one training command, audited over three seeds.

Run it again to resume. Delete the output folder to start afresh.
"""

import argparse
import csv
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import unsee
from benchmarks import commands, sets, stamped, teaching
from unsee import audit
from unsee.audit.attacks import replay
from unsee.audit.sample import drawn
from unsee.audit.subjects import subjects
from unsee.core.progress import silent
from unsee.data import boxes

SETS = {"paper": stamped.cifar, "mixed": stamped.mixed, "marked": stamped.marked}


def figures(result: dict[str, Any]) -> dict[str, float]:
    found = {row["attacker"]: row["accuracy"] for row in result["presence"]}
    place, task = result["place"], result["utility"]["task"]
    shares = {
        "best attacker": result["best_accuracy"],
        "its upper limit": max(row["upper"] for row in result["presence"]),
        "weak attacker": found["weak"],
        "after restoration": found.get("restoration"),
        "replay": result["replay"]["accuracy"],
        "template matching": place["template_matching"]["rate"],
        "random box": place["random_box"]["rate"],
        "localiser": place["localiser"]["rate"],
        "missed": result["miss_rate"]["rate"],
        "pixels changed": result["utility"]["pixels_changed"],
        "task, clean": task and task["clean"],
        "task lost, original": task and task["clean"] - task["filtered"],
        "task lost, retrained": task and task["clean"] - task["retrained"],
    }
    return {name: share for name, share in shares.items() if share is not None}


def linked(folder: Path, file: Path) -> float:
    """The share of private test outputs whose nearest original, of all those, is their own."""
    with (folder / "labels.csv").open(newline="") as table:
        names = [
            r["file"] for r in csv.DictReader(table) if (r["split"], r["code"]) == ("test", "1")
        ]
    originals, filter = [np.array(Image.open(folder / name)) for name in names], unsee.load(file)
    outputs = [filter.apply(picture, key=bytes(range(32))).picture for picture in originals]
    before, after = (np.reshape(side, (len(names), -1)) / 255 for side in (originals, outputs))
    nearest = (2 * after @ before.T - np.square(before).sum(1)).argmax(1)
    return float(np.mean(nearest == np.arange(len(names))))


def replayed(folder: Path, file: Path, seed: int) -> str:
    """The audit's replay attack alone, which needs no training."""
    contents = audit.PictureSet.from_table(folder / "labels.csv", secret="code")._contents
    sample = drawn(contents, boxes.read(folder / "boxes.jsonl", contents)[0])
    subject = subjects.of(unsee.load(file), seed)
    tally = replay.attacked(sample, subject, set(contents.formats.astype(str)), seed, silent)
    return "replay {:.1%} ({:.1%} to {:.1%})".format(tally.accuracy, *tally.limits(0.05))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=sets.CACHE / "presence")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--jobs", type=int, default=1, help="runs to work on at once")
    parser.add_argument("--minutes", help="for each audit; it buys larger attackers")
    parser.add_argument("--replay", action="store_true", help="run that attack alone")
    given = parser.parse_args()
    folders = {name: SETS[name]() for name in given.sets}

    def row(name: str, seed: int) -> str:
        folder, file = folders[name], given.out / f"{name}-{seed}.unsee"
        data = [*commands.table(folder), "--seed", seed]
        commands.taught(file, *data, "--hide-presence")
        if given.replay:
            return f"{name}, seed {seed}: {replayed(folder, file, seed)}"
        more = ["--useful", "animal", "--restore"] if name == "paper" else []
        more += ["--minutes", given.minutes] if given.minutes else []
        result = commands.audited(
            file.with_suffix(".json"),
            *data,
            "--filter",
            file,
            "--boxes",
            folder / "boxes.jsonl",
            *more,
        )
        shares = figures(result) | ({"linked": linked(folder, file)} if name == "paper" else {})
        cells = ", ".join(f"{what} {share:.2%}" for what, share in shares.items())
        return f"{name}, seed {seed}: {result['verdict']}; {cells}"

    with ThreadPoolExecutor(given.jobs) as pool:
        for line in pool.map(lambda pair: row(*pair), product(given.sets, given.seeds)):
            print(line, flush=True)
    name, seed = given.sets[0], given.seeds[0]
    print(teaching.speed(given.out / f"{name}-{seed}.unsee", folders[name] / "private"))


if __name__ == "__main__":
    main()
