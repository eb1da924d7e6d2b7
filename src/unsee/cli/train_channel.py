"""`unsee train --method channel`."""

from argparse import ArgumentParser
from typing import Any

from unsee import training
from unsee.cli import data, report
from unsee.training.channel import settings
from unsee.transforms import channel

OPTIONS = {
    "epsilon": "--epsilon",
    "prove": "--prove",
    "max_mse": "--max-mse",
    "privacy_weight": "--lambda",
    "aware": "--aware",
    "on": "--on",
    "utility": "--utility",
    "size": "--size",
}
UTILITY_HELP = f"the distortion: {', '.join(settings.UTILITIES)}, or file.py:function"


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "--method channel",
        "Give --epsilon, --prove, --max-mse or, for the poster's own form, --lambda. --size is the"
        " side that it works at (default: the pictures' own, up to 64).",
    )
    group.add_argument(
        "--epsilon",
        type=float,
        metavar="E",
        help="the total variation to aim for; an attacker is then right (1 + E) / 2 of the time",
    )
    group.add_argument(
        "--prove",
        type=float,
        metavar="E",
        help="a total variation to prove, against every attacker; it costs most of the picture",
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
    group.add_argument(
        "--on",
        type=str.lower,
        choices=[channel.FACES],
        help="train on each picture's main face; the filter then redraws every face that it finds",
    )
    group.add_argument("--utility", metavar="NAME", help=f"{UTILITY_HELP} (default: likeness)")


def _certified(certificate: dict[str, Any]) -> str:
    return (
        f"Those were {sum(certificate['pictures_of_each_value'])} pictures that it never saw, each"
        " taken for another person. If people repeat, the proof is void unless --group names them."
    )


def _on_faces(left_out: int) -> list[str]:
    without = (
        f"Left out, having no face that can be aligned: {report.counted(left_out, 'picture')}."
    )
    return [
        *[without] * bool(left_out),
        "It redraws the faces in a picture and leaves the rest. These figures are for the aligned"
        " face alone; hair, clothes and place may tell more.",
    ]


def _account(filter: training.TrainedFilter) -> list[str]:
    [made], record = filter._redactor.channels, filter.record
    side, leak = made.size, record["leak"]
    return [
        f"It works at {side}×{side}, with an MSE of {record['mse']:.4f} there, and λ"
        f" {record['lambda']:.3g}. It draws at {made.drawn_size}×{made.drawn_size}.",
        *(_on_faces(record["without_a_face"]) if filter._redactor.on_faces else ()),
        "On {test_pictures} pictures held out, the best fresh attacker is right {accuracy:.1%} of"
        " the time ({lower:.1%} to {upper:.1%}); without the filter,"
        " {unfiltered_accuracy:.1%}.".format(**leak),
        "That is a total variation of about {tv_estimate:.3f}, and at least {tv_lower_bound:.3f}."
        " It is a measurement and no guarantee: a stronger attacker may find more.".format(**leak),
        *channel.proofs_in_words(made.tv_upper_bound, made.tv_proved_bound),
        *([_certified(record["certificate"])] if "certificate" in record else ()),
    ]


def run(job: data.Training, **given: Any) -> int:
    source = data.Data.taken_from(given)
    if given["utility"] is not None:
        settings.check_useful(given["utility"], source.useful)
    filter, _ = job.run(training.train_channel, source, **given)
    report.close(
        f"Wrote {job.output}: {'an aware' if given['aware'] else 'a blind'} channel, from"
        f" {sum(filter.record['pictures_of_each_value'])} pictures.",
        *_account(filter),
        f"For a full audit, {job.advice}",
        *(f"Warning: {warning}" for warning in filter.warnings),
    )
    return 0 if filter.reached_goal else 1
