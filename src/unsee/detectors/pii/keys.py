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
_ANY_PREFIX = re.compile(
    r"""(?<![\w./-])(?P<prefix>[A-Za-z][A-Za-z0-9]{1,15}(?:[_.-][A-Za-z0-9]{1,12}){0,3}?)
    \u2009?[_.-]{1,2}\u2009?(?P<body>(?:[A-Za-z0-9]\u2009?){23,}[A-Za-z0-9])
    (?:[_-][A-Za-z0-9]+)*(?![\w/]|\.[a-z]{2,5}\b)""",
    re.VERBOSE,
)
_NO_MAKER = re.compile(
    r"(?i)(?:^|[_.-])(?:sha\d*|md5|blake\w*|hash|digest|checksum|etag|commit|git|rev|build|cache"
    r"|chunk|te?mp|snapshot|backup|release|image|layer|container|docker|pod|trace|span|req|request"
    r"|job|run|task|order|txn?|id|uuid)(?:$|[_.-])"
)
"""What stands before a digest or the name of a thing."""
_TOKEN = re.compile(r"[A-Za-z0-9+/_\u2009-]{20,}={0,2}")
KEY_BORDER = re.compile(r"(BEG[I1]N|END)[A-Z0-9\s]*PR[I1]VATE\s?KEY")


def is_random(word: str) -> bool:
    """Its characters change between lower case, capitals and digits far more than words do."""
    kinds = [0 if c.isdigit() else 1 + c.isupper() for c in word if c.isalnum()]
    changes = sum(a != b and (a, b) != (2, 1) for a, b in pairwise(kinds))
    return changes > 0.22 * len(kinds)


def _is_wording(word: str) -> bool:
    """A heading whose spaces the reader dropped. With its numbers and capitals it looks random."""
    words = re.findall(r"[A-Z][a-z]{2,}|[a-z]{4,}", word)
    spoken = [one for one in words if not re.search(r"(?i)[^aeiouy]{4}|^[^aeiou]+$|[qjz]", one)]
    figures = re.findall(r"(?<![a-zA-Z\d])[A-Z]{2,6}(?![a-z\d])|\d{4}|[/\u2009-]", word)
    return sum(map(len, spoken)) >= 10 and sum(map(len, spoken + figures)) > 0.72 * len(word)


def with_pieces(text: str, end: int) -> int:
    """The reader may put a space inside a key. What follows is then as disorderly."""
    while (more := re.match(r" ([\w+/=.\u2009-]{3,})(?![:\w])", text[end:])) and is_random(more[1]):
        if re.match(r"\w+=.", more[1]):
            break
        end += more.end()
    return end


def _of_any_maker(text: str) -> Iterator[Span]:
    """Hexadecimal alone may be a commit, but with a name joined to it, it is a key."""
    for found in _ANY_PREFIX.finditer(text):
        body = found["body"]
        is_hex = len(re.findall(r"(?i)[^\da-foli\s]", body)) <= 1 and not body.isdigit()
        is_key = len(spans.digits(body)) >= 3 and (is_hex or is_random(body))
        if is_key and not _NO_MAKER.search(found["prefix"]):
            yield Span(found.start(), with_pieces(text, found.end()), spans.CREDENTIAL)


def keys(text: str) -> Iterator[Span]:
    yield from _of_any_maker(text)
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
        is_wordy = in_words >= 0.85 * len(word) or _is_wording(word)
        if has_both and is_whole and is_random(word) and not is_wordy:
            yield Span(found.start(), with_pieces(text, found.end()), spans.CREDENTIAL)
