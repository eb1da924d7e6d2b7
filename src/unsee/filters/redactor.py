"""Find, plan and fill regions, and then redraw with any whole-picture filters."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from unsee.errors import UnseeError
from unsee.filters import autoencoder, fills, filter_file, plan
from unsee.filters.autoencoder import Autoencoder
from unsee.filters.canvas import Canvas
from unsee.filters.kinds import KINDS
from unsee.filters.regions import Region, corners, mask


def _opened(path: Path) -> Autoencoder:
    try:
        file = filter_file.read(path)
        if file.method != autoencoder.METHOD:
            raise UnseeError(f"its method {file.method!r} needs a newer unsee")
        return Autoencoder(file, path.name)
    except UnseeError as error:
        raise UnseeError(f"cannot use the filter {path}: {error}") from None


@dataclass(frozen=True)
class Redactor:
    kinds: tuple[str, ...]
    fill: fills.Fill
    threshold: float | None
    whole: tuple[Autoencoder, ...] = ()

    @classmethod
    def of(
        cls,
        kinds: str | Iterable[str] | None,
        fill: str | None,
        threshold: float | None,
        files: Sequence[str | os.PathLike[str]] = (),
    ) -> "Redactor":
        """Check the settings as a person gave them. Filter files replace the default kind."""
        given = (
            ["codes"] if kinds is None else kinds.split(",") if isinstance(kinds, str) else kinds
        )
        names = tuple(dict.fromkeys(filter(None, (str(name).strip().lower() for name in given))))
        for name in names or ("",):
            if name not in KINDS:
                raise UnseeError(f"cannot look for {name!r}; the kinds are: {', '.join(KINDS)}")
        if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
            raise UnseeError(f"the threshold must be above 0 and below 1, not {threshold!r}")
        filler = fills.named("inpaint" if fill is None else fill)
        whole = tuple(_opened(Path(file)) for file in files)
        return cls(() if files and kinds is None else names, filler, threshold, whole)

    def find(self, frames: Sequence[Canvas]) -> tuple[Region, ...]:
        regions: list[Region] = []
        for index, canvas in enumerate(frames):
            for name in self.kinds:
                kind = KINDS[name]
                found = [o for view in canvas.views() for o in kind.find(view, self.threshold)]
                regions += plan.regions(found, kind.label, index, canvas.size)
        return tuple(regions)

    def check_finds_all(self) -> None:
        """A scan with a filter that has no regions would always look clean."""
        for filter in self.whole:
            raise UnseeError(
                f"{filter.name} redraws whole pictures, so it cannot scan for anything"
            )

    def cover(self, frames: Sequence[Canvas], regions: Sequence[Region]) -> None:
        """Fill the regions in place. One that would cover nothing is a mistake, and is refused."""
        for number, region in enumerate(regions, 1):
            if region.frame >= len(frames):
                last = len(frames) - 1
                raise UnseeError(f"region {number} is in frame {region.frame}; the last is {last}")
            width, height = size = frames[region.frame].size
            points = corners(region)
            has_corner_inside = ((points >= 0) & (points < size)).all(axis=1).any()
            if not has_corner_inside and not mask([region], height, width).any():
                raise UnseeError(f"region {number} lies outside the {width}×{height} picture")
        for index, canvas in enumerate(frames):
            fills.cover(canvas, [region for region in regions if region.frame == index], self.fill)
