"""Arrays in a temporary file, so that a set may be larger than memory."""

import errno
import os
import tempfile
import threading
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError


@contextmanager
def room() -> Iterator[None]:
    """For writing temporary files, whose names would tell a person nothing."""
    try:
        yield
    except OSError as error:
        raise UnseeError(
            f"cannot write to {tempfile.gettempdir()}: {error.strerror}; make room there, or set"
            " TMPDIR to another folder"
        ) from None


class Store:
    """A list of H×W×C arrays. The file has no name, and goes with the process however it ends."""

    def __init__(self, dtype: DTypeLike = np.uint8) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._dtype = dtype
        self._index = array("q")  # start, height, width and channels of each
        self._lock = threading.Lock()
        self.shape = (0, 0, 0)
        """The least that holds any of them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._index) // 4

    def append(self, values: Array) -> None:
        values = np.ascontiguousarray(np.atleast_3d(values), self._dtype)
        height, width, channels = map(max, self.shape, values.shape)
        with self._lock:
            self._index.extend((self._file.seek(0, 2), *values.shape))
            with room():
                if self._file.write(values.data) != values.nbytes:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self.shape = height, width, channels

    def extend(self, arrays: Iterable[Array]) -> Array:
        """Give the places of the new ones."""
        first = len(self)
        for values in arrays:
            self.append(values)
        return np.arange(first, len(self))

    @property
    def sizes(self) -> Array:
        """N×2: each one's width and height."""
        return np.array(self._index).reshape(-1, 4)[:, [2, 1]]

    def __getitem__(self, place: int) -> Array:
        start, *shape = self._index[4 * place : 4 * place + 4]
        values = np.empty(shape, self._dtype)
        with self._lock:
            self._file.seek(start)
            self._file.readinto(values.data)
        return values

    def batch(self, places: Iterable[int]) -> Array:
        """N×H×W×C. Smaller arrays lie at the top left, with zeros beside and below them."""
        members = [self[place] for place in places]
        together = np.zeros((len(members), *self.shape), self._dtype)
        for target, member in zip(together, members, strict=True):
            target[: member.shape[0], : member.shape[1]] = member
        return together
