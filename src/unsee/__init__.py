"""Take QR codes and barcodes out of pictures before anything else sees them."""

from unsee.api import Filter, Result, hide, load, scan
from unsee.errors import UnseeError
from unsee.filters.regions import Region

__version__ = "0.1.0"
__all__ = ["Filter", "Region", "Result", "UnseeError", "hide", "load", "scan"]
