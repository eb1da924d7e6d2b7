"""Examining a clip."""

from collections.abc import Iterator
from typing import BinaryIO

from unsee.batch.jobs import Watch
from unsee.check.findings import Finding
from unsee.check.scope import Scope
from unsee.io.video import clips


def examine(file: BinaryIO, container: str, scope: Scope, watch: Watch) -> Iterator[Finding]:
    summary = clips.scan(clips.Clip(file, container, False, watch.reached), scope.redactor)
    yield from map(Finding.of, summary.most)
