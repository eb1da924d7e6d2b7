"""PDFs. Each page is rendered as a viewer shows it, and a new file is written from the pixels."""

from dataclasses import dataclass, field
from numbers import Real
from pathlib import PurePath

from unsee.core.errors import UnseeError

NAME, SUFFIX, HEAD = "pdf", ".pdf", 1024
"""Viewers allow other bytes before the header, up to this many."""
DPI, LEAST_DPI, MOST_DPI = 200, 36, 1200
POINTS = 72
"""In an inch. A PDF's regions are in points, from the top left of the upright page."""


@dataclass(frozen=True, kw_only=True)
class Options:
    dpi: float = DPI
    password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.dpi, Real) and LEAST_DPI <= self.dpi <= MOST_DPI):
            raise UnseeError(f"the dpi must be from {LEAST_DPI} to {MOST_DPI}, not {self.dpi!r}")


USUAL = Options()


def has_header(head: bytes) -> bool:
    return b"%PDF-" in head[:HEAD]


def by_name(path: PurePath) -> str | None:
    return NAME if path.suffix.lower() == SUFFIX else None
