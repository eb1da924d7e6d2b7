"""Numbers that are written one character to a box, as on forms.

The reader takes the boxes' borders for brackets, bars and ones, and a digit in its box for another
character altogether. So a label decides, and the digits do only where there is none.
"""

import math
import re
from collections.abc import Iterator

from unsee.detectors.ocr.layout import BORDERS, Row
from unsee.detectors.pii import accounts, identity, phones, spans
from unsee.detectors.pii.forms import labels
from unsee.detectors.pii.spans import Span

_LABELS = (
    (spans.IBAN, accounts.IBAN_LABEL, 12),
    (spans.CARD, accounts.CARD_LABEL, 10),
    (spans.SSN, identity.SSN_LABEL, 6),
    (spans.PHONE, phones.LABEL, 6),
)
"""With the fewest characters that must have been read."""
_WIDEST_GAP = 6  # heights, between the pieces of one strip
_CELLS = re.compile(rf"(?:(?<![^\W\d_])|(?=\d))(?:[\dA-Z{BORDERS}\s日口国田□-]|[a-z](?![a-z]))+$")


def _is_boxed(cells: str) -> bool:
    pieces = re.findall(r"[^\W_]+", cells)
    singles, borders = sum(len(piece) == 1 for piece in pieces), re.findall(r"[\[\]|]", cells)
    is_barred = re.search(r"(?:[1|][\dA-Z]){4}", cells) and cells.count("1") > 0.2 * len(cells)
    is_numeric = 2 * len(spans.digits(cells)) >= len("".join(pieces))
    return is_numeric and bool(singles >= max(4, len(pieces) / 2) or len(borders) > 1 or is_barred)


def _is_plain(cells: str) -> bool:
    """It is an item as it stands, so the usual rules know better where it ends."""
    return any(identity.social_security_numbers(cells)) or any(
        span.certainty >= spans.SHAPED for span in accounts.ibans(cells)
    )


def _readings(cells: str) -> set[str]:
    """The characters alone: as they were read, and without the ones that may be borders."""
    plain = re.sub(r"[\W_]", "", cells)
    pieces = [re.sub(r"^[1Il](?=.)|(?<=.)[1Il]$", "", p) for p in re.findall(r"[^\W_]+", cells)]
    unbarred = (re.sub(r"(.)1?", r"\1", plain[first:]) for first in (0, 1))
    return {spans.numeric(one).upper() for one in (plain, "".join(pieces), *unbarred)}


def _label(row: Row, start: int, cells: str) -> str | None:
    own, count = row.text.string[:start], len(re.sub(r"[\W_]", "", cells))
    beside = (other.text.string for other in (row.before, row.above) if other)
    for words in (own,) if own.strip() else beside:
        for label, pattern, least in _LABELS:
            if count >= least and spans.follows(pattern, words, len(words)):
                return label
        for found in labels.labels(words)[-1:] if count >= 6 else ():
            if found.label == spans.IDENTIFIER and not words[found.end :].strip(" :"):
                return spans.IDENTIFIER
    return None


def _checked(cells: str) -> str | None:
    for number in _readings(cells):
        for span in (*accounts.ibans(number), *accounts.cards(number)):
            if span.certainty >= spans.SHAPED and span.end - span.start == len(number):
                return span.label
        if len(number) == 16 and re.match(r"4|5[1-5]", number) and number.isdigit():
            return spans.CARD  # with a misread digit
    return None


def _start(text: str) -> int | None:
    """Where the boxes would begin that run to the end of a row."""
    if not (found := _CELLS.search(text)):
        return None
    word = re.match(r"\s*(?:IBAN\s*|(?:[A-Z]{3,}\s+)*)", found[0])  # a label in capitals
    return found.start() + (word.end() if word else 0)


def _strip(first: Row, following: dict[Row | None, Row]) -> list[Row]:
    """The rows into which wide gaps and unread boxes have split one strip of boxes."""
    strip = [first]
    while (row := following.get(strip[-1])) and row not in strip:
        height = max(row.main.box.height, strip[-1].main.box.height)
        if math.dist(strip[-1].ends[1], row.ends[0]) > _WIDEST_GAP * height:
            break
        strip.append(row)
    return strip


def boxed(rows: list[Row]) -> Iterator[tuple[Row, Span]]:
    starts = {row: start for row in rows if (start := _start(row.text.string)) is not None}
    following = {row.before: row for row, start in starts.items() if not start}
    for first, start in starts.items():
        strip = _strip(first, following)
        cells = " ".join(row.text.string for row in strip)[start:]
        label = _label(first, start, cells)
        # Under these labels, a row of too many digits has borders among them.
        is_sure = label in (spans.SSN, spans.IBAN) and len(strip) == 1
        is_overlong = is_sure and cells.count("1") + cells.count("|") > 3 and not _is_plain(cells)
        if (_is_boxed(cells) or is_overlong) and (label := label or _checked(cells)):
            for row in strip:
                yield row, Span(starts[row], len(row.text.string), label, spans.LABELLED)
