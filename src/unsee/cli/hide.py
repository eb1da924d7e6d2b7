"""Write copies of pictures with their codes covered and their metadata removed."""

import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from unsee.cli import options, report
from unsee.cli.progress import working
from unsee.errors import UnseeError
from unsee.filters.redactor import Redactor
from unsee.media import batch, jobs
from unsee.media.saved_regions import SavedRegions


def _describe(outcome: batch.Outcome, *, is_given: bool) -> str:
    hidden = report.tally(outcome.regions)
    if hidden and outcome.frames > 1:
        hidden += (
            f" in {len({region.frame for region in outcome.regions})} of {outcome.frames} frames"
        )
    nothing = "no region given" if is_given else "no code recognised"
    target = outcome.job.target or "the pipe"
    return f"{f'hid {hidden}' if hidden else f'{nothing}, so nothing hidden'}; wrote {target}"


def declare(parser: ArgumentParser) -> None:
    options.add_search(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="a file, a folder, or - for a pipe (default: photo.unsee.jpg, trip.unsee/)",
    )
    parser.add_argument("--fill", help="inpaint (the default), mosaic, or a colour as '#rrggbb'")
    parser.add_argument(
        "--regions", type=Path, metavar="FILE", help="cover exactly these regions, from scan --json"
    )
    options.add_overwrite(parser)


def run(
    *,
    inputs: list[str],
    output: str | None,
    kinds: str | None,
    fill: str | None,
    threshold: float | None,
    regions: Path | None,
    overwrite: bool,
) -> int:
    if regions is not None and (kinds is not None or threshold is not None):
        raise UnseeError(
            "--regions looks for nothing, so --kinds and --threshold do not go with it"
        )
    redactor = Redactor.of(kinds, fill, threshold)
    saved = None if regions is None else SavedRegions(regions)
    todo = jobs.for_hide(inputs, output, [regions] if regions else [])
    work = partial(batch.hide, redactor=redactor, saved=saved, overwrite=overwrite)
    describe = partial(_describe, is_given=saved is not None)
    outcomes = report.follow(working(work, todo), len(todo), describe, sys.stderr)
    if saved is None:
        first, last = report.looked_for(redactor.kinds), report.caution(outcomes)
    else:
        first, last = (
            f"Looked for: nothing. The regions came from {regions}.",
            "Only those are covered.",
        )
    report.close(
        first,
        report.findings(outcomes, "Hid"),
        *report.left_out(outcomes, "Not examined, and not copied"),
        f"{last} Look at each picture before you share it.",
    )
    return 2 if any(outcome.failed for outcome in outcomes) else 0
