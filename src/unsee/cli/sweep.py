"""Train and audit along a range of budgets, and draw privacy against distortion."""

import json
import re
from argparse import ArgumentParser
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from unsee.cli import data, options, report, tasks
from unsee.cli.train_channel import UTILITY_HELP
from unsee.core import extras, files, seeds
from unsee.core.errors import UnseeError
from unsee.training.channel import settings
from unsee.training.sweeps import plan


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
        ("--max-mse", "mses", numbers, f"for channels and baselines (default: {mses})"),
        ("--epsilon", "epsilons", numbers, "for channels"),
        ("--utility", "utilities", words, f"for channels, {UTILITY_HELP}"),
        ("--lambda", "lambdas", numbers, f"for the autoencoder (default: {lambdas})"),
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


def run(
    *,
    output: Path,
    size: int | None,
    minutes: float | None,
    seed: int | None,
    device: str | None,
    utilities: list[str] | None,
    show_originals: bool,
    as_json: bool,
    **given: Any,
) -> int:
    source = data.Data.taken_from(given)
    utilities = utilities and [settings.utility_named(name, source.useful) for name in utilities]
    points = plan.points(utilities=utilities, **given)
    settings.check_size(size)
    seeds.check(seed)
    extras.check_train("a sweep")
    from unsee.audit import sample
    from unsee.audit.reporting import examples
    from unsee.audit.subjects import external, subjects
    from unsee.data.picture_set import file_of
    from unsee.nn import devices
    from unsee.training.channel import utilities as distances
    from unsee.training.sweeps import curves, runner

    data.check_outputs([output / runner.MARKER], [], overwrite=True)
    runner.check_folder(output)
    if given["command"]:
        external.split(given["command"])
    conditions = runner.Conditions(
        size=size, minutes=minutes, seed=seed or 0, device=devices.chosen(device)
    )
    with tasks.shown() as progress, ExitStack() as stack:
        contents = source.read(progress)._contents.apart()
        report.warn(contents.warnings)
        for name in utilities or ():
            distances.check(name, size or contents.working_size(), conditions.device)
        drawn = sample.drawn(contents, {})
        sweep, results = runner.Sweep(contents, output, conditions, progress, stack), []
        if show_originals:
            shown = [subjects.pixels(file_of(drawn.rows[p])) for p in examples.examples(drawn)]
            files.write(
                output / "originals.png", runner.strip(shown), overwrite=True, mode=files.PRIVATE
            )
        for number, point in enumerate(points, 1):
            results.append(sweep.result(point, f"[{number}/{len(points)}] {point.method}."))
            rows = curves.write(output, results, has_originals=show_originals)
    table = "\n".join(map(report.printable, curves.lines(rows)))
    print(json.dumps([asdict(row) for row in rows], indent=2) if as_json else table, flush=True)
    failures = [f"FAILED: {r.point.name}: {r.failure}" for r in results if r.failure]
    if not rows:
        raise UnseeError(failures[0])
    warnings = [
        f"Warning about {result.point.name}: {caution}"
        for result in results
        for caution in result.cautions
    ]
    report.close(
        f"Open {output / 'index.html'} for the curves and the pictures.", *warnings, *failures
    )
    return 2 if failures else int(any(result.shortfalls for result in results))
