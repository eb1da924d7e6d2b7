"""A TIFF file: its tags, and the bytes that none of them points to."""

from collections.abc import Iterator

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import exif, fields

_LEAST = 64  # bytes. Writers leave a page's own header between pages.


def _used(data: bytes) -> list[tuple[int, int]]:
    tiff = exif.Tiff(data)
    list(tiff.pages())
    return sorted(span for span in tiff.used if span[0] < len(data))


def end(data: bytes) -> int:
    return max(end for _, end in _used(data))


def read(data: bytes) -> Iterator[Finding]:
    yield from exif.Tiff(data).pages()
    reached = 0
    for start, end in _used(data):
        # A writer that changes a file in place leaves the old directory or pixels behind.
        if len(gap := data[reached:start].strip(b"\0")) >= _LEAST:
            yield from fields.told(findings.UNUSED, gap, "a gap between its parts")
        reached = max(reached, end)
