"""One input with its output, and what became of it."""

from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from unsee.core.regions import Region
from unsee.io.locations import Location
from unsee.io.video.summary import Summary


@dataclass(frozen=True)
class Job:
    source: Location
    target: Location | None = None
    """A scan has none."""
    in_folder: bool = False
    skip: str = ""
    """Why it is only listed."""
    problem: str = ""
    """Why it has failed already."""
    earlier: dict[str, Any] | None = field(default=None, compare=False)
    """The record of the run that last wrote its target."""
    may_replace: bool = False

    @property
    def name(self) -> str:
        return self.source.name


@dataclass(frozen=True)
class Outcome:
    job: Job
    regions: tuple[Region, ...] = ()
    """Of a clip, only if they were asked for."""
    size: tuple[int, int] | None = None
    """None if the picture was not examined."""
    reason: str = ""
    """Why it was not."""
    failed: bool = False
    """It should have been, as opposed to a file that is no picture."""
    frames: int = 1
    clip: Summary | None = None
    hashes: tuple[str | None, str | None] = (None, None)
    """Of the input and the output, in a run that keeps records."""
    is_skipped: bool = False
    """An earlier run did it."""
    is_pdf: bool = False
    needs: str = ""
    """The word for --include that would have taken it."""
    is_copied: bool = False
    """As it is, and without being examined."""
    kept: frozenset[str] = frozenset()
    """The groups of metadata that its output has."""

    @property
    def is_done(self) -> bool:
        return self.is_skipped or self.size is not None

    @property
    def counted(self) -> tuple[Region, ...]:
        """One code in a clip is a region in many frames, and counts once."""
        return self.clip.most if self.clip else self.regions


@dataclass
class Watch:
    """Between a long job and whoever waits for it."""

    stop: Event = field(default_factory=Event)
    share: float = 0

    def reached(self, share: float) -> None:
        self.share = share
        if self.stop.is_set():
            raise CancelledError
