"""Showing the progress of long work on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from unsee.core.progress import Progress

_INTERVAL = 15  # seconds between two lines of a log


class _Lines:
    """A task is known by its words up to a colon. What follows that may change."""

    def __init__(self) -> None:
        self._task, self._due = "", 0.0

    def __call__(self, text: str, share: float) -> None:
        task = text.partition(":")[0]
        if task != self._task or time.monotonic() >= self._due:
            print(
                f"{text} ({share:.0%})" if task == self._task else text, file=sys.stderr, flush=True
            )
            self._task, self._due = task, time.monotonic() + _INTERVAL


@contextmanager
def shown() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import console, progress

    columns = (
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    terminal = console.Console(stderr=True)
    with progress.Progress(
        *columns, console=terminal, transient=True, redirect_stdout=False
    ) as bar:
        line = bar.add_task("Starting", total=1.001)  # never done, or its clock would stop
        yield lambda text, share: bar.update(line, description=text, completed=share)
