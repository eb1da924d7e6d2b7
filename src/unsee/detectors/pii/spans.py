"""What every recogniser gives, and the tolerance for misreading that they share."""

import re
from dataclasses import dataclass

from unsee.detectors.ocr.reader import THIN

CARD, EXPIRY, HOLDER, SECURITY_CODE = "card number", "expiry date", "card holder", "security code"
IBAN, EMAIL, PHONE, MRZ = "IBAN", "e-mail address", "phone number", "passport line"
SSN, IP, CREDENTIAL = "social security number", "IP address", "credential"
NAME, USER, ADDRESS = "person name", "user name", "street address"
BIRTH, IDENTIFIER, SIGNATURE = "birth date", "identifier", "signature"
LABELS = (
    *(CARD, EXPIRY, HOLDER, SECURITY_CODE, IBAN, EMAIL, PHONE, MRZ, SSN, IP, CREDENTIAL),
    *(NAME, USER, ADDRESS, BIRTH, IDENTIFIER, SIGNATURE),
)

POSSIBLE, LABELLED, SHAPED, CHECKED = 1, 2, 3, 4
"""What backs an item: a loose likeness, a label, a telling shape, or a checksum."""

APART = "\t"
"""Joins a row to a label that stands beside or above it."""

_AS_DIGITS = str.maketrans("OoDQIil|!LZzSsGbTBgq", "00001111112255667899")
_WORD = r"(?:[A-Za-z]{3,}|[A-Za-z]?[acfhjkmnprtuvwxyCFHJKMNPRUVWXY][A-Za-z]?)?"
_TOKEN = re.compile(
    rf"(?P<before>{_WORD})(?P<body>[A-Za-z0-9|!]*?)(?P<after>{_WORD}!?)(?![A-Za-z0-9|!])"
)
"""A run of letters and digits, apart from words that the reader may have run into it."""


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    label: str
    certainty: int = SHAPED

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def _as_number(found: re.Match[str]) -> str:
    body = found["body"]
    if 2 * sum(map(str.isdigit, body)) >= len(body):
        body = body.translate(_AS_DIGITS)
    return found["before"] + body + found["after"]


def numeric(text: str) -> str:
    """Of the same length, with digits for the letters that look like them and stand among them."""
    return _TOKEN.sub(_as_number, text).replace(THIN, " ")


def digits(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def follows(label: str, text: str, start: int) -> bool:
    """Whether the words just before `start` are this label, with or without "number"."""
    filler = r"(?:[\W_]*(?:numbers?|num|no|nr|id|is|us|me|at|on|to|home|work|office))*[\W_]{0,6}$"
    before = text[max(start - 48, 0) : start]
    return re.search(rf"(?<![a-z])(?:{label}){filler}", before, re.IGNORECASE) is not None


OTHER_NUMBER = (
    "order|invoice|inv|tracking|ref|reference|serial|s/n|transaction|trans|txn|receipt|ticket|bill"
    "|isbn|ean|upc|sku|imei|gst|vat|reg|doc|document|item|part|batch|build|version|parcel|job|booking"
)
"""Labels of numbers that only look personal."""
