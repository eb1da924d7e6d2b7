"""What a person may choose in training. Everything about the secret itself is learned."""

from dataclasses import dataclass

BACKBONE = "facebook/dinov2-small"


@dataclass(frozen=True, kw_only=True)
class Settings:
    hides_presence: bool = False
    backbone: str | None = None
    """A name or a folder, or "none". By default photos get `BACKBONE`, and small pictures none."""
