"""The kinds of secret that can be looked for."""

from collections.abc import Callable
from dataclasses import dataclass

from unsee.arrays import Array
from unsee.filters.codes import finder


@dataclass(frozen=True)
class Kind:
    label: str
    """What one region of this kind is called."""
    description: str
    find: Callable[[Array, float | None], list[Array]]
    """From an upright grey view and a threshold to convex outlines, without margins."""


KINDS = {"codes": Kind("code", "QR codes and barcodes", finder.find)}
