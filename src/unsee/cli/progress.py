"""Signs of life while one file takes long. Between files, the report's own lines serve."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait

from unsee.cli.report import printable
from unsee.media import batch
from unsee.media.jobs import Job

_PATIENCE = 1.5  # seconds


def _show_until_done(job: Job, future: Future[batch.Outcome]) -> None:
    text = printable(f"working on {job.name}")
    if not sys.stderr.isatty():
        print(text, file=sys.stderr, flush=True)
        return
    # Imported late: most runs are over in less time than Rich takes to load.
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        progress.add_task(text, total=None)
        wait([future])


def working(work: Callable[[Job], batch.Outcome], jobs: Sequence[Job]) -> Iterator[batch.Outcome]:
    with batch.started(work, jobs) as futures:
        for job, future in zip(jobs, futures, strict=True):
            if not wait([future], _PATIENCE).done:
                _show_until_done(job, future)
            yield future.result()
