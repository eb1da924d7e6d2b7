"""Examining one file of any format."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from unsee.batch.jobs import Job, Outcome, Watch
from unsee.check import pictures
from unsee.check.findings import Finding, Report
from unsee.check.scope import Scope
from unsee.core.errors import NotAPictureError, UnseeError
from unsee.io import pdf
from unsee.io.pictures import formats
from unsee.io.video import containers


def _found(file: BinaryIO, head: bytes, scope: Scope, watch: Watch) -> Iterator[Finding]:
    """Findings and warnings alike. What the scope does not want is dropped afterwards."""
    if formats.is_pdf(head):
        from unsee.check.pdf import examine as examine_pdf

        return examine_pdf(file, scope, watch.reached)
    if container := containers.identify(head[: formats.HEAD]):
        from unsee.check import clips

        return clips.examine(file, container, scope, watch)
    formats.identify(head)
    return pictures.examine(file.read(), scope)


def examine(file: BinaryIO, scope: Scope, watch: Watch) -> Report:
    report = Report(is_pdf=formats.is_pdf(head := file.read(pdf.HEAD)))
    file.seek(0)
    try:
        report.add(one for one in _found(file, head, scope, watch) if scope.wants(one.kind))
    except UnseeError as error:
        if isinstance(error, NotAPictureError) and not report.findings:
            raise
        report.failure = str(error)
    return report


@dataclass(frozen=True)
class Checked(Outcome):
    report: Report = field(default_factory=Report)

    @property
    def is_done(self) -> bool:
        return not self.failed


@dataclass(frozen=True)
class Checking:
    """The work of a batch."""

    scope: Scope

    def __call__(self, job: Job, watch: Watch) -> Checked:
        with job.source.open() as file:
            report = examine(file, self.scope, watch)
        return Checked(job, reason=report.failure, failed=bool(report.failure), report=report)
