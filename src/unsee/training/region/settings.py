"""What a person may choose in training. Everything about the secret itself is learned."""

from collections.abc import Iterable
from dataclasses import dataclass

from unsee.core.errors import UnseeError
from unsee.detectors import registry
from unsee.pipeline.outlined import KINDS

BACKBONE = "facebook/dinov2-small"
LEAST_PICTURES = 10


@dataclass(frozen=True, kw_only=True)
class Settings:
    hides_presence: bool = False
    backbone: str | None = None
    """A name or a folder, or "none". By default photos get `BACKBONE`, and small pictures none."""


def kind_named(kinds: str | Iterable[str], settings: Settings, *, has_examples: bool) -> str:
    """The built-in kind that stands in for a taught detector."""
    named = registry.parsed(kinds)
    if len(named) != 1 or named[0] not in KINDS:
        raise UnseeError(f"train takes only --kinds {' or '.join(KINDS)}; any other must be taught")
    if not settings.hides_presence:
        raise UnseeError("--kinds learns only decoys, so it goes with --hide-presence")
    if has_examples or settings.backbone:
        raise UnseeError("--kinds needs no examples and no backbone")
    return str(named[0])
