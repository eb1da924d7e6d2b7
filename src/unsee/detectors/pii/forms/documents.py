"""What needs no label, because of the sort of document that it stands on."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import product

from unsee.detectors.ocr.layout import Row
from unsee.detectors.ocr.reader import THIN
from unsee.detectors.pii import dates, spans
from unsee.detectors.pii.forms import labels, values, vocabulary
from unsee.detectors.pii.spans import Span

_MOST_ROWS = 90  # on both sides of a card; a longer page only mentions one
_CARRIER = re.compile(
    r"\b(?:UPS|USPS|Fed ?Ex|DHL|DPD|GLS|TNT|Hermes|Evri|Royal Mail|Colissimo|Chronopost|PostNL"
    r"|Correos|Purolator|TRK ?#|TRACKING ?#|(?i:ship to))"
)
_TRACKING = re.compile(
    r"\b(?:1Z ?[0-9A-Z]{3} ?[0-9A-Z]{3}(?: ?\d){10}|[A-Z]{2} ?\d{3} ?\d{3} ?\d{3} ?[A-Z]{2}"
    r"|9[2-5]\d\d(?: ?\d{4}){4}(?: ?\d\d| ?\d{4} ?\d\d)|(?:JJD|JVGL|TBA)\d{10,20})\b"
)
"""Of UPS, the world's post offices, USPS, DHL and Amazon."""
_TICKET_NAME = re.compile(r"\b[A-Z]{2,}(?:[ -][A-Z]+)? ?/ ?[A-Z][A-Z ]+? ?(?:MRS?|MS|MISS|MSTR)\b")
_SHAPES = {spans.IDENTIFIER: _TRACKING, spans.NAME: _TICKET_NAME}
_LONG_NUMBER = re.compile(r"\(?\b\w*\d(?:[ ()+-]{0,2}\d){9,}\w*")
_CODE = re.compile(r"[A-Za-z]*\d[A-Za-z0-9]*(?:[ .-]?[A-Z]*\d[A-Za-z0-9]*)*")
_MIXED = re.compile(r"[A-Z]\d+[A-Z]+\d|(?=[A-Z]*\d\d)[A-Z0-9]{8}")
_TOWN = re.compile(r"\d{4,5} ?[A-ZÀ-Ž]\D{3,}|[A-Z]\D{2,} [A-Z]{2} ?\d{5}(?:-\d{4})?")
_TO_OR_FROM = re.compile(r"(?i)^(?:(?:ship\s?)?to|from|an|von)\b")
_ADDRESSEE = 4  # rows above an address
_FIELD = re.compile(r"(?:([128])(?:[.,] ?| |(?=[A-Z]{2}))|(8)(?=\d+ ))(?=\w)")
"""Driving licences number their fields alike: the names are 1 and 2, and the address is 8."""


@cache
def _titles() -> re.Pattern[str]:
    return re.compile("|".join(map(labels.key, vocabulary.IDENTITY_DOCUMENTS)))


def is_identity_document(found: dict[Row, list[Span]]) -> bool:
    """By its machine-readable lines, or by a title and a date."""
    if any(span.label == spans.MRZ for own in found.values() for span in own):
        return len(found) <= _MOST_ROWS
    texts = [row.text.string for row in found]
    wrapped = [f"{row.above.text.string} {row.text.string}" for row in found if row.above]
    headings = (
        text
        for text in (*texts, *wrapped)
        if len(text) < 60 and not re.search(r"\b[a-z]+ [a-z]+ ", text)
    )
    return (
        len(texts) <= _MOST_ROWS
        and any(_titles().search(labels.key(text)) for text in headings if not text.endswith(":"))
        and any(any(dates.dates(text)) for text in texts)
    )


def _age(days: set[dates.Day]) -> int:
    """In years. Those of the next fifteen are dates of expiry."""
    return (date.today().year + 15 - min(days)[0]) % 100 - 15


def _addresses(row: Row) -> Iterator[tuple[Row, Span]]:
    """A town with its postcode, and the street above or below it."""
    if _TOWN.fullmatch(row.text.string):
        for one in filter(None, (row, row.above, *row.after[:1])):
            text = one.text.string
            if re.search(r"\d", text) and re.search(r"\D{4}", text) and not any(dates.dates(text)):
                yield one, Span(0, len(text), spans.ADDRESS, spans.POSSIBLE)


def on_identity_document(rows: list[Row]) -> Iterator[tuple[Row, Span]]:
    """Its labels are often too small to read. Every long number is taken, and the oldest date."""
    dated, is_passport = [], any(re.match(r"P.{4,}<<<", row.text.string) for row in rows)
    yield from (piece for row in rows for piece in _addresses(row))
    for row in rows:
        text = row.text.string
        own = [(a, b, days) for a, b, days in dates.dates(text) if not text[a:b].isdigit()]
        dated += [(_age(days), row, a, b) for a, b, days in own]
        undated = "".join(
            "_" if any(a <= n < b for a, b, _ in own) else c for n, c in enumerate(text)
        )
        for code in _CODE.finditer(undated):
            if len(spans.digits(code[0])) >= 5 or _MIXED.search(code[0]):
                yield row, Span(*code.span(), spans.IDENTIFIER, spans.POSSIBLE)
        if not is_passport and (field := _FIELD.match(text)):
            is_name = field[1] in ("1", "2")
            if place := (values.name if is_name else values.address)(text[field.end() :]):
                start, end = (field.end() + edge for edge in place)
                yield (
                    row,
                    Span(start, end, spans.NAME if is_name else spans.ADDRESS, spans.POSSIBLE),
                )
    oldest = max((age for age, *_ in dated), default=0)
    for age, row, start, end in dated:
        if age == oldest > 0:
            yield row, Span(start, end, spans.BIRTH, spans.POSSIBLE)


def on_tickets(rows: list[Row]) -> Iterator[tuple[Row, Span]]:
    """Tracking numbers and passengers' names, in the forms that only they have."""
    for row, (label, shape) in product(rows, _SHAPES.items()):
        for found in shape.finditer(row.text.string.replace(THIN, " ")):
            yield row, Span(*found.span(), label, spans.LABELLED)


def _above(row: Row, addresses: list[Row]) -> Iterator[Row]:
    """A firm, a phone number or the name of a house may stand between a name and its street."""
    for _ in range(_ADDRESSEE):
        if not row.above or row.above in addresses or _TO_OR_FROM.match(row.text.string):
            return
        yield (row := row.above)


def on_parcel(found: dict[Row, list[Span]]) -> Iterator[tuple[Row, Span]]:
    """Every long number, and whoever stands above an address."""
    addresses = [row for row, own in found.items() if any(s.label == spans.ADDRESS for s in own)]
    if not addresses or not any(_CARRIER.search(row.text.string) for row in found):
        return
    for row in found:
        for number in _LONG_NUMBER.finditer(row.text.string.replace(THIN, " ")):
            yield row, Span(*number.span(), spans.IDENTIFIER, spans.POSSIBLE)
    for row in (row for address in addresses for row in _above(address, addresses)):
        rest = _TO_OR_FROM.sub("", text := row.text.string)
        if not _CARRIER.match(rest) and (place := values.name(rest)):
            start, end = (len(text) - len(rest) + edge for edge in place)
            yield row, Span(start, end, spans.NAME, spans.POSSIBLE)
