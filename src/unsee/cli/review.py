"""Open files in the review page, to correct their regions and save them as hide would."""

import secrets
import webbrowser
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import Thread
from typing import Any

from unsee.batch.inputs import for_hide
from unsee.batch.job_list import JobList
from unsee.batch.jobs import Job
from unsee.cli import options, report, serve
from unsee.core import extras
from unsee.core.errors import UnseeError, cause
from unsee.io import pdf
from unsee.io.locations import PIPE, File
from unsee.io.pictures import formats

_MOST_FILES = 500


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="FILE", help="pictures, PDFs, clips or folders"
    )
    options.add_overwrite(parser)
    options.add_filters(parser)
    options.add_fill(parser)
    options.add_key(parser)
    options.add_provider(parser)


def _checked(jobs: JobList, most_bytes: int, *, overwrite: bool) -> Iterator[Job]:
    """Whatever would keep a file from being saved is said before any work is put into it."""
    for job in jobs:
        path = job.source.as_path
        is_meant = formats.is_named_as_picture(path) or pdf.by_name(path)
        if job.skip or (job.in_folder and (not is_meant or path.name.startswith("."))):
            report.warn([f"{job.name} is left out, since {job.skip or 'it is not a picture'}."])
            continue
        if job.problem or not isinstance(job.source, File) or job.target is None:
            raise UnseeError(f"cannot review {job.name}: {job.problem or 'it is not on this disk'}")
        try:
            if job.source.path.stat().st_size > most_bytes:
                raise UnseeError(f"{job.name} is over the page's limit of {most_bytes >> 20} MiB")
        except OSError as error:
            raise UnseeError(f"cannot read {job.name}: {cause(error)}") from None
        job.target.check_free(overwrite=overwrite)
        yield job


def run(*, inputs: list[str], overwrite: bool, key: Path | None, **given: Any) -> int:
    extras.check("serve", "the review page")
    from unsee.web import guard
    from unsee.web.review import routes
    from unsee.web.review.local import LocalFiles

    if PIPE in inputs:
        raise UnseeError("review needs files, not a pipe")
    with closing(JobList(for_hide(inputs, None, None))) as listed:
        jobs = list(_checked(listed, routes.MOST_BYTES, overwrite=overwrite))
    if not 0 < len(jobs) <= _MOST_FILES:
        raise UnseeError(f"review takes from 1 to {_MOST_FILES} files, not {len(jobs)}")
    token = secrets.token_urlsafe()  # other users of this machine can reach loopback too

    def opened(address: str) -> None:
        page = f"{address}/#token={token}"
        print(f"Review page: {page}\nPress Ctrl-C once you have saved.", flush=True)
        Thread(target=webbrowser.open, args=[page], daemon=True).start()

    local = LocalFiles(jobs, overwrite=overwrite)
    serve.until_stopped(options.settings(given), key, guard.Access(token), opened, local=local)
    return 0
