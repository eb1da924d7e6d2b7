"""Learn a filter from pictures with and without a secret."""

import math
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from unsee import extras
from unsee.cli import data, options, report, tasks
from unsee.filters import filter_file
from unsee.learn import settings
from unsee.media import files


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="the filter file to write"
    )
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=("autoencoder",),
        required=True,
        help="autoencoder: the obfuscator of Raval et al., which redraws the whole picture",
    )
    data.declare(parser, minutes="stop after this long, and write the filter as it then is")
    options.add_overwrite(parser)
    group = parser.add_argument_group("the autoencoder")
    group.add_argument(
        "--preset",
        type=str.lower,
        choices=settings.PRESETS,
        default="cpu",
        help="the values of the settings not given (default: cpu)",
    )
    for flag, name, kind, about in (
        ("--size", "size", int, "the side of the square that pictures are scaled to"),
        ("--width", "width", float, "multiplies the paper's counts of filters"),
        ("--lambda", "privacy_weight", float, "the weight of privacy against L1, from 0 to 1"),
        ("--loss", "loss", str.lower, "the attacker's: log, or linear as the paper prints it"),
        ("--learning-rate", "learning_rate", float, "Adam's"),
        ("--batch-size", "batch_size", int, "pictures a step"),
        ("--epochs", "epochs", int, "passes over the pictures; --minutes alone lifts the limit"),
    ):
        values = ", ".join(f"{key}: {getattr(p, name)}" for key, p in settings.PRESETS.items())
        metavar = flag.rpartition("-")[2].upper()
        group.add_argument(flag, dest=name, type=kind, metavar=metavar, help=f"{about} ({values})")
    parser.epilog = "After a kill, the same command resumes from FILE.checkpoint."


def run(
    *,
    output: Path,
    method: str,
    minutes: float | None,
    device: str | None,
    overwrite: bool,
    **given: Any,
) -> int:
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    source = data.Data.taken_from(given)
    is_timed = minutes is not None and given["epochs"] is None and given["preset"] != "paper"
    chosen = settings.chosen(**{**given, "epochs": 10**9} if is_timed else given)
    data.check_outputs([output], [source.labels], overwrite=overwrite)
    extras.check_train("training")
    from unsee.learn import autoencoder, checkpoint
    from unsee.neural import devices

    autoencoder.check_size(chosen)
    place, saved = devices.chosen(device), output.with_name(f"{output.name}.checkpoint")
    with tasks.shown() as progress:
        pictures = source.read(progress)
        report.warn(pictures.warnings)
        file = autoencoder.train(
            pictures._contents,
            chosen,
            checkpoint=saved,
            deadline=deadline,
            device=place,
            progress=progress,
        )
    files.write(output, filter_file.dumps(file), overwrite=overwrite)
    lines = [
        "Wrote {0}: {epochs:g} epochs at width {width:g}, on {private_pictures} private and"
        " {public_pictures} public pictures of {1}.".format(output, len(pictures), **file.training)
    ]
    if file.training["is_finished"]:
        checkpoint.remove(saved)
    else:
        lines.append(f"The time ran out. With --overwrite, the same command goes on from {saved}.")
    report.close(
        *lines,
        f"To measure what it leaks, give the same pictures to: unsee audit --filter {output}",
    )
    return 0
