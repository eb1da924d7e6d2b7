"""Signs of life while one file takes long. Between files, the report's own lines serve."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import wait

from unsee.batch import local
from unsee.batch.jobs import Job, Outcome
from unsee.cli.report import printable

_PATIENCE, _BETWEEN_LINES = 1.5, 10  # seconds


def _show_until_done(running: local.Running) -> None:
    job, watch, future = running

    def text() -> str:
        return printable(f"working on {job.name}{f', {watch.share:.0%}' * (watch.share > 0)}")

    if not sys.stderr.isatty():
        print(text(), file=sys.stderr, flush=True)
        while watch.share and not wait([future], _BETWEEN_LINES).done:
            print(text(), file=sys.stderr, flush=True)
        return
    # Imported late: most runs are over in less time than Rich takes to load.
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(text(), total=None)
        while not wait([future], 0.3).done:
            progress.update(task, description=text())


def working(work: local.Work, jobs: Iterable[Job], total: int) -> Iterator[Outcome]:
    with local.started(work, jobs, total) as started:
        for job, watch, future in started:
            if not wait([future], _PATIENCE).done:
                _show_until_done((job, watch, future))
            yield future.result()
