"""`unsee train --method region`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsee.cli import data, options, report, tasks
from unsee.core import extras, files, filter_file
from unsee.core.errors import UnseeError
from unsee.fills import learned
from unsee.training.region.settings import BACKBONE, Settings

if TYPE_CHECKING:
    from unsee.training.region.trial import Trial

OPTIONS = {"examples": "--examples", "hide_presence": "--hide-presence", "backbone": "--backbone"}


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("--method region")
    group.add_argument(
        "--examples",
        action=options.Once,
        type=Path,
        metavar="DIR",
        help="a few cut-outs of the secret, in place of --private; they go with --public",
    )
    group.add_argument(
        "--hide-presence",
        action="store_true",
        default=None,
        help="put decoy regions in pictures without the secret",
    )
    group.add_argument(
        "--backbone",
        metavar="NAME",
        help=f"a DINOv2 on Hugging Face or in a folder, or none (default for photos: {BACKBONE})",
    )


def _rate(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})"


def _account(file: filter_file.FilterFile, trial: "Trial") -> list[str]:
    training, lines = file.training, []
    for number, played in enumerate(training["rounds"], 1):
        lines.append(
            f"  Round {number}: with {played['cover']:.1%} erased, the attacker is sure of"
            f" {played['leak']:.1%} of private pictures.{' Kept.' * played['is_kept']}"
        )
    miss = (
        "a pasted example was not wholly covered" if training["examples"] else "nothing was found"
    )
    lines += [
        f"On pictures {'that taught it' if trial.was_taught else 'held out'}:",
        f"  Misses, where {miss}: {_rate(trial.missed, trial.private)}.",
        f"  False alarms, in public pictures: {_rate(trial.false_alarms, trial.public)}.",
        f"  Its regions cover {trial.cover:.1%} of a picture with the secret.",
        f"Fill: {'learned' if learned.GRAPH in file.graphs else 'inpaint'}.",
    ]
    if contest := training["fill"]:
        lines[-1] += (
            " In {measure}, a learned one has {learned:.4f} and inpaint {inpaint:.4f}.".format(
                **contest
            )
        )
    if file.settings["hides_presence"]:
        lines.append("It hides presence: pictures in which it finds nothing get decoys.")
    return lines


def run(
    job: data.Training,
    *,
    examples: Path | None,
    hide_presence: bool | None,
    backbone: str | None,
    **given: Any,
) -> int:
    named = {name for name, value in given.items() if value is not None}
    if examples and (named != {"public"} or backbone):
        raise UnseeError("--examples goes with --public DIR, and no other pictures or backbone")
    source = None if examples else data.Data.taken_from(dict(given))
    output, sheet = job.output, job.output.with_name(f"{job.output.stem}.sheet.jpg")
    data.check_outputs([output], [given["labels"]], overwrite=job.overwrite)
    files.check_free(sheet, overwrite=job.overwrite)
    extras.check_train("training")
    from unsee.data import rows
    from unsee.data.picture_set import Contents
    from unsee.nn import devices
    from unsee.nn.budget import Budget
    from unsee.training import checkpoint
    from unsee.training.region import cutouts, teaching

    if examples:
        rows.check_apart(examples, given["public"], "examples")
    place, cut = devices.chosen(job.device), cutouts.read(examples) if examples else []
    backbone = "none" if backbone and backbone.strip().lower() == "none" else backbone
    with tasks.shown() as progress:
        if source:
            contents = source.read(progress)._contents
        else:
            contents = Contents(rows.from_folder(given["public"], "public"), progress)
        report.warn(contents.warnings)
        file, trial = teaching.train(
            contents,
            Settings(hides_presence=bool(hide_presence), backbone=backbone),
            cut,
            checkpoint=job.checkpoint,
            budget=Budget(job.deadline, job.seed, place, progress),
        )
    files.write(output, filter_file.dumps(file), overwrite=job.overwrite)
    files.write(sheet, trial.sheet, overwrite=job.overwrite, mode=files.PRIVATE)
    checkpoint.remove(job.checkpoint)
    taught = (
        report.counted(len(cut), "example")
        if cut
        else f"{file.training['private_pictures']} private"
    )
    audit = (
        []
        if cut
        else [f"To measure what it leaks, give the same pictures to: unsee audit --filter {output}"]
    )
    public = file.training["public_pictures"]
    report.close(
        f"Wrote {output}, taught from {taught} and {public} public pictures.",
        *_account(file, trial),
        f"Look at {sheet}: it shows what is covered, and any secret that was missed.",
        *audit,
        *(f"Warning: {warning}" for warning in file.settings["warnings"]),
    )
    return 0 if trial.has_learned else 1
