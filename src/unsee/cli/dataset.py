"""The options of `hide` that are for data sets, and the run that they ask for."""

import signal
from argparse import ArgumentParser
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from unsee import extras
from unsee.cli.progress import working
from unsee.errors import UnseeError
from unsee.media import batch, files
from unsee.media.datasets import manifest, run
from unsee.media.datasets.recipe import Recipe
from unsee.media.datasets.records import Hashed
from unsee.media.job_list import JobList

LOCAL, RAY = "local", "ray"


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("data sets")
    group.add_argument(
        "--resume",
        action="store_true",
        help="skip each file that an earlier run did with the same content and settings",
    )
    group.add_argument(
        "--manifest", type=Path, metavar="FILE", help="write a JSON line for each input"
    )
    group.add_argument(
        "--engine", type=str.lower, choices=(LOCAL, RAY), default=LOCAL, help="default: local"
    )
    group.add_argument(
        "--ray-address", metavar="HOST:PORT", help="a Ray cluster, in place of an embedded Ray"
    )


@dataclass(frozen=True)
class Course:
    resume: bool
    manifest: Path | None
    engine: str
    address: str | None
    overwrite: bool

    def check(self, *, has_pipe: bool) -> None:
        if has_pipe and (self.resume or self.manifest or self.engine == RAY):
            raise UnseeError(
                "--resume, --manifest and --engine need files, not a pipe or --clipboard"
            )
        if self.address is not None and self.engine != RAY:
            raise UnseeError("--ray-address needs --engine ray")
        if self.address is not None and (not self.address or "://" in self.address):
            raise UnseeError("--ray-address must be the head node's HOST:PORT, or auto")
        if self.engine == RAY:
            extras.check("ray", "--engine ray")
        if self.manifest:
            manifest.check(self.manifest, may_replace=self.overwrite or self.resume)

    def outcomes(
        self, todo: JobList, work: batch.Work, recipe: Recipe
    ) -> Generator[batch.Outcome, None, None]:
        if len(todo) < 2 and not (self.resume or self.manifest or self.engine == RAY):
            yield from working(work, todo, len(todo))
            return
        settings = recipe.settings()
        engine: run.Engine = partial(working, Hashed(work, settings), total=len(todo))
        if self.engine == RAY:
            from unsee.media.datasets import cluster

            if hasattr(signal, "SIGPIPE"):  # or the death of a worker would end this process
                signal.signal(signal.SIGPIPE, signal.SIG_IGN)
            engine = partial(
                cluster.outcomes,
                total=len(todo),
                recipe=recipe,
                settings=settings,
                address=self.address,
                overwrite=self.overwrite,
                resume=self.resume,
            )
        yield from run.recorded(engine, todo, settings, self.manifest, resume=self.resume)
        if self.resume or self.engine == RAY:
            files.sweep(job.target for job in todo.unguarded() if job.target)
