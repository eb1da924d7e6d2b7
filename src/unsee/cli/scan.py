"""Say where the secrets are, and change nothing."""

import sys
from argparse import ArgumentParser
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from unsee.batch.inputs import CLIPBOARD, for_scan
from unsee.batch.job_list import JobList
from unsee.batch.jobs import Outcome
from unsee.batch.work import Scanning
from unsee.cli import options, report
from unsee.cli.progress import working
from unsee.cli.totals import Totals
from unsee.core.regions import Region, corners
from unsee.io import pdf, saved_regions
from unsee.io.video.containers import clock
from unsee.pipeline.redactor import Redactor

_MOST_PLACES = 6


def _place(region: Region, is_pdf: bool) -> str:
    (left, top), (right, bottom) = corners(region).min(axis=0), corners(region).max(axis=0)
    frame = f" in frame {region.frame}" if region.frame else ""
    frame = f" pt on page {region.frame + 1}" if is_pdf else frame
    return f"{right - left + 1}x{bottom - top + 1} at ({left}, {top}){frame}"


def _describe(outcome: Outcome, *, redactor: Redactor) -> str:
    if not outcome.counted:
        return report.nothing(redactor)
    if clip := outcome.clip:
        spans = ["-".join(dict.fromkeys(map(clock, span))) for span in clip.spans[:_MOST_PLACES]]
        more = ["..."] * (len(clip.spans) > _MOST_PLACES)
        return f"{report.in_frames(outcome, redactor)}: {', '.join(spans + more)}"
    places = [_place(region, outcome.is_pdf) for region in outcome.regions[:_MOST_PLACES]]
    more = ["..."] * (len(outcome.regions) > _MOST_PLACES)
    kinds = Counter(region.kind for region in outcome.regions)
    return f"{report.tally(kinds, redactor)}: {', '.join(places + more)}"


def declare(parser: ArgumentParser) -> None:
    options.add_search(parser)
    parser.add_argument(
        "--json", action="store_true", dest="as_json", help="print the regions, for hide --regions"
    )
    parser.add_argument(
        "--tracks", action="store_true", help="as --json, with a clip's regions joined into tracks"
    )
    parser.add_argument(
        "--sheet",
        action=options.Once,
        type=options.on_disk,
        metavar="FILE",
        help="draw a thumbnail of each track of one clip",
    )
    options.add_overwrite(parser)
    options.add_pdfs(parser)
    parser.epilog = "The status is 1 if something was found, and 2 if a file was not examined."


def run(
    *,
    inputs: list[str],
    clipboard: bool,
    files_from: list[str],
    as_json: bool,
    tracks: bool,
    sheet: Path | None,
    overwrite: bool,
    include: str | None,
    dpi: float,
    password_file: Path | None,
    **given: Any,
) -> int:
    listed = options.listed(inputs, files_from, clipboard)
    redactor = Redactor.of(options.settings(given))
    pdfs = pdf.Options(dpi=dpi, password=options.password(password_file))
    formats = options.included(include)
    work = Scanning(redactor, as_json and not tracks, formats, pdfs, tracks, sheet is not None)
    as_json, drawn = as_json or tracks, []
    stream = sys.stderr if as_json else sys.stdout
    found = [CLIPBOARD] if clipboard else for_scan(inputs, listed or ())
    totals, entries, left = Totals(redactor), [], {}
    with closing(JobList(found)) as todo:
        redactor.check_finds_all()
        if sheet:
            from unsee.cli import sheet as sheets

            sheets.check(sheet, list(todo.unguarded()), overwrite=overwrite)
        running = working(work, todo.unguarded(), len(todo))
        describe = partial(_describe, redactor=redactor)
        for one in report.follow(running, len(todo), describe, stream):
            totals.add(one)
            own = list(one.clip.tracks.by_number.values()) if one.clip and one.clip.tracks else []
            for track in own:
                line = f"  {report.track(track, redactor)}, score {track.score:.2f}"
                print(report.printable(line), file=stream)
            drawn += [sheets.write(sheet, own, overwrite=overwrite)] if sheet else []
            if as_json and one.size:
                times = one.clip.times if one.clip else {}
                lasting = tuple(part for track in own for part in track.lasting(redactor))
                entry = saved_regions.Entry(one.job.name, one.regions, one.size, times, lasting)
                entries.append(entry)
            elif as_json:
                left[one.job.name] = one.reason
    if as_json:
        print(saved_regions.dumps(redactor.names, entries, left, 1 + tracks), flush=True)
    report.close(
        report.looked_for(redactor),
        totals.findings("Found"),
        drawn,
        report.filters_warnings(redactor),
        totals.sound("left as it is"),
        totals.left_out("Not examined"),
        totals.caution(),
        "Thumbnails and other metadata were not searched; hide removes them.",
    )
    return 2 if totals.left else int(totals.with_any > 0)
