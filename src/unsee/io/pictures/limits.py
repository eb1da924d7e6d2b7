"""How large a picture may be. Readers check these from headers, before they decode."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from PIL import Image

from unsee.core.errors import UnseeError

MOST_PIXELS = 260_000_000
"""In one frame. It admits 200 MP phone photos and 16,000 × 16,000."""
MOST_FRAMES = 2_000
MOST_PIXELS_IN_ALL = 1_000_000_000
"""In all frames together, since they are held in memory together."""
most_here = ContextVar("most_here", default=MOST_PIXELS_IN_ALL)
"""The same for this thread. The server sets less."""


def check(sizes: list[tuple[int, int]]) -> None:
    """Refuse frames of these widths and heights if they are past a limit."""
    check_count(len(sizes))
    for width, height in sizes:
        if width * height > MOST_PIXELS:
            raise UnseeError(
                f"it is {width}×{height} pixels, over the limit of {MOST_PIXELS // 10**6} MP"
            )
        if width * height == 0:
            raise UnseeError("it has no pixels")
    if sum(width * height for width, height in sizes) > most_here.get():
        what = f"its {len(sizes)} frames together are" if len(sizes) > 1 else "it is"
        raise UnseeError(f"{what} over the limit of {most_here.get() // 10**6:,} MP")


def check_count(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise UnseeError(f"it has more frames or pages than the limit of {MOST_FRAMES:,}")


_lock = threading.Lock()
_displaced: list[int | None] = []


@contextmanager
def in_place_of_pillows() -> Iterator[None]:
    """Raise Pillow's own limit, which refuses 200 MP, for as long as any thread is inside.

    That limit is global to the process, so the calling program gets its value back afterwards.
    """
    with _lock:
        _displaced.append(Image.MAX_IMAGE_PIXELS)
        if Image.MAX_IMAGE_PIXELS is not None:
            Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)
    try:
        yield
    finally:
        with _lock:
            Image.MAX_IMAGE_PIXELS = _displaced.pop()
