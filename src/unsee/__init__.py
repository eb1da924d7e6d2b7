"""Take codes, card numbers, faces and other secrets out of pictures before others see them."""

from unsee.core import offline  # noqa: F401

# isort: split
from unsee.api import Filter, Result, hide, load, scan
from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.detectors.custom import Detector

__version__ = "0.2.0"
__all__ = ["Detector", "Filter", "Region", "Result", "UnseeError", "hide", "load", "scan"]
