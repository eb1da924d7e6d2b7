"""What a check tells, and the kinds of finding that are not a detector's labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from unsee.core.regions import Region

LOCATION, OWNER, SERIAL, DATE = "location", "owner", "serial number", "date"
COMMENT, MAKER_NOTE, OTHER_METADATA = "comment", "maker note", "other metadata"
THUMBNAIL, SECOND_PICTURE, VIDEO = "thumbnail", "second picture", "embedded video"
TRAILER, UNUSED = "bytes after the end", "unused bytes"
TRANSPARENT, CROPPED, TRIMMED = "colour under transparency", "cropped part", "trimmed part"
TRACK, ATTACHMENT = "extra track", "attachment"
HIDDEN_TEXT, UNAPPLIED, REVISION = "hidden text", "unapplied redaction", "earlier revision"
RIDERS = (
    *(LOCATION, OWNER, SERIAL, DATE, COMMENT, MAKER_NOTE, OTHER_METADATA),
    *(THUMBNAIL, SECOND_PICTURE, VIDEO),
    *(TRAILER, UNUSED, TRANSPARENT, CROPPED, TRIMMED, TRACK, ATTACHMENT),
    *(HIDDEN_TEXT, UNAPPLIED, REVISION),
)
"""What rides along: it is in the file, and a viewer does not show it."""
WEAK_COVER = "weak cover"

PIXELATED, BLURRED = "pixelated patch", "blurred patch"
FURTHER_PICTURE, SOUND = "further picture", "sound"
WARNINGS = (PIXELATED, BLURRED, FURTHER_PICTURE, SOUND)
"""These may give something away, and may as well not. They never change the status."""


@dataclass(frozen=True)
class Finding:
    """A finding, or a warning if its kind is one of `WARNINGS`."""

    kind: str
    place: str = ""
    """The part of the file, such as "EXIF". These are our words, and never the file's own."""
    frame: int | None = None
    """The frame or page, counted from 0."""
    polygon: tuple[tuple[float, float], ...] | None = None
    seconds: float | None = None
    """When a clip shows that frame."""

    @classmethod
    def of(cls, region: Region, place: str = "") -> "Finding":
        return cls(region.kind, place, region.frame, region.polygon)


def rectangle(x: float, y: float, width: float, height: float) -> tuple[tuple[float, float], ...]:
    right, bottom = x + width - 1, y + height - 1
    return (x, y), (right, y), (right, bottom), (x, bottom)


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    failure: str = ""
    """Why the file could not be examined to its end. What was found until then still stands."""
    is_pdf: bool = False

    def add(self, found: Iterable[Finding]) -> None:
        for one in found:
            own = self.warnings if one.kind in WARNINGS else self.findings
            if one not in own:
                own.append(one)
