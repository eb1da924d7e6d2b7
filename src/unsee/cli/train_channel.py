"""`unsee train --method channel`."""

from argparse import ArgumentParser
from typing import Any

from unsee.cli import data, report, tasks
from unsee.core import extras, files, filter_file
from unsee.pipeline.redactor import Redactor
from unsee.training.channel import record, settings
from unsee.transforms import channel

OPTIONS = {
    "epsilon": "--epsilon",
    "max_mse": "--max-mse",
    "privacy_weight": "--lambda",
    "aware": "--aware",
    "utility": "--utility",
    "size": "--size",
}
UTILITY_HELP = f"the distortion: {', '.join(settings.UTILITIES)}, or file.py:function"


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "--method channel",
        "Give --epsilon, --max-mse or, for the poster's own form, --lambda. --size is the side that"
        " it works at (default: the pictures' own, up to 64).",
    )
    group.add_argument(
        "--epsilon",
        type=float,
        metavar="E",
        help="the total variation to aim for; an attacker is then right (1 + E) / 2 of the time",
    )
    group.add_argument(
        "--max-mse", type=float, metavar="D", help="the squared error to spend, such as 0.01"
    )
    group.add_argument(
        "--aware",
        action="store_true",
        default=None,
        help="the filter is told each picture's own secret value, by hide --secret-value",
    )
    group.add_argument("--utility", metavar="NAME", help=f"{UTILITY_HELP} (default: likeness)")


def _account(file: filter_file.FilterFile, bound: float) -> list[str]:
    side, training, leak = file.settings["size"], file.training, file.training["leak"]
    return [
        f"It works at {side}×{side}, with an MSE of {training['mse']:.4f} there, and λ"
        f" {training['lambda']:.3g}.",
        "On {test_pictures} pictures held out, the best fresh attacker is right {accuracy:.1%} of"
        " the time ({lower:.1%} to {upper:.1%}); without the filter,"
        " {unfiltered_accuracy:.1%}.".format(**leak),
        "That is a total variation of about {tv_estimate:.3f}, and at least {tv_lower_bound:.3f}."
        " It is a measurement and no guarantee: a stronger attacker may find more.".format(**leak),
        f"Proof: {channel.bound_in_words(bound)}",
    ]


def run(
    job: data.Training,
    *,
    epsilon: float | None,
    max_mse: float | None,
    privacy_weight: float | None,
    aware: bool | None,
    utility: str | None,
    size: int | None,
    **given: Any,
) -> int:
    source, output = data.Data.taken_from(given), job.output
    goal = settings.Goal(epsilon=epsilon, max_mse=max_mse, weight=privacy_weight)
    utility = settings.utility_named(utility, source.useful)
    settings.check_size(size)
    data.check_outputs([output], [source.labels], overwrite=job.overwrite)
    extras.check_train("training")
    from unsee.audit import evaluation, sample
    from unsee.audit.subjects import subjects
    from unsee.nn import devices
    from unsee.nn.budget import Budget
    from unsee.training import checkpoint
    from unsee.training.channel import training, utilities

    place = devices.chosen(job.device)
    with tasks.shown() as progress:
        contents = source.read(progress)._contents
        report.warn(contents.warnings)
        utilities.check(utility, size or contents.working_size(), place)
        division = training.Division(contents)
        held = sample.drawn(contents.resplit(division.practice, division.scoring), {})
        budget = Budget(job.deadline, job.seed, place, progress)
        budget.planned = training.planned(goal) + evaluation.PLANNED
        with training.workshop(division, size, job.checkpoint, budget) as workshop:
            asked = settings.Settings(goal=goal, aware=bool(aware), utility=utility)
            file = workshop.trained(asked, budget)
        redactor = Redactor.of_file(file, output.name)
        [made], subject = redactor.channels, subjects.ours(redactor, job.seed)
        file = record.with_leak(file, evaluation.measured(held, subject, made.size, budget))
    files.write(output, filter_file.dumps(file), overwrite=job.overwrite)
    checkpoint.remove(job.checkpoint)
    report.close(
        f"Wrote {output}: {'an aware' if aware else 'a blind'} channel, from"
        f" {len(division.making)} pictures.",
        *_account(file, made.tv_upper_bound),
        f"For a full audit, give the same pictures to: unsee audit --filter {output}",
        *(f"Warning: {warning}" for warning in file.settings["warnings"]),
    )
    return int(bool(file.settings["warnings"]))
