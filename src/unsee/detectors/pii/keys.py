"""API keys and tokens that need no label: known by a maker's prefix, or by sheer disorder."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_PREFIXED = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:A[KS][I1l]A|A[I1l]za|ya29\.|eyJ|SG\.|dapi(?=[0-9a-f]{8})|[AS][CK](?=[0-9a-f]{30}))
      |(?:gh[pousr]|github[_\s]pat|hf|npm|whsec|shp(?:at|ss|ca)|gsk|r8|d[o0]p[_\s]v1|lin_api)[_\s]
      |[srp]k[_\s]?(?:[l1I]ive|test)[_\s]?|(?:sk|g[l1]pat|x[o0]x[a-z]|xapp|pypi|key)-
    )(?P<body>[\w+/=.\u2009-]{12,})""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_TOKEN = re.compile(r"[A-Za-z0-9+/_\u2009-]{20,}={0,2}")
KEY_BORDER = re.compile(r"(BEG[I1]N|END)[A-Z0-9\s]*PR[I1]VATE\s?KEY")


def is_random(word: str) -> bool:
    """Its characters change between lower case, capitals and digits far more than words do."""
    kinds = [0 if c.isdigit() else 1 + c.isupper() for c in word if c.isalnum()]
    changes = sum(a != b and (a, b) != (2, 1) for a, b in pairwise(kinds))
    return changes > 0.22 * len(kinds)


def with_pieces(text: str, end: int) -> int:
    """The reader may put a space inside a key. What follows is then as disorderly."""
    while (more := re.match(r" ([\w+/=.\u2009-]{3,})(?![:\w])", text[end:])) and is_random(more[1]):
        if re.match(r"\w+=.", more[1]):
            break
        end += more.end()
    return end


def keys(text: str) -> Iterator[Span]:
    for found in _PREFIXED.finditer(text):
        body = found["body"]
        is_amazons = found[0].startswith(("AK", "AS")) and 15 <= len(body) <= 18
        is_long = (
            len(body) >= 20 and re.search(r"\d|[A-Z]{2}", body) and re.search(r"[^\W_]{16}", body)
        )
        if is_random(body) or is_amazons or is_long:
            end = with_pieces(text, found.start() + len(found[0].rstrip(".")))
            yield Span(found.start(), end, spans.CREDENTIAL)
    for found in _TOKEN.finditer(text):
        word = found[0]
        has_both = min(sum(map(str.isupper, word)), sum(map(str.islower, word))) > len(word) / 7
        in_words = sum(map(len, re.findall(r"[A-Z][a-z]+|[a-z]{3,}", word)))
        is_whole = word.count("\u2009") <= len(word) / 12
        if has_both and is_whole and is_random(word) and in_words < 0.85 * len(word):
            yield Span(found.start(), with_pieces(text, found.end()), spans.CREDENTIAL)
