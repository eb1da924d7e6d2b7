"""The options of `hide` that are for data sets, and the run that they ask for."""

import signal
from argparse import ArgumentParser
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

from unsee.batch.job_list import JobList
from unsee.batch.jobs import Outcome
from unsee.batch.work import Hiding
from unsee.cli import options
from unsee.cli.progress import working
from unsee.core import extras, files
from unsee.core.errors import UnseeError
from unsee.io import groups
from unsee.io.locations import File
from unsee.io.remote import Remote

LOCAL, RAY = "local", "ray"


def declare(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("data sets")
    group.add_argument(
        "--resume",
        action="store_true",
        help="skip each file that an earlier run did with the same content and settings",
    )
    group.add_argument("--manifest", metavar="FILE", help="write a JSON line for each input")
    group.add_argument(
        "--keep-metadata",
        action=options.Joined,
        metavar="GROUP,...",
        help=f"keep these in the outputs: {', '.join(groups.ON_REQUEST)}",
    )
    group.add_argument(
        "--copy",
        action="append",
        default=[],
        metavar="GLOB",
        help="copy files such as '*.txt' along, unexamined, but never a picture; may be repeated",
    )
    group.add_argument(
        "--engine", type=str.lower, choices=(LOCAL, RAY), default=LOCAL, help="default: local"
    )
    group.add_argument(
        "--ray-address", metavar="HOST:PORT", help="a Ray cluster, in place of an embedded Ray"
    )


@dataclass(frozen=True)
class Options:
    resume: bool
    manifest: File | Remote | None
    engine: str
    address: str | None

    def check(self, *, has_pipe: bool, overwrite: bool) -> None:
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
            from unsee.batch import manifest

            manifest.check(self.manifest, may_replace=overwrite or self.resume)

    def outcomes(self, todo: JobList, work: Hiding) -> Generator[Outcome, None, None]:
        if len(todo) < 2 and not (self.resume or self.manifest or self.engine == RAY):
            yield from working(work, todo, len(todo))
            return
        from unsee.batch import run  # one picture is done sooner without these
        from unsee.batch.records import Fingerprint, Hashed

        settings = Fingerprint(work.fingerprint(), go_by_name=work.saved is not None)
        engine: run.Engine = partial(working, Hashed(work, settings), total=len(todo))
        if self.engine == RAY:
            from unsee.batch import cluster

            if hasattr(signal, "SIGPIPE"):  # or the death of a worker would end this process
                signal.signal(signal.SIGPIPE, signal.SIG_IGN)
            engine = partial(
                cluster.outcomes,
                total=len(todo),
                work=work,
                settings=settings,
                address=self.address,
            )
        yield from run.recorded(engine, todo, settings, self.manifest, resume=self.resume)
        if self.resume or self.engine == RAY:
            targets = (job.target for job in todo.unguarded())
            files.remove_partials(one.path for one in targets if isinstance(one, File))
