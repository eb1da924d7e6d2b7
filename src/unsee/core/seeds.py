"""The seeds that training and audits take."""

from unsee.core.errors import UnseeError


def check(seed: int | None) -> None:
    if not 0 <= (seed or 0) <= 2**32:
        raise UnseeError("the seed must be from 0 to 2³²")
