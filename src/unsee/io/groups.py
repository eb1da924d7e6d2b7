"""The groups of metadata that an output may keep."""

from unsee.core.errors import UnseeError

LOCATION, TIME, CAMERA = ON_REQUEST = "location", "time", "camera"
PANORAMA = "panorama"
"""It is always kept, since a file shows wrongly without it."""


def parsed(given: str | None) -> tuple[str, ...]:
    """From a list as a person gave it."""
    names = {name.strip().lower() for name in (given or "").split(",")} - {""}
    if given is not None and not (names and names.issubset(ON_REQUEST)):
        raise UnseeError(f"--keep-metadata takes {', '.join(ON_REQUEST)}, not {given!r}")
    return tuple(name for name in ON_REQUEST if name in names)
