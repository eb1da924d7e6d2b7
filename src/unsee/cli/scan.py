"""Say where the secrets are, and change nothing."""

import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from unsee.cli import options, report
from unsee.cli.progress import working
from unsee.filters.redactor import Redactor
from unsee.filters.regions import Region, corners
from unsee.media import batch, jobs, saved_regions
from unsee.media.video.containers import clock
from unsee.media.work import Scanning

_MOST_PLACES = 6


def _place(region: Region) -> str:
    (left, top), (right, bottom) = corners(region).min(axis=0), corners(region).max(axis=0)
    frame = f" in frame {region.frame}" if region.frame else ""
    return f"{right - left + 1}x{bottom - top + 1} at ({left}, {top}){frame}"


def _describe(outcome: batch.Outcome, *, redactor: Redactor) -> str:
    if not outcome.counted:
        return report.nothing(redactor)
    if clip := outcome.clip:
        spans = ["-".join(dict.fromkeys(map(clock, span))) for span in clip.spans[:_MOST_PLACES]]
        more = ["..."] * (len(clip.spans) > _MOST_PLACES)
        return f"{report.in_frames(outcome, redactor)}: {', '.join(spans + more)}"
    places = [_place(region) for region in outcome.regions[:_MOST_PLACES]]
    more = ["..."] * (len(outcome.regions) > _MOST_PLACES)
    return f"{report.tally(outcome.regions, redactor)}: {', '.join(places + more)}"


def declare(parser: ArgumentParser) -> None:
    options.add_search(parser)
    parser.add_argument(
        "--json", action="store_true", dest="as_json", help="print the regions, for hide --regions"
    )
    parser.epilog = "The status is 1 if something was found, and 2 if a file was not examined."


def run(
    *,
    inputs: list[str],
    filters: list[Path],
    clipboard: bool,
    kinds: str | None,
    match: list[str],
    match_files: list[Path],
    threshold: float | None,
    as_json: bool,
) -> int:
    options.check_inputs(inputs, clipboard)
    redactor = Redactor.of(kinds, None, threshold, filters, options.patterns(match, match_files))
    todo = [jobs.CLIPBOARD] if clipboard else jobs.for_scan(inputs)
    redactor.check_finds_all()
    running = working(Scanning(redactor, keeps_regions=as_json), todo)
    describe = partial(_describe, redactor=redactor)
    outcomes = report.follow(running, len(todo), describe, sys.stderr if as_json else sys.stdout)
    left = {outcome.job.name: outcome.reason for outcome in outcomes if outcome.size is None}
    if as_json:
        entries = (
            saved_regions.Entry(o.job.name, o.regions, o.size, o.clip.times if o.clip else {})
            for o in outcomes
            if o.size
        )
        print(saved_regions.dumps(redactor.labels, entries, left), flush=True)
    report.close(
        report.looked_for(redactor),
        report.findings(outcomes, "Found", redactor),
        *report.filters_warnings(redactor),
        *report.sound(outcomes, "left as it is"),
        *report.left_out(outcomes, "Not examined"),
        report.caution(outcomes, redactor),
        "Thumbnails and other metadata were not searched; hide removes them.",
    )
    return 2 if left else int(any(outcome.counted for outcome in outcomes))
