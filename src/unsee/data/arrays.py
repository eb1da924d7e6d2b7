"""Pictures and labels that a program holds in memory. They are never written to a named file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.data import table
from unsee.data.rows import Listing, Row
from unsee.io.pictures import pillow, values

_SLACK = 1e-3  # by which rounding may leave a float outside 0 to 1
_Pictures: TypeAlias = Iterable[Array | Image.Image]


def _canvas(picture: Array | Image.Image) -> Canvas:
    if not isinstance(picture, np.ndarray | Image.Image):
        raise UnseeError(f"it must be an array or a Pillow image, not {type(picture).__name__}")
    canvas = values.read(picture).frames[0].canvas
    # Clipping would turn 0 to 255 into white, and -1 to 1 into half black.
    if canvas.stored.dtype.kind == "f" and not (abs(canvas.stored - 0.5) <= 0.5 + _SLACK).all():
        raise UnseeError("floats must go from 0 to 1; give samples from 0 to 255 as uint8")
    return canvas


def canvases(pictures: _Pictures, noun: str = "picture") -> Iterator[Canvas]:
    is_one = isinstance(pictures, np.ndarray) and (
        pictures.ndim < 3 or (pictures.ndim == 3 and pictures.shape[2] <= 4)
    )
    if is_one or isinstance(pictures, str | bytes) or not isinstance(pictures, Iterable):
        given = getattr(pictures, "shape", type(pictures).__name__)
        raise UnseeError(f"the {noun}s must be a list, or an N×H×W×C or N×H×W array, not {given}")
    number = -1
    for number, picture in enumerate(pictures):
        try:
            yield _canvas(picture)
        except UnseeError as error:
            raise UnseeError(f"cannot use {noun} {number}: {error}") from None
    if number < 0:
        raise UnseeError(f"there are no {noun}s")


def unlabelled(pictures: _Pictures) -> Listing:
    """All have the label 0. Each is kept as a PNG, so that it goes the same way as a file."""
    files = (pillow.saved([Image.fromarray(one.rgb())], "PNG") for one in canvases(pictures))
    return Listing([Row(f"picture {n}", str(n), 0, file=file) for n, file in enumerate(files)])


def _cells(name: str, column: Any, count: int) -> list[str]:
    cells = np.asarray(list(column) if isinstance(column, Iterator) else column, object)
    if cells.shape != (count,):
        raise UnseeError(
            f"{name} must have one value for each of the {count} pictures, not the shape"
            f" {cells.shape}"
        )
    for number, cell in enumerate(cells):
        if not (isinstance(cell, str | np.bool_) or (isinstance(cell, Real) and cell % 1 == 0)):
            raise UnseeError(
                f"{name} must hold whole numbers, booleans or words; picture {number} has {cell!r}"
            )
    return [str(cell).strip() for cell in cells]


def labelled(pictures: _Pictures, labels: Any, useful: Any, groups: Any, split: Any) -> Listing:
    """The columns mean what a label table's do."""
    rows, others = unlabelled(pictures).rows, {"useful": useful, "groups": groups, "split": split}
    given = {"labels": labels} | {name: one for name, one in others.items() if one is not None}
    columns = [_cells(name, column, len(rows)) for name, column in given.items()]
    lines = [(n, [str(n), *cells]) for n, cells in enumerate(zip(*columns, strict=True))]
    listed = table.listing(
        table.Table(["file", *given], lines, "picture"),
        "labels",
        None if useful is None else "useful",
        None if groups is None else "groups",
    )
    pairs = zip(listed.rows, rows, strict=True)
    rows = [replace(row, path=held.path, file=held.file) for row, held in pairs]
    return replace(listed, rows=rows, secret=None)
