"""Find, plan and fill regions, and then redraw with any whole-picture filters."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from pathlib import Path

from unsee.errors import UnseeError
from unsee.filters import autoencoder, channel, fills, filter_file, keys, plan
from unsee.filters.autoencoder import Autoencoder
from unsee.filters.canvas import Canvas
from unsee.filters.channel import Channel
from unsee.filters.kinds import KINDS
from unsee.filters.regions import Region, corners, mask
from unsee.filters.taught import filter as taught
from unsee.filters.taught.filter import Taught


def _opened(paths: Iterable[Path]) -> list[Autoencoder | Channel | Taught]:
    opened: list[Autoencoder | Channel | Taught] = []
    labels = {taught.DECOY, *(kind.label for kind in KINDS.values())}
    for path in paths:
        try:
            file = filter_file.read(path)
            if file.method == autoencoder.METHOD:
                opened.append(Autoencoder(file, path.name))
            elif file.method == channel.METHOD:
                opened.append(Channel.of(file, path.name))
            elif file.method == taught.METHOD:
                label = f"{path.stem} {len(opened) + 1}" if path.stem in labels else path.stem
                labels.add(label)
                opened.append(Taught(file, path.name, label))
            else:
                raise UnseeError(f"its method {file.method!r} needs a newer unsee")
        except UnseeError as error:
            raise UnseeError(f"cannot use the filter {path}: {error}") from None
    return opened


def _check(frames: Sequence[Canvas], regions: Sequence[Region]) -> None:
    """A region that would cover nothing is a mistake."""
    for number, region in enumerate(regions, 1):
        if region.frame >= len(frames):
            last = len(frames) - 1
            raise UnseeError(f"region {number} is in frame {region.frame}; the last is {last}")
        width, height = size = frames[region.frame].size
        points = corners(region)
        has_corner_inside = ((points >= 0) & (points < size)).all(axis=1).any()
        if not has_corner_inside and not mask([region], height, width).any():
            raise UnseeError(f"region {number} lies outside the {width}×{height} picture")


@dataclass(frozen=True)
class Redactor:
    kinds: tuple[str, ...]
    fill: fills.Fill | None
    """None leaves each kind and filter its own."""
    threshold: float | None
    taught: tuple[Taught, ...] = ()
    whole: tuple[Autoencoder | Channel, ...] = ()
    key: bytes = field(default=b"", repr=False)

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
        filler = None if fill is None else fills.named(fill)
        opened = _opened(map(Path, files))
        return cls(
            () if files and kinds is None else names,
            filler,
            threshold,
            tuple(one for one in opened if isinstance(one, Taught)),
            tuple(one for one in opened if not isinstance(one, Taught)),
        )

    @property
    def labels(self) -> tuple[str, ...]:
        """Of everything that is looked for."""
        return (*self.kinds, *(filter.label for filter in self.taught))

    @property
    def hides_presence(self) -> bool:
        return any(filter.law for filter in self.taught)

    @property
    def channels(self) -> list[Channel]:
        return [filter for filter in self.whole if isinstance(filter, Channel)]

    def with_noise(self, secret_value: channel.Value | None, seed: int | None) -> "Redactor":
        """Tell the aware channels the pictures' secret value, and seed every channel's noise."""
        if secret_value is not None and not any(filter.is_aware for filter in self.channels):
            raise UnseeError("a secret value does nothing here, since no filter is aware")
        if seed is not None and not self.channels:
            raise UnseeError("a seed does nothing here, since no filter adds noise")
        if seed is not None and not isinstance(seed, Integral):
            raise UnseeError(f"the seed must be a whole number, not {seed!r}")

        def prepared(filter: Channel) -> Channel:
            return replace(filter.told(secret_value) if filter.is_aware else filter, seed=seed)

        whole = (prepared(one) if isinstance(one, Channel) else one for one in self.whole)
        return replace(self, whole=tuple(whole))

    def with_key(self, key: bytes | str | os.PathLike[str] | None) -> "Redactor":
        """A key, a key file, or None for the user's own. That is touched only if it is needed."""
        if not self.hides_presence:
            if key is not None:
                raise UnseeError("a key does nothing here, since no filter hides presence")
            return self
        if isinstance(key, bytes):
            return replace(self, key=keys.checked(key))
        return replace(self, key=keys.read(None if key is None else Path(key)))

    def find(self, frames: Sequence[Canvas]) -> tuple[Region, ...]:
        regions: list[Region] = []
        for index, canvas in enumerate(frames):
            for name in self.kinds:
                kind = KINDS[name]
                found = [o for view in canvas.views() for o in kind.find(view, self.threshold)]
                regions += plan.regions(found, kind.label, index, canvas.size)
            for filter in self.taught:
                regions += filter.find(canvas, self.threshold, index)
        return tuple(regions)

    def check_finds_all(self) -> None:
        """A scan with a filter that has no regions would always look clean."""
        for filter in self.whole:
            raise UnseeError(
                f"{filter.name} redraws whole pictures, so it cannot scan for anything"
            )

    def cover(self, frames: Sequence[Canvas], regions: Sequence[Region]) -> tuple[Region, ...]:
        """Fill the regions in place, with any decoys. Give all that were filled."""
        _check(frames, regions)
        labels = [filter.label for filter in self.taught]
        if hiding := [filter.label for filter in self.taught if filter.law]:
            # A region that was drawn by hand must not stand out from the decoys.
            known = {*labels, *(kind.label for kind in KINDS.values())}
            regions = [r if r.kind in known else replace(r, kind=hiding[0]) for r in regions]
        layers = [([r for r in regions if r.kind not in labels], fills.named("inpaint"))]
        for filter in self.taught:
            own = [region for region in regions if region.kind == filter.label]
            if filter.law:
                own = filter.disguised(frames, own, keys.checked(self.key))
            layers.append((own, filter.fill))
        filled = tuple(region for own, _ in layers for region in own)
        if self.fill:
            layers = [(list(filled), self.fill)]
        for index, canvas in enumerate(frames):
            fills.cover(canvas, [([r for r in own if r.frame == index], f) for own, f in layers])
        return filled
