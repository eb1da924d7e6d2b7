"""Everything that a person may choose about a filter. Every way of using unsee builds one."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path

from unsee import fills
from unsee.core.errors import UnseeError
from unsee.detectors import registry
from unsee.detectors.custom import Detector
from unsee.pipeline import exceptions

Kinds = str | Detector | Iterable[str | Detector] | None
Words = str | Iterable[str] | None


def _listed(given: Words) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(() if given is None else given)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """It holds no model, so it can be compared, and sent to another process."""

    kinds: tuple[str | Detector, ...] = ()
    patterns: tuple[str, ...] = field(default=(), repr=False)
    excluded: tuple[str, ...] = ()
    """Labels to leave, as `exceptions.parsed` gives them."""
    spared: tuple[str, ...] = field(default=(), repr=False)
    """Words to leave."""
    filters: tuple[Path, ...] = ()
    threshold: float | None = None
    fill: str | None = None
    """None leaves each kind and filter its own."""
    key: bytes = field(default=b"", repr=False)
    secret_value: str | int | bool | None = field(default=None, repr=False)
    seed: int | None = field(default=None, repr=False)
    device: str | None = None
    """None leaves the process on the one that it has."""

    def __post_init__(self) -> None:
        threshold = self.threshold
        if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
            raise UnseeError(f"the threshold must be above 0 and below 1, not {threshold!r}")
        if self.fill is not None:
            fills.named(self.fill)

    @classmethod
    def of(
        cls,
        *,
        kinds: Kinds = None,
        match: Words = None,
        exclude: Words = None,
        exclude_match: Words = None,
        filters: Iterable[str | os.PathLike[str]] = (),
        threshold: float | None = None,
        fill: str | None = None,
        secret_value: str | None = None,
        seed: int | None = None,
        device: str | None = None,
    ) -> "Settings":
        """As a person gives them. Filter files take the place of the default kind."""
        paths = tuple(map(Path, filters))
        usual = () if paths else (registry.DEFAULT,)
        return cls(
            kinds=usual if kinds is None else registry.parsed(kinds),
            patterns=_listed(match),
            excluded=exceptions.parsed(exclude),
            spared=_listed(exclude_match),
            filters=paths,
            threshold=threshold,
            fill=fill,
            secret_value=secret_value,
            seed=seed,
            device=device,
        )
