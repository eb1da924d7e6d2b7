"""What the filters that redraw the whole picture share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.core.networks import DeviceError

INPUT = "pictures"
_BATCH = 64


def shrunk(rgb: Array, size: int) -> Array:
    """Any H×W×3 picture as the network sees it, in training and in use."""
    return cv2.resize(rgb, (size, size), interpolation=cv2.INTER_AREA)


def scaled(drawn: Array, size: tuple[int, int]) -> Array:
    """The way back, to any width and height."""
    return cv2.resize(drawn, size, interpolation=cv2.INTER_CUBIC)


def encoded(pictures: Array) -> Array:
    """N×S×S×3 uint8 as N×3×S×S float32, from -1 to 1."""
    return pictures.transpose(0, 3, 1, 2) / np.float32(127.5) - 1


def levels(drawn: Array) -> Array:
    """The way back from `encoded`."""
    rounded: Array = np.rint((drawn.clip(-1, 1) + 1) * 127.5).astype(np.uint8)
    return np.ascontiguousarray(rounded.transpose(0, 2, 3, 1))


def checked(drawn: Array, count: int, side: int, name: str) -> Array:
    """A network's answer, as so many side×side×3 pictures."""
    if drawn.shape != (count, 3, side, side) or not np.isfinite(drawn).all():
        raise UnseeError(f"the network of {name} does not give a picture")
    return levels(drawn)


@contextmanager
def loading() -> Iterator[None]:
    try:
        yield
    except DeviceError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no class
        raise UnseeError(f"its network is damaged, or refers to other files ({error})") from None


def redraw(canvases: Sequence[Canvas], size: int, draw: Callable[[Array], Array]) -> None:
    """In place. A picture of another size is scaled to the network's, and back."""
    for start in range(0, len(canvases), _BATCH):
        batch = canvases[start : start + _BATCH]
        drawn = draw(np.stack([shrunk(canvas.rgb(), size) for canvas in batch]))
        for canvas, rgb in zip(batch, drawn, strict=True):
            canvas.paint(scaled(rgb, canvas.size))
