"""Write copies of pictures and clips with their secrets covered and their metadata removed."""

import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from unsee.cli import options, report
from unsee.cli.progress import working
from unsee.errors import UnseeError
from unsee.filters.channel import AVERAGING
from unsee.filters.redactor import Redactor
from unsee.media import batch, jobs
from unsee.media.saved_regions import SavedRegions
from unsee.media.video.containers import QUALITIES
from unsee.media.work import Hiding

_CLIPBOARD = {
    False: "A clipboard history, if you keep one, still has the original.",
    True: "The clipboard was NOT changed. Do not paste it.",
}


def _describe(outcome: batch.Outcome, *, redactor: Redactor, is_given: bool) -> str:
    hidden = report.in_frames(outcome, redactor)
    done = [f"hid {hidden}"] if hidden else []
    done += [f"redrawn by {filter.name}" for filter in redactor.whole]
    nothing = "no region given" if is_given else report.nothing(redactor)
    parts = [", ".join(done) or f"{nothing}, so nothing hidden"]
    if outcome.clip and (dropped := outcome.clip.dropped):
        parts.append(f"dropped {', '.join(report.counted(n, noun) for noun, n in dropped.items())}")
    return f"{'; '.join(parts)}; wrote {outcome.job.destination}"


def _redrawn(redactor: Redactor, outcomes: list[batch.Outcome]) -> list[str]:
    lines = []
    for filter in redactor.whole:
        side = filter.size
        lines.append(f"Redrawn by: {filter.name}, which hides only what it was trained on.")
        if scaled := sum(outcome.size not in (None, (side, side)) for outcome in outcomes):
            lines.append(
                f"Warning: it works at {side}×{side}, so {report.counted(scaled, 'picture')}"
                " of another size lost all finer detail."
            )
    if redactor.channels and any(outcome.frames > 1 for outcome in outcomes):
        lines.append(f"Warning: {AVERAGING}")
    return lines


def declare(parser: ArgumentParser) -> None:
    options.add_search(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="a file, a folder, or - for a pipe (default: photo.unsee.jpg, trip.unsee/)",
    )
    options.add_fill(parser)
    parser.add_argument(
        "--regions", type=Path, metavar="FILE", help="cover exactly these regions, from scan --json"
    )
    options.add_randomness(parser)
    parser.add_argument("--mute", action="store_true", help="drop a clip's sound")
    parser.add_argument(
        "--quality",
        type=str.lower,
        choices=QUALITIES,
        default="medium",
        help="of a clip's new encoding (default: medium)",
    )
    options.add_overwrite(parser)


def run(
    *,
    inputs: list[str],
    output: str | None,
    filters: list[Path],
    clipboard: bool,
    kinds: str | None,
    match: list[str],
    match_files: list[Path],
    fill: str | None,
    threshold: float | None,
    regions: Path | None,
    key: Path | None,
    secret_value: str | None,
    seed: int | None,
    mute: bool,
    quality: str,
    overwrite: bool,
) -> int:
    options.check_inputs(inputs, clipboard)
    if clipboard and output is not None:
        raise UnseeError("--clipboard puts the picture back, so -o does not go with it")
    patterns = options.patterns(match, match_files)
    if regions is not None and any(given is not None for given in (kinds, patterns, threshold)):
        raise UnseeError(
            "--regions looks for nothing, so --match, --kinds and --threshold do not go with it"
        )
    redactor = Redactor.of(kinds, fill, threshold, filters, patterns)
    if not redactor.labels and (threshold is not None or (fill is not None and regions is None)):
        raise UnseeError("these filters cover no regions, so --fill and --threshold do nothing")
    saved = None if regions is None else SavedRegions(regions)
    redactor, key = options.randomised(redactor, key, secret_value, seed)
    also_read = [path for path in (*filters, *match_files, regions, key) if path]
    todo = [jobs.CLIPBOARD] if clipboard else jobs.for_hide(inputs, output, also_read)
    work = Hiding(redactor, saved, overwrite, quality, mute)
    describe = partial(_describe, redactor=redactor, is_given=saved is not None)
    outcomes = report.follow(working(work, todo), len(todo), describe, sys.stderr)
    found = [report.findings(outcomes, "Hid", redactor)]
    if saved is not None:
        found.insert(0, f"Looked for: nothing. The regions came from {regions}.")
        caution = f"Only those{' and the decoys' * redactor.hides_presence} are covered."
    elif redactor.labels:
        found.insert(0, report.looked_for(redactor))
        caution = report.caution(outcomes, redactor)
    else:
        found, caution = [], "unsee audit measures what a filter leaks."
    report.close(
        *found,
        *_redrawn(redactor, outcomes),
        *report.filters_warnings(redactor),
        *report.sound(outcomes, "copied unchanged. --mute drops it"),
        *report.left_out(outcomes, "Not examined, and not copied"),
        *([_CLIPBOARD[outcomes[0].failed]] if clipboard else []),
        f"{caution} Look at each picture before you share it.",
    )
    return 2 if any(outcome.failed for outcome in outcomes) else 0
