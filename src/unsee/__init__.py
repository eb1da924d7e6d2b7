"""Take codes, card numbers, faces and other secrets out of pictures before others see them."""

from unsee import offline  # noqa: F401
from unsee.api import Filter, Result, hide, load, scan
from unsee.errors import UnseeError
from unsee.filters.regions import Region

__version__ = "0.1.1"
__all__ = ["Filter", "Region", "Result", "UnseeError", "hide", "load", "scan"]
