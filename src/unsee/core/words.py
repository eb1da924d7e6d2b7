"""Comparing labels as people type them."""

import re
import unicodedata

MEANINGS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "private"), "1"),
    **dict.fromkeys(("0", "-1", "no", "n", "false", "f", "public"), "0"),
}


def plain(cell: str) -> str:
    """The same for "Yes" and "yes ", and for "1", "1.0" and "1,00"."""
    word = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()
    return re.sub(r"^\+?(-?\d+)([.,]0*)?$", r"\1", word)
