"""The table and the curves of erasing an attribute from the faces of celeba64.

Filters train on the split `fit`, attackers on `attack`, and `test` scores them. Run it again to
resume. Delete the output folder to start afresh.
"""

import argparse
import subprocess
from pathlib import Path

from torch import Tensor

from benchmarks import commands, sets
from unsee.core import filter_file

_OWN = "benchmarks.attribute:brightness"


def brightness(originals: Tensor, outputs: Tensor) -> Tensor:
    """An example of a user's utility: an error in colour counts a tenth of one in brightness."""
    errors = outputs - originals
    return errors.mean(1).square().mean((1, 2)) + errors.square().mean((1, 2, 3)) / 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--secret", default="smiling")
    parser.add_argument("--out", type=Path, default=sets.CACHE / "attribute")
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=(names := ["curves", "aware", "utilities", "timed", "proved"]),
        default=names,
    )
    parser.add_argument("--methods", help="for the curves (default: the channel and its baselines)")
    given = parser.parse_args()
    folder = given.out / given.secret
    data = ["--labels", sets.unpacked("celeba64") / "labels.csv", "--secret", given.secret]
    common = ["--useful", "male", "-o", folder, "--show-originals"]
    parts = {
        "curves": ["--methods", given.methods] if given.methods else [],
        "aware": ["--methods", "aware-channel", "--max-mse", 0.01, "--utility", "likeness,l2"],
        "utilities": [
            "--methods",
            "channel",
            "--max-mse",
            0.01,
            "--utility",
            f"l2,l1,perceptual,useful,{_OWN}",
        ],
    }
    for name in reversed(parts):  # the folder's plot is that of the last
        if name in given.parts:
            sweep = commands.words("sweep", *data, *common, *parts[name])
            subprocess.check_call(sweep)
    if "proved" in given.parts:
        people = [*data, "--group", "identity", "--useful", "male", "--show-originals"]
        out = folder.with_name(f"{given.secret}-proved")
        proofs = ["--methods", "channel", "--prove", 0.25, "-o", out]
        subprocess.check_call(commands.words("sweep", *people, *proofs))
    if "timed" in given.parts:
        file = folder.with_name(f"{given.secret}-timed.unsee")
        seconds = commands.taught(
            file, *data, "--method", "channel", "--max-mse", 0.01, "--minutes", 20
        )
        found, own = (
            commands.audited(file.with_suffix(".json"), *data, "--filter", file),
            filter_file.read(file).training,
        )
        print(
            f"\n--minutes 20 took {seconds / 60:.1f} and recorded {own['leak']['accuracy']:.1%}."
            f" Its audit: MSE {found['utility']['mse']:.4f}, attacker {found['best_accuracy']:.1%},"
            f" on means of 16 releases {max(row['accuracy'] for row in found['averaged']):.1%},"
            f" TV at most {found['tv_upper_bound']:.3f}."
        )


if __name__ == "__main__":
    main()
