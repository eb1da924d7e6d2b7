"""Find, plan and fill regions, and then redraw with any whole-picture filters."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

from unsee.errors import UnseeError
from unsee.filters import autoencoder, channel, fills, filter_file, keys, plan
from unsee.filters.autoencoder import Autoencoder
from unsee.filters.canvas import Canvas
from unsee.filters.channel import Channel
from unsee.filters.kinds import BAR, FILLS, KINDS, MATCH, Sight, matcher, matches, named
from unsee.filters.regions import Region, corners, mask
from unsee.filters.taught import filter as taught
from unsee.filters.taught.filter import Taught

if TYPE_CHECKING:
    from unsee.filters.text.matches import Matcher


def _own_labels(kinds: Iterable[str], words: "Matcher | None") -> set[str]:
    """Those that no taught filter may take. Others stay free: `card.unsee` finds a "card"."""
    labels = {label for name in ("codes", *kinds) for label in KINDS[name].labels}
    return labels | {MATCH} if words else labels


def _opened(paths: Iterable[Path], taken: Iterable[str]) -> list[Autoencoder | Channel | Taught]:
    opened: list[Autoencoder | Channel | Taught] = []
    labels = {taught.DECOY, *taken}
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
        check_inside(region, frames[region.frame].size, f"region {number}")


def check_inside(region: Region, size: tuple[int, int], name: str) -> None:
    (width, height), points = size, corners(region)
    has_corner_inside = ((points >= 0) & (points < size)).all(axis=1).any()
    if not has_corner_inside and not mask([region], height, width).any():
        raise UnseeError(f"{name} lies outside the {width}×{height} picture")


@dataclass(frozen=True)
class Redactor:
    kinds: tuple[str, ...]
    fill: fills.Fill | None
    """None leaves each kind and filter its own."""
    threshold: float | None
    taught: tuple[Taught, ...] = ()
    whole: tuple[Autoencoder | Channel, ...] = ()
    key: bytes = field(default=b"", repr=False)
    matcher: "Matcher | None" = None

    @classmethod
    def of(
        cls,
        kinds: str | Iterable[str] | None,
        fill: str | None,
        threshold: float | None,
        files: Sequence[str | os.PathLike[str]] = (),
        match: str | Iterable[str] | None = None,
    ) -> "Redactor":
        """Check the settings as a person gave them. Filter files replace the default kind."""
        names = named(kinds) if kinds is not None else () if files else ("codes",)
        if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
            raise UnseeError(f"the threshold must be above 0 and below 1, not {threshold!r}")
        filler = None if fill is None else fills.named(fill)
        words = None if match is None else matcher(match)
        words = words if words and words.patterns else None
        opened = _opened(map(Path, files), _own_labels(names, words))
        for name in names:
            KINDS[name].prepare()
        return cls(
            names,
            filler,
            threshold,
            tuple(one for one in opened if isinstance(one, Taught)),
            tuple(one for one in opened if not isinstance(one, Taught)),
            matcher=words,
        )

    @property
    def labels(self) -> tuple[str, ...]:
        """Of everything that is looked for."""
        own = (filter.label for filter in self.taught)
        return (*self.kinds, *[MATCH] * bool(self.matcher), *own)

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
            sight = Sight(canvas)
            for name in self.kinds:
                regions += plan.regions(KINDS[name].find(sight, self.threshold), index, canvas.size)
            if self.matcher:
                regions += plan.regions(matches(sight, self.matcher), index, canvas.size)
            for filter in self.taught:
                regions += filter.find(canvas, self.threshold, index)
        return tuple(regions)

    def check_finds_all(self) -> None:
        """A scan with a filter that has no regions would always look clean."""
        for filter in self.whole:
            raise UnseeError(
                f"{filter.name} redraws whole pictures, so it cannot scan for anything"
            )

    def layers(
        self, regions: Sequence[Region], disguised: Callable[[Taught, list[Region]], list[Region]]
    ) -> tuple[Sequence[fills.Layer], tuple[Region, ...]]:
        """The regions and their decoys, by their fills, and then all together."""
        labels = [filter.label for filter in self.taught]
        if hiding := [filter.label for filter in self.taught if filter.law]:
            # A region that was drawn by hand must not stand out from the decoys.
            known = {*labels, *_own_labels(self.kinds, self.matcher)}
            regions = [r if r.kind in known else replace(r, kind=hiding[0]) for r in regions]
        ours = [region for region in regions if region.kind not in labels]
        layers = [
            ([r for r in ours if FILLS.get(r.kind, "inpaint") == name], fills.named(name))
            for name in ("inpaint", "mosaic", BAR)
        ]
        filled = list(ours)
        for filter in self.taught:
            own = [region for region in regions if region.kind == filter.label]
            if filter.law:
                own = disguised(filter, own)
            layers.insert(-1, (own, filter.fill))  # bars come last, so that they stay whole
            filled += own
        return [(filled, self.fill)] if self.fill else layers, tuple(filled)

    def cover(self, frames: Sequence[Canvas], regions: Sequence[Region]) -> tuple[Region, ...]:
        """Fill the regions in place, with any decoys. Give all that were filled."""
        _check(frames, regions)
        layers, filled = self.layers(
            regions, lambda filter, own: filter.disguised(frames, own, keys.checked(self.key))
        )
        for index, canvas in enumerate(frames):
            fills.cover(canvas, [([r for r in own if r.frame == index], f) for own, f in layers])
        return filled
