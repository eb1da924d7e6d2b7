"""Examining a picture, still or animated."""

from collections.abc import Iterator

from unsee.check.findings import Finding
from unsee.check.scope import Scope
from unsee.io.pictures import formats


def examine(data: bytes, scope: Scope) -> Iterator[Finding]:
    yield from map(Finding.of, scope.redactor.find(formats.read(data).canvases))
