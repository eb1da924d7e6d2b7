"""Finding writing and reading it, for the kinds that need that. What is read goes no further."""

from collections.abc import Iterator
from typing import TypeVar

from unsee.core.errors import UnseeError

_Item = TypeVar("_Item")


def unquoted(found: Iterator[_Item]) -> list[_Item]:
    """An error's message may quote what was read, so only its class gets out."""
    try:
        return list(found)
    except (UnseeError, MemoryError):
        raise
    except Exception as error:
        fault = type(error).__name__
    raise UnseeError(f"unsee failed while reading its text ({fault})")
