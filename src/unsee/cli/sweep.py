"""Train and audit along a range of budgets, and draw privacy against distortion."""

import json
import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from unsee import training
from unsee.cli import data, options, report, tasks
from unsee.cli.train_channel import UTILITY_HELP
from unsee.core.errors import UnseeError
from unsee.training.channel import settings
from unsee.training.sweeps import plan
from unsee.transforms.channel import rounded_up


def words(text: str) -> list[str]:
    """argparse puts this function's name in its message."""
    if not (found := [word.strip() for word in re.split("[,;]", text) if word.strip()]):
        raise ValueError(text)
    return found


def numbers(text: str) -> list[float]:
    return [float(number) for word in words(text) for number in word.split()]


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("unsee-sweep"),
        metavar="DIR",
        help="default: unsee-sweep",
    )
    data.declare(parser, minutes="shorten each filter's training to about this time")
    group = parser.add_argument_group("the points", "Each of these lists has commas between.")
    mses, lambdas = (",".join(map(str, usual)) for usual in (plan.USUAL_MSES, plan.USUAL_LAMBDAS))
    for flag, name, kind, about in (
        (
            "--methods",
            "methods",
            words,
            f"{', '.join(plan.CHANNELS)}, autoencoder or baselines of the audit (default:"
            f" {','.join(plan.USUAL_METHODS)}; none beside --command)",
        ),
        ("--max-mse", "max_mses", numbers, f"for channels and baselines (default: {mses})"),
        ("--epsilon", "epsilons", numbers, "for channels"),
        ("--prove", "prove", numbers, "for channels"),
        ("--utility", "utilities", words, f"for channels, {UTILITY_HELP}"),
        ("--lambda", "privacy_weights", numbers, f"for the autoencoder (default: {lambdas})"),
        ("--strengths", "strengths", words, "for the command"),
    ):
        group.add_argument(flag, dest=name, type=kind, action="extend", metavar="LIST", help=about)
    group.add_argument(
        "--command",
        action=options.Once,
        metavar="'TOOL {in} {out} {strength}'",
        help="a program that filters a folder",
    )
    parser.add_argument("--size", type=int, metavar="N", help="the side that our filters work at")
    parser.add_argument("--show-originals", action="store_true", help="add a strip of originals")
    parser.add_argument(
        "--json", action="store_true", dest="as_json", help="print the table as JSON"
    )
    parser.epilog = "The same command resumes, and one with more points adds them."


def _table(rows: list[dict[str, Any]]) -> str:
    """In Markdown."""
    lines = [
        "| Method | Asked | MSE | L1 | SSIM | Best attacker | Its limits | Useful task | Verdict |",
        "|---|---|---|---|---|---|---|---|---|",
    ]
    for row in rows:
        useful = "" if row["useful_accuracy"] is None else f"{row['useful_accuracy']:.1%}"
        lines.append(
            "| {method} | {asked} | {mse:.4f} | {l1:.4f} | {ssim:.3f} | {accuracy:.1%} |"
            " {lower:.1%} to {upper:.1%} | {0} | {verdict} |".format(useful, **row)
        )
    return "\n".join(map(report.printable, lines))


def _bounds(point: training.SweepPoint) -> str:
    return (
        f"The total variation of {point.name} is at least {point.row['tv_lower_bound']:.3f}, as"
        f" measured, and at most {rounded_up(point.row['tv_proved_bound'])}, as proved for one"
        " release of a picture like these."
    )


def run(*, output: Path, seed: int | None, as_json: bool, **given: Any) -> int:
    source = data.Data.taken_from(given)
    for name in given["utilities"] or ():
        settings.check_useful(name, source.useful)
    data.check_outputs([output / plan.MARKER], [], overwrite=True)
    with tasks.shown() as progress:
        pictures = data.Unread(source, progress)
        points = training.sweep(
            pictures, folder=output, strict=False, seed=seed or 0, progress=progress, **given
        )
    rows = [point.row for point in points if point.row]
    print(json.dumps(rows, indent=2) if as_json else _table(rows), flush=True)
    failures = [f"FAILED: {point.name}: {point.failure}" for point in points if point.failure]
    if not rows:
        raise UnseeError(failures[0])
    report.close(
        *(_bounds(point) for point in points if point.row.get("tv_proved_bound") is not None),
        f"Open {output / 'index.html'} for the curves and the pictures.",
        *(f"Warning about {point.name}: {text}" for point in points for text in point.warnings),
        *failures,
    )
    return 2 if failures else int(not all(point.reached_goal for point in points))
