"""`unsee train --method region`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from unsee import training
from unsee.cli import data, options, report
from unsee.core import files
from unsee.core.errors import UnseeError
from unsee.data import rows
from unsee.fills import learned
from unsee.training.region.settings import BACKBONE

OPTIONS = {
    "examples": "--examples",
    "hide_presence": "--hide-presence",
    "backbone": "--backbone",
    "kinds": "--kinds",
}
_MOST_NAMED = 12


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
        "--kinds",
        action=options.Once,
        metavar="KIND",
        help="codes: use the built-in detector, and learn only the decoys of --hide-presence",
    )
    group.add_argument(
        "--backbone",
        metavar="NAME",
        help=f"a DINOv2 on Hugging Face or in a folder, or none (default for photos: {BACKBONE})",
    )


def _rate(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})"


def _account(filter: training.TrainedFilter) -> list[str]:
    file, record, lines = filter._file, filter.record, []
    for number, played in enumerate(record["rounds"], 1):
        lines.append(
            f"  Round {number}: with {played['cover']:.1%} erased, the attacker is sure of"
            f" {played['leak']:.1%} of private pictures.{' Kept.' * played['is_kept']}"
        )
    held = record["held_out"]
    miss = "a pasted example was not wholly covered" if record["examples"] else "nothing was found"
    lines += [
        f"On pictures {'that taught it' if held['was_taught'] else 'held out'}:",
        f"  Misses, where {miss}: {_rate(held['missed'], held['private'])}.",
        f"  False alarms, in public pictures: {_rate(held['false_alarms'], held['public'])}.",
        f"  Its regions cover {held['cover']:.1%} of a picture with the secret.",
        f"Fill: {'learned' if learned.GRAPH in file.graphs else 'inpaint'}.",
    ]
    if errors := record["fill"]:
        words = " In {measure}, a learned one has {learned:.4f} and inpaint {inpaint:.4f}."
        lines[-1] += words.format(**errors)
    if file.settings["hides_presence"]:
        lines.append("It hides presence: pictures in which it finds nothing get decoys.")
    if "outlining" in file.settings:
        lines.append(
            "Its regions follow each secret's own edge. From the pixels just outside them, an"
            f" attacker tells a real one from a decoy {record['rim_accuracy']:.1%} of the time."
        )
    return lines


def _unsure(pictures: tuple[tuple[str, str], ...]) -> list[str]:
    if not pictures:
        return []
    more = len(pictures) - _MOST_NAMED
    return [
        "It is unsure of these pictures. Check their labels, and give more that are like them:",
        *(f"  {name}: {reason}." for name, reason in pictures[:_MOST_NAMED]),
        *[f"  And {more} more."] * (more > 0),
    ]


def run(
    job: data.Training, *, examples: Path | None, hide_presence: bool | None, **given: Any
) -> int:
    if examples:
        if {name for name, value in given.items() if value is not None} != {"public"}:
            raise UnseeError("--examples goes with --public DIR, and no other pictures or backbone")
        rows.check_apart(examples, given["public"], "examples")
    source = data.Data(public=given.pop("public")) if examples else data.Data.taken_from(given)
    sheet = job.output.with_name(f"{job.output.stem}.sheet.jpg")
    data.check_outputs([job.output], [source.labels], overwrite=job.overwrite)
    files.check_free(sheet, overwrite=job.overwrite)
    filter, _ = job.run(
        training.train_region, source, examples=examples, hide_presence=hide_presence, **given
    )
    files.write(sheet, filter.contact_sheet or b"", overwrite=job.overwrite, mode=files.PRIVATE)
    record = filter.record
    taught = f"{record['private_pictures']} private"
    if examples:
        taught = report.counted(len(rows.from_folder(examples, "examples").rows), "example")
    report.close(
        f"Wrote {job.output}, taught from {taught} and {record['public_pictures']} public"
        " pictures.",
        *_account(filter),
        *_unsure(filter.unsure),
        f"Look at {sheet}: it shows what is covered, and any secret that was missed.",
        *[f"To measure what it leaks, {job.advice}"] * (not examples),
        *(f"Warning: {warning}" for warning in filter.warnings),
    )
    return 0 if filter.reached_goal else 1
