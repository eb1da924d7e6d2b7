"""`unsee train --method autoencoder`."""

from argparse import ArgumentParser
from typing import Any

from unsee import training
from unsee.cli import data, report
from unsee.training.autoencoder import settings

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


def run(job: data.Training, **given: Any) -> int:
    source = data.Data.taken_from(given)
    filter, pictures = job.run(training.train_autoencoder, source, **given)
    record = filter.record
    lines = [
        "Wrote {0}: {epochs:g} epochs at width {width:g}, on {private_pictures} private and"
        " {public_pictures} public pictures of {1}.".format(job.output, len(pictures), **record)
    ]
    if not record["is_finished"]:
        lines.append(
            f"The time ran out. With --overwrite, the same command goes on from {job.checkpoint}."
        )
    report.close(*lines, f"To measure what it leaks, {job.advice}")
    return 0
