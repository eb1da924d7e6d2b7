"""`unsee train --method autoencoder`."""

import math
from argparse import ArgumentParser
from typing import Any

from unsee.cli import data, report, tasks
from unsee.core import extras, files, filter_file
from unsee.training import settings

OPTIONS = {
    "preset": "--preset",
    "size": "--size",
    "width": "--width",
    "privacy_weight": "--lambda",
    "loss": "--loss",
    "learning_rate": "--learning-rate",
    "batch_size": "--batch-size",
    "epochs": "--epochs",
}


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("--method autoencoder")
    group.add_argument(
        "--preset",
        type=str.lower,
        choices=settings.PRESETS,
        help="the values of the settings not given (default: cpu)",
    )
    for name, kind, about in (
        ("size", int, "the side of the square that pictures are scaled to"),
        ("width", float, "multiplies the paper's counts of filters"),
        ("privacy_weight", float, "the weight of privacy against L1, from 0 to 1"),
        ("loss", str.lower, "the attacker's: log, or linear as the paper prints it"),
        ("learning_rate", float, "Adam's"),
        ("batch_size", int, "pictures a step"),
        ("epochs", int, "passes over the pictures; --minutes alone lifts the limit"),
    ):
        values = ", ".join(f"{key}: {getattr(p, name)}" for key, p in settings.PRESETS.items())
        flag = OPTIONS[name]
        metavar = flag.rpartition("-")[2].upper()
        group.add_argument(flag, dest=name, type=kind, metavar=metavar, help=f"{about} ({values})")


def run(job: data.Training, *, preset: str | None, **given: Any) -> int:
    source, output, saved = data.Data.taken_from(given), job.output, job.checkpoint
    is_timed = job.deadline < math.inf and given["epochs"] is None and preset != "paper"
    given |= {"epochs": 10**9} if is_timed else {}
    chosen = settings.chosen(preset or "cpu", seed=job.seed, **given)
    data.check_outputs([output], [source.labels], overwrite=job.overwrite)
    extras.check_train("training")
    from unsee.nn import devices
    from unsee.training import autoencoder, checkpoint

    autoencoder.check_size(chosen)
    place = devices.chosen(job.device)
    with tasks.shown() as progress:
        pictures = source.read(progress)
        report.warn(pictures.warnings)
        file = autoencoder.train(
            pictures._contents,
            chosen,
            checkpoint=saved,
            deadline=job.deadline,
            device=place,
            progress=progress,
        )
    files.write(output, filter_file.dumps(file), overwrite=job.overwrite)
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
