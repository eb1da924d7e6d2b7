"""Write copies of pictures with their secrets covered and their metadata removed."""

import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from unsee.cli import options, report
from unsee.cli.progress import working
from unsee.errors import UnseeError
from unsee.filters import keys
from unsee.filters.redactor import Redactor
from unsee.media import batch, jobs
from unsee.media.saved_regions import SavedRegions

_CLIPBOARD = {
    False: "A clipboard history, if you keep one, still has the original.",
    True: "The clipboard was NOT changed. Do not paste it.",
}


def _describe(outcome: batch.Outcome, *, redactor: Redactor, is_given: bool) -> str:
    hidden = report.tally(outcome.regions, redactor)
    if hidden and outcome.frames > 1:
        hidden += (
            f" in {len({region.frame for region in outcome.regions})} of {outcome.frames} frames"
        )
    done = [f"hid {hidden}"] if hidden else []
    done += [f"redrawn by {filter.name}" for filter in redactor.whole]
    nothing = "no region given" if is_given else report.nothing(redactor)
    return f"{', '.join(done) or f'{nothing}, so nothing hidden'}; wrote {outcome.job.destination}"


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
        lines.append("Warning: frames that look alike can be averaged, which weakens the noise.")
    return lines


def _keyed(redactor: Redactor, key: Path | None) -> tuple[Redactor, Path | None]:
    path = key or (keys.default_path() if redactor.hides_presence else None)
    is_new = path is not None and not path.exists()
    redactor = redactor.with_key(path)
    if is_new:
        notice = f"Made the key {path}. Keep it, and keep it secret."
        print(report.printable(notice), file=sys.stderr)
    return redactor, path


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
    parser.add_argument(
        "--key",
        type=Path,
        metavar="FILE",
        help="for a filter that hides presence; made if it is missing (default: your own)",
    )
    parser.add_argument(
        "--secret-value", metavar="V", help="the pictures' own, which an aware channel needs"
    )
    parser.add_argument(
        "--seed", type=int, metavar="N", help="repeat a channel's noise; a known seed voids it"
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
    redactor = Redactor.of(kinds, fill, threshold, filters, patterns).with_noise(secret_value, seed)
    if not redactor.labels and (threshold is not None or (fill is not None and regions is None)):
        raise UnseeError("these filters cover no regions, so --fill and --threshold do nothing")
    saved = None if regions is None else SavedRegions(regions)
    if seed is not None:
        report.warn(["The noise is seeded. Against whoever knows the seed, it protects nothing."])
    redactor, key = _keyed(redactor, key)
    also_read = [path for path in (*filters, *match_files, regions, key) if path]
    todo = [jobs.CLIPBOARD] if clipboard else jobs.for_hide(inputs, output, also_read)
    work = partial(batch.hide, redactor=redactor, saved=saved, overwrite=overwrite)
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
        *report.left_out(outcomes, "Not examined, and not copied"),
        *([_CLIPBOARD[outcomes[0].failed]] if clipboard else []),
        f"{caution} Look at each picture before you share it.",
    )
    return 2 if any(outcome.failed for outcome in outcomes) else 0
