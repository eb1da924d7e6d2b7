"""Handing frames to a thread that may be slower than they come."""

import time
from collections import deque
from threading import Condition
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Mailbox(Generic[_Item]):
    """An item is dropped once it has waited for `patience` seconds and a newer one is there."""

    def __init__(self, patience: float) -> None:
        self._patience, self._items = patience, deque[tuple[float, _Item]]()
        self._changed, self._is_closed = Condition(), False

    @property
    def is_finished(self) -> bool:
        return self._is_closed and not self._items

    def _drop_stale(self) -> None:
        while len(self._items) > 1 and time.monotonic() - self._items[0][0] >= self._patience:
            self._items.popleft()

    def put(self, item: _Item) -> None:
        with self._changed:
            self._items.append((time.monotonic(), item))
            self._drop_stale()
            self._changed.notify()

    def take(self, timeout: float) -> _Item | None:
        with self._changed:
            self._changed.wait_for(lambda: self._items or self._is_closed, timeout)
            self._drop_stale()
            return self._items.popleft()[1] if self._items else None

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
