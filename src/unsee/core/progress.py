"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Progress = Callable[[str, float], None]
"""Called with what is being done, and the share of that which is done, from 0 to 1."""
_Item = TypeVar("_Item")


def silent(task: str, share: float) -> None:
    pass


def counting(items: Iterable[_Item], total: int, task: str, progress: Progress) -> Iterator[_Item]:
    progress(task, 0)
    for done, item in enumerate(items, 1):
        progress(task, done / total)
        yield item
