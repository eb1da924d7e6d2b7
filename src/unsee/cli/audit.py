"""Attack a filter, unsee's or anyone's, and report what it leaks."""

import time
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import unsee
from unsee.cli import data, options, report, tasks
from unsee.core import files
from unsee.core.errors import UnseeError
from unsee.pipeline.redactor import Redactor
from unsee.transforms.baselines import BASELINES, LEARNED_BASELINES

if TYPE_CHECKING:
    from unsee.audit.reporting.findings import Findings
    from unsee.audit.subjects.subjects import Auditable


def declare(parser: ArgumentParser) -> None:
    data.declare(parser, minutes="the time to aim for; more of it buys larger attackers")
    subject = parser.add_argument_group(
        "what to audit", "Give --filter or --kinds, or --baseline, or --command, or --outputs."
    )
    options.add_filters(subject)
    options.add_fill(subject)
    subject.add_argument(
        "--baseline",
        action=options.Once,
        metavar="NAME",
        help=", ".join([*BASELINES, *LEARNED_BASELINES]),
    )
    subject.add_argument(
        "--max-mse", type=float, metavar="D", help="set a baseline's strength to this distortion"
    )
    subject.add_argument(
        "--sigma", type=float, metavar="S", help="of the blur, in pixels (default: 2)"
    )
    subject.add_argument("--block", type=int, metavar="B", help="of a pixelation (default: 4)")
    subject.add_argument("--epsilon", type=float, metavar="E", help="of the noise (default: 1)")
    subject.add_argument(
        "--pixels", type=int, metavar="N", help="that DP pixelation hides (default: 16)"
    )
    subject.add_argument(
        "--command",
        action=options.Once,
        metavar="'TOOL {in} {out}'",
        help="a program that filters a folder",
    )
    subject.add_argument(
        "--outputs", action=options.Once, type=Path, metavar="DIR", help="outputs made earlier"
    )
    parser.add_argument(
        "--boxes",
        action=options.Once,
        type=Path,
        metavar="FILE",
        help="where the secrets are, for more attacks",
    )
    parser.add_argument(
        "--restore",
        action="store_true",
        help="add an attacker who first learns to invert the filter",
    )
    parser.add_argument(
        "--no-averaging",
        action="store_false",
        dest="average",
        help="do not run a random filter 16 times a picture, to attack the means",
    )
    parser.add_argument(
        "--max-accuracy",
        type=float,
        metavar="A",
        help="a gate: every upper limit must be below this, such as 0.55",
    )
    parser.add_argument(
        "--size",
        type=int,
        default=256,
        metavar="N",
        help="shrink longer pictures to this, for all networks but one (default: 256)",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE.html", help="write the report")
    parser.add_argument("--show-originals", action="store_true", help="put originals in the report")
    parser.add_argument(
        "--scores", type=Path, metavar="FILE.csv", help="write each test picture's scores"
    )
    parser.add_argument(
        "--json", action="store_true", dest="as_json", help="print the numbers as JSON"
    )
    options.add_overwrite(parser)
    parser.epilog = (
        "With --max-accuracy, the status is 1 unless the audit is conclusive and passes."
    )


def _subject(
    *,
    baseline: str | None,
    command: str | None,
    outputs: Path | None,
    seed: int | None,
    **given: Any,
) -> "Auditable":
    has_kinds, settings = given["kinds"] is not None, options.settings(given)
    is_ours, strengths = bool(has_kinds or settings.filters or settings.patterns), given
    if is_ours + sum(other is not None for other in (baseline, command, outputs)) != 1:
        raise UnseeError(
            "give one thing to audit: --filter or --kinds, --baseline, --command or --outputs"
        )
    loaded = unsee.Filter(Redactor.of(settings)) if is_ours else None
    if not (loaded and loaded._redactor.searches) and (settings.threshold or settings.fill):
        raise UnseeError("--threshold and --fill go with --kinds, or a filter that covers regions")
    if not loaded and (settings.excluded or settings.spared):
        raise UnseeError("--except and --except-match go with --kinds")
    if baseline is None and any(value is not None for value in strengths.values()):
        raise UnseeError("--sigma, --block, --epsilon, --pixels and --max-mse go with --baseline")
    if loaded:
        return loaded
    from unsee import audit

    if baseline is not None:
        return audit.baseline(baseline, seed=seed, **strengths)
    return audit.outputs(outputs) if outputs else audit.command(command or "")


def _figures(findings: "Findings", tv: float) -> list[str]:
    from unsee.audit.reporting.findings import each_best
    from unsee.transforms.channel import rounded_up

    cost, proved = findings.utility, findings.tv_proved_bound
    lines = [
        f"  {result.attacker:14}{result.accuracy:7.1%}   {result.lower:.1%} to {result.upper:.1%}"
        + ("   {} or {}".format(*result.values) if result.values else "")
        for result in each_best(findings.gated)
    ]
    lines += [
        f"Total variation: at least {tv:.3f}, with 95% confidence."
        + (f" It is proved to be at most {rounded_up(proved)}." if proved is not None else ""),
        f"Utility: L1 {cost.l1:.4f}, MSE {cost.mse:.5f}, PSNR {cost.psnr or float('inf'):.1f} dB,"
        f" SSIM {cost.ssim:.3f}, {cost.pixels_changed:.1%} of pixels changed.",
    ]
    if task := cost.task:
        lines.append(
            f"Accuracy at {task.column}: {task.clean:.1%} on originals, {task.filtered:.1%} on"
            f" outputs, {task.retrained:.1%} retrained."
        )
    return ["Balanced accuracy, with its limits:", *lines, ""]


def run(
    *,
    boxes: Path | None,
    max_accuracy: float | None,
    minutes: float | None,
    restore: bool,
    average: bool,
    size: int,
    device: str | None,
    output: Path | None,
    show_originals: bool,
    scores: Path | None,
    as_json: bool,
    overwrite: bool,
    **given: Any,
) -> int:
    started, source, seed = time.monotonic(), data.Data.taken_from(given), given["seed"] or 0
    if show_originals and output is None:
        raise UnseeError("--show-originals goes with -o, which writes the report")
    data.check_outputs(
        [output, scores], [source.labels, boxes, *given["filters"]], overwrite=overwrite
    )
    subject = _subject(**given)
    from unsee import audit
    from unsee.nn import devices

    audit.runner.check(max_accuracy, minutes, size, seed)
    with devices.explained(), tasks.shown() as progress:
        pictures = source.read(progress)
        left = minutes and max(minutes - (time.monotonic() - started) / 60, 0.01)
        result = audit.run(
            pictures,
            subject,
            boxes=boxes,
            max_accuracy=max_accuracy,
            minutes=left,
            restore=restore,
            average=average,
            size=size,
            seed=seed,
            device=device,
            progress=progress,
        )
    result._findings.settings["minutes"] = minutes
    lines = [*_figures(result._findings, result.tv_lower_bound), *str(result).split("\n")]
    if as_json:
        report.close(*lines)
    print(result.to_json() if as_json else "\n".join(map(report.printable, lines)), flush=True)
    if scores:
        files.write(scores, result.to_csv().encode("utf-8-sig", "replace"), overwrite=overwrite)
    if output:
        page = result.to_html(show_originals=show_originals)
        mode = files.PRIVATE if show_originals else files.ANYONES
        files.write(output, page.encode(errors="replace"), overwrite=overwrite, mode=mode)
    if written := [str(path) for path in (output, scores) if path]:
        report.close(f"Wrote {' and '.join(written)}.")
    return 1 if result.passed is False else 0
