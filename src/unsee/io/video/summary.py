"""What was found in a clip, small enough to keep for one of any length."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from unsee.core.regions import Region

if TYPE_CHECKING:
    from unsee.io.video.tracks import Tracks

_MOST_SPANS = 7


@dataclass
class Summary:
    size: tuple[int, int]
    keeps_regions: bool
    sounds: int
    """Tracks that were kept, or in a scan that it has."""
    dropped: Counter[str]
    frames: int = 0
    frames_with_any: int = 0
    spans: list[list[float]] = field(default_factory=list)
    """The first runs of frames with a region: the times of each one's first and last frame."""
    regions: list[Region] = field(default_factory=list)
    times: dict[int, float] = field(default_factory=dict)
    """Of the frames of those regions."""
    tracks: "Tracks | None" = None
    kept: frozenset[str] = frozenset()
    """The groups of metadata that its output has."""
    _fullest: dict[str, list[Region]] = field(default_factory=dict)
    _is_in_span: bool = False

    @property
    def most(self) -> tuple[Region, ...]:
        """Of each kind, the regions in the frame that has the most."""
        return tuple(region for own in self._fullest.values() for region in own)

    def add(self, seconds: float, regions: Sequence[Region]) -> None:
        """The next frame."""
        for kind in dict.fromkeys(region.kind for region in regions):
            own = [region for region in regions if region.kind == kind]
            self._fullest[kind] = max(self._fullest.get(kind, []), own, key=len)
        if regions and self._is_in_span:
            self.spans[-1][1] = seconds
        elif regions and len(self.spans) < _MOST_SPANS:
            self.spans.append([seconds, seconds])
        self._is_in_span = bool(regions) and self.spans[-1][1] == seconds
        if regions and self.keeps_regions:
            self.regions += regions
            self.times[self.frames] = seconds
        self.frames_with_any += bool(regions)
        self.frames += 1
