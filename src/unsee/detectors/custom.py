"""Other people's detectors, as kinds. Whatever they give is checked, so that none fails open."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from numbers import Real
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import ArrayLike

from unsee import fills
from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.detectors.kind import Kind, Margin, Scene

_FURTHEST = 10**6  # pixels


class Detector(Protocol):
    """Finds one kind of secret. Give one to `load` among its `kinds`.

    Any object with these two members will do. It may also have three attributes:

    - `description` says what it covers, in summaries.
    - `fill` is its default fill, as `load` takes one. Without it that is "inpaint".
    - `margin` is the share of a secret's size that is added on every side. Without it that is 0.1.
    """

    @property
    def name(self) -> str:
        """Lower-case letters, digits, "-" and "_". It is the `kind` of the regions."""

    def detect(self, picture: Array, /) -> Iterable[ArrayLike]:
        """Give a box or an outline for each secret in the picture.

        It may be called from several threads at once, and more than once for a picture with
        transparency or more than 8 bits. If it raises, the picture gets no output.

        Args:
            picture: An upright, read-only H×W×3 array of RGB in uint8.

        Returns:
            Each secret as `(left, top, right, bottom)` or as three or more `(x, y)` corners, in
            pixels. The convex hull of the corners is covered, with a margin.
        """


def _outline(given: ArrayLike, size: tuple[int, int]) -> Array:
    points = np.array(given, np.float32).squeeze()  # OpenCV gives N×1×2
    if points.shape == (4,) and (points[2:] > points[:2]).all():
        points = points[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    if points.ndim != 2 or points.shape[1] != 2 or not (np.abs(points) < _FURTHEST).all():
        raise ValueError
    # Shares of the picture's sides would pass for a speck in its corner.
    if points.max() < 2 or cv2.contourArea(outline := polygons.hull(points)) == 0:
        raise ValueError
    picture = np.array([(0, 0), (size[0], 0), size, (0, size[1])], np.float32)
    if not polygons.shared_area(outline, picture):
        raise ValueError
    return outline


def _detect(detector: Detector, name: str, scene: Scene) -> Iterator[tuple[str, Array]]:
    for view in scene.views:
        picture = view.view()
        picture.flags.writeable = False  # the other kinds must see the original too
        try:
            found = list(detector.detect(picture))
        except MemoryError:
            raise
        except Exception as error:  # its message may quote the secret, so it stays out of ours
            raise UnseeError(f"the detector {name} failed ({type(error).__name__})") from error
        try:
            yield from [(name, _outline(one, scene.canvas.size)) for one in found]
        except (ValueError, TypeError):
            raise UnseeError(
                f"the detector {name} gave something that is not (left, top, right, bottom) or a"
                " list of (x, y) corners, in pixels and with an area inside the picture"
            ) from None


def kind(detector: Detector, name: str | None = None) -> Kind:
    """`name` is that of its entry point, if it has one."""
    name = name or getattr(detector, "name", None)
    if isinstance(detector, type) or not callable(getattr(detector, "detect", None)):
        raise UnseeError(
            f"a kind is a name, or an object with a method detect, not a {type(detector).__name__}"
        )
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise UnseeError(f"a detector needs a name of lower-case letters and digits, not {name!r}")
    if not isinstance(share := getattr(detector, "margin", Margin.share), Real) or not (
        0 <= float(share) <= 2
    ):
        raise UnseeError(f"the margin of the detector {name} must be a number from 0 to 2")
    try:
        fill = fills.named(getattr(detector, "fill", "inpaint"))
    except UnseeError as error:
        raise UnseeError(f"the detector {name} cannot be used: {error}") from None
    return Kind(
        name=name,
        noun="secret",
        description=str(getattr(detector, "description", name)),
        labels=(name,),
        detect=partial(_detect, detector, name),
        margin=Margin(share=float(share)),
        fill=fill,
    )
